"""Significance tests of whether one predictor did better than another on the same folds or rows."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from predictor.tables.cells import Floats

_LEAST_P = 1e-300  # a p-value is never truly zero, although a float can underflow to it
_LEAST_P_SHOWN = 0.0001


def nonzero_p(p: Floats) -> Floats:
    """Returns the p-values with any that underflowed to zero replaced by a tiny positive number."""
    return np.maximum(p, _LEAST_P)


def p_text(p: float) -> str:
    """Formats a p-value for users, with enough digits that rounding never moves it across 0.05.

    NaN gives "", and a tiny value "< 0.0001".
    """
    if np.isnan(p):
        return ""
    return f"< {_LEAST_P_SHOWN}" if p < _LEAST_P_SHOWN else f"{p:.{4 if 0.0495 <= p < 0.05 else 2}g}"


def benjamini_hochberg(p: Floats) -> Floats:
    """Returns the p-values adjusted for multiple tests (false discovery rate). NaN stands for a test not made."""
    adjusted, made = np.full(p.shape, np.nan), ~np.isnan(p)
    if made.any():
        adjusted[made] = nonzero_p(stats.false_discovery_control(p[made]))
    return adjusted


def wilcoxon_p(differences: Floats) -> float:
    """Returns the two-sided p-value of Wilcoxon's signed-rank test, which wrongly treats folds as independent."""
    unequal = differences[np.abs(differences) > 1e-12]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sample size too small")  # before SciPy 1.15, for fewer than ten
        return float(stats.wilcoxon(unequal, method="approx").pvalue) if len(unequal) else 1.0


def corrected_p(differences: Floats, folds: int) -> float:
    """Returns the one-sided p-value that the mean difference over cross-validation folds is above zero.

    This is the corrected resampled t-test of Nadeau and Bengio, which allows for folds that share training rows.
    `folds` is the number of folds in one repeat.
    """
    variance = differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))
    if variance < 1e-24:
        return _LEAST_P if differences.mean() > 1e-12 else 1.0
    return float(nonzero_p(stats.t.sf(differences.mean() / variance**0.5, len(differences) - 1)))


def delong_p(faulty: Floats, better: Floats, worse: Floats) -> float:
    """Returns the one-sided p-value of DeLong's test that `better` has a larger ROC area than `worse`."""
    is_faulty = faulty > 0

    def placements(scores: Floats, rows: NDArray[np.bool_]) -> Floats:
        """Returns for each of these rows the share of the other class that scores below it."""
        return np.asarray((stats.rankdata(scores)[rows] - stats.rankdata(scores[rows])) / (~rows).sum())

    gains, losses = (placements(better, rows) - placements(worse, rows) for rows in (is_faulty, ~is_faulty))
    variance = gains.var(ddof=1) / len(gains) + losses.var(ddof=1) / len(losses)
    return float(nonzero_p(stats.norm.sf(gains.mean() / max(variance, 1e-24) ** 0.5)))
