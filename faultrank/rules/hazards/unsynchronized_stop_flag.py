from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses
from extractor.bodies.held_locks import Body
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UnsynchronizedStopFlag(HazardRule, frozen=True):
    """A thread loops until a flag changes, and other code sets that flag. The flag is not volatile or atomic, and the
    loop reads it with no lock, so the thread may never see the change.

    Make the flag `volatile` in Java, or `std::atomic<bool>` in C++.
    """

    name = "unsynchronized-stop-flag"
    title = "A thread's loop tests a flag that is not volatile or atomic"
    confidence = 0.9

    field: str
    missing: str  # "volatile" or "atomic"

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        for declared, uses in accesses.of.items():
            if declared.type.name not in ("boolean", "bool") or declared.is_volatile or declared.is_thread_local:
                continue
            for read in uses:
                if read.use is not Use.READ or not _ends_a_loop(accesses, read) or not accesses.held(read).is_empty:
                    continue
                root = read.holder and read.holder.root
                if isinstance(root, ast.Variable) and not root.is_parameter and not accesses.paths.value_of(root):
                    continue  # the loop walks from object to object
                thread = _thread_of(unit, accesses, read.body)
                writes = [each for each in uses if thread and _is_from_outside(each, thread)]
                if writes:
                    written = Place(writes[0].body.method.file, writes[0].node.line, "another thread sets it")
                    found = cls(declared.name, "volatile" if unit.language == "java" else "atomic")
                    yield found.at(read.body.method, read.node.line, [written])
                    break

    def message(self) -> str:
        return f"this thread loops on `{self.field}`, which is not {self.missing}, so it may never see the flag change"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            class Poller implements Runnable {
                private boolean stopped;
                public void run() { while (!stopped) Thread.yield(); } // reported
                public void stop() { stopped = true; }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <thread>
            class Poller {
              bool stopped_ = false;
              std::thread thread_;
              void poll() { while (!stopped_) std::this_thread::yield(); } // reported
             public:
              void start() { thread_ = std::thread([this] { poll(); }); }
              void stop() { stopped_ = true; thread_.join(); }
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Poller implements Runnable {
                private volatile boolean stopped;
                private boolean done;
                public void run() { while (!stopped && !done) step(); }
                private void step() { new java.util.ArrayList<String>().forEach(name -> done = true); }
                public void stop() { stopped = true; }
            }
            """,
        ),
        Example(
            "cpp",
            """
            class Parser {
              bool finished_ = false;
              void step();
             public:
              void parse() { while (!finished_) step(); }
              void finish() { finished_ = true; }
            };
            """,
        ),
    )


def _ends_a_loop(accesses: FieldAccesses, read: Access) -> bool:
    """Returns whether a flag is in a loop's condition, or in that of an `if` that leaves an endless loop."""
    around = (each for each in accesses.ancestors(read.body, read.node) if not isinstance(each, ast.Operation))
    match next(around):
        case ast.Loop():
            return True
        case ast.If(then=ast.Jump(kind="break") | ast.Block(statements=[*_, ast.Jump(kind="break") | ast.Return()])):
            loop = next((each for each in around if isinstance(each, ast.Loop | ast.ForEach | ast.Switch)), None)
            return isinstance(loop, ast.Loop) and (loop.condition is None or isinstance(loop.condition, ast.Constant))
    return False


def _thread_of(unit: Unit, accesses: FieldAccesses, body: Body) -> set[Body]:
    """Returns the bodies that run on the same thread as a loop, or none if no thread is known to run the loop."""
    near = [body]
    for _ in range(2):  # in C++, a thread often enters through a static function
        near += [caller for each in near for caller, _ in each.callers]
    starts = [each for each in dict.fromkeys(near) if _starts_thread(unit, accesses, each)]
    reached = set(starts)
    for each in starts:
        for node in each.nodes:
            if isinstance(node, ast.Call) and (callee := accesses.locks.callee(node)) and callee not in reached:
                reached.add(callee)
                starts.append(callee)
    return reached


def _starts_thread(unit: Unit, accesses: FieldAccesses, body: Body) -> bool:
    if body.parent:
        return body.timing == "later"
    owner = next((each for each in unit.classes if each.key == body.method.owner), None)
    if owner is None:
        return False
    is_run = body.method.name.lower() in ("run", "call")
    if unit.language == "java":
        return is_run and accesses.lists.has_type("thread_body", owner.type)
    types = [owner.type, *(each.type for each in owner.fields)]
    return is_run and any(accesses.lists.has_type("thread_body", each) for each in types)


def _is_from_outside(access: Access, thread: set[Body]) -> bool:
    body = access.body
    while body.parent and body.timing == "at once":
        body = body.parent
    if access.use is not Use.WRITE or body.method.kind in ("constructor", "initializer"):
        return False
    # A public method that the thread also calls, such as `stop`, is there for other threads too.
    return body not in thread or (body.method.visibility == "public" and bool(body.callers) and body.parent is None)
