"""Putting scored rows in order."""

from typing import Literal

import numpy as np
import pandas as pd

from predictor.errors import DataError

Order = Literal["risk", "density"]


def in_order(rows: pd.DataFrame, order: Order) -> pd.DataFrame:
    """Number scored rows from the riskiest. By `density`, a score becomes the risk per line of code."""
    if order == "density":
        if rows["SLOC"].isna().all():
            raise DataError("--order density needs a column of lines of code, such as SLOC or LOC")
        lines = rows["SLOC"].fillna(rows["SLOC"].median())
        rows = rows.assign(score=(rows["score"] / lines).where(lines > 0, 0.0))
    ordered = rows.sort_values(["score", "SLOC"], ascending=False, kind="stable", ignore_index=True)
    if (ordered["SLOC"].dropna() % 1 == 0).all():
        ordered["SLOC"] = ordered["SLOC"].astype("Int64")
    ordered.insert(0, "rank", np.arange(1, len(ordered) + 1))
    return ordered
