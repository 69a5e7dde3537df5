"""Tests of whether one predictor did better than another on the same folds or rows."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from predictor.tables.cells import Floats

_LEAST_P = 1e-300  # no test makes anything certain, though a float's tail runs out
_LEAST_P_SHOWN = 0.0001


def nonzero_p(p: Floats) -> Floats:
    return np.maximum(p, _LEAST_P)


def p_text(p: float) -> str:
    """Without the rounding that would put a p on the wrong side of 0.05."""
    if np.isnan(p):
        return ""
    return f"< {_LEAST_P_SHOWN}" if p < _LEAST_P_SHOWN else f"{p:.{4 if 0.0495 <= p < 0.05 else 2}g}"


def benjamini_hochberg(p: Floats) -> Floats:
    """Adjusted for the number of tests. NaN stands for a test that was not made."""
    adjusted, made = np.full(p.shape, np.nan), ~np.isnan(p)
    if made.any():
        adjusted[made] = nonzero_p(stats.false_discovery_control(p[made]))
    return adjusted


def wilcoxon_p(differences: Floats) -> float:
    """The two-sided signed-rank test. It takes the folds for independent, which they are not."""
    unequal = differences[np.abs(differences) > 1e-12]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sample size too small")  # before SciPy 1.15, for fewer than ten
        return float(stats.wilcoxon(unequal, method="approx").pvalue) if len(unequal) else 1.0


def corrected_p(differences: Floats, folds: int) -> float:
    """Nadeau and Bengio's one-sided t-test that the mean is above zero, which allows for shared training rows."""
    variance = differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))
    if variance < 1e-24:
        return _LEAST_P if differences.mean() > 1e-12 else 1.0
    return float(nonzero_p(stats.t.sf(differences.mean() / variance**0.5, len(differences) - 1)))


def delong_p(faulty: Floats, better: Floats, worse: Floats) -> float:
    """DeLong's one-sided test that one set of scores has a larger ROC area than another on the same rows."""
    is_faulty = faulty > 0

    def placements(scores: Floats, rows: NDArray[np.bool_]) -> Floats:
        """For each of these rows, the share of the other kind that scores below it."""
        return np.asarray((stats.rankdata(scores)[rows] - stats.rankdata(scores[rows])) / (~rows).sum())

    gains, losses = (placements(better, rows) - placements(worse, rows) for rows in (is_faulty, ~is_faulty))
    variance = gains.var(ddof=1) / len(gains) + losses.var(ddof=1) / len(losses)
    return float(nonzero_p(stats.norm.sf(gains.mean() / max(variance, 1e-24) ** 0.5)))
