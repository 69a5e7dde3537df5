"""A table of the metrics of code, at any level."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import get_args

import pandas as pd

from extractor.discovery.tree import Role
from extractor.entities import Level, Member, files_with_free_functions, members
from extractor.errors import SourceError
from extractor.linking.system import Class, File, Function, System
from extractor.metrics.catalogue import CATALOGUE
from extractor.metrics.metric import Aggregate, Metric, Needs, RollUp
from extractor.metrics.scope import Scope, of_class, of_file, of_free_functions, of_function
from extractor.running.memory import collector_paused

Values = list[float | None]

_IDENTITY = {
    "method": ["language", "module", "file", "class", "method", "line", "end_line"],
    "class": ["language", "module", "file", "class", "line"],
    "file": ["language", "module", "file"],
}


@collector_paused()
def table(
    system: System,
    level: Level = "class",
    aggregate: Aggregate = "mean",
    only: Iterable[str] | None = None,
    *,
    ranked: bool = False,
) -> pd.DataFrame:
    """A row for each class, method, file or module. `only` saves the time of the metrics that it does not name.

    `ranked` leaves out the methods that have no body.
    """
    for given, choices in ((level, get_args(Level)), (aggregate, get_args(Aggregate))):
        if given not in choices:
            raise SourceError(f"{given!r} is not one of {', '.join(choices)}")
    metrics = _code_metrics(level, only)
    if level == "module":
        return _modules(system, metrics, aggregate)
    if level == "method":
        return _frame(level, metrics, _method_rows(system, metrics, members(system, "method", ranked=ranked)))
    rows_of = _class_rows if level == "class" else _file_rows
    return _frame(level, metrics, rows_of(system, metrics))


def method_table(system: System, paths: Collection[str], only: Iterable[str]) -> pd.DataFrame:
    """The rows that `table` has for the methods to rank, in these files alone."""
    metrics, files = _code_metrics("method", only), [file for file in system.files if file.source.path in paths]
    return _frame("method", metrics, _method_rows(system, metrics, members(System(files, []), "method", ranked=True)))


def free_function_table(system: System, only: Iterable[str] | None = None) -> pd.DataFrame:
    """A class-level row, with no name, for the free functions of each file that has some."""
    metrics = _code_metrics("class", only)
    scopes = filter(None, (of_free_functions(system, file) for file in files_with_free_functions(system)))
    return _frame("class", metrics, ((each.file, [None, None], _values(each, metrics)) for each in scopes))


def by_module(rows: pd.DataFrame, metrics: list[str], aggregate: Aggregate) -> pd.DataFrame:
    groups = rows.groupby("module")[metrics]
    return groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate)


def _code_metrics(level: Level, only: Iterable[str] | None) -> list[Metric]:
    wanted = set(CATALOGUE if only is None else only)
    return [m for m in CATALOGUE.values() if level in m.levels and m.name in wanted and not m.needs_history]


Row = tuple[File, list[str | int | None], Values]


def _frame(level: Level, metrics: list[Metric], rows: Iterable[Row]) -> pd.DataFrame:
    identities, values, problems = [], [], []
    for file, names, measured in rows:
        source = file.source
        identities.append([source.language, source.module, source.path, *names, source.role, file.facts.parse])
        values.append(measured)
        problems.append(file.facts.problem)
    identity = pd.DataFrame(identities, columns=[*_IDENTITY[level], "role", "parse"])
    identity = identity.astype({name: "Int64" for name in ("line", "end_line") if name in identity})
    numbers = pd.DataFrame(values, columns=[metric.name for metric in metrics], dtype=float)
    return pd.concat([identity, numbers, pd.Series(problems, name="problem", dtype=str)], axis=1)


def _values(scope: Scope, metrics: list[Metric]) -> Values:
    """A scope that is no class has 0 for what only classes have."""
    return [
        None
        if not scope.is_linked and metric.needs is Needs.LINKS
        else 0
        if metric.roll_up is RollUp.CLASS and not scope.classes
        else metric.compute(scope)
        for metric in metrics
    ]


def _unparsed(system: System, file: File, metrics: list[Metric]) -> Values:
    """A failed file has no values but its counts of lines, and those only if it could be read."""
    scope = of_file(system, file)
    counted = ("SLOC", "CountLine", "CountLineBlank", "CountLineCode", "CountLineComment", "FileSLOC")
    return [m.compute(scope) if m.name in counted and file.facts.lines is not None else None for m in metrics]


def _method_rows(system: System, metrics: list[Metric], methods: Iterable[Member]) -> Iterator[Row]:
    for entity, file, code in methods:
        if isinstance(code, Function):
            owner = code.owner.facts.name if code.owner else None
            yield file, [owner, entity.name, entity.line, entity.span[1]], _values(of_function(system, code), metrics)
        else:
            yield file, [None, None, None, None], _unparsed(system, file, metrics)


def _class_rows(system: System, metrics: list[Metric]) -> Iterator[Row]:
    for entity, file, code in members(system, "class"):
        if isinstance(code, Class):
            yield file, [entity.name, entity.line], _values(of_class(system, code), metrics)
        else:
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

    files = table(system, "file", only=named(RollUp.FILE, RollUp.TOTAL))
    per_class = named(RollUp.WRITTEN, RollUp.CLASS, RollUp.FLAG)
    classes = table(system, "class", only=per_class).dropna(subset="class")
    units = pd.concat([classes, free_function_table(system, per_class)])
    values = pd.concat(
        [
            by_module(files, named(RollUp.TOTAL), "sum"),
            by_module(files, named(RollUp.FILE), aggregate),
            by_module(units, named(RollUp.WRITTEN, RollUp.FLAG), aggregate),
            by_module(classes, named(RollUp.CLASS), aggregate),
        ],
        axis=1,
    )
    files_of = defaultdict(list)
    for file in system.files:
        files_of[file.source.module].append(file)
    identity = pd.DataFrame([_describe(module, files_of[module]) for module in sorted(files_of)])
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
