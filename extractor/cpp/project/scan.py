"""Scans a file for includes, macros and conditions, without evaluating any of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from extractor.cpp.syntax.lexer import Directive, directives
from extractor.cpp.syntax.newer_syntax import newer_syntax
from extractor.cpp.syntax.preprocessor import INCLUDES, OPENERS
from extractor.cpp.syntax.token_replacements import cuda_launches
from extractor.running.cache import Cache
from extractor.running.digests import digest

_HEADER = re.compile(r'\s*(<([^<>\n]+)>|"([^"\n]+)")')
# Headers that other directives name: `#define CONFIG <lib/config.h>` and `#if __has_include("config.h")`.
_DEFINED_HEADER = re.compile(r'\s*\w+\s+(<([\w/.+-]+\.\w+)>|"([\w/.+-]+\.(?:h|hh|hpp|hxx|inc|ipp|inl))")')
_TESTED_HEADER = re.compile(r'__has_include\s*\(\s*(<([^<>\n]+)>|"([^"\n]+)")')
_WORD = re.compile(r"[A-Za-z_]\w*")
_NEGATED = re.compile(r"\s*!\s*defined\s*\(?\s*(\w+)\s*\)?\s*(?:$|/)")
# A pragma could crash the compiler on purpose, or make it skip the file's function bodies.
_UNWANTED_PRAGMA = re.compile(r"\s*(?:GCC|clang)\s+(?:system_header|__debug|poison|error|dependency|module)")
_MODULE_LINE = re.compile(
    r"""^[ \t]*(?P<export>export[ \t]+)?(?P<keyword>module|import)\b[ \t]*
    (?:<(?P<header>[^<>\n]+)>|"(?P<quoted>[^"\n]+)"|(?P<name>[\w.]*(?:[ \t]*:[ \t]*[\w.]+)?))[ \t]*;""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(slots=True)
class Include:
    """An `#include`, an import or another mention of a header, with the file that it resolves to."""

    name: str
    is_quoted: bool
    line: int
    span: tuple[int, int]  # of the name, with its quotes
    directive: tuple[int, int] | None  # the span of the whole `#include`; None for a header that is only mentioned
    is_conditional: bool
    path: str = ""  # the file of the tree that it means
    outside: str = ""  # or else the name by which the compiler finds it
    is_import: bool = False  # then `span` is that of the whole declaration
    is_module: bool = False  # and not a header

    @property
    def is_missing(self) -> bool:
        """Returns whether the header was found neither in the tree nor outside it."""
        return not (self.path or self.outside)


@dataclass(eq=False)
class SourceText:
    """A file's text, with the includes, macro definitions and conditions found in it."""

    text: str
    includes: list[Include] = field(default_factory=list)
    macros: list[tuple[str, int, str | None]] = field(default_factory=list)  # name, line, definition; None undefines
    conditions: list[Directive] = field(default_factory=list)
    unwanted: list[tuple[int, int]] = field(default_factory=list)  # spans that the compiler is not shown
    module: str = ""  # the name by which others import it
    is_guarded: bool = False
    has_choices: bool = False  # conditions other than its guard

    @cached_property
    def macro_names(self) -> frozenset[str]:
        """Returns the names of the macros that the file defines or undefines."""
        return frozenset(name for name, _, _ in self.macros)


def scan_all(texts: Sequence[str], cache: Cache) -> list[SourceText]:
    """Scans each text for its directives, using cached results where possible."""
    store = cache.store("c++ directives", SourceText)
    found = store.cached_map(texts, digest, lambda missing: (replace(scan(text), text="") for text in missing))
    return [replace(file, text=text) for file, text in zip(found, texts, strict=True)]


def scan(text: str) -> SourceText:
    """Finds the includes, macros, conditions and module declarations in a file's text."""
    file = SourceText(text)
    found = list(directives(text))
    guard = _guard(found)
    file.is_guarded = guard is not None
    if "module" in text or "import" in text:
        _scan_modules(file)
    file.unwanted += cuda_launches(text) + newer_syntax(text)
    depth = 0
    for each in found:
        if each.name in INCLUDES and (match := _HEADER.match(each.rest)):
            file.includes.append(_include(each, match, (each.start, each.end), depth > 0))
        elif each.name in ("define", "undef") and (match := _WORD.search(each.rest)):
            file.macros.append((match[0], each.line, each.rest if each.name == "define" else None))
            if match := _DEFINED_HEADER.match(each.rest):
                file.includes.append(_include(each, match, None, True))
        elif each.name == "pragma" and each.rest.split()[:1] == ["once"]:
            file.is_guarded = True
        elif each.name in ("error", "embed") or (each.name == "pragma" and _UNWANTED_PRAGMA.match(each.rest)):
            file.unwanted.append((each.start, each.end))
        if each.name in OPENERS or each.name.startswith("el") or each.name in ("endif", "error"):
            file.conditions.append(each)
            file.includes += (_include(each, match, None, True) for match in _TESTED_HEADER.finditer(each.rest))
            depth += each.name in OPENERS and each is not guard
            file.has_choices |= depth > 0
            depth -= each.name == "endif" and depth > 0
    file.includes.sort(key=lambda each: each.line)
    return file


def _scan_modules(file: SourceText) -> None:
    """Records module declarations. A module is treated as a header, and an import as an `#include` of it."""
    own, line, counted = "", 1, 0
    for match in _MODULE_LINE.finditer(file.text):
        line, counted = line + file.text.count("\n", counted, match.start()), match.start()
        name, span = "".join((match["name"] or "").split()), match.span()
        if match["keyword"] == "module":
            own = name.partition(":")[0] or own
            if name != own or match["export"]:  # any other is an implementation, which imports its interface
                file.module = name if own and not name.startswith(":") else file.module
                file.unwanted.append(span)
                continue
        name = match["header"] or match["quoted"] or own * name.startswith(":") + name
        is_module = match["name"] is not None
        file.includes.append(Include(name, bool(match["quoted"]), line, span, span, False, "", "", True, is_module))
    file.is_guarded |= bool(file.module)


def _include(directive: Directive, match: re.Match[str], whole: tuple[int, int] | None, conditional: bool) -> Include:
    start = directive.end - len(directive.rest)
    name = (match[2] or match[3]).strip().replace("\\", "/")
    span = start + match.start(1), start + match.end(1)
    return Include(name, bool(match[3]), directive.line, span, whole, conditional)


def _guard(found: list[Directive]) -> Directive | None:
    """Returns the `#ifndef` of the file's include guard, if it has one."""
    found = [each for each in found if each.name != "pragma"]
    depths = accumulate((each.name in OPENERS) - (each.name == "endif") for each in found[:-1])
    if len(found) < 3 or found[1].name != "define" or not all(depths):
        return None
    negated = _NEGATED.match(found[0].rest) if found[0].name == "if" else None
    tested = [negated[1]] if negated else _WORD.findall(found[0].rest)[:1] if found[0].name == "ifndef" else None
    return found[0] if tested == _WORD.findall(found[1].rest)[:1] else None
