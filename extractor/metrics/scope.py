"""The Scope type: the code over which one row's metrics are computed."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from extractor.linking.system import Class, File, Function, Region, System

T = TypeVar("T")


@dataclass(slots=True)
class Scope:
    """The code over which metrics are computed: a function, a class, a file, or a file's free functions."""

    system: System
    file: File
    regions: Sequence[Region]
    functions: Sequence[Function]
    classes: Sequence[Class]  # those whose definitions it holds
    find_lines: Callable[[], bytes]  # lazy, as many metrics need no lines
    is_linked: bool
    memo: dict[Hashable, Any] = field(default_factory=dict)
    _lines: bytes | None = None

    @property
    def lines(self) -> bytes:
        """Returns the `Line` flags of each line in the scope."""
        if self._lines is None:
            self._lines = self.find_lines()
        return self._lines

    @property
    def subject(self) -> Class:
        """Returns the scope's class, for class-level metrics."""
        return self.classes[0]


def cached_per_scope(compute: Callable[[Scope], T]) -> Callable[[Scope], T]:
    """Decorates a function of a scope so that it is computed only once for each scope."""

    @wraps(compute)
    def remembered(scope: Scope) -> T:
        value: T | None = scope.memo.get(compute)
        if value is None:
            value = scope.memo[compute] = compute(scope)
        return value

    return remembered


def function_lines(function: Function) -> bytes:
    """Returns the `Line` flags of each line of a function."""
    return (function.file.facts.lines or b"")[function.facts.first_line - 1 : function.facts.last_line]


def of_function(system: System, function: Function) -> Scope:
    """Returns the scope of one function."""
    alone = [function]
    return Scope(system, function.file, alone, alone, [], lambda: function_lines(function), function.facts.is_linked)


def of_class(system: System, subject: Class) -> Scope:
    """Returns the scope of a class, including methods that are defined outside it."""
    regions, is_linked = subject.regions, subject.facts.is_linked
    return Scope(system, subject.file, regions, subject.methods, [subject], lambda: _class_lines(subject), is_linked)


def _class_lines(subject: Class) -> bytes:
    """Returns the line flags of a class without its nested classes, plus its method bodies wherever they are."""
    facts = subject.facts
    own = set(range(facts.first_line, facts.last_line + 1))
    outside = [
        method
        for method in subject.regions  # which have the bodies for other platforms too
        if isinstance(method, Function)
        and (method.file is not subject.file or not (method.facts.first_line in own and method.facts.last_line in own))
    ]
    for inner in subject.nested:
        if inner.file is subject.file:
            shared_ends = int(inner.facts.is_anonymous)
            first = max(inner.facts.first_line + shared_ends, facts.line + 1)
            own.difference_update(range(first, min(inner.facts.last_line + 1 - shared_ends, facts.last_line)))
    return _pick(subject.file, own) + _lines_of(outside)


def of_file(system: System, file: File) -> Scope:
    """Returns the scope of a whole file."""
    parts = [each.facts.is_linked for each in file.classes] + [each.facts.is_linked for each in file.functions]
    is_linked = any(parts) or not parts
    return Scope(system, file, file.regions, file.functions, file.classes, lambda: file.facts.lines or b"", is_linked)


def of_free_functions(system: System, file: File) -> Scope | None:
    """Returns the scope of a file's free functions, which count as one more class, or None if it has none."""
    free = [function for function in file.functions if function.owner is None]
    if not free:
        return None
    return Scope(system, file, free, free, [], lambda: _lines_of(free), any(each.facts.is_linked for each in free))


def _lines_of(functions: Iterable[Function]) -> bytes:
    """Returns the line flags of some functions, counting a line once even if it holds several."""
    numbers: dict[File, set[int]] = {}
    for each in functions:
        numbers.setdefault(each.file, set()).update(range(each.facts.first_line, each.facts.last_line + 1))
    return b"".join(_pick(file, picked) for file, picked in numbers.items())


def _pick(file: File, numbers: Iterable[int]) -> bytes:
    lines = b"\0" + (file.facts.lines or b"") + b"\0"  # lines count from 1, and broken code may end after the last
    return bytes([lines[number] for number in numbers])
