"""A Java file's code as a flat list of operations, in the order of evaluation.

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
    READ: Final = 1
    WRITE: Final = 2
    UPDATE: Final = READ | WRITE
    QUALIFIER: Final = READ | 4  # before a dot, where a name may also be a type or a package


class _Operation(Struct, array_like=True, gc=False, tag_field="operation"):
    pass


class Declare(_Operation, tag=0):
    """A local class comes into scope."""

    declared: ClassDecl


class EnterClass(_Operation, tag=1):
    index: int  # in the facts' classes
    writes_base_arguments: bool  # False where they are inferred, as in `new Base<>() {}`


class EnterMethod(_Operation, tag=2):
    index: int  # in the facts' functions
    position: int  # in its class's methods


class Leave(_Operation, tag=3):
    """The end of the innermost class or method."""


class Written(_Operation, tag=4):
    """A written type. With a `kind`, it couples to the classes that it names."""

    type: str
    line: int
    kind: UseKind | None = None


class Name(_Operation, tag=5):
    """A simple name that is no local variable of this class."""

    name: str
    line: int
    access: int
    captured: int = -1  # the slot of an outer local of that name, which a field of the `depth` inner classes would hide
    depth: int = 0


class Select(_Operation, tag=6):
    receiver: int
    name: str
    line: int
    access: int


class Self(_Operation, tag=7):
    """`this` or `super`, after the name of a class or not."""

    is_super: bool
    qualifier: str = ""


class Call(_Operation, tag=8):
    receiver: int
    name: str  # "this" and "super" call constructors
    arguments: list[int]
    line: int
    expected: int
    type_arguments: list[str] = []


class New(_Operation, tag=9):
    type: str
    arguments: list[int]
    line: int
    expected: int
    outer: int = NO_RECEIVER
    anonymous: ClassDecl | None = None
    is_call: bool = True  # False for an enum constant


class MethodReference(_Operation, tag=10):
    receiver: int
    name: str
    line: int
    expected: int
    on_type: bool = False  # the receiver can only be a type


class Lambda(_Operation, tag=11):
    """Its body is the operations up to `end`. They wait for its parameters' types, unless those are written."""

    expected: int
    parameters: list[int] = []
    is_typed: bool = True
    results: list[int] = []
    end: int = 0
    fits_void: bool = True
    fits_value: bool = True


class Parameter(_Operation, tag=12):
    """A slot that its lambda fills."""


class Choice(_Operation, tag=13):
    """The value of a `?:` or a `switch`."""

    arms: list[int]


class Arithmetic(_Operation, tag=14):
    left: int
    right: int
    is_plus: bool = False


class Element(_Operation, tag=15):
    """Of an array or an `Iterable`."""

    container: int


class Component(_Operation, tag=16):
    """Of a record, in a pattern."""

    record: int
    position: int


class CaseLabel(_Operation, tag=17):
    selector: int
    name: str
    line: int


Operation = (
    Declare
    | EnterClass
    | EnterMethod
    | Leave
    | Written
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
    """A file's facts, still without uses and bases, and the operations that will yield those."""

    facts: FileFacts
    operations: list[Operation] = []
