from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.held_locks import held_locks
from extractor.bodies.library import library
from extractor.bodies.node_index import node_index
from extractor.bodies.under_locks import LockedEvent, nested_acquisitions
from extractor.bodies.unit import FieldDeclaration, Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class DoubleLock(HazardRule, frozen=True):
    """The method holds a mutex and takes it again, itself or through up to two helpers. A mutex that is not recursive
    then waits for its own thread. Java's monitors are recursive, but a thread that holds the read lock of a
    `ReentrantReadWriteLock` can never get its write lock.

    Release the lock first, or call a form of the helper that expects the lock to be held.
    """

    name = "double-lock"
    title = "A thread waits for a lock that it holds"
    confidence = 0.7
    lock: str
    helper: str = ""

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks, seen = held_locks(unit), set()
        for each in nested_acquisitions(locks):
            if each.lock == each.event.subject and each.site not in seen and _blocks(unit, each):
                seen.add(each.site)
                yield cls(str(each.lock), each.helper).at(
                    each.body.method, each.site.line, each.places("it is taken again")
                )

    def message(self) -> str:
        through = f" through `{self.helper}`" if self.helper else ""
        return f"`{self.lock}` is taken again{through} while it is held, so the thread waits for itself"

    def identity(self) -> str:
        return f"{self.lock} {self.helper}"

    reported = (
        Example(
            "java",
            """
            import java.util.concurrent.locks.*;
            class Pool {
                private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
                void clear() { lock.writeLock().lock(); lock.writeLock().unlock(); }
                void check() {
                    lock.readLock().lock();
                    try { clear(); } finally { lock.readLock().unlock(); } // reported
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            class Pool {
                std::mutex mutex_;
                int size_;
                int size() { std::lock_guard<std::mutex> hold(mutex_); return size_; }
                void grow() {
                    std::lock_guard<std::mutex> hold(mutex_);
                    size_ = size() + 1; // reported
                }
            };
            """,
        ),
        Example(
            "cpp",
            """
            #include <pthread.h>
            static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
            void reset() { pthread_mutex_lock(&mutex); pthread_mutex_unlock(&mutex); }
            void close_all() { pthread_mutex_lock(&mutex); reset(); pthread_mutex_unlock(&mutex); } // reported
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <mutex>
            class Pool {
                std::mutex mutex_;
                int size_;
                int peek() { CHECK(!mutex_.try_lock()); return size_; }
                int size() { std::lock_guard<std::mutex> hold(mutex_); return peek(); }
                int twice() { int first = size(); return first + size(); }
            };
            """,
        ),
        Example(
            "java",
            """
            class Pool {
                synchronized int size() { return 0; }
                synchronized boolean isEmpty() { return size() == 0; }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            class Pool {
                std::mutex mutex_;
                int size_;
                int size() { std::lock_guard<std::mutex> hold(mutex_); return size_; }
                void copy(Pool& other) { std::lock_guard<std::mutex> hold(mutex_); size_ = other.size(); }
                void reset(bool is_held) { if (!is_held) { std::lock_guard<std::mutex> hold(mutex_); } }
                void clear() { std::lock_guard<std::mutex> hold(mutex_); reset(true); }
                void finish(std::unique_lock<std::mutex>& hold) { hold.unlock(); }
                int close() { std::unique_lock<std::mutex> hold(mutex_); finish(hold); return size(); }
                void hand_on(std::unique_lock<std::mutex> hold);
                int give() { std::unique_lock<std::mutex> hold(mutex_); hand_on(std::move(hold)); return size(); }
            };
            """,
        ),
    )


def _blocks(unit: Unit, again: LockedEvent) -> bool:
    locks, lock = held_locks(unit), again.lock
    declared = locks.paths.field_of(lock)
    is_shared = locks.operations.at[again.event.node][0].is_shared
    if not declared or (again.hold.is_shared and is_shared):
        return False
    if unit.language == "java":
        return again.hold.is_shared and isinstance(again.event.node, ast.Call)
    return library("lock_use", "cpp").has_name("not_recursive", declared.type.name) or _has_defaults(unit, declared)


def _has_defaults(unit: Unit, mutex: FieldDeclaration) -> bool:
    """Returns whether a mutex of POSIX or Qt is set up with no attributes, and so is not recursive."""
    if mutex.type.name == "QMutex":
        targets = (node.target for node in node_index(unit).of(ast.Assign))
        return mutex.value is None and not any(_is_named(target, mutex.name) for target in targets)
    if mutex.value and any(_is_named(node, "PTHREAD_MUTEX_INITIALIZER") for node in ast.walk(mutex.value)):
        return True
    attributes = [
        node.arguments[-1]
        for node in node_index(unit).of(ast.Call)
        if node.name == "pthread_mutex_init" and node.arguments
        if any(_is_named(each, mutex.name) for each in ast.walk(node.arguments[0]))
    ]
    return bool(attributes) and all(isinstance(each, ast.Constant) for each in attributes)


def _is_named(node: ast.Node, name: str) -> bool:
    return (isinstance(node, ast.Field) and node.name == name) or (isinstance(node, ast.Constant) and node.text == name)
