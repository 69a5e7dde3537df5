from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.library import library
from extractor.bodies.lock_operations import UNNAMED, Effect
from extractor.bodies.under_locks import locked_events, with_helpers
from extractor.bodies.unit import Unit
from extractor.bodies.waits import has_time_limit, is_condition_wait, is_monitor_call, lock_given_up
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class BlockingWaitUnderLock(HazardRule, frozen=True):
    """The method waits for another thread while it holds a lock, itself or through up to two helpers. It waits on a
    latch, a queue, a future or a thread, or on a monitor, which gives up only its own lock. If the other thread needs
    the lock first, neither can go on. The rule reports a wait when it sees such a thread. It also reports a wait with
    no time limit on a latch or a Java monitor, as every thread that needs the lock may then wait for ever.

    Take what you need under the lock, release it, and then wait.
    """

    name = "blocking-wait-under-lock"
    title = "A thread waits for another while it holds a lock"
    confidence = 0.5
    wait: str
    lock: str
    helper: str = ""
    is_needed: bool = False  # whether the code that ends the wait takes the same lock

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks, lists, seen = held_locks(unit), library("lock_use", unit.language), set()
        for each in locked_events(locks, lambda _, node: _awaited(unit, node)):
            call = each.event.node
            if not isinstance(call, ast.Call) or each.body in seen or each.event.subject == each.lock:
                continue
            if is_condition_wait(unit, call) and not (each.event.subject.is_exact and each.lock.is_exact):
                continue
            waker = _waker(unit, call, each.lock) or _task_needing(unit, call, each.lock)
            is_for_event = is_monitor_call(unit, call) or lists.has_call("waits_for_event", call)
            awaited = locks.paths.of(call.receiver)
            # A latch of the method's own only makes one asynchronous call synchronous.
            is_own = awaited and isinstance(awaited.root, ast.Variable) and not awaited.root.is_parameter
            if not waker and (not is_for_event or is_own or has_time_limit(unit, call)):
                continue
            seen.add(each.body)
            details = cls(f"{awaited}.{call.name}" if awaited else call.name, str(each.lock), each.helper, bool(waker))
            places = each.places("it waits") + ([waker] if waker else [])
            yield details.at(each.body.method, each.site.line, places, 0.6 if waker else None)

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
            "cpp",
            """
            #include <condition_variable>
            #include <mutex>
            #include <thread>
            class Pool {
                std::mutex mutex_;
                std::condition_variable changed_;
                bool done_;
                void work() { std::lock_guard<std::mutex> hold(mutex_); done_ = true; changed_.notify_all(); }
                void run_once() {
                    std::unique_lock<std::mutex> hold(mutex_);
                    std::thread worker([this] { work(); });
                    while (!done_) changed_.wait(hold);
                    worker.join();
                }
            };
            """,
        ),
        Example(
            "java",
            """
            import java.util.concurrent.*;
            class Pool {
                private Thread worker;
                private boolean isReady;
                private BlockingQueue<String> jobs = new LinkedBlockingQueue<>();
                synchronized void use() throws Exception { while (!isReady) wait(); }
                synchronized void add(String job) throws Exception { jobs.put(job); }
                synchronized String next() { return jobs.poll(); }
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
            #include <thread>
            class Pool {
                std::mutex mutex_;
                std::condition_variable changed_;
                std::thread worker_, timer_;
                bool ready_;
                void start() { worker_ = std::thread([this] { use(); }); }
                void stop_timer() { std::lock_guard<std::mutex> hold(mutex_); timer_.join(); }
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
    if node.name.startswith("put") and _is_unbounded(held_locks(unit), node.receiver):
        return None
    is_timed = len(node.arguments) >= 2 and lists.has_call("waits_if_timed", node)
    return UNNAMED if is_timed or lists.has_call("waits", node) else None


def _is_unbounded(locks: HeldLocks, queue: ast.Expression | None) -> bool:
    """Returns whether a field is declared with a queue that has no capacity, and so is never full."""
    path = locks.paths.of(queue)
    declared = locks.paths.field_of(path)
    value = declared.value if declared else None
    return isinstance(value, ast.New) and not value.arguments and not value.type.name.endswith("SynchronousQueue")


def _waker(unit: Unit, wait: ast.Call, lock: AccessPath) -> Place | None:
    """Returns a place that ends a wait while it holds the lock."""
    locks, lists = held_locks(unit), library("lock_use", unit.language)
    awaited = locks.paths.of(wait.receiver)
    calls = ((body, node) for body in locks.bodies for node in body.nodes if isinstance(node, ast.Call))
    for body, call in calls if awaited else ():
        is_waker = lists.has_name("wakes", call.name) and call.name != wait.name and wait not in body.nodes
        if is_waker and locks.paths.of(call.receiver) == awaited and lock in locks.at(body, call).surely:
            return Place(body.method.file, call.line, "the wait is ended under the same lock")
    return None


def _task_needing(unit: Unit, wait: ast.Call, lock: AccessPath) -> Place | None:
    """Returns where a thread or a task of the unit takes the lock, if the wait is for the end of one."""
    locks = held_locks(unit)
    if is_condition_wait(unit, wait) or not library("lock_use", unit.language).has_call("waits_for_task", wait):
        return None
    # A wait on a condition earlier in the method has given the task its turn with the lock.
    before = (node for body in locks.bodies if wait in body.nodes for node in body.nodes.of(ast.Call))
    if any(
        node.line < wait.line and is_condition_wait(unit, node) and lock_given_up(unit, locks, node) == lock
        for node in before
    ):
        return None
    for body in with_helpers(locks, (task for task in _tasks_awaited(locks, wait) if wait not in task.nodes)):
        for node, taken in locks.acquisitions(body):
            # A C++ thread reaches its object through a parameter, so the field alone is compared.
            is_same = taken.lock == lock or (lock.members and taken.lock.members[-1:] == lock.members[-1:])
            if is_same and taken.effect is Effect.LOCK and wait not in body.nodes:
                return Place(body.method.file, node.line, "another thread takes the lock")
    return None


def _tasks_awaited(locks: HeldLocks, wait: ast.Call) -> list[Body]:
    """Returns the tasks that the thread, future or executor of a wait may be running."""
    tasks = [
        body
        for body in locks.bodies
        if (body.timing == "later" if body.parent else body.method.name in ("run", "call"))
    ]
    awaited, handles = locks.paths.of(wait.receiver), _handles(locks)
    written_in_place = set(_tasks_in(wait))
    keys = {task: task.lambda_ or task.method.owner for task in tasks}
    known = [task for task, key in keys.items() if key in written_in_place or (awaited and handles.get(key) == awaited)]
    if (declared := locks.paths.field_of(awaited)) and declared.value:  # as in `worker = new Thread(this::work)`
        lambdas = (each for each in _tasks_in(declared.value) if isinstance(each, ast.Lambda))
        calls = (node for each in lambdas for node in ast.walk(each) if isinstance(node, ast.Call))
        known += filter(None, map(locks.callee, calls))
    is_given = awaited and isinstance(awaited.root, ast.Variable) and awaited.root.is_parameter and not awaited.members
    if known or is_given or "future" in wait.owner.name.lower():  # these can come from anywhere
        return known
    return [task for task, key in keys.items() if key not in handles]


def _handles(locks: HeldLocks) -> dict[ast.Lambda | str, AccessPath | None]:
    """Returns the variable in which the thread or the future of each task is kept."""
    handles: dict[ast.Lambda | str, AccessPath | None] = {}
    for node in (node for body in locks.bodies for node in body.nodes):
        if isinstance(node, ast.Declare) and node.value:
            handles.update(dict.fromkeys(_tasks_in(node.value), AccessPath(node.variable)))
        elif isinstance(node, ast.Assign) and node.value and isinstance(node.target, ast.Field | ast.Local):
            handles.update(dict.fromkeys(_tasks_in(node.value), locks.paths.of(node.target)))
    return handles


def _tasks_in(value: ast.Expression) -> Iterator[ast.Lambda | str]:
    """Yields the lambdas of an expression, and the keys of its anonymous classes."""
    for node in ast.walk(value, into_lambdas=False):
        if isinstance(node, ast.Lambda):
            yield node
        elif isinstance(node, ast.New) and node.anonymous_class:
            yield node.anonymous_class
