"""Records why each row has its score. This is data, which is turned into words where it is shown."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from msgspec import Struct

from predictor.models.scoring import Contribution, ScoredTable
from predictor.tables.table import Level, Table

_REPLACED_COLUMNS = ("rank", "score", "sloc", "reasons", "problem")


class Leader(Struct, frozen=True):
    """One of the highest-scoring rows in a file or a module."""

    name: str
    share: float  # its share of the file's or module's score
    explanation: "Explanation"


class Members(Struct, frozen=True):
    """A summary of the rows whose scores add up to a file's or module's score: their number, and the top few."""

    level: Level
    count: int
    leaders: Sequence[Leader] = ()  # the highest first


class Constructs(Struct, frozen=True):
    """A row's counts of constructs that are prone to Mandelbugs (locks, threads, I/O), and advice on testing them."""

    counts: Sequence[tuple[int, Sequence[str]]]  # each with its singular and plural, or one name that takes no number
    checks: Sequence[str]


class Explanation(Struct, frozen=True):
    """The metrics and other facts that gave one row its score."""

    position: int | None = None  # the row's position among the scored rows, or a module's among the modules
    contributions: Sequence[Contribution] = ()  # the metrics that raised the score, the most important first
    estimated: Sequence[str] = ()  # the model's features that were not measured
    parse_problem: str | None = None  # for a file that failed to parse; "" if the cause is unknown
    is_empty: bool = False
    members: Members | None = None
    constructs: Constructs | None = None  # in a ranking for Mandelbugs
    reports: int = 0  # the tracker's reports on its module, if they changed the score


def scored_rows(scored: ScoredTable, table: Table, without: Collection[str] = ()) -> pd.DataFrame:
    """Returns the columns that name the table's rows, with `score`, `SLOC` and an Explanation in `reasons`.

    The rows keep their order. The metrics in `without` are never given as reasons. An empty file gets a score of 0.
    """
    size = table.size_column()
    lines = table.numbers[size] if size else pd.Series(np.nan, index=table.numbers.index)
    states = table.identity.reindex(columns=["parse", "problem"]).astype("str").fillna("")
    has_failed = states["parse"] == "failed"
    is_empty = has_failed & (lines == 0)
    features, gaps = scored.values.columns.to_numpy(), scored.values.isna().to_numpy()
    rows = zip(scored.contributions(without=without), states["problem"], has_failed, is_empty, strict=True)
    reasons = [
        Explanation(at, own, features[gaps[at]].tolist(), problem if failed else None, empty)
        for at, (own, problem, failed, empty) in enumerate(rows)
    ]
    replaced = [name for name in table.identity.columns if name.casefold() in _REPLACED_COLUMNS]
    return table.identity.drop(columns=replaced).assign(
        score=scored.scores.mask(is_empty, 0.0), SLOC=lines, reasons=pd.Series(reasons, lines.index, dtype=object)
    )
