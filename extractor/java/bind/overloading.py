"""Overload resolution, by the three phases of the Java Language Specification, section 15.12.2."""

from collections.abc import Sequence

from extractor.java.bind.members import Candidate, Overloads, functional_method
from extractor.java.bind.symbols import (
    BOXES,
    ArrayType,
    ClassFinder,
    ClassSymbol,
    ClassType,
    Method,
    Type,
    TypeVariable,
    erase,
)
from extractor.java.bind.types import is_subtype, unbox
from extractor.java.bind.values import Argument, Deferred, FunctionalExpression, any_deferred
from extractor.java.declarations import Flag

_PHASES = ((False, False), (True, False), (True, True))  # whether arguments may be boxed, and spread over varargs


def choose(overloads: Overloads, arguments: Sequence[Argument], caller: ClassSymbol) -> Method | None:
    """Returns the overload that the arguments select. If unknown types leave several, returns one of them.

    Returns None if none takes that many arguments. Those that the class `caller` can access are preferred.
    """
    count = len(arguments)
    if (fitting := overloads.by_count.get(count)) is None:
        fitting = overloads.by_count[count] = [each for each in overloads.candidates if takes(each.method, count)]
    if len(fitting) < 2:
        return fitting[0].method if fitting else None
    fitting = [each for each in fitting if _is_accessible(each.method, caller)] or fitting
    if any_deferred(arguments):
        return _by_phases(fitting, arguments, caller)
    key = (*fitting, *[each if type(each) is TypeVariable else erase(each) for each in arguments])  # type: ignore[arg-type]
    if key not in overloads.chosen:
        overloads.chosen[key] = _by_phases(fitting, arguments, caller)
    return overloads.chosen[key]


def takes(method: Method, count: int) -> bool:
    """Returns whether a method accepts `count` arguments."""
    declared = len(method.declared.parameters)
    return count == declared or (count >= declared - 1 and bool(method.flags & Flag.VARARGS))


def is_applicable(method: Method, arguments: Sequence[Argument], caller: ClassSymbol) -> bool:
    """Returns whether a method can be called with these arguments, allowing boxing and varargs."""
    candidate = Candidate(method, [erase(each) for each in method.parameters])
    return any(_applies(candidate, arguments, caller, *phase) for phase in _PHASES)


def spread(parameters: Sequence[Type], count: int) -> list[Type]:
    """Returns the parameter types for `count` arguments, with the varargs array expanded into elements."""
    last = parameters[-1].element if type(parameters[-1]) is ArrayType else None
    return [*parameters[:-1], *[last] * (count - len(parameters) + 1)]


def fits(argument: Argument, target: Type, may_box: bool, class_table: ClassFinder) -> bool:
    """Returns whether an argument can be passed for a parameter of the erased type `target`.

    `may_box` allows boxing and unboxing. An unknown type fits.
    """
    if isinstance(argument, Deferred):
        return argument.fits(target, may_box)
    if is_subtype(argument, target):
        return True
    if not may_box or argument == "void":
        return False
    return is_subtype(class_table.box(argument) if type(argument) is str else unbox(argument), target)


def _is_accessible(method: Method, caller: ClassSymbol) -> bool:
    if method.flags & Flag.PUBLIC or method.owner.top is caller.top:
        return True
    if not method.flags & Flag.PRIVATE and method.owner.file.package == caller.file.package:
        return True
    return bool(method.flags & Flag.PROTECTED) and any(
        method.owner in each.supertypes for each in caller.enclosing_classes
    )


def _applies(
    candidate: Candidate, arguments: Sequence[Argument], caller: ClassSymbol, may_box: bool, spreads: bool
) -> bool:
    if spreads and not candidate.method.flags & Flag.VARARGS:
        return False
    parameters = spread(candidate.parameters, len(arguments)) if spreads else candidate.parameters
    class_table = caller.file.class_table
    return len(parameters) == len(arguments) and all(
        fits(argument, parameter, may_box, class_table)
        for argument, parameter in zip(arguments, parameters, strict=True)
    )


def _by_phases(candidates: list[Candidate], arguments: Sequence[Argument], caller: ClassSymbol) -> Method:
    for may_box, spreads in _PHASES:
        if applicable := [each for each in candidates if _applies(each, arguments, caller, may_box, spreads)]:
            return _most_specific(applicable, arguments, spreads)
    return candidates[0].method


def _most_specific(candidates: list[Candidate], arguments: Sequence[Argument], spreads: bool) -> Method:
    padded = [*arguments, None]  # varargs are compared even if there is none
    types = {each: spread(each.parameters, len(padded)) if spreads else each.parameters for each in candidates}

    def preference(candidate: Candidate) -> tuple[int, int]:
        mine = types[candidate]
        beaten = sum(all(map(_is_as_specific, mine, types[other], padded)) for other in candidates)
        # Among classes that are missing, only the name tells which overload is meant.
        exact = sum(
            type(given) is ClassType and given.symbol.raw is wanted for given, wanted in zip(padded, mine, strict=False)
        )
        return exact, beaten

    return max(candidates, key=preference).method


def _is_as_specific(mine: Type, other: Type, argument: Argument) -> bool:
    if (
        mine != other
        and isinstance(argument, FunctionalExpression)
        and type(mine) is ClassType
        and type(other) is ClassType
    ):
        my_method, other_method = functional_method(mine.symbol), functional_method(other.symbol)
        if my_method and other_method and mine.symbol not in other.symbol.supertypes:
            return is_subtype(mine, other) or _returns_better(
                my_method.returns, other_method.returns, argument.result()
            )
    return is_subtype(mine, other)


def _returns_better(mine: Type, other: Type, result: Type) -> bool:
    """Compares lambda result types: a value beats `void`, and a primitive wins if the lambda returns a primitive."""
    if other == "void" or mine == "void":
        return other == "void"
    if (type(mine) is str) != (type(other) is str):
        return (type(mine) is str) == (result in BOXES)
    return is_subtype(erase(mine), erase(other))
