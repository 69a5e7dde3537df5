"""A ctypes binding of the part of libclang's C interface that is used here.

`clang.cindex` wraps each cursor in several Python objects and checks each result, at ten times the cost of the call.
"""

import os
from collections.abc import Callable
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_int, c_uint, c_void_p
from pathlib import Path
from typing import Any, Final, NamedTuple, cast

from clang.cindex import conf


class Cursor(Structure):
    """libclang's CXCursor: a node of the syntax tree."""

    _fields_ = (("kind", c_int), ("extra", c_int), ("node", c_void_p), ("_b", c_void_p), ("unit", c_void_p))


class Type(Structure):
    """libclang's CXType: the type of a declaration or an expression."""

    _fields_ = (("kind", c_int), ("_a", c_void_p), ("_b", c_void_p))


class Location(Structure):
    """libclang's CXSourceLocation: a position in a source file."""

    _fields_ = (("_a", c_void_p), ("_b", c_void_p), ("_c", c_uint))


class _Range(Structure):
    _fields_ = (("_a", c_void_p), ("_b", c_void_p), ("_c", c_uint), ("_d", c_uint))


class _Ranges(Structure):
    _fields_ = (("count", c_uint), ("ranges", POINTER(_Range)))


class _String(Structure):
    _fields_ = (("_a", c_void_p), ("_b", c_uint))


class Kind:
    """Values of CXCursorKind."""

    STRUCT, UNION, CLASS, ENUM, FIELD, ENUM_CONSTANT, FUNCTION, VARIABLE, PARAMETER = range(2, 11)
    TYPEDEF, METHOD, NAMESPACE, LINKAGE, CONSTRUCTOR, DESTRUCTOR, CONVERSION = range(20, 27)
    FUNCTION_TEMPLATE, CLASS_TEMPLATE, PARTIAL_SPECIALIZATION = range(30, 33)
    TYPE_REF, BASE, TEMPLATE_REF, NAMESPACE_REF, MEMBER_REF, LABEL_REF, OVERLOADS_REF, VARIABLE_REF = range(43, 51)
    UNEXPOSED, ALIAS, NAME_EXPRESSION, MEMBER_EXPRESSION, CALL, ALIAS_TEMPLATE = 1, 36, 101, 102, 103, 601
    PREPROCESSING: Final = range(500, 504)
    MACRO_USE = 502


STOP, CONTINUE, RECURSE = range(3)  # what a visitor answers

_ERROR = 3

_Visitor = CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)
_InclusionVisitor = CFUNCTYPE(None, c_void_p, c_void_p, c_uint, c_void_p)
_library = CDLL(conf.get_filename())


def function(name: str, result: type | None, *parameters: type) -> Callable[..., Any]:
    """Returns the libclang function `clang_<name>`, with its result and parameter types declared."""
    found: Any = getattr(_library, f"clang_{name}")
    found.restype = result
    if not all(issubclass(each, Structure) for each in parameters):  # ctypes passes structures faster unchecked
        found.argtypes = parameters
    return cast(Callable[..., Any], found)


_get_text = function("getCString", c_char_p, _String)
_dispose_text = function("disposeString", None, _String)


def _text_function(name: str, parameter: type, errors: str = "replace") -> Callable[[Any], str]:
    call = function(name, _String, parameter)

    def text(argument: object) -> str:
        string = call(argument)
        value: bytes = _get_text(string) or b""
        _dispose_text(string)
        return value.decode(errors=errors)

    return text


spelling = _text_function("getCursorSpelling", Cursor)
display_name = _text_function("getCursorDisplayName", Cursor)
symbol = _text_function("getCursorUSR", Cursor)
file_name = _text_function("getFileName", c_void_p, "surrogateescape")
referenced = function("getCursorReferenced", Cursor, Cursor)
first_declaration = function("getCanonicalCursor", Cursor, Cursor)
definition = function("getCursorDefinition", Cursor, Cursor)
parent = function("getCursorSemanticParent", Cursor, Cursor)
template_of = function("getSpecializedCursorTemplate", Cursor, Cursor)
templated_kind = function("getTemplateCursorKind", c_int, Cursor)
overload = function("getOverloadedDecl", Cursor, Cursor, c_uint)
overload_count = function("getNumOverloadedDecls", c_uint, Cursor)
is_declaration = function("isDeclaration", c_uint, c_int)
is_invalid = function("isInvalidDeclaration", c_uint, Cursor)
is_inline_namespace = function("Cursor_isInlineNamespace", c_uint, Cursor)
is_const_method = function("CXXMethod_isConst", c_uint, Cursor)
is_defaulted = function("CXXMethod_isDefaulted", c_uint, Cursor)
is_definition = function("isCursorDefinition", c_uint, Cursor)
takes_arguments = function("Cursor_isMacroFunctionLike", c_uint, Cursor)
location = function("getCursorLocation", Location, Cursor)
type_of = function("getCursorType", Type, Cursor)
canonical_type = function("getCanonicalType", Type, Type)
pointee = function("getPointeeType", Type, Type)
element = function("getArrayElementType", Type, Type)
result_type = function("getResultType", Type, Type)
parameter_count = function("getNumArgTypes", c_int, Type)
parameter_type = function("getArgType", Type, Type, c_uint)
argument_count = function("Type_getNumTemplateArguments", c_int, Type)
argument_type = function("Type_getTemplateArgumentAsType", Type, Type, c_uint)
type_declaration = function("getTypeDeclaration", Cursor, Type)
reference_qualifier = function("Type_getCXXRefQualifier", c_int, Type)
is_volatile = function("isVolatileQualifiedType", c_uint, Type)

_file_location = function("getFileLocation", None)  # takes a location and `_POSITION`
_visit_children = function("visitChildren", c_uint, Cursor, _Visitor, c_void_p)
_save = function("saveTranslationUnit", c_int, c_void_p, c_char_p, c_uint)
_root = function("getTranslationUnitCursor", Cursor, c_void_p)
_inclusions = function("getInclusions", None, c_void_p, _InclusionVisitor, c_void_p)
_skipped = function("getSkippedRanges", POINTER(_Ranges), c_void_p, c_void_p)
_extent = function("getCursorExtent", _Range, Cursor)
_range_start = function("getRangeStart", Location, _Range)
_range_end = function("getRangeEnd", Location, _Range)
_diagnostic_count = function("getNumDiagnostics", c_uint, c_void_p)
_diagnostic = function("getDiagnostic", c_void_p, c_void_p, c_uint)
_child_diagnostics = function("getChildDiagnostics", c_void_p, c_void_p)
_set_size = function("getNumDiagnosticsInSet", c_uint, c_void_p)
_diagnostic_in_set = function("getDiagnosticInSet", c_void_p, c_void_p, c_uint)
_severity = function("getDiagnosticSeverity", c_int, c_void_p)
_diagnostic_location = function("getDiagnosticLocation", Location, c_void_p)
_diagnostic_category = _text_function("getDiagnosticCategoryText", c_void_p)
_diagnostic_text = _text_function("getDiagnosticSpelling", c_void_p)
_dispose_ranges = function("disposeSourceRangeList", None, POINTER(_Ranges))

_file, _line, _column = c_void_p(), c_uint(), c_uint()
_POSITION = byref(_file), byref(_line), byref(_column), None


def position(place: Location) -> tuple[int, int, int]:
    """Returns the file handle (0 for none), line and column of a token, or of the macro use that produced it."""
    _file_location(place, *_POSITION)
    return _file.value or 0, _line.value, _column.value


def extent(cursor: Cursor) -> tuple[tuple[int, int, int], tuple[int, int, int]]:
    """Returns the positions of a cursor's start and of the first character after it."""
    span = _extent(cursor)
    return position(_range_start(span)), position(_range_end(span))


def visit(cursor: Cursor, visitor: Callable[[Cursor], int]) -> None:
    """Calls `visitor` for each child of a cursor, and raises any exception from it, which ctypes would only print.

    The visitor's result tells libclang whether to stop, to continue, or to visit that child's children too.
    """
    errors: list[Exception] = []

    def call(child: Cursor, _parent: Cursor, _data: object) -> int:
        try:
            return visitor(child)
        except Exception as error:
            errors.append(error)
            return STOP

    _visit_children(cursor, _Visitor(call), None)
    if errors:
        raise errors[0]


def children(cursor: Cursor) -> list[Cursor]:
    """Returns the direct children of a cursor."""
    found: list[Cursor] = []

    def keep(child: Cursor) -> int:
        found.append(child)
        return CONTINUE

    visit(cursor, keep)
    return found


class Diagnostic(NamedTuple):
    """An error that the compiler reported."""

    file: int
    line: int
    is_syntax: bool
    text: str
    notes: list[str]  # why no function fits a call
    noted_in: set[str]  # the files that its notes point to: of candidates, or of an earlier definition


class ClangTranslationUnit:
    """A parsed translation unit in libclang."""

    def __init__(self, handle: int) -> None:
        self._unit = handle

    @property
    def root(self) -> Cursor:
        """Returns the root cursor of the syntax tree."""
        cursor: Cursor = _root(self._unit)
        return cursor

    def save(self, file: Path) -> bool:
        """Writes this translation unit to `file` as a precompiled header, and returns whether that succeeded."""
        return not _save(self._unit, os.fsencode(file), 0)

    def files(self) -> dict[int, str]:
        """Returns the handle and name of each file that was read, in order."""
        found: list[int] = []
        _inclusions(self._unit, _InclusionVisitor(lambda file, *_: found.append(file)), None)
        return {file: file_name(file) for file in found if file}

    def skipped(self, file: int) -> list[tuple[int, int]]:
        """Returns the line ranges that the preprocessor skipped when it first read `file`."""
        found = _skipped(self._unit, file)
        ranges = found.contents.ranges[: found.contents.count]
        lines = [(position(_range_start(each))[1], position(_range_end(each))[1]) for each in ranges]
        _dispose_ranges(found)
        return lines

    def errors(self) -> list[Diagnostic]:
        """Returns the compiler's errors, without its warnings."""
        diagnostics = (_diagnostic(self._unit, index) for index in range(_diagnostic_count(self._unit)))
        return [
            Diagnostic(
                *position(_diagnostic_location(each))[:2],
                _diagnostic_category(each) == "Parse Issue",
                text := _diagnostic_text(each),
                list(map(_diagnostic_text, _notes(each))) if text.startswith("no matching") else [],
                set(map(file_name, {position(_diagnostic_location(note))[0] for note in _notes(each)})),
            )
            for each in diagnostics
            if _severity(each) >= _ERROR
        ]


def _notes(diagnostic: int) -> list[int]:
    notes = _child_diagnostics(diagnostic)
    return [_diagnostic_in_set(notes, index) for index in range(_set_size(notes))] if notes else []
