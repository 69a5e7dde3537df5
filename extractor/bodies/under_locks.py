"""Finds the things that happen while a lock is held, in the method that took it or in the helpers that it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import Body, HeldLocks, Hold
from extractor.bodies.lock_operations import Effect
from extractor.places import Place

_MOST_HELPERS = 2  # in a chain of calls
_MOST_EVENTS = 16  # that a helper passes up to its callers, so that the work stays linear
_KINDS_OF_EVENT = frozenset([ast.Call, ast.Declare, ast.Synchronized, ast.Lambda])


class Event(NamedTuple):
    """Something that a rule looks for, such as a wait."""

    body: Body
    node: ast.Node
    subject: AccessPath  # the object that it concerns, as the method that holds the lock would name it
    flags: frozenset[str] = frozenset()  # the boolean fields that helpers test on the way to it


class LockedEvent(NamedTuple):
    """An event, with a lock that is held on every path to it."""

    body: Body  # that took the lock, or asserts that it is held
    site: ast.Node  # the event's node, or the call in `body` that leads to it
    lock: AccessPath
    hold: Hold
    event: Event

    def places(self, what: str) -> list[Place]:
        """Returns where the lock is taken and, if the event is in a called method, its line with the text `what`."""
        places = [Place(self.body.method.file, self.hold.line, f"`{self.lock}` is locked")]
        if self.site is not self.event.node:
            places.append(Place(self.event.body.method.file, self.event.node.line, what))
        return places

    @property
    def helper(self) -> str:
        """The name of the method through which the event is reached, or "" if there is none."""
        return self.site.name if isinstance(self.site, ast.Call) and self.site is not self.event.node else ""


def takes_locks(locks: HeldLocks) -> bool:
    """Returns whether any code in the files being checked takes or releases a lock."""
    return bool(locks.operations.at)


def locked_events(locks: HeldLocks, subject_of: Callable[[Body, ast.Node], AccessPath | None]) -> Iterator[LockedEvent]:
    """Yields the events that happen under a lock. A node is an event if `subject_of` gives a path for it.

    Events in the methods that are called under the lock count too.
    """
    if takes_locks(locks):
        search = _EventSearch(locks, subject_of)
        for body in locks.bodies:
            yield from search.under_locks_of(body)


class _EventSearch:
    """Finds one kind of event. Each helper is read once, however many methods call it."""

    def __init__(self, locks: HeldLocks, subject_of: Callable[[Body, ast.Node], AccessPath | None]) -> None:
        self._locks, self._subject_of = locks, subject_of
        self._summaries: dict[tuple[Body, int], list[Event]] = {}
        self._flags_in = cache(_flags_around)

    def under_locks_of(self, body: Body) -> Iterator[LockedEvent]:
        locks, asserted = self._locks, _asserted(self._locks, body)
        if not asserted and next(locks.acquisitions(body), None) is None:
            return
        for node in body.nodes:
            if type(node) not in _KINDS_OF_EVENT:
                continue
            held = {lock: hold for lock, hold in asserted.items() if lock in locks.at(body, node).surely}
            held.update(locks.taken_at(body, node).surely)
            for event in self._events_at(body, node, _MOST_HELPERS) if held else ():
                # If the caller tests the same flag as the helper, it may call only when the event does not happen.
                if not event.flags or event.flags.isdisjoint(_names(self._flags_in(body).get(node, ()))):
                    yield from (LockedEvent(body, node, lock, hold, event) for lock, hold in held.items())

    def _events_at(self, body: Body, node: ast.Node, depth: int) -> list[Event]:
        if (subject := self._subject_of(body, node)) is not None:
            return [Event(body, node, subject)]
        if (inner := body.lambdas.get(node)) and inner.timing == "at once":
            return self._summary(inner, depth)
        if depth and isinstance(node, ast.Call) and (callee := self._locks.callee(node)) and callee is not body:
            inside = self._summary(callee, depth - 1)
            return [each._replace(subject=self._locks.in_caller(each.subject, node)) for each in inside]
        return []

    def _summary(self, body: Body, depth: int) -> list[Event]:
        if (body, depth) not in self._summaries:
            found: dict[AccessPath, Event] = {}
            for node in body.nodes:
                events = self._events_at(body, node, depth) if type(node) in _KINDS_OF_EVENT else ()
                if not events or _has_let_go(self._locks, body, node):
                    continue
                flags = self._flags_in(body).get(node, ())
                # A parameter may be there to turn it off, as in `if (!is_locked) lock()`.
                if not any(isinstance(flag, ast.Local) for flag in flags):
                    for event in events:
                        found.setdefault(event.subject, event._replace(flags=event.flags | _names(flags)))
            self._summaries[body, depth] = list(found.values())[:_MOST_EVENTS]
        return self._summaries[body, depth]


def _asserted(locks: HeldLocks, body: Body) -> dict[AccessPath, Hold]:
    """Returns the locks that a body asserts that it holds."""
    return {
        each.lock: Hold(line=node.line) for node, each in locks.operations_in(body) if each.effect is Effect.ASSERT_HELD
    }


def _flags_around(body: Body) -> dict[ast.Node, Sequence[ast.Node]]:
    """Returns, for each node of a body, the boolean parameters and fields that the `if`s around it test."""
    flags: dict[ast.Node, Sequence[ast.Node]] = {}
    for node in body.nodes:
        around = flags.get(node, ())
        if isinstance(node, ast.If):
            around = [*around, *filter(_is_flag, ast.walk(node.condition))]
        if around:
            flags.update(dict.fromkeys(ast.children(node), around))
    return flags


def _is_flag(node: ast.Node) -> bool:
    if isinstance(node, ast.Field) or (isinstance(node, ast.Local) and node.variable.is_parameter):
        return ast.type_of(node).name in ("bool", "boolean")
    return False


def _names(flags: Iterable[ast.Node]) -> frozenset[str]:
    return frozenset(flag.name for flag in flags if isinstance(flag, ast.Field))


def _has_let_go(locks: HeldLocks, body: Body, node: ast.Node) -> bool:
    """Returns whether a helper may have released a lock of its caller before a node."""
    return not locks.on_entry(body).surely.keys() <= locks.at(body, node).surely.keys()


def nested_acquisitions(locks: HeldLocks) -> Iterator[LockedEvent]:
    """Yields each place where a thread waits for one lock while it holds another, or the same one.

    Locks that are taken together, as by `std::lock`, or reached through an element or a call's result are left out.
    """

    def lock_taken(_: Body, node: ast.Node) -> AccessPath | None:
        operations = locks.operations.at.get(node, ())
        # Several at once are `std::lock` or `scoped_lock`, which avoid a deadlock, or a guard that adopts a lock.
        return operations[0].lock if len(operations) == 1 and operations[0].effect is Effect.LOCK else None

    return (each for each in locked_events(locks, lock_taken) if each.lock.is_exact and each.event.subject.is_exact)


def with_helpers(locks: HeldLocks, starts: Iterable[Body]) -> list[Body]:
    """Returns the method bodies `starts`, and those in the same files that they call, up to a few calls deep."""
    found = dict.fromkeys(starts)
    for _ in range(_MOST_HELPERS + 1):
        calls = [node for body in found for node in body.nodes.of(ast.Call)]
        found.update(dict.fromkeys(filter(None, map(locks.callee, calls))))
    return list(found)


def is_in_loop(body: Body, node: ast.Node) -> bool:
    """Returns whether a node is inside one of a body's loops, or the body is what a `forEach` repeats."""
    return node in _nodes_in_loops(body) or _is_loop_body(body)


def _is_loop_body(body: Body) -> bool:
    """Returns whether a body is a lambda that is called for each element of a collection."""
    return isinstance(body.passed_to, ast.Call) and body.passed_to.name in ("forEach", "for_each")


@lru_cache(maxsize=4)
def _nodes_in_loops(body: Body) -> set[ast.Node]:
    found: set[ast.Node] = set()
    for node in body.nodes:
        if isinstance(node, ast.Loop | ast.ForEach) and node not in found:
            found.update(ast.walk(node))
    return found
