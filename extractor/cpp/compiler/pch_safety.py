"""Checks that precompiled headers do not change the meaning of a translation unit that includes only some of them.

If they might, the unit is parsed again without them.
"""

import re
import string
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import cache, cached_property
from typing import NamedTuple

from msgspec import Struct

from extractor.cpp.compiler.libclang import Diagnostic
from extractor.cpp.project.scan import SourceText
from extractor.cpp.project.sources import Project
from extractor.cpp.project.units import TranslationUnit
from extractor.lexing.comments import strip_comments_and_literals

# The errors that extra declarations can cause.
_CLASH = re.compile(r"redefin|redeclar|ambiguous|conflict|differ|previous|already|after instant|be overloaded|follows")
_WORD = re.compile(r"[A-Za-z_]\w*")
_TO_WORDS = str.maketrans(dict.fromkeys(set(string.punctuation) - {"_", "("}, " "))
_DIRECTIVE = re.compile(r"\n[ \t]*+#(?:.*\\\n)*.*")
_MACRO_HEAD = re.compile(r"\w*\(?")

Skips = Mapping[str, list[tuple[int, int]]]


class PchContents(Struct, array_like=True):
    """A description of what a precompiled header contains."""

    outside: list[bytes]  # the files outside the tree that it read
    headers: list[str] = []  # those asked for that can be compiled together
    skipped: dict[str, list[tuple[int, int]]] = {}  # for every file of the tree that it holds, in the order read
    placeholders: list[str] = []  # the macros that were defined in place of those of missing headers
    with_errors: list[str] = []  # the files that have an error other than one of syntax
    needs_constexpr: bool = False  # and so it was not made


class _Vocabulary(NamedTuple):
    """The names in a file. A name is also there with `(` after it, if it is or may call a macro with parameters."""

    words: frozenset[str]
    macros: frozenset[str]  # that it defines for other files


def with_unexplained_errors(
    project: Project, errors: Iterable[tuple[str, Diagnostic]], roots: Sequence[str]
) -> set[str]:
    """Returns the files with a compiler error that may be due to precompiling the headers `roots` together.

    Each error comes with the tree's file that has it, or "" for a library's template. An error is put down to a missing
    header if any unconditional include that its file can reach is missing, unless it is a clash of names.
    """
    reached_from = cache(lambda root: set(project.reached([root])))

    @cache
    def lacks_a_header(path: str) -> bool:
        # A file may rely on what its includer has included.
        includer = next(([root] for root in roots if path in reached_from(root)), roots)
        includes = (each for own in project.reached(includer) for each in project.files[own].includes)
        return any(each.is_missing and not each.is_conditional for each in includes)

    return {path for path, error in errors if _CLASH.search(error.text) or not lacks_a_header(path)}


class SharedHeaders:
    """The tree's precompiled headers, with checks of whether they are safe to use for a translation unit."""

    def __init__(self, project: Project, contents: PchContents, libraries: Iterable[str]) -> None:
        """Takes the `libraries` that every unit reads first in any case."""
        self._project, self._libraries = project, frozenset(libraries)
        self.skipped, self.with_errors = contents.skipped, frozenset(contents.with_errors)
        self._placeholders = contents.placeholders
        self._order = {path: place for place, path in enumerate(self.skipped)}
        self._vocabulary = cache(self._read)

    def would_help(self, unit: TranslationUnit) -> bool:
        """Returns whether it is worth parsing a translation unit with these precompiled headers.

        It is if the unit includes some of them, needs none of their function bodies (which were skipped), and is not
        likely to clash with their macros.
        """
        held, reached = self.skipped.keys(), set(self._project.reached(unit.roots))
        if not held.isdisjoint(unit.measured) or held.isdisjoint(reached):
            return False
        read = {path: self._held.get(path) or self._vocabulary(path, ()) for path in reached}
        foreign = self._foreign_macros(read)
        return all(read[path].words.isdisjoint(foreign) for path in unit.roots)

    def directives_for(self, placeholders: Collection[str]) -> str:
        """Returns `#undef` and `#define` lines that replace these headers' stand-in macros by `placeholders`."""
        unwanted = (_macro_head(each).rstrip("(") for each in self._placeholders if each not in placeholders)
        wanted = (each for each in placeholders if each not in self._placeholders)
        return "".join([*(f"#undef {name}\n" for name in unwanted), *(f"#define {each}\n" for each in wanted)])

    def may_have_caused(self, error: Diagnostic, included: Set[str], path_of: Callable[[str], str]) -> bool:
        """Returns whether a compiler error may come from a precompiled header that is not among `included`.

        `path_of` turns the compiler's name for a file into its path in the tree.
        """
        # A class whose base is missing lacks its operators. The notes then list those of every header.
        if error.text.startswith("invalid operands") and not self.with_errors.isdisjoint(included):
            return False
        if any(path in self.skipped and path not in included for path in map(path_of, error.noted_in)):
            return True  # a function from another header hides the one that was meant
        # Lacking its config.h, a tree may define its own `timespec` in every unit, and parsing again would not help.
        if error.text.startswith("redefinition") and not self._libraries.isdisjoint(error.noted_in):
            return False
        return bool(_CLASH.search(error.text))

    def may_clash(self, included: Set[str], own: Skips, placeholders: Iterable[str]) -> bool:
        """Returns whether the precompiled headers may have changed which macros a translation unit's code sees.

        `included` are the files that the unit includes, and `own` are those that were not precompiled.
        `placeholders` are the unit's.
        """
        read = {path: self._held.get(path) or self._vocabulary(path, tuple(own[path])) for path in included}
        foreign = self._foreign_macros(read)
        names = frozenset(foreign)
        late = {name for path, lines in own.items() for name in self._vocabulary(path, tuple(lines)).macros}
        late.update(map(_macro_head, set(placeholders).symmetric_difference(self._placeholders)))
        for path, (words, _) in read.items():
            is_read_once = path in self._held and self._project.files[path].is_guarded
            # A precompiled header must not use a macro that the unit defines.
            if is_read_once and not late.isdisjoint(words):
                return True
            # No file may use a macro from an earlier header that the unit does not include.
            place = self._order[path] if is_read_once else len(self._order)
            if any(foreign[name] < place for name in words & names):
                return True
        return False

    @cached_property
    def _held(self) -> dict[str, _Vocabulary]:
        return {path: self._vocabulary(path, tuple(lines)) for path, lines in self.skipped.items()}

    def _foreign_macros(self, included: Mapping[str, _Vocabulary]) -> dict[str, int]:
        """Returns the macros that only the other precompiled headers define, each with the place of the first one."""
        others = [path for path in reversed(self._held) if path not in included]
        known = {name for each in included.values() for name in each.macros}
        return {name: self._order[path] for path in others for name in self._held[path].macros - known}

    def _read(self, path: str, skipped: tuple[tuple[int, int], ...]) -> _Vocabulary:
        """Returns the words and the macro definitions in the compiled text of a file."""
        file = self._project.files[path]
        rows = strip_comments_and_literals(file.text, "cpp").split("\n")
        for first, last in skipped:
            rows[first : last - 1] = [row if row.lstrip().startswith("#") else "" for row in rows[first : last - 1]]
        text = "\n".join(rows)
        # This keeps the bracket on a name that is called, and is quicker than a pattern.
        words = set(" ".join(text.split()).replace(" (", "(").replace("(", "( ").translate(_TO_WORDS).split())
        words |= {word.removesuffix("(") for word in words}
        # A directive may test a macro that has parameters, or pass it on, without calling it.
        words |= {f"{name}(" for name in _WORD.findall("".join(_DIRECTIVE.findall(f"\n{text}")))}
        return _Vocabulary(frozenset(words), _lasting_macros(file, skipped))


def _lasting_macros(file: SourceText, skipped: tuple[tuple[int, int], ...]) -> frozenset[str]:
    """Returns the macros that other files may see: all but those that are undefined again before any `#include`."""
    made: dict[str, list[tuple[int, str]]] = {}
    for name, line, definition in file.macros:
        if any(first < line < last for first, last in skipped):
            continue
        if definition:
            made.setdefault(name, []).append((line, definition))
        elif name in made and not any(made[name][0][0] < each.line < line for each in file.includes):
            del made[name]
    return frozenset(_macro_head(definition) for own in made.values() for _, definition in own)


def _macro_head(definition: str) -> str:
    """Returns a macro's name, with `(` after it if it has parameters."""
    return str(_MACRO_HEAD.findall(definition.lstrip())[0])
