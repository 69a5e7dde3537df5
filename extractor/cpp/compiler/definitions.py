"""Which of the tree's macros are defined in each file of a translation unit."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

import grammars
from extractor.cpp.project.scan import Include
from extractor.cpp.project.sources import Project
from extractor.cpp.project.units import Unit
from extractor.cpp.syntax.branches import Skipped
from extractor.cpp.syntax.macros import Macro, read_macro

_GRAMMAR = grammars.load("cpp")
_EXPORT = re.compile(_GRAMMAR["macros"]["export"])
_BEFORE_CLASS_NAME = re.compile(r"(?:class|struct)\s+([A-Z][A-Z0-9_]+)\s+(?!final)\w+\s*(?:final\s*)?(?::[^:]|\{)")

Macros = dict[str, Macro]
_Event = tuple[str, int, str | None] | Include


@cache
def _dialects_of(header: str) -> tuple[str, ...]:
    return tuple(name for name, dialect in _GRAMMAR["dialects"].items() if re.match(dialect["headers"], header))


def _dialect_macros(includes: Iterable[Include]) -> list[str]:
    names = sorted({name for each in includes if not each.path for name in _dialects_of(each.name)})
    return [definition for name in names for definition in _GRAMMAR["dialects"][name]["macros"]]


def stand_ins(project: Project, reached: Collection[str]) -> list[str]:
    """Definitions for the compiler, of macros that the unit's missing headers would have defined."""
    files = [project.files[path] for path in reached]
    missing = [each for file in files for each in file.includes if each.is_missing and not each.is_conditional]
    if not missing:
        return []
    exports = {name for file in files for name in _export_macros(file.text, file.words)}
    return [*_dialect_macros(missing), *sorted(exports.difference(*(file.macro_names for file in files)))]


@cache
def _export_macros(text: str, words: frozenset[str]) -> list[str]:
    return [*filter(_EXPORT.fullmatch, words), *_BEFORE_CLASS_NAME.findall(text)]


def macros_by_file(project: Project, unit: Unit, skipped: Callable[[str], Skipped]) -> dict[str, Macros]:
    """For each measured file that the unit really includes, the macros that come from other files."""
    includes = (each for path in project.reached(unit.roots) for each in project.files[path].includes)
    given = (each[2:].replace("=", " ", 1) + " 1" * ("=" not in each) for each in unit.flags.macros if each[1] == "D")
    macros = {macro.name: macro for each in (*_dialect_macros(includes), *given) if (macro := read_macro(each))}
    found: dict[str, Macros] = {}
    entered: set[str] = set()
    stack: list[tuple[str, Iterator[_Event], Macros]] = []

    def enter(path: str) -> None:
        if path and path not in entered:
            entered.add(path)
            before = {name: macros[name] for name in project.files[path].macro_names if name in macros}
            stack.append((path, _events(project, path, skipped(path)), before))

    for root in unit.roots:
        enter(root)
        while stack:
            path, events, before = stack[-1]
            event = next(events, None)
            if isinstance(event, Include):
                enter(event.path)
            elif event:
                _define(macros, event[0], event[2], is_measured=path in project.flags)
            elif stack.pop() and path in unit.measured:  # its own macros take effect at their lines
                own = project.files[path].macro_names
                found[path] = {name: macro for name, macro in macros.items() if name not in own} | before
    return found


def _events(project: Project, path: str, skipped: Skipped) -> Iterator[_Event]:
    file = project.files[path]
    events: list[tuple[int, _Event]] = [(each.line, each) for each in file.includes]
    events += [(each[1], each) for each in file.macros]
    for line, event in sorted(events, key=lambda each: each[0]):
        if not any(first < line < last for first, last in skipped):
            yield event


def _define(macros: Macros, name: str, definition: str | None, is_measured: bool) -> None:
    macro = read_macro(definition) if definition else None
    # A library's macros add no code to the tree's, but may name its namespace.
    if macro and (is_measured or macro.parameters is None):
        macros[name] = macro
    else:
        macros.pop(name, None)
