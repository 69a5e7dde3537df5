"""Repeated cross-validation of every algorithm on every set of metrics. All fitting uses the training fold only."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.metrics import r2_score
from sklearn.model_selection import RepeatedStratifiedKFold

from predictor.comparison.size_baseline import LARGEST_FIRST, SMALLEST_FIRST
from predictor.comparison.stepwise import StepwiseSelector
from predictor.evaluation import accuracy
from predictor.models.algorithms import CLASSIFIERS, REGRESSORS, SEED, Learner, preprocessing_pipeline
from predictor.progress import Progress
from predictor.tables.cells import Floats

Task = Literal["binary", "three-class", "regression"]
Positions = NDArray[np.intp]

FOLDS = 3
CLASS_NAMES = {"binary": ("clean", "faulty"), "three-class": ("0", "1", "more")}


class Candidate(NamedTuple):
    """One predictor to compare: a set of metrics, a method of feature selection and a learning algorithm."""

    metric_set: str
    selection: str
    algorithm: str


SIZE_ALONE = Candidate("size", "none", "size")


@dataclass(frozen=True)
class CrossValidationData:
    """The input of a cross-validation: the task, the matrix of metrics `x`, and each row's number of faults."""

    task: Task
    x: Floats
    faults: Floats
    metric_sets: Mapping[str, list[int]]  # the columns of `x` that belong to each set
    size: int | None

    @property
    def outcome(self) -> Floats:
        """The value to predict for each row: its class (0 for clean), or its number of faults in a regression."""
        if self.task == "regression":
            return self.faults
        return np.minimum(np.ceil(self.faults), len(CLASS_NAMES[self.task]) - 1)


@dataclass(frozen=True)
class FoldResult:
    """The performance measures of every candidate predictor on one test fold of a cross-validation."""

    measures: dict[Candidate, dict[str, float]]
    selected: dict[str, list[int]]  # for each metric set, the columns that stepwise regression chose
    size_trials: dict[str, dict[str, float]]  # the measures of each baseline that uses only size


def cross_validate(study: CrossValidationData, repeats: int, jobs: int, progress: Progress) -> list[FoldResult]:
    """Runs stratified cross-validation `repeats` times, in `jobs` processes, and returns the result of each fold."""
    # Regression is stratified too, as its measures mean nothing on a fold with no faults.
    strata = study.faults > 0 if study.task == "regression" else study.outcome
    splits = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=SEED).split(study.x, strata)
    outcomes: list[FoldResult] = []
    progress("Cross-validating", 0, FOLDS * repeats)
    for outcome in Parallel(jobs, return_as="generator")(delayed(_evaluate_fold)(study, *split) for split in splits):
        outcomes.append(outcome)
        progress("Cross-validating", len(outcomes), FOLDS * repeats)
    return outcomes


def _evaluate_fold(study: CrossValidationData, train: Positions, test: Positions) -> FoldResult:
    """Trains every candidate on the `train` rows, and measures it on the `test` rows."""
    prepared = preprocessing_pipeline().fit(study.x[train])
    x_train, x_test, y = prepared.transform(study.x[train]), prepared.transform(study.x[test]), study.outcome[train]
    algorithms = REGRESSORS if study.task == "regression" else CLASSIFIERS
    lines = None if study.size is None else np.nan_to_num(study.x[test, study.size]).clip(min=0)

    def trial(algorithm: str, columns: list[int]) -> dict[str, float]:
        # A tiny or constant fold just gives a poor result, so it needs no warning. The input was already checked.
        with (
            warnings.catch_warnings(action="ignore"),
            config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            learner = algorithms[algorithm].make(len(train), len(columns)).fit(x_train[:, columns], y)
            assess = _regression_measures if study.task == "regression" else _class_measures
            measures, scores = assess(study, learner, x_test[:, columns], study.outcome[test])
        if lines is not None:
            measures["recall_20_code"] = accuracy.recall_at_fifth_of_code(study.faults[test], scores, lines)
        return measures

    result = FoldResult({}, {}, {})
    for name, columns in study.metric_sets.items():
        result.selected[name] = [columns[at] for at in StepwiseSelector().fit(x_train[:, columns], y).chosen_]
        for selection, used in (("none", columns), ("stepwise", result.selected[name])):
            result.measures.update({Candidate(name, selection, each): trial(each, used) for each in algorithms})
    if study.size is not None and lines is not None:
        sizes = prepared[0].transform(study.x[test])[:, study.size]  # imputed, but not scaled
        for name, order in ((LARGEST_FIRST, sizes), (SMALLEST_FIRST, -sizes)):
            result.size_trials[name] = _order_measures(study.task, study.faults[test], order, lines)
        # With a single metric, a forest predicts much as one tree does, and is far slower.
        result.size_trials.update({each: trial(each, [study.size]) for each in algorithms if "forest" not in each})
    return result


def _order_measures(task: Task, faults: Floats, scores: Floats, lines: Floats) -> dict[str, float]:
    """Returns the measures that need only a ranking, and no fitted model."""
    measures = _score_measures(faults, scores) if task == "regression" else {"AUC": accuracy.roc_area(faults, scores)}
    return measures | {"recall_20_code": accuracy.recall_at_fifth_of_code(faults, scores, lines)}


def _class_measures(
    study: CrossValidationData, learner: Learner, x: Floats, y: Floats
) -> tuple[dict[str, float], Floats]:
    """Returns a classifier's measures on test rows, and each row's risk of having any fault."""
    if hasattr(learner, "predict_proba"):
        support = np.nan_to_num(learner.predict_proba(x))
    else:
        margins = learner.decision_function(x)
        support = margins if margins.ndim == 2 else np.column_stack([-margins, margins])
    names = CLASS_NAMES[study.task]
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (y.astype(int), support.argmax(axis=1)), 1)
    # Add up the faulty classes, because 1 - P(clean) would round small risks to zero.
    risk = support[:, 1:].sum(axis=1) if hasattr(learner, "predict_proba") else -support[:, 0]
    return {"AUC": accuracy.roc_area(y, risk)} | _confusion_measures(counts, names), risk


def all_clean_baseline(study: CrossValidationData) -> dict[str, float]:
    """Returns the measures of a classifier that predicts every row to be clean.

    Where few rows are faulty, its class-weighted measures are high, so a useful classifier has to beat it.
    """
    names = CLASS_NAMES[study.task]
    counts = np.zeros((len(names), len(names)))
    counts[:, 0] = np.bincount(study.outcome.astype(int))
    return {"AUC": 0.5} | _confusion_measures(counts, names)


def _confusion_measures(counts: Floats, names: Sequence[str]) -> dict[str, float]:
    """Returns F, precision and recall from a confusion matrix: for any fault, weighted by class, and for each class."""
    any_fault = np.add.reduceat(np.add.reduceat(counts, [0, 1], axis=0), [0, 1], axis=1)
    by_class = _by_class(counts)
    return {
        **{f"{measure}_faulty": float(values[1]) for measure, values in _by_class(any_fault).items()},
        **{measure: float(np.average(values, weights=counts.sum(axis=1))) for measure, values in by_class.items()},
        **{f"{measure}_{name}": float(by_class[measure][at]) for at, name in enumerate(names) for measure in by_class},
    }


def _by_class(counts: Floats) -> dict[str, Floats]:
    hits, actual, predicted = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    return {"F": 2 * hits / (actual + predicted), "precision": hits / np.maximum(predicted, 1), "recall": hits / actual}


def _regression_measures(
    study: CrossValidationData, learner: Learner, x: Floats, y: Floats
) -> tuple[dict[str, float], Floats]:
    """Returns a regression's measures on test rows, and its predicted numbers of faults."""
    predicted = learner.predict(x)
    measures = _score_measures(y, predicted)
    area = measures.pop("AUC")  # moved to the end, as it is the last column of the output
    return measures | {"R2": float(r2_score(y, predicted)), "AUC": area}, predicted


def _score_measures(faults: Floats, scores: Floats) -> dict[str, float]:
    return {
        "pearson": float(np.corrcoef(faults, scores)[0, 1]) if np.ptp(scores) > 1e-12 else 0.0,
        "top20": accuracy.top_fifth(faults, scores),
        "top20_normalized": accuracy.normalised_top_fifth(faults, scores),
        "AUC": accuracy.roc_area(faults, scores),
    }
