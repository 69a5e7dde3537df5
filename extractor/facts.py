"""The facts that a front end extracts from one file: typed, language-neutral and serialisable.

No metric is computed here.

Every token of a file lies in exactly one region (`Code`): its function's, else its innermost class's, else the file's.
A class is known by a `key` that its front end chooses and that is unique in its language; a method or field by the
key of its class and a `member` that is unique in that class. A free function or a global has the owner "".
"""

from enum import IntEnum, StrEnum
from typing import Any, Final, Literal

from msgspec import Struct, field

Language = Literal["java", "cpp"]
ParseState = Literal["ok", "partial", "failed"]
Visibility = Literal["public", "protected", "private", "default"]


class Line:
    """Bit flags that classify a source line. A blank line has none; text under `#if 0` has only INACTIVE."""

    CODE: Final = 1
    COMMENT: Final = 2
    DECLARATIVE: Final = 4
    EXECUTABLE: Final = 8
    INACTIVE: Final = 16


IS_CODE = bytes(bool(flags & Line.CODE) for flags in range(256))  # for `bytes.translate`: 1 for a line of code, or 0


class Step(StrEnum):
    """One step of control flow. `FunctionFacts.flow` is a string of these, in source order.

    The steps of a condition come before the step that opens its construct, and after an ELSE_IF or a GUARD.
    `if (a && b) return; else for (;;) break;` is RUN AND IF RETURN ELSE LOOP BREAK END END.
    """

    # These open a construct, which END closes.
    IF = "I"
    LOOP = "L"
    DO_LOOP = "D"
    SWITCH = "S"
    TRY = "T"
    TERNARY = "?"
    LAMBDA = "F"
    BLOCK = "{"  # a labelled statement, which a `break` can leave
    END = "}"
    # These start the next arm of the open construct.
    ELSE_IF = "J"
    ELSE = "E"
    CASE = "C"
    DEFAULT = "O"
    CATCH = "H"
    FINALLY = "Y"
    # A further constant or pattern of the same arm (`case 1, 2`, `case 1: case 2:`), and a pattern's guard.
    ALSO_CASE = "c"
    GUARD = "g"
    # Logical operators. RUN comes before each run of like operators: `a && b && c || d` has two.
    AND = "&"
    OR = "|"
    RUN = "("
    # Jumps. An arm that cannot fall through (`case 1 ->`) ends in BREAK, and `yield` is one.
    RETURN = "r"
    THROW = "t"
    BREAK = "b"
    CONTINUE = "n"
    GOTO = "j"
    LABELLED = "l"  # a `break` or `continue` with a label, after one OUTWARD for each construct inside its target
    OUTWARD = "<"


class UseKind(IntEnum):
    """The way in which code refers to a class or a member: a call, a read, a field's type and so on."""

    BASE = 0  # a direct base, written or implied; also listed in `ClassFacts.bases`
    FIELD_TYPE = 1  # one line per field whose type names the class
    PARAMETER_TYPE = 2  # one line per parameter whose type names the class
    TYPE = 3  # any other written type that couples: return value, local, cast, a base's type argument
    CALL = 4  # one line per call site
    READ = 5  # of a field or a global, one line per access
    WRITE = 6


class Api:
    """Bit flags for the kinds of library API that a use refers to. The lists of names are in grammars/."""

    SYSTEM: Final = 1
    IO: Final = 2
    LOCK: Final = 4
    WAIT: Final = 8
    NIO: Final = 16
    ASYNC: Final = 32
    ATOMIC: Final = 64  # a call on an atomic, or an access to a volatile field
    SLEEP: Final = 128
    THREAD: Final = 256  # by this use, the class derives from, holds or starts a thread
    REMOTE: Final = 512  # it waits for a database, a web service or a broker
    TASK: Final = 2048  # by this base or annotation, a framework runs the class's code on another thread
    STUB: Final = 4096  # set with REMOTE when a framework implements the target, such as a repository's method


class Use(Struct, array_like=True, gc=False):
    """All references of one kind from a region of code to one class, method or field, with their lines."""

    kind: UseKind
    owner: str  # the key of a measured class, or a library class's name
    member: str  # "" for a use of the class itself; for an unbound call, what the source says of it
    lines: list[int]
    api: int = 0
    bound: bool = True  # False when the target's declaration was not found


class Mark(IntEnum):
    """A kind of construct that is recorded with its line wherever it occurs."""

    TRY = 0
    CATCH = 1
    EMPTY_CATCH = 2  # recorded in addition to its CATCH
    SYNCHRONIZED_BLOCK = 3


class Code(Struct, array_like=True, gc=False):
    """The token counts, statement counts and references of one region, excluding the functions and classes in it."""

    operator_count: int = 0
    operand_count: int = 0
    # The distinct tokens, joined by NUL: one string takes a fraction of the memory of a set.
    operators: str = ""
    operands: str = ""
    semicolons: int = 0
    declarations: int = 0
    statements: int = 0
    marks: list[tuple[Mark, int]] = []  # with their lines
    uses: list[Use] = []
    names_before_parentheses: int = 0  # distinct ones; most are calls


class FunctionFacts(Struct, array_like=True, gc=False, kw_only=True):
    """A method or free function. C++ may declare one in a header and define it elsewhere: the linker joins the two."""

    name: str
    owner: str
    member: str
    line: int  # of its name; lines count from 1
    first_line: int  # with its Javadoc
    last_line: int
    visibility: Visibility = "default"
    has_body: bool = True
    is_static: bool = False
    is_constructor: bool = False  # or a destructor: not inherited
    is_synchronized: bool = False
    returns_value: bool = False
    parameters_read: int = 0
    out_parameters: int = 0
    is_linked: bool = True  # False if it is known from syntax alone, so that its uses are unknown
    flow: str = ""
    deepest_line: int = 0  # where the first of its most deeply nested constructs opens; 0 if it has none
    locked: list[tuple[int, int]] = []  # the first and last line of each region in which a lock is held
    code: Code = field(default_factory=Code)
    stable_name: str = ""  # unique in its file, and not changed by edits elsewhere; see `Entity.key`
    digest: str = ""  # of its tokens; see `Entity.digest`
    # In C++, a digest that a move into or out of its class does not change. It is "" if `digest` is that already.
    placeless_digest: str = ""


class FieldFacts(Struct, array_like=True, gc=False):
    """A field of a class."""

    member: str
    line: int
    is_static: bool = False
    is_implicitly_static: bool = False  # without the modifier: an enum's or an interface's constant


class Base(Struct, array_like=True, gc=False):
    """A direct base class or interface of a class."""

    key: str
    depth: int = 0  # the base's own depth, where it is not a measured class
    adds_depth: bool = True  # False for an interface that a Java class implements


class ClassFacts(Struct, array_like=True, gc=False, kw_only=True):
    """The facts of a class, stored with the file that defines it."""

    key: str
    name: str
    line: int
    first_line: int
    last_line: int
    outer: str = ""  # the key of the class whose text holds this one
    is_anonymous: bool = False  # it starts and ends inside lines of its outer class
    is_linked: bool = True
    bases: list[Base] = []
    friends: list[str] = []  # keys of the classes that it names as friends
    fields: list[FieldFacts] = []
    code: Code = field(default_factory=Code)
    stable_name: str = ""  # unique in its file, and not changed by edits elsewhere; see `Entity.key`


class Import(Struct, array_like=True, gc=False):
    """An import or include of I/O, network or concurrency support."""

    kind: Literal["io", "net", "concurrent"]
    name: str
    line: int


class FileFacts(Struct, array_like=True, gc=False, kw_only=True):
    """The facts of one file. A file that failed to parse keeps its `lines` if possible, so it can be ranked by size."""

    path: str
    parse: ParseState = "ok"
    problem: str = ""  # for the summary: why `parse` is not "ok", or that the file is empty
    lines: bytes | None = None  # one byte of `Line` bits for each line
    imports: list[Import] = []
    classes: list[ClassFacts] = []
    functions: list[FunctionFacts] = []
    # Uses that count for a class (given by key) but are outside its body and its functions: in definitions of static
    # fields, and in declarations of methods that are defined elsewhere.
    initializers: list[tuple[str, Code]] = []
    code: Code = field(default_factory=Code)
    digest: bytes = b""  # of all the above but the path, if the front end has one at hand


class FileHeader(Struct, array_like=True, gc=False):
    """The declarations of one Java file, measured or not, kept for parsing method bodies for the hazard rules."""

    encoded: bytes
    content_key: bytes
    is_measured: bool


class Extraction(Struct):
    """The result of parsing one language: the facts of every given file, in order, and notes for the summary."""

    files: list[FileFacts]
    notes: list[str] = []
    warnings: list[str] = []  # those of the notes that could make a result wrong
    details: Any = None  # what the front end needs later to build the bodies of methods
