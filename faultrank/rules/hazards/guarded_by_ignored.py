from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import Use, field_accesses
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class GuardedByIgnored(HazardRule, frozen=True):
    """The field's `@GuardedBy` or `GUARDED_BY` names a lock, and the field is used here without it.

    Take the lock, or annotate the method if its callers hold it. The rule leaves out constructors and destructors, and
    methods with `@SuppressWarnings` or `NO_THREAD_SAFETY_ANALYSIS`.
    """

    name = "guarded-by-ignored"
    title = "A field is used without the lock that its annotation names"
    confidence = 0.8

    field: str
    lock: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for declared in unit.fields:
            if declared.guarded_by is None:
                continue
            accesses = field_accesses(unit)
            lock = accesses.locks.operations.lock_of(declared.guarded_by)[0]
            reported = set()
            for access in accesses.shared(declared) if lock != UNNAMED else ():
                method, held = access.body.method, accesses.held(access)
                is_exempt = any(accesses.lists.has_name("unchecked", name) for name in method.annotations)
                is_lock = access.use is Use.ADDRESS or isinstance(access.user, ast.Synchronized)
                is_readable = declared.is_volatile or accesses.lists.has_type("thread_safe", declared.type)
                is_safe = is_lock or (is_readable and not access.use.is_write and access.use is not Use.CHANGE)
                if is_exempt or is_safe or method in reported or not method.is_complete or held.possibly:
                    continue
                # An annotation's lock may be bound less exactly than the code's, so only the last names are compared.
                is_held = any(str(each).split(".")[-1] == str(lock).split(".")[-1] for each in held.surely)
                if not is_held and accesses.can_run_unlocked(access.body, lock):
                    reported.add(method)
                    annotation = Place(declared.file, declared.line, "the annotation names the lock")
                    yield cls(declared.name, str(lock)).at(method, access.node.line, [annotation])

    def message(self) -> str:
        return f"`{self.field}` is declared as guarded by `{self.lock}`, which is not held here"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import javax.annotation.concurrent.GuardedBy;
            class Account {
                private final Object lock = new Object();
                @GuardedBy("lock") private long balance;
                public synchronized void add(long amount) { balance += amount; } // reported
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #define GUARDED_BY(lock)
            class Account {
             public:
              void add(long amount) { balance_ += amount; } // reported
             private:
              std::mutex mutex_;
              long balance_ GUARDED_BY(mutex_);
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import javax.annotation.concurrent.GuardedBy;
            class Account {
                private final Object lock = new Object();
                @GuardedBy("lock") private long balance;
                public void add(long amount) { synchronized (lock) { balance += amount; } }
                @GuardedBy("lock") void empty() { balance = 0; }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #define GUARDED_BY(lock)
            class Account {
             public:
              void add(long amount) { std::lock_guard<std::mutex> hold(mutex_); balance_ += amount; }
              void empty() {
                other::Scope hold(&mutex_);
                balance_ = 0;
              }
             private:
              std::mutex mutex_;
              long balance_ GUARDED_BY(mutex_);
            };
            """,
        ),
    )
