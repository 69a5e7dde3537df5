"""The faults that are known of a repository. Nothing downstream needs to know where they came from."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from extractor.history.commits import Commit, Fault, within
from predictor.tables.fault_lists import FaultList
from predictor.targets import ANY, Target
from predictor.trackers.exports import Export
from predictor.trackers.report import Report


@dataclass(frozen=True)
class FaultLog:
    origin: Literal["commits", "tracker", "list"]
    faults: Sequence[Fault]  # of every type, with their commits
    target: Target = ANY  # which of them are to be predicted
    covers: tuple[float, float] = (-math.inf, math.inf)  # outside these times, no fault on record means no data
    notes: list[str] = field(default_factory=list)
    export: Export | None = None
    by_component: Sequence[Report] = ()  # the export's bugs that are to be placed by component, for want of commits
    by_name: FaultList | None = None  # the list's files, classes or modules, for use without their commits
    replaces_list: bool = False  # the list that was given has only later faults
    doubts: Sequence[str] = ()  # those of the notes that every use of these faults must show

    @property
    def noun(self) -> str:
        """What to call the faults of the target."""
        return f"listed {self.target.faults}" if self.origin == "list" else self.target.fixes

    def of(self, target: Target = ANY) -> list[Fault]:
        return [fault for fault in self.faults if fault.type in target.types]

    def labels(self, commits: Iterable[Commit]) -> list[Fault]:
        """The faults of the target, as far as these commits mended them."""
        return within(self.of(self.target), commits)
