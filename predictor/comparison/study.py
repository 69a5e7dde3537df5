"""Compares predictors by cross-validation, as Carrozza et al. do, with size alone as the baseline."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from predictor.comparison.folds import (
    CLASS_NAMES,
    FOLDS,
    SIZE_ALONE,
    Candidate,
    CrossValidationData,
    FoldResult,
    Task,
    all_clean_baseline,
)
from predictor.comparison.size_baseline import best_of_size
from predictor.comparison.stepwise import stepwise
from predictor.comparison.verdicts import JUDGED_BY, ComparisonVerdict, Folds, choose_winner, significance_tests
from predictor.comparison.wording import conclusion, size_baseline_note
from predictor.errors import DataError
from predictor.evaluation.verdicts import rarer_class_name
from predictor.models.algorithms import preprocessing_pipeline
from predictor.tables.columns import listed
from predictor.tables.datasets import Dataset
from predictor.tables.sheets import fold

REPEATS = 15


@dataclass(frozen=True)
class SelectedMetrics:
    """The metrics that stepwise regression selects from all the rows, as in Tables III and V of Carrozza et al.

    This is only reported. No prediction is made with it.
    """

    metric_set: str
    metrics: list[str]
    r2: float
    adjusted_r2: float
    share_of_folds: dict[str, float]  # the share of folds that selected each metric, the highest first


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`: the cross-validated measures of every predictor, and whether any of them beats size."""

    data: Dataset
    task: Task
    results: pd.DataFrame  # a row for each candidate, with its mean measures and its significance tests
    folds: Folds  # each measure's values: a row for each fold and a column for each candidate
    selections: list[SelectedMetrics]
    flag_nothing: dict[str, float]  # the measures of predicting every row to be clean; empty for a regression
    size_best_by: dict[str, str]  # for each measure, the size-only predictor that is its baseline
    verdict: ComparisonVerdict
    notes: list[str]

    @property
    def conclusion(self) -> str:
        """The verdict in a few sentences for the user."""
        return conclusion(self.verdict, self.folds, self.data, self.flag_nothing, self.size_best_by)

    def means(self, candidate: Candidate) -> dict[str, float]:
        """Returns each of a candidate's measures, averaged over the folds."""
        return {measure: float(values[candidate].mean()) for measure, values in self.folds.items()}

    @property
    def measure(self) -> str:
        """The name of the performance measure by which this task's predictors are ranked and tested."""
        return JUDGED_BY[self.task][0]

    def frame(self) -> pd.DataFrame:
        """Returns the table that users get: a row for each candidate, with the notes and the verdict in `attrs`."""
        result = self.results.copy()
        if self.flag_nothing:
            result.insert(list(result).index("F") + 1, "F_flag_nothing", self.flag_nothing["F"])
        winner = self.verdict.winner
        result.attrs["notes"] = [*self.notes, self.conclusion]
        result.attrs.update(
            self.data.attrs,
            verdict=self.verdict.outcome,
            beats_size=winner is not None,
            winner=winner._asdict() | self.means(winner) if winner else None,
            measure=self.verdict.measure,
            p_vs_size=self.verdict.p,
            size=self.means(SIZE_ALONE) if self.data.size else None,
            size_best_by=self.size_best_by or None,
            flag_nothing=self.flag_nothing or None,
        )
        return result


def compare(
    data: Dataset,
    task: Task,
    proposed: Collection[str],
    repeats: int,
    run_folds: Callable[[CrossValidationData, int], list[FoldResult]],
) -> Comparison:
    """Cross-validates every algorithm on every set of metrics, and tests whether any predictor beats size alone.

    `proposed` names the metrics of concurrency, I/O and exceptions. All the others count as traditional metrics.
    `run_folds` gives the result of `cross_validate` for a number of repeats, which the caller may have cached. Raises
    DataError if the data have too few rows of a class, or do not suit the task.
    """
    if task not in get_args(Task):
        raise DataError(f"unknown task {task!r}: choose {', '.join(get_args(Task))}")
    if repeats < 1:
        raise DataError("cross-validation needs at least one repeat")
    names = data.varying
    folded = {fold(name) for name in proposed}
    traditional = [at for at, name in enumerate(names) if fold(name) not in folded]
    metric_sets = {"traditional": traditional} if traditional else {}
    if len(traditional) < len(names):
        metric_sets["extended"] = list(range(len(names)))
    size = names.index(data.size) if data.size else None
    study = CrossValidationData(task, data.metrics[names].to_numpy(), np.array(data.faults, float), metric_sets, size)
    _require_enough_rows(data, study)

    outcomes = run_folds(study, repeats)
    candidates = list(outcomes[0].measures)
    folds = {
        measure: {each: np.array([outcome.measures[each][measure] for outcome in outcomes]) for each in candidates}
        for measure in outcomes[0].measures[candidates[0]]
    }
    baseline = best_of_size([outcome.size_trials for outcome in outcomes])
    if size is not None:
        candidates.append(SIZE_ALONE)
        for measure, values in folds.items():
            values[SIZE_ALONE] = baseline.folds[measure]
    all_clean = {} if task == "regression" else all_clean_baseline(study)
    tests = significance_tests(folds, task, all_clean)
    means = {measure: [values.mean() for values in each.values()] for measure, each in folds.items()}
    results = pd.DataFrame(candidates, columns=list(Candidate._fields)).assign(**means).join(tests)
    selections = [_selected_metrics(study, name, names, outcomes) for name in metric_sets]
    notes = [*data.notes, *_notes(data, study, repeats), *map(_selection_note, selections)]
    if size is not None:
        notes.append(size_baseline_note(baseline.best_by, JUDGED_BY[task]))
    if all_clean:
        notes.append(
            f"F, precision and recall are weighted by class, so flagging nothing gets an F of {all_clean['F']:.3f}. "
            f"F_faulty, precision_faulty and recall_faulty count only the faulty {data.unit}."
        )
    judged = choose_winner(results, folds, task, data)
    return Comparison(data, task, results, folds, selections, all_clean, baseline.best_by, judged, notes)


def _require_enough_rows(data: Dataset, study: CrossValidationData) -> None:
    """Raises DataError unless the data suit the task and every fold can get a row of each class."""
    if study.task != "binary" and data.faults.max() <= 1:
        raise DataError(
            f"--task {study.task} needs counts of faults, but {data.label} has no count above 1: use --task binary"
        )
    kinds = CLASS_NAMES["three-class" if study.task == "three-class" else "binary"]
    counts = np.bincount(np.minimum(np.ceil(study.faults), len(kinds) - 1).astype(int), minlength=len(kinds))
    if counts.min() < FOLDS:
        found = listed(f"{count:,} in class {kind!r}" for kind, count in zip(kinds, counts, strict=True))
        raise DataError(
            f"too few {rarer_class_name(data)} to tell: {data.source} has {found}, "
            f"and {FOLDS}-fold cross-validation needs {FOLDS} of each"
        )


def _selected_metrics(
    study: CrossValidationData, metric_set: str, names: list[str], outcomes: list[FoldResult]
) -> SelectedMetrics:
    """Runs stepwise selection on all rows, and counts how often the folds selected each metric."""
    columns = study.metric_sets[metric_set]
    selection = stepwise(preprocessing_pipeline().fit_transform(study.x[:, columns]), study.outcome)
    tally = Counter(names[at] for outcome in outcomes for at in outcome.selected[metric_set])
    shares = {name: count / len(outcomes) for name, count in tally.most_common()}
    chosen = [names[columns[at]] for at in selection.chosen]
    return SelectedMetrics(metric_set, chosen, selection.r2, selection.adjusted_r2, shares)


def _selection_note(selection: SelectedMetrics) -> str:
    chosen = [f"{name} ({selection.share_of_folds.get(name, 0):.0%})" for name in selection.metrics]
    return (
        f"Stepwise regression on all rows, {selection.metric_set} metrics (R² {selection.r2:.3f}, adjusted "
        f"{selection.adjusted_r2:.3f}), with the share of folds that chose each: {listed(chosen, most=30) or 'none'}."
    )


def _notes(data: Dataset, study: CrossValidationData, repeats: int) -> list[str]:
    notes = [
        f"Cross-validation with {FOLDS} folds, {repeats} repeats. "
        "Metrics are imputed, scaled and selected inside each training fold."
    ]
    if "extended" not in study.metric_sets:
        notes.append(
            "The table has no metrics of concurrency, I/O or exceptions, so the predictors are compared on its "
            "other metrics only."
        )
    if study.size is None:
        notes.append("The table has no column of size, so the baseline is chance: name one with --size.")
    if study.x.shape[1] >= len(study.x):
        notes.append(f"There are more metrics ({study.x.shape[1]}) than {data.unit}, so a high R² is no evidence.")
    return notes
