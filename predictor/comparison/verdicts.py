"""Which of the compared predictors are best, and whether any beats size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from predictor.comparison.folds import FOLDS, SIZE_ALONE, Candidate, Task
from predictor.evaluation.significance import benjamini_hochberg, corrected_p, wilcoxon_p
from predictor.tables.cells import Floats
from predictor.tables.datasets import Dataset

Values = Mapping[Candidate, Floats]  # one measure, on each fold
Folds = Mapping[str, Values]

# The paper's measure, and ROC area: where few rows are faulty, F barely moves however much better the ranking is.
JUDGED_BY = {"binary": ("F", "AUC"), "three-class": ("F", "AUC"), "regression": ("pearson", "AUC")}
_VS_SIZE_COLUMNS = ["p_vs_size", "p_vs_size_AUC"]
_TWO_SIDED_ALPHA = 0.10  # the paper's 90% confidence
ONE_SIDED_ALPHA = _TWO_SIDED_ALPHA / 2
_STRICT_ALPHA = 0.01
_ENOUGH_PER_CLASS = 15  # five in a test fold


def significance_tests(folds: Folds, task: Task, flag_nothing: Mapping[str, float]) -> pd.DataFrame:
    """A row of tests for each candidate. Every p is adjusted by Benjamini and Hochberg's method."""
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
    outcome: Literal["winner", "no winner", "too few rows"]
    measure: str  # by which the winner beats size; without one, AUC
    winner: Candidate | None = None
    p: float | None = None  # of its lead over size
    peers: int = 0  # how many more cannot be told from it
    size_predicts: bool = False
    beats_chance: Candidate | None = None  # by far; a few rows can show that, and still not that it beats size
    # The best values with the metrics of concurrency, I/O and exceptions and without them, and the p of that gain.
    proposed: tuple[float, float, float] | None = None


def choose_winner(results: pd.DataFrame, folds: Folds, task: Task, data: Dataset) -> ComparisonVerdict:
    """A classifier that wins by ROC area goes first, as the paper's weighted F is mostly of the clean rows."""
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
    if data.rarer_kind < _ENOUGH_PER_CLASS:
        best = _best_by_mean(areas, [each for each in areas if each != SIZE_ALONE])
        is_far = corrected_p(areas[best] - 0.5, FOLDS) * len(areas) < _STRICT_ALPHA
        return ComparisonVerdict("too few rows", "AUC", beats_chance=best if is_far else None)
    size_predicts = SIZE_ALONE in areas and corrected_p(areas[SIZE_ALONE] - 0.5, FOLDS) < ONE_SIDED_ALPHA
    return ComparisonVerdict("no winner", "AUC", size_predicts=size_predicts)


def _best_by_mean(values: Values, among: Iterable[Candidate]) -> Candidate:
    return max(among, key=lambda each: values[each].mean())


def _p_beats_size(folds: Folds, measure: str, candidate: Candidate, floor: float | None) -> float:
    """Test that a candidate beats every baseline: size, chance, and the `floor` that flagging nothing gets."""
    if candidate == SIZE_ALONE:
        return np.nan
    values = folds[measure]
    over_chance = corrected_p(folds["AUC"][candidate] - 0.5, FOLDS)
    over_size = corrected_p(values[candidate] - values[SIZE_ALONE], FOLDS) if SIZE_ALONE in values else 0.0
    over_floor = 0.0 if floor is None else corrected_p(values[candidate] - floor, FOLDS)
    return max(over_chance, over_size, over_floor)


def _wilcoxon_against_best(values: Values, members: list[Candidate]) -> dict[Candidate, float]:
    """The paper's test of each member against the one with the best mean, whose own p is NaN."""
    best = _best_by_mean(values, members)
    raw = [np.nan if each == best else wilcoxon_p(values[best] - values[each]) for each in members]
    return dict(zip(members, benjamini_hochberg(np.array(raw)), strict=True))


def _proposed_gain(values: Values) -> tuple[float, float, float] | None:
    sets = [[each for each in values if each.metric_set == name] for name in ("extended", "traditional")]
    if not all(sets):
        return None
    extended, traditional = (values[_best_by_mean(values, members)] for members in sets)
    return extended.mean(), traditional.mean(), corrected_p(extended - traditional, FOLDS)
