"""Resolved types and their algebra. A primitive type is its name, as are "void" and "null"; None is an unknown type."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from extractor.java.bind.scopes import Scope
    from extractor.java.bind.symbols import ClassSymbol


@dataclass(slots=True, eq=False)
class ClassType:
    symbol: ClassSymbol
    arguments: tuple[Type, ...] = ()  # none for a raw type


@dataclass(slots=True, frozen=True)
class ArrayType:
    element: Type


@dataclass(slots=True, eq=False)
class Wildcard:
    bound: Type
    is_upper: bool  # `? extends`; a bare `?` is taken as `? super` an unknown type


class TypeVariable:
    def __init__(self, written_bounds: list[str], scope: Scope) -> None:
        self._written_bounds, self._scope = written_bounds, scope

    @cached_property
    def declared_bounds(self) -> list[Type]:
        return [self._scope.resolve(each) for each in self._written_bounds]

    @cached_property
    def bounds(self) -> list[ClassType]:
        """The classes that bound it, through other variables; there is at least one."""
        variable, seen = self, {self}
        while variable.declared_bounds and isinstance(first := variable.declared_bounds[0], TypeVariable):
            if first in seen:
                break
            seen.add(variable := first)
        classes = [each for each in variable.declared_bounds if isinstance(each, ClassType)]
        return classes or [self._scope.file.universe.object]


Type: TypeAlias = ClassType | ArrayType | Wildcard | TypeVariable | str | None
Bindings: TypeAlias = Mapping[TypeVariable, Type]

NUMERIC = ("byte", "short", "char", "int", "long", "float", "double")
BOXES = {"boolean": "Boolean", "char": "Character", "int": "Integer"} | {
    name: name.title() for name in ("byte", "short", "long", "float", "double", "void")
}
_UNBOXED = {f"java.lang.{box}": name for name, box in BOXES.items() if name != "void"}


def substitute(subject: Type, bindings: Bindings) -> Type:
    if not bindings:
        return subject
    if type(subject) is ClassType:
        if not subject.arguments:
            return subject
        return ClassType(subject.symbol, tuple([substitute(each, bindings) for each in subject.arguments]))
    if type(subject) is TypeVariable:
        return bindings.get(subject, subject)
    if type(subject) is ArrayType:
        return ArrayType(substitute(subject.element, bindings))
    if type(subject) is Wildcard:
        return Wildcard(substitute(subject.bound, bindings), subject.is_upper)
    return subject


def erase(subject: Type) -> Type:
    """Each class has one raw type, so erased types can be compared and hashed."""
    if type(subject) is ClassType:
        return subject.symbol.raw
    if type(subject) is TypeVariable:
        return subject.bounds[0].symbol.raw
    if type(subject) is ArrayType:
        return ArrayType(erase(subject.element))
    return erase(subject.bound) if type(subject) is Wildcard else subject


def bindings_of(site: ClassType) -> dict[TypeVariable, Type]:
    """What its class's variables stand for when a member is read: a wildcard yields its upper bound."""
    variables = site.symbol.variables
    if len(site.arguments) != len(variables):
        return {variable: erase(variable) for variable in variables}
    return {
        variable: (each.bound if each.is_upper else erase(variable)) if type(each) is Wildcard else each
        for variable, each in zip(variables, site.arguments, strict=True)
    }


def classes_of(subject: Type) -> list[ClassType]:
    """Where to look for its members."""
    if type(subject) is ClassType:
        return [subject]
    return subject.bounds if type(subject) is TypeVariable else []


def as_super(subject: Type, ancestor: ClassSymbol) -> ClassType | None:
    """`ArrayList<String>` as an `Iterable` is `Iterable<String>`."""
    for site in classes_of(subject):
        if site.symbol is ancestor:
            return site
        if found := site.symbol.supertypes.get(ancestor):
            if not found.arguments or not site.symbol.variables:
                return found
            bindings = bindings_of(site)
            return ClassType(ancestor, tuple([substitute(each, bindings) for each in found.arguments]))
    return None


def member_bindings(site: Type, owner: ClassSymbol) -> dict[TypeVariable, Type]:
    """For the members that `owner` declares, seen through `site`."""
    seen_as = as_super(site, owner) if owner.variables else None
    return bindings_of(seen_as) if seen_as else {}


def unbox(subject: Type) -> Type:
    for site in classes_of(subject):
        return _UNBOXED.get(site.symbol.name, subject)
    return subject


def promote(left: Type, right: Type) -> Type:
    """The type of arithmetic on two values."""
    left, right = unbox(left), unbox(right)
    if left in NUMERIC and right in NUMERIC:
        return max(str(left), str(right), "int", key=NUMERIC.index)
    return "boolean" if "boolean" in (left, right) else None


def is_subtype(subject: Type, target: Type) -> bool:
    """Up to erasure, with widening among primitives. What a missing library may make true is taken as true."""
    if subject is None or target is None:
        return True
    if type(target) is str:
        if subject == target:
            return True
        widens = subject in NUMERIC and target in NUMERIC and target != "char"
        return widens and NUMERIC.index(str(subject)) < NUMERIC.index(target)
    if type(subject) is str:
        return subject == "null"
    if type(target) is ArrayType:
        if type(subject) is not ArrayType:
            return False
        if type(subject.element) is str or type(target.element) is str:
            return subject.element == target.element
        return is_subtype(subject.element, target.element)
    wanted = classes_of(target)[0].symbol
    if type(subject) is ArrayType:
        return wanted.name in ("java.lang.Object", "java.lang.Cloneable", "java.io.Serializable")
    return any(wanted in site.symbol.supertypes or site.symbol.may_extend(wanted) for site in classes_of(subject))


def common_type(left: Type, right: Type) -> Type:
    """The nearest supertype of two reference types."""
    if left is None or left == "null":
        return right
    if right is None or right == "null" or is_subtype(right, erase(left)):
        return left
    if is_subtype(left, erase(right)):
        return right
    for site in classes_of(left):
        shared = [each for each in site.symbol.supertypes if as_super(right, each)]
        for ancestor in sorted(shared, key=lambda each: -len(each.supertypes)):
            return as_super(left, ancestor)
    return None
