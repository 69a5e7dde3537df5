"""Binds by name what the compiler could not: code that depends on a template parameter or on a missing library."""

from dataclasses import dataclass
from typing import NamedTuple

from extractor.cpp.joining.index import (
    Class,
    Field,
    Function,
    SymbolIndex,
    best_overload,
    closest,
    in_scope,
    last_part,
    parent_scope,
)
from extractor.cpp.outline import NamePath
from extractor.cpp.syntax.name_paths import ELEMENT, RESULT

_TRANSPARENT = frozenset([ELEMENT, RESULT, ".first", "->first", ".second", "->second"])


class Context(NamedTuple):
    """The file, scope and class in which an expression occurs."""

    path: str
    scope: str
    owner: Class | None


@dataclass(frozen=True)
class Unknown:
    """A name that is not declared in the tree, with the library classes that it may be a member of."""

    name: str
    owners: tuple[str, ...] = ()
    may_be_free: bool = False


Referent = Class | Field | Function | Unknown


class _Value(NamedTuple):
    types: list[Class | str]  # the outermost first
    is_pointer: bool = False


class NameBinder:
    """Resolves names and member accesses from declared types, without the compiler."""

    def __init__(self, index: SymbolIndex) -> None:
        self._index = index

    def referent(self, written: NamePath, arity: int, context: Context) -> Referent:
        """Returns the class, field or function that the last name in the expression `written` refers to.

        `arity` is the number of arguments, or -1 if it is not a call. A name that the tree lacks gives an `Unknown`.
        """
        if not written.path:
            found = self._typed(written, context.scope, context.path).types[0]
            return found if isinstance(found, Class) else Unknown(found, may_be_free=True)
        if len(written.path) == 1 and not written.types:
            return self._name(written.path[0], arity, context)
        receiver = self._value(NamePath(written.types, written.is_pointer, written.path[:-1]), context)
        return self._member(_dereferenced(receiver, written.path[-1]), written.path[-1].lstrip(".->"), arity, context)

    def type_name(self, written: NamePath, context: Context) -> str:
        """Returns the name of an expression's type, or "" if it is unknown."""
        found = self._value(written, context).types[0]
        return found.name if isinstance(found, Class) else found

    def _typed(self, written: NamePath, scope: str, path: str) -> _Value:
        types = [each for name in written.types for each in self._index.resolve(name, scope, path)]
        return _Value(types, written.is_pointer)

    def _value(self, written: NamePath, context: Context) -> _Value:
        steps = written.path
        if written.types:
            value = self._typed(written, context.scope, context.path)
        elif steps[0] == "this":
            value, steps = _Value([context.owner or ""], True), steps[1:]
        else:
            value, steps = self._value_of(self._name(steps[0], -1, context)), steps[1:]
        for step in steps:
            value = _dereferenced(value, step)
            found = self._member(value, "operator[]" if step == ELEMENT else step.lstrip(".->"), -1, context)
            if not isinstance(found, Unknown) and not (step == ELEMENT and value.is_pointer):
                value = self._value_of(found)
            elif isinstance(value.types[0], str) and len(value.types) > 1:
                value = _contents(value)
            elif step not in _TRANSPARENT:
                value = _Value([""])
        return value

    def _value_of(self, referent: Referent) -> _Value:
        if isinstance(referent, Field):
            return self._typed(referent.variable.type, parent_scope(referent.name), referent.path)
        if isinstance(referent, Function):
            if referent.outline.facts.is_constructor and referent.owner:
                return _Value([referent.owner])
            return self._typed(referent.outline.result, parent_scope(referent.name), referent.path)
        return _Value([referent if isinstance(referent, Class) else referent.name if referent.may_be_free else ""])

    def _member(self, value: _Value, name: str, arity: int, context: Context) -> Referent:
        owner = value.types[0]
        if isinstance(owner, str):
            return Unknown(name, (owner,) if owner else ())
        lineage = owner.lineage()
        for each in lineage:
            if name in each.fields:
                return each.fields[name]
            if name in each.methods:
                return best_overload(each.methods[name], arity, context.path)
        return Unknown(name, tuple(base for each in lineage for base in each.bases if isinstance(base, str)))

    def _name(self, name: str, arity: int, context: Context) -> Referent:
        index, word, qualifier = self._index, last_part(name), parent_scope(name)
        if qualifier:
            owners = [
                each for each in index.resolve(qualifier, context.scope, context.path)[:1] if isinstance(each, Class)
            ]
        elif name == word:
            owners = [*filter(None, [context.owner]), *index.enclosing(context.scope, context.path)]
        else:
            owners = []
        members = [self._member(_Value([each]), word, arity, context) for each in owners]
        if found := next((each for each in members if not isinstance(each, Unknown)), None):
            return found
        named = index.resolve(name, context.scope, context.path)[0]
        if isinstance(named, Class):
            return named
        if functions := in_scope(index.free_functions.get(word, ()), name, context.scope):
            return best_overload(functions, arity, context.path)
        variables = in_scope(index.globals.get(word, ()), name, context.scope)
        if variables := [each for each in variables if each.path == context.path or not each.variable.is_static]:
            return closest(variables, context.path)
        if not members or not isinstance(unknown := members[0], Unknown):
            return Unknown(named, may_be_free=True)
        # `close()` in a class whose base is missing is more likely to be the base's than the C library's.
        may_be_inherited = (
            word[:1].islower() and "_" not in word and any(c.has_unknown_base for c in owners[0].lineage())
        )
        return Unknown(word, unknown.owners, may_be_free=not qualifier and not may_be_inherited)


def _dereferenced(value: _Value, step: str) -> _Value:
    """Dereferences a smart pointer or an iterator, if `step` applies `->` to a value that is not a raw pointer."""
    if not step.startswith("->") or value.is_pointer or len(value.types) == 1:
        return value
    outer = value.types[0]
    if isinstance(outer, Class) and not any("operator->" in each.methods for each in outer.lineage()):
        return value
    return _contents(value)


def _contents(container: _Value) -> _Value:
    """Guesses a library template's element type: its last argument that is a class of the tree."""
    classes = [each for each in container.types[1:] if isinstance(each, Class)]
    return _Value([classes[-1]] if classes else container.types[1:])
