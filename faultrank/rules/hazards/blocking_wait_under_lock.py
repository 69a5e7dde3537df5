from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import held_locks
from extractor.bodies.library import library
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.under_locks import locked_events
from extractor.bodies.unit import Unit
from extractor.bodies.waits import is_condition_wait, lock_given_up
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class BlockingWaitUnderLock(HazardRule, frozen=True):
    """The method waits for another thread while it holds a lock, itself or through up to two helpers. It waits on a
    latch, a queue, a future or a thread, or on a monitor, which gives up only its own lock. If the other thread needs
    the lock first, neither can go on. Even if it does not, every thread that needs the lock waits too.

    Take what you need under the lock, release it, and then wait.
    """

    name = "blocking-wait-under-lock"
    title = "A thread waits for another while it holds a lock"
    confidence = 0.55
    wait: str
    lock: str
    helper: str = ""
    is_needed: bool = False  # whether the code that ends the wait takes the same lock

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks, seen = held_locks(unit), set()
        for each in locked_events(locks, lambda _, node: _awaited(unit, node)):
            call = each.event.node
            if not isinstance(call, ast.Call) or each.body in seen or each.event.subject == each.lock:
                continue
            if is_condition_wait(unit, call) and not (each.event.subject.is_exact and each.lock.is_exact):
                continue
            waker = _waker(unit, call, each.lock)
            seen.add(each.body)
            awaited = locks.paths.of(call.receiver)
            details = cls(f"{awaited}.{call.name}" if awaited else call.name, str(each.lock), each.helper, bool(waker))
            places = each.places("it waits") + ([waker] if waker else [])
            yield details.at(each.body.method, each.site.line, places, 0.85 if waker else None)

    def message(self) -> str:
        through = f" through `{self.helper}`" if self.helper else ""
        result = (
            "and code that ends the wait needs that lock"
            if self.is_needed
            else "which blocks every thread that needs that lock"
        )
        return f"`{self.wait}` waits for another thread{through} while `{self.lock}` is held, {result}"

    def identity(self) -> str:
        return self.lock

    reported = (
        Example(
            "java",
            """
            import java.util.concurrent.CountDownLatch;
            class Pool {
                private final CountDownLatch started = new CountDownLatch(1);
                synchronized void use() throws Exception {
                    started.await(); // reported
                }
                synchronized void start() { started.countDown(); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <thread>
            class Pool {
                std::mutex mutex_;
                std::thread worker_;
                void work() { std::lock_guard<std::mutex> hold(mutex_); }
                void start() { worker_ = std::thread([this] { work(); }); }
                void stop() {
                    std::lock_guard<std::mutex> hold(mutex_);
                    worker_.join(); // reported
                }
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                private Thread worker;
                private boolean isReady;
                synchronized void use() throws Exception { while (!isReady) wait(); }
                void stop() throws Exception {
                    Thread running;
                    synchronized (this) { running = worker; }
                    running.join();
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <condition_variable>
            #include <mutex>
            class Pool {
                std::mutex mutex_;
                std::condition_variable changed_;
                bool ready_;
                void use() {
                    std::unique_lock<std::mutex> hold(mutex_);
                    while (!ready_) changed_.wait(hold);
                }
            };
            """,
        ),
    )


def _awaited(unit: Unit, node: ast.Node) -> AccessPath | None:
    """Returns the lock that a wait gives up, UNNAMED for any other wait, and None for a node that does not wait."""
    if not isinstance(node, ast.Call):
        return None
    if is_condition_wait(unit, node):
        return lock_given_up(unit, held_locks(unit), node)
    lists = library("lock_use", unit.language)
    is_timed = len(node.arguments) >= 2 and lists.has_call("waits_if_timed", node)
    return UNNAMED if is_timed or lists.has_call("waits", node) else None


def _waker(unit: Unit, wait: ast.Call, lock: AccessPath) -> Place | None:
    """Returns a place that ends a wait while it holds the lock."""
    locks, lists = held_locks(unit), library("lock_use", unit.language)
    awaited = locks.paths.of(wait.receiver)
    for body in locks.bodies if awaited else ():
        for node in body.nodes:
            if isinstance(node, ast.Call) and lists.has_name("wakes", node.name) and wait not in body.nodes:
                if locks.paths.of(node.receiver) == awaited and lock in locks.at(body, node).surely:
                    return Place(body.method.file, node.line, "the wait is ended under the same lock")
    return None
