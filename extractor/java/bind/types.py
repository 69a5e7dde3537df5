"""Relations between types: subtyping, boxing and promotion."""

from extractor.java.bind.symbols import (
    BOXES,
    ArrayType,
    ClassSymbol,
    ClassType,
    Type,
    TypeVariable,
    bindings_of,
    erase,
    substitute,
)

NUMERIC = ("byte", "short", "char", "int", "long", "float", "double")
_UNBOXED = {f"java.lang.{box}": name for name, box in BOXES.items() if name != "void"}


def classes_of(subject: Type) -> list[ClassType]:
    """Returns the classes in which to look up a type's members: the class itself, or a variable's bounds."""
    if type(subject) is ClassType:
        return [subject]
    return subject.bounds if type(subject) is TypeVariable else []


def as_super(subject: Type, ancestor: ClassSymbol) -> ClassType | None:
    """Returns a type as its supertype `ancestor`, with type arguments filled in, or None if that is no supertype.

    `ArrayList<String>` as an `Iterable` is `Iterable<String>`.
    """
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
    """Returns what the type variables of `owner` stand for when its members are accessed through `site`."""
    seen_as = as_super(site, owner) if owner.variables else None
    return bindings_of(seen_as) if seen_as else {}


def unbox(subject: Type) -> Type:
    """Returns the primitive type of a wrapper class, and any other type unchanged."""
    for site in classes_of(subject):
        return _UNBOXED.get(site.symbol.name, subject)
    return subject


def promote(left: Type, right: Type) -> Type:
    """Returns the result type of arithmetic on two values, by numeric promotion.

    It is "boolean" if either is a boolean, and None for any other operand that is not numeric.
    """
    if left == right == "int":  # by far the most common
        return left
    left, right = unbox(left), unbox(right)
    if left in NUMERIC and right in NUMERIC:
        return max(str(left), str(right), "int", key=NUMERIC.index)
    return "boolean" if "boolean" in (left, right) else None


def is_subtype(subject: Type, target: Type) -> bool:
    """Returns whether one erased type is a subtype of another, or a primitive that widens to it.

    The answer is True if a type is unknown, or if a missing library could make it true.
    """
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
    """Returns the nearest common supertype of two reference types.

    If one is unknown or `null`, it returns the other.
    """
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
