from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.library import library
from extractor.bodies.under_locks import takes_locks
from extractor.bodies.unit import Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class NotThreadSafeCall(HazardRule, frozen=True):
    """The call keeps its state in one place for the whole program, and no lock is held. Two threads that make it at the
    same time get each other's data. In C++ these are `strtok`, `localtime` and their kind. In Java it is a static
    `SimpleDateFormat` or `MessageDigest`.

    In C++, use the form that takes a buffer, such as `strtok_r`. In Java, use `DateTimeFormatter` or an object for each
    call. The rule needs a sign of threads in the same files, except for a public static Java method outside a
    program's main file, which any thread may call. Code that only `main` calls is left out.
    """

    name = "not-thread-safe-call"
    title = "A call keeps state that all threads share"
    confidence = 0.65
    call: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks, lists = held_locks(unit), library("lock_use", unit.language)
        for body in locks.bodies:
            calls = (node for node in body.nodes.of(ast.Call) if lists.has_call("keeps_state", node))
            call = next((call for call in calls if _is_shared(locks, call) and locks.at(body, call).is_empty), None)
            if call is None or body.method.kind == "initializer" or _only_main_runs(body):
                continue
            has_threads = _has_threads(unit)
            is_library = all(method.name != "main" for method in unit.methods)
            is_utility = unit.language == "java" and body.method.is_static and body.method.visibility == "public"
            if has_threads or (is_library and is_utility):
                name = f"{locks.paths.of(call.receiver)}.{call.name}" if call.receiver else call.name
                yield cls(name).at(body.method, call.line, confidence=None if has_threads else 0.55)

    def message(self) -> str:
        return f"`{self.call}` keeps state that all threads share, and is called here without a lock"

    def identity(self) -> str:
        return self.call

    reported = (
        Example(
            "java",
            """
            import java.text.SimpleDateFormat;
            class Pool {
                private static final SimpleDateFormat DAY = new SimpleDateFormat("yyyy-MM-dd");
                synchronized void add() { }
                String today() { return DAY.format(new java.util.Date()); } // reported
            }
            """,
        ),
        Example(
            "java",
            """
            import java.text.DecimalFormat;
            class Prices {
                private static final DecimalFormat CENTS = new DecimalFormat("0.00");
                public static String show(double price) { return CENTS.format(price); } // reported
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <string.h>
            #include <mutex>
            std::mutex mutex;
            void add() { std::lock_guard<std::mutex> hold(mutex); }
            char* first_word(char* line) {
                return strtok(line, " "); // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <string.h>
            char* first_word(char* line) { return strtok(line, " "); }
            """,
        ),
        Example(
            "java",
            """
            import java.text.SimpleDateFormat;
            class Pool {
                private static final SimpleDateFormat DAY = new SimpleDateFormat("yyyy-MM-dd");
                String today() { synchronized (DAY) { return DAY.format(new java.util.Date()); } }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <string.h>
            char* first_word(char* line, char** rest) { return strtok_r(line, " ", rest); }
            """,
        ),
        Example(
            "cpp",
            """
            #include <ctime>
            #include <thread>
            void work();
            int hour() { time_t now = time(nullptr); return localtime(&now)->tm_hour; }
            int main() { std::thread worker(work); worker.join(); return hour(); }
            """,
        ),
    )


def _is_shared(locks: HeldLocks, call: ast.Call) -> bool:
    """Returns whether a call is of a library's function, or on an object in a static field."""
    if call.receiver is None:
        return call.method is None
    return isinstance(call.receiver, ast.Field) and call.receiver.receiver is None and call.receiver.is_bound


def _only_main_runs(body: Body) -> bool:
    """Returns whether every chain of calls to a body, in these files, begins in `main` and stays on its thread."""
    pending, seen = [body], {body}
    for each in pending:
        callers = {each.parent} if each.parent else {caller for caller, _ in each.callers}
        if each.timing == "later" or not (callers or each.method.name == "main"):
            return False
        pending += callers - seen
        seen |= callers
    return any(each.method.name == "main" for each in seen)


def _has_threads(unit: Unit) -> bool:
    """Returns whether a unit takes a lock or starts a thread."""
    locks, lists = held_locks(unit), library("lock_use", unit.language)
    return takes_locks(locks) or any(
        lists.has_call("thread", node) if isinstance(node, ast.Call) else lists.has_type("thread", node.type)
        for body in locks.bodies
        for node in body.nodes
        if isinstance(node, ast.Call | ast.New)
    )
