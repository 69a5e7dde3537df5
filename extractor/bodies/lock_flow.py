"""Follows the lock operations of one body, and counts how often each lock has been taken since the body began."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, AccessPaths
from extractor.bodies.control_flow import Action, Graph, Step, analyse_forward
from extractor.bodies.lock_operations import UNNAMED, Effect, LockOperation

_MOST_HOLDS = 24  # at one step; any more count as unnamed, so that the work stays linear
_LIMIT = 2  # counts stay within plus and minus this, so that a loop's analysis ends after a few rounds

Holder = ast.Variable | ast.Synchronized | None  # a guard, a monitor's block, or None for explicit calls


class Count(NamedTuple):
    """How many times a lock has been taken minus released, as the least and the most over all paths to a step."""

    least: int = 0
    most: int = 0
    is_shared: bool = False
    line: int = 0  # where it was last taken


Counts = Mapping[tuple[AccessPath, Holder], Count]
_NEVER = Count()


class LockFlow:
    """Counts how often each lock is held at each step of one method or lambda.

    `operations` gives a node's lock operations, with those of the methods that it calls.
    """

    def __init__(self, paths: AccessPaths, operations: Callable[[ast.Node], Sequence[LockOperation]]) -> None:
        self._paths, self._operations = paths, operations

    def run(self, graph: Graph) -> dict[Step, Counts]:
        """Returns, before each reachable step, how many times each lock has been taken minus released."""
        start: Counts = {}
        return analyse_forward(graph, start, self._after, merge, self._after_exception)

    def _after_exception(self, step: Step, counts: Counts) -> Counts | None:
        return None if self._operations(step.node) else counts

    def _after(self, step: Step, counts: Counts) -> Counts:
        node = step.node
        if step.action in (Action.EVALUATE, Action.ENTER_MONITOR):
            for operation in self._operations(node):
                counts = _apply(operation, node, counts)
        elif step.action in (Action.EXIT_MONITOR, Action.END_SCOPE, Action.CLOSE_RESOURCE):
            holder = node.variable if isinstance(node, ast.Declare) else node
            return {key: count for key, count in counts.items() if key[1] is not holder}
        elif step.action in (Action.ASSUME_TRUE, Action.ASSUME_FALSE):
            return self._assume(node, step.action is Action.ASSUME_TRUE, counts)
        return counts

    def _assume(self, node: ast.Node, is_true: bool, counts: Counts) -> Counts:
        """Settles whether a `tryLock` succeeded, on a branch that tests its result."""
        is_compared = False
        match node:
            case ast.Operation(
                operator="==" | "!=" as operator, operands=[a, ast.Constant(text="0")] | [ast.Constant(text="0"), a]
            ):
                node, is_true, is_compared = a, is_true == (operator == "!="), True
        if isinstance(node, ast.Local) and not is_compared and any(key[1] is node.variable for key in counts):
            tested = [key for key in counts if key[1] is node.variable]
        else:
            if isinstance(node, ast.Local):
                node = self._paths.value_of(node.variable) or node
            if not isinstance(node, ast.Call):
                return counts
            if node.receiver is None and node.name.startswith(("pthread_", "mtx_")):  # these return 0 for success
                is_true = not is_true
            effects = (Effect.TRY_LOCK, Effect.TEST_HELD)
            tested = [(each.lock, each.guard) for each in self._operations(node) if each.effect in effects]
        for key in tested:
            count = counts.get(key, _NEVER)
            if count.least < count.most:
                settled = count.most if is_true else count.least
                counts = _with(counts, key, count._replace(least=settled, most=settled))
        return counts


def _apply(operation: LockOperation, node: ast.Node, counts: Counts) -> Counts:
    key = operation.lock, node if isinstance(node, ast.Synchronized) else operation.guard
    if len(counts) >= _MOST_HOLDS and key not in counts:
        return {**counts, (UNNAMED, None): Count(0, _LIMIT)}
    count = counts.get(key, _NEVER)
    if operation.effect is Effect.UNLOCK:
        return _with(
            counts, key, count._replace(least=max(count.least - 1, -_LIMIT), most=max(count.most - 1, -_LIMIT))
        )
    if operation.effect in (Effect.LOCK, Effect.TRY_LOCK):
        least = min(count.least + (operation.effect is Effect.LOCK), _LIMIT)
        return _with(counts, key, Count(least, min(count.most + 1, _LIMIT), operation.is_shared, node.line))
    return counts


def _with(counts: Counts, key: tuple[AccessPath, Holder], count: Count) -> Counts:
    others = {other: value for other, value in counts.items() if other != key}
    return {**others, key: count} if count.least or count.most else others


def merge(first: Counts, second: Counts) -> Counts:
    """Combines the lock counts of two control-flow paths where they join."""
    if first == second:
        return first
    merged = {}
    for key in {**first, **second}:
        a, b = first.get(key, _NEVER), second.get(key, _NEVER)
        merged[key] = Count(min(a.least, b.least), max(a.most, b.most), a.is_shared or b.is_shared, max(a.line, b.line))
    return merged


def totals(counts: Counts) -> dict[AccessPath, Count]:
    """Returns one count for each lock, by adding up its separate counts for each guard variable or other holder."""
    found: dict[AccessPath, Count] = {}
    for (lock, _), count in counts.items():
        if other := found.get(lock):
            is_shared = other.is_shared and count.is_shared
            count = Count(other.least + count.least, other.most + count.most, is_shared, other.line or count.line)
        found[lock] = count
    return found
