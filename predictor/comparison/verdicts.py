"""Significance tests that decide which of the compared predictors are best, and whether any beats size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from predictor.comparison.folds import FOLDS, SIZE_ALONE, Candidate, Task
from predictor.evaluation.significance import benjamini_hochberg, corrected_p, wilcoxon_p
from predictor.tables.cells import Floats
from predictor.tables.datasets import Dataset

Values = Mapping[Candidate, Floats]  # each candidate's values of one measure, one for each fold
Folds = Mapping[str, Values]

# Each task is judged by the paper's measure and by ROC area. Where few rows are faulty, F barely changes even when the
# ranking is much better.
JUDGED_BY = {"binary": ("F", "AUC"), "three-class": ("F", "AUC"), "regression": ("pearson", "AUC")}
_VS_SIZE_COLUMNS = ["p_vs_size", "p_vs_size_AUC"]
_TWO_SIDED_ALPHA = 0.10  # the paper's 90% confidence
ONE_SIDED_ALPHA = _TWO_SIDED_ALPHA / 2
_STRICT_ALPHA = 0.01
_ENOUGH_PER_CLASS = 15  # so that a test fold has five rows of each class


def significance_tests(folds: Folds, task: Task, flag_nothing: Mapping[str, float]) -> pd.DataFrame:
    """Tests each candidate against the best one and against size alone, and returns a row of results for each.

    A candidate must also beat `flag_nothing`, the measures of calling every row clean. Every p-value is adjusted for
    multiple tests by the method of Benjamini and Hochberg.
    """
    values = folds[JUDGED_BY[task][0]]
    candidates = list(values)
    best = _best_by_mean(values, candidates)
    behind = [np.nan if each == best else corrected_p(values[best] - values[each], FOLDS) for each in candidates]
    tests = pd.DataFrame(
        {"best": [each == best for each in candidates], "p_vs_best": benjamini_hochberg(np.array(behind))}
    )
    tests["tied_with_best"] = tests["p_vs_best"] >= ONE_SIDED_ALPHA

    for measure, column in zip(JUDGED_BY[task], _VS_SIZE_COLUMNS, strict=True):
        raw = [_p_beats_size(folds, measure, each, flag_nothing.get(measure)) for each in candidates]
        tests[column] = benjamini_hochberg(np.array(raw))
    tests["beats_size"] = tests[_VS_SIZE_COLUMNS].min(axis="columns") < ONE_SIDED_ALPHA

    settings = {each[:2]: [other for other in candidates if other[:2] == each[:2]] for each in candidates}
    settings.pop(SIZE_ALONE[:2], None)
    within = {each: p for members in settings.values() for each, p in _wilcoxon_against_best(values, members).items()}
    between = _wilcoxon_against_best(values, [each for each, p in within.items() if not p < _TWO_SIDED_ALPHA])
    for scope, p_values in (("setting", within), ("overall", between)):
        tests[f"wilcoxon_p_{scope}"] = [p_values.get(each, np.nan) for each in candidates]
        tests[f"wilcoxon_best_{scope}"] = [not p_values.get(each, 0) < _TWO_SIDED_ALPHA for each in candidates]
    return tests


@dataclass(frozen=True)
class ComparisonVerdict:
    """The conclusion of a comparison: which predictor, if any, is significantly better than size alone."""

    outcome: Literal["winner", "no winner", "too few rows"]
    measure: str  # the measure in which the winner beats size; AUC if there is no winner
    winner: Candidate | None = None
    p: float | None = None  # the p-value of the winner's lead over size
    peers: int = 0  # how many other candidates are not significantly worse than the winner
    size_predicts: bool = False
    beats_chance: Candidate | None = None  # with too few rows for a winner, a candidate that is far better than chance
    # The best mean with the metrics of concurrency, I/O and exceptions, the best without them, and the p-value of the
    # difference.
    proposed: tuple[float, float, float] | None = None


def choose_winner(results: pd.DataFrame, folds: Folds, task: Task, data: Dataset) -> ComparisonVerdict:
    """Returns the best of the candidates that significantly beat size alone, or the reason why there is none.

    Classifiers are judged by ROC area first, because the paper's class-weighted F mostly reflects the clean rows.
    """
    areas = folds["AUC"]
    tests = list(zip(JUDGED_BY[task], _VS_SIZE_COLUMNS, strict=True))
    for measure, column in tests if task == "regression" else reversed(tests):
        p_values, values = dict(zip(areas, results[column], strict=True)), folds[measure]
        if winners := [each for each, p in p_values.items() if p < ONE_SIDED_ALPHA]:
            winner = _best_by_mean(values, winners)
            peers = sum(corrected_p(values[winner] - values[each], FOLDS) >= ONE_SIDED_ALPHA for each in values) - 1
            return ComparisonVerdict(
                "winner", measure, winner, p_values[winner], peers, proposed=_proposed_gain(values)
            )
    if data.minority_class_size < _ENOUGH_PER_CLASS:
        best = _best_by_mean(areas, [each for each in areas if each != SIZE_ALONE])
        is_far = corrected_p(areas[best] - 0.5, FOLDS) * len(areas) < _STRICT_ALPHA
        return ComparisonVerdict("too few rows", "AUC", beats_chance=best if is_far else None)
    size_predicts = SIZE_ALONE in areas and corrected_p(areas[SIZE_ALONE] - 0.5, FOLDS) < ONE_SIDED_ALPHA
    return ComparisonVerdict("no winner", "AUC", size_predicts=size_predicts)


def _best_by_mean(values: Values, among: Iterable[Candidate]) -> Candidate:
    return max(among, key=lambda each: values[each].mean())


def _p_beats_size(folds: Folds, measure: str, candidate: Candidate, floor: float | None) -> float:
    """Returns the p-value that a candidate beats all baselines: size, chance, and the all-clean value `floor`."""
    if candidate == SIZE_ALONE:
        return np.nan
    values = folds[measure]
    over_chance = corrected_p(folds["AUC"][candidate] - 0.5, FOLDS)
    over_size = corrected_p(values[candidate] - values[SIZE_ALONE], FOLDS) if SIZE_ALONE in values else 0.0
    over_floor = 0.0 if floor is None else corrected_p(values[candidate] - floor, FOLDS)
    return max(over_chance, over_size, over_floor)


def _wilcoxon_against_best(values: Values, members: list[Candidate]) -> dict[Candidate, float]:
    """Returns each member's Wilcoxon p-value against the member with the best mean, whose own p-value is NaN."""
    best = _best_by_mean(values, members)
    raw = [np.nan if each == best else wilcoxon_p(values[best] - values[each]) for each in members]
    return dict(zip(members, benjamini_hochberg(np.array(raw)), strict=True))


def _proposed_gain(values: Values) -> tuple[float, float, float] | None:
    """Returns the best mean of the extended metrics, that of the traditional ones, and the p-value of the gain."""
    sets = [[each for each in values if each.metric_set == name] for name in ("extended", "traditional")]
    if not all(sets):
        return None
    extended, traditional = (values[_best_by_mean(values, members)] for members in sets)
    return extended.mean(), traditional.mean(), corrected_p(extended - traditional, FOLDS)
