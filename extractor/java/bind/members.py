"""Finds a class's methods, including inherited ones and excluding overridden ones."""

from dataclasses import dataclass, field
from functools import cache

from extractor.java.bind.symbols import ClassSymbol, ClassType, Method, Type, Wildcard, bindings_of, erase, substitute
from extractor.java.bind.types import is_subtype, member_bindings
from extractor.java.declarations import CONSTRUCTOR, ClassDecl, Flag, MethodDecl


@dataclass(slots=True, eq=False)
class Candidate:
    """One overload that a call may select, with its erased parameter types."""

    method: Method
    parameters: list[Type]  # erased, as the class that has the method sees them


@dataclass(slots=True)
class Overloads:
    """All methods of one name in a class, with caches for overload resolution."""

    candidates: list[Candidate]
    by_count: dict[int, list[Candidate]] = field(default_factory=dict)  # those that take so many arguments
    chosen: dict[tuple[object, ...], Method | None] = field(default_factory=dict)  # by the types of the arguments


@cache
def overloads(symbol: ClassSymbol, name: str) -> Overloads:
    """Returns the methods called `name` that a class declares or inherits."""
    return Overloads(_candidates(symbol, name))


def _candidates(symbol: ClassSymbol, name: str) -> list[Candidate]:
    found: dict[tuple[Type, ...], Candidate] = {}
    for ancestor, seen_as in symbol.supertypes.items():
        for method in ancestor.methods_by_name.get(name, ()):
            is_interface_static = ancestor.is_interface and method.flags & Flag.STATIC
            if ancestor is not symbol and (is_interface_static or not symbol.inherits(method.flags, ancestor)):
                continue
            bindings = bindings_of(seen_as) if ancestor is not symbol else {}
            parameters = [erase(substitute(each, bindings)) for each in method.parameters]
            # A method may also override one that is generic by taking the erasure of its parameters.
            earlier = found.get(tuple(parameters)) or (bindings and found.get(tuple(map(erase, method.parameters))))
            if not earlier:
                found[tuple(parameters)] = Candidate(method, parameters)
            elif _overrides(method, earlier.method, symbol):
                earlier.method = method
        if name == CONSTRUCTOR:
            break
    return list(found.values())


def _overrides(later: Method, earlier: Method, symbol: ClassSymbol) -> bool:
    """Returns whether `later` overrides `earlier`. Interfaces come in no particular order, so that can happen."""
    if later.owner is earlier.owner or earlier.owner is symbol:
        return False
    if earlier.owner in later.owner.supertypes:
        return earlier.owner.is_interface or symbol.is_interface
    # Of two unrelated abstract methods, the compiler takes the later unless its result is wider.
    both_abstract = earlier.flags & later.flags & Flag.ABSTRACT and later.owner not in earlier.owner.supertypes
    return bool(both_abstract) and is_subtype(erase(later.returns), erase(earlier.returns))


@cache
def functional_method(symbol: ClassSymbol) -> Method | None:
    """Returns the single abstract method of a functional interface, or None for any other class."""
    if not may_be_functional(symbol.declared):
        return None
    names = {method.name for each in symbol.supertypes if each.is_interface for method in each.methods}
    methods = [each.method for name in names for each in overloads(symbol, name).candidates]
    abstract = [each for each in methods if each.flags & Flag.ABSTRACT and not _is_of_object(each.declared)]
    return abstract[0] if len({each.name for each in abstract}) == 1 else None


def function_type(target: Type) -> tuple[list[Type], Type] | None:
    """Returns the parameter and result types of a functional interface's method, or None for any other type.

    A wildcard is replaced by its bound.
    """
    if type(target) is not ClassType or not (method := functional_method(target.symbol)):
        return None
    plain = [each.bound if type(each) is Wildcard and each.bound else each for each in target.arguments]
    bindings = member_bindings(ClassType(target.symbol, tuple(plain)), method.owner)
    return [substitute(each, bindings) for each in method.parameters], substitute(method.returns, bindings)


def may_be_functional(declared: ClassDecl) -> bool:
    """Returns whether a declaration may be a functional interface, judging by its own methods."""
    abstract = {each.name for each in declared.methods if each.flags & Flag.ABSTRACT and not _is_of_object(each)}
    return bool(declared.flags & Flag.INTERFACE) and len(abstract) < 2


def _is_of_object(method: MethodDecl) -> bool:
    return (method.name, len(method.parameters)) in (("equals", 1), ("hashCode", 0), ("toString", 0))
