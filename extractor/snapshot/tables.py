"""Builds a snapshot's table of code metrics and history metrics."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from extractor.entities import Entity, class_entity, file_entity
from extractor.history.commits import Fault
from extractor.levels import Level
from extractor.linking.graph import named_classes, used_classes
from extractor.measure import Binding
from extractor.metrics import Aggregate, Metric, free_function_table, history_metrics, table
from extractor.metrics.catalogue import needs_binding
from extractor.metrics.history import history_table
from extractor.metrics.lines import code_lines_of
from extractor.metrics.metric import Dependency
from extractor.metrics.tables import by_module
from extractor.snapshot.histories import histories_for
from extractor.snapshot.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd


def metrics_table(
    snapshot: Snapshot,
    level: Level,
    metrics: Collection[str] | None = None,
    faults: Sequence[Fault] = (),
    aggregate: Aggregate = "mean",
    *,
    free_functions: bool = False,
) -> "pd.DataFrame":
    """Returns a table with a row for each module, file, class or method, and a column for each metric.

    The default is every code metric. The metrics that count fixes count those of `faults`.

    `free_functions` gives the rows to rank: each file's free functions are one more class, so that a table of classes
    covers all the code, and methods without bodies are left out.
    """
    import pandas as pd

    assert snapshot.binding is Binding.ALL or not needs_binding(metrics)
    rows = table(snapshot.system, level, aggregate, only=metrics, ranked=free_functions, run=snapshot.run)
    if free_functions and level == "class":
        free = free_function_table(snapshot.system, metrics, snapshot.run)
        rows = pd.concat([rows, free], ignore_index=True)
    wanted = [metric for metric in history_metrics(metrics or ()) if level in metric.levels]
    if not wanted:
        return rows
    names = [metric.name for metric in wanted]
    if level == "module":
        return rows.join(by_module(metrics_table(snapshot, "file", names, faults), names, aggregate), on="module")
    entities = snapshot.entities(level, free_functions=free_functions)
    from_file = {each.name: each.of_file for each in wanted if each.of_file and level == "method"}
    added = _history_columns(snapshot, level, entities, [each for each in wanted if each.name not in from_file], faults)
    if from_file:
        files = snapshot.entities("file")
        of_files = _history_columns(snapshot, "file", files, history_metrics(list(from_file.values())), faults)
        of_files = of_files.set_axis([each.file for each in files]).loc[rows["file"]]
        added = added.assign(**{name: of_files[of_file].to_numpy() for name, of_file in from_file.items()})
    return pd.concat([rows.drop(columns="problem"), added[names], rows["problem"]], axis=1)


def binding_for(metrics: Collection[str]) -> Binding:
    """Returns the least binding with which these metrics can be measured."""
    return Binding.ALL if needs_binding(metrics) else Binding.NONE


def dependencies_of(snapshot: Snapshot, level: Level, kind: Dependency = "used") -> dict[Entity, set[Entity]]:
    """Returns the other classes that each class uses, or at the file level the other files that each file uses."""
    key = dependencies_of, level, kind  # both the table and the reasons of a ranking need them
    if key not in snapshot.memo:
        snapshot.memo[key] = _dependencies(snapshot, level, kind)
    return cast("dict[Entity, set[Entity]]", snapshot.memo[key])


def _dependencies(snapshot: Snapshot, level: Level, kind: Dependency) -> dict[Entity, set[Entity]]:
    used: defaultdict[Entity, set[Entity]] = defaultdict(set)
    find = used_classes if kind == "used" else named_classes
    for (file, owner), classes in find(snapshot.system).items():
        if level == "file":
            used[file_entity(file.source)].update(file_entity(each.file.source) for each in classes)
        else:
            used[class_entity(owner, file)].update(class_entity(each, file) for each in classes)
    return {user: others - {user} for user, others in used.items()}


def _history_columns(
    snapshot: Snapshot, level: Level, entities: Sequence[Entity], metrics: Sequence[Metric], faults: Sequence[Fault]
) -> "pd.DataFrame":
    known = histories_for(snapshot, level, metrics, faults) if metrics else {}
    snapshot.run.begin("Computing metrics of history")
    histories = [known.get(each) for each in entities]
    lines = {file.source.path: code_lines_of(file) for file in snapshot.system.files}
    return history_table(metrics, entities, histories, partial(dependencies_of, snapshot, level), lines)
