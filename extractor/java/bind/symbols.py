"""Classes and their members. Each resolves its written types when they are first needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from extractor.java.bind.scopes import ClassScope, Scope
from extractor.java.bind.types import ClassType, Type, TypeVariable, bindings_of, substitute
from extractor.java.declarations import CONSTRUCTOR, ClassDecl, FieldDecl, Flag, MethodDecl
from extractor.java.signatures import member_name

Member = TypeVar("Member", "ClassSymbol", "Field")


class ClassSymbol:
    def __init__(self, declared: ClassDecl, around: Scope, outer: ClassSymbol | None, is_missing: bool = False) -> None:
        self.declared, self.is_missing = declared, is_missing
        self.file = around.file
        self.name = declared.key
        self.key = declared.key + self.file.key_suffix
        self.is_interface = bool(declared.flags & Flag.INTERFACE)
        self.outwards: list[ClassSymbol] = [self, *outer.outwards] if outer else [self]
        self.top = self.outwards[-1]
        self._head = around.with_variables(declared.type_parameters)  # where its bases are looked up
        self.variables = self._head.variables if declared.type_parameters else []
        self.scope = ClassScope(self._head, self)
        self.raw = ClassType(self)
        self.this = ClassType(self, tuple(self.variables))
        self._bases: list[ClassType] | None = None

    @property
    def bases(self) -> list[ClassType]:
        """The superclass, `Object` for an interface, and then the interfaces."""
        if self._bases is None:
            self._bases = []  # finding a base may lead back here, through a static import or a cycle
            written = [
                self._head.resolve(each) for each in [self.declared.superclass, *self.declared.interfaces] if each
            ]
            self.extend([each for each in written if isinstance(each, ClassType)], bool(self.declared.superclass))
        return self._bases

    def extend(self, bases: list[ClassType], has_superclass: bool) -> None:
        is_rooted = has_superclass or self.name == "java.lang.Object"
        self._bases = bases if is_rooted else [self.file.universe.object, *bases]

    def lineage(self) -> Iterator[ClassType]:
        """Itself, its superclasses and then its interfaces, each once, in terms of its own variables."""
        seen, pending = {self}, [self.this]
        interfaces: list[ClassType] = []
        while pending or interfaces:
            each = pending.pop() if pending else interfaces.pop(0)
            yield each
            bindings = bindings_of(each)
            for base in each.symbol.bases:
                if base.symbol not in seen:
                    seen.add(base.symbol)
                    viewed = ClassType(base.symbol, tuple([substitute(part, bindings) for part in base.arguments]))
                    (interfaces if base.symbol.is_interface else pending).append(viewed)

    @cached_property
    def supertypes(self) -> dict[ClassSymbol, ClassType]:
        return {each.symbol: each for each in self.lineage()}

    @cached_property
    def missing_ancestor(self) -> ClassSymbol | None:
        return next((each for each in self.supertypes if each.is_missing), None)

    def may_extend(self, other: ClassSymbol) -> bool:
        """A missing library can derive from any class that is open to it, but not from the tree that uses it."""
        return bool(self.missing_ancestor) and not other.file.is_measured and not other.declared.flags & Flag.FINAL

    def inherits(self, flags: int, owner: ClassSymbol) -> bool:
        """Whether a member that `owner` declares is one of this class's members."""
        if owner is self or flags & (Flag.PUBLIC | Flag.PROTECTED):
            return True
        return not flags & Flag.PRIVATE and owner.file.package == self.file.package

    def depth(self, as_interface: bool) -> int:
        """Of inheritance. A missing class is taken to extend Object, and a missing interface nothing."""
        level, seen, depth = {self}, {self}, 0
        while True:
            level = {base.symbol for each in level for base in (each.bases[1:] if as_interface else each.bases[:1])}
            if not level or depth == len(seen := seen | level):  # the second ends a cycle
                return depth
            depth += 1

    @cached_property
    def members(self) -> list[ClassSymbol]:
        return [ClassSymbol(each, self.scope, self) for each in self.declared.classes]

    @cached_property
    def classes(self) -> dict[str, ClassSymbol]:
        return {each.declared.simple_name: each for each in self.members}

    def find_class(self, name: str) -> ClassSymbol | None:
        if name in self.classes:  # before its bases are asked for, as they may be named through it
            return self.classes[name]
        return self._inherited([(each.symbol, each.symbol.classes.get(name)) for each in self.lineage()])

    def _inherited(self, declared: list[tuple[ClassSymbol, Member | None]]) -> Member | None:
        """The nearest member. One that is not inherited itself still hides those of its own ancestors."""
        hidden: set[ClassSymbol] = set()
        for owner, member in declared:
            if member and owner not in hidden:
                if self.inherits(member.declared.flags, owner):
                    return member
                hidden.update(each.symbol for each in owner.lineage())
        return None

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {each.name: Field(each, self) for each in self.declared.fields}

    def find_field(self, name: str) -> Field | None:
        return self.fields.get(name) or self._inherited([(each, each.fields.get(name)) for each in self.supertypes])

    @cached_property
    def methods(self) -> list[Method]:
        return [Method(each, self) for each in self.declared.methods]

    @cached_property
    def methods_by_name(self) -> dict[str, list[Method]]:
        found = defaultdict(list)
        for method in self.methods:
            found[method.name].append(method)
        return dict(found)


class Field:
    def __init__(self, declared: FieldDecl, owner: ClassSymbol) -> None:
        self.declared, self.owner = declared, owner

    @cached_property
    def type(self) -> Type:
        return self.owner.scope.resolve(self.declared.type)


class Method:
    def __init__(self, declared: MethodDecl, owner: ClassSymbol) -> None:
        self.declared, self.owner = declared, owner
        self.name, self.flags = declared.name, declared.flags
        self.scope = owner.scope.with_variables(declared.type_parameters)
        self.variables: list[TypeVariable] = self.scope.variables if declared.type_parameters else []

    @cached_property
    def parameters(self) -> list[Type]:
        return [self.scope.resolve(each) for each in self.declared.parameters]

    @cached_property
    def returns(self) -> Type:
        return self.scope.resolve(self.declared.returns)

    @cached_property
    def member(self) -> str:
        name = self.owner.declared.simple_name if self.name == CONSTRUCTOR else self.name
        return self.declared.member or member_name(name, self.declared.parameters)

    @cached_property
    def api(self) -> int:
        return 0 if self.name == CONSTRUCTOR else self.owner.file.universe.libraries.of_method(self.owner, self.name)
