"""What a class does with the objects in its fields: where it creates them, and whether it releases or hands them on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.resources import is_listed, is_subtype
from extractor.bodies.unit import ClassDeclaration, FieldDeclaration, Method, Unit
from extractor.bodies.value_uses import Use, is_handover, uses_in


class Mention(NamedTuple):
    """A place where a method names a field."""

    method: Method
    node: ast.Field


class FieldUses:
    """Finds how each field's value is created, used and released, in a Java file or a C++ header and its sources."""

    def __init__(self, unit: Unit) -> None:
        self._uses = uses_in(unit)
        self._mentions: dict[str, list[Mention]] = defaultdict(list)
        for method, nodes in self._uses.nodes.items():
            for node in nodes.of(ast.Field):
                self._mentions[node.name].append(Mention(method, node))
        self._in_initializers = {
            node.name for nodes in self._uses.initializers.values() for node in nodes.of(ast.Field)
        }

    def mentions(self, field: FieldDeclaration) -> list[Mention]:
        """Returns the places that name a field, or may do so because the same name was not resolved."""
        return [each for each in self._mentions[field.name] if each.node.owner in (field.owner, "")]

    def uses(self, field: FieldDeclaration) -> Iterator[tuple[Method, Use]]:
        """Yields what is done with a field's value, also through local copies."""
        for method, node in self.mentions(field):
            for _, use in self._uses.follow(node):
                yield method, use

    def values(self, field: FieldDeclaration) -> Iterator[tuple[Method | FieldDeclaration, ast.Expression]]:
        """Yields each expression that is assigned to a field, with the method or the field declaration that it is in.

        A value is skipped if the method also stores it elsewhere or passes it to other code, as the field may not own
        it.
        """
        if field.value:
            yield field, field.value
        for method, node in self.mentions(field):
            store = self._uses.parents[node]
            if isinstance(store, ast.Assign) and store.target is node and store.value:
                given = store.value
                for value in self._uses.values[given.variable] if isinstance(given, ast.Local) else [given]:
                    if all(use.node is store or not is_handover(use) for _, use in self._uses.follow(value)):
                        yield method, value

    def is_used_by_initializer(self, field: FieldDeclaration) -> bool:
        """Returns whether the declaration of another field may take this field's value."""
        return field.name in self._in_initializers

    def is_end_visible(self, owner: ClassDeclaration) -> bool:
        """Returns whether the files being checked have all the code that runs when the class's object is destroyed.

        They do if the whole class was parsed, or else if its destructor, its cleanup methods and the methods of the
        class that those call all were.
        """
        if owner.is_complete and all(method.is_complete for method in owner.methods):
            return True
        ends = [
            method
            for method in owner.methods
            if method.kind == "destructor" or is_listed("names.empties_owner_words", method.name)
        ]
        reached = self.reached_from(ends)
        calls = (node for method in reached for node in self._uses.nodes.get(method, ()) if isinstance(node, ast.Call))
        return (
            any(method.kind == "destructor" for method in ends)
            and all(method.body and method.is_complete for method in reached)
            and all(call.method in self._uses.methods for call in calls if call.method and call.method[0] == owner.key)
        )

    def reached_from(self, methods: Iterable[Method]) -> set[Method]:
        """Returns these methods, and all methods in the files being checked that they call, directly or indirectly."""
        reached = set(pending := list(methods))
        while pending:
            for node in self._uses.nodes.get(pending.pop(), ()):
                callee = self._uses.methods.get(node.method) if isinstance(node, ast.Call) and node.method else None
                if callee and callee not in reached:
                    reached.add(callee)
                    pending.append(callee)
        return reached


def is_managed_or_single(owner: ClassDeclaration, unit: Unit) -> bool:
    """Returns whether a class is a singleton, or of a type that a framework frees, as with Qt or reference counts."""
    statics = [each.type for each in owner.fields if each.is_static]
    bodies = (uses_in(unit).nodes[method] for method in owner.methods if method.is_static and method.body)
    statics += [each.variable.type for nodes in bodies for each in nodes.of(ast.Declare) if each.variable.is_static]
    is_single = any(part.name == owner.type.name for each in statics for part in (each, *each.arguments))
    return is_single or is_subtype(owner.type, "cpp.managed_types")


def stopping_methods(owner: ClassDeclaration, unit: Unit) -> list[Method]:
    """Returns a class's cleanup methods: its destructor in C++, and those named like `close` or `stop` in Java."""
    if unit.language == "cpp":
        return [method for method in owner.methods if method.kind == "destructor" and method.body]
    return [
        method
        for method in owner.methods
        if method.body and not method.is_static and is_listed("names.stops_owner_words", method.name)
    ]


@lru_cache(maxsize=1)
def field_uses(unit: Unit) -> FieldUses:
    """Returns the analysis of how these files create, use and release each field's value.

    Only the result for the latest Unit is cached.
    """
    return FieldUses(unit)
