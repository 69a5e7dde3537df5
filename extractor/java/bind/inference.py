"""Infers the result type of a generic call from its arguments and its target type.

This is a single pass where the language has a constraint solver. It keeps the strongest fact about each variable,
which is enough to tell the class of a result or of a lambda's parameter.
"""

from collections.abc import Sequence
from enum import IntEnum

from extractor.java.bind.members import function_type
from extractor.java.bind.overloading import fits, spread
from extractor.java.bind.symbols import (
    ArrayType,
    Bindings,
    ClassType,
    Method,
    Type,
    TypeVariable,
    Wildcard,
    erase,
    substitute,
)
from extractor.java.bind.types import as_super, common_type
from extractor.java.bind.values import Argument, Deferred, FunctionalExpression, any_deferred
from extractor.java.declarations import Flag


class ConstraintStrength(IntEnum):
    """How firmly a constraint fixes a type variable. A stronger one replaces a weaker one."""

    NONE = 0
    AT_MOST = 1  # from the target, or from `? super T`
    AT_LEAST = 2  # from an argument
    EXACT = 3  # from a type argument


def invoke(
    method: Method, bindings: Bindings, arguments: Sequence[Argument], returns: Type, free: list[TypeVariable]
) -> Argument:
    """Returns a call's result type, or a deferred value if that needs the target type.

    `bindings` are the known type variables, `free` those to infer.
    """
    returns = substitute(returns, bindings)
    if not free and not any_deferred(arguments):
        return returns
    invocation = Invocation(method, bindings, arguments, returns, free)
    return invocation if invocation.needs_target() else invocation.complete(None)


class Invocation(Deferred):
    """A call whose type variables are still being inferred."""

    def __init__(
        self, method: Method, bindings: Bindings, arguments: Sequence[Argument], returns: Type, free: list[TypeVariable]
    ) -> None:
        self._class_table, self._returns = method.owner.file.class_table, returns
        self._known: dict[TypeVariable, Type] = dict.fromkeys(free)
        self._strengths = dict.fromkeys(free, ConstraintStrength.NONE)
        self._waiting: list[tuple[Type, Deferred]] = []
        parameters = [substitute(each, bindings) for each in method.parameters]
        if method.flags & Flag.VARARGS and not self._passes_array(parameters, arguments):
            parameters = spread(parameters, len(arguments))
        for parameter, argument in zip(parameters, arguments, strict=True):
            if isinstance(argument, Deferred):
                self._waiting.append((parameter, argument))
            elif free:
                self._unify(parameter, argument, ConstraintStrength.AT_LEAST)
        self._waiting.sort(key=lambda pair: _depends_on_other_arguments(*pair))

    def _passes_array(self, parameters: list[Type], arguments: Sequence[Argument]) -> bool:
        return len(arguments) == len(parameters) and fits(
            arguments[-1], erase(parameters[-1]), False, self._class_table
        )

    def needs_target(self) -> bool:
        """Returns whether the target type could still change the inferred types."""
        return bool(self._known) and (bool(self._waiting) or None in self._known.values())

    def is_unconstrained(self) -> bool:
        """Returns whether the arguments gave no information about any type variable."""
        return not self._waiting and not any(self._known.values())

    def fits(self, target: Type, may_box: bool) -> bool:
        """Returns whether the result type inferred so far is compatible with `target`.

        `may_box` allows boxing and unboxing.
        """
        so_far = substitute(self._returns, self._known)
        if so_far is None and type(target) is str:
            return may_box
        return fits(so_far, target, may_box, self._class_table)

    def complete(self, target: Type) -> Type:
        """Finishes inference with the target type, binds the deferred arguments, and returns the result type."""
        self._unify(self._returns, target, ConstraintStrength.AT_MOST)
        for parameter, argument in self._waiting:
            if isinstance(argument, FunctionalExpression):
                self._apply(parameter, argument)
            else:
                self._unify(
                    parameter, argument.complete(substitute(parameter, self._known)), ConstraintStrength.AT_LEAST
                )
        for variable, value in self._known.items():
            if (
                value is None and variable.bounds[0] is not self._class_table.object
            ):  # nothing tells more than its bound
                self._known[variable] = erase(variable)
        return substitute(self._returns, self._known)

    def _apply(self, parameter: Type, function: FunctionalExpression) -> None:
        shape = function_type(self._known.get(parameter, parameter) if type(parameter) is TypeVariable else parameter)
        if shape is None:
            function.apply(None, None)
            return
        parameters, result = shape
        if self._known:
            for formal, given in zip(parameters, function.parameter_types(len(parameters)), strict=False):
                self._unify(formal, given, ConstraintStrength.AT_MOST)
        known = [substitute(each, self._known) for each in parameters]
        expected = substitute(result, self._known)
        if expected is None and type(result) is TypeVariable and result.declared_bounds:
            expected = substitute(result.declared_bounds[0], self._known)  # `TreeMap::new` for `M extends Map<K, V>`
        self._unify(result, function.apply(known, expected), ConstraintStrength.AT_LEAST)

    def _unify(self, formal: Type, actual: Type, strength: ConstraintStrength) -> None:
        if actual is None or not self._known:
            return
        if type(actual) is Wildcard:
            self._unify_wildcard(formal, actual, strength)
        elif type(formal) is TypeVariable:
            if formal in self._known and actual not in ("null", "void"):
                self._learn(formal, self._class_table.box(actual), strength)
        elif type(formal) is Wildcard:
            self._unify(
                formal.bound,
                actual,
                min(strength, ConstraintStrength.AT_LEAST if formal.is_upper else ConstraintStrength.AT_MOST),
            )
        elif type(formal) is ArrayType and type(actual) is ArrayType:
            self._unify(formal.element, actual.element, strength)
        elif type(formal) is ClassType and formal.arguments:
            self._unify_classes(formal, actual, strength)

    def _unify_wildcard(self, formal: Type, actual: Wildcard, strength: ConstraintStrength) -> None:
        if actual.bound is None and not actual.is_upper and strength > ConstraintStrength.AT_MOST:
            self._unify(formal, self._class_table.object, ConstraintStrength.AT_MOST)
        else:
            self._unify(formal, actual.bound, strength)

    def _unify_classes(self, formal: ClassType, actual: Type, strength: ConstraintStrength) -> None:
        ours: ClassType | None = formal
        theirs = as_super(actual, formal.symbol)
        if theirs is None and type(actual) is ClassType:  # the actual type is the wider one, as a target may be
            ours, theirs = as_super(formal, actual.symbol), actual
        if ours and theirs:
            inner = strength if strength is ConstraintStrength.AT_MOST else ConstraintStrength.EXACT
            for pair in zip(ours.arguments, theirs.arguments, strict=False):
                self._unify(*pair, inner)

    def _learn(self, variable: TypeVariable, value: Type, strength: ConstraintStrength) -> None:
        before = self._strengths[variable]
        if strength > before:
            self._known[variable], self._strengths[variable] = value, strength
            for bound in variable.declared_bounds:  # `C extends Collection<T>` tells of T
                self._unify(bound, value, min(strength, ConstraintStrength.AT_LEAST))
        elif strength is before is ConstraintStrength.AT_LEAST:
            self._known[variable] = common_type(self._known[variable], value)


def _depends_on_other_arguments(parameter: Type, argument: Deferred) -> bool:
    """Returns whether an argument must wait for the others, like a lambda, or `toList()` in `mapping(f, toList())`."""
    if isinstance(argument, Invocation):
        return type(parameter) is ClassType and argument.is_unconstrained()
    return isinstance(argument, FunctionalExpression)
