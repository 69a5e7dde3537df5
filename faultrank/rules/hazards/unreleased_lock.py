from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.library import library
from extractor.bodies.lock_exits import LockExits
from extractor.bodies.lock_operations import UNNAMED, Effect, LockOperation
from extractor.bodies.under_locks import takes_locks
from extractor.bodies.unit import Unit
from extractor.bodies.waits import is_condition_wait
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UnreleasedLock(HazardRule, frozen=True):
    """The method calls `lock()` itself, and one exit from it skips the release: an early `return`, a `throw`, or an
    exception from a call. The lock then stays held, and the next thread that needs it waits for ever.

    In Java, put `try` right after `lock()` and release in `finally`. In C++, use a guard such as `std::lock_guard`.
    Much C++ is written without exceptions, so there a call counts only if it is known to throw.
    """

    name = "unreleased-lock"
    title = "A lock is not released on some path"
    confidence = 0.8
    lock: str
    way: str  # "return", "throw", "call" or "end"
    call: str = ""

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks = held_locks(unit)
        for body in locks.bodies if takes_locks(locks) else ():
            taken = {
                (each.lock, each.is_shared): each
                for node, each in locks.acquisitions(body)
                if _is_by_hand(locks, node, each)
            }
            for operation in taken.values() if body.method.is_complete else ():
                if found := min(cls._ways_out(unit, body, operation), key=_order, default=None):
                    yield found

    @classmethod
    def _ways_out(cls, unit: Unit, body: Body, taken: LockOperation) -> Iterator[Finding]:
        locks, lists, lock, method = held_locks(unit), library("lock_use", unit.language), taken.lock, body.method
        if lock in locks.on_entry(body).surely:  # it gives up its caller's lock for a while, and takes it back
            return
        releases = {node for node in body.nodes if _may_release(unit, node, taken)}
        exits = LockExits(locks, body, taken, releases)
        last_release = max((node.line for node in releases), default=0)
        may_keep = lists.has_name("takes_lock", method.name) or any(map(_is_lock_annotation, method.annotations))
        failures = _failure_branches(locks, body)

        def finding(way: str, line: int, taken_at: int, call: str = "", confidence: float | None = None) -> Finding:
            return cls(str(lock), way, call).at(method, line, [Place(method.file, taken_at, "it is taken")], confidence)

        for jump, taken_at in exits.jumps():
            is_skipped = jump.line <= last_release or (releases and _is_always_paired(locks, body, lock))
            if is_skipped and jump not in failures and (isinstance(jump, ast.Throw) or not may_keep):
                yield finding("throw" if isinstance(jump, ast.Throw) else "return", jump.line, taken_at)
        cleanups = [node.final for node in body.nodes if isinstance(node, ast.Try) and node.final]
        in_cleanups = {node for block in cleanups for node in ast.walk(block)}
        # Any Java call can throw what no handler expects. In C++ only known exceptions count, which handlers do.
        for call, taken_at in exits.exceptions(passes_handlers=unit.language == "java"):
            if (
                call not in releases
                and (call.throws or call not in in_cleanups)
                and _may_throw(unit, call, bool(cleanups))
            ):
                name = call.name if isinstance(call, ast.Call) else f"new {call.type.name.rpartition('.')[2]}"
                yield finding("call", call.line, taken_at, name, 0.9 if call.throws else 0.75)
        if not may_keep and (line := exits.at_end()) and _is_always_paired(locks, body, lock):
            yield cls(str(lock), "end").at(method, line)

    def message(self) -> str:
        if self.way == "call":
            return f"`{self.lock}` stays locked if `{self.call}` throws, because the exception skips its release"
        if self.way == "end":
            return (
                f"`{self.lock}` is locked here and is still held when the method ends, and no other method releases it"
            )
        return f"`{self.lock}` is still locked at this `{self.way}`, which skips its release"

    def identity(self) -> str:
        return self.lock

    reported = (
        Example(
            "java",
            """
            import java.util.concurrent.locks.*;
            class Pool {
                private final Lock lock = new ReentrantLock();
                void save(java.io.Writer out) throws Exception {
                    lock.lock();
                    out.flush(); // reported
                    lock.unlock();
                }
                void hurry(java.io.Writer out) throws Exception {
                    if (!lock.tryLock()) return;
                    try { out.flush(); } catch (java.io.IOException e) { } // reported
                    lock.unlock();
                }
                void forget() {
                    lock.lock(); // reported
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            int take(std::mutex& mutex, int& count) {
                mutex.lock();
                if (count == 0) return -1; // reported
                int left = --count;
                mutex.unlock();
                return left;
            }
            int peek(uv_mutex_t* mutex, int& count) {
                uv_mutex_lock(mutex);
                if (count == 0) return -1; // reported
                uv_mutex_unlock(mutex);
                return 1;
            }
            class Pool {
                std::mutex mutex_;
                int free_;
                bool take() {
                    mutex_.lock();
                    if (free_ == 0) { mutex_.unlock(); return false; }
                    return --free_ >= 0; // reported
                }
                void give() {
                    mutex_.lock(); // reported
                    if (free_ > 9) { mutex_.unlock(); return; }
                    free_++;
                }
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.Map;
            import java.util.concurrent.TimeUnit;
            import java.util.concurrent.locks.*;
            class Pool {
                private final Lock lock = new ReentrantLock();
                long limit(TimeUnit unit, Map<Integer, Long> limits) {
                    lock.lock();
                    long nanos = limits.containsKey(1) ? 0 : unit.toNanos(1);
                    try { return nanos; } finally { lock.unlock(); }
                }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.concurrent.locks.*;
            class Pool {
                private final Lock lock = new ReentrantLock();
                void save(java.io.Writer out, boolean shared) throws Exception {
                    if (shared) lock.lock();
                    try { out.flush(); } finally { if (shared) lock.unlock(); }
                }
                void open() { lock.lock(); }
                void close() { lock.unlock(); }
            }
            """,
        ),
        Example(
            "java",
            """
            class Pool {
                private final java.util.concurrent.locks.Lock lock = new java.util.concurrent.locks.ReentrantLock();
                private boolean hasFailed;
                private void leave() { lock.unlock(); if (hasFailed) save(); }
                private void save() { lock.lock(); try { hasFailed = false; } finally { leave(); } }
                void close() { save(); }
                private java.util.concurrent.locks.ReadWriteLock both;
                void copy() {
                    both.writeLock().lock();
                    try { both.readLock().lock(); both.readLock().unlock(); } finally { both.writeLock().unlock(); }
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <pthread.h>
            int take(pthread_mutex_t* mutex, int& count) {
                if (pthread_mutex_lock(mutex) != 0) return -1;
                int left = --count;
                pthread_mutex_unlock(mutex);
                return left;
            }
            void check(pthread_mutex_t* mutex, int count) {
                pthread_mutex_lock(mutex);
                try { if (count < 0) throw count; } catch (int) { pthread_mutex_unlock(mutex); throw; }
                pthread_mutex_unlock(mutex);
            }
            """,
        ),
    )


def _order(finding: Finding) -> tuple[float, int]:
    return -finding.confidence, finding.line


def _is_lock_annotation(name: str) -> bool:
    return "ACQUIRE" in name or name.endswith("LOCK_FUNCTION")


def _is_by_hand(locks: HeldLocks, node: ast.Node, operation: LockOperation) -> bool:
    """Returns whether no guard or monitor will release what a node takes."""
    if not isinstance(node, ast.Call) or operation.guard or operation.lock == UNNAMED:
        return False
    return not locks.operations.is_guard_type(ast.type_of(node.receiver))


def _may_release(unit: Unit, node: ast.Node, taken: LockOperation) -> bool:
    """Returns whether a node releases a lock, or hands it to other code that may."""
    locks = held_locks(unit)
    if operations := locks.operations_at(node):
        # Java names the side of a read-write lock when it releases it.
        return any(
            each.effect is Effect.UNLOCK
            and each.lock == taken.lock
            and (unit.language != "java" or each.is_shared == taken.is_shared)
            for each in operations
        )
    if isinstance(node, ast.Lambda):
        return any(isinstance(each, ast.Call) and _may_release(unit, each, taken) for each in ast.walk(node))
    if not isinstance(node, ast.Call | ast.New) or (isinstance(node, ast.Call) and is_condition_wait(unit, node)):
        return False
    if isinstance(node, ast.Call) and library("lock_use", unit.language).has_name("releases_lock", node.name):
        if callee := locks.callee(node):
            found = (each for inner in callee.nodes for each in locks.operations_at(inner))
            return any(
                each.effect is Effect.UNLOCK and locks.in_caller(each.lock, node) == taken.lock for each in found
            )
        return isinstance(node.receiver, ast.This | None) or locks.paths.of(node.receiver) == taken.lock
    return any(locks.paths.of(each) == taken.lock for each in node.arguments)


def _may_throw(unit: Unit, call: ast.Call | ast.New, has_finally: bool) -> bool:
    locks, lists = held_locks(unit), library("lock_use", unit.language)
    if isinstance(call, ast.New):
        return unit.language == "java" and (bool(call.throws) or not has_finally)
    if locks.operations_at(call) or call.name in ("readLock", "writeLock"):
        return False
    callee = locks.callee(call)
    if unit.language == "cpp":
        kinds = {type(node) for node in callee.nodes} if callee else set()
        return lists.has_call("throws", call) or (ast.Throw in kinds and ast.Try not in kinds)
    if lists.has_call("never_throws", call):
        return False
    if not has_finally:
        return True
    # The method has a `finally`, so its author chose what to leave outside it.
    if callee:
        return any(isinstance(node, ast.Call | ast.Throw) for node in callee.nodes)
    return bool(call.throws) or not call.name.startswith(("get", "is"))


def _failure_branches(locks: HeldLocks, body: Body) -> set[ast.Node]:
    """Returns the nodes that handle an error from a call that locks, as in `if (pthread_mutex_lock(m) != 0) ...`."""
    tests: set[ast.Node | ast.Variable] = {
        node for node, each in locks.acquisitions(body) if each.effect is Effect.LOCK
    }
    found: set[ast.Node] = set()
    for node in body.nodes:
        match node:
            case (
                ast.Declare(variable=variable, value=value)
                | ast.Assign(target=ast.Local(variable=variable), value=value)
            ):
                if value in tests:
                    tests.add(variable)
                else:
                    tests.discard(variable)
            case ast.If() if node not in found:
                parts = (each.variable if isinstance(each, ast.Local) else each for each in ast.walk(node.condition))
                if not tests.isdisjoint(parts):
                    found.update(ast.walk(node))
    return found


def _is_always_paired(locks: HeldLocks, body: Body, lock: AccessPath) -> bool:
    """Returns whether a lock is private, and the class's other methods release it only after they have taken it."""
    declared = locks.paths.field_of(lock)
    if not declared or declared.visibility != "private" or body.callers or body.parent or body.method.kind != "method":
        return False
    releasing = [
        other
        for other in locks.bodies
        if any(
            each.effect is Effect.UNLOCK and each.lock.members[-1:] == lock.members[-1:]
            for node in other.nodes
            for each in locks.operations.at.get(node, ())
        )
    ]
    return bool(releasing) and all(
        any(each.lock == lock for _, each in locks.acquisitions(other)) for other in releasing
    )
