from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses, first_in_each_body
from extractor.bodies.library import library
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class WaitFlagSetWithoutLock(HazardRule, frozen=True):
    """A thread waits on a condition variable until a flag is set. This code sets the flag and notifies, but never takes
    the mutex. If it runs after the waiter has tested the flag and before that has begun to wait, the notification is
    lost and the waiter sleeps for ever. An atomic flag does not prevent that.

    Set the flag while holding the waiter's mutex. Waits with a time limit are left out.
    """

    name = "wait-flag-set-without-lock"
    title = "A flag that a thread waits for is set without the lock"
    confidence = 0.85

    field: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        if unit.language != "cpp" or not accesses.has_locks:  # Java cannot notify without the lock
            return
        for declared, uses in accesses.of.items():
            if "bool" not in (declared.type.name, *(each.name for each in declared.type.arguments)):
                continue
            waits = {
                accesses.paths.of(wait.receiver): read
                for read in first_in_each_body(uses)
                if (wait := _wait_for(accesses, read))
            }
            for write in first_in_each_body(uses) if waits else ():
                notified = (accesses.paths.of(call.receiver) for call in _unlocked_notifications(accesses, write))
                if read := next((waits[each] for each in notified if each and each in waits), None):
                    waiter = Place(read.body.method.file, read.node.line, "a thread waits for it")
                    yield cls(declared.name).at(write.body.method, write.node.line, [waiter])

    def message(self) -> str:
        return f"`{self.field}` is set here without the lock of the thread that waits for it, which may never wake"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "cpp",
            """
            #include <condition_variable>
            class Gate {
              std::mutex mutex_;
              std::condition_variable changed_;
              bool done_ = false;
             public:
              void await() { std::unique_lock<std::mutex> hold(mutex_); changed_.wait(hold, [this] { return done_; }); }
              void finish() { done_ = true; changed_.notify_all(); } // reported
            };
            """,
        ),
        Example(
            "cpp",
            """
            #include <atomic>
            #include <condition_variable>
            class Gate {
              std::mutex mutex_;
              std::condition_variable changed_;
              std::atomic<bool> done_;
             public:
              void await() { std::unique_lock<std::mutex> hold(mutex_); while (!done_.load()) changed_.wait(hold); }
              ~Gate() { done_.store(true); changed_.notify_all(); } // reported
            };
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <atomic>
            #include <condition_variable>
            class Gate {
              std::mutex mutex_;
              std::condition_variable changed_;
              std::atomic<bool> done_;
             public:
              void await() { std::unique_lock<std::mutex> hold(mutex_); while (!done_) changed_.wait(hold); }
              void finish() { done_ = true; std::lock_guard<std::mutex> hold(mutex_); changed_.notify_all(); }
            };
            """,
        ),
    )


def _wait_for(accesses: FieldAccesses, read: Access) -> ast.Call | None:
    """Returns the wait with no time limit whose predicate, or the condition of whose loop, has this read."""
    around = (each for each in accesses.ancestors(read.body, read.node) if not isinstance(each, ast.Expression))
    calls: list[ast.Node | None] = [read.body.passed_to]
    if isinstance(loop := next(around, None), ast.Loop):
        calls += loop.body.statements if isinstance(loop.body, ast.Block) else [loop.body]
    lists = library("lock_use", "cpp")
    waits = (each for each in calls if isinstance(each, ast.Call) and lists.has_call("condition_wait", each))
    return next((each for each in waits if each.name == "wait"), None)


def _unlocked_notifications(accesses: FieldAccesses, write: Access) -> list[ast.Call]:
    """Returns the notifications that follow the setting of a flag, in a body that takes and holds no lock."""
    body, lists = write.body, library("lock_use", "cpp")
    is_set = write.use is Use.WRITE or (isinstance(write.user, ast.Call) and write.user.name in ("store", "exchange"))
    if not is_set or any(accesses.locks.acquisitions(body)) or not accesses.can_run_unlocked(body):
        return []
    later = (each for each in body.nodes.of(ast.Call) if each.line >= write.node.line)
    return [each for each in later if lists.has_name("wakes", each.name) and accesses.locks.at(body, each).is_empty]
