"""Resolves references into uses."""

from typing import NamedTuple

import grammars
from extractor.cpp.joining.index import (
    Class,
    Field,
    Function,
    SymbolIndex,
    best_overload,
    closest,
    last_part,
    parent_scope,
)
from extractor.cpp.joining.libraries import Libraries, api_bits
from extractor.cpp.joining.name_lookup import Context, NameBinder, Unknown
from extractor.cpp.outline import CallContext, DeclarationKind, NamePath, Reference, Target
from extractor.cpp.syntax.declarations import qualify
from extractor.cpp.syntax.keywords import looks_like_macro
from extractor.facts import Api, UseKind

_STANDARD_MACROS = frozenset(grammars.load("cpp")["macros"]["standard"])
_NO_LISTS: frozenset[str] = frozenset()
_OF_CLASSES = frozenset(["thread", "scoped_lock"])
_ACCESSES = (UseKind.READ, UseKind.WRITE)


class Link(NamedTuple):
    """A resolved reference: the same data as a `Use`, without the lines."""

    kind: UseKind
    owner: str
    member: str
    api: int = 0
    bound: bool = True
    lists: frozenset[str] = _NO_LISTS  # of library names
    callee: Function | None = None
    built: Class | None = None  # the class that the call constructs, even implicitly


class ReferenceResolver:
    """Resolves each reference to the classes, functions and fields that it uses."""

    def __init__(self, index: SymbolIndex, libraries: Libraries) -> None:
        self._index, self._libraries, self._names = index, libraries, NameBinder(index)
        self._known: dict[tuple[object, ...], list[Link]] = {}

    def links(self, reference: Reference, context: Context) -> list[Link]:
        """Returns what a reference uses, from the compiler's binding or else by name."""
        target, written = reference.target, reference.written
        key = reference, context if written else context.path
        if (links := self._known.get(key)) is None:
            if target:
                links = self._bound(reference, target, context)
            else:
                assert written
                links = self._by_name(reference, written, context)
            self._known[key] = links
        return links

    def class_link(self, kind: UseKind, used: Class | str, is_bound: bool = True) -> list[Link]:
        """Returns a list with the one Link for a use of a class, or an empty list if that use does not count.

        A library's class counts only as a base class, or as a field's type if it is a listed API class.
        """
        if isinstance(used, Class):
            return [Link(kind, used.key, "", built=used)] if used.outline.facts.is_linked else []
        lists = self._libraries.lists_of(used) & _OF_CLASSES
        if kind is UseKind.BASE or (kind is UseKind.FIELD_TYPE and lists):
            return [Link(kind, self._index.library_key(used), "", api_bits(lists), is_bound, lists)]
        return []

    def _bound(self, reference: Reference, target: Target, context: Context) -> list[Link]:
        index, kind = self._index, reference.kind
        if target.kind in (DeclarationKind.CLASS, DeclarationKind.ALIAS):
            return self.class_link(kind, index.class_of(target, context.path) or target.qualified)
        if target.kind is DeclarationKind.CONSTANT:
            return self._constant(target.qualified)
        owner = index.class_of(target.owner, context.path) if target.owner else None
        if target.kind is DeclarationKind.VARIABLE:
            return self._access(kind, target, owner, context)
        if not target.is_implicit and (function := index.function_of(target, context.path)):
            return _call(function)
        if owner:
            return self._undeclared_member(reference, target, owner, context)
        if target.owner and target.path in index.paths:
            return []  # a lambda, which belongs to the function around it
        if target.is_implicit and reference.is_plain_variable:
            return []
        return [self._library_call(reference, target, context)]

    def _library_call(self, reference: Reference, target: Target, context: Context) -> Link:
        owner, member = (
            (target.scope, target.signature) if target.owner else ("", qualify(target.scope, target.signature))
        )
        lists = self._libraries.lists_of(target.qualified)
        if target.kind is DeclarationKind.CONSTRUCTOR:
            lists = self._libraries.lists_of(target.scope) & _OF_CLASSES if reference.arity > 0 else _NO_LISTS
        elif reference.written and "stringstream" in self._names.type_name(reference.written, context):
            owner, lists = "std::stringstream", _NO_LISTS  # which shares its methods with the streams of files
        elif reference.written and target.scope == "std" and "stream" in target.signature:
            lists |= {"io"}
        return Link(UseKind.CALL, self._index.library_key(owner), member, api_bits(lists), lists=lists)

    def _undeclared_member(self, reference: Reference, target: Target, owner: Class, context: Context) -> list[Link]:
        """Links a member that has no declaration in the source: the compiler or a library's macro generated it."""
        is_default = target.kind is DeclarationKind.CONSTRUCTOR and not target.arity
        if is_default and last_part(owner.name) in owner.methods:  # the compiler gave up on those that are written
            return self._construction(owner, reference, context)
        if target.kind is DeclarationKind.CONSTRUCTOR and reference.is_plain_variable:
            return [Link(UseKind.TYPE, owner.key, "", built=owner)]
        return [Link(UseKind.CALL, owner.key, target.signature, built=owner)]

    def _access(self, kind: UseKind, target: Target, owner: Class | None, context: Context) -> list[Link]:
        if target.owner:
            key = owner.key if owner else self._index.library_key(target.scope)
            return [Link(kind, key, target.name, Api.ATOMIC * target.is_volatile)]
        named = [each for each in self._index.globals.get(target.name, ()) if each.name == target.qualified]
        return [Link(kind, "", closest(named, context.path).member if named and target.path else target.qualified)]

    def _by_name(self, reference: Reference, written: NamePath, context: Context) -> list[Link]:
        kind = reference.kind
        if kind is not UseKind.CALL and kind not in _ACCESSES:
            classes = self._index.resolve(written.types[0], context.scope, context.path)
            return [link for each in dict.fromkeys(classes) for link in self.class_link(kind, each, is_bound=False)]
        referent = self._names.referent(written, reference.arity, context)
        if isinstance(referent, Field):
            return self._field(reference, referent, context)
        if isinstance(referent, Function):
            return _call(referent) if reference.arity >= 0 else []
        if isinstance(referent, Class):
            built = self._construction(referent, reference, context) if kind is UseKind.CALL else []
            return built + (self.class_link(UseKind.TYPE, referent) if written.path else [])
        if kind is UseKind.READ and reference.arity < 0 and "::" in referent.name:
            return self._constant(referent.name)
        return self._unknown(referent, reference) if kind is UseKind.CALL and reference.arity >= 0 else []

    def _constant(self, name: str) -> list[Link]:
        """Links a library constant only if it makes a call asynchronous, as `Qt::QueuedConnection` does."""
        is_queued = "queued" in self._libraries.lists_of(name)
        return [Link(UseKind.TYPE, "", name, Api.ASYNC)] if is_queued else []

    def _field(self, reference: Reference, field: Field, context: Context) -> list[Link]:
        if field.owner and not field.owner.outline.facts.is_linked:
            return []
        is_initializer = reference.role is CallContext.INITIALIZER
        kind = UseKind.WRITE if is_initializer else UseKind.READ if reference.kind is UseKind.CALL else reference.kind
        links = [Link(kind, field.owner.key if field.owner else "", field.member)]
        if is_initializer and not field.variable.type.is_pointer:
            held = self._names.referent(field.variable.type, -1, context._replace(scope=parent_scope(field.name)))
            links += self._construction(held, reference, context) if isinstance(held, Class) else []
        return links

    def _construction(self, built: Class, reference: Reference, context: Context) -> list[Link]:
        named = built.methods.get(last_part(built.name), ())
        arity = max(reference.arity, 0)
        if fitting := [each for each in named if each.outline.arity[0] <= arity <= each.outline.arity[1]]:
            return _call(best_overload(fitting, arity, context.path))
        if reference.arity == 0 and built.outline.facts.is_linked and not reference.has_braces:
            return [Link(UseKind.CALL, built.key, f"{last_part(built.name)}()", built=built)]
        return []

    def _unknown(self, unknown: Unknown, reference: Reference) -> list[Link]:
        name, lists_of = unknown.name, self._libraries.lists_of
        for owner in unknown.owners:
            if lists := lists_of(f"{owner}::{name}"):
                return [Link(UseKind.CALL, owner, name, api_bits(lists), False, lists)]
        lists = _NO_LISTS
        if unknown.may_be_free:
            is_from_c = name.startswith("std::") and name not in ("std::remove", "std::bind")
            lists = lists_of(name) or (lists_of(name.removeprefix("std::")) if is_from_c else _NO_LISTS)
        if not name or (not lists and (name in _STANDARD_MACROS or looks_like_macro(name))):
            return []
        lists = lists - _OF_CLASSES if not reference.arity else lists
        return [Link(UseKind.CALL, "", name, api_bits(lists), False, lists)]


def _call(function: Function) -> list[Link]:
    owner = function.owner
    if owner and not owner.outline.facts.is_linked:
        return []
    built = owner if function.outline.facts.is_constructor else None
    return [Link(UseKind.CALL, owner.key if owner else "", function.member, callee=function, built=built)]
