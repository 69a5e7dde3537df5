"""Turns bound operations into expressions: fields, calls and constructions, each with its implied receiver."""

from collections.abc import Sequence
from typing import cast

from extractor.bodies import syntax as ast
from extractor.java import operations as op
from extractor.java.bind.calls import find_unqualified
from extractor.java.bind.expressions import visible_field
from extractor.java.bind.members import overloads
from extractor.java.bind.overloading import choose
from extractor.java.bind.symbols import ClassSymbol, ClassType, Field, Method, erase
from extractor.java.bind.values import Deferred, PackageName, TypeName
from extractor.java.bodies.tracing import TracingBinder
from extractor.java.bodies.types import checked_exceptions, class_type, convert
from extractor.java.declarations import CONSTRUCTOR, Flag


class References:
    """Builds the hazard rules' expressions for the resolved names and calls in one Java class.

    A `slot` is the index of an operation in the file's list.
    """

    def __init__(self, binder: TracingBinder, owner: ClassSymbol) -> None:
        self.binder, self.owner = binder, owner

    def this(self, slot: int, line: int) -> ast.This:
        """Returns the node for the `this`, `super` or `Outer.this` at operation index `slot`."""
        qualifier = cast(op.Self, self.binder.operation_at(slot)).qualifier
        named = self.owner.scope.resolve(qualifier) if qualifier else None
        is_outer = type(named) is ClassType and named.symbol in self.owner.enclosing_classes
        return ast.This(line, cast(ClassType, named).symbol.key if is_outer else self.owner.key)

    def names_a_class(self, slot: int) -> bool:
        """Returns whether the qualifier at operation index `slot` is a class.

        If it was not found, Java's naming convention decides.
        """
        value = self.binder.values[slot]
        if type(value) is TypeName:
            if type(value.type) is not ClassType or not value.type.symbol.is_missing:
                return True
            if type(self.binder.operation_at(slot)) is op.Name:  # it is imported
                return True
            name = value.type.symbol.name
        elif type(value) is PackageName:
            name = value.name
        else:
            return False
        last = name.rpartition(".")[2]
        return last[:1].isupper() and not last.isupper()

    def name(self, slot: int, line: int) -> ast.Expression:
        """Returns the node for the field that the simple name at operation index `slot` refers to.

        An unknown name gives a Field that is marked as unbound.
        """
        name = cast(op.Name, self.binder.operation_at(slot)).name
        found = visible_field(self.owner, name) if slot in self.binder.fields else None
        if found is None:
            return ast.Field(line, None, "", name, is_bound=False)
        field, _, distance = found
        is_static = field.declared.flags & Flag.STATIC
        return self._field(slot, field, None if is_static else self._outer_object(distance, line), line)

    def _outer_object(self, distance: int, line: int) -> ast.This:
        return ast.This(line, self.owner.enclosing_classes[distance].key)

    def select(self, slot: int, receiver: ast.Expression | None, line: int) -> ast.Expression:
        """Returns the node for the field after a dot, at operation index `slot`.

        `receiver` is None if it is a class. An array's `length` gives an Operation, and an unknown field is marked as
        unbound.
        """
        field = self.binder.fields.get(slot)
        if field is None:
            name = cast(op.Select, self.binder.operation_at(slot)).name
            if receiver and self.binder.values[slot] == "int":
                return ast.Operation(line, "length", [receiver])
            return ast.Field(line, receiver, "", name, is_bound=False)
        if field.declared.flags & Flag.STATIC:
            return _after(receiver, self._field(slot, field, None, line))
        return self._field(slot, field, receiver, line)

    def _field(self, slot: int, field: Field, receiver: ast.Expression | None, line: int) -> ast.Expression:
        owner, declared = field.owner, field.declared
        if _is_enum_constant(field):
            return ast.Constant(line, f"{owner.declared.simple_name}.{declared.name}")
        return ast.Field(line, receiver, owner.key, declared.name, convert(self.binder.type_at(slot)))

    def call(
        self, slot: int, receiver: ast.Expression | None, arguments: Sequence[ast.Expression], line: int
    ) -> ast.Expression:
        """Returns the node for the call or method reference at operation index `slot`.

        `receiver` is None unless it is an object.
        """
        binder = self.binder
        operation, method = cast(op.Call | op.MethodReference, binder.operation_at(slot)), binder.methods.get(slot)
        call = ast.Call(line, receiver, operation.name, arguments)
        if operation.name in ("this", "super"):
            call.receiver, call.owner = ast.This(line, self.owner.key), class_type(self.owner)
        elif operation.receiver == op.NO_RECEIVER:
            site = find_unqualified(self.owner, operation.name)[0]
            call.owner = convert(site or (method.owner.raw if method else None))
            if site and site.symbol in self.owner.enclosing_classes:
                call.receiver = ast.This(line, site.symbol.key)
        elif receiver is None or (type(operation) is op.MethodReference and self.is_on_class(operation)):
            call.owner = convert(binder.qualifier_at(operation.receiver))
        else:
            call.owner = convert(binder.type_at(operation.receiver))
        if type(operation) is op.Call and not isinstance(binder.values[slot], Deferred):
            call.type = convert(binder.type_at(slot))
        elif method:  # its type arguments were inferred later, and not kept
            call.type = convert(erase(method.returns))
        if method is None:
            return call
        call.target, call.throws = f"{method.owner.name}.{method.name}", checked_exceptions(method)
        call.method = _in_tree(method)
        if method.flags & Flag.STATIC:
            call.receiver = None
            return _after(receiver, call)
        return call

    def is_on_class(self, reference: op.MethodReference) -> bool:
        """Returns whether a method reference starts with a class, as `String::length` does."""
        return reference.on_type or self.names_a_class(reference.receiver)

    def new(self, slot: int, arguments: Sequence[ast.Expression], line: int) -> ast.New:
        """Returns the node for the `new` at operation index `slot`.

        That of an anonymous class has the type that is written, not the new class.
        """
        binder = self.binder
        operation, method = binder.operation_at(slot), binder.methods.get(slot)
        made, anonymous = binder.type_at(slot), None
        if type(operation) is op.MethodReference:
            made = binder.qualifier_at(operation.receiver)
        elif type(operation) is op.New and operation.anonymous and type(made) is ClassType:
            anonymous, made = made.symbol, made.symbol.bases[-1]
            types = [binder.type_at(each) for each in operation.arguments]
            method = choose(overloads(made.symbol, CONSTRUCTOR), types, self.owner)
        elif made is None and (symbol := method.owner if method else binder.searched.get(slot)):
            made = symbol.raw
        throws = checked_exceptions(method) if method else ()
        return ast.New(
            line, convert(made), arguments, anonymous_class=anonymous.key if anonymous else "", throws=throws
        )


def _is_enum_constant(field: Field) -> bool:
    """Returns whether a field is a constant of an enum, and not another static field of the enum's type."""
    owner, flags = field.owner, field.declared.flags
    if not owner.declared.superclass.startswith("java.lang.Enum<"):
        return False
    return bool(flags & Flag.ENUM_CONSTANT) if owner.file.path else field.type is owner.raw


def _in_tree(method: Method) -> tuple[str, str] | None:
    return (method.owner.key, method.member) if method.owner.file.path else None


def _after(receiver: ast.Expression | None, static_member: ast.Expression) -> ast.Expression:
    """Keeps the receiver of a static member, as in `current().sleep(1)`, since Java still evaluates it."""
    if receiver is None or isinstance(receiver, ast.Local | ast.This):
        return static_member
    return ast.Operation(static_member.line, ",", [receiver, static_member])
