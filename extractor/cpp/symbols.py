"""What the first pass leaves for `bodies/`: the names that each file declares, and how to preprocess it again.

Symbols have no line numbers, so an edit inside a function changes nothing for the files that use it.
Each type is its tokens as written, joined by spaces.
"""

from msgspec import Struct

from extractor.cpp.outline import Preprocessing, TypeName


class VariableSymbol(Struct, array_like=True, gc=False):
    """A field, or a global variable with its qualified name."""

    name: str
    type: str
    is_static: bool


class FunctionSymbol(Struct, array_like=True, gc=False):
    """A method, or a free function with its qualified name."""

    name: str
    member: str  # as in facts.py
    result: str
    arity: tuple[int, int]  # the fewest and the most arguments that it takes
    is_static: bool


class ClassSymbol(Struct, array_like=True, gc=False):
    """A class with its own members."""

    key: str
    name: str
    bases: list[str]  # the key of a class of the tree, or else a name
    has_unknown_base: bool
    is_guard: bool  # it holds a lock for as long as it lives
    fields: list[VariableSymbol]
    methods: list[FunctionSymbol]


class FileSymbols(Struct, array_like=True, gc=False):
    """All that one file declares."""

    classes: list[ClassSymbol] = []
    functions: list[FunctionSymbol] = []
    variables: list[VariableSymbol] = []
    type_names: list[TypeName] = []


class FileDetails(Struct, array_like=True, gc=False):
    """A file's text and symbols, with the measured files that it includes."""

    text: str
    preprocessing: Preprocessing
    includes: list[str]
    symbols: FileSymbols
