from collections.abc import Iterator
from typing import Literal

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, AccessPaths
from extractor.bodies.field_accesses import Access, Use, field_accesses
from extractor.bodies.guards import inferred_guards
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.library import library
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.unit import Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

Flaw = Literal["local", "monitor", "interned", "instance"]
_FLAWS: dict[Flaw, str] = {
    "local": "is made anew in each call, so locking it keeps no other thread out",
    "monitor": "is locked with `synchronized` here and with `lock()` elsewhere, and neither keeps the other out",
    "interned": "is a literal or a boxed value, so unrelated code can hold the same monitor",
    "instance": "is the lock of one object, so it does not guard the static field that is changed under it",
}


class IneffectiveLock(HazardRule, frozen=True):
    """The method locks the wrong kind of object. A lock that each call makes for itself keeps no thread out. Nor does
    the monitor of a `ReentrantLock` keep out threads that call its `lock()`. And a string literal or a boxed value is
    one object for the whole program, so unrelated code can hold its monitor. An object's own lock cannot guard a static
    field, as a thread that uses another object takes another lock.

    Keep one lock in a field, use it for nothing else, and always take it in the same way.
    """

    name = "ineffective-lock"
    title = "The object that is locked cannot serve as a lock"
    confidence = 0.85
    lock: str
    flaw: Flaw

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks, seen = held_locks(unit), set()
        for body in locks.bodies if locks.operations.at else ():
            for node, taken in locks.acquisitions(body):
                if taken.lock not in seen and (flaw := _flaw(unit, body, node, taken.lock)):
                    seen.add(taken.lock)
                    yield cls("" if taken.lock == UNNAMED else str(taken.lock), flaw).at(body.method, node.line)
        for change, lock in _statics_under_instance_locks(unit) if locks.operations.at else ():
            yield cls(str(lock), "instance").at(change.body.method, change.node.line)

    def message(self) -> str:
        return f"{f'`{self.lock}`' if self.lock else 'this object'} {_FLAWS[self.flaw]}"

    def identity(self) -> str:
        return self.lock

    reported = (
        Example(
            "java",
            """
            class Ticket {
                private static int issued;
                public synchronized int next() { return issued++; } // reported
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.concurrent.locks.*;
            class Pool {
                private static final String NAME = "pool";
                private final Lock lock = new ReentrantLock();
                private int size;
                void grow() { lock.lock(); try { size++; } finally { lock.unlock(); } }
                void shrink() { synchronized (lock) { size--; } } // reported
                void clear() { synchronized (new Object()) { size = 0; } } // reported
                void fill() { synchronized (NAME) { size = 9; } } // reported
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            void grow(int& size) {
                std::mutex mutex;
                std::lock_guard<std::mutex> hold(mutex); // reported
                size++;
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Tickets {
                static final Tickets INSTANCE = new Tickets();
                private static int issued;
                private Tickets() {}
                public synchronized int next() { return issued++; }
            }
            """,
        ),
        Example(
            "java",
            """
            class Pool {
                private final String name = new String("pool");
                void grow() { synchronized (name) { } }
                void finish() throws Exception {
                    Object done = new Object();
                    synchronized (done) {
                        new Thread(() -> { synchronized (done) { done.notify(); } }).start();
                        done.wait();
                    }
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            void start(std::mutex* shared);
            void grow(int& size) { static std::mutex mutex; std::lock_guard<std::mutex> hold(mutex); size++; }
            void share() { std::mutex mutex; start(&mutex); std::lock_guard<std::mutex> hold(mutex); }
            """,
        ),
    )


def _flaw(unit: Unit, body: Body, node: ast.Node, lock: AccessPath) -> Flaw | None:
    locks, lists = held_locks(unit), library("lock_use", unit.language)
    if isinstance(lock.root, ast.Variable) and not lock.members and _is_private_to_call(unit, body, lock.root):
        return "local"
    if not isinstance(node, ast.Synchronized):
        return None
    if isinstance(node.lock, ast.New):
        return "local"
    if lists.has_type("explicit_lock", ast.type_of(node.lock)) and _is_locked_by_call(locks, lock):
        return "monitor"
    declared = locks.paths.field_of(lock)
    is_constant = declared and declared.is_final and isinstance(declared.value, ast.Constant)
    return "interned" if declared and is_constant and lists.has_type("interned", declared.type) else None


def _is_locked_by_call(locks: HeldLocks, lock: AccessPath) -> bool:
    calls = (found for node, found in locks.operations.at.items() if isinstance(node, ast.Call))
    return lock != UNNAMED and any(each.lock == lock for found in calls for each in found)


def _is_private_to_call(unit: Unit, body: Body, variable: ast.Variable) -> bool:
    """Returns whether a body creates a plain lock, and does nothing with it but take and release it."""
    locks, lists = held_locks(unit), library("lock_use", unit.language)
    if variable.is_static or not any(isinstance(n, ast.Declare) and n.variable is variable for n in body.nodes):
        return False
    if unit.language == "java":
        value = locks.paths.value_of(variable)
        is_created = isinstance(value, ast.New) and (
            value.type.name == "java.lang.Object" or lists.has_type("explicit_lock", value.type)
        )
    else:
        is_created = variable.type.storage == "value" and lists.has_name("not_recursive", variable.type.name)
    if not is_created or not body.method.is_complete:
        return False
    uses = {node for node in ast.walk(body.block) if isinstance(node, ast.Local) and node.variable is variable}
    for node in body.nodes:
        if node in locks.operations.at:
            uses.difference_update(ast.walk(node.lock if isinstance(node, ast.Synchronized) else node))
    # A wait that nothing can signal is a sleep, for which any lock will do.
    return not uses and not any(isinstance(node, ast.Call) and "wait" in node.name for node in body.nodes)


def _statics_under_instance_locks(unit: Unit) -> Iterator[tuple[Access, AccessPath]]:
    """Yields one change of each static counter or collection that is guarded only by locks of single objects."""
    accesses = field_accesses(unit)
    for guard in inferred_guards(unit):
        owner = accesses.classes.get(guard.lock.root) if isinstance(guard.lock.root, str) else None
        if not guard.field.is_static or not owner or guard.field.owner != owner.key:
            continue
        is_singleton = any(each.kind == "constructor" and each.visibility == "private" for each in owner.methods)
        for access in guard.locked if not is_singleton else ():
            is_change = guard.changes(access) and access.use is not Use.WRITE
            if is_change and all(_is_per_object(accesses.paths, lock) for lock in accesses.held(access).locks):
                yield access, guard.lock
                break


def _is_per_object(paths: AccessPaths, lock: AccessPath) -> bool:
    """Returns whether a lock is `this`, or one that the object makes for itself and so shares with no other."""
    declared = paths.field_of(lock)
    is_made = declared and (isinstance(declared.value, ast.New) or declared.type.name.endswith("mutex"))
    is_own = declared and is_made and declared.type.storage == "value"
    return isinstance(lock.root, str) and (not lock.members or bool(is_own))
