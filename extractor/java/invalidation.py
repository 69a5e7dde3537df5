"""Finds which files must be bound again after some headers change, from names alone.

A file can use a class only by naming it, or a member or subclass that leads to it, and can use a member only by naming
it. So a change spreads from each declaration to those that name it, and then to the files that contain a changed name.
Declarations that share a name count as one, which can only cause extra work.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from msgspec import msgpack

from extractor.facts import FileFacts
from extractor.java.bind.class_table import jdk_can_name
from extractor.java.bind.members import may_be_functional
from extractor.java.declarations import CONSTRUCTOR, ClassDecl, FieldDecl, Flag, Header, MethodDecl, TypeParameter
from extractor.names import simple_name

Headers = Mapping[str, tuple[bytes, bool]]  # by path, each encoded header and whether its file is measured

_WORD = re.compile(r"[^\s.<>,?\[\]]+")
_IMPLICIT_BASES = frozenset(["Object", "Enum", "Record"])  # `super()` may mean one of these
_MAX_CLASSES_TO_FOLLOW = 40  # with more, binding every file is faster
_MAX_NAMES_TO_SEARCH = 40  # with more, decoding a file is quicker than searching it


class Aspect(Enum):
    """The aspect of a declaration that a change can affect."""

    HEAD = auto()  # a class's modifiers, type parameters and bases; a change affects whatever names it
    METHODS = auto()  # all methods of an interface, since a lambda uses one without naming it
    MEMBER = auto()  # a class's fields and methods of one name; constructors go by the class's name


Name = tuple[Aspect, str]


class Declaration(NamedTuple):
    """A declaration as compared between runs, with the names that it depends on."""

    name: Name
    package: str
    meaning: object  # all that the binder can learn from it
    needs: set[Name]


def changed_names(before: Headers, after: Headers) -> set[str] | None:
    """Returns the names whose meaning may differ between two runs' declarations of the Java files.

    Returns None if the names in all files must be resolved again.
    """
    edited = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    old, new = (_by_name(_declarations(headers, edited)) for headers in (before, after))
    wave = [each for name in old.keys() | new.keys() if old[name] != new[name] for each in old[name] + new[name]]
    changed: set[Name] = set()
    unread = set(after)
    needing: defaultdict[Name, list[Declaration]] = defaultdict(list)
    while wave:
        # The JDK's signatures and the language's own rules name classes too, where the tree is a JDK.
        if any(each.name[0] is not Aspect.MEMBER and jdk_can_name(each.package) for each in wave):
            return None
        fresh = {each.name for each in wave} - changed
        changed |= fresh
        words = {word.encode() for part, word in fresh if part is not Aspect.MEMBER}
        if len(words) > _MAX_CLASSES_TO_FOLLOW:
            return None
        naming = [path for path in unread if any(map(after[path][0].__contains__, words))]
        unread.difference_update(naming)
        for declaration in _declarations(after, naming):
            for name in declaration.needs:
                needing[name].append(declaration)
        wave = [each for name in fresh for each in needing.pop(name, ())]
    names = {word for part, word in changed if part is not Aspect.METHODS}
    return None if any((Aspect.MEMBER, base) in changed for base in _IMPLICIT_BASES) else names


def mentions_any(encoded: bytes, names: set[str]) -> bool:
    """Returns whether a file's encoded facts mention any of `names`. Keywords such as `record` can be names too."""
    if len(names) <= _MAX_NAMES_TO_SEARCH and not any(name.encode() in encoded for name in names):
        return False
    return facts_mention_any(msgpack.decode(encoded, type=FileFacts), names)


def facts_mention_any(facts: FileFacts, names: set[str]) -> bool:
    """Returns whether a file's facts, bound or not, mention any of `names`."""
    if not names:
        return False
    codes = [facts.code, *[each.code for each in facts.classes], *[each.code for each in facts.functions]]
    own = [simple_name(each.name) for each in facts.classes]  # an implicit class's name is not written
    tokens = "\0".join(own + [code.operands for code in codes] + [code.operators for code in codes])
    return not names.isdisjoint(tokens.split("\0"))


def _by_name(declarations: Iterable[Declaration]) -> defaultdict[Name, list[Declaration]]:
    found = defaultdict(list)
    for each in declarations:
        found[each.name].append(each)
    return found


def _declarations(headers: Headers, paths: Iterable[str]) -> Iterator[Declaration]:
    for path in filter(headers.__contains__, paths):
        encoded, is_measured = headers[path]
        yield from _File(path, msgpack.decode(encoded, type=Header), is_measured).declarations()


class _File:
    def __init__(self, path: str, header: Header, is_measured: bool) -> None:
        self._header = header
        self._setting = path, is_measured, header.package, header.imports_modules
        self._imports: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)  # by their last names
        for imports in (header.imports, header.static_imports):
            for each in imports:
                self._imports[each.rpartition(".")[2]].append((each, imports is header.static_imports))

    def declarations(self) -> Iterator[Declaration]:
        # If another file declares one of its top-level classes too, all of its classes get other keys.
        siblings = {(Aspect.HEAD, each.simple_name) for each in self._header.classes}
        for each in self._header.classes:
            yield from self._of_class(each, siblings)

    def _of_class(self, owner: ClassDecl, around: set[Name]) -> Iterator[Declaration]:
        name, bases = owner.simple_name, [owner.superclass, *owner.interfaces]
        is_functional = may_be_functional(owner)
        meaning = owner.flags, owner.type_parameters, bases, is_functional
        needs = around | {(Aspect.METHODS, name)} if is_functional else around
        yield self._declare((Aspect.HEAD, name), owner, meaning, bases + _bounds(owner.type_parameters), needs)
        if owner.flags & Flag.INTERFACE:
            inherited = {(Aspect.METHODS, word) for word in _WORD.findall(" ".join(bases))}
            yield self._declare((Aspect.METHODS, name), owner, owner.methods, _types(owner.methods), inherited)
        members: defaultdict[str, list[FieldDecl | MethodDecl]] = defaultdict(list)
        for field in owner.fields:
            members[field.name].append(field)
        for method in owner.methods:
            members[name if method.name == CONSTRUCTOR else method.name].append(method)
        if owner.is_record:  # a pattern takes its components by their order
            members[name] += owner.fields
        for word, alike in members.items():
            yield self._declare((Aspect.MEMBER, word), owner, alike, _types(alike), set())
        for inner in owner.classes:
            yield from self._of_class(inner, {(Aspect.HEAD, name)})

    def _declare(
        self, name: Name, owner: ClassDecl, meaning: object, types: list[str], needs: set[Name]
    ) -> Declaration:
        words = sorted(set(_WORD.findall(" ".join(types))))
        imports = [each for word in ("*", *words) for each in self._imports.get(word, ())]
        words += [word for imported, _ in imports for word in imported.split(".")]
        meaning = self._setting, owner.key, imports, meaning
        return Declaration(name, self._header.package, meaning, needs | {(Aspect.HEAD, word) for word in words})


def _bounds(parameters: list[TypeParameter]) -> list[str]:
    return [bound for each in parameters for bound in each.bounds]


def _types(members: Iterable[FieldDecl | MethodDecl]) -> list[str]:
    found = []
    for each in members:
        if isinstance(each, FieldDecl):
            found.append(each.type)
        else:
            found += [each.returns, *each.parameters, *each.throws, *_bounds(each.type_parameters)]
    return found
