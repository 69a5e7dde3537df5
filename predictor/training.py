"""Trains a model on one or more labelled tables."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
from msgspec.structs import replace

from predictor.errors import DataError
from predictor.models.algorithms import ALGORITHMS, REGRESSORS
from predictor.models.model import Feature, Model, TrainingSet
from predictor.models.scaling import limit_outliers, signed_log, standardised
from predictor.models.scoring import impute_missing
from predictor.tables import columns
from predictor.tables.datasets import Dataset, pool_datasets

DEFAULT_ALGORITHM = "poisson"  # the best at predicting the next release, as measured by tools/scoring/next_release.py
NAMES = (*ALGORITHMS, "size", "validated")


def fit(
    datasets: Sequence[Dataset],
    algorithm: str = DEFAULT_ALGORITHM,
    *,
    features: Sequence[str] | None = None,
    relative: bool = False,
    definitions_version: int | None = None,
) -> Model:
    """Trains a model on all the rows of the datasets.

    `features` names the metrics to use: by default, all that vary. With `relative`, each table is standardised by its
    own means and deviations, and so is any table ranked later. Raises DataError for an unknown algorithm.
    """
    if algorithm not in NAMES:
        raise DataError(f"unknown algorithm {algorithm!r}: choose {', '.join(NAMES)}")
    data = pool_datasets(datasets)
    training = [training_set(each) for each in datasets]
    if algorithm == "validated":
        from predictor.validation.study import validate  # statsmodels takes a second to import

        return replace(validate(data).model(), training=training, definitions_version=definitions_version)
    if algorithm == "size":
        features = [data.required_size()]
    names = list(features or data.varying)
    x = signed_log(impute_missing(data.metrics[names], data.metrics[data.size] if data.size else None).to_numpy())
    if relative:
        ends = np.cumsum([len(each.faults) for each in datasets])
        x = np.vstack([limit_outliers(standardised(part), len(part)) for part in np.split(x, ends[:-1])])
        scaled = list(map(Feature, names))
    else:
        center, scale = x.mean(axis=0), np.where(x.std(axis=0) > 1e-12, x.std(axis=0), 1.0)
        x, scaled = (
            limit_outliers((x - center) / scale, len(x)),
            list(map(Feature, names, center.tolist(), scale.tolist())),
        )
    chosen = ALGORITHMS["logistic" if algorithm == "size" else algorithm]
    learner = chosen.make(*x.shape).fit(x, data.faults if algorithm in REGRESSORS else data.faulty)
    return Model(
        algorithm=algorithm,
        description=f"{algorithm}, fitted to {len(x):,} {data.unit} of {columns.listed(t.name for t in training)}",
        level=data.level,
        target=data.target.name,
        definitions_version=definitions_version,
        training=training,
        probability=chosen.probability and not relative,
        scaling="relative" if relative else "log",
        bounded=True,
        scale_rows=0 if relative else len(x),
        features=scaled,
        estimator=chosen.export(learner),
    )


def training_set(data: Dataset) -> TrainingSet:
    """Returns the summary of a dataset that a model file records. Folders are left out, as model files get shared."""
    return TrainingSet(PurePath(data.source).name, len(data.faults), int(data.faulty.sum()), PurePath(data.label).name)
