"""Bootstrap confidence intervals."""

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
    """Returns the 95% percentile interval of bootstrap values, which are shares or differences of two shares."""
    low, high = np.clip(np.percentile(resampled, [2.5, 97.5]), -1, 1)
    return float(low), float(high)
