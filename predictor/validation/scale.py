"""The scale on which the model of `validate` sees size and the metrics."""

from typing import Literal

import pandas as pd

from predictor.models.scaling import signed_log
from predictor.tables.cells import Floats
from predictor.validation import logistic

Scale = Literal["raw", "log"]

_CLEAR_GAIN = 2  # in log-likelihood


def best_scale(size: pd.DataFrame, faulty: Floats) -> Scale:
    """Keep the paper's raw values, unless log size fits the faults clearly better.

    On the raw scale a few huge rows flatten the slope of size. Any metric with a shorter tail then seems to add to it.
    """
    raw, log = (logistic.fit(x, faulty).log_likelihood for x in (size.to_numpy(), signed_log(size.to_numpy())))
    return "log" if log - raw > _CLEAR_GAIN else "raw"


def on_scale(values: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    return pd.DataFrame(signed_log(values.to_numpy()), values.index, values.columns) if scale == "log" else values


def term(metric: str, scale: Scale) -> str:
    """Name a metric as it stands in the model's formula."""
    return f"log(1 + {metric})" if scale == "log" else metric
