from collections.abc import Iterator
from typing import Literal, NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.held_locks import Body, held_locks
from extractor.bodies.lock_operations import Effect, LockOperation
from extractor.bodies.unit import Method, Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

Cause = Literal["may fail", "other side", "guard"]
_CAUSES: dict[Cause, str] = {
    "may fail": "even if the attempt to take it has failed",
    "other side": "as a read lock though the write lock was taken, or the other way round",
    "guard": "by hand, and then again by its guard",
}


class _Release(NamedTuple):
    method: Method
    line: int
    taken_at: int
    lock: str
    cause: Cause


class UnlockWithoutLock(HazardRule, frozen=True):
    """The method releases a lock that it may not hold: `tryLock` or `lockInterruptibly` failed, it took the other side
    of a read-write lock, or a guard will release the mutex a second time. Java then throws an exception, which hides
    any earlier one. In C++ the behaviour is undefined, and can end another thread's hold.

    Enter the `try` only once the lock is taken. In C++, unlock through the guard.

    A mistake that a class repeats with one lock is reported once, with the other places.
    """

    name = "unlock-without-lock"
    title = "A lock is released that may not be held"
    confidence = 0.85
    lock: str
    cause: Cause

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        idioms: dict[tuple[str, str, Cause], list[_Release]] = {}
        for each in _releases(unit):
            idioms.setdefault((each.method.owner, each.lock, each.cause), []).append(each)
        for first, *others in idioms.values():
            taking = Place(first.method.file, first.taken_at, "it is taken")
            repeats = (Place(each.method.file, each.line, "the same is done") for each in others)
            yield cls(first.lock, first.cause).at(first.method, first.line, [taking, *repeats])

    def message(self) -> str:
        return f"`{self.lock}` is released here {_CAUSES[self.cause]}"

    def identity(self) -> str:
        return self.lock

    reported = (
        Example(
            "java",
            """
            import java.util.concurrent.locks.*;
            class Pool {
                private final Lock lock = new ReentrantLock(), second = new ReentrantLock();
                private final Lock third = new ReentrantLock();
                private final ReadWriteLock both = new ReentrantReadWriteLock();
                private int size;
                void grow() { lock.tryLock(); try { size++; } finally { lock.unlock(); } } // reported
                void shrink() { try { if (second.tryLock()) size--; } finally { second.unlock(); } } // reported
                void clear() throws Exception {
                    try { third.lockInterruptibly(); size = 0; } finally { third.unlock(); } // reported
                }
                void fill() throws Exception {
                    try { third.lockInterruptibly(); size = 9; } finally { third.unlock(); } // listed with the first
                }
                int size() {
                    both.readLock().lock();
                    try { return size; } finally { both.writeLock().unlock(); } // reported
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            void grow(std::mutex& mutex, int& size) {
                std::lock_guard<std::mutex> hold(mutex);
                size++;
                mutex.unlock(); // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.concurrent.locks.*;
            class Pool {
                private final Lock lock = new ReentrantLock();
                private int size;
                void grow() { if (lock.tryLock()) try { size++; } finally { lock.unlock(); } }
                void shrink() throws Exception {
                    boolean isHeld = false;
                    try { lock.lockInterruptibly(); isHeld = true; size--; } finally { if (isHeld) lock.unlock(); }
                }
                void clear() { if (!lock.tryLock()) return; size = 0; lock.unlock(); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            void grow(std::mutex& mutex) { std::unique_lock<std::mutex> hold(mutex); hold.unlock(); }
            void wait(std::mutex& mutex) { std::lock_guard<std::mutex> hold(mutex); mutex.unlock(); mutex.lock(); }
            void give(std::mutex& mutex) { std::unique_lock<std::mutex> hold(mutex); hold.release(); mutex.unlock(); }
            """,
        ),
    )


def _releases(unit: Unit) -> Iterator[_Release]:
    """Yields each release of a lock that may not be held."""
    locks = held_locks(unit)
    for body in locks.bodies if locks.operations.at else ():
        found = locks.operations_in(body)
        for lock in {each.lock: None for _, each in found if each.lock.is_exact and body.method.is_complete}:
            # Only a body that takes the lock once and releases it once is simple enough to be sure of.
            match [(node, each) for node, each in found if each.lock == lock]:
                case [(taker, taken), (ast.Call() as call, released)] if (
                    released.effect is Effect.UNLOCK and not released.guard and call in locks.operations.at
                ):
                    if cause := _cause(unit, body, taker, taken, call, released):
                        yield _Release(body.method, call.line, taker.line, str(lock), cause)


def _cause(
    unit: Unit, body: Body, taker: ast.Node, taken: LockOperation, release: ast.Call, released: LockOperation
) -> Cause | None:
    locks = held_locks(unit)
    is_held = taken.lock in locks.taken_at(body, release).surely
    if taken.guard:
        is_guard_used = any(
            isinstance(node, ast.Local) and node.variable is taken.guard for node in ast.walk(body.block)
        )
        is_known = locks.operations.is_guard_type(taken.guard.type)
        return "guard" if is_held and is_known and not is_guard_used else None
    if not isinstance(taker, ast.Call) or taker not in locks.operations.at:
        return None
    if taken.effect is Effect.TRY_LOCK and any(isinstance(n, ast.Block) and taker in n.statements for n in body.nodes):
        return "may fail"
    if unit.language != "java":
        return None
    if is_held and taken.is_shared != released.is_shared:
        return "other side"
    can_fail = taken.effect is Effect.TRY_LOCK or taker.name == "lockInterruptibly"
    return "may fail" if can_fail and _is_always_released(body, taker, release) else None


def _is_always_released(body: Body, taker: ast.Call, release: ast.Call) -> bool:
    """Returns whether a lock is taken inside a `try` whose `finally` releases it under no condition."""
    blocks = (
        node for node in body.nodes if isinstance(node, ast.Try) and node.final and release in node.final.statements
    )
    is_retried = any(isinstance(node, ast.Loop) and taker in ast.walk(node) for node in body.nodes)
    return not is_retried and any(taker in ast.walk(node.body) for node in blocks)
