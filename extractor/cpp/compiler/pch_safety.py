"""Checks that precompiled headers do not change the meaning of a translation unit that includes only some of them.

If they might, the unit is parsed again without them.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cache
from typing import NamedTuple

from extractor.cpp.compiler.libclang import Diagnostic
from extractor.cpp.project.sources import Project
from extractor.cpp.project.units import Unit
from extractor.lexing.comments import strip_comments_and_literals

# The errors that extra declarations can cause.
_CLASH = re.compile(r"redefin|redeclar|ambiguous|conflict|differ|previous|already|after instant|be overloaded|follows")
_WORD = re.compile(r"[A-Za-z_]\w*")

Skips = Mapping[str, list[tuple[int, int]]]


class _Vocabulary(NamedTuple):
    words: frozenset[str]
    macros: frozenset[str]  # that it defines


class SharedHeaders:
    """The tree's precompiled headers, with checks of whether they are safe to use for a translation unit."""

    def __init__(self, project: Project, skipped: Skips, libraries: Iterable[str]) -> None:
        """Takes the headers' skipped lines, and the `libraries` that every unit reads first in any case."""
        self._project, self._libraries = project, frozenset(libraries)
        self.skipped = dict(skipped)
        self._vocabulary = cache(self._read)

    def would_help(self, unit: Unit) -> bool:
        """Returns whether the unit includes some of these headers and measures none (their bodies were skipped)."""
        held = self.skipped.keys()
        return held.isdisjoint(unit.measured) and not held.isdisjoint(self._project.reached(unit.roots))

    def may_have_caused(self, error: Diagnostic, included: Set[str], path_of: Callable[[str], str]) -> bool:
        """Returns whether an error may come from a precompiled header that the unit does not include."""
        if any(path in self.skipped and path not in included for path in map(path_of, error.noted_in)):
            return True  # a function from another header hides the one that was meant
        # Lacking its config.h, a tree may define its own `timespec` in every unit, and parsing again would not help.
        if error.text.startswith("redefinition") and not self._libraries.isdisjoint(error.noted_in):
            return False
        return bool(_CLASH.search(error.text))

    def may_clash(self, included: Set[str], own: Skips) -> bool:
        """Returns whether precompiling may have changed which macros the unit's code sees.

        `included` are the files that the unit includes, and `own` are those that were not precompiled.
        """
        read = {path: self._vocabulary(path, tuple(lines)) for path, lines in (self.skipped | dict(own)).items()}
        # The unit must not use a macro from a header that it does not include, and the precompiled headers must not use
        # a macro that the unit defines.
        foreign = {name for path in self.skipped.keys() - included for name in read[path].macros}
        foreign -= {name for path in included for name in read[path].macros}
        late = {name for path in own for name in read[path].macros}
        read_once = [path for path in included - own.keys() if self._project.files[path].is_guarded]
        return any(foreign & read[path].words for path in included) or any(late & read[p].words for p in read_once)

    def _read(self, path: str, skipped: tuple[tuple[int, int], ...]) -> _Vocabulary:
        """Returns the words and the macro definitions in the compiled text of a file."""
        file = self._project.files[path]
        rows = strip_comments_and_literals(file.text, "cpp").split("\n")
        for first, last in skipped:
            rows[first : last - 1] = [row if row.lstrip().startswith("#") else "" for row in rows[first : last - 1]]
        made = ((name, line) for name, line, definition in file.macros if definition)
        macros = frozenset(name for name, line in made if not any(first < line < last for first, last in skipped))
        return _Vocabulary(frozenset(_WORD.findall("\n".join(rows))), macros)
