"""Logistic regression with the diagnostics of El Emam et al., section 3.2.1."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linprog
from scipy.special import chdtrc, expit, ndtr, xlogy
from statsmodels.discrete.discrete_model import Logit

from predictor.evaluation.significance import nonzero_p
from predictor.tables.cells import Floats

CONDITION_LIMIT = 30  # Belsley's threshold for collinearity
_EXTREME_LOGIT = 10  # a fit whose logits all stay below this cannot be diverging


class NoEstimateError(Exception):
    """Raised when a logistic regression has no unique, finite maximum likelihood estimate."""


class SeparationError(NoEstimateError):
    """Raised when the predictors separate faulty rows from clean ones perfectly, so a coefficient is infinite."""


class RedundancyError(NoEstimateError):
    """Raised when a predictor is constant, or a linear function of the others."""


@dataclass(frozen=True)
class Estimates:
    """The coefficients of a logistic regression and their standard errors. The intercept comes first."""

    coefficients: Floats
    errors: Floats
    penalty: float = 0.0  # the ridge penalty on standardised predictors; 0 for maximum likelihood

    @property
    def p_positive(self) -> Floats:
        """The p-value of Wald's one-sided test that each coefficient is above zero."""
        return nonzero_p(ndtr(-self.coefficients / self.errors))


@dataclass(frozen=True)
class Fit:
    """A fitted logistic regression, with its data and its diagnostics."""

    x: Floats
    y: Floats
    fitted: Floats
    log_likelihood: float
    maximum_likelihood: Estimates
    ridge: Estimates
    condition_number: float

    @property
    def estimates(self) -> Estimates:
        """The estimates to report: the ridge estimates if the predictors are collinear, else maximum likelihood."""
        return self.ridge if self.condition_number > CONDITION_LIMIT else self.maximum_likelihood

    @property
    def g(self) -> float:
        """The likelihood ratio statistic G, which compares this model with one that has only an intercept."""
        return 2 * (self.log_likelihood - grouped_log_likelihood(self.y.sum(), len(self.y)))

    @property
    def g_p(self) -> float:
        """The p-value of the likelihood ratio statistic G."""
        return deviance_p(self.g, self.x.shape[1])

    @property
    def r2(self) -> float:
        """Hosmer and Lemeshow's corrected R², for which a perfect model is one that fits every covariate pattern."""
        pattern = self.patterns()
        saturated = grouped_log_likelihood(np.bincount(pattern, self.y), np.bincount(pattern))
        return likelihood_r2(self.g, grouped_log_likelihood(self.y.sum(), len(self.y)), saturated)

    def patterns(self) -> NDArray[np.intp]:
        """Returns each row's covariate pattern: a number that rows with the same predictor values share."""
        return np.unique(self.x, axis=0, return_inverse=True)[1].ravel()

    def delta_beta(self, grouped: bool = True) -> Floats:
        """Returns each row's influence: how far the coefficients move when its covariate pattern is left out.

        This is Pregibon's delta-beta, r²h/(1-h)². If `grouped` is false, each row is left out by itself.
        """
        design = _design_matrix(self.x)
        variance = self.fitted * (1 - self.fitted)
        distance = ((design @ np.linalg.pinv(design.T * variance @ design)) * design).sum(axis=1)
        pattern = self.patterns() if grouped else np.arange(len(self.y))
        residual = np.bincount(pattern, self.y - self.fitted)[pattern]
        leverage = np.bincount(pattern)[pattern] * variance * distance
        # In r²h the variance cancels, which matters where it rounds to zero. A pattern with a parameter to itself
        # has a leverage of 1 and no residual.
        return np.asarray(residual**2 * distance / np.maximum(1 - leverage, 1e-3) ** 2)


def grouped_log_likelihood(faulty: ArrayLike, rows: ArrayLike) -> float:
    """Returns the log-likelihood of a model that predicts, for each group of rows, its own share of faulty rows.

    `faulty` and `rows` are each group's counts.
    """
    share = np.divide(faulty, rows)
    return float(np.sum(xlogy(faulty, share) + xlogy(np.subtract(rows, faulty), 1 - share)))


def likelihood_r2(g: float, null: float, saturated: float = 0.0) -> float:
    """Returns the likelihood ratio R², from the statistic G and the null and saturated log-likelihoods."""
    return g / 2 / (saturated - null) if saturated > null else math.nan


def deviance_p(deviance: float, freedom: int) -> float:
    """Returns the chi-squared p-value of a drop in deviance, with `freedom` degrees of freedom."""
    return float(nonzero_p(chdtrc(freedom, max(deviance, 0.0))))


def change_in_odds(coefficient: float, deviation: float) -> float:
    """Returns the factor by which the odds of a fault grow when a metric rises by one standard deviation."""
    return math.exp(min(coefficient * deviation, 700))


def fit(x: Floats, y: Floats) -> Fit:
    """Fits a logistic regression of `y` (0 or 1) on the columns of `x`, adding an intercept.

    The result has maximum likelihood and ridge estimates. Raises RedundancyError for too few rows or a constant or
    redundant column, and SeparationError if `x` separates the classes. Both are NoEstimateErrors.
    """
    if len(y) <= x.shape[1] or not np.ptp(x, axis=0).all() or np.linalg.cond(design := _design_matrix(x)) > 1e6:
        raise RedundancyError
    model = Logit(y, design, check_rank=False)
    with warnings.catch_warnings(action="ignore"):  # they warn of separation, which is tested exactly below
        # Plain Newton steps overshoot on the long tails of code metrics.
        result = model.fit(method="minimize", min_method="trust-exact", gtol=1e-10, disp=False, skip_hessian=True)
    beta = np.asarray(result.params)
    if np.abs(design @ beta).max() > _EXTREME_LOGIT and _separates(design, y):
        raise SeparationError
    fitted = expit(design @ beta)
    variance = fitted * (1 - fitted)
    information = design.T * variance @ design
    # Schaefer, Roi and Wolfe's ridge estimator, with the intercept left free.
    penalty = len(beta) / max(float(beta[1:] @ beta[1:]), 1e-12)
    shrunk = np.linalg.pinv(information + penalty * np.diag([0] + [1] * x.shape[1]))
    weighted = np.column_stack([np.ones(len(y)), x]) * np.sqrt(variance)[:, None]
    return Fit(
        x,
        y,
        fitted,
        log_likelihood=-float(np.logaddexp(0, (1 - 2 * y) * (design @ beta)).sum()),
        maximum_likelihood=_unstandardised(x, beta, np.linalg.pinv(information, rcond=0)),
        ridge=_unstandardised(x, shrunk @ information @ beta, shrunk @ information @ shrunk, penalty),
        condition_number=float(np.linalg.cond(weighted / np.linalg.norm(weighted, axis=0))),
    )


def _design_matrix(x: Floats) -> Floats:
    """Returns a column of ones and the standardised predictors. Metrics differ in scale by many powers of ten."""
    return np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) / x.std(axis=0)])


def _unstandardised(x: Floats, beta: Floats, covariance: Floats, penalty: float = 0.0) -> Estimates:
    """Converts estimates on standardised predictors back to the metrics' own units."""
    change = np.diag([1, *1 / x.std(axis=0)])
    change[0, 1:] = -x.mean(axis=0) / x.std(axis=0)
    return Estimates(change @ beta, np.sqrt(np.diag(change @ covariance @ change.T)), penalty)


def _separates(design: Floats, y: Floats) -> bool:
    """Tests for complete or quasi-complete separation, by the linear program of Konis.

    It looks for a direction that puts no row on the wrong side, and some rows on the right side.
    """
    signed = np.unique(design * (2 * y - 1)[:, None], axis=0)
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-6)
