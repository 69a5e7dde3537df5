"""Risk for each line of reading: the order in which a fixed budget finds the most."""

import numpy as np
from numpy.typing import ArrayLike

from predictor.tables.cells import Floats
from predictor.tables.table import Level

# Lines, for finding a method and its context. With fewer, short methods lead and hardly more faults are found.
METHOD_OVERHEAD = 3
_TINY_METHOD = 4  # lines: an annotation, a signature, one statement and a brace
_TINY_SHARE = 0.2  # of the median row's lines


def risk_per_line(score: ArrayLike, lines: ArrayLike, level: Level | None = "method") -> Floats:
    """Each score over its lines plus a fixed cost for taking the row up: for a larger row, that of the median one.

    A model's score never falls to zero with size, so a tiny row would lead on little evidence. It is held below the
    mean of the others.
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
