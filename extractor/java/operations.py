"""The intermediate form of a Java file: a flat list of operations, in evaluation order.

Each operation has a *slot*, which holds its value's type once it is bound, and refers to others by their slots. A local
variable is the slot of its type, so scopes of locals end here. The first slots stand for types that need no binding.
"""

from typing import Final

from msgspec import Struct

from extractor.facts import FileFacts, UseKind
from extractor.java.declarations import ClassDecl

FIXED_TYPES: Final = (
    None,
    "boolean",
    "byte",
    "short",
    "char",
    "int",
    "long",
    "float",
    "double",
    "void",
    "null",
    "String",
)
UNKNOWN, BOOLEAN, BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE, VOID, NULL, STRING = range(len(FIXED_TYPES))
FIRST_SLOT: Final = len(FIXED_TYPES)

NO_RECEIVER: Final = -1
# As an `expected` type: the value is an argument or a lambda's result, so what is expected of it is known only later.
DEFERRED: Final = -1


class Access:
    """Bit flags for how an expression uses a name."""

    READ: Final = 1
    WRITE: Final = 2
    UPDATE: Final = READ | WRITE
    QUALIFIER: Final = READ | 4  # before a dot, where a name may also be a type or a package


class _Operation(Struct, array_like=True, gc=False, tag_field="operation"):
    pass


class Declare(_Operation, tag=0):
    """An operation that brings a local class into scope."""

    declared: ClassDecl


class EnterClass(_Operation, tag=1):
    """An operation that starts the code of a class."""

    index: int  # in the facts' classes
    writes_base_arguments: bool  # False where they are inferred, as in `new Base<>() {}`


class EnterMethod(_Operation, tag=2):
    """An operation that starts the code of a method."""

    index: int  # in the facts' functions
    position: int  # in its class's methods


class Leave(_Operation, tag=3):
    """An operation that ends the innermost class or method."""


class TypeReference(_Operation, tag=4):
    """A type that appears in the source. With a `kind`, it counts as a use of the classes that it names."""

    type: str
    line: int
    kind: UseKind | None = None


class Name(_Operation, tag=5):
    """A simple name that is not a local variable of the current class."""

    name: str
    line: int
    access: int
    captured: int = -1  # the slot of an outer local of that name, which a field of the `depth` inner classes would hide
    depth: int = 0


class Select(_Operation, tag=6):
    """A name after a dot: a field, a nested class or part of a package name."""

    receiver: int
    name: str
    line: int
    access: int


class Self(_Operation, tag=7):
    """The expression `this` or `super`, optionally qualified with a class name."""

    is_super: bool
    qualifier: str = ""


class Call(_Operation, tag=8):
    """A method call, or a `this(...)` or `super(...)` constructor call."""

    receiver: int
    name: str  # "this" and "super" call constructors
    arguments: list[int]
    line: int
    expected: int
    type_arguments: list[str] = []


class New(_Operation, tag=9):
    """An object creation with `new`, or an enum constant."""

    type: str
    arguments: list[int]
    line: int
    expected: int
    outer: int = NO_RECEIVER
    anonymous: ClassDecl | None = None
    is_call: bool = True  # False for an enum constant


class MethodReference(_Operation, tag=10):
    """A method reference, such as `String::length`."""

    receiver: int
    name: str
    line: int
    expected: int
    on_type: bool = False  # the receiver can only be a type


class Lambda(_Operation, tag=11):
    """A lambda, whose body is the operations up to `end`. The body is bound once the parameter types are known."""

    expected: int
    parameters: list[int] = []
    is_typed: bool = True
    results: list[int] = []
    end: int = 0
    fits_void: bool = True
    fits_value: bool = True


class Parameter(_Operation, tag=12):
    """A lambda parameter with no declared type. It gets one when the lambda's target type is known."""


class Choice(_Operation, tag=13):
    """The value of a `?:` or a `switch` expression: one of several arms."""

    arms: list[int]


class Arithmetic(_Operation, tag=14):
    """An arithmetic operation or a string concatenation."""

    left: int
    right: int
    is_plus: bool = False


class Element(_Operation, tag=15):
    """An element of an array or an `Iterable`."""

    container: int


class Component(_Operation, tag=16):
    """A component of a record, in a record pattern."""

    record: int
    position: int


class CaseLabel(_Operation, tag=17):
    """A `case` label that is a simple name."""

    selector: int
    name: str
    line: int


Operation = (
    Declare
    | EnterClass
    | EnterMethod
    | Leave
    | TypeReference
    | Name
    | Select
    | Self
    | Call
    | New
    | MethodReference
    | Lambda
    | Parameter
    | Choice
    | Arithmetic
    | Element
    | Component
    | CaseLabel
)


class Body(Struct, array_like=True, gc=False):
    """A file's facts, without uses and bases, and the operations from which binding derives those."""

    facts: FileFacts
    operations: list[Operation] = []


class BodyFacts(Struct, array_like=True, gc=False):
    """The start of an encoded `Body`, which can be decoded without its operations."""

    facts: FileFacts


def add_key_suffix(facts: FileFacts, suffix: str) -> None:
    """Adds a suffix to the keys of a file's classes, to tell them from classes of the same name in other files."""
    for each in facts.classes:
        each.key += suffix
        each.outer += suffix if each.outer else ""
    for function in facts.functions:
        function.owner += suffix
