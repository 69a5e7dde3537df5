from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.field_accesses import FieldAccesses, Use, field_accesses
from extractor.bodies.held_locks import Body, Held
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.unit import FieldDeclaration, Method, Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class GuardedByIgnored(HazardRule, frozen=True):
    """The field's `@GuardedBy` or `GUARDED_BY` names a lock, and the field is used here without it. A call of
    a method with `@GuardedBy` or `REQUIRES` counts too.

    Take the lock, or annotate the method if its callers hold it. The rule leaves out constructors and destructors, and
    methods with `@SuppressWarnings` or `NO_THREAD_SAFETY_ANALYSIS`.
    """

    name = "guarded-by-ignored"
    title = "A field is used without the lock that its annotation names"
    confidence = 0.8

    field: str  # or the method
    lock: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        reported = set()
        for member, lock, body, node, held in (*_field_uses(unit), *_calls(unit)):
            if (member, body.method) not in reported and _lacks(field_accesses(unit), lock, body, held):
                reported.add((member, body.method))
                annotation = Place(member.file, member.line, "the annotation names the lock")
                yield cls(member.name, str(lock)).at(body.method, node.line, [annotation])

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
              void halve() {
                other::Scope lock(this);
                balance_ /= 2;
              }
             private:
              std::mutex mutex_;
              long balance_ GUARDED_BY(mutex_);
            };
            """,
        ),
    )


class _Use(NamedTuple):
    """A use of an annotated field, or a call of an annotated method."""

    member: FieldDeclaration | Method
    lock: AccessPath
    body: Body
    node: ast.Node
    held: Held


def _field_uses(unit: Unit) -> Iterator[_Use]:
    for declared in (each for each in unit.fields if each.guarded_by):
        accesses = field_accesses(unit)
        lock = accesses.locks.operations.lock_of(declared.guarded_by)[0]
        is_readable = declared.is_volatile or accesses.lists.has_type("thread_safe", declared.type)
        for access in accesses.shared(declared):
            is_lock = access.use is Use.ADDRESS or isinstance(access.user, ast.Synchronized)
            if not is_lock and not (is_readable and not access.use.is_write and access.use is not Use.CHANGE):
                yield _Use(declared, lock, access.body, access.node, accesses.held(access))


def _calls(unit: Unit) -> Iterator[_Use]:
    for method in (each for each in unit.methods if each.requires and each.body):
        accesses = field_accesses(unit)
        for body, call in accesses.locks.body_of[method].callers:
            if isinstance(call.receiver, ast.This | None) and not accesses.is_setup(body):
                lock = accesses.locks.in_caller(accesses.locks.operations.lock_of(method.requires[0])[0], call)
                yield _Use(method, lock, body, call, accesses.locks.at(body, call))


def _lacks(accesses: FieldAccesses, lock: AccessPath, body: Body, held: Held) -> bool:
    """Returns whether code that is not exempt from checking can run without a lock."""
    is_exempt = any(accesses.lists.has_name("unchecked", name) for name in body.method.annotations)
    if lock == UNNAMED or is_exempt or not body.method.is_complete or held.possibly:
        return False
    # A C++ object that can itself be locked passes that on to its mutex.
    is_held = _last_name(lock) in map(_last_name, held.surely) or (
        not accesses.is_java and AccessPath(lock.root) in held.surely
    )
    return not is_held and _is_understood(accesses, lock) and accesses.can_run_unlocked(body, lock)


@lru_cache(maxsize=16)
def _is_understood(accesses: FieldAccesses, lock: AccessPath) -> bool:
    """Returns whether taking a lock would be seen. It would not be with a semaphore, or a text such as "UI thread"."""
    locks = accesses.locks
    taken = (each.lock for body in locks.bodies for _, each in locks.acquisitions(body))
    if not lock.members or _last_name(lock) in map(_last_name, taken):
        return True
    declared = accesses.paths.field_of(lock)
    return declared is not None and not accesses.shared(declared)


def _last_name(lock: AccessPath) -> str:
    """An annotation's lock may be bound less exactly than the code's, so only the last names are compared."""
    return str(lock).split(".")[-1]
