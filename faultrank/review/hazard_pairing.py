"""Recognises a hazard of the merge base in today's code, also after its code was moved, renamed or edited."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from extractor.diffing.differences import Differences
from extractor.diffing.parts import Part
from faultrank.rules.changes.renames import Renames
from faultrank.rules.hazards.unguarded_field import UnguardedField
from faultrank.rules.rule import Finding


@dataclass(eq=False)
class _Hazard:
    """A finding of one side, with its place in terms that are the same on both sides."""

    finding: Finding
    file: str  # its path today
    place: str  # the key that its method has today, or for a hazard outside methods, its file
    part: Part | None  # None if its code was not compared, being the same
    code: str  # of its line
    is_on_changed_line: bool
    is_in_lone_part: bool  # whether its method or class is on this side only

    @property
    def subject(self) -> str:
        return self.finding.details.identity()


def unpaired(
    before: Sequence[Finding], after: Sequence[Finding], differences: Differences
) -> tuple[list[Finding], list[Finding]]:
    """Returns the findings that only `before` has, and those that only `after` has, each in the given order."""
    old, new = _hazards(before, differences, is_old=True), _hazards(after, differences, is_old=False)
    renames = Renames(differences.changed)

    def pair(key: Callable[[_Hazard], Hashable], fits: Callable[[_Hazard, _Hazard], bool] = lambda *_: True) -> None:
        waiting = defaultdict(list)
        for was in old:
            waiting[was.finding.rule, key(was)].append(was)
        for now in list(new):
            candidates = waiting[now.finding.rule, key(now)]
            if found := next((was for was in candidates if fits(was, now)), None):
                candidates.remove(found)
                del old[found], new[now]

    def has_same_subject(was: _Hazard, now: _Hazard) -> bool:
        return was.subject == now.subject or renames.is_renamed(was.subject, now.subject, was.part, now.part)

    def has_moved(was: _Hazard, now: _Hazard) -> bool:
        is_split_or_joined = was.file == now.file and (was.is_in_lone_part or now.is_in_lone_part)
        return was.is_on_changed_line and now.is_on_changed_line and (was.code == now.code or is_split_or_joined)

    # The surest signs come first, so that of two similar hazards the right one is left over.
    pair(lambda each: (each.file, each.finding.line, each.subject), lambda was, _: was.file not in differences.touched)
    pair(lambda each: (each.place, each.subject, each.code, each.is_on_changed_line))
    pair(lambda each: (each.place, each.subject, each.code))
    pair(lambda each: (each.place, each.subject))
    pair(lambda each: each.place, has_same_subject)
    pair(lambda each: each.subject, has_moved)
    pair(lambda each: each.file, lambda was, now: has_moved(was, now) and has_same_subject(was, now))
    pair(lambda each: each.place, _is_another_field_of_the_lock)
    return [each.finding for each in old], [each.finding for each in new]


def _is_another_field_of_the_lock(was: _Hazard, now: _Hazard) -> bool:
    """`unguarded-field` names one field for each lock. After an edit it can name another, which was there before."""
    old, new = was.finding.details, now.finding.details
    is_same_lock = isinstance(old, UnguardedField) and isinstance(new, UnguardedField) and old.lock == new.lock
    return is_same_lock and not now.is_on_changed_line


def _hazards(findings: Sequence[Finding], differences: Differences, *, is_old: bool) -> dict[_Hazard, None]:
    versions: dict[str, tuple[Part, Part | None, list[int]]] = {}
    compared = [(each.before, each.after, each.deleted, each.added) for each in differences.changed]
    for was, now, deleted, added in (*compared, *((was, now, [], []) for was, now in differences.unchanged)):
        if own := was if is_old else now:
            versions[own.entity.key] = own, now if is_old else was, deleted if is_old else added
    hazards = []
    for finding in findings:
        entity = finding.entity
        part, other, changed = versions.get(entity.key, (None, None, []))
        if is_old and other:
            file, key = other.entity.file, other.entity.key
        else:
            file, key = differences.renamed.get(entity.file, entity.file) if is_old else entity.file, entity.key
        code = " ".join(token.text for token in part.tokens if token.line == finding.line) if part else ""
        place = key if entity.level == "method" else file
        hazards.append(_Hazard(finding, file, place, part, code, finding.line in changed, bool(part and not other)))
    return dict.fromkeys(hazards)
