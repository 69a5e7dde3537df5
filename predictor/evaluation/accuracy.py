"""Measures of ranking quality. Rows with equal scores count as if they were in random order."""

import math

import numpy as np
from numpy.typing import ArrayLike

from predictor.tables.cells import Floats


def roc_area(faulty: ArrayLike, scores: ArrayLike) -> float:
    """Returns the area under the ROC curve (AUC): the probability that a faulty row scores above a clean one.

    It is NaN unless there are both faulty and clean rows.
    """
    is_faulty, values = np.asarray(faulty) > 0, np.asarray(scores, dtype=float)
    clean, bad = np.sort(values[~is_faulty]), values[is_faulty]
    if not len(clean) or not len(bad):
        return math.nan
    beaten = np.searchsorted(clean, bad, side="left") + np.searchsorted(clean, bad, side="right")
    return float(beaten.sum() / (2 * len(clean) * len(bad)))


def share_found(faults: Floats, scores: Floats, cost: Floats, budget: float) -> float:
    """Returns the share of faults found by inspecting rows from the highest score until their `cost` is `budget`.

    It is NaN if there are no faults.
    """
    if not faults.sum():
        return math.nan
    _, tier = np.unique(-scores, return_inverse=True)
    spent, found = (np.append(0, np.bincount(tier, weights).cumsum()) for weights in (cost, faults))
    return float(np.interp(budget, spent, found) / faults.sum())


def top_fifth(faults: Floats, scores: Floats) -> float:
    """Returns the share of faults in the top 20% of the rows, rounded up (TOP 20% in Carrozza et al.)."""
    return share_found(faults, scores, np.ones(len(faults)), math.ceil(len(faults) / 5))


def normalised_top_fifth(faults: Floats, scores: Floats) -> float:
    """Returns the faults in the top 20% of the rows, as a share of those that a perfect ranking would have there."""
    return top_fifth(faults, scores) / top_fifth(faults, faults)


def recall_at_fifth_of_code(faults: Floats, scores: Floats, size: Floats) -> float:
    """Returns effort-aware recall: the share of faults found by reading down the ranking through 20% of the lines."""
    return share_found(faults, scores, size, size.sum() / 5)


def accuracy_at(prevalence: float, sensitivity: float, specificity: float) -> float:
    """Returns the share of rows classified correctly if `prevalence` of them are faulty (El Emam et al., eq. 10)."""
    return sensitivity * prevalence + specificity * (1 - prevalence)
