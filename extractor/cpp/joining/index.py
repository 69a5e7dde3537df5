"""An index of the tree's classes, functions and variables, by location and by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol, TypeVar

from extractor.cpp.outline import (
    FIND_BY_NAME,
    ClassOutline,
    FileOutline,
    FunctionOutline,
    NamePath,
    Reference,
    Target,
    Variable,
    short_name,
)
from extractor.cpp.syntax.declarations import qualify
from extractor.discovery.tree import nearest

_MAX_ALIASES = 8  # limits how deeply aliases of aliases are followed


@dataclass(eq=False)
class Class:
    """A class of the tree, with its resolved bases and its members."""

    outline: ClassOutline
    path: str
    name: str
    key: str = ""
    bases: list["Class | str"] = field(default_factory=list)  # a library's by name
    has_unknown_base: bool = False
    methods: dict[str, list["Function"]] = field(default_factory=dict)
    fields: dict[str, "Field"] = field(default_factory=dict)

    def lineage(self) -> list["Class"]:
        """Returns this class and its ancestors in the tree, nearest first."""
        found = [self]
        for each in found:
            found += (base for base in each.bases if isinstance(base, Class) and base not in found)
        return found


@dataclass(eq=False)
class Function:
    """A function declaration or definition in the tree, with the class that owns it."""

    outline: FunctionOutline
    path: str
    name: str  # qualified
    owner: Class | None
    member: str = ""
    definition: "Function | None" = None  # of a method that is declared in its class, and defined outside it
    declaration: "Function | None" = None  # the reverse; each platform's file may have a definition


@dataclass(eq=False)
class Field:
    """A field of a class, or a global variable."""

    variable: Variable
    path: str
    name: str  # qualified
    owner: Class | None
    member: str = ""


@dataclass(eq=False)
class Alias:
    """A `typedef` or `using` alias."""

    type: NamePath
    path: str
    name: str


class _Named(Protocol):
    path: str
    name: str


Named = TypeVar("Named", bound=_Named)


def last_part(name: str) -> str:
    """Returns the part of a qualified name after the last `::`."""
    return name.rpartition("::")[2]


def parent_scope(name: str) -> str:
    """Returns the part of a qualified name before the last `::`."""
    return name.rpartition("::")[0]


def in_scope(candidates: Iterable[Named], name: str, scope: str) -> list[Named]:
    """Returns the candidates that `name` may refer to from `scope`.

    If no enclosing scope has one, any namespace is accepted, since a `using` directive may apply.
    """
    plain = name.removeprefix("::")
    fitting = [each for each in candidates if each.name == plain or each.name.endswith(f"::{plain}")]
    scope = "" if name.startswith("::") else scope
    while fitting:
        if exact := [each for each in fitting if each.name == qualify(scope, plain)]:
            return exact
        if not scope:
            break
        scope = parent_scope(scope)
    return [] if name.startswith("::") else fitting


def closest(candidates: Sequence[Named], path: str) -> Named:
    """Returns the candidate whose file is nearest to `path` in the directory tree. There must be at least one."""
    best = nearest(path, [each.path for each in candidates]) if len(candidates) > 1 else candidates[0].path
    return next(each for each in candidates if each.path == best)


def best_overload(candidates: Sequence[Function], arity: int, path: str) -> Function:
    """Picks an overload. It prefers one that takes `arity` arguments, is compiled, and is near `path`."""
    fitting = [each for each in candidates if each.outline.arity[0] <= arity <= each.outline.arity[1]] or candidates
    return closest([each for each in fitting if each.outline.facts.is_linked] or fitting, path)


class SymbolIndex:
    """Looks up the classes, functions and variables of the whole tree, by compiler target or by name."""

    def __init__(self, files: Sequence[FileOutline]) -> None:
        self.paths = {file.facts.path for file in files}
        self.classes = [Class(each, file.facts.path, each.facts.name) for file in files for each in file.classes]
        self.by_local_key = {(each.path, each.outline.facts.key): each for each in self.classes}
        self.functions: list[Function] = []
        # Keyed by unqualified name, like the next two.
        self.free_functions: defaultdict[str, list[Function]] = defaultdict(list)
        self.globals: defaultdict[str, list[Field]] = defaultdict(list)
        self._types: defaultdict[str, list[Class | Alias]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Class]] = defaultdict(list)
        self._class_places = {(c.path, *place): c for c in reversed(self.classes) for place in c.outline.places}
        self._method_places: defaultdict[tuple[str, int, str], list[Function]] = defaultdict(list)
        self._by_symbol: defaultdict[str, list[Function]] = defaultdict(list)
        self.find_type = cache(self._find_type)
        self._add_types(files)
        self._add_variables(files)
        self._add_functions(files)

    def _add_types(self, files: Sequence[FileOutline]) -> None:
        for each in self.classes:
            self._types[last_part(each.name)].append(each)
            self._by_name[each.name].append(each)
        for each in self.classes:
            is_unique = len(self._by_name[each.name]) == 1 and not each.outline.is_specialization
            each.key = each.name if is_unique else f"{each.outline.facts.key} ({each.path})"
        for file in files:
            for name, written in file.aliases:
                self._types[last_part(name)].append(Alias(written, file.facts.path, name))
        for each in self.classes:
            each.bases = [self.class_named(base, parent_scope(each.name), each.path) for base, _ in each.outline.bases]
            pairs = zip(each.bases, each.outline.bases, strict=True)
            each.has_unknown_base = any(isinstance(base, str) and not written.target for base, (written, _) in pairs)
        self.find_type.cache_clear()  # inherited names can be found now

    def _add_variables(self, files: Sequence[FileOutline]) -> None:
        for owner in self.classes:
            for each in owner.outline.fields:
                owner.fields.setdefault(
                    each.name, Field(each, owner.path, qualify(owner.name, each.name), owner, each.name)
                )
        for file in files:
            for each in file.variables:
                member = f"{each.name} ({file.facts.path})" if each.is_static else each.name
                self.globals[last_part(each.name)].append(Field(each, file.facts.path, each.name, None, member))

    def _add_functions(self, files: Sequence[FileOutline]) -> None:
        outlines = [(file.facts.path, each) for file in files for each in file.functions]
        # Members come before their definitions, and this platform's code before another's.
        outlines.sort(key=lambda pair: (not pair[1].facts.owner, not pair[1].facts.is_linked))
        taken: set[tuple[Class | None, str]] = set()
        for path, outline in outlines:
            facts = outline.facts
            owner = self.by_local_key[path, facts.owner] if facts.owner else self._owner_outside(outline, path)
            scope = owner.name if owner else qualify(outline.scope, outline.qualifier)
            function = Function(outline, path, qualify(scope, facts.name), owner)
            self.functions.append(function)
            if owner and not facts.owner and (declared := self._declaration_of(function, owner)):
                function.member, function.declaration = declared.member, declared
                declared.definition = declared.definition or function
                continue
            members = _numbered(facts.member if owner else qualify(scope, facts.member))
            function.member = next(each for each in members if (owner, each) not in taken)
            taken.add((owner, function.member))
            if owner:
                owner.methods.setdefault(facts.name, []).append(function)
                self._method_places[path, facts.line, short_name(facts.name)].append(function)
            else:
                self.free_functions[facts.name].append(function)
                self._by_symbol[outline.declaration.symbol if outline.declaration else ""].append(function)

    def _owner_outside(self, outline: FunctionOutline, path: str) -> Class | None:
        if not outline.qualifier:
            return None
        declaration = outline.declaration
        if declaration and declaration.owner and (owner := self.class_of(declaration.owner, path)):
            return owner
        found = self.resolve(outline.qualifier, outline.scope, path)[0]
        if not isinstance(found, Class):
            return None
        # Each platform may have a class of this name. Code for another platform belongs with another's.
        alike = [each for each in self._by_name[found.name] if each.outline.facts.is_linked == outline.facts.is_linked]
        return found if found in alike or not alike else closest(alike, path)

    def _declaration_of(self, definition: Function, owner: Class) -> Function | None:
        outline = definition.outline
        named = owner.methods.get(outline.facts.name, ())
        free = [each for each in named if not each.outline.facts.has_body and not each.definition]
        alike = [each for each in named if each.outline.facts.member == outline.facts.member]
        exact = self._methods_at(outline.declaration) if outline.declaration else []
        choices = (
            [each for each in exact if each.owner is owner and not each.definition and not each.outline.facts.has_body],
            [each for each in alike if each in free],
            [each for each in (*exact, *alike) if each.definition and each.definition.path != definition.path],
            [each for each in free if each.outline.arity[1] == outline.arity[1]],
        )
        return next((each[0] for each in choices if each), None)

    def _methods_at(self, target: Target) -> list[Function]:
        found = self._method_places.get((target.path, target.line, short_name(target.name)), [])
        if len(found) > 1:  # on one line, or from one macro
            declared = [(each, each.outline.declaration) for each in found]
            return [each for each, its in declared if its and its.signature == target.signature] or found
        return found

    def library_key(self, name: str) -> str:
        """Returns the key of a library class, distinct from that of any class of the tree with the same name."""
        return f"{name} (library)" if name in self._by_name else name

    def class_of(self, target: Target, path: str) -> Class | None:
        """Returns the class of the tree that a compiler target refers to, as seen from the file `path`.

        Returns None if the tree has no such class.
        """
        if found := self._class_places.get((target.path, target.line, target.name)):
            return found
        candidates = self._by_name.get(target.qualified, []) if target.path else []
        candidates = [each for each in candidates if target.path in (FIND_BY_NAME, each.path)]
        return _best_class(candidates, path) if candidates else None

    def function_of(self, target: Target, path: str) -> Function | None:
        """Returns the function of the tree that a compiler target refers to, as seen from the file `path`.

        Returns None if the tree has no such function.
        """
        if not target.owner:
            candidates = self._by_symbol.get(target.symbol, []) if target.symbol else []
            if not candidates and target.path:  # its definition may not have compiled
                named = self.free_functions.get(target.name, ())
                candidates = [each for each in named if each.name == target.qualified and each.outline.facts.is_linked]
            return best_overload(candidates, target.arity, path) if candidates else None
        return next(iter(self._methods_at(target)), None)

    def class_named(self, reference: Reference, scope: str, path: str) -> Class | str:
        """Returns the class that a base or friend declaration refers to, or its name if it is outside the tree."""
        if reference.target:
            return self.class_of(reference.target, path) or reference.target.qualified or reference.target.name
        assert reference.written
        return self.resolve(reference.written.types[0], scope, path)[0]

    def resolve(self, name: str, scope: str, path: str, limit: int = _MAX_ALIASES) -> list[Class | str]:
        """Returns the classes that a type name stands for. A library's class is returned as its name.

        An alias can give several: its outer type first, and then its template arguments. `limit` bounds how far aliases
        are followed.
        """
        found = self.find_type(name, scope, path)
        if isinstance(found, Alias) and limit and found.type.types != (name,):
            inner = parent_scope(found.name)
            return [each for part in found.type.types[:8] for each in self.resolve(part, inner, path, limit // 2)]
        return [found if isinstance(found, Class) else name.removeprefix("::")]

    def _find_type(self, name: str, scope: str, path: str) -> Class | Alias | None:
        candidates = self._types.get(last_part(name))
        if not candidates:
            return None
        found = in_scope(candidates, name, scope)
        # A nested class is visible without its qualifier only in its outer class, and in those that derive from it.
        visible = {each.name for outer in self.enclosing(scope, path) for each in outer.lineage()} | {scope}
        hiding = {each: each.name.removesuffix(name.removeprefix("::")).removesuffix("::") for each in found}
        found = [each for each, outer in hiding.items() if outer in visible or outer not in self._by_name]
        classes = [each for each in found if isinstance(each, Class)]
        return _best_class(classes, path) if classes else closest(found, path) if found else None

    def enclosing(self, scope: str, path: str) -> Iterator[Class]:
        """Yields the classes that enclose a scope, the innermost first."""
        while scope:
            if scope in self._by_name:
                yield _best_class(self._by_name[scope], path)
            scope = parent_scope(scope)


def _best_class(candidates: Sequence[Class], path: str) -> Class:
    def preference(each: Class) -> tuple[bool, bool]:
        return each.outline.facts.is_linked, not each.outline.is_specialization

    best = max(map(preference, candidates))
    return closest([each for each in candidates if preference(each) == best], path)


def _numbered(member: str) -> Iterator[str]:
    yield member
    yield from (f"{member} #{number}" for number in range(2, 2**31))
