"""Tells an access that should hold its field's lock from one that does without it by design."""

import re

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import Access, FieldAccesses, Use
from extractor.bodies.guards import Guard
from extractor.bodies.lock_operations import Effect


def needs_lock(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether a field access made without the field's usual lock should have taken it.

    It should if another thread can use the field at the same time, and the code could name the lock.
    """
    return (
        _is_exposed(accesses, guard, access)
        and _can_name_lock(accesses, guard, access)
        and _changes_in_use(accesses, guard, access)
        and not _guards_something_else(accesses, guard)
        and not _has_borrowed_lock(accesses, guard)
        and not _lets_callers_lock(accesses, guard)
        and not _has_locking_twin(guard, access)
        and not _is_on_event_thread(accesses, guard, access)
        and not _has_sole_use(accesses, guard, access)
        and not _is_handed_to_locker(accesses, guard, access)
        and not _is_passed_with_lock(accesses, guard, access)
        and not _is_only_named(accesses, guard, access)
        and not _may_lock_itself(accesses, guard, access)
    )


def _is_exposed(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether an access is in ordinary code that other threads can run beside."""
    method = access.body.method
    if not method.is_complete or accesses.lists.has_name("diagnostic", method.name) or accesses.is_startup(access.body):
        return False
    if any(accesses.lists.has_name("not_for_threads", name) for name in method.annotations):
        return False
    if isinstance(access.user, ast.Call) and access.user.name == "reserve":
        return False  # room is made before a collection is put to use
    for node in accesses.ancestors(access.body, access.node):
        name = node.name if isinstance(node, ast.Call) else node.operator if isinstance(node, ast.Operation) else ""
        if accesses.lists.has_name("assertion", name):
            return False
    return accesses.can_run_unlocked(access.body, guard.lock)


def _can_name_lock(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether the lock is the accessing code's to take. That of an owning object is held by the callers."""
    if guard.lock.root is None:
        if not accesses.is_java and guard.content == "value" and access.node.receiver:
            return False  # a static mutex is there for static data, and only happens to cover one object's value
        return access.node.receiver is None or isinstance(access.node.receiver, ast.This)
    if guard.lock.root == guard.field.owner:
        is_handed_in = access.holder and isinstance(access.holder.root, ast.Variable)
        return not is_handed_in or guard.share > 1 / 2
    if access.holder and not isinstance(access.holder.root, str):
        return False
    owner = accesses.classes.get(access.body.method.owner)
    return owner is not None and guard.lock.root in (owner.key, owner.outer if owner.is_anonymous else "")


def _guards_something_else(accesses: FieldAccesses, guard: Guard) -> bool:
    """Returns whether the lock is a collaborator, such as a connection, and is taken to talk to that."""
    lock = accesses.paths.fields.get(guard.lock.members[-1]) if guard.lock.members else None
    if lock is None or accesses.lists.has_type("thread_safe", lock.type) or "lock" in lock.name.lower():
        return False
    if lock is guard.field:
        return guard.content == "value"
    is_given = not any(isinstance(each, ast.New) for each in accesses.values(lock))
    return is_given and lock.type.is_in_tree and guard.share < 3 / 4


def _has_borrowed_lock(accesses: FieldAccesses, guard: Guard) -> bool:
    """Returns whether a C++ class reaches its mutex through a pointer, a handle or a base class.

    Such a mutex is mostly shared with the callers, who hold it, or is one of a library whose threads take turns.
    """
    if accesses.is_java or not guard.field.owner or not guard.lock.members:
        return False
    lock = accesses.paths.fields.get(guard.lock.members[-1])
    if lock is None:
        return len(guard.lock.members) == 1
    return lock.type.storage != "value" and not any(isinstance(each, ast.New) for each in accesses.values(lock))


def _lets_callers_lock(accesses: FieldAccesses, guard: Guard) -> bool:
    """Returns whether a C++ class has a public method such as `Lock`, which only takes the lock for its caller."""
    owner = None if accesses.is_java else accesses.classes.get(guard.field.owner)
    for method in owner.methods if owner else ():
        match method.body.statements if method.body and method.visibility == "public" else ():
            case [ast.Call() as call]:
                operations = accesses.locks.operations.at.get(call, ())
                if any(each.effect is Effect.LOCK and each.lock == guard.lock for each in operations):
                    return True
    return False


def _has_locking_twin(guard: Guard, access: Access) -> bool:
    """Returns whether a method such as `add` has a twin such as `addWithLock`, and so takes no lock on purpose."""
    twin = re.compile(re.escape(access.body.method.name) + "_?(with_?)?(lock|locked|safe)", re.IGNORECASE)
    return any(twin.fullmatch(each.body.method.name) for each in guard.locked)


def _is_on_event_thread(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether a class of a user interface reads its field with no lock, as the event thread also writes it."""
    owner = accesses.classes.get(access.body.method.owner)
    return owner is not None and not guard.changes(access) and accesses.lists.has_type("user_interface", owner.type)


def _changes_in_use(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether the lock is seen to guard the field while its object is in use, and not only at its two ends."""
    in_use = [
        each
        for each in guard.locked
        if not accesses.is_startup(each.body) and not accesses.lists.has_name("teardown", each.body.method.name)
    ]
    if guard.content == "value":
        return any(map(guard.changes, in_use)) or (guard.field.type.name == "boolean" and not guard.changes(access))
    if guard.changes(access) or not in_use:
        return bool(in_use)
    changes = [each for each in (*in_use, *guard.unlocked) if guard.changes(each)]
    if all(each.body is access.body and _replaces_all(each) for each in changes):
        return False  # the only writer needs no lock to read
    return not all(map(accesses.sets_one_element, changes))


def _replaces_all(access: Access) -> bool:
    return access.use is Use.WRITE or (isinstance(access.user, ast.Call) and access.user.name == "swap")


def _has_sole_use(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether the body has shut other threads out: it joined them, or set a flag that the others test."""
    body, line = access.body, access.node.line
    calls = [each for each in body.nodes.of(ast.Call) if each.line <= line + 1]
    if any(accesses.lists.has_call("joins", each) for each in calls):
        return True
    stores = [(each, each.receiver, each.arguments[0]) for each in calls if each.name == "store" and each.arguments]
    assignments = [(each, each.target, each.value) for each in body.nodes.of(ast.Assign) if each.line < line]
    users = {each.body for each in guard.locked} - {body}
    for node, target, value in (*stores, *assignments):
        flag = accesses.declaration(target) if isinstance(value, ast.Constant) and value.text == "true" else None
        if flag and guard.lock in accesses.locks.at(body, node).surely:
            return any(each.body in users for each in accesses.of[flag])
    return False


def _is_handed_to_locker(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether the field is passed to a method of another object, which has the lock and so can take it."""
    call = access.user
    if not isinstance(call, ast.Call) or access.use is not Use.READ or isinstance(call.receiver, ast.This):
        return False
    return accesses.paths.of(call.receiver) == guard.lock._replace(members=guard.lock.members[:-1])


def _is_passed_with_lock(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether C++ code passes the field to a function together with its lock, which that can then take."""
    if accesses.is_java or not isinstance(access.user, ast.Call):
        return False
    given = (node for each in access.user.arguments for node in ast.walk(each) if isinstance(node, ast.Field))
    return any(accesses.paths.of(node) == guard.lock for node in given)


def _is_only_named(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether C++ code only binds a reference to the field, in a body that goes on to take the lock."""
    user, body = access.user, access.body
    if isinstance(user, ast.Declare):
        is_bound = user.variable.type.storage == "reference"
    elif isinstance(user, ast.Call) and access.use is Use.READ and (callee := accesses.locks.callee(user)):
        body, pairs = callee, zip(user.arguments, callee.method.parameters, strict=False)
        is_bound = any(given is access.node and each.type.storage == "reference" for given, each in pairs)
    else:
        return False
    return is_bound and any(each.lock == guard.lock for _, each in accesses.locks.acquisitions(body))


def _may_lock_itself(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether an access calls a method that only a project's own C++ container has, which may be safe."""
    call, lists = access.user, accesses.lists
    if accesses.is_java or guard.content != "collection" or lists.has_name("plain_collection", guard.field.type.name):
        return False
    if not isinstance(call, ast.Call) or access.use is not Use.CALL:
        return False
    return not any(lists.has_name(each, call.name) for each in ("gives_iterator", "gives_element"))
