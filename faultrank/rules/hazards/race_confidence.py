"""Judges how likely a use of a field without its lock is to be a race, for the rule `unguarded-field`."""

from extractor.bodies import syntax as ast
from extractor.bodies.conditions import direct_tests_of, nodes_after
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, first_in_each_body, is_null
from extractor.bodies.guards import Guard
from extractor.bodies.lock_needs import needs_lock
from extractor.bodies.unit import Unit


def race_confidence(unit: Unit, accesses: FieldAccesses, guard: Guard, access: Access) -> float:
    """Returns how likely an access without the guard's lock is to be a race, or 0 if it should not be reported."""
    if not needs_lock(accesses, guard, access):
        return 0
    share, is_change = guard.share, guard.changes(access)
    if unit.language == "cpp" and _is_likely_by_design(accesses, guard, access):
        return 0
    if {each.body for each in guard.locked} == {access.body} and len(guard.unlocked) > 3 * len(guard.locked):
        return 0  # the one stretch under the lock is there for another field
    if access in guard.otherwise_locked:
        is_wrong_lock = guard.content == "collection" and access.use in (Use.CHANGE, Use.ITERATE) and share >= 1 / 2
        return 0.55 if is_wrong_lock and accesses.paths.of(access.node) not in accesses.held(access).locks else 0
    if guard.content != "value":
        is_harmless = _is_harmless_look(unit, accesses, guard, access) or _only_passes_reference(unit, access)
        if is_harmless or _is_created_once(accesses, guard) or share < _least_share(unit, guard):
            return 0
        return round(0.45 + 0.3 * share + 0.1 * is_change, 2)
    if access.node.receiver and not (access.holder and isinstance(access.holder.root, str)):
        return 0  # the object was handed to this method, which may be its only owner for now
    if (
        unit.language == "java"
        and access.use is Use.WRITE
        and accesses.lists.has_name("sets_up", access.body.method.name)
    ):
        return 0  # a setter mostly runs while the object is being configured
    if is_change:
        is_counter = access.use is Use.UPDATE and any(each.use is Use.UPDATE for each in guard.locked)
        least = 1 / 2 if is_counter else 2 / 3
        return round(0.35 + 0.3 * share + 0.1 * (access.use is Use.UPDATE), 2) if share >= least else 0
    is_meant = any(accesses.lists.has_name(each, access.body.method.name) for each in ("teardown", "may_be_stale"))
    return 0.6 if share >= 1 / 2 and not is_meant and _is_harmful_read(unit, guard, access) else 0


def _is_likely_by_design(accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether a C++ access has a form that mostly relies on another lock, or on no other thread running yet."""
    if not guard.changes(access):
        return access in guard.otherwise_locked
    body = access.body
    if guard.content == "value" and access.use is not Use.UPDATE:
        return True  # it mostly resets a flag before the work is handed to another thread
    if accesses.lists.has_name("teardown", body.method.name):
        return True
    if any(guard.changes(each) and each.body.method is not body.method for each in guard.unlocked):
        return True
    # A helper that no caller locks for belongs to a phase with one thread, such as loading or recovery.
    is_helper = body.method.visibility == "private" and body.callers and not body.parent
    return bool(is_helper) and access in guard.unlocked and all(accesses.locks.at(*by).is_empty for by in body.callers)


def _least_share(unit: Unit, guard: Guard) -> float:
    """Returns the share of a collection's or a smart pointer's users that must hold the lock for it to be the rule."""
    if any(map(guard.changes, guard.unlocked)):
        # In C++, changes with no lock are mostly made by the one thread that owns the field, or under a caller's lock.
        first, *others = {each.body for each in guard.unlocked}
        is_only_exception = not others and (first.method.visibility != "private" or first.timing == "later")
        return 1 / 2 if unit.language == "java" else 2 / 3 if is_only_exception else 0.7
    if guard.content == "smart pointer":
        return 1 / 2
    # A C++ collection that only one private helper changes is mostly filled before its readers start.
    writers = {each.body.method for each in guard.locked if guard.changes(each)}
    if unit.language == "java":
        return 1 / 3
    return 2 / 3 if len(writers) == 1 and writers.pop().visibility != "public" else 1 / 2


def _is_created_once(accesses: FieldAccesses, guard: Guard) -> bool:
    """Returns whether a smart pointer's only change fills it, under the lock, after a test that it is still empty."""
    changes = [each for each in (*guard.locked, *guard.unlocked, *guard.otherwise_locked) if guard.changes(each)]
    if guard.content != "smart pointer" or len(changes) != 1:
        return False
    body = changes[0].body
    reads = first_in_each_body(each for each in guard.locked if each.body is body)
    tests = (test for each in reads for test in direct_tests_of(accesses, body, each.node))
    return any(changes[0].node in nodes_after(accesses, body, test, is_set=False) for test in tests)


def _is_harmless_look(unit: Unit, accesses: FieldAccesses, guard: Guard, access: Access) -> bool:
    """Returns whether an access only asks for a collection's size or tests a smart pointer, and may well be stale."""
    if access.use is Use.COUNT:
        # In C++ it is undefined behaviour, and a method that gives the answer to any caller cannot have meant that.
        is_answer = len(access.body.block.statements) <= 2 and access.body.method.visibility == "public"
        is_only_work = all(each is access.user for each in access.body.nodes.of(ast.Call))
        return unit.language == "java" or not (is_answer and is_only_work and guard.share >= 2 / 3)
    if guard.content != "smart pointer" or guard.changes(access):
        return False
    is_test = any(direct_tests_of(accesses, access.body, access.node))
    return is_test or _is_quick_test(guard, access)


def _only_passes_reference(unit: Unit, access: Access) -> bool:
    """Returns whether an access hands a collection on without looking into it, so that its user must lock."""
    method = access.body.method
    if unit.language == "java":
        if access.use is Use.RETURN:  # a view such as `keySet()` is only there to be looked into
            return isinstance(access.user, ast.Return) and access.user.value is access.node
        return access.use is Use.WRITE or (method.name == "iterator" and access.use is Use.ITERATE)
    call = access.user.name if isinstance(access.user, ast.Call) else ""
    return (
        (access.use is Use.RETURN and method.result.storage == "reference")
        or call in ("end", "cend", "rend", "crend")  # it leads to no element
        or (call.endswith("begin") and method.name.lower().endswith("begin"))
    )


def _is_quick_test(guard: Guard, access: Access) -> bool:
    """Returns whether the same body or a helper of it uses the field under the lock, as after a test to save time."""
    bodies = {each.body for each in guard.locked}
    return access.body in bodies or any(caller is access.body for each in bodies for caller, _ in each.callers)


def _is_harmful_read(unit: Unit, guard: Guard, access: Access) -> bool:
    """Returns whether reading a plain value matters. Most such reads only give a stale figure, and are meant to."""
    if any(map(guard.changes, guard.unlocked)) or _is_quick_test(guard, access):
        return False
    is_read_under_lock = any(not guard.changes(each) for each in guard.locked)
    written = {
        each: each.user.value for each in guard.locked if isinstance(each.user, ast.Assign) and each.use.is_write
    }
    if unit.language == "java" and guard.field.type.storage == "array":  # copied on write, but not volatile
        is_replaced = len({each.body for each, value in written.items() if not is_null(value)}) > 1
        return is_replaced and access.use in (Use.RETURN, Use.ITERATE) and access.body.method.visibility == "public"
    if unit.language == "java":
        # A flag that is set to `true` or `false` is a state that changes. One that is computed is mostly set just once.
        is_state = guard.field.type.name == "boolean" and all(
            isinstance(each, ast.Constant) for each in written.values()
        )
        return is_state and len(guard.unlocked) == 1 and is_read_under_lock and access.use is Use.RETURN
    # In C++ any race is undefined behaviour. A public method that changes the value shows that it is not set just once.
    has_public_writer = any(guard.changes(each) and each.body.method.visibility == "public" for each in guard.locked)
    is_plain = isinstance(access.user, ast.Return | ast.Assign) and guard.field.type.storage == "value"
    is_first = access is guard.unlocked[0]
    return is_plain and is_first and has_public_writer and access.body.method.visibility == "public"
