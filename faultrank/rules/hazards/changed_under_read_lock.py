from collections.abc import Iterator

from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses
from extractor.bodies.guards import Guard, inferred_guards
from extractor.bodies.unit import Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class ChangedUnderReadLock(HazardRule, frozen=True):
    """A collection or a counter is changed while only the read side of a read-write lock is held. Many threads can hold
    that side at once, so they can corrupt the collection or lose an update.

    Take the write lock, or use a concurrent collection or an atomic.
    """

    name = "changed-under-read-lock"
    title = "A field is changed under a read lock"
    confidence = 0.85

    field: str
    lock: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        for guard in inferred_guards(unit):
            changes = (each for each in reversed(guard.locked) if _is_shared_change(accesses, guard, each))
            for method, change in {each.body.method: each for each in changes}.items():
                yield cls(guard.field.name, str(guard.lock)).at(method, change.node.line)

    def message(self) -> str:
        return f"`{self.field}` is changed here under the read side of `{self.lock}`, which other threads can hold too"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            import java.util.concurrent.locks.*;
            class Names {
                private final ReadWriteLock lock = new ReentrantReadWriteLock();
                private final Set<String> names = new HashSet<>();
                public void drop(String name) {
                    lock.readLock().lock();
                    try { names.remove(name); } finally { lock.readLock().unlock(); } // reported
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <set>
            #include <shared_mutex>
            class Ids {
              std::shared_mutex mutex_;
              std::set<int> ids_;
             public:
              void drop(int id) { std::shared_lock<std::shared_mutex> hold(mutex_); ids_.erase(id); } // reported
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.*;
            import java.util.concurrent.locks.*;
            class Names {
                private final ReadWriteLock lock = new ReentrantReadWriteLock();
                private final Set<String> names = new HashSet<>();
                public void drop(String name) {
                    lock.readLock().lock();
                    try { synchronized (names) { names.remove(name); } } finally { lock.readLock().unlock(); }
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <set>
            #include <shared_mutex>
            class Ids {
              std::shared_mutex mutex_;
              std::set<int> ids_;
             public:
              bool has(int id) { std::shared_lock<std::shared_mutex> hold(mutex_); return ids_.count(id); }
              void drop(int id) { std::unique_lock<std::shared_mutex> hold(mutex_); ids_.erase(id); }
            };
            """,
        ),
    )


def _is_shared_change(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    if access.use not in (Use.CHANGE, Use.UPDATE) or not guard.changes(access) or accesses.sets_one_element(access):
        return False
    held = accesses.held(access)
    is_only_read_lock = not held.possibly and all(hold.is_shared for hold in held.surely.values())
    return is_only_read_lock and access.body.method.is_complete and not accesses.is_startup(access.body)
