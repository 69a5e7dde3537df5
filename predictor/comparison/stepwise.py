"""Stepwise linear regression (Efroymson's), which Carrozza et al. use to select features."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin

from predictor.tables.cells import Floats

_TOLERANCE = 1e-8  # the least share of a column's variance that the chosen ones must leave unexplained


@dataclass(frozen=True)
class Selection:
    """The columns that stepwise regression selected, and the R² of the regression on them."""

    chosen: list[int]  # in the order in which they were added
    r2: float
    adjusted_r2: float


def stepwise(x: Floats, y: Floats, enter: float = 0.05, leave: float = 0.10) -> Selection:
    """Selects the columns of `x` that explain `y`, by stepwise linear regression.

    Each step adds the column with the best partial F test if its p-value is below `enter`, or removes a selected column
    whose p-value has risen above `leave`.
    """
    rows, width = x.shape
    centred = np.column_stack([x, y]) - np.append(x.mean(axis=0), y.mean())
    norms = np.linalg.norm(centred, axis=0)
    centred /= np.where(norms > 1e-12, norms, np.inf)
    # Sweeping the correlation matrix tests every candidate at once, where refitting would take a regression for each.
    swept = centred.T @ centred
    chosen: list[int] = []
    for _ in range(4 * width):
        residual, freedom = swept[-1, -1], rows - len(chosen) - 1
        if residual <= _TOLERANCE:
            break
        pivots = np.diag(swept)[:-1]
        change = swept[:-1, -1] ** 2 / np.maximum(np.abs(pivots), _TOLERANCE)
        weakest = min(chosen, key=lambda column: change[column], default=None)
        if weakest is not None and fdtrc(1, freedom, change[weakest] * freedom / residual) > leave:
            chosen.remove(weakest)
            _sweep(swept, weakest)
            continue
        gains = np.where(pivots > _TOLERANCE, change, 0)  # a chosen column's pivot is negative
        best = int(np.argmax(gains.round(12)))
        statistic = gains[best] * (freedom - 1) / max(residual - gains[best], _TOLERANCE)
        if freedom < 2 or fdtrc(1, freedom - 1, statistic) >= enter:
            break
        chosen.append(best)
        _sweep(swept, best)
    r2 = float(1 - swept[-1, -1]) if chosen else 0.0
    return Selection(chosen, r2, 1 - (1 - r2) * (rows - 1) / max(rows - len(chosen) - 1, 1))


def _sweep(matrix: Floats, at: int) -> None:
    """Applies the sweep operator, which adds a column to the regression or removes it again."""
    pivot, column = matrix[at, at], matrix[:, at].copy()
    matrix -= np.outer(column, column) / pivot
    matrix[at, :] = matrix[:, at] = column / abs(pivot)
    matrix[at, at] = -1 / pivot


class StepwiseSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn feature selector that uses `stepwise`.

    If no column passes the test, it keeps the best one, because a learning algorithm needs at least one.
    """

    def fit(self, x: Floats, y: Floats) -> "StepwiseSelector":
        """Selects the columns of `x`, and stores their positions in `chosen_`."""
        self.n_features_in_ = x.shape[1]
        target = np.asarray(y, dtype=float)
        self.chosen_ = stepwise(x, target).chosen or [int(np.argmax(np.abs((target - target.mean()) @ x)))]
        return self

    def _get_support_mask(self) -> "np.ndarray[tuple[int, ...], np.dtype[np.bool_]]":
        return np.isin(np.arange(self.n_features_in_), self.chosen_)
