"""The one result of ranking a tree or a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from extractor.snapshot import Snapshot
from faultrank.learning.choice import ModelChoice
from faultrank.reasons.builder import ReasonBuilder
from predictor.models.model import Model
from predictor.models.scoring import Scored
from predictor.ranking.order import Order
from predictor.tables.table import Level
from predictor.targets import Target


class SummaryNotes(NamedTuple):
    """Lines for the summary, by their subject. The one on the model is made from the model, where it is shown."""

    measuring: list[str]
    labels: list[str]
    scores: list[str]  # what else moved them, and how they did on known faults


class ChangedFiles(NamedTuple):
    since: str  # as the user wrote it
    files: frozenset[str]


@dataclass(frozen=True)
class Ranking:
    """Each table has `rank`, the identity columns, `score`, `SLOC`, an Explanation as `reasons`, and `risk`.

    The rows are in order. `risk` is the score of the whole row, also where `score` is per line.
    """

    source: str
    level: Level | None  # the one that was asked for; None for a table that does not say what its rows are
    tables: Mapping[Level | None, pd.DataFrame]  # that level, and the others that the model's scores reach
    order: Order
    target: Target
    choice: ModelChoice
    scored: Scored  # the rows of `choice.measured`
    notes: SummaryNotes
    snapshot: Snapshot | None = None  # of a tree; closed, so a copy of a commit is gone
    grounds: Mapping[Level | None, ReasonBuilder] = field(
        default_factory=dict
    )  # of a tree: its scored rows, and modules
    changed: ChangedFiles | None = None  # with --changed-since

    @property
    def model(self) -> Model:
        return self.choice.model

    @property
    def is_plan(self) -> bool:
        """Whether it is in the order that a plan reads."""
        return self.level == "method" and self.order == "density"

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> "Ranking":
        return replace(self, notes=SummaryNotes(*map(edited, self.notes)))

    def is_listed(self, level: Level | None) -> "pd.Series[bool]":
        """Which rows to show: all of them, or those that changed."""
        rows = self.tables[level]
        if not (self.changed and self.snapshot):
            return pd.Series(True, index=rows.index)
        if level == "module":
            return rows["module"].isin(
                {each.module for each in self.snapshot.tree.files if each.path in self.changed.files}
            )
        return rows["file"].isin(self.changed.files)
