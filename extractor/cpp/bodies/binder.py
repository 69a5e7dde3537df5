"""Binds the names in one function to its locals, its class's members, globals and libraries."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from extractor.bodies import syntax
from extractor.bodies.syntax import UNKNOWN, Call, Expression, Field, This, Type, Variable
from extractor.cpp.bodies import standard_library
from extractor.cpp.bodies.symbol_table import Member, SymbolTable
from extractor.cpp.bodies.type_resolver import TypeResolver
from extractor.cpp.joining.index import last_part, parent_scope
from extractor.cpp.symbols import ClassSymbol, FunctionSymbol
from extractor.cpp.syntax.keywords import looks_like_macro
from extractor.facts import Use, UseKind

_MAKERS = {"make_unique": "unique_ptr", "make_shared": "shared_ptr"}


class Binder:
    """Makes the nodes for names, member accesses and calls, and knows the type of each expression."""

    def __init__(
        self, table: SymbolTable, types: TypeResolver, scope: str, owner: ClassSymbol | None, uses: Iterable[Use] = ()
    ) -> None:
        self.table, self.types, self.scope, self.owner = table, types, scope, owner
        self.locals: dict[str, Variable] = {}
        self.inferred: dict[Expression, Type] = {}  # for a cast, and for the nodes that record no type
        self._classes = [owner, *table.enclosing_classes(parent_scope(owner.name))] if owner else []
        self._lineage = {each.key for each in table.lineage(owner)} if owner else set()
        self._this_type = standard_library.pointer_to(types.of_class(owner)) if owner else UNKNOWN
        self._uses: defaultdict[str, list[Use]] = defaultdict(list)  # from the first pass, by unqualified name
        for use in uses:
            if use.bound and use.kind >= UseKind.CALL:
                self._uses[last_part(use.member.partition("(")[0])].append(use)

    def resolve(self, spelling: str) -> Type:
        """Returns the type that a type's source text refers to in this function."""
        return self.types.resolve(spelling, self.scope)

    def type_of(self, expression: Expression | None) -> Type:
        """Returns the type of an expression, as far as it is known."""
        return self.inferred[expression] if expression in self.inferred else syntax.type_of(expression)

    def typed(self, expression: Expression, its_type: Type) -> Expression:
        """Records the type of an expression, and returns the expression."""
        self.inferred[expression] = its_type
        return expression

    def this(self, line: int) -> Expression:
        """Returns a new syntax node for `this` at a line."""
        return self.typed(This(line, self.owner.key if self.owner else ""), self._this_type)

    def pointee(self, pointer: Type) -> Type:
        """Returns the type that `*` and `->` lead to, also through a smart pointer of the tree."""
        symbol = self.types.class_of(pointer) if pointer.storage in ("value", "reference") else None
        if symbol and (arrow := self.table.member(symbol, "operator->")) and arrow.overloads:
            result = self.types.resolve(arrow.overloads[0].result, arrow.owner.name)
            return result._replace(storage="value") if result.name else next(iter(pointer.arguments), UNKNOWN)
        return standard_library.pointee(pointer)

    def is_variable(self, name: str) -> bool:
        """Returns whether a name is known to be a variable's."""
        if name in self.locals:
            return True
        member = self._visible_member(name)
        return bool(member.field if member else self.table.find_variable(name, self.scope))

    def is_type(self, name: str) -> bool:
        """Returns whether `name(...)` makes a value of a type, and is not a call."""
        member = self._visible_member(name)
        if member and last_part(member.owner.name) != last_part(name):
            return False
        if self.table.find_type(name, self.scope):
            return not self.table.find_functions(name, self.scope)
        named = self.resolve(name)
        return self.types.is_class(named) or self.types.is_scalar(named)

    def name(self, line: int, name: str) -> Expression:
        """Resolves a name that is not followed by a call, and returns its node: a Local, a Field or a Constant.

        The name of a function gives a Lambda that calls it. An unknown name gives a Field that is marked as unbound.
        """
        if variable := self.locals.get(name):
            return syntax.Local(line, variable)
        member, word = self._visible_member(name), last_part(name)
        if member and member.field:
            return self._field(line, self._implied_receiver(line, member), member)
        if not member and (found := self.table.find_variable(name, self.scope)):
            return Field(line, None, "", word, self.types.resolve(found.type, parent_scope(found.name)))
        if not member and (word in self.table.constants or looks_like_macro(word) or name.startswith("std::")):
            return syntax.Constant(line, name)
        if member or self.table.find_functions(name, self.scope):
            return syntax.Lambda(line, (), syntax.Block(line, [self.call(line, name, [])], line))
        return Field(line, None, "", name, is_bound=False)

    def field(self, line: int, receiver: Expression, owner: Type, name: str, row: str = "") -> Field:
        """Resolves `receiver.name` and returns its node. `owner` is the receiver's type, and `row` the line's text.

        An unknown field is marked as unbound.
        """
        member = self._member(owner, name) or self._member_from_first_pass(line, name, row)
        if member and member.field:
            return self._field(line, receiver, member)
        return Field(line, receiver, "", name, standard_library.field_type(owner, name), is_bound=False)

    def call(self, line: int, name: str, arguments: list[Expression], type_arguments: Sequence[str] = ()) -> Call:
        """Resolves a call with no written receiver, `name(arguments)`, and returns its node.

        `type_arguments` are the template arguments as written.
        """
        word = last_part(name)
        if self.is_variable(name):
            return self.object_call(line, self.name(line, name), arguments)
        if member := self._visible_member(name):
            owner = self.types.of_class(self.owner if self.owner and word == name else member.owner)
            return self._method_call(Call(line, self._implied_receiver(line, member), word, arguments, owner), member)
        call = Call(line, None, word, arguments)
        use = self._first_pass_use(line, word)
        if overloads := self.table.find_functions(name, self.scope):
            function = _choose(overloads, len(arguments), use)
            call.target, call.method = function.name, ("", function.member)
            call.type = self.types.resolve(function.result, parent_scope(function.name))
        elif use and use.owner:  # a static method of a library's class, or one that this class inherits from it
            call.owner, call.target = Type(use.owner, is_bound=True), f"{use.owner}::{word}"
            call.receiver = self.this(line) if word == name else None
        else:
            call.target = use.member.partition("(")[0] if use else self._library_name(name, len(arguments))
            call.owner = self.resolve(parent_scope(name)) if parent_scope(name) and not call.target else UNKNOWN
            call.type = self._library_result(call, type_arguments)
        return call

    def method_call(
        self, line: int, receiver: Expression, owner: Type, name: str, arguments: list[Expression], row: str
    ) -> Call:
        """Resolves `receiver.name(arguments)` and returns its node.

        `owner` is the receiver's type, and `row` the line's text.
        """
        owner = owner._replace(storage="value")
        member = self._member(owner, name) or self._member_from_first_pass(line, name, row)
        if member and member.field:
            return self.object_call(line, self._field(line, receiver, member), arguments)
        call = Call(line, receiver, name, arguments, owner)
        if member:
            call.owner = owner if owner.name else self.types.of_class(member.owner)
            return self._method_call(call, member)
        call.type = standard_library.result_type(owner, name)
        if owner.is_bound and not owner.is_in_tree:
            call.target = f"{owner.name}::{name}"
        elif (use := self._first_pass_use(line, name)) and use.owner and use.owner not in self.table.by_key:
            call.owner = owner if owner.name else Type(use.owner, is_bound=True)
            call.target = f"{use.owner}::{name}"
        return call

    def object_call(self, line: int, callee: Expression, arguments: list[Expression]) -> Call:
        """Returns the node for a call of a function object or a function pointer, as a call named "operator()"."""
        call = Call(line, callee, "operator()", arguments, self.type_of(callee))
        member = self._member(call.owner, call.name)
        return self._method_call(call, member) if member else call

    def _member(self, owner: Type, name: str) -> Member | None:
        symbol = self.owner if self.owner and owner.name == self.owner.name else self.types.class_of(owner)
        return self.table.member(symbol, name) if symbol else None

    def _visible_member(self, name: str) -> Member | None:
        """Returns the member that a name means where no object is written before it."""
        if qualifier := parent_scope(name):
            return self._member(self.resolve(qualifier), last_part(name))
        for each in self._classes:
            if member := self.table.member(each, name):
                return member
        return None

    def _implied_receiver(self, line: int, member: Member) -> Expression | None:
        return self.this(line) if member.owner.key in self._lineage else None

    def _field(self, line: int, receiver: Expression | None, member: Member) -> Field:
        field, owner = member.field, member.owner
        assert field
        its_type = self.types.resolve(field.type, owner.name)
        return Field(line, None if field.is_static else receiver, owner.key, field.name, its_type)

    def _method_call(self, call: Call, member: Member) -> Call:
        method = _choose(member.overloads, len(call.arguments), self._first_pass_use(call.line, call.name))
        call.target, call.method = f"{member.owner.name}::{call.name}", (member.owner.key, method.member)
        call.type = self.types.resolve(method.result, member.owner.name)
        if method.is_static and isinstance(call.receiver, This | syntax.Local):
            call.receiver = None
        return call

    def _first_pass_use(self, line: int, name: str) -> Use | None:
        """Returns what the first pass bound a name to, if the name has only one meaning on its line."""
        found = [use for use in self._uses.get(name, ()) if line in use.lines]
        return found[0] if len({(use.owner, use.member) for use in found}) == 1 else None

    def _member_from_first_pass(self, line: int, name: str, row: str) -> Member | None:
        use = self._first_pass_use(line, name)
        if not use or use.owner not in self.table.by_key:
            return None
        member = self.table.member(self.table.by_key[use.owner], name)
        # In `peer.host = uri.host` or `size = other.size`, the first pass may have bound only the other name.
        written = len(re.findall(rf"(?:\.|->)\s*{re.escape(name)}\b", row))
        may_stand_alone = member == self._visible_member(name)
        return member if use.lines.count(line) >= written + may_stand_alone else None

    def _library_name(self, name: str, arity: int) -> str:
        """Returns the qualified name of a library's function, or "" if a name is not known to be one."""
        plain = name.removeprefix("::")
        if plain.startswith("std::"):
            is_from_c = plain[5:] not in ("remove", "bind") and standard_library.is_library_function(plain[5:])
            return plain[5:] if is_from_c else plain
        if name in standard_library.FUNCTIONS and self.table.uses_std(name):
            return f"std::{name}"
        # `close()` in a class whose base is missing is more likely to be the base's than the C library's.
        if not arity and name.isalpha() and self.owner and self.table.has_unknown_base(self.owner):
            return ""
        return plain if standard_library.is_library_function(plain) else ""

    def _library_result(self, call: Call, type_arguments: Sequence[str]) -> Type:
        if call.name in _MAKERS and type_arguments:
            return Type(f"std::{_MAKERS[call.name]}", is_bound=True, arguments=(self.resolve(type_arguments[0]),))
        is_same = call.target in ("std::move", "std::forward") and len(call.arguments) == 1
        return self.type_of(call.arguments[0]) if is_same else UNKNOWN


def _choose(overloads: Sequence[FunctionSymbol], arity: int, use: Use | None) -> FunctionSymbol:
    """Returns the overload that the first pass chose, or else the first that takes `arity` arguments."""
    chosen = (each for each in overloads if use and each.member == use.member)
    fitting = (each for each in overloads if each.arity[0] <= arity <= each.arity[1])
    return next(chosen, None) or next(fitting, overloads[0])
