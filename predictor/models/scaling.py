"""Turning measured values into a model's input, so that no rare or extreme value outweighs the rest."""

import math

import numpy as np

from predictor.tables.cells import Floats

_UNCHANGED_SHARE = 0.75  # of a limit: values up to here are left as they are
# Metrics have their long tail above the mean. A value far below it only shows that the other rows are all alike.
_LOWER_LIMIT_SHARE = 0.5


def signed_log(values: Floats) -> Floats:
    """log(1 + x), mirrored below zero. It tames the long tails that code metrics have."""
    return np.asarray(np.sign(values) * np.log1p(np.abs(values)))


def standard_deviations(values: Floats) -> Floats:
    """Each column's standard deviation. A constant column gets infinity, so that it standardises to zero."""
    deviation = values.std(axis=0)
    return np.where(deviation > 1e-12, deviation, np.inf)


def standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / standard_deviations(values))


def limit_outliers(standard: Floats, rows: int) -> Floats:
    """Keep values that were standardised over `rows` rows within the range that so many normal values would reach.

    The only row of n that has some construct lies sqrt(n - 1) standard deviations from the mean, and a weight that was
    fitted to ordinary values would make it the whole tree's risk. The largest of n normal values is near sqrt(2 ln n),
    so that is the limit. Values approach it without reaching it, which keeps their order.
    """
    limit = math.sqrt(2 * math.log(max(rows, 2))) * np.where(standard < 0, _LOWER_LIMIT_SHARE, 1)
    distance, unchanged = np.abs(standard), _UNCHANGED_SHARE * limit
    excess, room = np.maximum(distance - unchanged, 0), limit - unchanged
    return np.asarray(np.sign(standard) * (np.minimum(distance, unchanged) + room * excess / (room + excess)))


def scale_within_table(values: Floats) -> Floats:
    """Each value's standing among the rows of its own table."""
    return limit_outliers(standardised(signed_log(values)), len(values))
