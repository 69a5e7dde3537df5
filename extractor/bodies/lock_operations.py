"""Recognises the calls and declarations that take or release a lock, and finds which lock they mean."""

from __future__ import annotations

from enum import Enum, auto
from functools import lru_cache
from typing import Final, NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, Member, access_paths
from extractor.bodies.library import Library, library
from extractor.bodies.node_index import node_index
from extractor.bodies.unit import Unit

UNNAMED: Final = AccessPath(None, (Member("", "a lock()"),))  # stands for any lock that has no access path
_VIEWS = {"readLock()": True, "writeLock()": False}  # of a read-write lock, and whether each is shared


class Effect(Enum):
    """What an operation does with its lock."""

    LOCK = auto()
    TRY_LOCK = auto()
    UNLOCK = auto()
    ASSERT_HELD = auto()
    TEST_HELD = auto()  # `Thread.holdsLock`
    DEFER = auto()  # a guard is built, but does not lock yet


class LockOperation(NamedTuple):
    """One operation on one lock. Both sides of a read-write lock have the same path."""

    effect: Effect
    lock: AccessPath
    is_shared: bool = False
    guard: ast.Variable | None = None  # the guard object through which it is done


_METHODS = {
    "lock_method": Effect.LOCK,
    "shared_lock_method": Effect.LOCK,
    "try_lock_method": Effect.TRY_LOCK,
    "unlock_method": Effect.UNLOCK,
    "assert_held": Effect.ASSERT_HELD,
    "is_held": Effect.TEST_HELD,
}

_WRAPPERS = {"try_lock_wrapper": Effect.TRY_LOCK, "unlock_wrapper": Effect.UNLOCK, "lock_wrapper": Effect.LOCK}
_VAGUE_METHODS = {"acquire_method": Effect.LOCK, "release_method": Effect.UNLOCK}


class LockOperations:
    """Finds the calls and declarations that take or release a lock, in a Java file or a C++ header and its sources."""

    def __init__(self, unit: Unit) -> None:
        self._unit, self._paths, self._lists = unit, access_paths(unit), library("held_locks", unit.language)
        self._guards: dict[ast.Variable, list[LockOperation]] = {}
        self._views: dict[AccessPath, AccessPath] = {}  # fields such as `readLock = lock.readLock()`
        for member, declared in self._paths.fields.items():
            self._note_view(AccessPath(None if declared.is_static else declared.owner, (member,)), declared.value)
        self.at: dict[ast.Node, list[LockOperation]] = {}  # by Call, Declare or Synchronized
        index = node_index(unit)
        for assignment in index.of(ast.Assign):
            if isinstance(assignment.target, ast.Field) and isinstance(assignment.value, ast.Call):
                self._note_view(self._paths.of(assignment.target), assignment.value)
        for attempt in index.of(ast.Try):
            self._note_resources(attempt)
        # Declarations come first, as a call may be of a guard.
        declarations = index.of(ast.Declare) if unit.language == "cpp" else []
        for node in (*declarations, *index.of(ast.Synchronized), *index.of(ast.Call)):
            if node not in self.at and (found := self._operations(node)):
                self.at[node] = found

    def lock_of(self, node: ast.Node | None) -> tuple[AccessPath, bool]:
        """Returns the lock that an expression names, and whether it is the shared side of a read-write lock.

        An expression with no access path gives UNNAMED.
        """
        path = self._paths.of(node) or UNNAMED
        path = self._views.get(path, path)
        if path.members and path.members[-1].name in _VIEWS:
            return AccessPath(path.root, path.members[:-1]), _VIEWS[path.members[-1].name]
        return path, False

    def is_guard_type(self, type_: ast.Type) -> bool:
        """Returns whether a C++ type is known to hold a lock for as long as it lives."""
        return type_.name in self._unit.guard_classes or self._lists.has_type("guard", type_)

    def through_guard(self, operation: LockOperation) -> list[LockOperation]:
        """Translates an operation on a guard variable, such as a `unique_lock`, into operations on its mutexes.

        Any other operation is returned unchanged, in a list of one.
        """
        root = operation.lock.root
        if isinstance(root, ast.Variable) and root in self._guards:
            return [each._replace(effect=operation.effect) for each in self._guards[root]]
        return [operation]

    def _note_view(self, field: AccessPath | None, value: ast.Expression | None) -> None:
        if field and isinstance(value, ast.Call) and f"{value.name}()" in _VIEWS and (view := self._paths.of(value)):
            self._views[field] = view

    def _note_resources(self, node: ast.Try) -> None:
        """Notes Java's form of a guard: `try (var held = lock.acquire())` or `try (var held = new Guard(lock))`."""
        for resource in node.resources:
            if isinstance(resource, ast.Declare) and isinstance(call := resource.value, ast.Call):
                names = (call.name, _simple_name(resource.variable.type.name))
                if any(self._lists.has_name("lock_word", name) for name in names):
                    lock, is_shared = self.lock_of(call.receiver)
                    self.at[resource] = [LockOperation(Effect.LOCK, lock, is_shared, resource.variable)]
                    self.at[call] = []
            elif isinstance(resource, ast.Declare) and isinstance(resource.value, ast.New):
                for given in filter(self._looks_like_lock, resource.value.arguments[:1]):
                    lock = self.lock_of(given)[0]
                    # The guard's code is not read, so the lock is only possibly held.
                    self.at[resource] = [LockOperation(Effect.TRY_LOCK, lock, guard=resource.variable)]

    def _operations(self, node: ast.Node) -> list[LockOperation]:
        if isinstance(node, ast.Call):
            return self._of_method(node) if node.receiver else self._of_function(node)
        if isinstance(node, ast.Synchronized):
            return [LockOperation(Effect.LOCK, self._paths.of(node.lock) or UNNAMED)]
        if isinstance(node, ast.Declare) and self._unit.language == "cpp" and (found := self._of_guard(node)):
            self._guards[node.variable] = found
            return found
        return []

    def _of_method(self, call: ast.Call) -> list[LockOperation]:
        effect = _effect_of_method(self._lists, call.name)
        if isinstance(call.receiver, ast.Local) and call.receiver.variable in self._guards:
            return [each._replace(effect=effect) for each in self._guards[call.receiver.variable] if effect]
        if not effect and self._unit.language == "cpp" and call.receiver and self._is_lock_field(call.receiver):
            effect = next(
                (each for name, each in _VAGUE_METHODS.items() if self._lists.has_name(name, call.name)), None
            )
        if not effect:
            return []
        is_other_api = call.owner.name.endswith(("weak_ptr", "Channel")) or (call.arguments and effect is Effect.LOCK)
        callee = self._paths.callee(call)
        if is_other_api or (callee and callee.body and isinstance(call.receiver, ast.This)):
            return []
        if effect is Effect.TRY_LOCK and self._is_asserted_to_fail(call):
            effect = Effect.ASSERT_HELD
        lock, is_shared = self.lock_of(call.receiver)
        is_shared = is_shared or self._lists.has_name("shared_lock_method", call.name) or "shared" in call.name
        return [LockOperation(effect, lock, is_shared)]

    def _is_asserted_to_fail(self, call: ast.Call) -> bool:
        """Recognises `assert(!mutex.try_lock())`, which says that the lock is held already and takes nothing."""
        parents, lists = node_index(self._unit).parents, library("shared_state", self._unit.language)
        negation = parents.get(call)
        if not isinstance(negation, ast.Operation) or negation.operator != "!":
            return False
        user = parents.get(negation)
        return isinstance(user, ast.Call) and lists.has_name("assertion", user.name)

    def _of_function(self, call: ast.Call) -> list[LockOperation]:
        if not call.arguments:
            return []
        if self._lists.has_name("is_held", call.name):
            effect = Effect.TEST_HELD
        elif self._lists.has_call("unlock_function", call):
            effect = Effect.UNLOCK
        elif call.target == "std::move" and isinstance(moved := call.arguments[0], ast.Local):
            # The guard's new owner may release the lock at any time.
            taken = self._guards.get(moved.variable, ())
            return [each._replace(effect=step) for each in taken for step in (Effect.UNLOCK, Effect.TRY_LOCK)]
        elif self._lists.has_call("lock_function", call):
            effect = Effect.TRY_LOCK if "try" in call.name.lower() or "timed" in call.name else Effect.LOCK
        elif wrapped := self._effect_of_wrapper(call):
            effect = wrapped
        else:
            return []
        found = []
        for argument in call.arguments if call.name == "lock" else call.arguments[:1]:
            if isinstance(argument, ast.Local) and argument.variable in self._guards:
                found += [each._replace(effect=effect) for each in self._guards[argument.variable]]
            else:
                found.append(LockOperation(effect, self.lock_of(argument)[0], call.name.endswith(("rdlock", "Shared"))))
        return found

    def _effect_of_wrapper(self, call: ast.Call) -> Effect | None:
        """Returns what a function such as `uv_mutex_lock(&mutex)` does, by its name, if its body is elsewhere."""
        effect = _effect_of_wrapper(self._lists, call.name)
        if not effect or len(call.arguments) != 1 or not self._looks_like_lock(call.arguments[0]):
            return None
        callee = self._paths.callee(call)
        return None if callee and callee.body else effect

    def _of_guard(self, node: ast.Declare) -> list[LockOperation]:
        variable, value = node.variable, node.value
        type_ = value.type if isinstance(value, ast.New) and value.type.name else variable.type
        if variable.type.storage != "value" or value is None:
            return []
        name, is_known = _simple_name(type_.name), self.is_guard_type(type_)
        if not isinstance(value, ast.New):
            return [LockOperation(Effect.LOCK, UNNAMED, guard=variable)] if is_known else []
        tags = {_last_name(argument) for argument in value.arguments}
        locks = [each for each in value.arguments if self._looks_like_lock(each)]
        effect = Effect.DEFER if "defer_lock" in tags else Effect.TRY_LOCK if "try_to_lock" in tags else Effect.LOCK
        if locks and self._lists.has_name("unlock_guard_word", name):
            effect = Effect.UNLOCK
        elif not is_known and not (locks and self._lists.has_name("guard_word", name or variable.name)):
            return []
        is_shared = self._lists.has_name("shared_word", name)
        paths = [self.lock_of(each)[0] for each in locks or value.arguments[:1]]
        found = [LockOperation(effect, path, is_shared, variable) for path in paths]
        if "adopt_lock" in tags:  # the guard takes over what was locked by hand
            return [*(LockOperation(Effect.UNLOCK, path) for path in paths), *found]
        return found

    def _is_lock_field(self, node: ast.Expression) -> bool:
        is_pointer = ast.type_of(node).name.endswith("_ptr")  # whose `release` is its own
        return isinstance(node, ast.Field) and not is_pointer and self._looks_like_lock(node)

    def may_lock(self, node: ast.Node) -> bool:
        """Returns whether a call or a declaration that is no known operation looks as if it takes a lock."""
        if isinstance(node, ast.Declare):
            given = node.value.arguments if isinstance(node.value, ast.New) and not node.value.is_on_heap else ()
            return self._unit.language == "cpp" and (
                self._lists.has_name("guard_word", _simple_name(node.variable.type.name))
                or any(map(self._looks_like_lock, given[:1]))
                or (bool(given) and self._lists.has_name("guard_word", node.variable.name))
            )
        if not isinstance(node, ast.Call) or ((callee := self._paths.callee(node)) and callee.body):
            return False
        if callee and not {"ACQUIRE", "TRY_ACQUIRE", "ASSERT_CAPABILITY"}.isdisjoint(callee.annotations):
            return True
        is_on_lock = node.receiver is not None and self._looks_like_lock(node.receiver)
        return self._lists.has_name("may_lock", node.name) or (
            is_on_lock and node.name.startswith(("acquire", "try", "Try"))
        )

    def _looks_like_lock(self, node: ast.Expression) -> bool:
        while isinstance(node, ast.Operation) and len(node.operands) == 1:
            node = node.operands[0]
        if isinstance(node, ast.Call) and node.name == "get" and node.receiver and node.owner.name.endswith("_ptr"):
            node = node.receiver
        names = (_last_name(node), _simple_name(ast.type_of(node).name))
        is_tag = names[0] in ("defer_lock", "try_to_lock", "adopt_lock")
        return not is_tag and any(self._lists.has_name("lock_word", name) for name in names)


@lru_cache(maxsize=1 << 16)
def _effect_of_method(lists: Library, name: str) -> Effect | None:
    return next((effect for list_name, effect in _METHODS.items() if lists.has_name(list_name, name)), None)


@lru_cache(maxsize=1 << 16)
def _effect_of_wrapper(lists: Library, name: str) -> Effect | None:
    return next((effect for list_name, effect in _WRAPPERS.items() if lists.has_name(list_name, name)), None)


def _simple_name(name: str) -> str:
    return name.rpartition("::")[2].rpartition(".")[2]


def _last_name(node: ast.Expression) -> str:
    match node:
        case ast.Local():
            return node.variable.name
        case ast.Field(name=name) | ast.Call(name=name) | ast.Constant(text=name):
            return _simple_name(name)
    return ""
