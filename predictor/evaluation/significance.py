"""Tests of whether one predictor did better than another on the same folds."""

import numpy as np
from scipy import stats

from predictor.tables.cells import Floats


def benjamini_hochberg(p: Floats) -> Floats:
    """Adjusted for the number of tests. NaN stands for a test that was not made."""
    adjusted, made = np.full(p.shape, np.nan), ~np.isnan(p)
    if made.any():
        adjusted[made] = stats.false_discovery_control(p[made])
    return adjusted


def wilcoxon_p(differences: Floats) -> float:
    """The two-sided signed-rank test. It takes the folds for independent, which they are not."""
    unequal = differences[np.abs(differences) > 1e-12]
    return float(stats.wilcoxon(unequal, method="approx").pvalue) if len(unequal) else 1.0


def corrected_p(differences: Floats, folds: int) -> float:
    """Nadeau and Bengio's one-sided t-test that the mean is above zero, which allows for shared training rows."""
    variance = differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))
    if variance < 1e-24:
        return 0.0 if differences.mean() > 1e-12 else 1.0
    return float(stats.t.sf(differences.mean() / variance**0.5, len(differences) - 1))
