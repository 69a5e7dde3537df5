from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import Access, FieldAccesses, field_accesses, first_in_each_body
from extractor.bodies.unit import FieldDeclaration, Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

_READS = ("get", "getOrDefault")
_STEPS = ("++", "--", "|=", "&=")  # a sum by `+=` is mostly one thread's progress


class LostUpdate(HazardRule, frozen=True):
    """A number that threads share is read, changed and written back, with no lock. It is in a volatile field, an atomic
    or a concurrent map, which makes each step safe but not the whole. Two threads can read the same number, and then
    one of their updates is lost.

    Use one atomic step, such as `incrementAndGet` or `merge`. A volatile field often has a single writer, so it is
    reported only if two public methods or tasks use `++`, `--`, `|=` or `&=` on it.
    """

    name = "lost-update"
    title = "A shared number is updated in two steps"
    confidence = 0.65

    field: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        if unit.language != "java":
            return
        accesses = field_accesses(unit)
        for declared in accesses.of:
            for update in _updates(accesses, declared):
                if accesses.held(update).is_empty and accesses.can_run_unlocked(update.body):
                    yield cls(declared.name).at(update.body.method, update.node.line)
                    break

    def message(self) -> str:
        return f"`{self.field}` is read and then written back with no lock, so another thread's update can be lost"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            class Stream {
                private volatile int state;
                public void pause() { state |= 1; } // reported
                public void close() { state |= 2; }
            }
            """,
        ),
        Example(
            "java",
            """
            class Gate {
                private volatile int inside;
                public void enter() { inside++; } // reported
                public void leave() { inside--; }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.concurrent.*;
            class Hits {
                private final ConcurrentMap<String, Integer> hits = new ConcurrentHashMap<>();
                public void hit(String page) {
                    Integer count = hits.get(page);
                    hits.put(page, count == null ? 1 : count + 1); // reported
                }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.concurrent.atomic.AtomicLong;
            class Meter {
                private final AtomicLong total = new AtomicLong();
                public void add(long amount) { total.set(total.get() + amount); } // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.concurrent.*;
            class Hits implements Runnable {
                private final ConcurrentMap<String, Integer> hits = new ConcurrentHashMap<>();
                private volatile int rounds;
                public void run() { while (true) rounds++; }
                public void hit(String page) { hits.merge(page, 1, Integer::sum); }
                public synchronized void twice(String page) { hits.put(page, hits.get(page) + 2); }
                public void follow(String page, String other) { hits.put(page, hits.get(other) + 1); }
            }
            """,
        ),
    )


def _updates(accesses: FieldAccesses, declared: FieldDeclaration) -> list[Access]:
    """Returns the accesses that write back a number computed from the one before."""
    if accesses.is_concurrent_map(declared) or accesses.lists.has_type("atomic_number", declared.type):
        return [each for each in first_in_each_body(accesses.shared(declared)) if _writes_back(accesses, each)]
    uses = accesses.shared(declared) if declared.is_volatile else []
    updates = [each for each in uses if isinstance(each.user, ast.Assign) and each.user.operator in _STEPS]
    # Private methods may all belong to one thread, which publishes the number to others.
    entries = {each.body for each in updates if each.body.method.visibility == "public" or each.body.timing == "later"}
    return updates if len(entries) > 1 else []


def _writes_back(accesses: FieldAccesses, access: Access) -> bool:
    """Returns whether an access is a `put` or a `set` of a sum, of which one term is what it replaces."""
    write, paths = access.user, accesses.paths
    if not isinstance(write, ast.Call) or write.name not in ("put", "set") or not write.arguments:
        return False
    place = [paths.of(each) for each in (write.receiver, *write.arguments[:-1])]
    for node in ast.walk(write.arguments[-1], into_lambdas=False):
        for term in node.operands if isinstance(node, ast.Operation) and node.operator in ("+", "-") else ():
            read = paths.value_of(term.variable) if isinstance(term, ast.Local) else term
            parts = (read.receiver, *read.arguments[:1]) if isinstance(read, ast.Call) and read.name in _READS else ()
            if all(place) and [paths.of(each) for each in parts] == place:
                return True
    return False
