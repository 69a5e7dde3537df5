"""Chooses whether the model of `validate` uses raw values or their logarithms."""

from typing import Literal

import pandas as pd

from predictor.models.scaling import signed_log
from predictor.tables.cells import Floats
from predictor.validation import logistic

Scale = Literal["raw", "log"]

_CLEAR_GAIN = 2  # the gain in log-likelihood from which the log scale is used


def best_scale(size: pd.DataFrame, faulty: Floats) -> Scale:
    """Returns "log" if log size fits the faults clearly better than raw size, and otherwise the paper's "raw".

    On the raw scale, a few huge rows flatten the slope of size. Any metric with a shorter tail then seems to add to it.
    """
    raw, log = (logistic.fit(x, faulty).log_likelihood for x in (size.to_numpy(), signed_log(size.to_numpy())))
    return "log" if log - raw > _CLEAR_GAIN else "raw"


def on_scale(values: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Returns the values unchanged for the "raw" scale, or as log(1 + x) for the "log" scale."""
    return pd.DataFrame(signed_log(values.to_numpy()), values.index, values.columns) if scale == "log" else values


def term(metric: str, scale: Scale) -> str:
    """Returns a metric's name as it appears in the model's formula, such as "log(1 + SLOC)"."""
    return f"log(1 + {metric})" if scale == "log" else metric
