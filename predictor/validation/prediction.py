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

MOST_ROWS_LEFT_OUT_SINGLY = 300
_FOLDS = 10
_PLACES = 3  # to which a ROC area is given, and so compared
_LEAST_PENALTY = 1e-6  # keeps a fit finite where leaving out a row separates the rest


@dataclass(frozen=True)
class DevianceStep:
    """A row of the paper's Table 5."""

    metric: str
    added_to: str
    deviance: float
    p: float
    kept: bool


@dataclass(frozen=True)
class ModelAccuracy:
    """How one of the nested models predicts rows that it was not fitted to."""

    metrics: list[str]  # size first
    method: str
    scores: Floats  # the order that `roc_area` measures
    roc_area: float
    curve: pd.DataFrame  # cutoff, sensitivity, specificity and J, from the highest cutoff down
    cutoff: float  # the one with the highest J
    sensitivity: float
    specificity: float
    prevalence: float

    @property
    def name(self) -> str:
        return " + ".join(self.metrics)

    @property
    def j(self) -> float:
        return self.sensitivity + self.specificity - 1

    @property
    def accuracy(self) -> float:
        return accuracy_at(self.prevalence, self.sensitivity, self.specificity)


class ModelTrial(NamedTuple):
    """A row of the paper's Table 6."""

    model: ModelAccuracy
    kept: bool  # its last metric


def complete_rows(data: Dataset, metrics: Sequence[str], scale: Scale = "raw") -> tuple[pd.DataFrame, Floats]:
    values = on_scale(data.metrics[list(metrics)].dropna(), scale)
    return values, np.array(data.faulty[values.index], float)


def analysis_of_deviance(data: Dataset, size: str, candidates: Sequence[str], scale: Scale) -> list[DevianceStep]:
    """Add each candidate in turn to size and those kept so far. It stays if it adds to the risk."""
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
    """Size alone, then each further column in turn. As in the paper's section 4.3, it stays if it adds ROC area."""
    size, *metrics = values.columns
    best = accuracy_of_size(values[size], y, prevalence)
    trials = [ModelTrial(best, kept=True)]
    for done, metric in enumerate(metrics, 1):
        model = cross_validated_accuracy(values[[*best.metrics, metric]], y, prevalence)
        trials.append(ModelTrial(model, kept=round(model.roc_area, _PLACES) > round(best.roc_area, _PLACES)))
        best = model if trials[-1].kept else best
        progress("Testing models", done, len(metrics))
    return trials


def accuracy_of_size(size: "pd.Series[float]", y: Floats, prevalence: float) -> ModelAccuracy:
    """Rank by size itself, in the better direction. That order needs no fit, and so no folds.

    Each fold would have its own slope and intercept, and pooling their predictions would scramble the order.
    """
    sizes = np.array(size, dtype=np.float64)
    order = sizes if roc_area(y, sizes) >= 0.5 else -sizes
    return _accuracy([str(size.name)], "no folds", y, logistic.fit(sizes[:, None], y).fitted, order, prevalence)


def cross_validated_accuracy(values: pd.DataFrame, y: Floats, prevalence: float) -> ModelAccuracy:
    x = standardised(values.to_numpy())
    singly = len(y) <= MOST_ROWS_LEFT_OUT_SINGLY
    folds = int(min(_FOLDS, y.sum(), len(y) - y.sum()))
    splitter = LeaveOneOut() if singly else StratifiedKFold(folds, shuffle=True, random_state=SEED)
    penalty = max(logistic.fit(x, y).estimates.penalty, _LEAST_PENALTY)
    learner = ridge_logistic(penalty, solver="newton-cholesky", tol=1e-8)
    predicted = np.empty(len(y))
    for train, test in splitter.split(x, y):
        predicted[test] = learner.fit(x[train], y[train]).predict_proba(x[test])[:, 1]
    method = "leave-one-out" if singly else f"stratified {folds}-fold"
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
    """The paper's Table 7, beside the coefficients that come out without the influential rows."""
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
    """Each row's delta-beta, the largest first."""
    table = pd.DataFrame({"name": names, "faulty": fit.y > 0, "fitted": fit.fitted, "delta_beta": fit.delta_beta()})
    table["influential"] = table["delta_beta"] > INFLUENTIAL
    return table.sort_values("delta_beta", ascending=False, kind="stable", ignore_index=True)
