"""The state that the syntax node handlers share while they lower one file."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct
from tree_sitter import Node

from extractor.facts import ClassFacts, Code, FileFacts, Step, UseKind
from extractor.identity import StableNames
from extractor.java.declarations import Annotations, ClassDecl
from extractor.java.lower.parsing import JAVA
from extractor.java.lower.source import Source
from extractor.java.lower.token_counts import Span
from extractor.java.operations import DEFERRED, FIRST_SLOT, FIXED_TYPES, UNKNOWN, VOID, Choice, Operation, TypeReference

# Passed as the `expected` type when the node is in statement position.
STATEMENT = -2

# A handler takes a node and the slot of the type that is expected of it, and returns the slot of its value.
Handler = Callable[["LoweringState", Node, int], int]

# By `Node.kind_id`. The handlers of the most common nodes look here themselves, which spares a call of `visit`.
HANDLERS: defaultdict[int, Handler] = defaultdict(lambda: _visit_children)
_PRIMITIVES = {name: slot for slot, name in enumerate(FIXED_TYPES) if slot <= VOID}
_BEFORE_FIRST_SLOT = FIRST_SLOT - 1
_QUALIFIED_ANNOTATION = re.compile(rb"@[a-z]+\.")
ANNOTATIONS = ("annotation", "marker_annotation")


def handles(*kinds: str) -> Callable[[Handler], Handler]:
    """Returns a decorator that registers a handler for the given kinds of syntax node."""

    def register(handler: Handler) -> Handler:
        for kind in range(JAVA.node_kind_count):
            if JAVA.node_kind_is_named(kind) and JAVA.node_kind_for_id(kind) in kinds:
                HANDLERS[kind] = handler
        return handler

    return register


def line_of(node: Node) -> int:
    """Returns the line on which a node starts, counting from 1."""
    return node.start_point[0] + 1


class Variable(Struct):
    """A local variable or parameter that is in scope."""

    slot: int
    class_depth: int
    is_read: bool = False


class Parameter(Struct):
    """A formal parameter or a record component."""

    name: str
    type: str
    flags: int
    node: Node


class Property(NamedTuple):
    """A field, or a parameter that a builder collects."""

    name: str
    type: str
    annotations: Annotations


@dataclass(slots=True)
class OpenClass:
    """A Java class whose members are being read, with what has been collected about it so far."""

    declared: ClassDecl
    facts: ClassFacts
    anonymous_classes: int = 0
    current_member: str = ""  # the method's signature or the field's name, while that member is being read
    components: list[Parameter] = field(default_factory=list)  # of a record
    members: set[str] = field(default_factory=set)
    # What Lombok works from. A builder on a method has its annotations, parameters, result, and whether it is static.
    annotations: Annotations = field(default_factory=dict)
    field_annotations: dict[str, Annotations] = field(default_factory=dict)
    initialised: set[str] = field(default_factory=set)
    builders: list[tuple[Annotations, list[Property], str, bool]] = field(default_factory=list)


class ResultSlots(Struct):
    """The indexes (slots) of the operations that give a body's `return` or `yield` values, and their expected type."""

    expected: int = UNKNOWN
    values: list[int] = []


class BodyLocations(Struct):
    """The most deeply nested line of a function, and the lines that hold a lock, tracked while its body is read."""

    depth: int = 0  # of the control constructs that are open
    deepest: int = 0
    deepest_line: int = 0
    locked: list[tuple[int, int]] = []


class LoweringState:
    """The state of translating (lowering) one Java syntax tree into facts and a flat list of operations.

    It holds those made so far, and the current class, method and scope.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text_bytes = source.code
        self.facts = FileFacts(path="")
        self.operations: list[Operation] = []
        self.package = ""
        self.imported: dict[str, str] = {}  # full names, by simple ones
        # Whether an annotation may be a known one. In most files none can, and so none is read.
        self.may_use_frameworks = bool(_QUALIFIED_ANNOTATION.search(source.code)) or b"lombok." in source.code
        self.keys: set[str] = set()
        self.stable_names = StableNames()
        self.spans: list[Span] = [(0, len(source.code), self.facts.code)]
        self.shifts: list[tuple[int, int]] = []
        self.declarative = bytearray(len(source.lines) + 1)
        self.executable = bytearray(len(source.lines) + 1)
        # The current position.
        self.classes: list[OpenClass] = []
        self.code: Code = self.facts.code
        self.flow: list[str] = []
        self.labels: list[str] = []  # of the open constructs, "" for those with none
        self.returns = ResultSlots()
        self.yields = ResultSlots()
        self.locations = BodyLocations()
        self.variables: dict[str, Variable | None] = {}
        self.variable_uses: dict[int, Variable] | None = None  # by `Node.id`; only a tracing state keeps them
        self.hidden: list[tuple[str, Variable | None]] = []  # what to put back as scopes end
        self._outside: list[tuple[Code, list[str], list[str], ResultSlots, ResultSlots, BodyLocations, int]] = []

    def visit(self, node: Node | None, expected: int = UNKNOWN) -> int:
        """Translates a syntax node into operations with its handler, and returns the index (slot) of its value.

        `expected` is the index of the type that the context wants. A `node` of None gives UNKNOWN.
        """
        if node is None:
            return UNKNOWN
        return HANDLERS[node.kind_id](self, node, expected)

    def emit(self, operation: Operation, node: Node | None = None) -> int:
        """Appends an operation to the file's list, and returns its index (slot). Only TracingState keeps `node`."""
        self.operations.append(operation)
        return len(self.operations) + _BEFORE_FIRST_SLOT

    def trace_declaration(self, node: Node) -> None:
        """Does nothing here. TracingState overrides it to remember the node of a class, a field or an initializer."""

    def digest(self, start: int, end: int) -> str:
        """Returns a digest of the tokens between two offsets."""
        return self.source.digest(start, end)

    def text(self, node: Node | None) -> str:
        """Returns the source text of a node, or "" for None."""
        return self.text_bytes[node.start_byte : node.end_byte].decode() if node else ""

    def type_text(self, node: Node | None, dimensions: Node | None = None) -> str:
        """Returns a type's text without annotations, adding any brackets that follow the variable's name."""
        text = self.text_bytes[node.start_byte : node.end_byte].decode() if node else ""
        if "@" in text and node:
            text = " ".join([self.type_text(child) for child in node.children if child.type not in ANNOTATIONS])
        return text + "[]" * self.text(dimensions).count("[") if dimensions else text

    def written(self, type_text: str, node: Node, kind: UseKind | None = UseKind.TYPE) -> int:
        """Appends a TypeReference operation for a type in the source, and returns its index (slot).

        A primitive type has a fixed slot, so nothing is appended for it.
        """
        return _PRIMITIVES.get(type_text) or self.emit(TypeReference(type_text, node.start_point[0] + 1, kind), node)

    def arguments(self, node: Node | None) -> list[int]:
        """Translates an argument list into operations, and returns the index (slot) of each argument's value."""
        slots = []
        for argument in node.named_children if node else ():
            slots.append(HANDLERS[argument.kind_id](self, argument, DEFERRED))
        return slots

    def either(self, slots: list[int]) -> int:
        """Returns the index (slot) of a value that may come from any of the operations at `slots`.

        If they differ, a Choice operation is appended.
        """
        return slots[0] if len(set(slots)) == 1 else self.emit(Choice(slots))

    def count_statement(self, node: Node, last_of_head: Node | None = None) -> None:
        """Counts an executable statement, and marks its lines up to `last_of_head`."""
        self.code.statements += 1
        mark(self.executable, node, last_of_head)

    @property
    def member_heads(self) -> bytearray:
        """Returns the array of line flags in which to mark the signatures of the current class's members.

        It is that of the declarative lines or, in an anonymous class, that of the executable lines, as in SciTools
        Understand.
        """
        return self.executable if self.classes[-1].facts.is_anonymous else self.declarative

    def stable_name(self, name: str) -> str:
        """Returns the stable name of a declaration here: `name` after the enclosing class and member.

        A name that is already taken in the file gets a number, such as `#2`.
        """
        outer = (
            (self.classes[-1].facts.stable_name, self.classes[-1].current_member) if self.classes else (self.package,)
        )
        return self.stable_names.take(".".join(filter(None, (*outer, name))))

    def last_line(self, node: Node) -> int:
        """Returns the line on which a node ends, at most the file's last."""
        return min(node.end_point[0] + 1, len(self.source.lines))

    def enter_region(self, code: Code, start: int, end: int) -> None:
        """Starts a class or a method, which has its own counts and control flow until `leave_region`.

        `code` receives the counts, and `start` and `end` are its byte offsets.
        """
        outside = self.code, self.flow, self.labels, self.returns, self.yields, self.locations, len(self.hidden)
        self._outside.append(outside)
        self.code, self.flow, self.labels = code, [], []
        self.returns, self.yields, self.locations = ResultSlots(), ResultSlots(), BodyLocations()
        self.spans.append((start, end, code))

    def leave_region(self) -> None:
        """Ends the current class or method, and restores the state from before it."""
        self.code, self.flow, self.labels, self.returns, self.yields, self.locations, scope = self._outside.pop()
        self.end_scope(scope)

    def declare(self, name: str, slot: int, node: Node) -> Variable:
        """Brings a local variable into scope.

        `slot` is the index of the operation for its type, and `node` declares it.
        """
        self.hidden.append((name, self.variables.get(name)))
        variable = self.variables[name] = Variable(slot, len(self.classes))
        return variable

    def end_scope(self, start: int) -> None:
        """Ends a block's scope: removes the variables declared in it, and restores any that they shadowed.

        `start` is the length that the list `hidden` had when the block began.
        """
        if len(self.hidden) > start:
            self.variables.update(reversed(self.hidden[start:]))
            del self.hidden[start:]

    def open(self, step: Step, label: str = "") -> None:
        """Opens a construct in the control flow, with its statement label if it has one."""
        self.flow.append(step)
        self.labels.append(label)

    def close(self) -> None:
        """Closes the innermost construct in the control flow."""
        self.flow.append(Step.END)
        self.labels.pop()

    def open_control(self, step: Step, node: Node) -> None:
        """Opens a construct that adds a level of nesting: an `if`, a loop, a `switch` or a `try`."""
        self.open(step)
        locations = self.locations
        locations.depth += 1
        if locations.depth > locations.deepest:
            locations.deepest, locations.deepest_line = locations.depth, line_of(node)

    def close_control(self) -> None:
        """Closes a construct that `open_control` opened."""
        self.close()
        self.locations.depth -= 1


def unique(name: str, taken: set[str]) -> str:
    """Returns `name`, numbered if it is taken, and reserves the result. Two local classes may share a name."""
    key = name if name not in taken else f"{name}#{len(taken)}"
    taken.add(key)
    return key


def mark(lines: bytearray, first: Node, last: Node | None = None) -> None:
    """Sets a flag in `lines` for each line from the start of the node `first` to the end of the node `last`."""
    start, end = first.start_point[0], (last or first).end_point[0]
    if start == end < len(lines):
        lines[start] = 1
    else:
        lines[start : end + 1] = b"\1" * (end + 1 - start)


def mark_variable(state: LoweringState, head: bytearray, start: Node, declarator: Node) -> Node | None:
    """Marks the lines of a variable declaration as declarative or executable, and returns its initialiser's node.

    As Understand has it, the `head` is the lines up to the name, the last line, and all those of a bare `{...}`.
    """
    value = declarator.child_by_field_name("value")
    row = start.start_point[0]
    is_one_line = start is not declarator and row == start.end_point[0] < len(state.source.lines)
    if is_one_line and not (value and value.type.startswith("array_")):  # as most are, which spares the rest
        head[row] = 1
        if value:
            state.executable[row] = 1
        return value
    mark(head, start, declarator.child_by_field_name("name"))
    if value is None:
        return None
    mark(head, value if value.type == "array_initializer" else declarator.next_sibling or value)
    braces = value.child_by_field_name("value") if value.type == "array_creation_expression" else value
    if braces is None or braces.type != "array_initializer":
        mark(state.executable, value)
        return value
    if braces is not value:
        mark(state.executable, value.children[0])
    if elements := braces.named_children:  # the braces themselves are neither
        mark(state.executable, elements[0], elements[-1])
    return value


def unmark_inside(state: LoweringState, block: Node) -> None:
    """Clears the declarative and executable flags of the lines inside a class body or block in an expression.

    Those lines are marked separately.
    """
    start, end = block.start_point[0] + 1, block.end_point[0]
    state.declarative[start:end] = state.executable[start:end] = bytes(max(0, end - start))


def _visit_children(state: LoweringState, node: Node, expected: int) -> int:
    """Lowers a node's children. This is the default handler, also used for broken code."""
    for child in node.named_children:
        HANDLERS[child.kind_id](state, child, UNKNOWN)
    return UNKNOWN
