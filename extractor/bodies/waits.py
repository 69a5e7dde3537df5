"""Recognises the calls that wait on a monitor or a condition variable, and finds the lock that each gives up."""

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import HeldLocks
from extractor.bodies.library import library
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.unit import Unit


def is_monitor_call(unit: Unit, call: ast.Call) -> bool:
    """Returns whether a call is Java's `Object.wait`, `notify` or `notifyAll`."""
    if unit.language != "java" or call.method or call.receiver is None:
        return False
    if call.name == "wait":
        return len(call.arguments) <= 2
    return call.name in ("notify", "notifyAll") and not call.arguments


def is_condition_wait(unit: Unit, call: ast.Call) -> bool:
    """Returns whether a call waits on a monitor or a condition variable."""
    if is_monitor_call(unit, call):
        return call.name == "wait"
    return library("lock_use", unit.language).has_call("condition_wait", call)


def has_time_limit(unit: Unit, call: ast.Call) -> bool:
    """Returns whether a wait ends by itself after some time.

    It judges by the number of arguments in Java, and by the name in C++.
    """
    if unit.language == "java":
        return len(call.arguments) >= (2 if call.name.startswith(("acquire", "put")) else 1)
    return call.name.endswith(("_for", "_until", "timed_wait", "timedwait", "clockwait"))


def lock_given_up(unit: Unit, locks: HeldLocks, wait: ast.Call) -> AccessPath:
    """Returns the lock that a wait on a monitor or a condition variable releases, or UNNAMED if it is not known."""
    if is_monitor_call(unit, wait):
        return locks.paths.of(wait.receiver) or UNNAMED
    if unit.language == "java":
        condition = locks.paths.of(wait.receiver)
        declared = locks.paths.field_of(condition)
        if declared and isinstance(declared.value, ast.Call) and isinstance(wait.receiver, ast.Field):
            is_own = isinstance(wait.receiver.receiver, ast.This | None)
            return locks.operations.lock_of(declared.value.receiver)[0] if is_own else UNNAMED
        return UNNAMED
    position = 0 if wait.receiver else 1
    mutex = wait.arguments[position] if position < len(wait.arguments) else None
    if isinstance(mutex, ast.Local):  # a guard, which is known by the mutex that it was built with
        guard = locks.paths.value_of(mutex.variable)
        if not isinstance(guard, ast.New) or not guard.arguments:
            return UNNAMED
        mutex = guard.arguments[0]
    return locks.operations.lock_of(mutex)[0]
