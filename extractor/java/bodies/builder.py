"""The state that the handlers share while they build the bodies of one class."""

from collections.abc import Callable, Iterable

from tree_sitter import Node

from extractor.bodies import syntax as ast
from extractor.java.bind.symbols import ClassSymbol
from extractor.java.bodies.references import References
from extractor.java.bodies.tracing import TracedFile
from extractor.java.lower.parsing import JAVA
from extractor.java.lower.state import line_of

# Deeper code is left out, so that the rules can recurse over a body within Python's default limit.
MAX_DEPTH = 100

ExpressionHandler = Callable[["BodyBuilder", Node], ast.Expression]
StatementHandler = Callable[["BodyBuilder", Node], ast.Node]
_EXPRESSIONS: dict[int, ExpressionHandler] = {}  # by `Node.kind_id`
_STATEMENTS: dict[int, StatementHandler] = {}
_KINDS = [(JAVA.node_kind_for_id(kind), kind) for kind in range(JAVA.node_kind_count) if JAVA.node_kind_is_named(kind)]


def builds_expression(*kinds: str) -> Callable[[ExpressionHandler], ExpressionHandler]:
    """Returns a decorator that registers a handler for the given kinds of expression."""

    def register(handler: ExpressionHandler) -> ExpressionHandler:
        _EXPRESSIONS.update({kind: handler for name, kind in _KINDS if name in kinds})
        return handler

    return register


def builds_statement(*kinds: str) -> Callable[[StatementHandler], StatementHandler]:
    """Returns a decorator that registers a handler for the given kinds of statement."""

    def register(handler: StatementHandler) -> StatementHandler:
        _STATEMENTS.update({kind: handler for name, kind in _KINDS if name in kinds})
        return handler

    return register


class BodyBuilder:
    """Builds the statements and expressions of one class from their syntax nodes."""

    def __init__(self, file: TracedFile, owner: ClassSymbol) -> None:
        self.file, self.owner, self.references = file, owner, References(file.binder, owner)
        self.slots, self.variables, self.text = file.state.slots, file.variables, file.state.text
        self.gaps = 0  # how many pieces of code were left out or not understood
        self.depth = 0

    def expression(self, node: Node | None) -> ast.Expression:
        """Builds the hazard rules' expression from a tree-sitter node.

        A missing, unknown or too deeply nested node gives a placeholder, and marks the method as incomplete.
        """
        if node is None or self.depth >= MAX_DEPTH:
            return self.gap(node)
        self.depth += 1
        built = _EXPRESSIONS.get(node.kind_id, BodyBuilder.gap)(self, node)
        self.depth -= 1
        return built

    def expressions(self, nodes: Iterable[Node]) -> list[ast.Expression]:
        """Builds several expressions."""
        return [self.expression(node) for node in nodes]

    def part(self, node: Node, name: str) -> ast.Expression:
        """Builds the expression for the child of a syntax node that has the tree-sitter field name `name`."""
        return self.expression(node.child_by_field_name(name))

    def statement(self, node: Node | None) -> ast.Node:
        """Builds a statement, or an expression that stands as one."""
        handler = _STATEMENTS.get(node.kind_id) if node else None
        if node is None or handler is None or self.depth >= MAX_DEPTH:
            return ast.Block(line_of(node), [], line_of(node)) if node and node.type == ";" else self.expression(node)
        self.depth += 1
        built = handler(self, node)
        self.depth -= 1
        return built

    def block(self, node: Node | None) -> ast.Block:
        """Builds a statement, and puts it in a block unless it is one."""
        built = self.statement(node)
        return built if type(built) is ast.Block else ast.Block(built.line, [built], built.line)

    def gap(self, node: Node | None) -> ast.Expression:
        """Returns a placeholder expression for code that cannot be built, and so marks the method as incomplete."""
        self.gaps += 1
        return ast.Operation(line_of(node) if node else 1, "?", [])

    def parameters(self, nodes: Iterable[Node]) -> list[ast.Variable]:
        """Returns the parameters that these nodes declare."""
        found = [self.variables[node.id] for node in nodes if node.id in self.variables]
        for variable in found:
            variable.is_parameter = True
        return found
