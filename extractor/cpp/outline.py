"""What is known of one file before the files are joined. This is what workers return and the cache keeps."""

from enum import IntEnum
from typing import Final

from msgspec import Struct

from extractor.facts import ClassFacts, FileFacts, FunctionFacts, UseKind

ELSEWHERE: Final = "?"  # the path of a class that is to be found by its name, having only been declared


class Sort(IntEnum):
    CLASS = 0
    ALIAS = 1
    FUNCTION = 2
    CONSTRUCTOR = 3
    VARIABLE = 4
    CONSTANT = 5  # of a library's enum
    OTHER = 6  # any other enum or constant, a template's parameter


class Target(Struct, array_like=True, frozen=True, cache_hash=True, gc=False):
    """The declaration that the compiler bound a name to. Every instance of a template is where the template is."""

    sort: Sort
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
        return f"{self.scope}::{self.name}" if self.scope else self.name


class Written(Struct, array_like=True, frozen=True, gc=False):
    """An expression or a type as it is written, for binding by name where the compiler could not.

    `list.at(0)->show()` has the types ("QList", "Panel") if `list` is a local, and the path (".at", "->show").
    With no types the path starts with a name to look up: ("list", ".at", "->show").
    """

    types: tuple[str, ...] = ()
    is_pointer: bool = False
    path: tuple[str, ...] = ()


class Role(IntEnum):
    """Where a constructor's call stands."""

    PLAIN = 0
    INITIALIZER = 1  # in a constructor's list, where the name may be a field's
    LOCAL = 2  # it builds a local variable, which may be a scoped lock
    FIRST_STATEMENT = 3

    @property
    def is_local(self) -> bool:
        return self >= Role.LOCAL


class Reference(Struct, array_like=True, frozen=True, gc=False):
    kind: UseKind
    target: Target | None = None
    written: Written | None = None  # with a target, the stream that a call works on
    arity: int = -1  # -1 with no parentheses
    role: Role = Role.PLAIN
    has_braces: bool = False  # which fill a class with no constructor, and call nothing

    @property
    def is_plain_variable(self) -> bool:
        """Whether it is the construction in `Point corner;`."""
        return self.arity < 0


References = list[tuple[Reference, list[int]]]  # each with its lines


class Variable(Struct, array_like=True, gc=False):
    name: str  # qualified, for a global
    line: int
    type: Written
    is_static: bool


class ClassOutline(Struct, array_like=True, gc=False):
    facts: ClassFacts  # with no bases, friends or uses, and keys that are unique in the file
    is_specialization: bool
    places: list[tuple[int, str]]  # the lines and names by which the compiler may know it
    bases: list[tuple[Reference, int]]  # with the depth of a library's class
    friends: list[Reference]
    fields: list[Variable]
    references: References


class FunctionOutline(Struct, array_like=True, gc=False):
    facts: FunctionFacts  # with an owner only if it is written in its class, and with no uses
    scope: str  # the namespace or class that it is written in
    qualifier: str  # as in `void qualifier::name()`
    declaration: Target | None  # its first
    arity: tuple[int, int]  # the fewest and the most arguments that it takes
    result: Written
    references: References
    lifetimes: dict[int, int]  # the line where a local object is built, and the last of its block
    exits: list[tuple[int, int]]  # the lines of the blocks that end in a jump, the inner before the outer


class FileOutline(Struct, array_like=True, gc=False):
    facts: FileFacts  # with no classes, functions, imports or uses
    classes: list[ClassOutline] = []
    functions: list[FunctionOutline] = []
    variables: list[Variable] = []
    aliases: list[tuple[str, Written]] = []
    references: list[tuple[str, str, References]] = []  # by namespace, and by the class of a static field's definition
    includes: dict[int, bool] = {}  # the line of each that is not under `#if 0`, and whether it is compiled
    branching_fields: list[int] = []  # the lines of those that hold a lambda with decisions, which are in no method


class MacroClass(Struct):
    """A class whose definition starts in a library's macro."""

    keyword: str
    name: str
    bases: list[str]  # those that the macro's use gives
    places: list[tuple[int, int]]  # the start and the end of that use, the class's name, and the class's end


class Bindings(Struct):
    """What the compiler made of one file. Positions are lines and byte columns."""

    names: dict[tuple[int, int, str], Target] = {}
    constructors: dict[tuple[int, int], Target] = {}
    operators: dict[tuple[int, int], Target] = {}
    functions: dict[tuple[int, str], list[Target]] = {}  # by line and `short_name`
    bases: dict[tuple[int, int], Target] = {}  # by where each one's type starts
    depths: dict[str, int] = {}  # of bases from libraries
    macros: list[tuple[int, str, int]] = []  # the line of each use of a macro, and where it is defined
    library_macros: set[str] = set()  # those that it uses and that take arguments
    macro_classes: list[MacroClass] = []
    skipped: list[tuple[int, int]] = []
    syntax_error: str = ""


def is_operator(name: str) -> bool:
    return name.startswith("operator") and not name.isidentifier()


def short_name(name: str) -> str:
    """A function's name as far as the compiler and the text are sure to spell it alike."""
    return "operator" if is_operator(name) else name
