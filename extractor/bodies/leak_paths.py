"""Follows each resource that a method gets along every path, and finds a path on which it is lost.

Paths on which the resource is in the same state are merged, and keep the facts that they share. This is the "property
simulation" of Das, Lerner and Seigle (PLDI 2002): it leaves out most impossible paths, and stays fast.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.acquisitions import Acquisition, AcquisitionFinder, Holder
from extractor.bodies.control_flow import Action, Graph, Step, analyse_forward, build_graph, steps_of
from extractor.bodies.ownership_hints import cleans_up_failure, deciding_nodes, is_failure, status_variables
from extractor.bodies.path_facts import Conditions, Facts, Term, parts_of, term_of
from extractor.bodies.resources import Kind, ends_process, is_listed, is_subtype, simple_name, words
from extractor.bodies.unit import Method, Unit
from extractor.bodies.value_uses import Effect, UnitUses, Use, is_handover, uses_in

Way = Literal["return", "end", "throw", "exception", "overwritten"]

# With these limits, the time for a method grows no faster than the method.
_MOST_ACQUISITIONS = 40
_MOST_STATES = 16

_NAMES_AND_CALLS = frozenset([ast.Local, ast.This, ast.Field, ast.Call, ast.New])


class Leak(NamedTuple):
    """A resource that a method acquires, and one path on which it is never released."""

    method: Method
    acquisition: Acquisition
    way: Way
    at: ast.Node  # the `return`, the `throw`, the call that may throw, the assignment or the whole body


class _State(NamedTuple):
    """The state of the resource on a path."""

    holders: frozenset[Holder] | None = None  # None until it is acquired
    is_lent: bool = False  # whether it was given to code that may have kept it, if that code succeeded
    has_thrown: bool = False


class _Path(NamedTuple):
    """What the paths with one state have in common."""

    facts: Facts = frozenset()
    left_at: ast.Node | None = None  # the first `return`, `throw` or failing call on the way


_Paths = dict[_State, _Path]


@lru_cache(maxsize=1)
def find_leaks(unit: Unit) -> list[Leak]:
    """Returns the resources that methods in these files acquire and fail to release, at most one for each variable.

    It skips `main` and methods that were not fully parsed, and follows a limited number of resources in each method.
    """
    uses = uses_in(unit)
    finder = AcquisitionFinder(uses)
    captured = _captured_names(unit, uses)
    leaks: dict[Holder, Leak] = {}
    for method in uses.nodes:
        if not method.body or not method.is_complete or method.name == "main":
            continue
        bodies: dict[ast.Block, list[Acquisition]] = defaultdict(list)
        for found in islice(finder.find(method), _MOST_ACQUISITIONS):
            lambda_ = _lambda_around(found.node, uses)
            if _can_follow(found, lambda_, uses, captured[method]):
                bodies[lambda_.body if lambda_ else method.body].append(found)
        for body, acquisitions in bodies.items():
            graph = build_graph(body)
            steps = steps_of(graph)
            conditions = Conditions(steps)
            for found in acquisitions:
                if loss := _Tracker(found, uses, steps, conditions, body).first_loss(graph):
                    leaks.setdefault(variable_of(found) or found.node, Leak(method, found, *loss))
    return list(leaks.values())


def variable_of(acquisition: Acquisition) -> ast.Variable | None:
    """Returns the first local variable that an acquired resource is assigned to, or None."""
    if isinstance(acquisition.holder, ast.Variable):
        return acquisition.holder
    return next((use.copy for _, use in acquisition.uses if use.copy), None)


def _lambda_around(node: ast.Node, uses: UnitUses) -> ast.Lambda | None:
    return next((each for each in uses.ancestors(node) if isinstance(each, ast.Lambda)), None)


def _captured_names(unit: Unit, uses: UnitUses) -> dict[Method, set[str]]:
    """Returns the names that are used in the anonymous classes of each method."""
    names: dict[str, set[str]] = defaultdict(set)
    for each in unit.classes:
        for method in each.methods if each.is_anonymous else ():
            for node in uses.nodes.get(method, ()):
                if isinstance(node, ast.Local | ast.Field):
                    name = node.variable.name if isinstance(node, ast.Local) else node.name
                    names[each.key].add(name)
                    names[each.outer].add(name)
    captured: dict[Method, set[str]] = defaultdict(set)
    for method, nodes in uses.nodes.items() if names else ():
        for node in nodes.of(ast.New):
            if node.anonymous_class:
                captured[method] |= names[node.anonymous_class]
    return captured


def _can_follow(found: Acquisition, lambda_: ast.Lambda | None, uses: UnitUses, captured: set[str]) -> bool:
    """Returns False if code that runs at another time, such as a lambda or a guard's destructor, can reach it."""
    if lambda_ and list(lambda_.body.statements) == [found.node]:
        return False  # a reference to a function, whose caller gets the result
    if _is_handed_on_in_every_case(found, uses):
        return False
    for holder, use in found.uses:
        if use.copy and use.copy.name in captured:
            return False
        if (around := _lambda_around(use.node, uses)) is not lambda_:
            runner = uses.parents.get(around) if around else None
            if not (isinstance(runner, ast.Call) and runner.name == "forEach" and use.effect is Effect.CALLED):
                return False
        if use.effect is Effect.RELEASED and any(map(_is_short_circuit, uses.ancestors(use.node))):
            return False  # as in a logging macro, whose other condition is seldom false
        if isinstance(holder, ast.Variable) and use.effect is Effect.KEPT:
            is_guard = isinstance(use.node, ast.New) and not use.node.is_on_heap and use.node.line < found.node.line
            is_argument = isinstance(uses.parents.get(use.node), ast.Call) and use.node.line > found.node.line
            if is_guard or (isinstance(use.node, ast.Operation) and use.node.operator != "{}" and not is_argument):
                return False
    return True


def _is_handed_on_in_every_case(found: Acquisition, uses: UnitUses) -> bool:
    """Returns whether each arm of a `switch` with no `default` hands it on. Such a `switch` mostly covers an enum."""
    around = {node for _, use in found.uses if is_handover(use) for node in uses.ancestors(use.node)}
    switches = (node for node in around if isinstance(node, ast.Switch) and not node.has_default)
    return not found.releases and any(len(each.arms) > 1 and around.issuperset(each.arms) for each in switches)


def _is_short_circuit(node: ast.Node) -> bool:
    return isinstance(node, ast.Operation) and node.operator in ("&&", "||")


class _Tracker:
    """Follows one resource through one body."""

    def __init__(
        self, found: Acquisition, uses: UnitUses, steps: list[Step], conditions: Conditions, body: ast.Block
    ) -> None:
        self._found, self._uses, self._conditions, self._body = found, uses, conditions, body
        self._variable = variable_of(found)
        self._at: dict[ast.Node, list[tuple[Holder, Use]]] = defaultdict(list)
        for holder, use in found.uses:
            for node in (use.node, *deciding_nodes(use, found, uses)):
                self._at[node].append((holder, use))
        self._status_variables = status_variables(found, uses)
        releases = [use.node for _, use in found.uses if use.effect is Effect.RELEASED]
        self._before_handover = self._leading_to([use.node for _, use in found.uses if is_handover(use)], steps)
        # A release after a failure does not show that the method still owns the resource after a success.
        self._before_release = self._leading_to([each for each in releases if not cleans_up_failure(each, uses)], steps)
        before_any = self._leading_to(releases, steps)
        self._before_release |= before_any if found.kind is Kind.IN_PLACE else before_any & self._before_handover
        self._overwritten: set[ast.Node] = set()
        # Any other object is often meant to end with its parent, or with the process, after a failure.
        self._must_survive_exceptions = (
            found.kind is not Kind.INFERRED
            or is_subtype(found.node.type, "java.closeable")
            or any(map(uses.is_in_finally, found.releases))
        )

    def first_loss(self, graph: Graph) -> tuple[Way, ast.Node] | None:
        """Returns the plainest way in which the resource is lost, if there is one."""
        states = analyse_forward(graph, {_State(): _Path()}, self._after, _merge, self._after_exception)
        losses: list[tuple[Way, ast.Node]] = [("overwritten", node) for node in self._overwritten]
        for end in (graph.exit, graph.exceptional_exit):
            for state, path in states.get(end, {}).items():
                if state.holders is None:
                    continue
                if path.left_at:
                    ways: dict[type, Way] = {ast.Return: "return", ast.Throw: "throw"}
                    losses.append((ways.get(type(path.left_at), "exception"), path.left_at))
                elif not state.is_lent:
                    losses.append(("end", self._body))
        order = ("return", "end", "throw", "overwritten", "exception")
        return min(losses, key=lambda loss: (order.index(loss[0]), loss[1].line), default=None)

    def _leading_to(self, nodes: list[ast.Node], steps: list[Step]) -> set[Step]:
        """Returns the steps after which one of these nodes can come, with no exception and no new acquisition."""
        previous: dict[Step, list[Step]] = defaultdict(list)
        for step in steps:
            for following in step.next if not isinstance(step.node, ast.Throw) else ():
                previous[following].append(step)
        targets = set(nodes)
        pending = [step for step in steps if step.action is Action.EVALUATE and step.node in targets]
        found: set[Step] = set()
        while pending:
            for step in previous[pending.pop()]:
                if step not in found and step.node is not self._found.node and not self._replaces(step):
                    found.add(step)
                    pending.append(step)
        return found

    def _replaces(self, step: Step) -> bool:
        """Returns whether a step gives the resource's variable another value, so that later uses are of that."""
        is_assigned = self._variable is not None and _assigned_variable(step) is self._variable
        is_copy = any(use.copy for _, use in self._uses_at(step))
        return is_assigned and not is_copy and self._found.kind is not Kind.IN_PLACE

    def _uses_at(self, step: Step) -> list[tuple[Holder, Use]]:
        return self._at.get(step.node, []) if step.action is Action.EVALUATE else []

    def _after(self, step: Step, paths: _Paths) -> _Paths | None:
        node = step.node
        if step.action is Action.UNCAUGHT or (isinstance(node, ast.Call) and ends_process(node)):
            return None  # the types of exceptions are not followed, so a `try` is trusted to catch what it should
        if step.action is Action.JOIN or (step.action is Action.EVALUATE and not self._matters(node)):
            return paths
        return _merged(self._advance(step, paths)) or None

    def _matters(self, node: ast.Node) -> bool:
        """Returns False for a name or a call that leaves the resource alone. Most steps are such."""
        return type(node) not in _NAMES_AND_CALLS or node in self._at or node is self._found.node

    def _advance(self, step: Step, paths: _Paths) -> Iterator[tuple[_State, _Path]]:
        node = step.node
        for before, path in paths.items():
            if (facts := self._conditions.after(step, path.facts)) is None:
                continue
            state: _State | None = before
            left_at = path.left_at
            is_acquired, is_in_place = node is self._found.node, self._found.kind is Kind.IN_PLACE
            if is_acquired and step.action is Action.EVALUATE and (before.holders is None or is_in_place):
                # What is set up in place may hold nothing until it is used, or its setup may have failed.
                state = _State(frozenset([self._found.holder]), is_lent=is_in_place)
            elif before.holders is not None:
                state = self._while_held(step, before)
            if state and state.holders and step.action is Action.EVALUATE and isinstance(node, ast.Return | ast.Throw):
                has_failed = not is_in_place and (state.has_thrown or is_failure(node))
                if state.is_lent and not has_failed:
                    continue
                left_at = left_at or node
            if state:
                yield state, _Path(facts, left_at)

    def _while_held(self, step: Step, state: _State) -> _State | None:
        """Returns the state after a step, or None if the method is no longer responsible for the resource."""
        holders, is_lent = state.holders or frozenset(), state.is_lent
        if fact := self._conditions.assumptions.get(step):
            tests_status = not self._status_variables.isdisjoint(parts_of(fact[0]))
            return None if tests_status or self._shows_failure(*fact, holders) else state
        copies: set[Holder] = set()
        for holder, use in self._uses_at(step):
            if holder not in holders:
                continue
            effect = self._effect_of(use, step)
            if effect in (Effect.KEPT, Effect.RELEASED):
                return None
            is_lent = effect is Effect.PASSED or (is_lent and self._found.kind is not Kind.IN_PLACE)
            if use.copy:
                copies.add(use.copy)
        if copies:
            holders = (holders - {self._found.node}) | copies
        elif (target := _assigned_variable(step)) in holders and self._found.kind is not Kind.IN_PLACE:
            holders -= {target}
            if not holders:
                is_copy = target is not self._variable  # such as the head of a list that it is in
                is_unsure = is_lent or is_copy or state.has_thrown or self._found.kind is Kind.INFERRED
                if not (is_unsure or _is_cleared(step.node)):
                    self._overwritten.add(step.node)
                return None
        return _State(holders, is_lent, state.has_thrown)

    def _effect_of(self, use: Use, step: Step) -> Effect:
        """Decides what unknown code does with the resource, by what the method does with it afterwards."""
        may_delete_itself = (
            use.effect is Effect.CALLED and self._uses.language == "cpp" and step not in self._before_handover
        )
        if use.effect is Effect.PASSED or may_delete_itself:
            return Effect.PASSED if step in self._before_release else Effect.KEPT
        return use.effect

    def _shows_failure(self, term: Term, holds: bool, holders: frozenset[Holder]) -> bool:
        """Returns whether a branch is the one in which getting the resource failed."""
        subjects = {term_of(each) if isinstance(each, ast.Node) else each for each in holders}
        match term:
            case ("==", left, right):
                return {left, right} <= subjects or (holds and not subjects.isdisjoint((left, right)))
            case ("<", left, right):
                return left in subjects if holds else right in subjects
            case ("equals()", (str(name), _), argument) | (str(name), _, argument) if argument in subjects:
                return is_listed("names.tests_null_words", name)
            case (str(name), receiver) if receiver in subjects and name.endswith("()"):
                return is_listed("names.tests_null_words", name) and holds != ("valid" in words(name).split())
        return term in subjects and not holds

    def _after_exception(self, step: Step, paths: _Paths) -> _Paths | None:
        may_throw = self._may_throw(step) if self._uses.language == "java" else self._is_expected_to_throw(step.node)
        thrown = []
        for before, path in paths.items():
            if before.holders is None:
                thrown.append((before, path))
            elif may_throw and not before.has_thrown and (state := self._after_failure(step, before)):
                thrown.append((state._replace(has_thrown=True), _Path(path.facts, path.left_at or step.node)))
        return _merged(thrown) or None

    def _after_failure(self, step: Step, state: _State) -> _State | None:
        """A call that fails has not registered its receiver, nor stored its argument in a standard container."""
        if isinstance(call := step.node, ast.Call):
            is_registration = is_listed("java.registers_receiver", call.name) and self._found.kind is Kind.HANDLE
            if is_listed("cpp.containers", call.owner.name) or (is_registration and not call.owner.is_in_tree):
                return state
        return self._while_held(step, state)

    def _is_expected_to_throw(self, node: ast.Node) -> bool:
        """In C++, only an insertion into a container counts, and only in a `try` that is there for its sake."""
        if not (isinstance(node, ast.Call) and is_listed("names.stores_words", node.name)):
            return False
        around = list(self._uses.ancestors(node))
        tries = {each for each in around if isinstance(each, ast.Try) and each.body in around}
        return not tries.issubset(self._uses.ancestors(self._found.node))

    def _may_throw(self, step: Step) -> bool:
        """Only checked exceptions count, as nearly any call may throw an unchecked one."""
        node = step.node
        if not self._must_survive_exceptions:
            return False
        if self._found.kind is Kind.EXECUTOR and all(
            use.node.line >= node.line for _, use in self._found.uses if use.effect in (Effect.CALLED, Effect.PASSED)
        ):
            return False  # it has no threads until it is given work
        if isinstance(node, ast.New):
            if self._uses.is_wrapper(node):
                return is_listed("java.failing_wrappers", simple_name(node.type))
            return _is_likely(node.throws)
        if not isinstance(node, ast.Call) or is_listed("names.may_release_words", node.name):
            return False
        method = f"{simple_name(node.owner)}.{node.name}"
        if is_listed("java.sets_option", node.name) or is_listed("java.closes_on_failure", method):
            return False
        if node.throws or node.target:
            return _is_likely(node.throws)
        return self._found.kind is Kind.HANDLE and any(use.effect is Effect.PASSED for _, use in self._uses_at(step))


def _is_likely(exceptions: Iterable[str]) -> bool:
    return not all(is_listed("java.rare_exceptions", each) for each in exceptions)


def _assigned_variable(step: Step) -> ast.Variable | None:
    match step.node if step.action is Action.EVALUATE else None:
        case ast.Declare(variable=variable) | ast.Assign(operator="=", target=ast.Local(variable=variable)):
            return variable
    return None


def _is_cleared(node: ast.Node) -> bool:
    """`p = nullptr` is the usual way to say that something else owns it now."""
    return isinstance(node, ast.Assign) and isinstance(term_of(node.value), int)


def _merge(first: _Paths, second: _Paths) -> _Paths:
    return first if first == second else _merged([*first.items(), *second.items()])


def _merged(paths: Iterable[tuple[_State, _Path]]) -> _Paths:
    merged: _Paths = {}
    for state, path in paths:
        if other := merged.get(state):
            left_at = min(other.left_at, path.left_at, key=lambda node: node.line if node else 0)
            merged[state] = _Path(other.facts & path.facts, left_at)
        elif len(merged) < _MOST_STATES:
            merged[state] = path
    return merged
