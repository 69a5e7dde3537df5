"""The result of ranking a source tree or a table. It is finished data, which can be written in any format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from extractor.discovery.tree import SourceFile
from extractor.facts import FileFacts
from extractor.history.commits import Revision
from extractor.levels import Level
from faultrank.hazard_search.result import Hazards
from faultrank.learning.choice import ModelChoice
from predictor.models.model import Model
from predictor.models.scoring import ScoredTable
from predictor.ranking.order import Order
from predictor.tables.table import Table, measured_table
from predictor.targets import Target


class SummaryNotes(NamedTuple):
    """The sentences of a ranking's summary, by subject. The sentence on the model is made where it is shown."""

    measuring: list[str]
    labels: list[str]
    scores: list[str]  # what else changed the scores, and how well they did on known faults
    details: list[str]  # those of the notes above that the terminal shows only with --verbose


class ChangedFiles(NamedTuple):
    """The files and modules that `rank --changed-since` lists."""

    since: str  # the revision, as the user wrote it
    files: frozenset[str]
    modules: frozenset[str]


class TreeSummary(NamedTuple):
    """What the outputs say about the source tree that was ranked."""

    path: Path
    is_commit: bool  # False for a working tree
    head: Revision | None  # None if there is no history
    reasons_count_from: float | None  # the time from which "the last year" is counted; None if no reason uses history
    not_fully_parsed: Sequence[FileFacts]
    left_out: Sequence[SourceFile]
    gaps: Sequence[str]  # the notes that say which source could not be read


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Scored rows in order of risk, with one table for each level.

    A table has the columns `rank`, those that name the row, `score`, `SLOC`, `reasons` (the model's Explanation) and
    `risk`. `risk` is the score of the whole row, even if `score` is per line. A tree's tables also have `entity`.
    """

    source: str
    level: Level | None  # the level that was asked for; None for a table that does not say what its rows are
    tables: Mapping[Level | None, pd.DataFrame]  # that level, and the others that the scores add up to
    order: Order
    target: Target
    choice: ModelChoice
    scored: ScoredTable  # the scores of the rows of `choice.measured`
    notes: SummaryNotes
    tree: TreeSummary | None = None  # None for a table of metrics
    changed: ChangedFiles | None = None
    hazards: Hazards | None = None  # `with_hazards` fills this in, for a plan or a ranking for Mandelbugs
    # The RowReasons of the rows to show, by level and row index. `with_reasons` fills this in.
    explained: Mapping[Level | None, "pd.Series[Any]"] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        """The model that gave the scores."""
        return self.choice.model

    @property
    def is_plan(self) -> bool:
        """True if this ranks methods by risk per line, as a plan does."""
        return self.level == "method" and self.order == "density"

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> Self:
        """Returns a copy in which each list of notes has been passed through `edited`."""
        return replace(self, notes=SummaryNotes(*map(edited, self.notes)))

    def is_listed(self, level: Level | None) -> "pd.Series[bool]":
        """Returns a boolean mask of the rows to show: all of them, or with --changed-since those in changed files."""
        rows = self.tables[level]
        if not self.changed:
            return pd.Series(True, index=rows.index)
        return rows["file"].isin(self.changed.files) if "file" in rows else rows["module"].isin(self.changed.modules)

    def public_columns(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns rows without `risk` and `entity`, which are never written. A user's own `entity` column stays."""
        return rows.drop(columns=["risk", "entity"] if self.tree else "risk")

    def as_table(self, level: Level | None) -> Table:
        """Returns one level's rows as a Table, which knows what columns name a row."""
        return measured_table(self.public_columns(self.tables[level]).drop(columns=["rank", "reasons"]), self.source)
