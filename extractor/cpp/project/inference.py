"""Guesses the flags that a build would have passed: the standard, and the macros that select this platform."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import grammars
from extractor.cpp.project.scan import SourceText
from extractor.cpp.syntax.lexer import Directive, split
from extractor.cpp.syntax.preprocessor import OPENERS
from extractor.discovery.text import RefusedFileError, decode, read_bytes

C_STANDARD = "gnu17"

_OLDEST_CPP = 17  # it accepts nearly all older code, where C++20 takes words such as `concept` for itself
_BUILD_FILES = ("CMakeLists.txt", "Makefile", "meson.build", "configure.ac", ".bazelrc", "*.pro", "*/CMakeLists.txt")
_STATED = re.compile(r"(?:CXX_STANDARD[ \t\"]+|cxx_std_|std[=:](?:gnu|c)\+\+|CONFIG\s*\+=.*c\+\+)(2[03ab])\b")
_CPP20_TEXT = re.compile(r"\n[ \t]*(?:concept[ \t]+\w+[ \t]*=|co_return\b|co_await\b|export module\b|consteval\b)")
_PLATFORMS = {"win32": "WIN|WIN32|WINDOWS", "darwin": "POSIX|UNIX|MACOSX?|DARWIN"}.get(sys.platform, "POSIX|UNIX|LINUX")
_PLATFORM_MACRO = re.compile(rf"\b(?:[A-Z][A-Z0-9]*_)+(?:{_PLATFORMS})\b")
_NEGATION = re.compile(r"(?:^|_)(?:NO|NON|NOT|WITHOUT|DISABLED?)_")


def cpp_standard(root: Path, files: Iterable[SourceText]) -> str:
    """Guesses the C++ standard from the build files and the source, and returns it as in "gnu++17"."""
    years = {_OLDEST_CPP}
    for file in (file for pattern in _BUILD_FILES for file in root.glob(pattern)):
        with suppress(RefusedFileError):
            years |= {20 if year in ("20", "2a") else 23 for year in _STATED.findall(decode(read_bytes(file)))[:1]}
    signs = {name: int(year) for year, names in grammars.load("cpp")["standard"].items() for name in names}
    for source in files:
        years |= {signs.get(each.name, 0) for each in source.includes if not each.is_conditional}
        is_modular = source.module or any(each.is_import and each.name.startswith("std") for each in source.includes)
        if is_modular or (max(years) < 20 and len(source.conditions) <= 2 and _CPP20_TEXT.search(source.text)):
            years.add(20)
    return f"gnu++{max(years)}"


def build_macros(files: Mapping[str, SourceText], measured: Iterable[str], given: Iterable[str]) -> list[str]:
    """Returns the macros to define: those that the tree tests and expects its build to set for this platform.

    `given` names the macros that the user has already defined.
    """
    included = {each.path for file in files.values() for each in file.includes}
    defined = Counter([*(name for path in included if path for name in files[path].macro_names), *given])
    own = [files[path] for path in measured]
    tested = {name for file in own for each in file.conditions for name in _PLATFORM_MACRO.findall(each.rest)}
    chosen = {name for name in tested - defined.keys() if not _NEGATION.search(name)}
    for file in own:
        for line, options in _required_macro_choices(file):
            later = file.macro_names - {name for name, each, _ in file.macros if each < line}
            if not any(defined[name] > (name in later) or name in chosen or name.startswith("_") for name in options):
                chosen.update([name for name in options if not _needs_missing_header(name, own)][:1])
    return sorted(chosen)


def _required_macro_choices(file: SourceText) -> Iterator[tuple[int, list[str]]]:
    """Yields the line and macros of each top-level `#if defined A`, `#elif defined B`, `#else`, `#error` chain."""
    chains: list[tuple[int, list[str]]] = []
    for directive, following in pairwise(file.conditions):
        if directive.name in OPENERS:
            chains.append((directive.line, []))
        if not chains or directive.name == "error":
            continue
        if directive.name == "endif":
            chains.pop()
        elif directive.name != "else":
            chains[-1][1].append(_tested(directive) or "_")
        elif following.name == "error" and len(chains[-1][1]) > 1 and len(chains) <= 1 + file.is_guarded:
            yield chains[-1]


def _tested(directive: Directive) -> str:
    """Returns the macro that a condition tests, if it only tests that one macro is set. Otherwise returns ""."""
    words = [token for token in split(directive.rest) if token not in ("(", ")", "defined")]
    return words[0] if len(words) == 1 and words[0].isidentifier() and not directive.name.endswith("ndef") else ""


def _needs_missing_header(macro: str, files: Iterable[SourceText]) -> bool:
    return any(
        include.is_missing and directive.line < include.line < following.line
        for file in files
        for directive, following in pairwise(file.conditions)
        if macro in directive.rest and _tested(directive) == macro
        for include in file.includes
    )
