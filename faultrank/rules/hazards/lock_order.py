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
    helpers. If two threads do so at the same time, each holds the lock that the other waits for. One method is enough
    if it locks two objects of one class in the order that its caller gives, as in `a.merge(b)` and `b.merge(a)`.

    Choose one order and keep it everywhere, or release the first lock before you take the second. A method is
    reported for only one pair of locks.
    """

    name = "lock-order"
    title = "Two locks are taken in both orders"
    confidence = 0.7
    first: str
    second: str
    other_method: str = ""  # "" if it is the same method, called with the objects swapped

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks = held_locks(unit)
        orders: dict[tuple[AccessPath, AccessPath], dict[Body, LockedEvent]] = defaultdict(dict)
        swappable: dict[Body, LockedEvent] = {}
        for each in nested_acquisitions(locks):
            if _can_be_swapped(unit, each):
                swappable.setdefault(each.body, each)
            # A thread that has the second lock already does not wait for it.
            held = locks.at(each.body, each.site)
            is_new = each.event.subject not in (*held.surely, *held.possibly)
            is_local = any(isinstance(lock.root, ast.Variable) for lock in (each.lock, each.event.subject))
            if is_new and not is_local and (each.body.method.kind == "method" or each.body.parent):
                orders[each.lock, each.event.subject].setdefault(each.body, each)
        for body, each in swappable.items():
            details = cls(str(each.lock), str(each.event.subject))
            yield details.at(body.method, each.site.line, each.places(f"`{details.second}` is taken"), 0.5)
        named: set[Body] = set()  # one method that holds many locks is one cause, however many pairs it makes
        for (first, second), own in orders.items():
            opposite = orders.get((second, first), {})
            # The rarer order is reported, as it is the likelier mistake.
            if opposite and (len(own), str(second)) <= (len(opposite), str(first)):
                others = [other for other in opposite.values() if other.body not in named]
                for each in [each for each in own.values() if each.body not in named]:
                    if other := next((other for other in others if _can_meet(locks, each, other)), None):
                        named.update((each.body, other.body))
                        places = each.places(f"`{second}` is taken")
                        places.append(Place(other.body.method.file, other.site.line, "the opposite order"))
                        details = cls(str(first), str(second), other.body.method.name)
                        yield details.at(each.body.method, each.site.line, places)

    def message(self) -> str:
        other = f"`{self.other_method}`" if self.other_method else "a call with the two objects swapped"
        return (
            f"`{self.second}` is taken while `{self.first}` is held, and {other} takes them in the "
            "opposite order, so two threads can deadlock"
        )

    def identity(self) -> str:
        return f"{self.first} {self.second}"

    reported = (
        Example(
            "cpp",
            """
            #include <mutex>
            class Pool {
                std::mutex a_, b_, c_;
                void send() { std::lock_guard<std::mutex> a(a_); std::lock_guard<std::mutex> b(b_); }
                void take() { std::lock_guard<std::mutex> a(a_); std::lock_guard<std::mutex> c(c_); }
                void fill() { std::lock_guard<std::mutex> a(a_); std::lock_guard<std::mutex> c(c_); }
                void drain() {
                    {
                        std::lock_guard<std::mutex> b(b_);
                        std::lock_guard<std::mutex> a(a_); // reported
                    }
                    std::lock_guard<std::mutex> c(c_);
                    std::lock_guard<std::mutex> a(a_);
                }
            };
            """,
        ),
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
                public synchronized void merge(Pool other) { other.count(); } // reported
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
                private int id;
                public static void move(Pool from, Pool to) {
                    if (from.id < to.id) synchronized (from) { synchronized (to) { } }
                    else synchronized (to) { synchronized (from) { } }
                }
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


def _can_be_swapped(unit: Unit, each: LockedEvent) -> bool:
    """Returns whether a method takes the same lock of two objects of one class, and its caller chooses their order."""
    locks, body, first, second = held_locks(unit), each.body, each.lock, each.event.subject
    method = body.method
    if first.members != second.members or first.root == second.root or body.parent or method.kind != "method":
        return False
    classes = {owner.key: owner.type.name for owner in unit.classes}
    types: dict[ast.Variable | str | None, str | None] = {method.owner: classes.get(method.owner)}
    types.update((each, each.type.name) for each in method.parameters if each.type.is_in_tree)
    own_type = types.get(first.root)
    if not own_type or own_type != types.get(second.root) or method.visibility == "private":
        return False
    # A parent and its child are always locked in that order, and so are objects that are compared first.
    is_tree = "parent" in f"{first} {second}".lower() or any(
        own_type in (declared.type.name, *(inner.name for inner in declared.type.arguments))
        for declared in unit.fields
        if classes.get(declared.owner) == own_type and not declared.is_static
    )
    is_ordered = any(
        isinstance(node, ast.Operation) and node.operator in ("<", ">", "<=", ">=") and node.line <= each.hold.line
        for node in body.nodes
    )
    is_shared = each.hold.is_shared and locks.operations.at[each.event.node][0].is_shared
    return not (is_tree or is_ordered or is_shared or len(locks.at(body, each.site).locks) > 1)


def _can_meet(locks: HeldLocks, one: LockedEvent, other: LockedEvent) -> bool:
    """Returns whether two threads can be at two places at once, and each then has to wait for the other."""
    first, second = (locks.at(each.body, each.site).surely for each in (one, other))
    if any(not (first[lock].is_shared and second[lock].is_shared) for lock in first.keys() & second.keys()):
        return False
    return not any(
        holder.hold.is_shared and locks.operations.at[taker.event.node][0].is_shared
        for holder, taker in ((one, other), (other, one))
    )
