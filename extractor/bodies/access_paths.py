"""Access paths: identities for the objects that expressions name, such as `this.lock`, `other.items` or a static."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.node_index import node_index
from extractor.bodies.unit import FieldDeclaration, Method, Unit

_MOST_ALIASES = 6  # in a chain; the limit also ends a cycle
_SMART_POINTERS = ("unique_ptr", "shared_ptr", "scoped_ptr", "intrusive_ptr")


class Member(NamedTuple):
    """One step of an access path such as `this.a.b`: a field, an unresolved getter ("name()") or any element ("[]")."""

    owner: str  # the key of the class that declares a field; otherwise ""
    name: str


class AccessPath(NamedTuple):
    """Identifies an object by a root (`this` or a variable) and a chain of fields, as in `this.pool.lock`.

    A pointer and what it points to have the same path.
    """

    root: ast.Variable | str | None  # a variable, the key of the class of `this`, or None for a static or a global
    members: tuple[Member, ...] = ()

    def __str__(self) -> str:
        """Returns the path as a reader would write it."""
        names = [self.root.name] if isinstance(self.root, ast.Variable) else []
        return ".".join(names + [member.name for member in self.members]).replace(".[]", "[]") or "this"

    @property
    def is_exact(self) -> bool:
        """Whether this path surely names one object. It does not if it goes through an element or a call's result."""
        return not any(member.name.endswith(("[]", "()")) for member in self.members)

    def extended(self, *members: Member) -> AccessPath:
        """Returns the path of a member of this object."""
        return AccessPath(self.root, self.members + members)

    def moved(self, old: AccessPath, new: AccessPath) -> AccessPath | None:
        """Returns this path with the prefix `old` replaced by `new`, or None if it does not start with `old`."""
        if self.root != old.root or self.members[: len(old.members)] != old.members:
            return None
        return new.extended(*self.members[len(old.members) :])


class AccessPaths:
    """Finds the access path, such as `this.lock`, of each expression in a Java file or a C++ header and its sources.

    It sees through simple getters, and locals that are assigned once.
    """

    def __init__(self, unit: Unit) -> None:
        self._is_java = unit.language == "java"
        self.methods = {(method.owner, method.member): method for method in unit.methods}
        self.fields = {Member(declared.owner, declared.name): declared for declared in unit.fields}
        index = node_index(unit)
        self.nodes = index.nodes
        self._values: dict[ast.Variable, ast.Expression] = {}
        self._assignments: Counter[ast.Variable] = Counter()
        for variable, value in local_assignments([*index.of(ast.Declare), *index.of(ast.Assign)]):
            if not (isinstance(value, ast.Constant) and value.text == "null"):
                self._assignments[variable] += 1
                self._values[variable] = value

    def value_of(self, variable: ast.Variable) -> ast.Expression | None:
        """Returns the expression assigned to a local variable, if it is assigned exactly once, not counting null.

        Otherwise, and for a parameter, it returns None.
        """
        return self._values.get(variable) if self._assignments[variable] == 1 and not variable.is_parameter else None

    def field_of(self, path: AccessPath | None) -> FieldDeclaration | None:
        """Returns the declaration of a path's last field, or None if it has none that the checked files declare."""
        return self.fields.get(path.members[-1]) if path and path.members else None

    def callee(self, call: ast.Call) -> Method | None:
        """Returns the method that a call invokes, or None if it is unresolved or not in the files being checked."""
        return self.methods.get(call.method) if call.method else None

    def of(self, node: ast.Node | None, depth: int = 0) -> AccessPath | None:
        """Returns the access path, such as `this.lock`, of the object that an expression refers to, or None.

        `depth` counts the locals and getters already followed, which are limited.
        """
        match node:
            case ast.This():
                return AccessPath(node.owner)
            case ast.Local(variable=variable):
                return self._aliased(variable, depth) or AccessPath(variable)
            case ast.Field(receiver=None):
                return AccessPath(None, (Member(node.owner, node.name),))
            case ast.Field():
                holder = self.of(node.receiver, depth)
                return holder.extended(Member(node.owner, node.name)) if holder else None
            case ast.Constant() if node.text.endswith(".class"):
                return AccessPath(None, (Member("", ".".join(node.text.replace("$", ".").split(".")[-2:])),))
            case ast.Operation(operator="&" | "*" | "->", operands=[operand]):
                return self.of(operand, depth)
            case ast.Operation(operator="[]", operands=[operand, *_]):
                holder = self.of(operand, depth)
                return holder.extended(Member("", "[]")) if holder else None
            case ast.Call() if not node.arguments:
                return self._result_of(node, depth)
        return None

    def _aliased(self, variable: ast.Variable, depth: int) -> AccessPath | None:
        is_copy = not self._is_java and variable.type.storage == "value"
        if depth > _MOST_ALIASES or (is_copy and not variable.type.name.endswith(_SMART_POINTERS)):
            return None
        path = self.of(self.value_of(variable), depth + 1)
        # Two calls of `next()` give two objects, so a local that holds such a result is its own root.
        is_lock_view = path and path.members and path.members[-1].name in ("readLock()", "writeLock()")
        return path if path and (path.is_exact or is_lock_view) else None

    def _result_of(self, call: ast.Call, depth: int) -> AccessPath | None:
        holder = self.of(call.receiver, depth) if call.receiver else AccessPath(None)
        if holder is None or (call.name == "get" and call.owner.name.endswith(_SMART_POINTERS)):
            return holder
        callee = self.callee(call)
        if callee and callee.body and depth <= _MOST_ALIASES:
            match callee.body.statements:
                case [ast.Return(value=value)] if returned := self.of(value, depth + 1):
                    return returned.moved(AccessPath(callee.owner), holder) or returned
        return holder.extended(Member("" if call.receiver else call.owner.name, f"{call.name}()"))


def local_assignments(nodes: Iterable[ast.Node]) -> Iterator[tuple[ast.Variable, ast.Expression]]:
    """Yields each local that the nodes assign, with its new value. For `+=` and the like, that is the assignment."""
    for node in nodes:
        if isinstance(node, ast.Declare) and node.value:
            yield node.variable, node.value
        elif isinstance(node, ast.Assign) and isinstance(node.target, ast.Local):
            yield node.target.variable, node.value if node.value and node.operator == "=" else node


@lru_cache(maxsize=1)
def access_paths(unit: Unit) -> AccessPaths:
    """Returns the AccessPaths finder for these files. Only the result for the latest Unit is cached."""
    return AccessPaths(unit)
