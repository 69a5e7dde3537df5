from collections import defaultdict
from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.under_locks import LockedEvent, nested_acquisitions
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class LockOrder(HazardRule, frozen=True):
    """One place takes two locks in one order, and another takes them in the opposite order, itself or through up to two
    helpers. If two threads do so at the same time, each holds the lock that the other waits for.

    Choose one order and keep it everywhere, or release the first lock before you take the second.
    """

    name = "lock-order"
    title = "Two locks are taken in both orders"
    confidence = 0.8
    first: str
    second: str
    other_method: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks = held_locks(unit)
        orders: dict[tuple[AccessPath, AccessPath], dict[Body, LockedEvent]] = defaultdict(dict)
        for each in nested_acquisitions(locks):
            # A thread that has the second lock already does not wait for it.
            held = locks.at(each.body, each.site)
            is_new = each.event.subject not in (*held.surely, *held.possibly)
            is_local = any(isinstance(lock.root, ast.Variable) for lock in (each.lock, each.event.subject))
            if is_new and not is_local and (each.body.method.kind == "method" or each.body.parent):
                orders[each.lock, each.event.subject].setdefault(each.body, each)
        for (first, second), own in orders.items():
            opposite = orders.get((second, first), {})
            # The rarer order is reported, as it is the likelier mistake.
            if opposite and (len(own), str(second)) <= (len(opposite), str(first)):
                for each in own.values():
                    if other := next((other for other in opposite.values() if _can_meet(locks, each, other)), None):
                        places = each.places(f"`{second}` is taken")
                        places.append(Place(other.body.method.file, other.site.line, "the opposite order"))
                        details = cls(str(first), str(second), other.body.method.name)
                        yield details.at(each.body.method, each.site.line, places)

    def message(self) -> str:
        return (
            f"`{self.second}` is taken while `{self.first}` is held, and `{self.other_method}` takes them in the "
            "opposite order, so two threads can deadlock"
        )

    def identity(self) -> str:
        return f"{self.first} {self.second}"

    reported = (
        Example(
            "java",
            """
            class Pool {
                private final Object queue = new Object();
                synchronized void add() { synchronized (queue) { } }
                synchronized void remove() { synchronized (queue) { } }
                synchronized void count() { }
                void drain() {
                    synchronized (queue) { count(); } // reported
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            class Pool {
                std::mutex in_, out_;
                void send() { std::lock_guard<std::mutex> a(in_); std::lock_guard<std::mutex> b(out_); }
                void take() { std::lock_guard<std::mutex> a(out_); std::lock_guard<std::mutex> b(in_); } // reported
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                private final Object in = new Object(), out = new Object();
                synchronized void send() { synchronized (in) { synchronized (out) { count(); } } }
                synchronized void take() { synchronized (out) { synchronized (in) { } } }
                synchronized void count() { }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            class Pool {
                std::mutex in_mutex_, out_mutex_;
                void send() { std::scoped_lock both(in_mutex_, out_mutex_); }
                void take() { std::scoped_lock both(out_mutex_, in_mutex_); }
            };
            """,
        ),
    )


def _can_meet(locks: HeldLocks, one: LockedEvent, other: LockedEvent) -> bool:
    """Returns whether two threads can be at two places at once, and each then has to wait for the other."""
    first, second = (locks.at(each.body, each.site).surely for each in (one, other))
    if any(not (first[lock].is_shared and second[lock].is_shared) for lock in first.keys() & second.keys()):
        return False
    return not any(
        holder.hold.is_shared and locks.operations.at[taker.event.node][0].is_shared
        for holder, taker in ((one, other), (other, one))
    )
