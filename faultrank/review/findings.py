"""What a reviewer can act on in a change."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from extractor.diffing.differences import Difference
from extractor.diffing.inventory import Construct
from extractor.diffing.parts import Part
from extractor.history.co_change import Companion
from faultrank.review.baseline import EarlierFixes

FindingKind = Literal["left out", "went", "came", "fixed before", "complexity", "no test changed"]

_COMPLEX = 10  # paths: McCabe's limit
_COMPLEX_IF_NEW = 15
_LEAST_RISE = 5
_LEAST_GROWTH = 1.25
_SEVERAL_FIXES = 2


class Finding(NamedTuple):
    kind: FindingKind
    line: int  # in its row's file, as that is now
    construct: Construct | None = None  # that came or went
    amount: int = 0  # how many of those; or the complexity
    before: int = 0  # the complexity; or the line where what went was
    fixes: EarlierFixes | None = None
    companion: Companion | None = None


class _Site(NamedTuple):
    construct: Construct
    line: int
    code: str


def first_line(difference: Difference) -> int:
    return difference.added[0] if difference.added else _line_of_loss(difference, difference.deleted[0])


def findings_in(changed: Sequence[Difference], fixes: Mapping[int, EarlierFixes]) -> list[list[Finding]]:
    """For each difference, the findings that its own code and history give."""
    came = [_surplus(each.after, each.added, each.before) for each in changed]
    went = [_surplus(each.before, each.deleted, each.after) for each in changed]
    # A line that left one method and entered another was moved, as when a method is split.
    arrived, left = (Counter((site.construct, site.code) for own in side for site in own) for side in (came, went))
    came, went = [_unmatched(own, left) for own in came], [_unmatched(own, arrived) for own in went]
    return [list(_of(*each, fixes)) for each in zip(changed, came, went, strict=True)]


def _of(
    difference: Difference, came: list[_Site], went: list[_Site], fixes: Mapping[int, EarlierFixes]
) -> Iterator[Finding]:
    if difference.after is None:
        return
    for construct in get_args(Construct):
        if lines := [site.line for site in went if site.construct == construct]:
            yield Finding("went", _line_of_loss(difference, lines[0]), construct, len(lines), lines[0])
        if lines := [site.line for site in came if site.construct == construct]:
            yield Finding("came", lines[0], construct, len(lines))
    was, now = difference.before.method if difference.before else None, difference.after.method
    if was and (earlier := fixes.get(was.row)) and earlier.count >= _SEVERAL_FIXES:
        yield Finding("fixed before", first_line(difference), fixes=earlier)
    if now:
        before = was.complexity if was else 0
        limit = max(_COMPLEX, before + _LEAST_RISE, before * _LEAST_GROWTH) if was else _COMPLEX_IF_NEW
        if now.complexity >= limit:
            yield Finding("complexity", first_line(difference), amount=now.complexity, before=before)


def _surplus(part: Part | None, lines: list[int], other: Part | None) -> list[_Site]:
    """The sites on these lines, of the constructs that the part has more of than its other version."""
    if part is None or not part.sites:
        return []
    own, others = _sites(part), _sites(other) if other else []
    more = Counter(site.construct for site in own) - Counter(site.construct for site in others)
    changed, found = set(lines), []
    familiar = {site.code for site in others}
    for site in sorted(own, key=lambda site: site.code in familiar):
        if site.line in changed and more[site.construct]:
            more[site.construct] -= 1
            found.append(site)
    return sorted(found, key=lambda site: site.line)


def _sites(part: Part) -> list[_Site]:
    code = dict.fromkeys((line for _, line in part.sites), "")
    for token in part.tokens:
        if token.line in code and token.text not in "{}":
            code[token.line] += token.text
    return [_Site(kind, line, code[line]) for kind, line in sorted(part.sites, key=lambda site: site[1]) if code[line]]


def _unmatched(sites: list[_Site], others: Counter[tuple[Construct, str]]) -> list[_Site]:
    """Those that it matches are taken from `others`."""
    rest = []
    for site in sites:
        if others[site.construct, site.code]:
            others[site.construct, site.code] -= 1
        else:
            rest.append(site)
    return rest


def _line_of_loss(difference: Difference, line: int) -> int:
    """About where a deleted line would be now."""
    before, after = difference.before, difference.after
    if not (before and after and after.tokens):
        return line if after is None else max(after.entity.line, 1)
    old, new = (sorted({token.line for token in part.tokens}) for part in (before, after))
    deleted, added = set(difference.deleted), set(difference.added)
    kept_above = sum(each < line and each not in deleted for each in old)
    kept = [each for each in new if each not in added][:kept_above]
    return next((each for each in new if not kept or each > kept[-1]), new[-1])
