"""The result of `diff`, from which every output is written."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from extractor.diffing.difference import ChangeKind, Difference
from extractor.entities import Entity
from extractor.facts import Language
from faultrank.review.branches import MergeBase
from faultrank.review.hazard_changes import HazardChanges
from faultrank.review.omissions import Omissions
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding
from predictor.models.model import Model

DiffLevel = Literal["method", "file", "module"]

RISKY = 0.1  # a method is risky if it is in this top share of the scores


def is_hazard(finding: Finding) -> bool:
    """Returns whether a finding is of a hazard rule (a race, deadlock or leak). In a review, such a finding is new."""
    return isinstance(finding.details, HazardRule)


@dataclass
class ReviewRow:
    """A changed method, or the changed code of a class or file outside its methods. Only a method has a score."""

    difference: Difference
    file: Entity  # the file that holds it, by its new name if it was renamed
    language: Language
    score: float | None  # None if it was removed
    score_before: float | None  # None if it was added
    top_share: float | None  # the share of the merge base's methods that reach the higher of its two scores
    findings: list[Finding] = field(default_factory=list)  # new hazards come first, and may be in other code
    removed_hazards: list[Finding] = field(default_factory=list)
    tests: int | None = None  # how many test files mention it; None if it was removed
    coverage: float | None = None
    is_overloaded: bool = False  # whether another changed method of its class has the same name

    @property
    def entity(self) -> Entity:
        """The method, class or file, as it is now or as it was before it was removed."""
        return self.difference.entity

    @property
    def change(self) -> ChangeKind:
        """Whether the code was added, edited, removed, moved or renamed."""
        return self.difference.kind

    @property
    def lines_changed(self) -> int:
        """The number of lines added plus the number deleted."""
        return self.difference.lines_changed

    @property
    def rise(self) -> float:
        """The score now minus the score before. A missing score counts as 0."""
        return (self.score or 0) - (self.score_before or 0)

    @property
    def is_risky(self) -> bool:
        """Whether the method still exists and is in the riskiest tenth, before or after the change."""
        return self.score is not None and self.top_share is not None and self.top_share <= RISKY


@dataclass
class RiskChange:
    """How the score of a changed file or module rose or fell.

    Code that only moved counts for its new place both before and after, so `rows` explain the whole difference.
    """

    entity: Entity
    change: ChangeKind
    score: float  # the sum over all its methods
    rows: list[ReviewRow]  # its changed code; the rows that explain most of its rise or fall come first
    tests: int | None = None  # `tests` and `coverage` are set only at the level that the user asked for
    coverage: float | None = None

    @property
    def rise(self) -> float:
        """The score now minus the score before."""
        return math.fsum(row.rise for row in self.rows)

    @property
    def is_same_code(self) -> bool:
        """Whether its code was only moved or renamed."""
        return self.change in ("moved", "renamed")

    @property
    def score_before(self) -> float:
        """The sum of its methods' scores at the merge base."""
        return max(self.score - self.rise, 0.0)

    @property
    def lines_changed(self) -> int:
        """The number of lines added plus the number deleted."""
        return sum(row.lines_changed for row in self.rows)


class TreeTotals(NamedTuple):
    """The total score and size of the tree, before or after the change."""

    score: float
    lines: int  # of code

    @property
    def density(self) -> float:
        """The score per line of code."""
        return self.score / self.lines if self.lines else 0.0


class ChangeSize(NamedTuple):
    """The size of a change, and how it ranks among the sizes of the repository's earlier changes."""

    larger_than: float  # the share of the earlier changes that were smaller
    among: int  # how many earlier changes there were


@dataclass(frozen=True)
class Review:
    """Everything that `diff` found about a branch or a release: changed methods, findings and changes in risk."""

    source: str
    base: MergeBase
    level: DiffLevel  # the one that was asked for
    rows: list[ReviewRow]  # the first to review comes first
    findings: list[Finding]  # the new hazards, and then the others in the order of their rows
    hazards: HazardChanges
    risk_changes: Mapping[DiffLevel, list[RiskChange]]  # for files and modules; the largest rise comes first
    lines: Mapping[Entity, int]  # the lines of code in each of today's files and each removed file
    before: TreeTotals
    after: TreeTotals
    size: ChangeSize | None  # None for a release, or if there are too few earlier changes to compare with
    omissions: Omissions  # the changed files that have no rows, or none for their methods
    warns_of_no_tests: bool  # whether to mark a method whose class no test names
    model: Model
    notes: list[str] = field(default_factory=list)  # on the changed files, the history and the coverage reports

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> "Review":
        """Returns a copy whose notes have been passed through `edited`."""
        return replace(self, notes=edited(self.notes))

    @property
    def lines_changed(self) -> int:
        """The number of lines added plus the number deleted."""
        return sum(row.lines_changed for row in self.rows)


def _file_or_module(file: Entity, level: DiffLevel) -> Entity:
    return file.parent if level == "module" and file.parent else file


def risk_changes_at(
    rows: Sequence[ReviewRow], level: DiffLevel, unchanged: Mapping[Entity, float], earlier: Sequence[Entity]
) -> list[RiskChange]:
    """Returns a RiskChange for each changed file or module, from the largest rise to the largest fall.

    `unchanged` maps each of today's files to the total score of its unchanged methods. `earlier` lists the files that
    existed before the change. Places whose code was only moved or renamed come last.
    """
    scores: defaultdict[Entity, float] = defaultdict(float)
    for file, score in unchanged.items():
        scores[_file_or_module(file, level)] += score
    groups = defaultdict(list)
    for row in rows:
        groups[_file_or_module(row.file, level)].append(row)
    existed, risk_changes = {_file_or_module(file, level) for file in earlier}, []
    for place, own in groups.items():
        change: ChangeKind = "removed" if place not in scores else "edited" if place in existed else "added"
        if change != "removed" and all(row.difference.is_same_code for row in own):
            change = "renamed" if all(row.change == "renamed" for row in own) else "moved"
        direction = math.copysign(1, math.fsum(row.rise for row in own))
        own.sort(key=lambda row: -direction * row.rise)
        risk_changes.append(
            RiskChange(place, change, scores.get(place, 0) + math.fsum(row.score or 0 for row in own), own)
        )
    return sorted(
        risk_changes,
        key=lambda risk_change: (
            risk_change.is_same_code,
            -risk_change.rise,
            -risk_change.lines_changed,
            risk_change.entity.file,
            risk_change.entity.name,
        ),
    )
