"""Recognises a hazard of the merge base in today's code, also after its code was moved, renamed or edited."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from extractor.diffing.differences import Differences
from extractor.diffing.parts import Part, Token, join_tokens, share_of_common_words
from faultrank.rules.changes.renames import Renames
from faultrank.rules.hazards.lock_order import LockOrder
from faultrank.rules.hazards.resource_leak import ResourceLeak
from faultrank.rules.hazards.unguarded_field import UnguardedField
from faultrank.rules.rule import Finding

_MIN_COMMON_WORDS = 0.5  # of a line before and after it moved to or from a new method


@dataclass(eq=False)
class _Hazard:
    """A finding of one side, with its place in terms that are the same on both sides."""

    finding: Finding
    file: str  # its path today
    place: str  # the key that its method has today, or for a hazard outside methods, its file
    part: Part | None  # None if its code was not compared, being the same
    counterpart: Part | None  # the other side's version of `part`, if it has one
    tokens: list[Token]  # of its line
    is_on_changed_line: bool

    @property
    def subject(self) -> str:
        return self.finding.details.identity()

    @property
    def code(self) -> str:
        return join_tokens(self.tokens)

    @property
    def is_on_lone_line(self) -> bool:
        """Whether its method has its code on this side only. Code that was wrapped, as in `try (...)`, is on both."""
        if not (self.is_on_changed_line and self.part and self.counterpart):
            return self.is_on_changed_line
        code = f" {self.code.rstrip(' ;')} "
        return self.counterpart.text.count(code) < f" {self.part.text} ".count(code)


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
        if not (was.is_on_lone_line and now.is_on_lone_line):
            return False
        is_split_or_joined = was.file == now.file and not (was.counterpart and now.counterpart)
        is_alike = is_split_or_joined and share_of_common_words(was.tokens, now.tokens) >= _MIN_COMMON_WORDS
        return was.code == now.code or is_alike

    def is_the_opposite_order(was: _Hazard, now: _Hazard) -> bool:
        """`lock-order` reports one of the two orders. A rename or one more use of the locks can make it the other."""
        if not isinstance(order := now.finding.details, LockOrder):
            return False
        opposite = f"{order.second} {order.first}"
        return was.subject == opposite or renames.is_renamed(was.subject, opposite, was.part, now.part)

    # The surest signs come first, so that of two similar hazards the right one is left over.
    pair(lambda each: (each.file, each.finding.line, each.subject), lambda was, _: was.file not in differences.touched)
    pair(lambda each: (each.place, each.subject, each.code, each.is_on_changed_line))
    pair(lambda each: (each.place, each.subject, each.code))
    pair(lambda each: (each.place, each.subject))
    pair(lambda each: each.place, has_same_subject)
    pair(lambda each: each.subject, has_moved)
    pair(lambda each: each.file, lambda was, now: has_moved(was, now) and has_same_subject(was, now))
    pair(lambda each: each.place, _is_another_field_of_the_lock)
    pair(lambda each: each.place, _is_the_leak_with_or_without_a_variable)
    pair(lambda each: each.file, is_the_opposite_order)
    return [each.finding for each in old], [each.finding for each in new]


def _is_another_field_of_the_lock(was: _Hazard, now: _Hazard) -> bool:
    """`unguarded-field` names one field for each lock. After an edit it can name another, which was there before."""
    old, new = was.finding.details, now.finding.details
    is_same_lock = isinstance(old, UnguardedField) and isinstance(new, UnguardedField) and old.lock == new.lock
    return is_same_lock and not now.is_on_changed_line


def _is_the_leak_with_or_without_a_variable(was: _Hazard, now: _Hazard) -> bool:
    old, new = was.finding.details, now.finding.details
    if not (isinstance(old, ResourceLeak) and isinstance(new, ResourceLeak)):
        return False
    return old.source == new.source and not (old.variable and new.variable)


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
        tokens = [token for token in part.tokens if token.line == finding.line] if part else []
        place = key if entity.level == "method" else file
        hazards.append(_Hazard(finding, file, place, part, other, tokens, finding.line in changed))
    return dict.fromkeys(hazards)
