"""Computes the metric values of each file's rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal

from extractor.entities import code_of
from extractor.linking.system import Class, File, Function, System
from extractor.metrics.metric import Metric, Needs, RollUp
from extractor.metrics.scope import Scope, of_class, of_file, of_free_functions, of_function

Values = list[float | None]
Subject = Literal["method", "class", "file", "free functions"]  # what a row stands for

_COUNTED_IF_UNPARSED = ("SLOC", "CountLine", "CountLineBlank", "CountLineCode", "CountLineComment", "FileSLOC")


def subjects_in(file: File, subject: Subject) -> Sequence[Class | Function | None]:
    """Returns a file's classes or functions: one for each row that the file has in a table of this subject.

    None stands for a row that is neither: the file itself, its free functions, or code that could not be parsed.
    """
    if subject == "free functions":
        return [None] if any(function.owner is None for function in file.functions) else []
    return code_of(file, subject)


def compute_values(
    system: System, files: Iterable[File], subject: Subject, metrics: Sequence[Metric]
) -> Iterator[list[Values]]:
    """Yields, for each file, the metric values of each of its rows."""
    of_scope = _evaluator(metrics)
    of_whole_file = _file_evaluator(system, metrics) if subject == "file" else None

    def row(file: File, code: Class | Function | None) -> Values:
        if code:
            return of_scope(of_class(system, code) if isinstance(code, Class) else of_function(system, code))
        if subject == "free functions" and (free := of_free_functions(system, file)):
            return of_scope(free)
        if of_whole_file and file.facts.parse != "failed":
            return of_whole_file(file)
        return _unparsed(system, file, metrics)

    return ([row(file, code) for code in subjects_in(file, subject)] for file in files)


def _evaluator(metrics: Sequence[Metric]) -> Callable[[Scope], Values]:
    """Returns a function that computes the metrics of a scope. Class-only metrics are 0 for any other scope."""

    computations = [metric.compute for metric in metrics]
    needs_class = RollUp.CLASS in [metric.roll_up for metric in metrics]

    def evaluate(scope: Scope) -> Values:
        if scope.is_linked and (scope.classes or not needs_class):
            return [compute(scope) for compute in computations]
        return [
            None
            if not scope.is_linked and metric.needs is Needs.LINKS
            else 0
            if not scope.classes and metric.roll_up is RollUp.CLASS
            else metric.compute(scope)
            for metric in metrics
        ]

    return evaluate


def _file_evaluator(system: System, metrics: Sequence[Metric]) -> Callable[[File], Values]:
    of_classes = [metric for metric in metrics if metric.roll_up in (RollUp.CLASS, RollUp.FLAG)]
    written = [metric for metric in metrics if metric.roll_up not in (RollUp.CLASS, RollUp.FLAG)]
    places = {metric.name: place for place, metric in enumerate(written + of_classes)}
    order = [places[metric.name] for metric in metrics]
    of_part, of_text = _evaluator(of_classes), _evaluator(written)
    by_class = cache(lambda each: of_part(of_class(system, each)))

    def evaluate(file: File) -> Values:
        scope = of_file(system, file)
        parts = [by_class(each) for each in {*file.classes, *(each.owner for each in file.functions if each.owner)}]
        free = of_free_functions(system, file)
        if free or not parts:
            parts.append(of_part(free or scope))
        maxima = parts[0] if len(parts) == 1 else [_maximum(column) for column in zip(*parts, strict=True)]
        values = of_text(scope) + maxima
        return [values[place] for place in order]

    return evaluate


def _maximum(values: Iterable[float | None]) -> float | None:
    return max([value for value in values if value is not None], default=None)


def _unparsed(system: System, file: File, metrics: Sequence[Metric]) -> Values:
    """Returns the values of a file that failed to parse: only its line counts, if it could be read."""
    scope, is_read = of_file(system, file), file.facts.lines is not None
    return [metric.compute(scope) if metric.name in _COUNTED_IF_UNPARSED and is_read else None for metric in metrics]
