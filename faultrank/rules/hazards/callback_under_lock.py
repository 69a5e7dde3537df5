from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, access_paths
from extractor.bodies.held_locks import Body, held_locks
from extractor.bodies.library import library
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.under_locks import locked_events
from extractor.bodies.unit import Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class CallbackUnderLock(HazardRule, frozen=True):
    """The method calls a listener or a stored function while it holds a lock, itself or through up to two helpers. The
    class cannot know what that code does. If it takes a lock of its own, or waits for a thread that calls this class,
    the two threads can deadlock.

    Copy the listeners while you hold the lock, and call them after you have released it.
    """

    name = "callback-under-lock"
    title = "A callback runs while a lock is held"
    confidence = 0.55
    callback: str
    lock: str
    helper: str = ""

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks, seen = held_locks(unit), set()
        for each in locked_events(locks, lambda body, node: _callback(unit, body, node)):
            call = each.event.node
            if isinstance(call, ast.Call) and each.body not in seen:
                seen.add(each.body)
                name = str(locks.paths.of(call.receiver) or call.owner.name.rpartition(".")[2])
                name += "" if call.name == "operator()" else f".{call.name}"
                details = cls(name, str(each.lock), each.helper)
                yield details.at(each.body.method, each.site.line, each.places("the callback runs"))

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
                    std::lock_guard<std::mutex> hold(mutex_);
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
                synchronized void withLock(Runnable action) { action.run(); }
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
    """Returns the object that a node calls back, if it is one that the class has stored."""
    if not isinstance(node, ast.Call) or not isinstance(node.receiver, ast.Field | ast.Local | ast.Call):
        return None
    lists, paths = library("lock_use", unit.language), access_paths(unit)
    is_listener = lists.has_name("listener", node.owner.name) and not lists.has_name("no_event", node.name)
    if not is_listener and not lists.has_call("function", node):
        return None
    if node.type.name not in ("", "void") and not is_listener:
        return None
    if (callee := paths.callee(node)) and callee.body and callee.body.statements:  # its code is known
        return None
    path = paths.of(node.receiver)
    if path and isinstance(path.root, ast.Variable):
        # A caller that passes a function knows when it runs, and a local one is the method's own code.
        if path.root.is_parameter or isinstance(paths.value_of(path.root), ast.Lambda | ast.New):
            return None
    elif path and path.members and (declared := paths.fields.get(path.members[-1])):
        if isinstance(declared.value, ast.Lambda | ast.New) and declared.is_final:
            return None
    return path or UNNAMED
