"""What a slot can hold besides a type."""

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
    """An expression whose type depends on what is expected of it. Whatever takes it completes it, once."""

    @abstractmethod
    def fits(self, target: Type, may_box: bool) -> bool:
        """Whether it could be passed for a parameter of this erased type."""

    @abstractmethod
    def complete(self, target: Type) -> Type:
        """Bind what is left of it, and return its type."""


class Functional(Deferred):
    """A lambda or a method reference."""

    @abstractmethod
    def parameter_types(self, count: int) -> list[Type]:
        """As far as it fixes them itself."""

    @abstractmethod
    def result(self) -> Type:
        """The type that it yields, if that is known before it is applied."""

    @abstractmethod
    def apply(self, parameters: list[Type] | None, expected: Type) -> Type:
        """Complete it, for these parameters and this expected result. Returns the type that it yields."""

    def complete(self, target: Type) -> Type:
        parameters, expected = function_type(target) or (None, None)
        self.apply(parameters, expected)
        return target


Argument: TypeAlias = Type | Deferred
Value: TypeAlias = Argument | TypeName | PackageName


def any_deferred(arguments: Sequence[Argument]) -> bool:
    for each in arguments:  # noqa: SIM110 (`any` would take three times as long)
        if isinstance(each, Deferred):
            return True
    return False


def completed(argument: Argument, target: Type) -> Type:
    return argument.complete(target) if isinstance(argument, Deferred) else argument
