"""Lowers and binds a file as the first pass does, but keeps what each syntax node refers to."""

from collections import defaultdict

from tree_sitter import Node

from extractor.bodies import syntax as ast
from extractor.facts import UseKind
from extractor.java import operations as op
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.interpreter import Interpreter
from extractor.java.bind.symbols import ClassSymbol, ClassType, Field, Method, Type
from extractor.java.bodies.types import convert
from extractor.java.lower.file import lower_top_level, read
from extractor.java.lower.source import Source
from extractor.java.lower.state import LoweringState, Variable, line_of

Reference = op.Name | op.Select | op.Call | op.New | op.MethodReference


class TracingState(LoweringState):
    """A LoweringState that also remembers the syntax node of each operation, variable and declaration."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.slots: dict[int, int] = {}
        self.variable_uses: dict[int, Variable] = {}
        self.declared: list[tuple[Node, str, Variable]] = []
        self.declarations: defaultdict[str, list[Node]] = defaultdict(list)  # by the key of their class

    def emit(self, operation: op.Operation, node: Node | None = None) -> int:
        """Appends an operation and returns its index (slot), which it also remembers for `node`."""
        slot = len(self.operations) + op.FIRST_SLOT
        self.operations.append(operation)
        if node is not None:
            self.slots[node.id] = slot
            if type(operation) is op.EnterMethod:
                self.trace_declaration(node)
        return slot

    def declare(self, name: str, slot: int, node: Node) -> Variable:
        """Brings a local variable into scope, and remembers the node that declares it.

        `slot` is the index of the operation for its type.
        """
        variable = super().declare(name, slot, node)
        self.declared.append((node, name, variable))
        return variable

    def trace_declaration(self, node: Node) -> None:
        """Remembers the syntax node of a declaration in the current class."""
        self.declarations[self.classes[-1].facts.key].append(node)

    def digest(self, start: int, end: int) -> str:
        """Returns "", because the hazard rules need no digests of the code."""
        return ""


class TracingBinder(Interpreter):
    """Resolves a Java file's names, and remembers the field or method of each operation instead of counting uses.

    Each use is reported with its operation's `line`, so that is overwritten with the operation's index (slot).
    """

    def __init__(self, class_table: ClassTable, path: str, body: op.Body) -> None:
        super().__init__(class_table, path, body)
        self.fields: dict[int, Field] = {}
        self.methods: dict[int, Method] = {}
        self.searched: dict[int, ClassSymbol] = {}  # the class in which a method or constructor was not found
        for slot, operation in enumerate(body.operations, op.FIRST_SLOT):
            if hasattr(operation, "line"):
                operation.line = slot

    def operation_at(self, slot: int) -> op.Operation:
        """Returns the operation at index `slot`."""
        return self._operations[slot - op.FIRST_SLOT]

    def class_named(self, key: str) -> ClassSymbol | None:
        """Returns this file's class with this key, or None if it is in code that is too broken to resolve."""
        return self._classes.get(key)

    def bind_in(self, owner: ClassSymbol, operation: Reference | op.Self | op.TypeReference) -> int:
        """Appends an operation, resolves it as if it stood in the class `owner`, and returns its index (slot)."""
        slot = len(self.values)
        if not isinstance(operation, op.Self):
            operation.line = slot
        self._operations.append(operation)
        self.values.append(None)
        self.current, self.scope = owner, owner.scope
        self.run(slot, slot + 1)
        return slot

    def record_call(self, method: Method, line: int) -> None:
        """Remembers the method that a call resolved to. Here `line` is the operation's index, and no source line."""
        self.methods[line] = method

    def record_access(self, field: Field, access: int, line: int) -> None:
        """Remembers the field that a name resolved to. Here `line` is the operation's index, and no source line."""
        self.fields[line] = field

    def record_construction(self, anonymous: ClassSymbol, line: int) -> None:
        """Ignores the creation of an anonymous class, which the operation's type shows."""

    def record_unbound(self, site: ClassType | None, name: str, count: int, line: int) -> None:
        """Remembers the class in which a method or constructor was not found.

        Here `line` is the operation's index, and no source line.
        """
        if site:
            self.searched[line] = site.symbol

    def record_type(self, written: Type, kind: UseKind, line: int) -> None:
        """Ignores the use of a type."""


class TracedFile:
    """A parsed Java file with its names resolved, and one `Variable` object for each of its local variables."""

    def __init__(self, class_table: ClassTable, path: str, text: str, stem: str) -> None:
        source, root, _ = read(text)
        self.path, self.state = path, TracingState(source)
        lower_top_level(self.state, root, stem)
        self.binder = TracingBinder(class_table, path, op.Body(self.state.facts, self.state.operations))
        self.binder.run(op.FIRST_SLOT, len(self.binder.values))
        self.variables: dict[int, ast.Variable] = {}  # by the `Node.id` of its declaration and of each use
        by_identity = {}
        for node, name, lowered in self.state.declared:
            variable = ast.Variable(name, convert(self.binder.type_at(lowered.slot)), line_of(node))
            self.variables[node.id] = by_identity[id(lowered)] = variable
        for node_id, lowered in self.state.variable_uses.items():
            self.variables[node_id] = by_identity[id(lowered)]
