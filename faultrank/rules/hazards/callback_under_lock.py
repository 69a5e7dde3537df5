from collections import defaultdict
from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.callbacks import called_back, fields_behind, registrations
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.library import library
from extractor.bodies.node_index import node_index
from extractor.bodies.under_locks import LockedEvent, is_in_loop, is_loop_body, locked_events
from extractor.bodies.unit import Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class CallbackUnderLock(HazardRule, frozen=True):
    """The method calls a listener or a stored function while it holds a lock, itself or through up to two helpers. The
    class cannot know what that code does. If it takes a lock of its own, or waits for a thread that calls this class,
    the two threads can deadlock.

    The rule reports listeners that are called in a loop, and a single `Runnable` or `std::function`, if other code
    registers them with the class. A call through a helper counts only if registering needs the same lock. It leaves
    out a function that the caller passes in, a lock that only lets one callback run at a time, and a single C++
    listener object, which the lock may keep alive.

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
        for each in locked_events(locks, lambda _, node: called_back(unit, node)):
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
                synchronized void addListener(Listener added) { listeners.add(added); }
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
              public:
                void set_on_change(std::function<void()> given) { on_change_ = std::move(given); }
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
            "cpp",
            """
            #include <mutex>
            struct Listener { virtual void onAdded(int id) = 0; };
            class Pool {
                std::mutex mutex_;
                Listener* listener_;
              public:
                void setListener(Listener* given) { std::lock_guard<std::mutex> hold(mutex_); listener_ = given; }
                void grow() {
                    std::lock_guard<std::mutex> hold(mutex_);
                    for (int id = 0; id < 4; id++) listener_->onAdded(id);
                }
            };
            """,
        ),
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
                void setListener(Listener given) { listener = given; }
                synchronized void shrink() { listener.changed(--size); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <functional>
            #include <mutex>
            #include <vector>
            class Pool {
                std::mutex mutex_;
                std::function<void()> on_change_;
                void grow() {
                    std::unique_lock<std::mutex> hold(mutex_);
                    auto tell = on_change_;
                    hold.unlock();
                    tell();
                }
                std::vector<std::function<void()>> own_work_;
              public:
                void set_on_change(std::function<void()> given) { on_change_ = given; }
                void add_growth() { own_work_.push_back([this] { grow(); }); }
                void drain() { std::lock_guard<std::mutex> hold(work_mutex_); for (auto& each : own_work_) each(); }
                std::mutex work_mutex_;
            };
            """,
        ),
    )


def _is_worth_changing(unit: Unit, each: LockedEvent, call: ast.Call) -> bool:
    """Returns whether the code that is called may know nothing of the lock, and can be moved out from under it."""
    locks, body = held_locks(unit), each.event.body
    if isinstance(each.lock.root, ast.Variable):  # as a rule, the lock of the object that is called
        return False
    if each.helper and not _is_last_work(locks, each):  # the lock is meant to span the call
        return False
    fields = fields_behind(unit, body, call)
    registrars = [method for field, method in registrations(unit, call.owner) if field in fields]
    is_round = _is_round(each, call)
    if each.lock.members and each.lock.members[-1] in fields:  # the lock is there for the callbacks themselves
        return False
    if unit.language == "cpp" and isinstance(call.receiver, ast.Field) and call.name != "operator()":
        return False  # the lock may keep the listener alive
    registering = (other for other in locks.bodies if other.method.name in registrars)
    if each.helper and not any(taken.lock == each.lock for one in registering for _, taken in locks.acquisitions(one)):
        return False
    if not any(library("lock_use", unit.language).has_name("registers", name) for name in registrars):
        return False
    # A single listener is usually the next layer of the same project, but a function can be any code at all.
    if is_round or each.helper or not library("lock_use", unit.language).has_call("function", call):
        return is_round
    is_told = not isinstance(node_index(unit).parents[call], ast.Expression | ast.Declare | ast.Return)
    return is_told and any(_work_under_lock(locks, each))  # with no other work, the lock only serialises the calls


def _is_round(each: LockedEvent, call: ast.Call) -> bool:
    """Returns whether a call is repeated under one hold of the lock, with another receiver or argument each time."""
    body = each.event.body
    loops = (*body.nodes.of(ast.Loop), *body.nodes.of(ast.ForEach))
    is_repeated = is_loop_body(body) or any(
        (body is not each.body or loop.line >= each.hold.line) and call in ast.walk(loop) for loop in loops
    )
    return is_repeated and any(isinstance(node, ast.Local) for node in ast.walk(call))


def _is_last_work(locks: HeldLocks, each: LockedEvent) -> bool:
    others = set(_work_under_lock(locks, each)).difference(ast.walk(each.site))
    return not is_in_loop(each.body, each.site) and all(node.line <= each.site.line for node in others)


def _work_under_lock(locks: HeldLocks, each: LockedEvent) -> Iterator[ast.Node]:
    """Yields the other calls and assignments that the same hold of the lock covers."""
    for node in each.body.nodes:
        is_work = isinstance(node, ast.Call | ast.Assign) and node is not each.site and not locks.operations_at(node)
        if is_work and locks.at(each.body, node).surely.get(each.lock) in (each.hold, each.hold._replace(line=0)):
            yield node
