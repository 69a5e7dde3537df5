"""Fits the bundled models of methods."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logsumexp

from extractor.metrics import DEFINITIONS_VERSION
from predictor.models.adapting import relative_values
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, TrainingSet
from predictor.tables.cells import Floats
from predictor.targets import ANY, MANDELBUG, Target
from tools.training.features import METHOD_BOUND_CODE, METHOD_CODE, METHOD_CONSTRUCTS, METHOD_HISTORY, describe
from tools.training.method_samples import MethodSample

_RIDGE = 10  # on the log-likelihood
_MAX_FAULTS_PER_PROJECT = 150  # a project with more is scaled down, so that no one project sets the weights


def _fit_poisson(
    samples: Sequence[MethodSample], features: list[str], target: Target = ANY, prior: Model | None = None
) -> Model:
    """Fits a Poisson regression with a fault rate for each snapshot. Weights are drawn toward the prior's."""
    samples = [each for each in samples if each.faults[target.name].any()]
    values = [relative_values(each.methods, features)[each.faults.index] for each in samples]
    faults = [each.faults[target.name].to_numpy() for each in samples]
    totals: Counter[str] = Counter()
    for each, own in zip(samples, faults, strict=True):
        totals[each.project] += own.sum()
    parts = [min(1, _MAX_FAULTS_PER_PROJECT / totals[each.project]) for each in samples]
    known = dict(zip(prior.feature_names, _weights_of(prior), strict=True)) if prior else {}
    expected = np.array([known.get(name, 0.0) for name in features])

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = _RIDGE * np.sum((weights - expected) ** 2) / 2, _RIDGE * (weights - expected)
        for x, y, part in zip(values, faults, parts, strict=True):
            logs = x @ weights
            logs -= logsumexp(logs)
            loss -= part * y @ logs
            gradient += part * (y.sum() * np.exp(logs) - y) @ x
        return float(loss), gradient

    weights = minimize(loss_and_gradient, expected, jac=True, method="BFGS", options={"gtol": 1e-2}).x
    rates = [np.log(y.sum()) - logsumexp(x @ weights) for x, y in zip(values, faults, strict=True)]
    return Model(
        algorithm="poisson",
        description=describe(target, "methods", has_history=bool({*features} & {*METHOD_HISTORY})),
        level="method",
        target=target.name,
        definitions_version=DEFINITIONS_VERSION,
        training=[_training_set([each for each in samples if each.project == name], target) for name in totals],
        scaling="relative",
        bounded=True,
        features=[Feature(name) for name in features],
        estimator=Linear(round(float(np.median(rates)), 4), weights.round(4).tolist(), "log"),
    )


def _weights_of(model: Model) -> list[float]:
    assert isinstance(model.estimator, Linear)
    return model.estimator.weights


def fit_method_models(samples: Sequence[MethodSample]) -> dict[str, Model]:
    """Returns the two bundled models for all faults, by name."""
    return {
        ANY.methods_without_history: _fit_poisson(samples, METHOD_CODE),
        ANY.methods_with_history: _fit_poisson(samples, METHOD_CODE + METHOD_HISTORY),
    }


def fit_method_mandelbug_models(samples: Sequence[MethodSample]) -> dict[str, Model]:
    """Returns the two bundled models for Mandelbugs, by name. Each starts from a fit to all faults, which are more."""
    return {
        MANDELBUG.model_for("method", has_history): _fit_poisson(
            samples, features + METHOD_CONSTRUCTS, MANDELBUG, _fit_poisson(samples, features)
        )
        for has_history, features in ((False, METHOD_BOUND_CODE), (True, METHOD_BOUND_CODE + METHOD_HISTORY))
    }


def _training_set(samples: list[MethodSample], target: Target) -> TrainingSet:
    faults = pd.concat([each.faults[target.name] for each in samples])
    name = ", ".join(each.name for each in samples)
    return TrainingSet(name, len(faults), int((faults > 0).sum()), f"{target.fixes} in the next 12 months")
