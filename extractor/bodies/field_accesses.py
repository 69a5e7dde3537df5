"""Every access to a field in a unit: what it does to the field, on which object, and under which locks."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, Member
from extractor.bodies.held_locks import Body, Held, held_locks
from extractor.bodies.library import library
from extractor.bodies.lock_operations import UNNAMED
from extractor.bodies.node_index import node_index
from extractor.bodies.unit import FieldDeclaration, Method, Unit

_MOST_IN_A_BODY = 24


class Use(Enum):
    """What an access does. The first three are about the field itself, and the others about the object in it."""

    READ = auto()
    WRITE = auto()
    UPDATE = auto()  # `++`, `+=` and the like
    CHANGE = auto()  # a call such as `add` or `erase`, or an assignment to an element
    ITERATE = auto()
    COUNT = auto()  # a call such as `size`
    CALL = auto()  # any other call, or the reading of an element
    RETURN = auto()
    ADDRESS = auto()  # C++'s `&`, after which anything may happen

    @property
    def is_write(self) -> bool:
        """Whether the access assigns a new value to the field itself."""
        return self in (Use.WRITE, Use.UPDATE)


@dataclass(eq=False, slots=True)
class Access:
    """One place where code reads or writes a field, or uses the object in it."""

    node: ast.Field
    use: Use
    user: ast.Node  # the assignment, call, loop or other node that uses it
    body: Body
    holder: AccessPath | None  # the object that has the field; None for a static, or if it has no path


class FieldAccesses:
    """An index of every read and write of each field, in a Java file or a C++ header and its sources."""

    def __init__(self, unit: Unit) -> None:
        self.locks, self.lists = held_locks(unit), library("shared_state", unit.language)
        self.paths = self.locks.paths
        self.is_java = unit.language == "java"
        self.classes = {each.key: each for each in unit.classes}
        self.parents = node_index(unit).parents
        self.of: dict[FieldDeclaration, list[Access]] = defaultdict(list)
        self._phases: dict[tuple[Body, tuple[str, ...]], bool] = {}
        for body in self.locks.bodies:
            for node in body.nodes.of(ast.Field):
                if declared := self.declaration(node):
                    use, user = self._use(node, self.parent(body, node))
                    self.of[declared].append(Access(node, use, user, body, self.paths.of(node.receiver)))

    def declaration(self, node: ast.Node | None) -> FieldDeclaration | None:
        """Returns the declaration of the field that an expression refers to.

        Returns None if the expression is not a resolved field, or the field is declared outside the files being
        checked.
        """
        if not isinstance(node, ast.Field) or not node.is_bound:
            return None
        return self.paths.fields.get(Member(node.owner, node.name))

    def parent(self, body: Body, node: ast.Node) -> ast.Node:
        """Returns the node directly around another in a body. For the body's own block, it returns that block."""
        return node if node is body.block else self.parents[node]

    def ancestors(self, body: Body, node: ast.Node) -> Iterator[ast.Node]:
        """Yields the nodes around another in a body, from the nearest outwards."""
        while node is not body.block:
            yield (node := self.parent(body, node))

    def shared(self, declared: FieldDeclaration) -> list[Access]:
        """Returns the accesses to a field that could race: those made while other threads can see its object."""
        return [access for access in self.of.get(declared, ()) if not self._is_unshared(declared, access)]

    def held(self, access: Access) -> Held:
        """Returns the locks held at a field access, with their paths rewritten relative to the field's own object.

        At `other.count`, the lock `other.lock` is returned as `this.lock`.
        """
        held = self.locks.at(access.body, access.user if access.use.is_write else access.node)
        this = AccessPath(access.node.owner)
        if held.is_empty or access.node.receiver is None or access.holder == this:
            return held

        def renamed(lock: AccessPath) -> AccessPath:
            moved = lock.moved(access.holder, this) if access.holder else None
            return moved or (UNNAMED if lock.root == this.root else lock)

        surely = {renamed(lock): hold for lock, hold in held.surely.items()}
        possibly = {*map(renamed, held.possibly), *([UNNAMED] if surely.pop(UNNAMED, None) else [])}
        return Held(surely, frozenset(possibly))

    def values(self, declared: FieldDeclaration) -> list[ast.Expression]:
        """Returns every expression other than null that these files assign to a field, including its initializer."""
        assigned = (
            each.user.value
            for each in self.of.get(declared, ())
            if isinstance(each.user, ast.Assign) and each.use is Use.WRITE
        )
        return [value for value in (declared.value, *assigned) if value and not is_null(value)]

    def is_plain_collection(self, declared: FieldDeclaration) -> bool:
        """Returns whether a field is known to hold a collection that is not safe for threads."""
        if self.lists.has_type("thread_safe", declared.type) or declared.type.storage == "array":
            return False
        if not self.is_java:
            # A project's own container is known by having the methods of the standard ones.
            calls = (each.user for each in self.of.get(declared, ()) if each.use is Use.CHANGE)
            return self.lists.has_name("plain_collection", declared.type.name) or (
                declared.type.storage == "value"
                and not declared.type.name.endswith("_ptr")
                and any(
                    isinstance(call, ast.Call) and self.lists.has_name("container_method", call.name) for call in calls
                )
            )
        values = self.values(declared)
        return self.lists.has_type("plain_collection", declared.type) or (
            bool(values) and all(map(self.makes_plain_collection, values))
        )

    def makes_plain_collection(self, value: ast.Node | None) -> bool:
        """Returns whether an expression creates a collection that is not safe for threads."""
        if isinstance(value, ast.New):
            return self.lists.has_type("plain_collection", value.type)
        return isinstance(value, ast.Call) and self.lists.has_call("plain_factory", value)

    def is_concurrent_map(self, declared: FieldDeclaration) -> bool:
        """Returns whether a field is declared as a concurrent map, or is assigned one."""
        types = [declared.type, *(each.type for each in self.values(declared) if isinstance(each, ast.New))]
        return any(self.lists.has_type("concurrent_map", each) for each in types)

    def sets_one_element(self, access: Access) -> bool:
        """Returns whether an access assigns by index to one element of a container such as a vector."""
        is_by_index = access.use is Use.CHANGE and isinstance(access.user, ast.Operation)
        return is_by_index and self.lists.has_name("indexed", access.node.type.name)

    def is_setup(self, body: Body) -> bool:
        """Returns whether a body runs only while its object is being built or destroyed."""
        return self._runs_only_in(body, ("setup",))

    def is_startup(self, body: Body) -> bool:
        """Returns whether a body runs only during setup, or in methods such as `start` and `open`."""
        return self._runs_only_in(body, ("setup", "startup"))

    def can_run_unlocked(self, body: Body, lock: AccessPath | None = None) -> bool:
        """Returns whether a method or lambda can be entered without `lock` held, judging by callers in these files.

        If `lock` is None, it asks whether it can be entered with no lock held at all. Calls from startup code do not
        count.
        """
        declared = self.paths.fields.get(lock.members[0]) if lock and lock.members else None
        is_private = declared.visibility == "private" if declared else not self.has_locks
        is_inherited = declared is None and lock is not None and isinstance(lock.root, str) and bool(lock.members)
        is_handed_out = declared is not None and any(map(self._is_returned, self.of.get(declared, ())))
        pending, seen = [body], {body}
        for each in pending:
            if any(self.lists.has_name("asks_about_lock", call.name) for call in each.nodes.of(ast.Call)):
                continue
            # A base class may call an override under its lock, and code that is handed a lock may call under it.
            may_be_held = is_inherited if self._overrides(each.method) else is_handed_out
            if each.timing == "later" or (
                each.parent is None and not may_be_held and self._is_entry_point(each, is_private)
            ):
                return True
            sites = [(each.parent, each.lambda_)] if each.parent and each.lambda_ else each.callers
            for caller, node in sites:
                if caller in seen or self.is_startup(caller) or not caller.method.is_complete:
                    continue
                if self.locks.at(caller, node).lacks(lock):
                    seen.add(caller)
                    pending.append(caller)
        return False

    @cached_property
    def has_locks(self) -> bool:
        """Whether any code in these files takes or releases a lock."""
        return bool(self.locks.operations.at)

    def _runs_only_in(self, body: Body, phases: tuple[str, ...]) -> bool:
        if body.parent:
            return body.timing == "at once" and self._runs_only_in(body.parent, phases)
        key, method = (body, phases), body.method
        if key not in self._phases:
            self._phases[key] = (
                method.kind != "method"
                or any(self.lists.has_name(each, method.name) for each in phases)
                or any(self.lists.has_name("setup_annotation", name) for name in method.annotations)
            )
            if not self._phases[key] and body.callers and method.visibility != "public":
                self._phases[key] = all(each is body or self._runs_only_in(each, phases) for each, _ in body.callers)
        return self._phases[key]

    def _is_entry_point(self, body: Body, is_lock_private: bool) -> bool:
        """Returns whether a method is called from outside the classes that know about its lock."""
        method = body.method
        owner = self.classes.get(method.owner)
        if owner and self.lists.has_type("passive", owner.type):
            return False
        if is_lock_private:
            return method.visibility != "private" or method.is_overridable
        if any(
            node.name == method.name and isinstance(node.receiver, ast.This) and not self.locks.callee(node)
            for node in body.nodes.of(ast.Call)
        ):
            return False  # it extends a method of its base class, whose rules of locking are not in this unit
        return method.visibility not in ("private", "protected")

    def _overrides(self, method: Method) -> bool:
        return "Override" in method.annotations if self.is_java else method.is_overridable

    def _is_returned(self, access: Access) -> bool:
        user = self.parents[access.user] if access.use is Use.ADDRESS else access.user
        return isinstance(user, ast.Return) and access.body.method.visibility == "public"

    def _is_unshared(self, declared: FieldDeclaration, access: Access) -> bool:
        root = access.holder.root if access.holder else None
        if isinstance(root, ast.Variable) and not root.is_parameter and not root.is_static:
            is_own_copy = not self.is_java and root.type.storage == "value" and not root.type.arguments
            is_built_here = access.body.method.is_static and access.body.method.result.name == root.type.name
            if is_own_copy or is_built_here or isinstance(self.paths.value_of(root), ast.New):
                return True
        if declared.is_static and access.body.method.kind == "constructor":
            return False
        return self.is_setup(access.body)

    def _use(self, node: ast.Expression, user: ast.Node) -> tuple[Use, ast.Node]:
        match user:
            case ast.Assign() if user.target is node:
                return Use.WRITE if user.operator == "=" else Use.UPDATE, user
            case ast.Call() if user.receiver is node:
                if self.lists.has_name("views", user.name):
                    use, outer = self._use(user, self.parents[user])
                    return (Use.CALL, user) if use is Use.READ else (use, outer)
                kinds = {"changes": Use.CHANGE, "iterates": Use.ITERATE, "counts": Use.COUNT}
                return next(
                    (use for name, use in kinds.items() if self.lists.has_name(name, user.name)), Use.CALL
                ), user
            case ast.Operation(operator="[]") if user.operands[0] is node:
                outer = self.parents[user]
                is_assigned = isinstance(outer, ast.Assign) and outer.target is user
                return Use.CHANGE if is_assigned else Use.CALL, user
            case ast.Operation(operator="&", operands=[_]):
                return Use.ADDRESS, user
            case ast.ForEach():
                return Use.ITERATE if user.collection is node else Use.READ, user
            case ast.New() if self.lists.has_type("plain_collection", user.type):
                return Use.ITERATE, user
            case ast.Call() if self.lists.has_name("copies", user.name):
                return Use.ITERATE, user
            case ast.Call(name="swap") if not self.is_java:
                return Use.CHANGE, user
            case ast.Return():
                return Use.RETURN, user
        return Use.READ, user


def first_in_each_body(accesses: Iterable[Access]) -> Iterator[Access]:
    """Yields only the first few accesses in each method or lambda, so that comparing all pairs stays fast."""
    counts: Counter[Body] = Counter()
    for access in accesses:
        counts[access.body] += 1
        if counts[access.body] <= _MOST_IN_A_BODY:
            yield access


def is_null(node: ast.Node | None) -> bool:
    """Returns whether a node is the null pointer."""
    return isinstance(node, ast.Constant) and node.text == "null"


@lru_cache(maxsize=1)
def field_accesses(unit: Unit) -> FieldAccesses:
    """Returns the index of the field accesses in these files. Only the result for the latest Unit is cached."""
    return FieldAccesses(unit)
