"""The baseline of `compare`: the best result that size alone can give on the same folds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from predictor.tables.cells import Floats

LARGEST_FIRST = "largest first"
SMALLEST_FIRST = "smallest first"

# Each of these measures may take its best value from a different predictor. The others (F, precision and recall) come
# from one confusion matrix, so they must all come from one classifier.
_INDEPENDENT_MEASURES = ("AUC", "recall_20_code", "pearson", "R2", "top20", "top20_normalized")


class SizeBaseline(NamedTuple):
    """The best cross-validation results of the predictors that use only size."""

    folds: dict[str, Floats]  # each measure's value on each fold
    best_by: dict[str, str]  # for each measure, the sort order or the algorithm that gave those values


def best_of_size(trials: Sequence[Mapping[str, Mapping[str, float]]]) -> SizeBaseline:
    """Picks for each measure the size-only predictor with the best mean over all folds.

    `trials` has, for each fold, the measures of each size-only predictor. A single regression on size would be too weak
    a baseline: an algorithm could beat it just by fitting a different curve to size.
    """

    def values(trial_name: str, measure: str) -> Floats:
        return np.array([fold[trial_name][measure] for fold in trials])

    def best(measure: str) -> str:
        trial_names = [trial_name for trial_name, measures in trials[0].items() if measure in measures]
        # In a tie, a plain sort by size wins, because it comes first.
        return max(trial_names, key=lambda trial_name: round(values(trial_name, measure).mean(), 9))

    names = dict.fromkeys(name for measures in trials[0].values() for name in measures)
    best_by = {name: best(name if name in _INDEPENDENT_MEASURES else "F") for name in names}
    return SizeBaseline({name: values(trial_name, name) for name, trial_name in best_by.items()}, best_by)
