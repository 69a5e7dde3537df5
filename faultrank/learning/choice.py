"""Choosing the model that ranks a tree or a table, and measuring what it needs."""

from dataclasses import dataclass, field
from dataclasses import replace as copy_with

from msgspec.structs import replace

from extractor.metrics import CATALOGUE, DEFINITIONS_VERSION, Metric, history_metrics
from extractor.snapshot import Snapshot
from extractor.snapshot.tables import metrics_table
from faultrank.errors import InputError
from faultrank.labels.log import FaultLog
from faultrank.labels.sources import fault_log
from faultrank.learning.default_model import bundled, default_model
from faultrank.learning.readings import hindsight_of
from faultrank.learning.samples import Earlier, Sampler
from predictor.evaluation.hindsight import Hindsight
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, load_model
from predictor.models.scoring import missing_features
from predictor.tables.columns import find
from predictor.tables.datasets import has_label, labelled
from predictor.tables.fault_lists import FaultList
from predictor.tables.joining import level_of
from predictor.tables.table import LEVELS, Level, Table, measured_table
from predictor.targets import Target, target_named


@dataclass(frozen=True)
class ModelChoice:
    model: Model
    measured: Table  # the rows to score, with the model's features
    notes: list[str] = field(default_factory=list)  # on what it learned from, and what the history lacks
    log: FaultLog | None = None  # the faults that a tree's metrics of fixes count
    is_adapted: bool = False  # to this repository, so that a score is the chance or the number of fixes there
    unseen: FaultList | None = None  # known faults that the model was not fitted to, and can be tested on
    is_default: bool = False
    hindsight: Hindsight | None = None  # how the default model would have done here


def model_for_tree(
    snapshot: Snapshot, earlier: Earlier, log: FaultLog, level: Level, named: Model | None
) -> ModelChoice:
    """The model named; or the default; or, for a list with too few commits to go back in time, one fitted to it."""
    if named:
        return _named(snapshot, log, named)
    if not log.by_name:
        return _default(snapshot, earlier, log, level)
    if level == "method":
        return _default(snapshot, earlier, log, level) if log.faults else _beside_names(snapshot, earlier, log)
    if log.faults and (choice := _default(snapshot, earlier, log, level)).is_adapted:
        return choice
    return _fitted_to_names(snapshot, log.by_name, level)


def model_for_table(table: Table, faults: FaultList | None, target: Target, named: Model | None) -> ModelChoice:
    if named is None and (faults or has_label(table)):
        return ModelChoice(*_fitted(table, faults, target))
    return ModelChoice(named or _bundled_for(table, target), table, table.notes, unseen=faults)


def history_features(model: Model) -> list[Metric]:
    return history_metrics(feature_names(model))


def features_table(model: Model, snapshot: Snapshot, log: FaultLog) -> Table:
    rows = metrics_table(
        snapshot, model.level or "file", ["SLOC", *feature_names(model)], log.of(), free_functions=True
    )
    return measured_table(rows, str(snapshot.tree.path))


def definitions_of(table: Table) -> int | None:
    """The version of the metrics' definitions, for a table that `faultrank metrics` wrote."""
    return DEFINITIONS_VERSION if {"role", "parse"} <= set(table.identity.columns) else None


def feature_names(model: Model) -> list[str]:
    """As the catalogue spells them."""
    return [find([name], CATALOGUE) or name for name in model.feature_names]


def _default(snapshot: Snapshot, earlier: Earlier, log: FaultLog, level: Level) -> ModelChoice:
    scored: Level = "file" if level == "module" else level
    hindsight = None
    if snapshot.history is None:
        model = bundled(
            log.target.model_for(scored, has_history=False), scored, f"there is {snapshot.no_history_because}"
        )
    else:
        features = load_model(log.target.model_for(scored, has_history=True)).feature_names
        sampler = Sampler(snapshot, log, scored, features, kept_open=earlier)
        model = default_model(sampler, snapshot.history.head, snapshot.paths)
        hindsight = hindsight_of(sampler)
    is_adapted = model.probability or model.expected_within is not None
    notes = [*(log.notes if log.export or log.replaces_list or is_adapted else log.doubts), *snapshot.history_notes]
    measured = features_table(model, snapshot, log)
    return ModelChoice(model, measured, notes, log, is_adapted=is_adapted, is_default=True, hindsight=hindsight)


def _named(snapshot: Snapshot, given: FaultLog, model: Model) -> ModelChoice:
    """A list is what the model is tested on, so the metrics of fixes then go by the commits' messages."""
    log = fault_log(snapshot) if given.by_name else given
    if history_features(model) and snapshot.history is None:
        other = target_named(model.target).model_for(model.level, has_history=False)
        raise InputError(
            f"the model needs the git log, and there is {snapshot.no_history_because}, or use --model {other}"
        )
    notes = [*log.notes, *(snapshot.history_notes if history_features(model) else [])]
    return ModelChoice(model, features_table(model, snapshot, log), notes, log, unseen=given.by_name)


def _beside_names(snapshot: Snapshot, earlier: Earlier, log: FaultLog) -> ModelChoice:
    """Names of files or classes do not say which methods were at fault, so the log's own fixes are learned from."""
    choice = _default(snapshot, earlier, fault_log(snapshot, None, log.target), "method")
    note = "The list of faults names no commits, so it cannot be traced to methods: use one from `faultrank faults`."
    return copy_with(choice, notes=[*choice.notes, note])


def _fitted_to_names(snapshot: Snapshot, faults: FaultList, level: Level) -> ModelChoice:
    """The git log may show these very faults' fixes, so its metrics are not used."""

    def rows(of: Level, metrics: list[str] | None) -> Table:
        return measured_table(metrics_table(snapshot, of, metrics, free_functions=True), str(snapshot.tree.path))

    named = level_of(faults, {each: rows(each, ["SLOC"]) for each in ("file", "class", "module")})
    table = rows(min(named, level, key=LEVELS.index), None)
    return ModelChoice(*_fitted(table, faults, faults.target), fault_log(snapshot))


def _fitted(table: Table, faults: FaultList | None, target: Target) -> tuple[Model, Table, list[str]]:
    from predictor.training import fit  # scikit-learn takes a second to import, which a plain ranking is spared

    data = labelled(table, faults, target=target)
    caveat = "The model saw these rows' faults, so this ranking is no test of it: `faultrank compare` is."
    return fit([data], definitions_version=definitions_of(table)), table, [*data.notes, caveat]


def _bundled_for(table: Table, target: Target) -> Model:
    """The best bundled model whose metrics the table has, or else size."""
    of_methods = target.methods_with_history, target.methods_without_history
    for model in map(load_model, [*(of_methods if table.level == "method" else ()), *target.table_models]):
        if model.scaling == "relative":  # it goes by standing within the table, which any level has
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
