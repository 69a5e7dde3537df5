"""Chooses the model that ranks a tree or a table, and measures the features that the model needs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from extractor.levels import Level
from extractor.measure import Binding
from extractor.metrics import CATALOGUE, DEFINITIONS_VERSION, Metric, history_metrics
from extractor.metrics.catalogue import needs_binding
from extractor.snapshot import Snapshot
from extractor.snapshot.tables import metrics_table
from faultrank.errors import InputError
from faultrank.labels.log import FaultLog
from faultrank.labels.model_labels import Labels, labels_for_model
from faultrank.labels.sources import fault_log
from faultrank.learning.default_model import Prior, fit_to_history, prior_model
from faultrank.learning.effort_samples import backtest_of_prior
from faultrank.learning.samples import Sampler
from faultrank.levels import TRAITS
from predictor.evaluation.single_backtest import SingleDateBacktest
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, load_model
from predictor.models.scoring import missing_features
from predictor.tables.columns import find
from predictor.tables.datasets import has_label, label_table
from predictor.tables.fault_lists import FaultList
from predictor.tables.joining import fault_list_level
from predictor.tables.table import LEVELS, Table, measured_table
from predictor.targets import Target, target_named


@dataclass(frozen=True)
class ModelChoice:
    """The model chosen for a ranking, with the rows that it will score and notes on how it was made."""

    model: Model
    measured: Table  # the rows to score, with the model's features
    notes: list[str] = field(default_factory=list)  # say what it learned from, and what the history lacks
    log: FaultLog | None = None  # the faults that the history metrics count; None for a table
    is_adapted: bool = False  # whether it was fitted to this repository, so that a score predicts its fixes
    unseen: FaultList | None = None  # known faults that the model was not fitted to, and can be tested on
    is_default: bool = False  # whether it is the bundled model for a tree, fitted or not
    hindsight: SingleDateBacktest | None = None  # how the default model would have done here
    binding: Binding = Binding.ALL  # that of the snapshot whose rows these are


def model_for_tree(
    snapshot: Snapshot, log: FaultLog, level: Level, named: Model | None, *, may_fit: bool = True
) -> ModelChoice:
    """Returns the model that ranks a tree at this level, with the rows for it to score.

    There are three steps: take the labels, take a prior model (`named`, or a bundled one), and fit it if labels allow.
    A `named` model is never fitted, and without `may_fit` neither is a bundled one.
    """
    labels = labels_for_model(snapshot, log, level, is_model_given=named is not None)
    row_level = TRAITS[level].scored_at
    snapshot = snapshot.with_binding(binding_to_rank(level, log.target, named))
    prior = _prior(snapshot, named, row_level, log.target)
    # Fitting changes no feature, so today's rows can be measured while the earlier revision is.
    today = cache(partial(features_table, named or replace(prior.model, level=row_level), snapshot, labels.log))
    fit = _Fit(prior.model)
    if labels.fit_on_past and (may_fit or prior.why_not_fitted):
        fit = _fit_on_past(prior, labels, snapshot, today, row_level)
    if labels.fit_on_today and not fit.is_adapted:
        return _fit_on_today(snapshot.with_binding(Binding.ALL), labels.fit_on_today, level)

    notes = labels.log.notes_for_ranking(fit.is_adapted) if labels.fit_on_past else labels.log.notes
    history_notes = snapshot.history_notes if labels.fit_on_past or history_features(fit.model) else []
    return ModelChoice(
        fit.model,
        today(),
        [*notes, *history_notes, *labels.notes],
        labels.log,
        is_adapted=fit.is_adapted,
        unseen=labels.held_out,
        is_default=labels.fit_on_past,
        hindsight=fit.hindsight,
        binding=snapshot.binding,
    )


def binding_to_rank(level: Level, target: Target, named: Model | None) -> Binding:
    """Returns the languages in which a ranking needs names resolved to their declarations.

    It needs all if a bundled model has a metric that does, or if the user names a model, which must get the values that
    it was trained on. Classes and methods need C++, so that every command lists the same ones.
    """
    models = (load_model(target.model_for(level, has_history)) for has_history in (True, False))
    if named or any(needs_binding(model.feature_names) for model in models):
        return Binding.ALL
    return Binding.CPP if TRAITS[level].is_inside_file else Binding.NONE


def model_for_table(table: Table, faults: FaultList | None, target: Target, named: Model | None) -> ModelChoice:
    """Returns the model that ranks a table: `named`, one fitted to the known faults, or else a bundled one.

    If no bundled model fits the columns, it ranks by size where it can, and otherwise raises InputError.
    """
    if named is None and (faults or has_label(table)):
        return _fit_on_table(table, faults, target)
    return ModelChoice(named or _bundled_for(table, target), table, table.notes, unseen=faults)


def history_features(model: Model) -> list[Metric]:
    """Returns those features of the model that are history metrics, and so need the git log."""
    return history_metrics(feature_names(model))


def features_table(model: Model, snapshot: Snapshot, log: FaultLog) -> Table:
    """Measures the model's features, and the size, for every row of the tree at the model's level."""
    rows = metrics_table(
        snapshot, model.level or "file", ["SLOC", *feature_names(model)], log.real_faults, free_functions=True
    )
    return measured_table(rows, str(snapshot.tree.path))


def definitions_version_of(table: Table) -> int | None:
    """Returns the current version of the metric definitions if the table looks like `faultrank metrics` output.

    That is judged by its `role` and `parse` columns. Any other table gives None.
    """
    return DEFINITIONS_VERSION if {"role", "parse"} <= set(table.identity.columns) else None


def feature_names(model: Model) -> list[str]:
    """Returns the names of the model's features, spelled as in the metric catalogue."""
    return [find([name], CATALOGUE) or name for name in model.feature_names]


class _Fit(NamedTuple):
    model: Model
    is_adapted: bool = False
    hindsight: SingleDateBacktest | None = None


def _prior(snapshot: Snapshot, named: Model | None, level: Level, target: Target) -> Prior:
    if named is None:
        return prior_model(snapshot.history, snapshot.paths, level, target, snapshot.no_history_because)
    if history_features(named) and snapshot.history is None:
        other = target_named(named.target).model_for(named.level, has_history=False)
        raise InputError(
            f"the model needs the git log, and there is {snapshot.no_history_because}, or use --model {other}"
        )
    return Prior(named)


def _fit_on_past(
    prior: Prior, labels: Labels, snapshot: Snapshot, meanwhile: Callable[[], object], level: Level
) -> _Fit:
    """Fits the prior model to an earlier revision, labelled with the faults fixed after it."""
    if snapshot.history is None:
        return _Fit(prior.unfitted(level))
    sampler = Sampler(snapshot, labels.log, level, prior.model.feature_names, is_rough=True, meanwhile=meanwhile)
    model = fit_to_history(prior, sampler, snapshot.history.head, snapshot.paths)
    return _Fit(model, model.probability or model.expected_within is not None, backtest_of_prior(sampler))


def _fit_on_today(snapshot: Snapshot, faults: FaultList, level: Level) -> ModelChoice:
    """Fits a new model to today's code metrics. History metrics are left out, as they may count these same faults."""

    def rows(of: Level, metrics: list[str] | None) -> Table:
        return measured_table(metrics_table(snapshot, of, metrics, free_functions=True), str(snapshot.tree.path))

    labelled_level = fault_list_level(faults, {each: rows(each, ["SLOC"]) for each in ("file", "class", "module")})
    table = rows(min(labelled_level, level, key=LEVELS.index), None)
    return _fit_on_table(table, faults, faults.target, fault_log(snapshot))


def _fit_on_table(table: Table, faults: FaultList | None, target: Target, log: FaultLog | None = None) -> ModelChoice:
    from predictor.training import fit  # imported late, because scikit-learn takes a second to load

    data = label_table(table, faults, target=target)
    caveat = "The model was fitted to these rows' faults, so this ranking does not test it. Use `faultrank compare`."
    return ModelChoice(
        fit([data], definitions_version=definitions_version_of(table)), table, [*data.notes, caveat], log
    )


def _bundled_for(table: Table, target: Target) -> Model:
    """Returns the best bundled model whose metrics the table has, or else a model that ranks by size."""
    of_methods = target.methods_with_history, target.methods_without_history
    for model in map(load_model, [*(of_methods if table.level == "method" else ()), *target.table_models]):
        if model.scaling == "relative":  # it compares the rows with each other, so it works at any level
            model = replace(model, level=table.level)
        if table.level in (model.level, None) and not missing_features(model, table):
            return model
    if not target.needs_types and (size := table.size_column()):
        return _by_size(size, table.level)
    raise InputError(
        f"no bundled model fits the columns of {table.source}: give --model with a file from `faultrank train`, "
        "give --faults, or rank the source tree"
    )


def _by_size(size: str, level: Level | None) -> Model:
    return Model(
        algorithm="size",
        description="size alone, since the table lacks the metrics of every bundled model",
        level=level,
        training=[],
        scaling="relative",
        bounded=True,
        features=[Feature(size)],
        estimator=Linear(0, [1]),
    )
