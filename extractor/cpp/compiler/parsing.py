"""The tasks of a worker process: precompiling headers, and parsing a translation unit into outlines."""

import os
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import msgspec
from msgspec import Struct

from extractor.cpp.compiler import libcxx_patches
from extractor.cpp.compiler.binding_collector import BindingCollector
from extractor.cpp.compiler.invocation import parse_header, parse_source
from extractor.cpp.compiler.libclang import ClangTranslationUnit, Diagnostic
from extractor.cpp.compiler.mirror import HEADING_LINES, VIRTUAL_FOLDER, Mirror, mirror_name
from extractor.cpp.compiler.pch_safety import PchContents, SharedHeaders, with_unexplained_errors
from extractor.cpp.outline import Bindings, FileOutline
from extractor.cpp.outline_builder import RECURSION_LIMIT, outline_or_failure
from extractor.cpp.project.flags import BUILT_IN_HEADERS, CPP_LIBRARY, Flags
from extractor.cpp.project.macro_history import MacroHistory, placeholder_macros
from extractor.cpp.project.units import TranslationUnit
from extractor.discovery.text import RefusedFileError

_ATTEMPTS = 3  # at finding headers that compile together
_STACK_BYTES = 250 * 2**20  # Windows allows less than 256 MiB
_DECLARATION = "extern int faultrank_unit;\n"
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")

_mirror: Mirror
_with_constexpr: bool


@dataclass(frozen=True)
class PchTask:
    """A request to build one precompiled header."""

    name: str  # of the file to make
    flags: Flags
    libraries: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()  # of the tree
    base: str = ""  # a precompiled header that this one continues


@dataclass(frozen=True)
class ParseTask:
    """A request to parse one translation unit, with the names of the precompiled headers to use."""

    unit: TranslationUnit
    libraries: str = ""  # precompiled headers
    shared: str = ""


class ParseResult(Struct, array_like=True):
    """The outlines that parsing one translation unit gave, for the cache. It holds no compiler errors."""

    outside: list[bytes]  # the paths of the included files that are outside the tree
    files: bytes  # an encoded list of outlines, of the measured files that the unit did include
    needs_constexpr: bool = False  # if so, there are no outlines, and the unit must be parsed again


class _Bound(NamedTuple):
    outside: list[bytes]
    files: dict[str, Bindings]
    macros: MacroHistory


class _NeedsConstexprError(Exception):
    def __init__(self, outside: list[bytes]) -> None:
        self.outside = outside


def start_worker(mirror: Mirror, with_constexpr: bool) -> None:
    """Sets up a worker process for running libclang."""
    global _mirror, _with_constexpr
    _mirror, _with_constexpr = mirror, with_constexpr
    sys.setrecursionlimit(RECURSION_LIMIT)
    threading.stack_size(_STACK_BYTES)
    os.environ["LIBCLANG_NOTHREADS"] = "1"
    for name in _SEARCH_VARIABLES:
        os.environ.pop(name, None)
    os.environ["LIBCLANG_DISABLE_CRASH_RECOVERY"] = "1"  # it would print a report and leave the worker unsound


def _arguments(flags: Flags, precompiled: str, kind: str = "") -> list[str]:
    language = ("-xc++" if flags.is_cpp else "-xc") + kind
    loading = ["-include-pch", str(VIRTUAL_FOLDER / precompiled)] if precompiled else []
    lighter = libcxx_patches.folders(flags, _lacks_constexpr(flags))
    return [language, *_mirror.arguments(), *flags.arguments(lighter), *loading]


def _lacks_constexpr(flags: Flags) -> bool:
    return not _with_constexpr and libcxx_patches.has_constexpr_containers(flags)


def _needs_constexpr(flags: Flags, errors: list[Diagnostic]) -> bool:
    return _lacks_constexpr(flags) and libcxx_patches.may_need_constexpr(errors)


def _including(names: Iterable[object]) -> str:
    return "".join(f"#include <{name}>\n" for name in names)


def _files(unit: ClangTranslationUnit) -> tuple[dict[str, int], list[bytes]]:
    """Returns the handles of the tree's files that were read, and the names of the system and library headers."""
    names = unit.files()
    handles = {path: handle for handle, name in names.items() if (path := _mirror.path_of(name))}
    ours = str(_mirror.folder), str(VIRTUAL_FOLDER), str(CPP_LIBRARY), str(BUILT_IN_HEADERS)
    return handles, sorted(os.fsencode(name) for name in names.values() if not name.startswith(ours))


def _skipped(unit: ClangTranslationUnit, path: str, handle: int) -> list[tuple[int, int]]:
    ranges = unit.skipped(handle) if _mirror.project.files[path].has_choices else []
    return [(first - HEADING_LINES, last - HEADING_LINES) for first, last in ranges]


def precompile(task: PchTask) -> PchContents:
    """Builds a precompiled header, and returns a description of what it contains.

    A header of the tree is left out if it has an error that no missing header explains, as combining the headers may be
    the cause.
    """
    (_, main, contents), headers, project = pch_file_names(task.name), list(task.headers), _mirror.project

    def save(unit: ClangTranslationUnit) -> PchContents | set[str]:
        """Saves the header and returns its contents, or returns the files that have unexplained errors."""
        (handles, outside), errors = _files(unit), unit.errors()
        if _needs_constexpr(task.flags, errors):
            return PchContents(outside, needs_constexpr=True)
        paths = {handle: path for path, handle in handles.items()}
        located = [(paths.get(error.file, ""), error) for error in errors] if headers else []
        if faulty := with_unexplained_errors(project, located, headers):
            return faulty - {""}
        if not unit.save(_mirror.folder / task.name):
            raise RefusedFileError("a precompiled header could not be written")
        _mirror.fix_time(task.name)
        skipped = {path: _skipped(unit, path, each) for path, each in handles.items()}
        with_errors = sorted({path for path, error in located if not error.is_syntax})
        return PchContents(outside, headers, skipped, placeholders, with_errors)

    for _ in range(_ATTEMPTS):
        placeholders = placeholder_macros(project, TranslationUnit(task.flags, tuple(headers), ()))
        names = [*task.flags.forced * (not task.base), *task.libraries, *map(mirror_name, headers)]
        _mirror.add(main, os.fsencode("".join(f"#define {each}\n" for each in placeholders) + _including(names)))
        result = parse_header(VIRTUAL_FOLDER / main, _arguments(task.flags, task.base, "-header"), save)
        if isinstance(result, PchContents):
            _mirror.add(contents, msgspec.msgpack.encode(result))
            return result
        headers = [each for each in headers if result and result.isdisjoint(project.reached([each]))]
    return PchContents([])


def pch_file_names(name: str) -> tuple[str, str, str]:
    """Returns the names of three temporary files: a precompiled header, its main file, and its description."""
    return name, f"{name}.hpp", f"{name}.contents"


def can_load(task: PchTask) -> bool:
    """Returns whether libclang accepts a precompiled header from another run: same target, options and file times."""
    arguments = [*_arguments(task.flags, task.name), "-Xclang", "-fmodules-validate-system-headers"]
    with _mirror.unit(_DECLARATION, ()) as main:
        return parse_source(main, arguments, lambda unit: not unit.errors())


@cache
def _shared_headers(name: str, libraries: str) -> SharedHeaders:
    outside = _contents(libraries).outside if name and libraries else []
    return SharedHeaders(_mirror.project, _contents(name) if name else PchContents([]), map(os.fsdecode, outside))


def _contents(name: str) -> PchContents:
    return msgspec.msgpack.decode((_mirror.folder / pch_file_names(name)[-1]).read_bytes(), type=PchContents)


def outline_unit(task: ParseTask) -> ParseResult:
    """Parses a translation unit, and returns the outlines of its measured files.

    If it must be parsed again with `constexpr` containers, the result says so and has no outlines.
    """
    # In a thread, for its large stack: libclang recurses for each `else if` and each term of a sum.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_outline_unit, task).result()
        except _NeedsConstexprError as error:
            return ParseResult(error.outside, b"", needs_constexpr=True)


def _outline_unit(task: ParseTask) -> ParseResult:
    definitions = placeholder_macros(_mirror.project, task.unit)
    bound = None
    if _shared_headers(task.shared, task.libraries).would_help(task.unit):
        bound = _bind(task, definitions, task.shared)
    bound = bound or _bind(task, definitions, "")
    assert bound
    outlines = [_outline(path, bindings, bound.macros, task.unit.flags) for path, bindings in bound.files.items()]
    return ParseResult(bound.outside, msgspec.msgpack.encode(outlines))


def _bind(task: ParseTask, definitions: list[str], shared: str) -> _Bound | None:
    """Parses a unit and collects its bindings. Returns None if the `shared` headers may have changed the result."""
    unit, precompiled, headers = task.unit, shared or task.libraries, _shared_headers(shared, task.libraries)
    text = _DECLARATION + headers.directives_for(definitions)
    text += _including([*unit.flags.forced * (not precompiled), *map(mirror_name, unit.roots)])
    with _mirror.unit(text, unit.measured) as main:
        arguments = [f"-I{main.parent}", *_arguments(unit.flags, precompiled)]
        return parse_source(main, arguments, partial(_read, unit, headers, definitions))


def _read(
    unit: TranslationUnit, shared: SharedHeaders, definitions: list[str], parse: ClangTranslationUnit
) -> _Bound | None:
    errors = parse.errors()
    handles, outside = _files(parse)
    skipped = {path: _skipped(parse, path, each) for path, each in handles.items() if path not in shared.skipped}
    macros = MacroHistory(_mirror.project, unit, skipped | shared.skipped)
    if shared.skipped:
        included = macros.times.keys()
        has_caused = any(shared.may_have_caused(each, included, _mirror.path_of) for each in errors)
        if has_caused or shared.may_clash(included, skipped, definitions):
            return None
    if _needs_constexpr(unit.flags, errors):
        raise _NeedsConstexprError(outside)
    files = {path: Bindings(skipped=skipped[path]) for path in unit.measured if path in macros.times}
    measured = {handles[path]: bindings for path, bindings in files.items()}
    walk = BindingCollector(_mirror, measured, macros.times.keys() | skipped.keys())
    walk.collect(parse)
    # An unknown name can look like bad syntax, so syntax errors are reported only if there is no other kind.
    if all(error.is_syntax for error in errors) and shared.with_errors.isdisjoint(macros.times):
        for error in reversed(errors):
            if error.file in measured:
                measured[error.file].syntax_error = f"line {error.line - HEADING_LINES}: {error.text}"
    return None if shared.skipped and walk.targets.bound_to_unincluded_header else _Bound(outside, files, macros)


def _outline(path: str, bindings: Bindings, macros: MacroHistory, flags: Flags) -> FileOutline:
    text, lookup = _mirror.project.files[path].text, macros.lookup_for_file(path, bindings.macros)
    return outline_or_failure(path, text, bindings, lookup, flags.is_cpp)
