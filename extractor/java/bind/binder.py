"""Running one file's operations, and writing what they refer to into its facts."""

from collections.abc import Callable
from typing import Any, cast

from extractor.facts import Api, Base, Code, FileFacts, Use, UseKind
from extractor.java import operations as op
from extractor.java.bind import expressions
from extractor.java.bind.calls import bind_call, bind_new
from extractor.java.bind.scopes import Scope
from extractor.java.bind.symbols import ClassSymbol, Field, Method
from extractor.java.bind.types import ArrayType, ClassType, Type, Wildcard
from extractor.java.bind.universe import Universe
from extractor.java.bind.values import Argument, Deferred, PackageName, TypeName, Value
from extractor.java.declarations import CONSTRUCTOR, ClassDecl, Flag
from extractor.java.operations import Access

_Uses = dict[tuple[UseKind, str, str], Use]


def bind(universe: Universe, path: str, body: op.Body) -> FileFacts:
    Binder(universe, path, body).run(op.FIRST_SLOT, op.FIRST_SLOT + len(body.operations))
    facts, suffix = body.facts, universe.files[path].key_suffix
    for each in facts.classes:
        each.key += suffix
        each.outer += suffix if each.outer else ""
    for function in facts.functions:
        function.owner += suffix
    return facts


class Binder:
    current: ClassSymbol  # the class whose code is running

    def __init__(self, universe: Universe, path: str, body: op.Body) -> None:
        self.universe, self._facts, self._operations = universe, body.facts, body.operations
        self.values: list[Value] = [*op.FIXED_TYPES, *[None] * len(body.operations)]
        self.values[op.STRING] = universe.string
        self.scope: Scope = universe.files[path]
        self._classes: dict[str, ClassSymbol] = {}
        self._uses: _Uses = {}
        self._outside: list[tuple[Code, ClassSymbol, Scope, _Uses]] = []
        self.current = universe.object.symbol
        for declared in universe.files[path].header.classes:
            self._register(universe.declared_in(path, declared.key))

    def run(self, slot: int, end: int) -> None:
        operations, values = self._operations, self.values
        while slot < end:
            operation = operations[slot - op.FIRST_SLOT]
            if type(operation) is op.Lambda:
                values[slot] = expressions.bind_lambda(self, slot, operation)
                slot = operation.end
            else:
                values[slot] = _HANDLERS[type(operation)](self, operation)
                slot += 1

    # Reading slots.

    def arguments(self, slots: list[int]) -> list[Argument]:
        return cast("list[Argument]", [self.values[slot] for slot in slots])  # only a qualifier names a type

    def type_at(self, slot: int) -> Type:
        value = self.values[slot]
        return None if isinstance(value, (Deferred, TypeName, PackageName)) else value

    def qualifier_at(self, slot: int) -> Type:
        """The type before a dot, whether it is named or is a value's."""
        value = self.values[slot]
        if type(value) is PackageName:
            return self.universe.missing(value.name).raw
        return value.type if type(value) is TypeName else self.type_at(slot)

    def settled(self, value: Argument, expected: int) -> Argument:
        """Completed, unless what is expected of it is still to come."""
        return (
            value.complete(self.type_at(expected)) if expected != op.DEFERRED and isinstance(value, Deferred) else value
        )

    # Recording uses.

    def _record(self, kind: UseKind, owner: str, member: str, line: int, api: int = 0, bound: bool = True) -> None:
        if use := self._uses.get((kind, owner, member)):
            use.lines.append(line)
        else:
            self._uses[kind, owner, member] = Use(kind, owner, member, [line], api, bound)

    def record_call(self, method: Method, line: int) -> None:
        self._record(UseKind.CALL, method.owner.key, method.member, line, method.api)

    def record_construction(self, anonymous: ClassSymbol, line: int) -> None:
        self._record(UseKind.CALL, anonymous.key, "new", line)

    def record_array_call(self, name: str, line: int) -> None:
        self._record(UseKind.CALL, "[]", "new" if name == CONSTRUCTOR else name, line)

    def record_unbound(self, site: ClassType | None, name: str, count: int, line: int) -> None:
        if site and name == CONSTRUCTOR:  # whichever constructor it is, its class declares it
            self._record(UseKind.CALL, site.symbol.key, f"new/{count}", line, bound=not site.symbol.is_missing)
        elif site and (missing := site.symbol.missing_ancestor):
            api = self.universe.libraries.of_method(missing, name)
            self._record(UseKind.CALL, missing.key, f"{name}/{count}", line, api, bound=False)
        else:
            prefix = f"{site.symbol.name}." if site else ""
            self._record(UseKind.CALL, "", f"{prefix}{name}/{count}", line, bound=False)

    def record_access(self, field: Field, access: int, line: int) -> None:
        api = Api.ATOMIC if field.declared.flags & Flag.VOLATILE else 0
        if access & Access.READ:
            self._record(UseKind.READ, field.owner.key, field.declared.name, line, api)
        if access & Access.WRITE:
            self._record(UseKind.WRITE, field.owner.key, field.declared.name, line, api)

    def record_type(self, written: Type, kind: UseKind, line: int) -> None:
        """Once for each measured class that the type names."""
        named: dict[str, None] = {}
        pending = [written]
        for each in pending:
            if type(each) is ClassType:
                pending += each.arguments
                if each.symbol.file.is_measured:
                    named[each.symbol.key] = None
            elif type(each) is ArrayType:
                pending.append(each.element)
            elif type(each) is Wildcard:
                pending.append(each.bound)
        for key in named:
            self._record(kind, key, "", line)

    # Classes and methods.

    def _register(self, symbol: ClassSymbol) -> None:
        self._classes[symbol.name] = symbol
        for member in symbol.members:
            self._register(member)

    def declare_class(self, declared: ClassDecl) -> ClassSymbol:
        """A local or anonymous class, which sees the type variables and local classes around it."""
        around = Scope(self.scope)
        symbol = ClassSymbol(declared, around, self.current)
        if declared.simple_name:
            around.names[declared.simple_name], self.scope = symbol.raw, around
        self._register(symbol)
        return symbol

    def _declare(self, operation: op.Declare) -> None:
        self.declare_class(operation.declared)

    def _enter(self, code: Code, scope: Scope) -> None:
        self._outside.append((code, self.current, self.scope, self._uses))
        self.scope, self._uses = scope, {}

    def _enter_method(self, operation: op.EnterMethod) -> None:
        self._enter(self._facts.functions[operation.index].code, self.current.methods[operation.position].scope)

    def _enter_class(self, operation: op.EnterClass) -> None:
        facts = self._facts.classes[operation.index]
        symbol = self._classes[facts.key]
        self._enter(facts.code, symbol.scope)
        self.current = symbol
        for position, base in enumerate(symbol.bases):
            if position or not symbol.is_interface:  # an interface has Object's methods, but does not derive from it
                adds_depth = symbol.is_interface or not position
                facts.bases.append(Base(base.symbol.key, base.symbol.depth(as_interface=bool(position)), adds_depth))
                self._record(
                    UseKind.BASE, base.symbol.key, "", facts.line, self.universe.libraries.of_base(base.symbol)
                )
            for argument in base.arguments if operation.writes_base_arguments else ():
                self.record_type(argument, UseKind.TYPE, facts.line)

    def _leave(self, operation: op.Leave) -> None:
        uses = list(self._uses.values())
        code, self.current, self.scope, self._uses = self._outside.pop()
        code.uses = uses


_HANDLERS: dict[type, Callable[[Binder, Any], Value]] = {
    op.Declare: Binder._declare,
    op.EnterClass: Binder._enter_class,
    op.EnterMethod: Binder._enter_method,
    op.Leave: Binder._leave,
    op.Call: bind_call,
    op.New: bind_new,
    op.Written: expressions.bind_written,
    op.Name: expressions.bind_name,
    op.Select: expressions.bind_select,
    op.Self: expressions.bind_self,
    op.MethodReference: expressions.bind_method_reference,
    op.Choice: expressions.bind_choice,
    op.Arithmetic: expressions.bind_arithmetic,
    op.Element: expressions.bind_element,
    op.Component: expressions.bind_component,
    op.CaseLabel: expressions.bind_case_label,
}
