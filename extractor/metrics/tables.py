"""A table of the catalogue's metrics, at any level."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import get_args

import pandas as pd

from extractor.discovery.tree import Role
from extractor.errors import SourceError
from extractor.linking.system import Class, File, System
from extractor.metrics.catalogue import CATALOGUE
from extractor.metrics.metric import Aggregate, Level, Metric, RollUp
from extractor.metrics.scope import Scope, of_class, of_file, of_free_functions, of_function
from extractor.running.memory import collector_paused

Values = list[float | None]

_IDENTITY = {
    "method": ["language", "module", "file", "class", "method", "line"],
    "class": ["language", "module", "file", "class", "line"],
    "file": ["language", "module", "file"],
}


@collector_paused()
def table(
    system: System, level: Level = "class", aggregate: Aggregate = "mean", only: Iterable[str] | None = None
) -> pd.DataFrame:
    """A row for each class, method, file or module. `only` saves the time of the metrics that it does not name."""
    for given, choices in ((level, get_args(Level)), (aggregate, get_args(Aggregate))):
        if given not in choices:
            raise SourceError(f"{given!r} is not one of {', '.join(choices)}")
    wanted = set(CATALOGUE if only is None else only)
    metrics = [metric for metric in CATALOGUE.values() if level in metric.levels and metric.name in wanted]
    if level == "module":
        return _modules(system, metrics, aggregate)
    rows_of = {"method": _method_rows, "class": _class_rows, "file": _file_rows}[level]
    return _frame(level, metrics, rows_of(system, metrics))


def free_function_table(system: System, only: Iterable[str] | None = None) -> pd.DataFrame:
    """A class-level row, with no name, for the free functions of each file that has some."""
    wanted = set(CATALOGUE if only is None else only)
    metrics = [metric for metric in CATALOGUE.values() if "class" in metric.levels and metric.name in wanted]
    scopes = filter(None, (of_free_functions(system, file) for file in system.files))
    return _frame("class", metrics, ((each.file, [None, None], _values(each, metrics)) for each in scopes))


Row = tuple[File, list[str | int | None], Values]


def _frame(level: Level, metrics: list[Metric], rows: Iterable[Row]) -> pd.DataFrame:
    identities, values, problems = [], [], []
    for file, names, measured in rows:
        source = file.source
        identities.append([source.language, source.module, source.path, *names, source.role, file.facts.parse])
        values.append(measured)
        problems.append(file.facts.problem)
    identity = pd.DataFrame(identities, columns=[*_IDENTITY[level], "role", "parse"])
    if "line" in identity:
        identity["line"] = identity["line"].astype("Int64")
    numbers = pd.DataFrame(values, columns=[metric.name for metric in metrics], dtype=float)
    return pd.concat([identity, numbers, pd.Series(problems, name="problem", dtype=str)], axis=1)


def _values(scope: Scope, metrics: list[Metric]) -> Values:
    """A scope that is no class has 0 for what only classes have."""
    return [
        None
        if metric.needs_links and not scope.is_linked
        else 0
        if metric.roll_up is RollUp.CLASS and not scope.classes
        else metric.compute(scope)
        for metric in metrics
    ]


def _unparsed(system: System, file: File, metrics: list[Metric]) -> Values:
    """A failed file has no values but its counts of lines, and those only if it could be read."""
    scope = of_file(system, file)
    counted = ("SLOC", "CountLine", "CountLineBlank", "CountLineCode", "CountLineComment")
    return [m.compute(scope) if m.name in counted and file.facts.lines is not None else None for m in metrics]


def _method_rows(system: System, metrics: list[Metric]) -> Iterator[Row]:
    for file in system.files:
        for function in sorted(file.functions, key=lambda function: function.facts.line):
            owner = function.owner.facts.name if function.owner else None
            yield (
                file,
                [owner, function.facts.name, function.facts.line],
                _values(of_function(system, function), metrics),
            )
        if file.facts.parse != "ok" and not file.functions:
            yield file, [None, None, None], _unparsed(system, file, metrics)


def _class_rows(system: System, metrics: list[Metric]) -> Iterator[Row]:
    for file in system.files:
        for each in sorted(file.classes, key=lambda each: each.facts.line):
            yield file, [each.facts.name, each.facts.line], _values(of_class(system, each), metrics)
        if file.facts.parse != "ok" and not file.classes and not file.functions:
            yield file, [None, None], _unparsed(system, file, metrics)


def _file_rows(system: System, metrics: list[Metric]) -> Iterator[Row]:
    of_classes = [metric for metric in metrics if metric.roll_up in (RollUp.CLASS, RollUp.FLAG)]
    written = [metric for metric in metrics if metric not in of_classes]
    names = [metric.name for metric in written + of_classes]
    order = [names.index(metric.name) for metric in metrics]
    by_class = {each: _values(of_class(system, each), of_classes) for each in system.classes}
    for file in system.files:
        if file.facts.parse == "failed":
            yield file, [], _unparsed(system, file, metrics)
            continue
        scope = of_file(system, file)
        involved: set[Class] = {*file.classes, *(each.owner for each in file.functions if each.owner)}
        parts = [by_class[each] for each in involved]
        free = of_free_functions(system, file)
        if free or not parts:
            parts.append(_values(free or scope, of_classes))
        maxima = [max((v for v in column if v is not None), default=None) for column in zip(*parts, strict=True)]
        values = _values(scope, written) + maxima
        yield file, [], [values[index] for index in order]


def _modules(system: System, metrics: list[Metric], aggregate: Aggregate) -> pd.DataFrame:
    def named(*roll_ups: RollUp) -> list[str]:
        return [metric.name for metric in metrics if metric.roll_up in roll_ups]

    def rolled(rows: pd.DataFrame, names: list[str], how: str) -> pd.DataFrame:
        groups = rows.groupby("module")[names]
        return groups.sum(min_count=1) if how == "sum" else groups.agg(how)

    files = table(system, "file", only=named(RollUp.FILE, RollUp.TOTAL))
    per_class = named(RollUp.WRITTEN, RollUp.CLASS, RollUp.FLAG)
    classes = table(system, "class", only=per_class).dropna(subset="class")
    units = pd.concat([classes, free_function_table(system, per_class)])
    values = pd.concat(
        [
            rolled(files, named(RollUp.TOTAL), "sum"),
            rolled(files, named(RollUp.FILE), aggregate),
            rolled(units, named(RollUp.WRITTEN, RollUp.FLAG), aggregate),
            rolled(classes, named(RollUp.CLASS), aggregate),
        ],
        axis=1,
    )
    members = defaultdict(list)
    for file in system.files:
        members[file.source.module].append(file)
    identity = pd.DataFrame([_describe(module, members[module]) for module in sorted(members)])
    return identity.join(values[[metric.name for metric in metrics]], on="module")


def _describe(module: str, files: list[File]) -> dict[str, str | int]:
    states = {file.facts.parse for file in files}
    return {
        "language": "+".join(sorted({file.source.language for file in files})),
        "module": module,
        "role": min((file.source.role for file in files), key=get_args(Role).index),
        "parse": states.pop() if len(states) == 1 else "partial",
        "Files": len(files),
        "Classes": sum(len(file.classes) for file in files),
    }
