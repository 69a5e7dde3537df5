"""Putting scored rows in order."""

from typing import Literal

import numpy as np
import pandas as pd

from predictor.errors import DataError
from predictor.ranking.density import risk_per_line
from predictor.tables.table import Level

Order = Literal["risk", "density"]


def in_order(rows: pd.DataFrame, order: Order, level: Level | None) -> pd.DataFrame:
    """Number scored rows from the riskiest. By `density`, a score becomes risk per line; `risk` keeps the whole."""
    rows = rows.assign(risk=rows["score"])
    if order == "density":
        if rows["SLOC"].isna().all():
            raise DataError("--order density needs a column of lines of code, such as SLOC or LOC")
        lines = rows["SLOC"].fillna(rows["SLOC"].median())
        rows = rows.assign(score=risk_per_line(rows["score"], lines, level))
    ordered = rows.sort_values(["score", "SLOC"], ascending=False, kind="stable", ignore_index=True)
    if (ordered["SLOC"].dropna() % 1 == 0).all():
        ordered["SLOC"] = ordered["SLOC"].astype("Int64")
    ordered.insert(0, "rank", np.arange(1, len(ordered) + 1))
    return ordered
