"""Finds the ways out of a body on which a lock that it took by hand is still held.

Only a point of no return counts: the lock is held on every path to a step, and no path from there releases it. So a
lock that is taken and released under the same condition is never reported, and no condition has to be understood.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.control_flow import Action, Step, steps_of
from extractor.bodies.held_locks import Body, HeldLocks
from extractor.bodies.lock_operations import LockOperation

_ON_THE_WAY = (Action.UNCAUGHT, Action.EXIT_MONITOR, Action.END_SCOPE, Action.CLOSE_RESOURCE)


class LockExits:
    """Finds the exits (return, throw or end) at which a method still holds a lock that it took explicitly.

    `releases` has the nodes that may release that lock.
    """

    def __init__(self, locks: HeldLocks, body: Body, taken: LockOperation, releases: Container[ast.Node]) -> None:
        self._locks, self._body, self._taken = locks, body, taken
        self._steps = steps_of(body.graph)
        previous: dict[Step, list[Step]] = defaultdict(list)
        for step in self._steps:
            for following in _successors(step):
                previous[following].append(step)
        releasing = [step for step in self._steps if step.action is Action.EVALUATE and step.node in releases]
        self._may_release = _reachable(releasing, previous.__getitem__)
        # The lock's counts do not know of a release by a function that is not in the unit.
        unseen = [step for step in releasing if not locks.operations_at(step.node)]
        self._may_be_released = _reachable(unseen, _successors)

    def jumps(self) -> Iterator[tuple[ast.Return | ast.Throw, int]]:
        """Yields each `return` and `throw` that leaves with the lock held, and the line that took it."""
        for step in self._steps:
            if not (isinstance(step.node, ast.Return | ast.Throw) and self._taken_at(step)):
                continue
            # A method that throws inside its own `try` is taken to catch what it throws.
            if self._escapes(step.next[0], passes_handlers=False):
                yield step.node, self._taken_at(step)

    def exceptions(self, passes_handlers: bool) -> Iterator[tuple[ast.Call | ast.New, int]]:
        """Yields each call whose exception would skip the release that follows it, and the line that took the lock.

        With `passes_handlers`, the exception is taken to get past every `catch`.
        """
        for step in self._steps:
            if not (step.on_exception and isinstance(step.node, ast.Call | ast.New) and self._taken_at(step)):
                continue
            if step.next[0] in self._may_release and self._escapes(step.on_exception, passes_handlers):
                yield step.node, self._taken_at(step)

    def at_end(self) -> int:
        """Returns the line that took the lock if it is held when the body runs to its end, or else 0."""
        end = self._body.graph.exit
        last = (step for step in self._steps if end in step.next and not isinstance(step.node, ast.Return))
        plain = (step for step in last if step not in self._may_release and not self._locks.operations_at(step.node))
        return max(map(self._taken_at, (end, *plain)))

    def _taken_at(self, step: Step) -> int:
        hold = self._locks.before(self._body, step).surely.get(self._taken.lock)
        is_held = hold and hold.is_shared == self._taken.is_shared and step not in self._may_be_released
        return hold.line if hold and is_held else 0

    def _escapes(self, step: Step, passes_handlers: bool) -> bool:
        """Returns whether a jump to a step leaves the body with no release, if no handler on the way catches it."""
        while step in self._may_release:
            is_dispatch = isinstance(step.node, ast.Try) and step.next[-1].action is Action.UNCAUGHT
            if not (is_dispatch and passes_handlers) and step.action not in _ON_THE_WAY:
                return False
            step = step.next[-1]
        return True


def _successors(step: Step) -> list[Step]:
    return [*step.next, step.on_exception] if step.on_exception else step.next


def _reachable(starts: Iterable[Step], neighbours: Callable[[Step], Iterable[Step]]) -> set[Step]:
    found = set(starts)
    pending = list(found)
    while pending:
        for step in neighbours(pending.pop()):
            if step not in found:
                found.add(step)
                pending.append(step)
    return found
