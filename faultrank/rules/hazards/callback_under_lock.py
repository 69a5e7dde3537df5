from collections import defaultdict
from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, access_paths
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.library import library
from extractor.bodies.under_locks import LockedEvent, is_in_loop, is_loop_body, locked_events
from extractor.bodies.unit import Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class CallbackUnderLock(HazardRule, frozen=True):
    """The method calls a listener or a stored function while it holds a lock, itself or through up to two helpers. The
    class cannot know what that code does. If it takes a lock of its own, or waits for a thread that calls this class,
    the two threads can deadlock.

    The rule reports listeners that are called in a loop, and a `Runnable` or a `std::function` in a field. It leaves
    out a function that the caller passes in, and a lock that does nothing but let one callback run at a time.

    Copy the listeners while you hold the lock, and call them after you have released it.
    """

    name = "callback-under-lock"
    title = "A callback runs while a lock is held"
    confidence = 0.5
    callback: str
    lock: str
    helper: str = ""

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks = held_locks(unit)
        holders: dict[ast.Node, list[LockedEvent]] = defaultdict(list)
        for each in locked_events(locks, lambda body, node: _callback(unit, body, node)):
            holders[each.event.node].append(each)
        seen: set[Body] = set()
        for call, found in holders.items():
            # One finding for a callback is enough, and the nearest lock shows it best.
            each = min(found, key=lambda each: bool(each.helper))
            if isinstance(call, ast.Call) and each.body not in seen and _is_worth_changing(unit, each, call):
                seen.add(each.body)
                name = str(locks.paths.of(call.receiver) or call.owner.name.rpartition(".")[2])
                name += "" if call.name == "operator()" else f".{call.name}"
                details = cls(name, str(each.lock), each.helper)
                confidence = 0.6 if is_in_loop(each.event.body, call) else None
                yield details.at(each.body.method, each.site.line, each.places("the callback runs"), confidence)

    def message(self) -> str:
        through = f" through `{self.helper}`" if self.helper else ""
        return (
            f"the callback `{self.callback}` runs{through} while `{self.lock}` is held, "
            "so it can deadlock if it takes another lock"
        )

    def identity(self) -> str:
        return self.lock

    reported = (
        Example(
            "java",
            """
            class Pool {
                interface Listener { void changed(int size); }
                private final java.util.List<Listener> listeners = new java.util.ArrayList<>();
                private int size;
                synchronized void grow() {
                    size++;
                    tell(); // reported
                }
                private void tell() { for (Listener each : listeners) each.changed(size); }
                synchronized void clear() { listeners.forEach(each -> each.changed(0)); } // reported
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <functional>
            #include <mutex>
            class Pool {
                std::mutex mutex_;
                std::function<void()> on_change_;
                int size_;
                void grow() {
                    std::lock_guard<std::mutex> hold(mutex_);
                    size_++;
                    on_change_(); // reported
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
                interface Listener { void changed(int size); }
                private Listener listener;
                private int size;
                void grow() {
                    int now;
                    synchronized (this) { now = ++size; }
                    listener.changed(now);
                }
                synchronized void withLock(Runnable... actions) { for (Runnable each : actions) each.run(); }
                synchronized void shrink() { listener.changed(--size); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <functional>
            #include <mutex>
            class Pool {
                std::mutex mutex_;
                std::function<void()> on_change_;
                void grow() {
                    std::unique_lock<std::mutex> hold(mutex_);
                    auto tell = on_change_;
                    hold.unlock();
                    tell();
                }
            };
            """,
        ),
    )


def _callback(unit: Unit, body: Body, node: ast.Node) -> AccessPath | None:
    """Returns the object that a node calls back, if other code has registered it with the class."""
    if not isinstance(node, ast.Call) or not isinstance(node.receiver, ast.Field | ast.Local | ast.Call):
        return None
    paths = access_paths(unit)
    if node.type.name not in ("", "void") or not _delivers_event(unit, node):
        return None
    if (callee := paths.callee(node)) and callee.body and callee.body.statements:  # its code is known
        return None
    path = paths.of(node.receiver)
    if not path or not (_is_registered(unit, path) or _is_element_of_field(body, path)):
        return None
    for loop in body.nodes.of(ast.ForEach):
        if (
            path.root in loop.variables
            and isinstance(given := loop.collection, ast.Local)
            and given.variable.is_parameter
        ):
            return None
    return path if is_in_loop(body, node) or _is_stored_function(unit, node) else None


def _is_stored_function(unit: Unit, call: ast.Call) -> bool:
    """Returns whether a call runs a function in a field of its own class, which can be any code at all."""
    path = access_paths(unit).of(call.receiver)
    is_own_field = path is not None and not isinstance(path.root, ast.Variable) and len(path.members) == 1
    return is_own_field and library("lock_use", unit.language).has_call("function", call)


def _is_worth_changing(unit: Unit, each: LockedEvent, call: ast.Call) -> bool:
    """Returns whether a lock is held over a round of callbacks, or over one and some other work.

    A single listener is usually the next layer of the same project, and is often meant to run under the lock.
    """
    if isinstance(each.lock.root, ast.Variable):  # as a rule, the lock of the object that is called
        return False
    if each.helper and not _can_move_out(held_locks(unit), each):
        return False
    body = each.event.body
    loops = (node for node in body.nodes if isinstance(node, ast.Loop | ast.ForEach))
    is_repeated = is_loop_body(body) or any(
        (body is not each.body or loop.line >= each.hold.line) and call in ast.walk(loop) for loop in loops
    )
    # The very same call in a loop is no round: the loop only tries something again.
    if is_repeated and any(isinstance(node, ast.Local) for node in ast.walk(call)):
        return True
    if each.helper or not _is_stored_function(unit, call) or _is_result_used(body, call):
        return False
    return any(_work_under_lock(held_locks(unit), each))  # or else the lock only lets one callback run at a time


def _can_move_out(locks: HeldLocks, each: LockedEvent) -> bool:
    """Returns whether a call is the last work under its lock. If more follows, the lock is meant to span the call."""
    later = set(_work_under_lock(locks, each)).difference(ast.walk(each.site))
    return not is_in_loop(each.body, each.site) and all(node.line <= each.site.line for node in later)


def _work_under_lock(locks: HeldLocks, each: LockedEvent) -> Iterator[ast.Node]:
    """Yields the other calls and assignments that the same hold of the lock covers."""
    for node in each.body.nodes:
        is_work = isinstance(node, ast.Call | ast.Assign) and node is not each.site and not locks.operations_at(node)
        if is_work and locks.at(each.body, node).surely.get(each.lock) in (each.hold, each.hold._replace(line=0)):
            yield node


def _is_result_used(body: Body, call: ast.Call) -> bool:
    """Returns whether a function is asked for a value, as a clock or a factory is, and not told of an event."""
    users = (node for node in body.nodes if isinstance(node, ast.Expression | ast.Declare | ast.Return))
    return any(call in ast.children(node) for node in users)


def _is_element_of_field(body: Body, path: AccessPath) -> bool:
    """Returns whether an object is the parameter in `listeners.forEach(each -> ...)`."""
    is_parameter = body.lambda_ is not None and path.root in body.lambda_.parameters
    if not (is_parameter and body.passed_to and is_loop_body(body)):
        return False
    return any(isinstance(node, ast.Field) for node in ast.walk(body.passed_to, into_lambdas=False))


def _delivers_event(unit: Unit, call: ast.Call) -> bool:
    lists = library("lock_use", unit.language)
    if lists.has_call("function", call):
        return True
    if call.owner.name:
        return lists.has_name("listener", call.owner.name) and not lists.has_name("no_event", call.name)
    name = call.receiver.name if isinstance(call.receiver, ast.Field) else ""
    return lists.has_name("listener_field", name) and lists.has_name("event", call.name)


def _is_registered(unit: Unit, path: AccessPath) -> bool:
    """Returns whether an object may come from code that does not know of the lock."""
    paths = access_paths(unit)
    if isinstance(path.root, ast.Variable):
        # A caller that passes a function knows when it runs, and a local one is the method's own code.
        return not path.root.is_parameter and not isinstance(paths.value_of(path.root), ast.Lambda | ast.New)
    declared = paths.field_of(path)
    # What an object is built with is a part of it, and what is set or added later is not.
    return not declared or not (declared.is_final or isinstance(declared.value, ast.Lambda | ast.New))
