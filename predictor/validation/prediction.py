"""The second stage of El Emam et al.'s method: combine the validated metrics, and test how well they predict."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve
from sklearn.model_selection import LeaveOneOut, StratifiedKFold

from predictor.evaluation.accuracy import accuracy_at, roc_area
from predictor.models.algorithms import SEED
from predictor.models.ridge import ridge_logistic
from predictor.models.scaling import standardised
from predictor.progress import Progress
from predictor.tables.cells import Floats
from predictor.tables.datasets import Dataset
from predictor.validation import logistic
from predictor.validation.scale import Scale, on_scale, term
from predictor.validation.screening import ALPHA, INFLUENTIAL

_MAX_ROWS_FOR_LEAVE_ONE_OUT = 300
_FOLDS = 10
_DECIMAL_PLACES = 3  # ROC areas are shown, and therefore compared, to this many decimal places
_LEAST_PENALTY = 1e-6  # keeps a fit finite where leaving out a row separates the rest


@dataclass(frozen=True)
class DevianceStep:
    """One step of the analysis of deviance: whether adding a metric improved the fit (El Emam et al., Table 5)."""

    metric: str
    added_to: str
    deviance: float
    p: float
    kept: bool


@dataclass(frozen=True)
class ModelAccuracy:
    """The accuracy of one model on rows that it was not fitted to: its ROC curve, and its best cutoff.

    A model of size alone is not cross-validated.
    """

    metrics: list[str]  # the size metric comes first
    method: str
    scores: Floats  # the scores from which `roc_area` was computed
    roc_area: float
    curve: pd.DataFrame  # cutoff, sensitivity, specificity and J, from the highest cutoff down
    cutoff: float  # the cutoff with the highest J
    sensitivity: float
    specificity: float
    prevalence: float

    @property
    def name(self) -> str:
        """The model's metrics as one text, such as "SLOC + CBO"."""
        return " + ".join(self.metrics)

    @property
    def j(self) -> float:
        """Youden's J at the best cutoff: sensitivity plus specificity, minus one."""
        return self.sensitivity + self.specificity - 1

    @property
    def accuracy(self) -> float:
        """The share of rows that the best cutoff classifies correctly, if `prevalence` of them are faulty."""
        return accuracy_at(self.prevalence, self.sensitivity, self.specificity)


class ModelTrial(NamedTuple):
    """A model with one more metric than the last, and whether that metric was kept (El Emam et al., Table 6)."""

    model: ModelAccuracy
    kept: bool  # whether the model's last metric raised the ROC area


def complete_rows(data: Dataset, metrics: Sequence[str], scale: Scale = "raw") -> tuple[pd.DataFrame, Floats]:
    """Returns the metrics of the rows that have no missing value, and whether each of those rows is faulty.

    With the "log" scale, the values are log(1 + x).
    """
    values = on_scale(data.metrics[list(metrics)].dropna(), scale)
    return values, np.array(data.faulty[values.index], float)


def analysis_of_deviance(data: Dataset, size: str, candidates: Sequence[str], scale: Scale) -> list[DevianceStep]:
    """Adds each candidate metric in turn to a model of size, and returns a step for each.

    A metric is kept if it lowers the deviance significantly, and no metric then has a negative coefficient.
    """
    kept, steps = [size], []
    for metric in candidates:
        values, y = complete_rows(data, [*kept, metric], scale)
        deviance, raises_risk = math.nan, False
        with suppress(logistic.NoEstimateError):
            larger, smaller = logistic.fit(values.to_numpy(), y), logistic.fit(values[kept].to_numpy(), y)
            deviance = 2 * (larger.log_likelihood - smaller.log_likelihood)
            raises_risk = bool((larger.estimates.coefficients[2:] > 0).all())
        p = logistic.deviance_p(deviance, 1)
        steps.append(DevianceStep(metric, " + ".join(kept), deviance, p, kept=raises_risk and p < ALPHA))
        if steps[-1].kept:
            kept.append(metric)
    return steps


def nested_models(values: pd.DataFrame, y: Floats, prevalence: float, progress: Progress) -> list[ModelTrial]:
    """Tests a model of size alone, and then adds each further column in turn.

    Size is the first column of `values`, and `y` says which rows are faulty. `prevalence` is the share of faulty rows
    at which accuracy is stated. A column is kept if it raises the ROC area, as in section 4.3 of the paper.
    """
    size, *metrics = values.columns
    best = accuracy_of_size(values[size], y, prevalence)
    trials = [ModelTrial(best, kept=True)]
    for done, metric in enumerate(metrics, 1):
        model = cross_validated_accuracy(values[[*best.metrics, metric]], y, prevalence)
        trials.append(
            ModelTrial(model, kept=round(model.roc_area, _DECIMAL_PLACES) > round(best.roc_area, _DECIMAL_PLACES))
        )
        best = model if trials[-1].kept else best
        progress("Testing models", done, len(metrics))
    return trials


def accuracy_of_size(size: "pd.Series[float]", y: Floats, prevalence: float) -> ModelAccuracy:
    """Returns the accuracy of ranking by size alone, in whichever direction is better.

    That order needs no fit, so it is not cross-validated. Each fold would have its own slope and intercept, and pooling
    their predictions would scramble the order. `prevalence` is the share of faulty rows at which accuracy is stated.
    """
    sizes = np.array(size, dtype=np.float64)
    order = sizes if roc_area(y, sizes) >= 0.5 else -sizes
    return _accuracy([str(size.name)], "no folds", y, logistic.fit(sizes[:, None], y).fitted, order, prevalence)


def cross_validated_accuracy(values: pd.DataFrame, y: Floats, prevalence: float) -> ModelAccuracy:
    """Returns the accuracy of a logistic regression on these metrics, by leave-one-out or k-fold cross-validation.

    `prevalence` is the share of faulty rows at which accuracy is stated.
    """
    x = standardised(values.to_numpy())
    leave_one_out = len(y) <= _MAX_ROWS_FOR_LEAVE_ONE_OUT
    folds = int(min(_FOLDS, y.sum(), len(y) - y.sum()))
    splitter = LeaveOneOut() if leave_one_out else StratifiedKFold(folds, shuffle=True, random_state=SEED)
    penalty = max(logistic.fit(x, y).estimates.penalty, _LEAST_PENALTY)
    learner = ridge_logistic(penalty, solver="newton-cholesky", tol=1e-8)
    predicted = np.empty(len(y))
    for train, test in splitter.split(x, y):
        predicted[test] = learner.fit(x[train], y[train]).predict_proba(x[test])[:, 1]
    method = "leave-one-out" if leave_one_out else f"stratified {folds}-fold"
    return _accuracy(list(values.columns), method, y, predicted, predicted, prevalence)


def _accuracy(
    metrics: list[str], method: str, y: Floats, predicted: Floats, scores: Floats, prevalence: float
) -> ModelAccuracy:
    false_alarms, hits, cutoffs = roc_curve(y, predicted, drop_intermediate=False)
    curve = pd.DataFrame({"cutoff": cutoffs.clip(max=1), "sensitivity": hits, "specificity": 1 - false_alarms})
    curve["J"] = hits - false_alarms
    cutoff, sensitivity, specificity, _ = curve.to_numpy()[curve["J"].argmax()].tolist()
    return ModelAccuracy(
        metrics, method, scores, roc_area(y, scores), curve, cutoff, sensitivity, specificity, prevalence
    )


def coefficient_table(fit: logistic.Fit, values: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Returns a table of the model's coefficients, with and without the influential rows (the paper's Table 7)."""
    estimates = fit.estimates
    usual = fit.delta_beta() <= INFLUENTIAL
    without = np.full(len(estimates.coefficients), np.nan)
    if not usual.all():
        with suppress(logistic.NoEstimateError):
            without = logistic.fit(fit.x[usual], fit.y[usual]).estimates.coefficients
    return pd.DataFrame(
        {
            "term": ["intercept", *(term(name, scale) for name in values.columns)],
            "coefficient": estimates.coefficients,
            "std_error": estimates.errors,
            "p_one_sided": [math.nan, *estimates.p_positive[1:]],
            "delta_psi": [math.nan, *map(logistic.change_in_odds, estimates.coefficients[1:], values.std())],
            "coefficient_without_influential": without,
        }
    )


def influence_table(fit: logistic.Fit, names: "pd.Series[str]") -> pd.DataFrame:
    """Returns a table of each row's influence on the fit (delta-beta), the largest first."""
    table = pd.DataFrame({"name": names, "faulty": fit.y > 0, "fitted": fit.fitted, "delta_beta": fit.delta_beta()})
    table["influential"] = table["delta_beta"] > INFLUENTIAL
    return table.sort_values("delta_beta", ascending=False, kind="stable", ignore_index=True)
