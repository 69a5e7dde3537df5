"""Applies a model to a table, giving each row a score and the metrics that raised it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec.structs import replace

from predictor.errors import DataError
from predictor.models.model import Feature, Model
from predictor.models.scaling import limit_outliers, signed_log, standard_deviations, standardised
from predictor.tables.cells import Floats
from predictor.tables.columns import listed
from predictor.tables.table import PLURAL, Table

_LEAST_SHARE = 0.1  # a contribution is only named if it is at least this share of the row's largest
_NEIGHBOURS = 15
_MOST_CONTRIBUTIONS = 8


class Contribution(NamedTuple):
    """A measured value that raised a row's score."""

    metric: str
    value: float
    is_high: bool  # False if it is a low value that raises the score
    share: float  # the share of rows whose value is at least as extreme


@dataclass(frozen=True)
class ScoredTable:
    """The result of applying a model to a table: each row's score, and what each feature contributed to it."""

    scores: "pd.Series[float]"
    values: pd.DataFrame  # the model's features, with NaN where the table had none
    parts: pd.DataFrame  # how much each feature adds to a row's score, compared with the feature's median

    def contributions(self, most: int = _MOST_CONTRIBUTIONS, without: Collection[str] = ()) -> list[list[Contribution]]:
        """Returns for each row up to `most` metrics that raise its score most, leaving out those named in `without`.

        A contribution that the rows ranked nearby also have counts half, so that what sets a row apart comes first.
        """
        names, values = list(self.values.columns), self.values.to_numpy()
        parts = np.where(np.isnan(values) | self.values.columns.isin(list(without)), 0, self.parts.to_numpy())
        is_high = (self.values > self.values.median()).to_numpy()
        from_top, from_bottom = (self.values.rank(method="max", ascending=up, pct=True) for up in (False, True))
        shares = np.where(is_high, from_top, from_bottom)
        parts[shares > 0.5] = 0  # what most rows have does not stand out
        by_score = np.argsort(-self.scores.to_numpy(), kind="stable")
        nearby = pd.DataFrame(parts[by_score]).rolling(_NEIGHBOURS, center=True, min_periods=1).median().to_numpy()
        is_raising = parts > np.maximum(1e-9, _LEAST_SHARE * parts.max(axis=1, keepdims=True, initial=0))
        priority = np.where(is_raising, parts - nearby[np.argsort(by_score)].clip(min=0) / 2, -np.inf)
        strongest = np.argsort(-priority, axis=1, kind="stable")[:, :most]
        columns = (np.take_along_axis(each, strongest, axis=1).tolist() for each in (values, is_high, shares))
        return [
            list(map(Contribution, map(names.__getitem__, order[:count]), *own))
            for count, order, *own in zip(is_raising.sum(axis=1).tolist(), strongest.tolist(), *columns, strict=True)
        ]


def freeze_scaling(model: Model, values: Floats) -> Model:
    """Returns the model with its relative scaling fixed to the means and deviations of `values`.

    Scores of another revision can then be compared with these. A model with another scaling is returned unchanged.
    """
    if model.scaling != "relative":
        return model
    logs = signed_log(values)
    centers, spreads = logs.mean(axis=0).tolist(), standard_deviations(logs).tolist()
    features = list(map(Feature, model.feature_names, centers, spreads))
    return replace(model, scaling="log", features=features, scale_rows=len(values))


def missing_features(model: Model, table: Table) -> list[str]:
    """Returns the names of the metrics that the model needs and the table lacks."""
    return [name for name in model.feature_names if table.column(name) is None]


def score(model: Model, table: Table) -> ScoredTable:
    """Scores every row of a table.

    Raises DataError if the table has the wrong level or lacks a needed metric. Missing cells are estimated from rows of
    a similar size.
    """
    if model.level and table.level and model.level != table.level:
        raise DataError(
            f"the model scores {PLURAL[model.level]}, but {table.source} has {PLURAL[table.level]}: "
            f"measure with --level {model.level}, or train a model on {PLURAL[table.level]}"
        )
    if missing := missing_features(model, table):
        raise DataError(
            f"the model needs {listed(missing)}, which {table.source} lacks: "
            "choose another --model, or train one on a table with the same columns"
        )
    values = pd.DataFrame({name: table.numbers[table.column(name)] for name in model.feature_names})
    size = table.size_column()
    x = _scaled(model, impute_missing(values, table.numbers[size] if size else None).to_numpy())
    parts = model.estimator.parts(x) - model.estimator.parts(np.median(x, axis=0, keepdims=True))
    return ScoredTable(
        pd.Series(model.estimator.scores(x), index=values.index),
        values,
        pd.DataFrame(parts, index=values.index, columns=values.columns),
    )


def _scaled(model: Model, values: Floats) -> Floats:
    if model.scaling == "raw":
        return values
    logs = signed_log(values)
    if model.scaling == "relative":
        standard, rows = standardised(logs), len(values)
    else:
        centers, scales = [each.center for each in model.features], [each.scale for each in model.features]
        standard, rows = (logs - centers) / scales, model.scale_rows
    return limit_outliers(standard, rows) if model.bounded else standard


def impute_missing(values: pd.DataFrame, size: "pd.Series[float] | None") -> pd.DataFrame:
    """Replaces each missing value by the median of the rows nearest in size, so a large unparsed file ranks high.

    With no size, the column's median is used. An empty column becomes 0.
    """
    result = values.copy()
    for name in values.columns[values.isna().any()]:
        column = values[name]
        if size is not None and (known := column.notna() & size.notna()).any():
            order = size[known].sort_values(kind="stable")
            usual = column[order.index].rolling(_NEIGHBOURS, center=True, min_periods=1).median()
            column = column.fillna(pd.Series(np.interp(size, order, usual), index=values.index).where(size.notna()))
        result[name] = column.fillna(column.median() if column.notna().any() else 0.0)
    return result
