"""Runs one file's operations, each through its handler."""

from collections.abc import Callable
from typing import Any

from extractor.facts import Base, Code, FileFacts, UseKind
from extractor.java import operations as op
from extractor.java.bind import expressions
from extractor.java.bind.binder import Binder, Uses
from extractor.java.bind.calls import bind_call, bind_new
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.locks import explicit_lock_regions
from extractor.java.bind.symbols import ClassSymbol, Scope
from extractor.java.bind.values import Value


def bind(class_table: ClassTable, path: str, body: op.Body) -> FileFacts:
    """Resolves the names in one parsed Java file to their declarations, and returns the file's completed facts."""
    Interpreter(class_table, path, body).run(op.FIRST_SLOT, op.FIRST_SLOT + len(body.operations))
    facts = body.facts
    op.add_key_suffix(facts, class_table.files[path].key_suffix)
    for function in facts.functions:
        if explicit := explicit_lock_regions(function):
            function.locked = sorted(function.locked + explicit)
    return facts


class Interpreter(Binder):
    """Resolves the names in one parsed Java file, and adds the uses that it finds to the file's facts."""

    def __init__(self, class_table: ClassTable, path: str, body: op.Body) -> None:
        super().__init__(class_table, path, len(body.operations))
        self._facts, self._operations = body.facts, body.operations
        self._outside: list[tuple[Code, ClassSymbol, Scope, Uses]] = []

    def run(self, slot: int, end: int) -> None:
        """Resolves the names in the operations from index `slot` up to `end`, and stores their values.

        A lambda's body is left until its parameter types are known.
        """
        operations, values = self._operations, self.values
        while slot < end:
            operation = operations[slot - op.FIRST_SLOT]
            if type(operation) is op.Lambda:
                values[slot] = expressions.bind_lambda(self, slot, operation)
                slot = operation.end
            else:
                values[slot] = _HANDLERS[type(operation)](self, operation)
                slot += 1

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
                self._record(UseKind.BASE, base.symbol.key, "", facts.line, base.symbol.base_api())
            for argument in base.arguments if operation.writes_base_arguments else ():
                self.record_type(argument, UseKind.TYPE, facts.line)

    def _leave(self, operation: op.Leave) -> None:
        uses = list(self._uses.values())
        code, self.current, self.scope, self._uses = self._outside.pop()
        code.uses += uses


_HANDLERS: dict[type, Callable[[Interpreter, Any], Value]] = {
    op.Declare: Interpreter._declare,
    op.EnterClass: Interpreter._enter_class,
    op.EnterMethod: Interpreter._enter_method,
    op.Leave: Interpreter._leave,
    op.Call: bind_call,
    op.New: bind_new,
    op.TypeReference: expressions.bind_type_reference,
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
