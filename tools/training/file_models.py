"""Fits the bundled models of files, for all faults and for Mandelbugs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from msgspec.structs import replace

from extractor.metrics import DEFINITIONS_VERSION
from predictor.models.adapting import relative_values
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, TrainingSet
from predictor.models.ridge import ridge_logistic
from predictor.targets import ANY, MANDELBUG
from tools.training.features import FILE_CONSTRUCTS, FILE_MODELS, MANDELBUG_MODELS, describe
from tools.training.file_samples import FileSample

_DESCRIPTIONS = {
    target.model_for("file", has_history): describe(target, "files", has_history)
    for target in (ANY, MANDELBUG)
    for has_history in (True, False)
}
_RIDGE = 0.01  # on a mean log-likelihood
_MANDELBUG_RIDGE = 0.03  # stronger, as Mandelbugs are fewer
_MANDELBUG_LABEL = "machine-suggested Mandelbug fixes in the next 6 to 24 months"
_INTERCEPT_SCALE = 100  # scales a sample's indicator up, so that the ridge does not shrink its intercept


def fit_file_models(samples: Sequence[FileSample]) -> dict[str, Model]:
    """Returns the two bundled models for all faults, by name."""
    return {name: fit_logistic(samples, features, _DESCRIPTIONS[name]) for name, features in FILE_MODELS.items()}


def fit_mandelbug_models(samples: Sequence[FileSample]) -> dict[str, Model]:
    """Returns the two bundled models for Mandelbugs, by name."""
    return {
        name: fit_mandelbug_logistic(samples, features, _DESCRIPTIONS[name])
        for name, features in MANDELBUG_MODELS.items()
    }


def fit_mandelbug_logistic(samples: Sequence[FileSample], features: list[str], description: str = "") -> Model:
    """Fits a logistic regression for Mandelbugs, in which all constructs share one weight."""
    model = fit_logistic(samples, features, description, tied=FILE_CONSTRUCTS, ridge=_MANDELBUG_RIDGE)
    return replace(
        model, target="mandelbug", training=[replace(each, label=_MANDELBUG_LABEL) for each in model.training]
    )


def fit_logistic(
    samples: Sequence[FileSample],
    features: list[str],
    description: str = "",
    tied: Sequence[str] = (),
    ridge: float = _RIDGE,
) -> Model:
    """Fits a ridge logistic regression. The features in `tied` share one weight.

    A project weighs as much as one of its samples. Each sample has its own intercept, as their fault rates differ.
    """
    groups = pd.get_dummies(pd.Index(["" if name in tied else name for name in features])).to_numpy(dtype=float)
    groups = groups / np.sqrt(groups.sum(axis=0))  # so that the ridge is the same on each feature's weight
    tables = Counter(sample.project for sample in samples)
    sizes = [len(sample.faulty) for sample in samples]
    x = np.vstack([relative_values(sample.table, features)[sample.labelled] for sample in samples])
    indicators = np.repeat(np.eye(len(samples)), sizes, axis=0)
    shares = np.array([size / tables[sample.project] for size, sample in zip(sizes, samples, strict=True)])
    shares /= shares.sum()
    learner = ridge_logistic(ridge, fit_intercept=False, solver="newton-cholesky", tol=1e-7)
    faulty = np.concatenate([sample.faulty for sample in samples])
    learner.fit(
        np.hstack([x @ groups, _INTERCEPT_SCALE * indicators]), faulty, sample_weight=np.repeat(shares / sizes, sizes)
    )
    weights, intercepts = np.split(learner.coef_[0], [groups.shape[1]])
    return Model(
        algorithm="logistic",
        description=description,
        level="file",
        definitions_version=DEFINITIONS_VERSION,
        training=[_training_set([each for each in samples if each.project == project]) for project in tables],
        scaling="relative",
        bounded=True,
        features=[Feature(name) for name in features],
        estimator=Linear(round(float(_INTERCEPT_SCALE * intercepts @ shares), 4), (groups @ weights).round(4).tolist()),
    )


def _training_set(samples: list[FileSample]) -> TrainingSet:
    faulty = np.concatenate([sample.faulty for sample in samples])
    label = "fixes in the next 6 to 24 months"
    if any(sample.is_release for sample in samples):
        label += ", and the faults of releases by Yatish et al. (2019)"
    return TrainingSet(f"{samples[0].project}, {len(samples)} revisions", len(faulty), int(faulty.sum()), label)
