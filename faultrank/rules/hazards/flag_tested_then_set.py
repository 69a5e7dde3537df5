from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.conditions import direct_tests_of, nodes_after
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses, first_in_each_body
from extractor.bodies.unit import FieldDeclaration, Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class FlagTestedThenSet(HazardRule, frozen=True):
    """A flag that threads share is tested and then set, so that the work after it is done only once. No lock is held,
    so two threads can both pass the test, and both do the work.

    Use `compareAndSet` in Java or `exchange` in C++, or hold one lock for both steps. A volatile flag often has a
    single writer. It is reported only if a public method sets it to `true`, and that is a method such as `close` or
    other code uses the flag under a lock.
    """

    name = "flag-tested-then-set"
    title = "Two threads can both pass a flag that should let one through"
    confidence = 0.5

    field: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        for declared in accesses.of:
            is_atomic = accesses.lists.has_type("atomic_flag", declared.type)
            if not is_atomic and not (accesses.is_java and declared.is_volatile):
                continue
            uses = accesses.shared(declared)
            for test, write in _tests_and_sets(accesses, uses):
                if is_atomic or (_stored(write) == "true" and _has_many_writers(accesses, declared, test)):
                    method = test.body.method
                    stored = Place(method.file, write.node.line, "it is set")
                    yield cls(declared.name).at(method, test.node.line, [stored])

    def message(self) -> str:
        return f"`{self.field}` is tested and then set with no lock, so two threads can both pass the test"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            class Pool {
                private volatile boolean closed;
                public void close(Runnable release) {
                    if (closed) return; // reported
                    closed = true;
                    release.run();
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <atomic>
            void release();
            class Pool {
             public:
              void close() {
                if (!closed_.load()) { // reported
                  closed_.store(true);
                  release();
                }
              }
             private:
              std::atomic<bool> closed_{false};
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Parser {
                private volatile boolean closed, sawHeader;
                public void parse(Runnable header) { if (!sawHeader) { sawHeader = true; header.run(); } }
                public void close(Runnable release) {
                    if (closed) return;
                    synchronized (this) {
                        if (closed) return;
                        closed = true;
                    }
                    release.run();
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <atomic>
            void release();
            class Pool {
             public:
              void close() { if (!closed_.exchange(true)) release(); }
              void mark() { if (!closed_) closed_ = true; }
             private:
              std::atomic<bool> closed_{false};
            };
            """,
        ),
        Example(
            "cpp",
            """
            #include <atomic>
            struct Status { static Status Aborted(); };
            class Scan {
             public:
              Status finish() {
                if (cancelled_) { cancelled_ = false; return Status::Aborted(); }
                return Status();
              }
             private:
              std::atomic<bool> cancelled_{false};
            };
            """,
        ),
    )


def _tests_and_sets(accesses: FieldAccesses, uses: list[Access]) -> Iterator[tuple[Access, Access]]:
    """Yields each test with no lock after which the flag is turned over at once, and other work follows."""
    by_node: dict[ast.Node, Access] = {each.node: each for each in uses}
    for read in first_in_each_body(uses):
        is_load = isinstance(read.user, ast.Call) and read.user.name in ("get", "load")
        for test in direct_tests_of(accesses, read.body, read.user if is_load else read.node):
            for is_set in (False, True):
                branch = nodes_after(accesses, read.body, test, is_set)
                write = next((by_node[node] for node in branch if node in by_node), None)
                if (
                    write
                    and write.holder == read.holder
                    and _stored(write) == ("false" if is_set else "true")
                    and _comes_before_work(accesses, write, branch)
                    and accesses.held(read).is_empty
                    and accesses.can_run_unlocked(read.body)
                ):
                    yield read, write


def _stored(access: Access) -> str:
    """Returns the constant that an access gives to its field, or "" if it gives none."""
    match access.user:
        case ast.Assign(value=ast.Constant(text=text)) if access.use is Use.WRITE:
            return text
        case ast.Call(name="set" | "store", arguments=[ast.Constant(text=text), *_]):
            return text
    return ""


def _comes_before_work(accesses: FieldAccesses, write: Access, branch: list[ast.Node]) -> bool:
    """Returns whether a branch sets the flag before it does its work, which shows that the flag is to claim it."""
    work = (
        node
        for node in branch
        if isinstance(node, ast.Call)
        and node is not write.user
        and not _builds_result(accesses, write, node)
        and node not in accesses.locks.operations.at
        and not any(_logs(accesses, each) for each in (node, *accesses.ancestors(write.body, node)))
    )
    first, positions = next(work, None), write.body.nodes.positions
    return first is not None and positions[write.node] < positions[first]


def _builds_result(accesses: FieldAccesses, write: Access, call: ast.Call) -> bool:
    """Returns whether a call only makes what is returned or thrown, as in `return Status::Aborted()`."""
    is_static = call.receiver is None and not accesses.locks.callee(call)
    return is_static and any(isinstance(each, ast.Return | ast.Throw) for each in accesses.ancestors(write.body, call))


def _logs(accesses: FieldAccesses, node: ast.Node) -> bool:
    return isinstance(node, ast.Call) and accesses.lists.has_name("logs", node.name)


def _has_many_writers(accesses: FieldAccesses, flag: FieldDeclaration, test: Access) -> bool:
    """Returns whether there is a sign that more than one thread runs the test of a volatile flag."""
    method = test.body.method
    return method.visibility == "public" and (
        accesses.lists.has_name("teardown", method.name)
        or any(accesses.held(each).surely for each in accesses.of[flag])
    )
