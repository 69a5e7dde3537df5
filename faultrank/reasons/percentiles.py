"""Compares each row's value with those of the other rows. All rows are done at once, which is faster."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from predictor.tables.cells import Floats

_FEWEST_SIBLINGS = 4  # having the highest value among fewer siblings means little


class Percentiles(NamedTuple):
    """How each row's value of one metric compares with the other rows' values."""

    shares: Floats  # the share of rows whose value is at least as high
    is_most: NDArray[np.bool_]  # True if the value is higher than that of every sibling


def percentiles_of(values: Floats, parents: NDArray[np.intp]) -> Percentiles:
    """Returns for each value the share of values that are at least as high, and whether it tops all its siblings.

    Rows with the same number in `parents` are siblings. No row tops a group of fewer than four.
    """
    column = pd.Series(values)
    as_high = column.rank(method="max", ascending=False).to_numpy()
    among_siblings = column.groupby(parents).rank(method="max", ascending=False).to_numpy()
    return Percentiles(
        as_high / len(values), (among_siblings == 1) & (np.bincount(parents)[parents] >= _FEWEST_SIBLINGS)
    )
