"""The control-flow graph of a method's body, and forward data-flow analysis over it.

A step is one thing that happens, in the order of evaluation: the steps of an expression's parts come before its own.
A lambda is a single step, as its body runs at another time and has a graph of its own.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache
from typing import NamedTuple, TypeVar

from extractor.bodies import syntax as ast

State = TypeVar("State")

_CATCH_ALL = ("java.lang.Throwable", "java.lang.Exception")
# A `finally` is copied for each way out of its `try`. Below this depth they share a copy, so the graph stays linear.
_MOST_NESTED_COPIES = 2
_LONGEST_CHAIN = 20  # of a block's cleanups that are built on demand


class Action(Enum):
    """What a step of the control-flow graph does with its syntax node."""

    EVALUATE = auto()  # an expression, a Declare, a Return or a Throw. The target of a plain `=` is not evaluated
    ASSUME_TRUE = auto()  # a condition with no `!`, `&&` or `||` at its top
    ASSUME_FALSE = auto()
    ITERATE = auto()  # a ForEach takes its next element, or finds that there is none
    CATCH = auto()
    UNCAUGHT = auto()  # an exception passes all the handlers of a Try
    ENTER_MONITOR = auto()  # of a Synchronized
    EXIT_MONITOR = auto()
    CLOSE_RESOURCE = auto()  # one of a Try's resources
    END_SCOPE = auto()  # of a Declare whose variable is built in place, as a C++ guard is
    JOIN = auto()  # nothing: paths meet or part here


@dataclass(eq=False, slots=True)
class Step:
    """A node of the control-flow graph."""

    action: Action
    node: ast.Node
    next: list[Step] = field(default_factory=list)
    on_exception: Step | None = None  # where control goes if this call or construction throws


class Graph(NamedTuple):
    """The control-flow graph of one body."""

    entry: Step
    exit: Step  # reached by returning
    exceptional_exit: Step


def build_graph(body: ast.Block) -> Graph:
    """Builds the control-flow graph of a method's or a lambda's body."""
    returned, thrown = Step(Action.JOIN, body), Step(Action.JOIN, body)
    entry = _Builder().statement(body, returned, _Exits(lambda: returned, lambda: thrown))
    return Graph(entry, returned, thrown)


def steps_of(graph: Graph) -> list[Step]:
    """Returns every step of a control-flow graph that can be reached from its entry, also by an exception."""
    steps, seen = [graph.entry], {graph.entry}
    for step in steps:
        for following in (*step.next, step.on_exception):
            if following and following not in seen:
                seen.add(following)
                steps.append(following)
    return steps


def analyse_forward(
    graph: Graph,
    start: State,
    after: Callable[[Step, State], State | None],
    merge: Callable[[State, State], State],
    after_exception: Callable[[Step, State], State | None] = lambda step, state: state,
) -> dict[Step, State]:
    """Runs a forward data-flow analysis from the state `start`, and returns the state before each reachable step.

    `after` gives the state when a step completes, and `after_exception` when it throws. None means that it cannot.
    `merge` joins the states of two paths.
    """
    states, pending, queued = {graph.entry: start}, deque([graph.entry]), {graph.entry}

    def reach(step: Step, state: State) -> None:
        merged = merge(states[step], state) if step in states else state
        if step not in states or merged != states[step]:
            states[step] = merged
            if step not in queued:
                queued.add(step)
                pending.append(step)

    while pending:
        step = pending.popleft()
        queued.remove(step)
        before = states[step]
        if (completed := after(step, before)) is not None:
            for following in step.next:
                reach(following, completed)
        if step.on_exception and (thrown := after_exception(step, before)) is not None:
            reach(step.on_exception, thrown)
    return states


_Target = Callable[[], Step]  # built on demand, since most ways out of most blocks are never taken


@dataclass(frozen=True, slots=True)
class _Exits:
    """Where each kind of jump leads from the statement that is being built."""

    on_return: _Target
    on_exception: _Target
    jumps: Mapping[tuple[str, str], _Target] = field(default_factory=dict)  # by their kind and label
    copies: int = 0  # how many copied `finally` blocks are around it

    def through(self, cleanup: Callable[[Step], Step]) -> _Exits:
        """Returns the same exits, each with a cleanup on the way."""

        def wrapped(target: _Target) -> _Target:
            return cache(lambda: cleanup(target()))

        jumps = {jump: wrapped(target) for jump, target in self.jumps.items()}
        return _Exits(wrapped(self.on_return), wrapped(self.on_exception), jumps, self.copies)

    def build(self) -> None:
        """Builds every way out now, so that asking for one later does not recurse through these cleanups."""
        for target in (self.on_return, self.on_exception, *self.jumps.values()):
            target()

    def with_jump(self, kind: str, target: Step, *labels: str) -> _Exits:
        return replace(self, jumps={**self.jumps, **{(kind, label): lambda: target for label in labels}})


class _Builder:
    """Builds a graph backwards: each method is given the step that follows, and returns the first step of its node."""

    def __init__(self) -> None:
        self._labels: dict[str, Step] = {}

    def statement(self, node: ast.Node | None, following: Step, exits: _Exits, label: str = "") -> Step:
        match node:
            case ast.Expression():
                return self._expression(node, following, exits)
            case ast.Block():
                return self._block(node, following, exits)
            case ast.Declare():
                return self._expression(node.value, Step(Action.EVALUATE, node, [following]), exits)
            case ast.If():
                then, otherwise = (self.statement(each, following, exits) for each in (node.then, node.otherwise))
                return self._condition(node.condition, then, otherwise, exits)
            case ast.Loop():
                return self._loop(node, following, exits, label)
            case ast.ForEach():
                head = Step(Action.ITERATE, node)
                inside = exits.with_jump("break", following, "").with_jump("continue", head, "", label)
                head.next = [self.statement(node.body, head, inside), following]
                return self._expression(node.collection, head, exits)
            case ast.Switch():
                return self._switch(node, following, exits)
            case ast.Try():
                return self._try(node, following, exits)
            case ast.Synchronized():
                release = _cleanup(Action.EXIT_MONITOR, node)
                body = self._block(node.body, release(following), exits.through(release))
                return self._expression(node.lock, Step(Action.ENTER_MONITOR, node, [body]), exits)
            case ast.Return() | ast.Throw():
                target = exits.on_return() if isinstance(node, ast.Return) else exits.on_exception()
                return self._expression(node.value, Step(Action.EVALUATE, node, [target]), exits)
            case ast.Jump(kind="goto"):
                return self._labels.setdefault(node.label, Step(Action.JOIN, node))
            case ast.Jump():  # one that has no target is in a macro's loop, so where it leads is unknown
                jump = exits.jumps.get((node.kind, node.label))
                return jump() if jump else Step(Action.JOIN, node)
            case ast.Labelled():
                inside = exits.with_jump("break", following, node.label)
                first = self.statement(node.statement, following, inside, node.label)
                self._labels.setdefault(node.label, Step(Action.JOIN, node)).next.append(first)
                return first
        return following

    def _block(self, block: ast.Block, following: Step, exits: _Exits) -> Step:
        scopes, objects = [], 0
        for each in block.statements:
            scopes.append(exits)
            if isinstance(each, ast.Declare) and isinstance(each.value, ast.New) and not each.value.is_on_heap:
                end_scope = _cleanup(Action.END_SCOPE, each)
                following, exits = end_scope(following), exits.through(end_scope)
                objects += 1
                if objects % _LONGEST_CHAIN == 0:
                    exits.build()
        for each, scope in zip(reversed(block.statements), reversed(scopes), strict=True):
            following = self.statement(each, following, scope)
        return following

    def _loop(self, loop: ast.Loop, following: Step, exits: _Exits, label: str) -> Step:
        head = Step(Action.JOIN, loop)
        update = self._in_order(loop.updates, head, exits)
        inside = exits.with_jump("break", following, "").with_jump("continue", update, "", label)
        body = self.statement(loop.body, update, inside)
        head.next = [self._condition(loop.condition, body, following, exits) if loop.condition else body]
        return head if loop.tests_first else body

    def _switch(self, switch: ast.Switch, following: Step, exits: _Exits) -> Step:
        choice = Step(Action.JOIN, switch, [] if switch.has_default else [following])
        inside = exits.with_jump("break", following, "")
        for arm in reversed(switch.arms):
            following = self._block(arm, following, inside)
            choice.next.append(following)
        return self._expression(switch.value, choice, exits)

    def _try(self, node: ast.Try, following: Step, exits: _Exits) -> Step:
        if node.final:
            run_final = self._finally(node.final, exits)
            following, exits = run_final(following), exits.through(run_final)
        if node.catches:
            handlers = [Step(Action.CATCH, each, [self._block(each.body, following, exits)]) for each in node.catches]
            catches_all = any(
                not each.types or any(caught.name in _CATCH_ALL for caught in each.types) for each in node.catches
            )
            if not catches_all:
                handlers.append(Step(Action.UNCAUGHT, node, [exits.on_exception()]))
            dispatch = Step(Action.JOIN, node, handlers)
            exits = replace(exits, on_exception=lambda: dispatch)
        scopes = []
        for resource in node.resources:
            scopes.append(exits)
            close = _cleanup(Action.CLOSE_RESOURCE, resource)
            following, exits = close(following), exits.through(close)
        following = self._block(node.body, following, exits)
        for resource, scope in zip(reversed(node.resources), reversed(scopes), strict=True):
            following = self.statement(resource, following, scope)
        return following

    def _finally(self, final: ast.Block, exits: _Exits) -> Callable[[Step], Step]:
        if exits.copies < _MOST_NESTED_COPIES:
            return lambda following: self._block(final, following, replace(exits, copies=exits.copies + 1))
        end = Step(Action.JOIN, final)
        first = self._block(final, end, exits)

        def shared(following: Step) -> Step:
            end.next.append(following)
            return first

        return shared

    def _condition(self, node: ast.Expression, if_true: Step, if_false: Step, exits: _Exits) -> Step:
        match node:
            case ast.Operation(operator="!", operands=[operand]):
                return self._condition(operand, if_false, if_true, exits)
            case ast.Operation(operator="&&"):
                for operand in reversed(node.operands):
                    if_true = self._condition(operand, if_true, if_false, exits)
                return if_true
            case ast.Operation(operator="||"):
                for operand in reversed(node.operands):
                    if_false = self._condition(operand, if_true, if_false, exits)
                return if_false
            case ast.Constant(text="true" | "1"):
                return if_true
            case ast.Constant(text="false" | "0"):
                return if_false
        branches = [Step(Action.ASSUME_TRUE, node, [if_true]), Step(Action.ASSUME_FALSE, node, [if_false])]
        return self._expression(node, Step(Action.JOIN, node, branches), exits)

    def _expression(self, node: ast.Expression | None, following: Step, exits: _Exits) -> Step:
        if node is None or isinstance(node, ast.Constant):
            return following
        own = Step(Action.EVALUATE, node, [following])
        match node:
            case ast.Lambda() | ast.Local() | ast.This():
                return own
            case ast.Embedded():
                return self.statement(node.statement, own, exits)
            case ast.Operation(operator="&&" | "||"):
                return self._condition(node, own, own, exits)
            case ast.Operation(operator="?:", operands=[condition, first, second]):
                then, otherwise = self._expression(first, own, exits), self._expression(second, own, exits)
                return self._condition(condition, then, otherwise, exits)
            case ast.Assign(operator="=", target=ast.Field(receiver=receiver)):
                return self._in_order([receiver, node.value], own, exits)
            case ast.Assign(operator="=", target=ast.Local()):
                return self._expression(node.value, own, exits)
            case ast.Call() | ast.New():
                own.on_exception = exits.on_exception()
        return self._in_order(list(ast.children(node)), own, exits)

    def _in_order(self, nodes: Sequence[ast.Node | None], following: Step, exits: _Exits) -> Step:
        for node in reversed(nodes):
            following = self.statement(node, following, exits)
        return following


def _cleanup(action: Action, node: ast.Node) -> Callable[[Step], Step]:
    return lambda following: Step(action, node, [following])
