"""Infers which lock guards a field, from the locks that are held where the field is used."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses
from extractor.bodies.held_locks import Body, Held
from extractor.bodies.unit import FieldDeclaration, Unit

# A collection or a smart pointer is corrupted by a race. A plain value is only stale, or loses an update.
Content = Literal["collection", "smart pointer", "value"]


class Guard(NamedTuple):
    """A field, the lock that seems to protect it, and the field's accesses grouped by whether they hold that lock."""

    field: FieldDeclaration
    content: Content
    lock: AccessPath  # the one that most uses hold
    locked: list[Access]
    unlocked: list[Access]  # those that hold no lock at all
    otherwise_locked: list[Access]  # those that hold only locks that have nothing to do with the field

    @property
    def share(self) -> float:
        """The fraction of the methods and lambdas that use the field which hold its lock when they do.

        An access without the lock is ignored if it only asks for a size.
        """
        others = {each.body for each in (*self.unlocked, *self.otherwise_locked) if each.use is not Use.COUNT}
        locked = {each.body for each in self.locked}
        return len(locked) / (len(locked) + len(others))

    def changes(self, access: Access) -> bool:
        """Returns whether an access changes what the lock guards."""
        return _changes(self.content, access)


@lru_cache(maxsize=1)
def inferred_guards(unit: Unit) -> list[Guard]:
    """Returns a Guard, the lock that most accesses hold, for each field that is changed under some lock.

    Only accesses that could race are counted.
    """
    accesses = field_accesses(unit)
    if not accesses.has_locks:
        return []
    return [guard for declared in accesses.of if (guard := _infer(unit, accesses, declared))]


def _infer(unit: Unit, accesses: FieldAccesses, declared: FieldDeclaration) -> Guard | None:
    content = _content(unit, accesses, declared)
    if content is None:
        return None
    uses = [each for each in accesses.shared(declared) if _can_race(unit, content, each)]
    if not any(_changes(content, each) for each in uses):
        return None
    held = {each: accesses.held(each) for each in uses}
    votes = Counter(lock for each in uses for lock in held[each].surely if not isinstance(lock.root, ast.Variable))
    changes = [each for each in uses if _changes(content, each)]
    of_changes = {lock for each in changes for lock in held[each].surely}
    of_changes.update(
        lock for body in {each.body for each in changes} for lock in _held_by_most_callers(accesses, body)
    )
    candidates = [lock for lock in votes if lock in of_changes]
    if not candidates:
        return None
    lock = max(candidates, key=votes.__getitem__)
    locked = [each for each in uses if lock in held[each].surely]
    # Where the changes hold two locks, a reader needs only one of them.
    related = {other for each in locked if _changes(content, each) for other in held[each].locks}
    others = [each for each in uses if lock.is_exact and _holds_only_others(held[each], related | {lock})]
    unlocked = [each for each in uses if held[each].is_empty and each.body.method.is_complete]
    return Guard(declared, content, lock, locked, unlocked, others)


def _held_by_most_callers(accesses: FieldAccesses, body: Body) -> list[AccessPath]:
    """Returns the locks under which a private helper is mostly called, even if one caller forgets them."""
    locks = accesses.locks
    callers = body.callers if locks.is_only_called_here(body.method) else []
    counts = Counter(locks.in_callee(lock, call) for caller, call in callers for lock in locks.at(caller, call).surely)
    return [lock for lock, count in counts.items() if count > len(callers) / 2]


def _holds_only_others(held: Held, related: set[AccessPath]) -> bool:
    """Returns whether some lock is held, and none that is held could be one of the related locks by another name."""
    is_distinct = all(lock.is_exact and not isinstance(lock.root, ast.Variable) for lock in held.locks)
    return not held.is_empty and is_distinct and related.isdisjoint(held.locks)


def _content(unit: Unit, accesses: FieldAccesses, declared: FieldDeclaration) -> Content | None:
    if declared.is_thread_local or declared.is_volatile:
        return None
    if accesses.is_plain_collection(declared):
        return "collection"
    if declared.is_final or (unit.language == "cpp" and accesses.lists.has_type("thread_safe", declared.type)):
        return None
    return "smart pointer" if accesses.lists.has_name("smart_pointer", declared.type.name) else "value"


def _changes(content: Content, access: Access) -> bool:
    if content == "smart pointer":
        is_reset = isinstance(access.user, ast.Call) and access.user.name in ("reset", "swap")
        return access.use.is_write or is_reset or access.use is Use.ADDRESS  # as in `open(name, &file_)`
    return access.use.is_write or (content == "collection" and access.use is Use.CHANGE)


def _can_race(unit: Unit, content: Content, access: Access) -> bool:
    if (access.use is Use.ADDRESS and content != "smart pointer") or isinstance(access.user, ast.Synchronized):
        return False
    # In Java, to read the reference to a collection is not yet to use the collection.
    return not (unit.language == "java" and content == "collection" and access.use is Use.READ)
