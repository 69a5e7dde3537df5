"""The baseline of `compare`: the best that any use of size alone does on the same folds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from predictor.tables.cells import Floats

LARGEST_FIRST = "largest first"
SMALLEST_FIRST = "smallest first"

# Each of these stands by itself. The others come from one table of hits and misses, and must come from one classifier.
_OWN_BEST = ("AUC", "recall_20_code", "pearson", "R2", "top20", "top20_normalized")


class SizeBaseline(NamedTuple):
    folds: dict[str, Floats]  # each measure's value on each fold
    best_by: dict[str, str]  # for each measure, the order or the algorithm that gave those values


def best_of_size(trials: Sequence[Mapping[str, Mapping[str, float]]]) -> SizeBaseline:
    """Choose by the mean over all folds. `trials` has, for each fold, the measures of each use of size.

    One regression would be too weak a baseline: an algorithm could beat it just by bending size into another curve.
    """

    def values(use: str, measure: str) -> Floats:
        return np.array([fold[use][measure] for fold in trials])

    def best(measure: str) -> str:
        uses = [use for use, measures in trials[0].items() if measure in measures]
        return max(uses, key=lambda use: round(values(use, measure).mean(), 9))  # in a tie, the plain order is first

    names = dict.fromkeys(name for measures in trials[0].values() for name in measures)
    best_by = {name: best(name if name in _OWN_BEST else "F") for name in names}
    return SizeBaseline({name: values(use, name) for name, use in best_by.items()}, best_by)
