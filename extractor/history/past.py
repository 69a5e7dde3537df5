"""The past of each file or class: what the history metrics are computed from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from extractor.history.commits import DAY, YEAR, Commit, Fault, History
from extractor.history.places import Place, Touch

# Older changes would weigh under 3%, and leaving them out spares a ranking most of a long log.
HORIZON_YEARS = 5


class Fix(NamedTuple):
    fault: Fault
    commit: Commit  # the last of the fault's commits in one place


@dataclass
class Past:
    now: int
    born: int  # the time of its file's first commit
    fixes: list[Fix]  # oldest first
    touches: list[Touch] = field(default_factory=list)  # one for each commit that counts

    @cached_property
    def edits(self) -> list[Touch]:
        """The touches that changed more than comments and spacing."""
        return [touch for touch in self.touches if touch.changes_code]

    @cached_property
    def recent(self) -> list[tuple[Touch, float]]:
        """The edits that still have weight, with that weight."""
        return [(touch, weight) for touch in self.edits if (weight := self.weight(touch.commit))]

    def days_since(self, time: int) -> float:
        return max(self.now - time, 0) / DAY

    def weight(self, commit: Commit) -> float:
        """1 now, a half after five months and a quarter after a year."""
        years = max(self.now - commit.time, 0) / YEAR
        return (1 + years) ** -2 if years < HORIZON_YEARS else 0


def pasts(
    history: History, places: Sequence[Place], touches: Iterable[Touch], fixes: Mapping[Place, list[Fix]]
) -> list[Past | None]:
    """The past of each place, or None where its file was never committed to this repository."""
    born: dict[int, int] = {}
    for commit in history.commits:
        for change in commit.changes:
            born.setdefault(change.file, commit.time)
    by_place: dict[Place, dict[str, Touch]] = defaultdict(dict)
    for touch in touches:
        other = by_place[touch.place].get(touch.commit.id)  # a C++ class lies in several files
        by_place[touch.place][touch.commit.id] = _joined(other, touch) if other else touch
    return [
        Past(history.now, born[history.files[place.file]], fixes.get(place, []), list(by_place[place].values()))
        if place.file in history.files
        else None
        for place in places
    ]


def fixes_by_place(faults: Iterable[Fault], touches: Iterable[Touch]) -> dict[Place, list[Fix]]:
    """Each fault once for each place that one of these touches mended."""
    mended = defaultdict(list)
    for fault in faults:
        for commit in fault.commits:
            for change in commit.changes:
                mended[commit.id, change.file].append(fault)
    found: dict[Place, dict[str, Fix]] = defaultdict(dict)
    for touch in touches:
        for fault in mended.get((touch.commit.id, touch.file), ()):
            found[touch.place][fault.id] = Fix(fault, touch.commit)
    return {place: sorted(fixes.values(), key=lambda fix: fix.commit.time) for place, fixes in found.items()}


def _joined(first: Touch, second: Touch) -> Touch:
    def total(a: int | None, b: int | None) -> int | None:
        return None if a is None or b is None else a + b

    return first._replace(
        added=total(first.added, second.added),
        deleted=total(first.deleted, second.deleted),
        changes_code=first.changes_code or second.changes_code,
    )
