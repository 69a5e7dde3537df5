"""Scored rows, and why each has its score. The reasons are data here, and are put in words where they are shown."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from msgspec import Struct

from predictor.models.scoring import Contribution, ScoredTable
from predictor.tables.table import Level, Table

_REPLACED_COLUMNS = ("rank", "score", "sloc", "reasons", "problem")


class Leader(Struct, frozen=True):
    name: str
    share: float  # of the sum
    explanation: "Explanation"


class Members(Struct, frozen=True):
    """The rows whose scores add up to a file's or a module's."""

    level: Level
    count: int
    leaders: Sequence[Leader] = ()  # the highest first


class Constructs(Struct, frozen=True):
    """What a row holds of the constructs that Mandelbugs hide in, and the checking that suits them."""

    counts: Sequence[tuple[int, Sequence[str]]]  # each with its singular and plural, or one name that takes no number
    checks: Sequence[str]


class Explanation(Struct, frozen=True):
    position: int | None = None  # of the row among those that the model scored; or of a module among the modules
    contributions: Sequence[Contribution] = ()  # the most telling first
    estimated: Sequence[str] = ()  # the model's features that were not measured
    parse_problem: str | None = None  # for a file that failed to parse; "" if the cause is unknown
    is_empty: bool = False
    members: Members | None = None
    constructs: Constructs | None = None  # in a ranking for Mandelbugs
    reports: int = 0  # against its module, where they moved the score


def scored_rows(scored: ScoredTable, table: Table, without: Collection[str] = ()) -> pd.DataFrame:
    """The table's identity columns with `score`, `SLOC` and an Explanation as `reasons`, in the table's order."""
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
