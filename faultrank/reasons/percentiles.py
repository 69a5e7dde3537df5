"""Where a row's value stands among the others'. It is asked of every row, so all are worked out at once."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from predictor.tables.cells import Floats

_FEWEST_SIBLINGS = 4  # for the most among them to be worth saying


class Percentiles(NamedTuple):
    shares: Floats  # of the rows that have as much
    is_most: NDArray[np.bool_]  # more than any of its siblings


def percentiles_of(values: Floats, parents: NDArray[np.intp]) -> Percentiles:
    """Siblings have the same number in `parents`."""
    column = pd.Series(values)
    as_high = column.rank(method="max", ascending=False).to_numpy()
    among_siblings = column.groupby(parents).rank(method="max", ascending=False).to_numpy()
    return Percentiles(
        as_high / len(values), (among_siblings == 1) & (np.bincount(parents)[parents] >= _FEWEST_SIBLINGS)
    )
