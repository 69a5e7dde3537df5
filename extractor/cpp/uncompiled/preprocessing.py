"""Follows the directives of a translation unit as a compiler would, to find the macros of each of its files."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache

import grammars
from extractor.cpp.outline import Macro, Preprocessing
from extractor.cpp.project.macro_history import Event, MacroHistory, directives_of
from extractor.cpp.project.scan import SourceText
from extractor.cpp.project.sources import Project
from extractor.cpp.project.units import TranslationUnit
from extractor.cpp.syntax.lexer import Directive
from extractor.cpp.syntax.macros import read_macro
from extractor.cpp.syntax.preprocessor import OPENERS, Skipped
from extractor.cpp.uncompiled.conditions import is_true

_PREDEFINED = grammars.load("cpp")["predefined"]
_WORD = re.compile(r"[\w$]+", re.ASCII)


class UnitPreprocessor(MacroHistory):
    """Tracks the macros of a translation unit without a compiler, deciding each `#if` from the tree's own macros."""

    def __init__(self, project: Project, unit: TranslationUnit) -> None:
        self._is_cpp = unit.flags.is_cpp
        self._skipped: dict[str, list[tuple[int, int]]] = {}
        definitions = [*_PREDEFINED["all"], *_PREDEFINED.get(sys.platform, ())]
        if self._is_cpp:
            definitions.append(_PREDEFINED["standards"].get(unit.flags.standard[-2:], _PREDEFINED["standards"]["17"]))
        self._predefined = {macro.name: macro for macro in map(read_macro, definitions) if macro}
        super().__init__(project, unit, dict.fromkeys(project.reached(unit.roots), ()))

    def settings_of(self, path: str) -> Preprocessing:
        """Returns the lines that `#if` skips in one file of this translation unit, and the macros that the file can
        use.
        """
        lookup_at, lines = self.lookup_for_file(path, ()), [line for line, _ in self.times[path]]
        settings = Preprocessing(self._is_cpp, self._skipped[path])
        pending = sorted(self._history.keys() & _WORD.findall(self._project.files[path].text))
        seen = set(pending)
        # A lookup at one of these lines sees what the directives up to the previous one have defined.
        lookups = [(before + 1, lookup_at(line)) for before, line in zip([0, *lines], lines, strict=False)]
        for name in pending:  # which grows
            meaning: Macro | None = None
            for line, lookup in lookups:
                if (macro := lookup(name)) != meaning:
                    settings.macros.setdefault(name, []).append((line, meaning := macro))
                    reached = (self._history.keys() & (macro.body if macro else ())) - seen
                    seen |= reached
                    pending += sorted(reached)
        return settings

    def _events(self, path: str, _: Skipped) -> Iterator[tuple[int, Event]]:
        skipped = self._skipped[path] = []
        taken: list[bool] = []  # for each open conditional, whether one of its branches was taken
        skipping_from = skipping_depth = 0
        for line, each in _with_conditions(self._project.files[path]):
            if not isinstance(each, Directive):
                if not skipping_from:
                    yield line, each
                continue
            if each.name in OPENERS:
                taken.append(False)
            if skipping_from and len(taken) == skipping_depth:
                skipped.append((skipping_from, line))
                skipping_from = 0
            if each.name == "endif":
                del taken[-1:]
            elif taken and not skipping_from:
                if not taken[-1] and is_true(each, self._current):
                    taken[-1] = True
                else:
                    skipping_from, skipping_depth = line, len(taken)

    def _current(self, name: str) -> Macro | None:
        return self._history[name][-1][1] if name in self._history else self._predefined.get(name)


@lru_cache(maxsize=2**12)
def _with_conditions(file: SourceText) -> list[tuple[int, Event | Directive]]:
    conditions = [(each.line, each) for each in file.conditions if each.name != "error"]
    return sorted([*conditions, *directives_of(file, ())], key=lambda each: each[0])
