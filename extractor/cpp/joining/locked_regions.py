"""Finds the regions of a function's body in which it holds a lock."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple


class LockAction(IntEnum):
    """What a statement does to a lock."""

    GUARD = 0  # a scoped lock is built
    LOCK = 1
    UNLOCK = 2
    DEFER = 3  # a scoped lock is built without its lock


class LockEvent(NamedTuple):
    """One operation on a lock, at a line."""

    line: int
    action: LockAction
    until: int = 0  # the last line of a scoped lock's block


def locked_regions(events: Iterable[LockEvent], exits: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Returns the first and last line of each region in which a lock is held, in order.

    `exits` are the blocks that end in a jump, the inner before the outer. A lock that is never released makes no
    region: it may be a semaphore that another thread posts.
    """
    found: list[tuple[int, int]] = []
    held: list[tuple[int, int]] = []  # the line of locking, and the last line of the guard's block or else 0
    idle: list[int] = []  # the ends of the scoped locks that are unlocked for now
    for line, action, until in sorted(events):
        found += (each for each in held if 0 < each[1] < line)
        held = [each for each in held if not 0 < each[1] < line]
        idle = [end for end in idle if end >= line]
        if action is LockAction.DEFER:
            idle.append(until)
        elif action is not LockAction.UNLOCK:
            held.append((line, until or (idle.pop() if idle else 0)))
        elif held and held[-1][0] <= line:
            since, end = held.pop()
            found.append((since, line))
            if left := next((last for first, last in exits if since < first <= line <= last), 0):
                held.append((left + 1, end))  # `if (failed) { unlock(); return; }` unlocks nothing below it
            elif end:
                idle.append(end)
    return _merged(each for each in found + held if each[0] <= each[1])


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    return merged
