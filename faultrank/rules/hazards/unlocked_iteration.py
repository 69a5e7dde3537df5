from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses
from extractor.bodies.owned_fields import field_uses
from extractor.bodies.unit import FieldDeclaration, Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UnlockedIteration(HazardRule, frozen=True):
    """A collection from `Collections.synchronizedList` or its kin locks each call, but not a loop over it. If another
    thread changes it during the loop, the loop throws `ConcurrentModificationException`.

    Put the loop in `synchronized (collection)`, loop over a copy, or use a concurrent collection.

    A collection that is only filled and then read mostly belongs to one thread. So the rule needs a sign of sharing:
    the field is static, other code locks it, another method removes single elements from it, or its class has a
    volatile or concurrent field.
    """

    name = "unlocked-iteration"
    title = "A synchronized collection is iterated without its lock"
    confidence = 0.7

    field: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        for declared in accesses.of:
            values = accesses.values(declared)
            if not values or not all(
                isinstance(each, ast.Call) and accesses.lists.has_call("synchronized_wrapper", each) for each in values
            ):
                continue
            uses = accesses.shared(declared)
            for loop in filter(_uses_an_iterator, uses):
                changes = [each for each in uses if each.use is Use.CHANGE and each.body is not loop.body]
                lock = accesses.paths.of(loop.node)
                is_unlocked = accesses.held(loop).is_empty and accesses.can_run_unlocked(loop.body, lock)
                if changes and is_unlocked and _is_shared(accesses, declared):
                    if _is_filled_first(unit, loop, changes):
                        continue
                    change = Place(changes[0].body.method.file, changes[0].node.line, "another method changes it")
                    yield cls(declared.name).at(loop.body.method, loop.node.line, [change])

    def message(self) -> str:
        return f"`{self.field}` is a synchronized wrapper, and is iterated here without `synchronized ({self.field})`"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            class Jobs {
                private final List<Runnable> jobs = Collections.synchronizedList(new ArrayList<>());
                public void add(Runnable job) { jobs.add(job); }
                public void cancel(Runnable job) { jobs.remove(job); }
                public void runAll() { for (Runnable job : jobs) job.run(); } // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.*;
            class Plugins {
                private static final List<String> names = Collections.synchronizedList(new ArrayList<>());
                private synchronized void loadOnce() { if (names.isEmpty()) names.add("core"); }
                public void show() {
                    loadOnce();
                    for (String name : names) System.out.println(name);
                }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.*;
            class Jobs {
                private final List<Runnable> jobs = Collections.synchronizedList(new ArrayList<>());
                public void add(Runnable job) { jobs.add(job); }
                public void cancel(Runnable job) { jobs.remove(job); }
                public void runAll() { for (Runnable job : new ArrayList<>(jobs)) job.run(); }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.*;
            class Transaction {
                private final List<Runnable> steps = Collections.synchronizedList(new ArrayList<>());
                public void add(Runnable step) { steps.add(step); }
                public void commit() { for (Runnable step : steps) step.run(); }
            }
            """,
        ),
    )


def _is_shared(accesses: FieldAccesses, declared: FieldDeclaration) -> bool:
    """Returns whether anything but the wrapper shows that several threads use a collection at once."""
    users = [each.user for each in accesses.shared(declared)]
    others = [each for each in accesses.classes[declared.owner].fields if not each.is_static]
    return (
        declared.is_static
        or any(isinstance(each, ast.Synchronized) for each in users)
        or any(isinstance(each, ast.Call) and each.name.startswith("remove") for each in users)
        or any(each.is_volatile or accesses.lists.has_type("made_for_threads", each.type) for each in others)
    )


def _is_filled_first(unit: Unit, loop: Access, changes: list[Access]) -> bool:
    """Returns whether only private methods change the collection, and the loop's method runs them all before it."""
    calls = (call for call in loop.body.nodes.of(ast.Call) if call.line < loop.node.line)
    earlier = field_uses(unit).reached_from(filter(None, map(field_accesses(unit).paths.callee, calls)))
    return all(each.body.method.visibility == "private" and each.body.method in earlier for each in changes)


def _uses_an_iterator(access: Access) -> bool:
    """Returns whether an access walks the collection itself. `forEach` and `toArray` take the wrapper's lock."""
    is_call = isinstance(access.user, ast.Call) and access.user.name.endswith(("terator", "stream", "Stream"))
    return access.use is Use.ITERATE and (is_call or isinstance(access.user, ast.ForEach))
