from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.unit import Unit
from extractor.bodies.waits import is_monitor_call
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class WaitWithoutMonitor(HazardRule, frozen=True):
    """The method calls `wait`, `notify` or `notifyAll` on an object whose monitor it does not hold. Java then throws an
    `IllegalMonitorStateException`, so the wait does not happen or the waiting thread is never woken.

    Put the call in a `synchronized` block on the same object. On a `Condition`, call `await` or `signal`.
    """

    name = "wait-without-monitor"
    title = "`wait` or `notify` is called without the object's monitor"
    confidence = 0.85
    monitor: str
    call: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks = held_locks(unit)
        for body in locks.bodies if unit.language == "java" else ():
            for node in body.nodes.of(ast.Call):
                if is_monitor_call(unit, node):
                    monitor = locks.paths.of(node.receiver)
                    if monitor and monitor.is_exact and _cannot_be_held(locks, body, node, monitor):
                        yield cls(str(monitor), node.name).at(body.method, node.line)

    def message(self) -> str:
        return f"`{self.call}` is called on `{self.monitor}` without its monitor, which throws an exception"

    def identity(self) -> str:
        return f"{self.monitor} {self.call}"

    reported = (
        Example(
            "java",
            """
            class Pool {
                private final Object changed = new Object();
                public synchronized void wake() {
                    changed.notifyAll(); // reported
                }
                void signal(java.util.concurrent.locks.Condition ready) { ready.notify(); } // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                private final Object changed = new Object();
                public void add() { synchronized (changed) { wake(); } }
                private void wake() { changed.notifyAll(); }
            }
            """,
        ),
    )


def _cannot_be_held(locks: HeldLocks, body: Body, call: ast.Call, monitor: AccessPath) -> bool:
    held = locks.at(body, call)
    if call.owner.name == "java.util.concurrent.locks.Condition":  # `await` or `signal` was meant
        return monitor not in held.locks
    if held.possibly or monitor in held.surely or not all(_is_distinct(locks, lock, monitor) for lock in held.surely):
        return False
    if any(
        locks.in_callee(lock, site) in (monitor, UNNAMED)
        for caller, site in body.callers
        for lock in locks.at(caller, site).locks
    ):
        return False
    if body.parent:
        return body.timing == "later"
    # Code in another file can hold a monitor that it can name.
    declared = locks.paths.field_of(monitor)
    is_private = declared is not None and declared.visibility == "private"
    is_entry = body.method.name in ("run", "main")
    return is_entry or (is_private and (body.method.visibility == "public" or locks.is_only_called_here(body.method)))


def _is_distinct(locks: HeldLocks, one: AccessPath, other: AccessPath) -> bool:
    """Returns whether two paths are sure to name two objects, because one is a field with an object of its own."""
    fields = (locks.paths.field_of(path) for path in (one, other) if path.members)
    return one.is_exact and any(declared and isinstance(declared.value, ast.New) for declared in fields)
