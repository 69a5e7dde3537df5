"""Feature scaling: turns measured values into a model's input, so that no extreme value outweighs the rest."""

import math

import numpy as np

from predictor.tables.cells import Floats

_UNCHANGED_SHARE = 0.75  # values up to this share of the limit are left as they are
# Metrics have their long tail above the mean. A value far below it only shows that the other rows are all alike.
_LOWER_LIMIT_SHARE = 0.5


def signed_log(values: Floats) -> Floats:
    """Returns sign(x) * log(1 + |x|) for each value. It shortens the long tails that code metrics have."""
    return np.asarray(np.sign(values) * np.log1p(np.abs(values)))


def standard_deviations(values: Floats) -> Floats:
    """Returns each column's standard deviation, or infinity for a constant column so that it standardises to zero."""
    deviation = values.std(axis=0)
    return np.where(deviation > 1e-12, deviation, np.inf)


def standardised(values: Floats) -> Floats:
    """Returns z-scores: each column minus its mean, divided by its standard deviation."""
    return np.asarray((values - values.mean(axis=0)) / standard_deviations(values))


def limit_outliers(standard: Floats, rows: int) -> Floats:
    """Softly clips z-scores to the range that a normal sample of `rows` values would reach, keeping their order.

    If only one row of n has some construct, it lies sqrt(n - 1) standard deviations from the mean, and a weight fitted
    to ordinary values would give it the whole tree's risk. The largest of n normal values is near sqrt(2 ln n), so that
    is the limit. Values approach the limit without reaching it. Below the mean, the limit is half as far out.
    """
    limit = math.sqrt(2 * math.log(max(rows, 2))) * np.where(standard < 0, _LOWER_LIMIT_SHARE, 1)
    distance, unchanged = np.abs(standard), _UNCHANGED_SHARE * limit
    excess, room = np.maximum(distance - unchanged, 0), limit - unchanged
    return np.asarray(np.sign(standard) * (np.minimum(distance, unchanged) + room * excess / (room + excess)))


def scale_within_table(values: Floats) -> Floats:
    """Returns each column's z-scores of the signed log, sign(x) * log(1 + abs(x)), among the rows of this table.

    Extreme z-scores are compressed softly, so they keep their order. The limit below the mean is half that above it.
    """
    return limit_outliers(standardised(signed_log(values)), len(values))
