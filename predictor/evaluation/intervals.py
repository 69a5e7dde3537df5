"""Confidence intervals from resamples."""

from typing import NamedTuple

import numpy as np

from predictor.tables.cells import Floats

RESAMPLES = 1000


class Interval(NamedTuple):
    """A value with its 95% confidence interval."""

    value: float
    low: float
    high: float


def confidence_interval(resampled: Floats) -> tuple[float, float]:
    """Of a share, or a difference of two."""
    low, high = np.clip(np.percentile(resampled, [2.5, 97.5]), -1, 1)
    return float(low), float(high)
