"""Sorts scored rows and gives them ranks."""

from typing import Literal

import numpy as np
import pandas as pd

from predictor.errors import DataError
from predictor.ranking.density import risk_per_line
from predictor.tables.table import Level

Order = Literal["risk", "density"]


def in_order(rows: pd.DataFrame, order: Order, level: Level | None) -> pd.DataFrame:
    """Returns the rows with a `rank`, the riskiest first.

    With the order "density", `score` becomes risk per line. The column `risk` always has the score of the whole row.
    Ordering by density raises DataError if no row has a size.
    """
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
