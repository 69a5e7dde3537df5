"""Finds the tests of a field's value, and the code that runs only after a test has had a given outcome."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import FieldAccesses, is_null
from extractor.bodies.held_locks import Body

# How far past a test its outcome is followed, in statements or in uses of a local. This keeps the work linear.
_MOST_LATER = 40


class Test(NamedTuple):
    """A condition that asks whether a value is set, which means that it is true or is not null."""

    condition: ast.Node
    if_set: bool  # the condition's outcome when the value is set


def tests_of(accesses: FieldAccesses, body: Body, value: ast.Node) -> Iterator[Test]:
    """Yields the conditions that check whether an expression is true or not null, directly or through a local copy.

    For a local copy, only the first test after the copying is yielded.
    """
    user = accesses.parent(body, value)
    variable = user.variable if isinstance(user, ast.Declare) else None
    if isinstance(user, ast.Assign) and isinstance(user.target, ast.Local):
        variable = user.target.variable
        yield from direct_tests_of(accesses, body, user)
    if variable is None:
        yield from direct_tests_of(accesses, body, value)
        return
    mentions, position = body.nodes.mentions[variable], body.nodes.positions.__getitem__
    start = bisect(mentions, position(value), key=position)
    for node in mentions[start : start + _MOST_LATER]:
        if tests := direct_tests_of(accesses, body, node):
            yield from tests
            return  # later tests may be of another value


def direct_tests_of(accesses: FieldAccesses, body: Body, value: ast.Node) -> list[Test]:
    """Returns a list with the null check or boolean condition that directly tests an expression, or an empty list."""
    match user := accesses.parent(body, value):
        case ast.Operation(operator="==" | "!=") if any(map(is_null, user.operands)):
            return [Test(user, user.operator == "!=")]
        case ast.Operation(operator="!" | "&&" | "||"):
            return [Test(value, True)]
        case ast.If(condition=first) | ast.Loop(condition=first) | ast.Operation(operator="?:", operands=[first, *_]):
            return [Test(value, True)] if first is value else []
    return []


def nodes_after(accesses: FieldAccesses, body: Body, test: Test, is_set: bool) -> list[ast.Node]:
    """Returns the nodes that run only if a condition found its value true or not null (`is_set`), or the opposite."""
    parts = _parts_after(accesses, body, test.condition, test.if_set == is_set)
    return [node for part in parts if part for node in ast.walk(part, into_lambdas=False)]


def _parts_after(accesses: FieldAccesses, body: Body, condition: ast.Node, outcome: bool) -> Iterator[ast.Node | None]:
    match user := accesses.parent(body, condition):
        case ast.Operation(operator="!"):
            yield from _parts_after(accesses, body, user, not outcome)
        case ast.Operation(operator="&&" | "||") if outcome == (user.operator == "&&"):
            yield from user.operands[list[ast.Node](user.operands).index(condition) + 1 :]
            yield from _parts_after(accesses, body, user, outcome)
        case ast.Operation(operator="?:", operands=[first, then, otherwise]) if first is condition:
            yield then if outcome else otherwise
        case ast.Loop() if outcome and user.tests_first:
            yield user.body
        case ast.If():
            yield user.then if outcome else user.otherwise
            block = accesses.parent(body, user)
            if _leaves(user.otherwise if outcome else user.then) and isinstance(block, ast.Block):
                position = body.nodes.positions.__getitem__
                start = bisect(block.statements, position(user), key=position)
                yield from block.statements[start : start + _MOST_LATER]


def _leaves(statement: ast.Node | None) -> bool:
    if isinstance(statement, ast.Block):
        return bool(statement.statements) and _leaves(statement.statements[-1])
    return isinstance(statement, ast.Return | ast.Throw | ast.Jump)
