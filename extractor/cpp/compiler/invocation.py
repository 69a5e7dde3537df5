"""Runs libclang on a header or a source file, passes the translation unit to a callback, and then frees it."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_int, c_uint, c_void_p, sizeof
from pathlib import Path
from typing import Any, TypeVar

from extractor.cpp.compiler.libclang import ClangTranslationUnit, Cursor, function
from extractor.discovery.text import RefusedFileError

Result = TypeVar("Result")

_RECORD_PREPROCESSING, _INCOMPLETE, _FOR_SAVING, _SKIP_BODIES, _KEEP_GOING = 0x1, 0x2, 0x10, 0x40, 0x200
_OPTIONS = _RECORD_PREPROCESSING | _INCOMPLETE | _KEEP_GOING
_SKIP_BODIES_IN_SYSTEM_HEADERS = 0x10  # CXIndexOpt_SkipParsedBodiesInSession, in a session of one parse
_FAILURE = "libclang could not parse it"


class _Declaration(Structure):
    """The start of CXIdxDeclInfo."""

    _fields_ = (("_entity", c_void_p), ("cursor", Cursor))


_OnDiagnostics = CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
_OnDeclaration = CFUNCTYPE(None, c_void_p, POINTER(_Declaration))


class _Callbacks(Structure):
    _fields_ = (
        ("_abort", c_void_p),
        ("diagnostics", _OnDiagnostics),
        ("_files", c_void_p * 4),
        ("declaration", _OnDeclaration),
    )


_SOURCE = c_char_p, c_void_p, c_int, c_void_p, c_uint
_create_index = function("createIndex", c_void_p, c_int, c_int)
_create_action = function("IndexAction_create", c_void_p, c_void_p)
_parse = function("parseTranslationUnit", c_void_p, c_void_p, *_SOURCE, c_uint)
_index = function("indexSourceFile", c_int, *[c_void_p] * 3, c_uint, c_uint, *_SOURCE, c_void_p, c_uint)
_dispose_unit = function("disposeTranslationUnit", None, c_void_p)
_dispose_action = function("IndexAction_dispose", None, c_void_p)
_dispose_index = function("disposeIndex", None, c_void_p)


def _source(main: Path, arguments: Sequence[str]) -> tuple[object, ...]:
    words = (c_char_p * len(arguments))(*map(os.fsencode, arguments))
    return os.fsencode(main), words, len(words), None, 0


def parse_header(main: Path, arguments: Sequence[str], read: Callable[[ClangTranslationUnit], Result]) -> Result:
    """Parses a header without function bodies, so that it can be precompiled, and returns the result of `read`.

    Raises a RefusedFileError if libclang cannot parse it at all.
    """
    with ExitStack() as stack:
        stack.callback(_dispose_index, index := _create_index(True, False))
        unit = _parse(index, *_source(main, arguments), _OPTIONS | _FOR_SAVING | _SKIP_BODIES)
        if not unit:
            raise RefusedFileError(_FAILURE)
        stack.callback(_dispose_unit, unit)
        return read(ClangTranslationUnit(unit))


def parse_source(main: Path, arguments: Sequence[str], read: Callable[[ClangTranslationUnit], Result]) -> Result:
    """Parses a file with libclang, skipping function bodies in system headers, and returns the result of `read`.

    Raises a RefusedFileError if libclang fails, or if `main` declares nothing. Only libclang's indexer can skip just
    those bodies. The translation unit that it returns points to callbacks that are gone, and crashes when it next loads
    a declaration from a precompiled header. So `read` is called on it in the last of those callbacks.
    """
    handle = 0
    results: list[Result] = []
    errors: list[Exception] = []

    def on_declaration(_: object, declaration: Any) -> None:
        nonlocal handle
        handle = handle or declaration.contents.cursor.unit

    def on_diagnostics(*_: object) -> None:
        try:
            results.extend([read(ClangTranslationUnit(handle))] if handle else [])
        except Exception as error:  # ctypes would only print it
            errors.append(error)

    callbacks = _Callbacks(diagnostics=_OnDiagnostics(on_diagnostics), declaration=_OnDeclaration(on_declaration))
    with ExitStack() as stack:
        stack.callback(_dispose_index, index := _create_index(True, False))
        stack.callback(_dispose_action, action := _create_action(index))
        stack.callback(_dispose_unit, unit := c_void_p())
        indexing = action, None, byref(callbacks), sizeof(callbacks), _SKIP_BODIES_IN_SYSTEM_HEADERS
        _index(*indexing, *_source(main, arguments), byref(unit), _OPTIONS)
    if not results:
        raise errors[0] if errors else RefusedFileError(_FAILURE)
    return results[0]
