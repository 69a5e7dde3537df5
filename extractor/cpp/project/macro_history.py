"""Tracks which of the tree's macros are defined at each point of a translation unit."""

import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial

import grammars
from extractor.cpp.outline import Macro
from extractor.cpp.project.scan import Include, SourceText
from extractor.cpp.project.sources import Project
from extractor.cpp.project.units import TranslationUnit
from extractor.cpp.syntax.macros import MacroLookup, read_macro
from extractor.cpp.syntax.preprocessor import Skipped

_GRAMMAR = grammars.load("cpp")
_DIALECTS = _GRAMMAR["dialects"]
_ANNOTATION = re.compile(_GRAMMAR["macros"]["annotation"], re.VERBOSE)
_EXPORT = re.compile(rf"^[ \t]*(?:extern |friend |static )?({_GRAMMAR['macros']['export']})\s+\w", re.MULTILINE)
_BEFORE_CLASS_NAME = re.compile(r"(?:class|struct)\s+([A-Z][A-Z0-9_]+)\s+(?!final)\w+\s*(?:final\s*)?(?::[^:]|\{)")

Event = tuple[str, int, str | None] | Include


@cache
def _dialects_of(header: str) -> tuple[str, ...]:
    return tuple(name for name, dialect in _DIALECTS.items() if re.match(dialect.get("headers", "$^"), header))


def _dialect_macros(project: Project, paths: list[str], includes: Iterable[Include]) -> list[str]:
    """Returns macro definitions for the dialects that these files use, judged by includes, suffixes and SAL
    annotations.
    """
    names = {name for each in includes if not each.path for name in _dialects_of(each.name)}
    for name, dialect in _DIALECTS.items():
        if (suffixes := tuple(dialect.get("suffixes", ()))) and any(path.endswith(suffixes) for path in paths):
            names.add(name)
    annotations = {name: each for path in paths for name, each in _annotations(project.files[path].text).items()}
    own = (project.files[path].macro_names for path in paths) if annotations else ()
    wanted = sorted(set(annotations).difference(*own))
    return [
        *(each for name in sorted(names) for each in _DIALECTS[name]["macros"]),
        *map(annotations.__getitem__, wanted),
    ]


@cache
def _annotations(text: str) -> dict[str, str]:
    """Returns a definition for each annotation macro in a text. It takes arguments only if `(` follows at once."""
    found = (each for each in _ANNOTATION.finditer(text) if not text[each.start() - 1 : each.start()].isalnum())
    return {each[0]: each[0] + "(...)" * text.startswith("(", each.end()) for each in found}


def placeholder_macros(project: Project, unit: TranslationUnit) -> list[str]:
    """Returns stand-in definitions for the macros that a translation unit's missing headers would have defined."""
    paths = project.reached(unit.roots)
    files = [project.files[path] for path in paths]
    includes = (
        each for path in project.reached(unit.roots, unconditionally=True) for each in project.files[path].includes
    )
    missing = [each for each in includes if each.is_missing and not each.is_conditional]
    dialects = _dialect_macros(project, paths, missing)
    if not missing:
        return dialects
    exports = {name for file in files for name in _export_macros(file.text)}
    exports = exports.difference(*(file.macro_names for file in files))
    conditions = " ".join(each.rest for file in files for each in file.conditions) if exports else ""
    return [*dialects, *sorted(name for name in exports if name not in conditions)]


@cache
def _export_macros(text: str) -> list[str]:
    return [*_EXPORT.findall(text), *_BEFORE_CLASS_NAME.findall(text)]


class MacroHistory:
    """The macro definitions of a translation unit over time, found by following its directives as the compiler did."""

    def __init__(self, project: Project, unit: TranslationUnit, skipped: Mapping[str, Skipped]) -> None:
        self._project = project
        self._time = 0  # how many definitions have been made
        self._history: dict[str, list[tuple[int, Macro | None]]] = {}
        # For each file that the unit really includes, the time at each directive's line and at its end.
        self.times: dict[str, list[tuple[int, int]]] = {}
        paths = project.reached(unit.roots)
        includes = (each for path in paths for each in project.files[path].includes)
        given = (each[2:] if "=" in each else f"{each[2:]}=1" for each in unit.flags.macros if each.startswith("-D"))
        for definition in (*_dialect_macros(project, paths, includes), *(each.replace("=", " ", 1) for each in given)):
            if macro := read_macro(definition):
                self._define(macro.name, macro)
        for root in unit.roots:
            self._follow(root, skipped)

    def _follow(self, path: str, skipped: Mapping[str, Skipped]) -> None:
        if path not in skipped or path in self.times:
            return
        self.times[path] = times = []
        for line, event in self._events(path, skipped[path]):
            times.append((line, self._time))
            if isinstance(event, Include):
                self._follow(event.path, skipped)
            else:
                self._define(event[0], self._read(path, event[2]))
        times.append((sys.maxsize, self._time))

    def _events(self, path: str, skipped: Skipped) -> Iterable[tuple[int, Event]]:
        return directives_of(self._project.files[path], tuple(skipped))

    def _read(self, path: str, definition: str | None) -> Macro | None:
        macro = read_macro(definition) if definition else None
        # A library's macros add no code to the tree's, but may name its namespace.
        return macro if macro and (path in self._project.flags or macro.parameters is None) else None

    def _define(self, name: str, macro: Macro | None) -> None:
        self._time += 1
        self._history.setdefault(name, []).append((self._time, macro))

    def lookup_for_file(self, path: str, uses: Iterable[tuple[int, str, int]]) -> Callable[[int], MacroLookup]:
        """Returns a function from a line of `path` to the macros defined before it.

        `uses` are the compiler's expansions.
        """
        times, history, files = self.times[path], self._history, self._project.files

        def time_at(line: int) -> int:
            return times[bisect_left(times, (line, 0))][1]

        # The history follows each file once, so for a header that is meant to be read again the compiler is asked.
        places = {(time_at(use), source, line) for use, source, line in uses if source and not files[source].is_guarded}
        repeated = {
            (time, name): self._read(source, definition)
            for time, source, line in sorted(places)
            if source != path
            for name, each, definition in files[source].macros
            if each == line
        }

        def lookup(time: int, name: str) -> Macro | None:
            if name not in history or (time, name) in repeated:
                return repeated.get((time, name))
            return next((macro for defined, macro in reversed(history[name]) if defined <= time), None)

        return lambda line: partial(lookup, time_at(line))


@lru_cache(maxsize=2**12)
def directives_of(file: SourceText, skipped: tuple[tuple[int, int], ...]) -> list[tuple[int, Event]]:
    """Returns a file's includes and macro definitions outside the skipped lines, in order, each with its line.

    `skipped` has the ranges of lines that `#if` leaves out.
    """
    events: list[tuple[int, Event]] = [(each.line, each) for each in file.includes]
    events += [(each[1], each) for each in file.macros]
    events.sort(key=lambda each: each[0])
    return [(line, event) for line, event in events if not any(first < line < last for first, last in skipped)]
