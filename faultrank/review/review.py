"""The one result of `diff`."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from extractor.diffing.differences import ChangeKind, Difference
from extractor.entities import Entity
from extractor.facts import Language
from faultrank.review.branches import MergeBase
from faultrank.rules.rule import Finding
from predictor.models.model import Model

DiffLevel = Literal["method", "file", "module"]

RISKY = 0.1  # the share of methods that score as high


@dataclass
class ReviewRow:
    """A changed method, or the changed code that a class or a file has outside its methods, which has no score."""

    difference: Difference
    file: Entity  # that it counts for: the one that holds it, or that took the place of the one that did
    language: Language
    score: float | None  # None if it was removed
    score_before: float | None  # None if it was added
    top_share: float | None  # the share of the earlier methods that score as high as its higher side
    findings: list[Finding] = field(default_factory=list)
    tests: int | None = None  # test files that use it; None if it was removed
    coverage: float | None = None

    @property
    def entity(self) -> Entity:
        return self.difference.entity

    @property
    def change(self) -> ChangeKind:
        return self.difference.kind

    @property
    def lines_changed(self) -> int:
        return self.difference.lines_changed

    @property
    def rise(self) -> float:
        return (self.score or 0) - (self.score_before or 0)

    @property
    def is_risky(self) -> bool:
        return self.score is not None and self.top_share is not None and self.top_share <= RISKY


@dataclass
class RiskChange:
    """A changed file or module. Code that only moved counts where it is now on both sides, so `rows` explain it all."""

    entity: Entity
    change: ChangeKind
    score: float  # of all its methods
    rows: list[ReviewRow]  # those that did the most to move it the way that it went come first
    tests: int | None = None  # these two are filled in for the level that was asked for
    coverage: float | None = None

    @property
    def rise(self) -> float:
        return math.fsum(row.rise for row in self.rows)

    @property
    def score_before(self) -> float:
        return max(self.score - self.rise, 0.0)

    @property
    def lines_changed(self) -> int:
        return sum(row.lines_changed for row in self.rows)


class TreeTotals(NamedTuple):
    """Of the whole tree, on one side."""

    score: float
    lines: int  # of code

    @property
    def density(self) -> float:
        return self.score / self.lines if self.lines else 0.0


class ChangeSize(NamedTuple):
    """Of the change, among the repository's own."""

    larger_than: float  # a share of them
    among: int


@dataclass(frozen=True)
class Review:
    source: str
    base: MergeBase
    level: DiffLevel  # the one that was asked for
    rows: list[ReviewRow]  # the first to review comes first
    findings: list[Finding]  # in the order of their rows
    risk_changes: Mapping[
        DiffLevel, list[RiskChange]
    ]  # of files and of modules, from the largest rise to the largest fall
    lines: Mapping[Entity, int]  # of code, in each of today's files and each that was removed
    before: TreeTotals
    after: TreeTotals
    size: ChangeSize | None  # None with too few earlier changes
    tests_changed: int  # files
    has_tests: bool
    model: Model
    is_adapted: bool  # to this repository
    notes: list[str] = field(default_factory=list)  # on the changed files, the history and the coverage reports

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> "Review":
        return replace(self, notes=edited(self.notes))

    @property
    def lines_changed(self) -> int:
        return sum(row.lines_changed for row in self.rows)


def place_of(file: Entity, level: DiffLevel) -> Entity:
    return file.parent if level == "module" and file.parent else file


def risk_changes_at(
    rows: Sequence[ReviewRow], level: DiffLevel, unchanged: Mapping[Entity, float], earlier: Sequence[Entity]
) -> list[RiskChange]:
    """`unchanged` has every file of today with the score of its unchanged methods. `earlier` has those of before."""
    scores: defaultdict[Entity, float] = defaultdict(float)
    for file, score in unchanged.items():
        scores[place_of(file, level)] += score
    groups = defaultdict(list)
    for row in rows:
        groups[place_of(row.file, level)].append(row)
    existed, shifts = {place_of(file, level) for file in earlier}, []
    for place, own in groups.items():
        change: ChangeKind = "removed" if place not in scores else "edited" if place in existed else "added"
        direction = math.copysign(1, math.fsum(row.rise for row in own))
        own.sort(key=lambda row: -direction * row.rise)
        shifts.append(RiskChange(place, change, scores.get(place, 0) + math.fsum(row.score or 0 for row in own), own))
    return sorted(shifts, key=lambda shift: (-shift.rise, -shift.lines_changed, shift.entity.file, shift.entity.name))
