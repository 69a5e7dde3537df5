"""Builds tables of code metrics, at any level."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, compress
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from extractor.discovery.tree import Role
from extractor.entities import FREE_FUNCTIONS
from extractor.errors import SourceError
from extractor.levels import Level
from extractor.linking.system import Class, File, Function, System
from extractor.metrics.catalogue import CATALOGUE
from extractor.metrics.local import local_values
from extractor.metrics.metric import Aggregate, Metric, RollUp
from extractor.metrics.values import Subject, Values, compute_values, subjects_in
from extractor.running.memory import collector_paused
from extractor.running.run import Run

if TYPE_CHECKING:
    import pandas as pd  # it is slow to load, and writing a CSV file needs none of it

_NAMES: dict[Subject, list[str]] = {
    "method": ["class", "method", "line", "end_line"],
    "class": ["class", "line"],
    "free functions": ["class", "line"],
    "file": [],
}
_ONE_PROCESS = Run(jobs=1)


class Columns(NamedTuple):
    """A table in plain lists, with None where a cell is empty."""

    identity: dict[str, Sequence[Any]]
    numbers: dict[str, Sequence[float | None]]
    problems: Sequence[str]

    def by_name(self) -> dict[str, Sequence[Any]]:
        """Returns all columns by name, in output order."""
        return {**self.identity, **self.numbers, "problem": self.problems}

    def frame(self) -> pd.DataFrame:
        """Returns the table as a pandas DataFrame."""
        import numpy as np
        import pandas as pd

        identity = pd.DataFrame(list(zip(*self.identity.values(), strict=True)), columns=list(self.identity))
        identity = identity.astype({name: "Int64" for name in ("line", "end_line") if name in identity})
        cells = np.array(list(self.numbers.values()), dtype=float).reshape(len(self.numbers), len(identity))
        numbers = pd.DataFrame(cells.T, columns=list(self.numbers))
        return pd.concat([identity, numbers, pd.Series(self.problems, name="problem", dtype=str)], axis=1)


def table(
    system: System,
    level: Level = "class",
    aggregate: Aggregate = "mean",
    only: Iterable[str] | None = None,
    *,
    ranked: bool = False,
    run: Run = _ONE_PROCESS,
) -> pd.DataFrame:
    """Returns a table of metrics with a row for each class, method, file or module.

    `only` names the metrics to compute. `ranked` leaves out the methods that have no body. `aggregate` combines values
    for a module. An unknown level or aggregate raises a SourceError.
    """
    for given, choices in ((level, get_args(Level)), (aggregate, get_args(Aggregate))):
        if given not in choices:
            raise SourceError(f"{given!r} is not one of {', '.join(choices)}")
    if level == "module":
        return _modules(system, _code_metrics(level, only), aggregate, run)
    return columns(system, level, only, ranked=ranked, run=run).frame()


def method_table(system: System, paths: Collection[str], only: Iterable[str]) -> pd.DataFrame:
    """Returns a table of the methods with bodies in the files `paths`, with the metrics that `only` names."""
    metrics, files = _code_metrics("method", only), [file for file in system.files if file.source.path in paths]
    rows = _Rows(files, "method", ranked=True)
    rows.add(metrics, compute_values(system, files, "method", metrics))
    return rows.with_only(metrics).frame()


def free_function_table(system: System, only: Iterable[str] | None = None, run: Run = _ONE_PROCESS) -> pd.DataFrame:
    """Returns a class-level table with one row for the free functions of each file that has some."""
    return columns(system, "free functions", only, run=run).frame()


@collector_paused()
def columns(
    system: System,
    subject: Subject,
    only: Iterable[str] | None = None,
    *,
    ranked: bool = False,
    run: Run = _ONE_PROCESS,
) -> Columns:
    """Returns a table of metrics as plain lists. Each column is computed only once for a system.

    `only` names the metrics to compute. `ranked` leaves out the methods that have no body.
    """
    run.begin("Computing metrics")
    metrics = _code_metrics("class" if subject == "free functions" else subject, only)
    key = columns, subject, ranked and subject == "method"
    if key not in system.memo:
        system.memo[key] = _Rows(system.files, subject, ranked)
    rows: _Rows = system.memo[key]
    missing = [metric for metric in metrics if metric.name not in rows.numbers]
    local = [metric for metric in missing if metric.is_local]
    if len(rows) and len(local) > 1:  # one alone is computed sooner than it is fetched
        rows.add(local, map(local_values(system, subject, local, run).pop, system.files))
    if others := [metric for metric in missing if metric.name not in rows.numbers]:
        rows.add(others, compute_values(system, system.files, subject, others))
    return rows.with_only(metrics)


def by_module(rows: pd.DataFrame, metrics: list[str], aggregate: Aggregate) -> pd.DataFrame:
    """Aggregates the metric columns of a table by module."""
    groups = rows.groupby("module")[metrics]
    return groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate)


def _code_metrics(level: Level, only: Iterable[str] | None) -> list[Metric]:
    wanted = set(CATALOGUE if only is None else only)
    return [m for m in CATALOGUE.values() if level in m.levels and m.name in wanted and not m.needs_history]


class _Rows:
    """The rows of some files, with the columns that have been computed so far."""

    def __init__(self, files: list[File], subject: Subject, ranked: bool) -> None:
        rows = [(file, code) for file in files for code in subjects_in(file, subject)]
        self._kept = [not ranked or not isinstance(code, Function) or code.facts.has_body for _, code in rows]
        rows = list(compress(rows, self._kept))
        names = ["language", "module", "file", *_NAMES[subject], "role", "parse"]
        self._identity = _transposed(names, [_identity(file, code, subject) for file, code in rows])
        self._problems = [file.facts.problem for file, _ in rows]
        self.numbers: dict[str, Sequence[float | None]] = {}

    def __len__(self) -> int:
        return len(self._problems)

    def add(self, metrics: list[Metric], values: Iterable[list[Values]]) -> None:
        """Adds a column for each metric. `values` has the rows of each file."""
        names = [metric.name for metric in metrics]
        self.numbers |= _transposed(names, compress(chain.from_iterable(values), self._kept))

    def with_only(self, metrics: list[Metric]) -> Columns:
        return Columns(self._identity, {metric.name: self.numbers[metric.name] for metric in metrics}, self._problems)


def _identity(file: File, code: Class | Function | None, subject: Subject) -> tuple[str | int | None, ...]:
    names: Sequence[str | int | None]
    if isinstance(code, Function):
        owner = code.owner.facts.name if code.owner else FREE_FUNCTIONS
        names = owner, code.facts.name, code.facts.line, code.facts.last_line
    elif subject == "free functions":
        names = FREE_FUNCTIONS, None
    else:
        names = (code.facts.name, code.facts.line) if code else [None] * len(_NAMES[subject])
    source = file.source
    return source.language, source.module, source.path, *names, source.role, file.facts.parse


def _transposed(names: list[str], rows: Iterable[Sequence[Any]]) -> dict[str, Sequence[Any]]:
    return dict(zip(names, list(zip(*rows, strict=True)) or [()] * len(names), strict=True))


def _modules(system: System, metrics: list[Metric], aggregate: Aggregate, run: Run) -> pd.DataFrame:
    import pandas as pd

    def named(*roll_ups: RollUp) -> list[str]:
        return [metric.name for metric in metrics if metric.roll_up in roll_ups]

    files = table(system, "file", only=named(RollUp.FILE, RollUp.TOTAL), run=run)
    per_class = named(RollUp.WRITTEN, RollUp.CLASS, RollUp.FLAG)
    classes = table(system, "class", only=per_class, run=run).dropna(subset="class")
    units = pd.concat([classes, free_function_table(system, per_class, run)])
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
