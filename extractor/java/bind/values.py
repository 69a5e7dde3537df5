"""The values other than types that an operation can produce."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from extractor.java.bind.members import function_type
from extractor.java.bind.symbols import Type


@dataclass(slots=True)
class TypeName:
    """A qualifier that names a type, as `Math` does in `Math.abs`."""

    type: Type


@dataclass(slots=True)
class PackageName:
    """A qualifier that is no known variable or type."""

    name: str


class Deferred:  # with no ABC, whose `isinstance` is several times slower
    """An expression whose type depends on its target type. The code that consumes it must complete it exactly once."""

    @abstractmethod
    def fits(self, target: Type, may_box: bool) -> bool:
        """Returns whether the expression could be passed for a parameter of this erased type.

        `may_box` allows boxing and unboxing.
        """

    @abstractmethod
    def complete(self, target: Type) -> Type:
        """Binds the rest of the expression for this target type, and returns its type."""


class FunctionalExpression(Deferred):
    """A lambda or a method reference."""

    @abstractmethod
    def parameter_types(self, count: int) -> list[Type]:
        """Returns the parameter types that the expression itself determines, or an empty list."""

    @abstractmethod
    def result(self) -> Type:
        """Returns the result type, if it is known without a target type."""

    @abstractmethod
    def apply(self, parameters: list[Type] | None, expected: Type) -> Type:
        """Resolves the names and calls in the lambda's body, or the method that is referred to, and returns the type
        of its result.

        `parameters` and `expected` are the parameter and return types of the target functional interface.
        `parameters` is None if they are unknown.
        """

    def complete(self, target: Type) -> Type:
        """Binds the expression as an instance of the functional interface `target`, and returns that type."""
        parameters, expected = function_type(target) or (None, None)
        self.apply(parameters, expected)
        return target


Argument: TypeAlias = Type | Deferred
Value: TypeAlias = Argument | TypeName | PackageName


def any_deferred(arguments: Sequence[Argument]) -> bool:
    """Returns whether any argument still waits for its target type."""
    for each in arguments:  # noqa: SIM110 (`any` would take three times as long)
        if isinstance(each, Deferred):
            return True
    return False


def completed(argument: Argument, target: Type) -> Type:
    """Returns an argument's type. One that needs a target type, such as a lambda, is first resolved with `target`."""
    return argument.complete(target) if isinstance(argument, Deferred) else argument
