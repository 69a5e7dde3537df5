"""Measures of how well scores order rows. Rows with equal scores count as if they were shuffled."""

import math

import numpy as np
from numpy.typing import ArrayLike

from predictor.tables.cells import Floats


def roc_area(faulty: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a faulty row scores above a clean one. NaN unless there are both."""
    is_faulty, values = np.asarray(faulty) > 0, np.asarray(scores, dtype=float)
    clean, bad = np.sort(values[~is_faulty]), values[is_faulty]
    if not len(clean) or not len(bad):
        return math.nan
    beaten = np.searchsorted(clean, bad, side="left") + np.searchsorted(clean, bad, side="right")
    return float(beaten.sum() / (2 * len(clean) * len(bad)))


def share_found(faults: Floats, scores: Floats, cost: Floats, budget: float) -> float:
    """The share of faults that a review finds if it goes down the ranking until it has spent `budget`."""
    if not faults.sum():
        return math.nan
    _, tier = np.unique(-scores, return_inverse=True)
    spent, found = (np.append(0, np.bincount(tier, weights).cumsum()) for weights in (cost, faults))
    return float(np.interp(budget, spent, found) / faults.sum())


def top_fifth(faults: Floats, scores: Floats) -> float:
    """Carrozza et al.'s TOP 20%: the share of faults in the first fifth of the rows, rounded up."""
    return share_found(faults, scores, np.ones(len(faults)), math.ceil(len(faults) / 5))


def normalised_top_fifth(faults: Floats, scores: Floats) -> float:
    """TOP 20% as a share of what a perfect ranking would find."""
    return top_fifth(faults, scores) / top_fifth(faults, faults)


def recall_at_fifth_of_code(faults: Floats, scores: Floats, size: Floats) -> float:
    """The share of faults found by reading down the ranking through a fifth of the lines."""
    return share_found(faults, scores, size, size.sum() / 5)


def accuracy_at(prevalence: float, sensitivity: float, specificity: float) -> float:
    """The share classified correctly where `prevalence` of the rows are faulty (El Emam et al., equation 10)."""
    return sensitivity * prevalence + specificity * (1 - prevalence)
