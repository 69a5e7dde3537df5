"""Poly expressions, whose type depends on their context: lambdas, method references and conditionals."""

from functools import reduce

from extractor.java import operations as op
from extractor.java.bind.binder import Binder
from extractor.java.bind.calls import find_methods, result_of
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.members import Overloads, functional_method
from extractor.java.bind.overloading import choose, fits, is_applicable, takes
from extractor.java.bind.symbols import ArrayType, ClassType, Method, Type, erase
from extractor.java.bind.types import NUMERIC, as_super, common_type, promote, unbox
from extractor.java.bind.values import Argument, Deferred, FunctionalExpression, completed
from extractor.java.declarations import CONSTRUCTOR, Flag


def join(types: list[Type], class_table: ClassTable) -> Type:
    """Returns the common type of several alternative values."""
    plain = [unbox(each) for each in types]
    if plain and all(type(each) is str and each != "null" for each in plain):
        if all(each == plain[0] for each in plain):
            return plain[0] if plain[0] in types else types[0]
        if all(each in NUMERIC for each in plain):
            return reduce(promote, plain)
    return reduce(common_type, map(class_table.box, types), None)


class Choice(Deferred):
    """A `?:` or `switch` expression whose arms take their type from the context."""

    def __init__(self, arms: list[Argument], class_table: ClassTable) -> None:
        self._arms, self._class_table = arms, class_table

    def fits(self, target: Type, may_box: bool) -> bool:
        """Returns whether every arm is compatible with `target`. `may_box` allows boxing and unboxing."""
        return all(fits(arm, target, may_box, self._class_table) for arm in self._arms)

    def complete(self, target: Type) -> Type:
        """Binds each arm for the target type, and returns their common type."""
        return join([completed(arm, target) for arm in self._arms], self._class_table)


def _target_method(target: Type) -> Method | None:
    return functional_method(target.symbol) if type(target) is ClassType else None


def _may_be_functional(target: Type) -> bool:
    return target is None or (type(target) is ClassType and target.symbol.missing_ancestor is not None)


class Lambda(FunctionalExpression):
    """A lambda, whose body is bound once its parameter types are known."""

    def __init__(self, binder: Binder, slot: int, operation: op.Lambda) -> None:
        self._binder, self._slot, self._operation = binder, slot, operation
        if operation.is_typed:
            binder.run(slot + 1, operation.end)

    def parameter_types(self, count: int) -> list[Type]:
        """Returns the declared parameter types, or an empty list if they are inferred."""
        return [self._binder.type_at(slot) for slot in self._operation.parameters] if self._operation.is_typed else []

    def result(self) -> Type:
        """Returns the type of the first returned value, if it is known yet."""
        return self._binder.type_at(self._operation.results[0]) if self._operation.results else None

    def fits(self, target: Type, may_box: bool) -> bool:
        """Returns whether the lambda could implement the functional interface `target`."""
        method, operation = _target_method(target), self._operation
        if method is None:
            return _may_be_functional(target)
        if len(method.parameters) != len(operation.parameters):
            return False
        if method.returns == "void":
            return operation.fits_void
        class_table = self._binder.class_table
        return operation.fits_value and fits(self.result(), erase(method.returns), True, class_table)

    def apply(self, parameters: list[Type] | None, expected: Type) -> Type:
        """Binds the body with these parameter types, and returns its result type.

        `parameters` is None if they are unknown, and `expected` is the result type that the context wants.
        """
        binder, operation = self._binder, self._operation
        if not operation.is_typed:
            for slot, given in zip(operation.parameters, parameters or (), strict=False):
                binder.values[slot] = given
            binder.run(self._slot + 1 + len(operation.parameters), operation.end)
        return join([completed(each, expected) for each in binder.arguments(operation.results)], binder.class_table)


class MethodReference(FunctionalExpression):
    """A method reference, whose overload is chosen once its parameter types are known."""

    def __init__(self, binder: Binder, operation: op.MethodReference, receiver: Type, on_type: bool) -> None:
        self._binder, self._line, self._receiver, self._on_type = binder, operation.line, receiver, on_type
        self._name = CONSTRUCTOR if operation.name == "new" else operation.name
        self._site, self._overloads = find_methods(receiver, self._name, binder.class_table)
        self._methods = [each.method for each in self._overloads.candidates]

    def _takes_receiver(self, method: Method) -> bool:
        """Returns whether the first parameter is the receiver, as it is for `String::length`."""
        return self._on_type and self._name != CONSTRUCTOR and not method.flags & Flag.STATIC

    def _for_count(self, count: int) -> list[Method]:
        return [each for each in self._methods if takes(each, count - self._takes_receiver(each))]

    def parameter_types(self, count: int) -> list[Type]:
        """Returns the method's parameter types, or an empty list unless exactly one method has that name.

        The receiver's type comes first in a reference such as `String::length`.
        """
        if len(self._methods) != 1:
            return []
        return [self._receiver] * self._takes_receiver(self._methods[0]) + self._methods[0].parameters

    def result(self) -> Type:
        """Returns the erased result type if exactly one method has that name. Otherwise, and for `new`, None."""
        return erase(self._methods[0].returns) if len(self._methods) == 1 and self._name != CONSTRUCTOR else None

    def fits(self, target: Type, may_box: bool) -> bool:
        """Returns whether some overload could implement the functional interface `target`."""
        wanted = _target_method(target)
        if wanted is None or not self._methods:
            return wanted is not None or _may_be_functional(target)
        methods = self._for_count(len(wanted.parameters))
        needs_value = wanted.returns != "void" and self._name != CONSTRUCTOR
        return any(not needs_value or each.returns != "void" for each in methods)

    def apply(self, parameters: list[Type] | None, expected: Type) -> Type:
        """Chooses the overload for these parameter types, records the call, and returns its result type."""
        binder = self._binder
        if type(self._receiver) is ArrayType and self._name in (CONSTRUCTOR, "clone"):
            binder.record_array_call(self._name, self._line)
            return self._receiver
        method = self._select(parameters) if parameters is not None else next(iter(self._methods), None)
        if method is None:
            binder.record_unbound(self._site, self._name, len(parameters or ()), self._line)
            return self._receiver if self._name == CONSTRUCTOR else None
        binder.record_call(method, self._line)
        if parameters is None:
            return None
        site = self._site
        if self._takes_receiver(method):
            site = site if site and site.arguments else as_super(parameters[0], method.owner) or site
            parameters = parameters[1:]
        return completed(result_of(method, site, parameters), expected)

    def _select(self, parameters: list[Type]) -> Method | None:
        methods, caller = self._for_count(len(parameters)), self._binder.current
        if len(methods) < 2:
            return methods[0] if methods else None
        for arguments, takes_receiver in ((parameters[1:], True), (parameters, False)):
            if takes_receiver and not (
                parameters and fits(parameters[0], erase(self._receiver), True, self._binder.class_table)
            ):
                continue
            kind = [each for each in self._overloads.candidates if self._takes_receiver(each.method) == takes_receiver]
            chosen = choose(Overloads(kind), arguments, caller)
            if chosen and is_applicable(chosen, arguments, caller):
                return chosen
        return methods[0]
