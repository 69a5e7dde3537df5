"""The outline of a file: what is known before files are joined. Workers return outlines, and the cache stores them."""

from enum import IntEnum
from typing import Final, NamedTuple

from msgspec import Struct, field

from extractor.facts import ClassFacts, FileFacts, FunctionFacts, UseKind

FIND_BY_NAME: Final = "?"  # the path of a forward-declared class, which must be found by name


class DeclarationKind(IntEnum):
    """What a name refers to, such as a class, a function or a variable."""

    CLASS = 0
    ALIAS = 1
    FUNCTION = 2
    CONSTRUCTOR = 3
    VARIABLE = 4
    CONSTANT = 5  # of a library's enum
    OTHER = 6  # any other enum or constant, a template's parameter


class Target(Struct, array_like=True, frozen=True, cache_hash=True, gc=False):
    """The declaration that the compiler bound a name to. A template instance has the location of its template."""

    kind: DeclarationKind
    name: str
    scope: str = ""
    path: str = ""  # "" outside the tree
    line: int = 0
    owner: "Target | None" = None  # a member's class
    signature: str = ""  # a function's name with its parameters and qualifiers
    symbol: str = ""  # the same for all declarations of a free function of the tree
    arity: int = 0
    is_volatile: bool = False
    is_implicit: bool = False  # a member that the compiler declared
    classes: "tuple[Target, ...]" = ()  # those that an alias names, the outermost first

    @property
    def qualified(self) -> str:
        """Returns the name qualified with its scope."""
        return f"{self.scope}::{self.name}" if self.scope else self.name


class NamePath(Struct, array_like=True, frozen=True, gc=False):
    """An expression or a type described by its names, so that it can be bound by name if the compiler could not bind
    it.

    `list.at(0)->show()` has the types ("QList", "Panel") if `list` is a local, and the path (".at", "->show").
    With no types the path starts with a name to look up: ("list", ".at", "->show").
    """

    types: tuple[str, ...] = ()
    is_pointer: bool = False
    path: tuple[str, ...] = ()


class CallContext(IntEnum):
    """The context in which a constructor is called."""

    PLAIN = 0
    INITIALIZER = 1  # in a member initializer list, where the name may be a field's
    LOCAL = 2  # it builds a local variable, which may be a scoped lock
    FIRST_STATEMENT = 3

    @property
    def is_local(self) -> bool:
        """Returns whether the call constructs a local variable."""
        return self >= CallContext.LOCAL


class Reference(Struct, array_like=True, frozen=True, gc=False):
    """One mention of a class, function or variable: with the compiler's `target`, or else only as `written`."""

    kind: UseKind
    target: Target | None = None
    written: NamePath | None = None  # with a target, the stream that a call works on
    arity: int = -1  # -1 with no parentheses
    role: CallContext = CallContext.PLAIN
    has_braces: bool = False  # braces initialize a class that has no constructor without any call

    @property
    def is_plain_variable(self) -> bool:
        """Returns whether this constructs a variable that has no initializer, as in `Point corner;`."""
        return self.arity < 0


References = list[tuple[Reference, list[int]]]  # each with its lines


class Variable(Struct, array_like=True, gc=False):
    """A field or a global variable, with its declared type."""

    name: str  # qualified, for a global
    line: int
    type: NamePath
    is_static: bool
    spelling: str  # of its type


class TypeName(Struct, array_like=True, gc=False):
    """An alias or an enum, with its qualified name. The name of an anonymous enum ends in `::`."""

    name: str
    spelling: str  # of the type that an alias stands for
    constants: list[str] | None = None  # None for an alias


class Macro(NamedTuple):
    """A macro definition. An object-like macro has None as its `parameters`."""

    name: str
    parameters: tuple[str, ...] | None
    is_variadic: bool
    body: tuple[str, ...]


class MacroClass(Struct):
    """A class whose definition starts in a library's macro."""

    keyword: str
    name: str
    bases: list[str]  # those that the macro's use gives
    places: list[tuple[int, int]]  # the start and the end of that use, the class's name, and the class's end


class Preprocessing(Struct, array_like=True, gc=False):
    """What is needed to preprocess a file again, without the compiler or any other file."""

    is_cpp: bool = True
    skipped: list[tuple[int, int]] = []
    macro_classes: list[MacroClass] = []
    macros: dict[str, list[tuple[int, Macro | None]]] = {}  # the meanings of each macro used, with their first lines

    def macro_before(self, line: int, name: str) -> Macro | None:
        """Returns what a macro means just before a line, or None if it is not defined there."""
        if name not in self.macros:
            return None
        return next((macro for first, macro in reversed(self.macros[name]) if first <= line), None)


class ClassOutline(Struct, array_like=True, gc=False):
    """A class as seen from its own file, before its bases and references are resolved."""

    facts: ClassFacts  # with no bases, friends or uses, and keys that are unique in the file
    is_specialization: bool
    places: list[tuple[int, str]]  # the lines and names by which the compiler may know it
    bases: list[tuple[Reference, int]]  # with the depth of a library's class
    friends: list[Reference]
    fields: list[Variable]
    references: References


class FunctionOutline(Struct, array_like=True, gc=False):
    """A function as seen from its own file, before its owner and references are resolved."""

    facts: FunctionFacts  # with an owner only if it is written in its class, and with no uses
    scope: str  # the namespace or class that it is written in
    qualifier: str  # as in `void qualifier::name()`
    declaration: Target | None  # its first declaration
    arity: tuple[int, int]  # the fewest and the most arguments that it takes
    result: NamePath
    references: References
    lifetimes: dict[int, int]  # from the line that constructs a local object to the last line of its block
    exits: list[tuple[int, int]]  # the lines of the blocks that end in a jump, the inner before the outer
    result_spelling: str


class FileOutline(Struct, array_like=True, gc=False):
    """The classes, functions, variables and references of one file, before they are resolved across files."""

    facts: FileFacts  # with no classes, functions, imports or uses
    classes: list[ClassOutline] = []
    functions: list[FunctionOutline] = []
    variables: list[Variable] = []
    aliases: list[tuple[str, NamePath]] = []
    references: list[tuple[str, str, References]] = []  # by namespace, and by the class of a static field's definition
    includes: dict[int, bool] = {}  # the line of each include outside `#if 0`, and whether it is compiled
    branching_fields: list[int] = []  # the lines of fields that hold a lambda with decisions, which count for no method
    type_names: list[TypeName] = []
    preprocessing: Preprocessing = field(default_factory=Preprocessing)


class Bindings(Struct):
    """The declarations that libclang resolved the names of one file to. Positions are lines and byte columns."""

    names: dict[tuple[int, int, str], Target] = {}
    constructors: dict[tuple[int, int], Target] = {}
    operators: dict[tuple[int, int], Target] = {}
    functions: dict[tuple[int, str], list[Target]] = {}  # by line and `short_name`
    bases: dict[tuple[int, int], Target] = {}  # by where each one's type starts
    depths: dict[str, int] = {}  # of bases from libraries
    macros: list[tuple[int, str, int]] = []  # the line of each use of a macro, and where it is defined
    library_macros: set[str] = set()  # the function-like library macros that the file uses
    macro_classes: list[MacroClass] = []
    skipped: list[tuple[int, int]] = []
    syntax_error: str = ""
    is_compiled: bool = True  # False if libclang did not see the file, whose references are then not collected


def is_operator(name: str) -> bool:
    """Returns whether a function name is an overloaded operator's, such as `operator+`."""
    return name.startswith("operator") and not name.isidentifier()


def short_name(name: str) -> str:
    """Returns "operator" for any operator, and other names unchanged. libclang may spell operators differently."""
    return "operator" if is_operator(name) else name
