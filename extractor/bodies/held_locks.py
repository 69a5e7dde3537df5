"""Which locks are held at each step of each method and lambda of a unit.

lock_flow.py counts what a body takes and releases itself. This file adds what is held when the body begins: what its
annotations and assertions say, what all of its callers hold, or for a lambda what is held where it runs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import inf
from typing import Literal, NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, access_paths
from extractor.bodies.control_flow import Action, Graph, Step, build_graph
from extractor.bodies.library import library
from extractor.bodies.lock_flow import Counts, LockFlow, merge, totals
from extractor.bodies.lock_operations import UNNAMED, Effect, LockOperation, LockOperations
from extractor.bodies.node_index import Nodes, node_index
from extractor.bodies.unit import Method, Unit

_MOST_HELPERS = 12  # in a chain of calls
_MOST_LOCKS = 16  # that are told apart in one body

Timing = Literal["at once", "later", "unknown"]
_Operations = Mapping[ast.Node, Sequence[LockOperation]]


class Hold(NamedTuple):
    """How a lock is held: whether it is shared (a read lock), and the line at which it was taken."""

    is_shared: bool = False
    line: int = 0  # where this body took it; 0 if it was held when the body began


class Held(NamedTuple):
    """The locks that are held at one point."""

    surely: Mapping[AccessPath, Hold] = {}  # on every path
    possibly: frozenset[AccessPath] = frozenset()  # the others that may be; UNNAMED stands for those with no path

    @property
    def locks(self) -> frozenset[AccessPath]:
        """Every lock that is or may be held."""
        return self.possibly.union(self.surely)

    @property
    def is_empty(self) -> bool:
        """Whether no lock is or may be held here, judging only by the files being checked."""
        return not self.surely and not self.possibly

    def lacks(self, lock: AccessPath | None) -> bool:
        """Returns whether `lock` is surely not held. If `lock` is None, returns whether surely no lock is held."""
        return self.is_empty if lock is None else self.locks.isdisjoint((lock, UNNAMED))


@dataclass(eq=False)
class Body:
    """The body of a method, or of a lambda in it."""

    method: Method
    block: ast.Block
    nodes: Nodes  # without those in its lambdas
    lambda_: ast.Lambda | None = None
    parent: Body | None = None  # the body in which a lambda is written
    timing: Timing = "unknown"  # when a lambda runs
    passed_to: ast.Call | ast.New | None = None  # what a lambda is an argument of
    callers: list[tuple[Body, ast.Call]] = field(default_factory=list)  # in this unit
    lambdas: dict[ast.Node, Body] = field(default_factory=dict)  # those written directly in it

    @cached_property
    def graph(self) -> Graph:
        """Its control-flow graph."""
        return build_graph(self.block)


class _Flow(NamedTuple):
    """What a body does with locks by itself."""

    steps: Mapping[Step, Counts] = {}
    nodes: Mapping[ast.Node, Counts] = {}
    expected: Sequence[AccessPath] = ()  # locks that it asserts, or releases without having taken them
    result: Sequence[LockOperation] = ()  # what a call of it leaves changed
    operations: Mapping[ast.Node, Sequence[LockOperation]] = {}


_NO_FLOW = _Flow()


class HeldLocks:
    """Answers which locks are held where. Each body is analysed when it is first asked about."""

    def __init__(self, unit: Unit) -> None:
        self.paths, self.operations = access_paths(unit), LockOperations(unit)
        self._lists = library("held_locks", unit.language)
        self._parents = node_index(unit).parents
        self.bodies: list[Body] = []
        self.body_of = {method: self._add_body(method, method.body) for method in unit.methods if method.body}
        for body in self.bodies:
            for call in body.nodes.of(ast.Call):
                if callee := self.callee(call):
                    callee.callers.append((body, call))
        self._flows: dict[Body, _Flow] = {}
        self._entries: dict[Body, Held | None] = {}
        self._doubts: dict[Body, float] = {}
        self._depth = 0

    def at(self, body: Body, node: ast.Node) -> Held:
        """Returns the locks held just before an expression, a declaration, a `synchronized` or a ForEach of a body.

        Where that cannot be known, as in unreachable code, an unknown lock (UNNAMED) is possibly held.
        """
        flow = self._flow(body)
        if flow.steps and node not in flow.nodes and isinstance(node, ast.Field | ast.Local | ast.Call | ast.Assign):
            return Held({}, frozenset([UNNAMED]))  # it is never evaluated
        held = _add(self.on_entry(body), flow.nodes.get(node, {}))
        return held._replace(possibly=held.possibly | {UNNAMED}) if node.line > self._first_doubt(body) else held

    def before(self, body: Body, step: Step) -> Held:
        """Returns the locks held before a step of `body.graph`."""
        return _add(self.on_entry(body), self._flow(body).steps.get(step, {}))

    def taken_at(self, body: Body, node: ast.Node) -> Held:
        """Returns the locks held before a node that the body took itself, whatever its callers hold."""
        return _add(Held(), self._flow(body).nodes.get(node, {}))

    def acquisitions(self, body: Body) -> Iterator[tuple[ast.Node, LockOperation]]:
        """Yields each place where a body takes a lock, also through a called method that returns with it held.

        A `tryLock` counts.
        """
        return (each for each in self.operations_in(body) if each[1].effect in (Effect.LOCK, Effect.TRY_LOCK))

    def operations_in(self, body: Body) -> list[tuple[ast.Node, LockOperation]]:
        """Returns a body's lock operations, with those of the methods that it calls, in source order."""
        return [(node, each) for node, found in self._flow(body).operations.items() for each in found]

    def callee(self, call: ast.Call) -> Body | None:
        """Returns the body of the method that a call invokes, or None if it is not in the files being checked."""
        method = self.paths.callee(call)
        return self.body_of.get(method) if method else None

    def operations_at(self, node: ast.Node) -> Sequence[LockOperation]:
        """Returns the lock and unlock operations of a node.

        For a call of a method in the files being checked, they are that method's net effect.
        """
        if node in self.operations.at:
            return self.operations.at[node]
        if isinstance(node, ast.Call) and (callee := self.callee(node)):
            result = (each._replace(lock=self.in_caller(each.lock, node)) for each in self._flow(callee).result)
            return [operation for each in result for operation in self.operations.through_guard(each)]
        return ()

    def in_caller(self, lock: AccessPath, call: ast.Call) -> AccessPath:
        """Translates a lock's access path from the called method's terms (its `this` or parameters) to the caller's.

        A lock that the caller cannot name becomes UNNAMED.
        """
        for outside, inside in self._bindings(call):
            if lock.root == inside.root:
                return outside.extended(*lock.members) if outside else UNNAMED
        return UNNAMED if isinstance(lock.root, ast.Variable) else lock

    def in_callee(self, lock: AccessPath, call: ast.Call) -> AccessPath:
        """Translates a lock's access path from the caller's terms to the called method's (its `this` or parameters).

        Another object's lock that would be mistaken for the callee's own becomes UNNAMED.
        """
        moved = (lock.moved(outside, inside) for outside, inside in self._bindings(call) if outside)
        is_on_other_object = call.receiver and not isinstance(call.receiver, ast.This)
        callee = self.paths.callee(call)
        is_confusable = is_on_other_object and callee and lock.root == callee.owner
        return next(filter(None, moved), UNNAMED if is_confusable else lock)

    def on_entry(self, body: Body) -> Held:
        """Returns the locks held when a method or lambda begins, judging by its callers and its annotations.

        In a recursion or a long chain of calls, an unknown lock (UNNAMED) is possibly held.
        """
        if body not in self._entries and self._depth < _MOST_HELPERS:
            self._entries[body] = None  # marks a recursion
            self._depth += 1
            inherited = self._where_it_runs(body, body.parent) if body.parent else self._from_callers(body)
            self._depth -= 1
            required = [] if body.parent else [self.operations.lock_of(each)[0] for each in body.method.requires]
            stated = dict.fromkeys([*required, *self._flow(body).expected], Hold())
            self._entries[body] = _held({**inherited.surely, **stated}, set(inherited.possibly))
        return self._entries.get(body) or Held({}, frozenset([UNNAMED]))

    def is_only_called_here(self, method: Method) -> bool:
        """Returns whether a method can be called only from the files being checked, so all its callers are known."""
        return method.visibility == "private" and not method.is_overridable

    def _first_doubt(self, body: Body) -> float:
        """Returns the first line at which a body may take a lock in a way that is not understood."""
        if body not in self._doubts:
            doubts = (node for node in body.nodes if node not in self.operations.at and self.operations.may_lock(node))
            self._doubts[body] = next((node.line for node in doubts), inf)
        return self._doubts[body]

    def _add_body(self, method: Method, block: ast.Block, lambda_: ast.Lambda | None = None) -> Body:
        nodes = self.paths.nodes[method]
        if nodes.of(ast.Lambda):
            nodes = Nodes(ast.walk(block, into_lambdas=False))
        self.bodies.append(body := Body(method, block, nodes, lambda_))
        for node in nodes.of(ast.Lambda):
            inner = body.lambdas[node] = self._add_body(method, node.body, node)
            user = self._parents[node]
            if isinstance(user, ast.Call | ast.New) and not (isinstance(user, ast.Call) and node is user.receiver):
                inner.passed_to = user
            inner.parent, inner.timing = body, self._timing(inner.passed_to)
        return body

    def _timing(self, user: ast.Call | ast.New | None) -> Timing:
        if isinstance(user, ast.New):
            return "later" if self._lists.has_type("runs_later", user.type) else "unknown"
        if user and self._lists.has_call("runs_later", user):
            return "later"
        return "at once" if user and self._lists.has_call("runs_at_once", user) else "unknown"

    def _bindings(self, call: ast.Call) -> Iterator[tuple[AccessPath | None, AccessPath]]:
        """Yields the caller's and the callee's path for the receiver and for each argument."""
        if callee := self.paths.callee(call):
            if call.receiver:
                yield self.paths.of(call.receiver), AccessPath(callee.owner)
            for argument, parameter in zip(call.arguments, callee.parameters, strict=False):
                yield self.paths.of(argument), AccessPath(parameter)

    def _flow(self, body: Body) -> _Flow:
        if body not in self._flows and self.operations.at and self._depth < 2 * _MOST_HELPERS:
            own = self.operations.at
            direct = [each for node in body.nodes if node in own for each in own[node]]
            # While it is analysed, a recursive call does nothing, unless the body is plainly there to release a lock.
            only_releases = [each.effect for each in direct] == [Effect.UNLOCK]
            self._flows[body] = _Flow(result=direct) if only_releases else _NO_FLOW
            self._depth += 1
            candidates = (node for node in body.nodes if node in own or type(node) is ast.Call)
            operations: _Operations = {node: found for node in candidates if (found := self.operations_at(node))}
            self._depth -= 1
            self._flows[body] = _NO_FLOW
            if operations:
                operations = _with_few_locks(operations)
                steps = LockFlow(self.paths, lambda node: operations.get(node, ())).run(body.graph)
                self._flows[body] = _summarise(body, steps, operations)
        return self._flows.get(body, _NO_FLOW)

    def _where_it_runs(self, body: Body, parent: Body) -> Held:
        if body.timing == "later" or body.lambda_ is None:
            return Held()
        around = self.at(parent, body.lambda_)
        if body.timing == "at once":
            return Held({lock: hold._replace(line=0) for lock, hold in around.surely.items()}, around.possibly)
        possibly = {*around.surely, *around.possibly}
        if isinstance(call := body.passed_to, ast.Call):  # such as `withLock(() -> ...)`
            if callee := self.callee(call):
                possibly.update(self.in_caller(each.lock, call) for _, each in self.acquisitions(callee))
            if self._lists.has_name("lock_word", call.name):
                possibly.add(UNNAMED)
        elif call is None:  # it is stored, and may be called under any lock that the method takes
            possibly.update(each.lock for _, each in self.acquisitions(parent))
        return Held({}, frozenset(possibly))

    def _from_callers(self, body: Body) -> Held:
        method = body.method
        sites = [
            (self.at(caller, call), call)
            for caller, call in body.callers
            if caller is not body and (caller.method.kind == "method" or caller.parent)
        ]
        possibly: set[AccessPath] = set()
        if self._lists.has_name("caller_locks", method.name) or any(
            self.operations.is_guard_type(each.type) for each in method.parameters
        ):
            possibly.add(UNNAMED)
        if not sites or any(held.is_empty for held, _ in sites):
            return Held({}, frozenset(possibly))
        holds: dict[AccessPath, list[Hold]] = defaultdict(list)
        for held, call in sites:
            possibly.update(self.in_callee(lock, call) for lock in (*held.surely, *held.possibly))
            for lock, hold in {self.in_callee(lock, call): hold for lock, hold in held.surely.items()}.items():
                holds[lock].append(hold)
        surely = {
            lock: Hold(any(hold.is_shared for hold in each))
            for lock, each in holds.items()
            if len(each) == len(sites) and self.is_only_called_here(method)
        }
        return _held(surely, possibly)


def _with_few_locks(operations: _Operations) -> _Operations:
    """Makes all but the first locks of a body UNNAMED, so that the cost of a step does not grow with the body."""
    locks = list(dict.fromkeys(each.lock for found in operations.values() for each in found))
    if not (surplus := set(locks[_MOST_LOCKS:])):
        return operations
    return {
        node: [LockOperation(Effect.TRY_LOCK, UNNAMED) if each.lock in surplus else each for each in found]
        for node, found in operations.items()
    }


def _summarise(body: Body, steps: Mapping[Step, Counts], operations: _Operations) -> _Flow:
    nodes: dict[ast.Node, Counts] = {}
    for step, counts in steps.items():
        if step.action in (Action.EVALUATE, Action.ENTER_MONITOR, Action.ITERATE):
            nodes[step.node] = merge(nodes[step.node], counts) if step.node in nodes else counts
    expected = []
    for node, found in operations.items():
        for each in found:
            if each.effect in (Effect.UNLOCK, Effect.ASSERT_HELD, Effect.TEST_HELD) and node in nodes:
                count = totals(nodes[node]).get(each.lock)
                if count is None or count.most <= 0:
                    expected.append(each.lock)
    result = []
    for (lock, holder), count in steps.get(body.graph.exit, {}).items():
        if holder is None and count.least >= 0:
            result.append(LockOperation(Effect.LOCK if count.least else Effect.TRY_LOCK, lock, count.is_shared))
        elif holder is None and count.most < 0:
            result.append(LockOperation(Effect.UNLOCK, lock))
    return _Flow(steps, nodes, expected, result, operations)


def _add(entry: Held, counts: Counts) -> Held:
    """Returns what is held after a body that began with `entry` has taken and released locks."""
    if not counts:
        return entry
    surely, possibly = dict(entry.surely), set(entry.possibly)
    for lock, count in totals(counts).items():
        before = surely.pop(lock, None)
        if count.least + (before is not None) > 0:
            surely[lock] = (
                Hold(count.is_shared and (not before or before.is_shared), count.line)
                if count.least > 0
                else before or Hold()
            )
        elif count.most + (before is not None or lock in possibly) > 0:
            possibly.add(lock)
        else:
            possibly.discard(lock)
    return _held(surely, possibly)


def _held(surely: Mapping[AccessPath, Hold], possibly: set[AccessPath]) -> Held:
    named = {lock: hold for lock, hold in surely.items() if lock != UNNAMED}
    return Held(named, frozenset((possibly | surely.keys()) - named.keys()))


@lru_cache(maxsize=1)
def held_locks(unit: Unit) -> HeldLocks:
    """Returns the analysis of which locks are held where in these files.

    Only the result for the latest Unit is cached.
    """
    return HeldLocks(unit)
