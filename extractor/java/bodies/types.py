"""Converts the binder's types to those that the rules see."""

from functools import lru_cache

from extractor.bodies import syntax as ast
from extractor.java.bind.symbols import ArrayType, ClassSymbol, ClassType, Method, Type, Wildcard, erase

_UNCHECKED = frozenset(["java.lang.RuntimeException", "java.lang.Error"])
_ARGUMENT_LEVELS = 4  # an inferred type can double in size with each call, and no rule looks deeper


@lru_cache(maxsize=2**14)
def convert(subject: Type, levels: int = _ARGUMENT_LEVELS) -> ast.Type:
    """Converts a resolved Java type to the `Type` that the hazard rules use.

    A type variable or a wildcard is replaced by its upper bound. `? super T` gives UNKNOWN. Type arguments are kept to
    a depth of `levels`.
    """
    if type(subject) is ClassType:
        raw = class_type(subject.symbol)
        if not subject.arguments or not levels:
            return raw
        return ast.Type(*raw[:5], tuple([convert(each, levels - 1) for each in subject.arguments]))
    if type(subject) is str:
        return ast.UNKNOWN if subject == "null" else ast.Type(subject, is_bound=True)
    if type(subject) is ArrayType:
        return convert(subject.element, levels)._replace(storage="array")
    if type(subject) is Wildcard:
        return convert(subject.bound, levels) if subject.is_upper else ast.UNKNOWN
    return ast.UNKNOWN if subject is None else convert(erase(subject))


@lru_cache(maxsize=2**14)
def class_type(symbol: ClassSymbol) -> ast.Type:
    """Returns the type of a class, with no type arguments."""
    if symbol.is_missing:
        return ast.Type(symbol.name)
    supertypes = tuple([each.name for each in symbol.supertypes if each is not symbol])
    return ast.Type(symbol.name, is_bound=True, is_in_tree=bool(symbol.file.path), supertypes=supertypes)


@lru_cache(maxsize=2**14)
def checked_exceptions(method: Method) -> tuple[str, ...]:
    """Returns the classes in a method's `throws` clause, except those known to be unchecked and type variables."""
    thrown = [each for each in map(method.scope.resolve, method.declared.throws) if type(each) is ClassType]
    return tuple(
        each.symbol.name for each in thrown if _UNCHECKED.isdisjoint(base.name for base in each.symbol.supertypes)
    )
