"""Which of the compared predictors are best, and whether any beats size."""

from collections.abc import Iterable, Mapping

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
_MEASURE_NAMES = {"F": "F", "AUC": "ROC area", "pearson": "Pearson's r"}
_TWO_SIDED_ALPHA = 0.10  # the paper's 90% confidence
_ONE_SIDED_ALPHA = _TWO_SIDED_ALPHA / 2
_STRICT_ALPHA = 0.01
_ENOUGH_PER_CLASS = 15  # five in a test fold


def significance_tests(folds: Folds, task: Task) -> pd.DataFrame:
    """A row of tests for each candidate. Every p is adjusted by Benjamini and Hochberg's method."""
    values = folds[JUDGED_BY[task][0]]
    candidates = list(values)
    best = _best_by_mean(values, candidates)
    behind = [np.nan if each == best else corrected_p(values[best] - values[each], FOLDS) for each in candidates]
    tests = pd.DataFrame(
        {"best": [each == best for each in candidates], "p_vs_best": benjamini_hochberg(np.array(behind))}
    )
    tests["tied_with_best"] = tests["p_vs_best"] >= _ONE_SIDED_ALPHA

    for measure, column in zip(JUDGED_BY[task], _VS_SIZE_COLUMNS, strict=True):
        tests[column] = benjamini_hochberg(np.array([_p_beats_size(folds, measure, each) for each in candidates]))
    tests["beats_size"] = tests[_VS_SIZE_COLUMNS].min(axis="columns") < _ONE_SIDED_ALPHA

    settings = {each[:2]: [other for other in candidates if other[:2] == each[:2]] for each in candidates}
    settings.pop(SIZE_ALONE[:2], None)
    within = {each: p for members in settings.values() for each, p in _wilcoxon_against_best(values, members).items()}
    between = _wilcoxon_against_best(values, [each for each, p in within.items() if not p < _TWO_SIDED_ALPHA])
    for scope, p_values in (("setting", within), ("overall", between)):
        tests[f"wilcoxon_p_{scope}"] = [p_values.get(each, np.nan) for each in candidates]
        tests[f"wilcoxon_best_{scope}"] = [not p_values.get(each, 0) < _TWO_SIDED_ALPHA for each in candidates]
    return tests


def conclusion(results: pd.DataFrame, folds: Folds, task: Task, data: Dataset) -> str:
    rival = "size alone" if data.size else "chance"
    candidates = list(folds["AUC"])
    for measure, column in zip(JUDGED_BY[task], _VS_SIZE_COLUMNS, strict=True):
        p_values = dict(zip(candidates, results[column], strict=True))
        if winners := [each for each, p in p_values.items() if p < _ONE_SIDED_ALPHA]:
            values = folds[measure]
            winner = _best_by_mean(values, winners)
            against = f" against {values[SIZE_ALONE].mean():.3f}" if data.size else ""
            peers = (
                sum(corrected_p(values[winner] - values[each], FOLDS) >= _ONE_SIDED_ALPHA for each in candidates) - 1
            )
            return (
                f"{_describe(winner)} beats {rival}: {_MEASURE_NAMES[measure]} {values[winner].mean():.3f}{against} "
                f"(corrected p {p_values[winner]:.2g}){f'; {peers} more cannot be told from it' if peers else ''}."
                f"{_proposed_metrics_verdict(values, measure)}"
            )
    if data.rarer_kind < _ENOUGH_PER_CLASS:
        return (
            f"No winner: nothing beats {rival}, and {len(data.faults):,} {data.unit} with {data.faulty.sum():,} faulty "
            f"are too few rows to tell; add releases, or compare at a finer level.{_beats_chance_note(folds['AUC'])}"
        )
    advice = ""
    if data.size:
        areas = folds["AUC"][SIZE_ALONE]
        useful = corrected_p(areas - 0.5, FOLDS) < _ONE_SIDED_ALPHA
        advice = f", so rank by {data.size}" if useful else ", and size itself is no better than chance"
        advice += f" (ROC area {areas.mean():.3f})"
    return f"No winner: nothing beats {rival} by more than the folds vary{advice}."


def _beats_chance_note(areas: Values) -> str:
    """A few rows can show that a model works, and still not that it works better than size."""
    best = _best_by_mean(areas, [each for each in areas if each != SIZE_ALONE])
    if corrected_p(areas[best] - 0.5, FOLDS) * len(areas) >= _STRICT_ALPHA:
        return ""
    return f" Still, {_describe(best)} does far better than chance (ROC area {areas[best].mean():.3f})."


def _best_by_mean(values: Values, among: Iterable[Candidate]) -> Candidate:
    return max(among, key=lambda each: values[each].mean())


def _p_beats_size(folds: Folds, measure: str, candidate: Candidate) -> float:
    """For the claim that a candidate beats both chance and size. On few rows, size can do far worse than chance."""
    if candidate == SIZE_ALONE:
        return np.nan
    values = folds[measure]
    over_chance = corrected_p(folds["AUC"][candidate] - 0.5, FOLDS)
    over_size = corrected_p(values[candidate] - values[SIZE_ALONE], FOLDS) if SIZE_ALONE in values else 0.0
    return max(over_chance, over_size)


def _wilcoxon_against_best(values: Values, members: list[Candidate]) -> dict[Candidate, float]:
    """The paper's test of each member against the one with the best mean, whose own p is NaN."""
    best = _best_by_mean(values, members)
    raw = [np.nan if each == best else wilcoxon_p(values[best] - values[each]) for each in members]
    return dict(zip(members, benjamini_hochberg(np.array(raw)), strict=True))


def _proposed_metrics_verdict(values: Values, measure: str) -> str:
    sets = [[each for each in values if each.metric_set == name] for name in ("extended", "traditional")]
    if not all(sets):
        return ""
    extended, traditional = (values[_best_by_mean(values, members)] for members in sets)
    p = corrected_p(extended - traditional, FOLDS)
    verb = "add" if p < _ONE_SIDED_ALPHA else "are not shown to add"
    return (
        f" The metrics of concurrency, I/O and exceptions {verb} to the others: {_MEASURE_NAMES[measure]} "
        f"{extended.mean():.3f} against {traditional.mean():.3f} (corrected p {p:.2g})."
    )


def _describe(candidate: Candidate) -> str:
    selected = "a stepwise selection of" if candidate.selection == "stepwise" else "all"
    return f"{candidate.algorithm} on {selected} the {candidate.metric_set} metrics"
