"""Computes risk per line of code. Reading in this order finds the most faults for a fixed effort."""

import numpy as np
from numpy.typing import ArrayLike

from predictor.tables.cells import Floats
from predictor.tables.table import Level

# The cost, in lines, of finding a method and its context. A lower cost puts short methods first, with hardly any gain.
METHOD_OVERHEAD = 3
_TINY_METHOD = 4  # lines: an annotation, a signature, one statement and a brace
_TINY_SHARE = 0.2  # a row with at most this share of the median row's lines is tiny too


def risk_per_line(score: ArrayLike, lines: ArrayLike, level: Level | None = "method") -> Floats:
    """Returns each score divided by the row's lines plus a fixed overhead, the cost of starting to read a row.

    The overhead is METHOD_OVERHEAD for methods, and the median row's lines at other levels. A row with no lines gets 0.
    A tiny row would come first on little evidence, so its result is capped just below the mean of the larger rows.
    """
    scores, sizes = np.asarray(score, dtype=float), np.asarray(lines, dtype=float)
    if not (sizes > 0).any():
        return np.zeros(len(scores))
    overhead = METHOD_OVERHEAD if level == "method" else float(np.median(sizes[sizes > 0]))
    cost = sizes + overhead
    result = np.where(sizes > 0, scores / cost, 0.0)
    is_tiny = sizes <= max(_TINY_METHOD, _TINY_SHARE * overhead)
    if is_tiny.all():
        return result
    ceiling = float(np.nextafter(scores[~is_tiny].sum() / cost[~is_tiny].sum(), 0))
    return np.where(is_tiny, np.minimum(result, ceiling), result)
