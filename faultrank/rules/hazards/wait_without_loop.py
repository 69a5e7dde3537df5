from collections.abc import Iterator
from itertools import islice

from extractor.bodies import syntax as ast
from extractor.bodies.held_locks import Body, held_locks
from extractor.bodies.node_index import node_index
from extractor.bodies.under_locks import is_in_loop, takes_locks
from extractor.bodies.unit import Unit
from extractor.bodies.waits import has_time_limit, is_condition_wait
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

_MOST_WAITS = 24  # in one body, so that the work stays linear


class WaitWithoutLoop(HazardRule, frozen=True):
    """The method waits on a monitor or a condition variable once, and then goes on as if what it waited for were true.
    But a wait may end for no reason, or for another condition, and the signal may have come before the wait began.

    Wait in a loop that tests the condition. In C++, you can pass the condition to `wait` as a predicate.
    """

    name = "wait-without-loop"
    title = "A wait is not in a loop that tests its condition"
    confidence = 0.8
    wait: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks = held_locks(unit)
        for body in locks.bodies if takes_locks(locks) else ():
            waits = (call for call in body.nodes.of(ast.Call) if is_condition_wait(unit, call))
            for node in islice(waits, _MOST_WAITS):
                if _needs_loop(unit, body, node):
                    awaited = locks.paths.of(node.receiver)
                    details = cls(f"{awaited}.{node.name}" if awaited else node.name)
                    yield details.at(body.method, node.line, confidence=0.6 if has_time_limit(unit, node) else None)

    def message(self) -> str:
        return (
            f"`{self.wait}` is not in a loop that tests its condition, so the thread can go on too early, "
            "or miss a wake-up that came first and keep waiting"
        )

    def identity(self) -> str:
        return self.wait

    reported = (
        Example(
            "java",
            """
            class Pool {
                private int free;
                synchronized void take() throws Exception {
                    if (free == 0) wait(); // reported
                    free--;
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <condition_variable>
            #include <mutex>
            void take(std::mutex& mutex, std::condition_variable& changed, int& free) {
                std::unique_lock<std::mutex> hold(mutex);
                if (free == 0) changed.wait(hold); // reported
                free--;
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                private int free;
                synchronized void take() throws Exception { while (free == 0) wait(); }
                synchronized void pause() throws Exception { wait(100); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <condition_variable>
            #include <mutex>
            void take(std::mutex& mutex, std::condition_variable& changed, int& free) {
                std::unique_lock<std::mutex> hold(mutex);
                changed.wait(hold, [&] { return free > 0; });
            }
            """,
        ),
    )


def _needs_loop(unit: Unit, body: Body, wait: ast.Call) -> bool:
    is_timed = has_time_limit(unit, wait)
    if unit.language == "cpp" and wait.receiver and len(wait.arguments) > 1 + is_timed:  # it has a predicate
        return False
    # A method that waits with its caller's lock is a wrapper, and the loop belongs in the caller.
    if held_locks(unit).taken_at(body, wait).is_empty or _is_repeated(body, wait):
        return False
    if body.method.name == "main" and not body.parent and not body.nodes.of(ast.If):  # it only keeps the program alive
        return False
    if not is_timed and isinstance(node_index(unit).parents[wait], ast.Assign):
        return False  # it passes the result on, as a wrapper does
    if body.callers and all(_is_repeated(caller, call) for caller, call in body.callers):
        return False
    # A timed wait is often only a sleep that can be cut short. It is more if an early end is taken for a time-out.
    return not is_timed or any(
        isinstance(node, ast.Throw) and node.line > wait.line for node in _outside_handlers(body)
    )


def _is_repeated(body: Body, call: ast.Call) -> bool:
    """Returns whether a call is in a loop, or may be in one that a `goto` makes."""
    return is_in_loop(body, call) or any(jump.kind == "goto" for jump in body.nodes.of(ast.Jump))


def _outside_handlers(body: Body) -> set[ast.Node]:
    return set(body.nodes).difference(*(ast.walk(node) for node in body.nodes if isinstance(node, ast.Catch)))
