"""Fitting a model to one or more labelled tables."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from predictor import columns
from predictor.algorithms import ALGORITHMS, REGRESSORS
from predictor.datasets import Dataset
from predictor.errors import DataError
from predictor.models import Feature, Model, TrainingSet
from predictor.scoring import filled, signed_log, standardised

DEFAULT_ALGORITHM = "logistic"
NAMES = (*ALGORITHMS, "size", "validated")


def fit(
    datasets: Sequence[Dataset],
    algorithm: str = DEFAULT_ALGORITHM,
    *,
    features: Sequence[str] | None = None,
    relative: bool = False,
    definitions_version: int | None = None,
) -> Model:
    """Fit to all the rows. `relative` standardises each table on its own, and later the table being ranked."""
    if algorithm not in NAMES:
        raise DataError(f"unknown algorithm {algorithm!r}: choose {', '.join(NAMES)}")
    data = pooled(datasets)
    if algorithm == "size":
        features = [required_size(data)]
    names = list(features or data.metrics.columns)
    x = signed_log(filled(data.metrics[names], data.metrics[data.size] if data.size else None).to_numpy())
    if relative:
        ends = np.cumsum([len(each.faults) for each in datasets])
        x, scaled = np.vstack([standardised(part) for part in np.split(x, ends[:-1])]), list(map(Feature, names))
    else:
        center, scale = x.mean(axis=0), np.where(x.std(axis=0) > 1e-12, x.std(axis=0), 1.0)
        x, scaled = (x - center) / scale, list(map(Feature, names, center.tolist(), scale.tolist()))
    chosen = ALGORITHMS["logistic" if algorithm == "size" else algorithm]
    learner = chosen.make(*x.shape).fit(x, data.faults if algorithm in REGRESSORS else data.faulty)
    training = [training_set(each) for each in datasets]
    return Model(
        algorithm=algorithm,
        description=f"{algorithm}, fitted to {len(x):,} {data.unit} of {columns.listed(t.name for t in training)}",
        level=data.level,
        target=data.target,
        definitions_version=definitions_version,
        training=training,
        probability=chosen.probability and not relative,
        scaling="relative" if relative else "log",
        features=scaled,
        estimator=chosen.export(learner),
    )


def pooled(datasets: Sequence[Dataset]) -> Dataset:
    """Several tables as one, with the metrics that all of them have."""
    first, *others = datasets
    if not others:
        return first
    levels = {each.level: each for each in datasets if each.level}
    if len(levels) > 1:
        kinds = columns.listed(f"{each.source} has {each.unit}" for each in levels.values())
        raise DataError(f"{kinds}: train on tables of one level")
    spellings = {
        name: [columns.find([name], each.metrics.columns) for each in datasets] for name in first.metrics.columns
    }
    shared = [name for name, found in spellings.items() if all(found)]
    if not shared:
        raise DataError(f"{columns.listed(each.source for each in datasets)} have no metric in common")
    parts = [
        each.metrics[[spellings[name][at] for name in shared]].set_axis(shared, axis="columns")
        for at, each in enumerate(datasets)
    ]
    return replace(
        first,
        source=columns.listed(each.source for each in datasets),
        names=pd.concat([each.names for each in datasets], ignore_index=True),
        metrics=pd.concat(parts, ignore_index=True),
        faults=pd.concat([each.faults for each in datasets], ignore_index=True),
        size=first.size if first.size in shared else None,
        level=next(iter(levels), None),
    )


def required_size(data: Dataset) -> str:
    if data.size is None:
        known = columns.listed(data.metrics.columns)
        raise DataError(
            f"{data.source} has no column of size, such as SLOC, that varies: name one with --size ({known})"
        )
    return data.size


def training_set(data: Dataset) -> TrainingSet:
    """Without the folders, as a model file is passed around."""
    return TrainingSet(PurePath(data.source).name, len(data.faults), int(data.faulty.sum()), PurePath(data.label).name)
