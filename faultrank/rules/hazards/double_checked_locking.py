from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.conditions import direct_tests_of
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses, first_in_each_body
from extractor.bodies.lazy_initialization import LazyInitialization, lazy_initializations, unset_branch
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class DoubleCheckedLocking(HazardRule, frozen=True):
    """The field is tested without a lock, and then tested again and set under one. A thread that finds it set takes no
    lock, so it can see an object that is only half built. That happens if the field is not volatile (in C++, not
    atomic), or if the object is still being set up after it has been stored in the field.

    Make the field volatile or atomic. Build the object in a local variable, and store it last.
    """

    name = "double-checked-locking"
    title = "Double-checked locking can expose a half-built object"
    confidence = 0.85

    field: str
    missing: str  # "volatile" or "atomic"; "" if the fault is that the object is stored too early

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        for inner in lazy_initializations(unit) if accesses.has_locks else ():
            outer = accesses.held(inner.test).surely and _unlocked_test(accesses, inner)
            if not outer or not _publishes_something(inner) or not _is_relied_on(accesses, inner, outer):
                continue
            declared, method = inner.field, inner.write.body.method
            is_java = unit.language == "java"
            if not (declared.is_volatile if is_java else accesses.lists.has_type("thread_safe", declared.type)):
                # An immutable object is safe, unless the field is read twice: the second read may still give null.
                is_immutable = accesses.lists.has_name("immutable", declared.type.name)
                if not is_immutable or not isinstance(outer.user, ast.Declare | ast.Assign):
                    stored = Place(method.file, inner.write.node.line, "it is set under the lock")
                    found = cls(declared.name, "volatile" if is_java else "atomic")
                    yield found.at(outer.body.method, outer.node.line, [stored], 0.6 if is_immutable else None)
            if later := _later_setup(accesses, inner):
                related = [
                    Place(method.file, later.node.line, "it is still being set up"),
                    Place(outer.body.method.file, outer.node.line, "it is tested without the lock"),
                ]
                yield cls(declared.name, "").at(method, inner.write.node.line, related, 0.8)

    def message(self) -> str:
        fault = f"is not {self.missing}" if self.missing else "is stored before it is set up"
        return f"`{self.field}` is double-checked but {fault}, so another thread can see it half built"

    def identity(self) -> str:
        return f"{self.field} {self.missing}"

    reported = (
        Example(
            "java",
            """
            class Service {
                private Thread worker;
                Thread worker() {
                    if (worker == null) { // reported
                        synchronized (this) {
                            if (worker == null) worker = new Thread();
                        }
                    }
                    return worker;
                }
            }
            """,
        ),
        Example(
            "java",
            """
            class Service {
                private volatile Thread worker;
                Thread worker() {
                    if (worker == null) create();
                    return worker;
                }
                private synchronized void create() {
                    if (worker != null) return;
                    worker = new Thread(); // reported
                    worker.setDaemon(true);
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            struct Table { int size; };
            class Service {
              std::mutex mutex_;
              Table* table_ = nullptr;
             public:
              Table* table() {
                if (!table_) { // reported
                  std::lock_guard<std::mutex> hold(mutex_);
                  if (!table_) table_ = new Table();
                }
                return table_;
              }
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Service {
                private volatile Thread worker;
                Thread worker() {
                    if (worker == null) {
                        synchronized (this) {
                            if (worker == null) worker = new Thread();
                        }
                    }
                    return worker;
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            struct Table { int size; };
            class Service {
              std::mutex mutex_;
              Table* table_ = nullptr;
             public:
              Table* table() {
                std::lock_guard<std::mutex> hold(mutex_);
                if (!table_) table_ = new Table();
                return table_;
              }
            };
            """,
        ),
    )


def _unlocked_test(accesses: FieldAccesses, inner: LazyInitialization) -> Access | None:
    """Returns the test without a lock that leads to a locked initialization, directly or through one call."""
    body = inner.test.body
    positions = body.nodes.positions
    begins_with_test = all(positions[call] > positions[inner.test.node] for call in body.nodes.of(ast.Call)[:1])
    callers = body.callers if begins_with_test else []
    ways_in = {inner.test.node, *(call for _, call in callers)}
    bodies = {body, *(caller for caller, _ in callers)}
    for read in first_in_each_body(accesses.of[inner.field]):
        if (
            read.body in bodies
            and all(map(accesses.held(read).lacks, accesses.held(inner.test).surely))
            and not ways_in.isdisjoint(unset_branch(accesses, read))
        ):
            return read
    return None


def _publishes_something(inner: LazyInitialization) -> bool:
    """Returns False for a flag such as `closed`, which is set before its work and so promises nothing to a reader."""
    if inner.field.type.name not in ("boolean", "bool"):
        return True
    before = inner.branch[: inner.branch.index(inner.write.user)]
    return any(isinstance(node, ast.Assign) and isinstance(node.target, ast.Field) for node in before)


def _is_relied_on(accesses: FieldAccesses, inner: LazyInitialization, outer: Access) -> bool:
    """Returns False if a thread that finds the field set only gives up, as in `if (server) return ALREADY_STARTED;`."""
    if outer.body.method.result.name in ("void", "") or isinstance(outer.user, ast.Declare | ast.Assign):
        return True
    near = {outer.body, *map(accesses.locks.callee, outer.body.nodes.of(ast.Call))}
    uses = (each for each in accesses.of[inner.field] if each.body in near and not accesses.held(each).surely)
    is_flag = inner.field.type.name in ("boolean", "bool")
    return (is_flag and accesses.held(outer).is_empty) or any(
        not direct_tests_of(accesses, each.body, each.node) for each in uses
    )


def _later_setup(accesses: FieldAccesses, inner: LazyInitialization) -> Access | None:
    """Returns a use that goes on setting up the object after it has been stored."""
    after = set(inner.branch[inner.branch.index(inner.write.user) :])
    for each in accesses.of[inner.field]:
        if each.node in after and each is not inner.write and isinstance(each.user, ast.Call):
            if each.use is Use.CHANGE and each.user.receiver is each.node and accesses.is_plain_collection(inner.field):
                return each
            is_subject = each.user.receiver is each.node or (
                each.user.receiver is None and each.user.arguments[0] is each.node
            )
            if is_subject and accesses.lists.has_name("sets_up", each.user.name):
                return each
    return None
