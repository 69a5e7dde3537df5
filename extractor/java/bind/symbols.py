"""The symbol table: types, classes with their members, and scopes. Each resolves its types on first use.

They share a module because Java defines each by the others: a type names a class, a class has a scope, and a scope
turns names into types. A primitive type is its name, as are "void" and "null"; None is an unknown type.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, TypeVar

from extractor.facts import Api
from extractor.java.bind.lazy import lazy
from extractor.java.bind.libraries import Libraries
from extractor.java.declarations import CONSTRUCTOR, ClassDecl, FieldDecl, Flag, MethodDecl, TypeParameter
from extractor.java.frameworks import families
from extractor.java.signatures import ParsedType, member_name, parse_type

BOXES = {"boolean": "Boolean", "char": "Character", "int": "Integer"} | {
    name: name.title() for name in ("byte", "short", "long", "float", "double", "void")
}

# Types.


@dataclass(slots=True, eq=False)
class ClassType:
    """A class or interface type, with its type arguments."""

    symbol: ClassSymbol
    arguments: tuple[Type, ...] = ()  # none for a raw type


@dataclass(slots=True, frozen=True)
class ArrayType:
    """An array type."""

    element: Type


@dataclass(slots=True, eq=False)
class Wildcard:
    """A wildcard type argument: `?`, `? extends T` or `? super T`."""

    bound: Type
    is_upper: bool  # `? extends`; a bare `?` is taken as `? super` an unknown type


class TypeVariable:
    """A type variable of a generic class or method."""

    def __init__(self, written_bounds: list[str], scope: Scope) -> None:
        self._written_bounds, self._scope = written_bounds, scope

    @lazy
    def declared_bounds(self) -> list[Type]:
        """Returns the types in its `extends` clause."""
        return [self._scope.resolve(each) for each in self._written_bounds]

    @lazy
    def bounds(self) -> list[ClassType]:
        """Returns the classes that bound it, following other variables. There is at least one."""
        variable, seen = self, {self}
        while variable.declared_bounds and isinstance(first := variable.declared_bounds[0], TypeVariable):
            if first in seen:
                break
            seen.add(variable := first)
        classes = [each for each in variable.declared_bounds if isinstance(each, ClassType)]
        return classes or [self._scope.file.class_table.object]


Type: TypeAlias = ClassType | ArrayType | Wildcard | TypeVariable | str | None
Bindings: TypeAlias = Mapping[TypeVariable, Type]


def substitute(subject: Type, bindings: Bindings) -> Type:
    """Returns a type with its type variables replaced according to `bindings`."""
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
    """Returns the erasure of a type. Each class has one raw type object, so erased types can be compared and hashed."""
    if type(subject) is ClassType:
        return subject.symbol.raw
    if type(subject) is TypeVariable:
        return subject.bounds[0].symbol.raw
    if type(subject) is ArrayType:
        return ArrayType(erase(subject.element))
    return erase(subject.bound) if type(subject) is Wildcard else subject


def bindings_of(site: ClassType) -> dict[TypeVariable, Type]:
    """Maps a class's type variables to the arguments of `site`. A wildcard is replaced by its upper bound.

    For a raw type, each variable gives its erasure.
    """
    variables = site.symbol.variables
    if not variables:
        return {}
    if len(site.arguments) != len(variables):
        return {variable: erase(variable) for variable in variables}
    return {
        variable: (each.bound if each.is_upper else erase(variable)) if type(each) is Wildcard else each
        for variable, each in zip(variables, site.arguments, strict=True)
    }


# Classes and their members.

Member = TypeVar("Member", "ClassSymbol", "Field")


class ClassSymbol:
    """A class of the tree, the JDK or a missing library, which resolves its bases and members on demand."""

    def __init__(self, declared: ClassDecl, around: Scope, outer: ClassSymbol | None, is_missing: bool = False) -> None:
        self.declared, self.is_missing = declared, is_missing
        self.file = around.file
        self.name = declared.key
        self.key = declared.key + self.file.key_suffix
        self.is_interface = bool(declared.flags & Flag.INTERFACE)
        self.enclosing_classes: list[ClassSymbol] = [self, *outer.enclosing_classes] if outer else [self]
        self.top = self.enclosing_classes[-1]
        self._head = around.with_variables(declared.type_parameters)  # where its bases are looked up
        self.variables = self._head.variables if declared.type_parameters else []
        self.scope = ClassScope(self._head, self)
        self.raw = ClassType(self)
        self.this = ClassType(self, tuple(self.variables))
        self._bases: list[ClassType] | None = None
        self._apis: dict[str, int] = {}

    @property
    def bases(self) -> list[ClassType]:
        """Returns the superclass (`Object` for an interface), and then the interfaces."""
        if self._bases is None:
            self._bases = []  # finding a base may lead back here, through a static import or a cycle
            written = [
                self._head.resolve(each) for each in [self.declared.superclass, *self.declared.interfaces] if each
            ]
            self.extend([each for each in written if isinstance(each, ClassType)], bool(self.declared.superclass))
        return self._bases

    def extend(self, bases: list[ClassType], has_superclass: bool) -> None:
        """Sets this class's direct superclass and interfaces, and adds `Object` if there is no superclass."""
        is_rooted = has_superclass or self.name == "java.lang.Object"
        self._bases = bases if is_rooted else [self.file.class_table.object, *bases]

    def _ancestry(self) -> dict[ClassSymbol, tuple[ClassSymbol, ClassType]]:
        """Returns this class, its superclasses and its interfaces, each with its subclass and the base type used there.

        It is not kept, as it may be asked for while some bases are still being found.
        """
        found: dict[ClassSymbol, tuple[ClassSymbol, ClassType]] = {}
        seen, pending = {self}, [(self, self.this)]
        interfaces: list[tuple[ClassSymbol, ClassType]] = []
        while pending or interfaces:
            step = pending.pop() if pending else interfaces.pop(0)
            each = step[1].symbol
            found[each] = step
            for base in each.bases:
                if base.symbol not in seen:
                    seen.add(base.symbol)
                    (interfaces if base.symbol.is_interface else pending).append((each, base))
        return found

    @lazy
    def supertypes(self) -> dict[ClassSymbol, ClassType]:
        """Returns this class and all its supertypes, in terms of its own type variables."""
        found = {self: self.this}
        for each, (child, base) in self._ancestry().items():
            if each is not self:
                bindings = bindings_of(found[child]) if base.arguments else {}
                found[each] = ClassType(each, tuple([substitute(part, bindings) for part in base.arguments]))
        return found

    @lazy
    def missing_ancestor(self) -> ClassSymbol | None:
        """Returns the nearest supertype whose declaration was not found, if any."""
        return next((each for each in self.supertypes if each.is_missing), None)

    @lazy
    def framework_ancestor(self) -> ClassSymbol | None:
        """Returns the nearest missing supertype that grammars/java_frameworks.toml describes, if any."""
        return next((each for each in self.supertypes if each.is_missing and each.name in families()), None)

    def may_extend(self, other: ClassSymbol) -> bool:
        """Returns whether this class could be a subclass of `other` through an ancestor whose declaration is missing.

        That needs such an ancestor, and `other` must be neither final nor one of the measured tree's own classes.
        """
        # A library can derive from any class that is not final, but not from the tree that uses it.
        return bool(self.missing_ancestor) and not other.file.is_measured and not other.declared.flags & Flag.FINAL

    def method_api(self, name: str) -> int:
        """Returns bit flags for the kinds of library API (I/O, locks...) that this class's method `name` belongs to."""
        if name not in self._apis:
            self._apis[name] = self.file.class_table.libraries.method_flags(
                [each.name for each in self.supertypes], name
            )
        return self._apis[name]

    def base_api(self) -> int:
        """Returns bit flags for the library APIs, such as threads, that a subclass of this class counts as using."""
        return self.file.class_table.libraries.base_class_flags([each.name for each in self.supertypes])

    def inherits(self, flags: int, owner: ClassSymbol) -> bool:
        """Returns whether a member with these flags, declared in `owner`, is a member of this class."""
        if owner is self or flags & (Flag.PUBLIC | Flag.PROTECTED):
            return True
        return not flags & Flag.PRIVATE and owner.file.package == self.file.package

    def depth(self, as_interface: bool) -> int:
        """Returns the depth of inheritance. A missing class is taken to extend Object, a missing interface nothing.

        With `as_interface` it follows interfaces, and otherwise superclasses.
        """
        level, seen, depth = {self}, {self}, 0
        while True:
            level = {base.symbol for each in level for base in (each.bases[1:] if as_interface else each.bases[:1])}
            if not level or depth == len(seen := seen | level):  # the second ends a cycle
                return depth
            depth += 1

    @lazy
    def members(self) -> list[ClassSymbol]:
        """Returns the member classes that it declares."""
        return [ClassSymbol(each, self.scope, self) for each in self.declared.classes]

    @lazy
    def classes(self) -> dict[str, ClassSymbol]:
        """Returns the member classes that it declares, by simple name."""
        return {each.declared.simple_name: each for each in self.members}

    def find_class(self, name: str) -> ClassSymbol | None:
        """Returns the member class called `name`, declared or inherited, if any."""
        if name in self.classes:  # before its bases are asked for, as they may be named through it
            return self.classes[name]
        return self._inherited([(each, each.classes[name]) for each in self._ancestry() if name in each.classes])

    def _inherited(self, declared: list[tuple[ClassSymbol, Member]]) -> Member | None:
        """Returns the nearest inherited member. One that is not inherited still hides those of its own ancestors."""
        hidden: set[ClassSymbol] = set()
        for owner, member in declared:
            if owner not in hidden:
                if self.inherits(member.declared.flags, owner):
                    return member
                hidden.update(owner._ancestry())
        return None

    @lazy
    def fields(self) -> dict[str, Field]:
        """Returns the fields that it declares, by name."""
        return {each.name: Field(each, self) for each in self.declared.fields}

    def find_field(self, name: str) -> Field | None:
        """Returns the field called `name`, declared or inherited, if any."""
        return self.fields.get(name) or self._inherited(
            [(each, each.fields[name]) for each in self.supertypes if name in each.fields]
        )

    @lazy
    def methods(self) -> list[Method]:
        """Returns the methods and constructors that it declares."""
        return [Method(each, self) for each in self.declared.methods]

    @lazy
    def methods_by_name(self) -> dict[str, list[Method]]:
        """Returns the methods and constructors that it declares, grouped by name."""
        found = defaultdict(list)
        for method in self.methods:
            found[method.name].append(method)
        return dict(found)


class Field:
    """A field of a class."""

    def __init__(self, declared: FieldDecl, owner: ClassSymbol) -> None:
        self.declared, self.owner = declared, owner

    @lazy
    def type(self) -> Type:
        """Returns the resolved type of the field."""
        return self.owner.scope.resolve(self.declared.type)


class Method:
    """A method or constructor of a class."""

    def __init__(self, declared: MethodDecl, owner: ClassSymbol) -> None:
        self.declared, self.owner = declared, owner
        self.name, self.flags = declared.name, declared.flags
        self.scope = owner.scope.with_variables(declared.type_parameters)
        self.variables: list[TypeVariable] = self.scope.variables if declared.type_parameters else []

    @lazy
    def parameters(self) -> list[Type]:
        """Returns the resolved parameter types."""
        return [self.scope.resolve(each) for each in self.declared.parameters]

    @lazy
    def returns(self) -> Type:
        """Returns the resolved result type."""
        return self.scope.resolve(self.declared.returns)

    @lazy
    def member(self) -> str:
        """Returns the name that identifies the method in the facts, such as `put(String, List)`."""
        name = self.owner.declared.simple_name if self.name == CONSTRUCTOR else self.name
        return self.declared.member or member_name(name, self.declared.parameters)

    @lazy
    def api(self) -> int:
        """Returns the `Api` flags of a call to this method."""
        if self.owner.declared.flags & Flag.STUB and self.flags & Flag.ABSTRACT:
            return Api.REMOTE | Api.STUB
        api = 0 if self.name == CONSTRUCTOR else self.owner.method_api(self.name)
        is_projects_own = self.owner.file.is_measured and not self.flags & Flag.ABSTRACT
        return 0 if api & Api.STUB and is_projects_own else api


# Scopes, searched from the inside out: method, classes, file.


class Scope:
    """A scope of type names: some type variables or a local class, inside another scope."""

    def __init__(self, parent: Scope) -> None:
        self.parent = parent
        self.file: CompilationUnit = parent.file
        self.names: dict[str, ClassType | TypeVariable] = {}
        self.variables: list[TypeVariable] = []
        self._resolved: dict[str, Type] = {}
        self._found: dict[str, ClassType | TypeVariable | None] = {}

    def with_variables(self, parameters: list[TypeParameter]) -> Scope:
        """Returns an inner scope that declares the given type parameters. With no parameters it returns this scope."""
        if not parameters:
            return self
        inner = Scope(self)
        for parameter in parameters:
            inner.names[parameter.name] = variable = TypeVariable(parameter.bounds, inner)
            inner.variables.append(variable)
        return inner

    def find(self, name: str) -> ClassType | TypeVariable | None:
        """Returns the class or type variable that a simple name refers to, if any."""
        if name not in self._found:
            self._found[name] = self._search(name)
        return self._found[name]

    def _search(self, name: str) -> ClassType | TypeVariable | None:
        return self.names.get(name) or self.parent.find(name)

    def resolve(self, written: str) -> Type:
        """Returns the type that a type's source text refers to in this scope."""
        if written not in self._resolved:
            self._resolved[written] = self._resolve(parse_type(written))
        return self._resolved[written]

    def _resolve(self, written: ParsedType) -> Type:
        names = written.names
        arguments = tuple([self._resolve(each) for each in written.arguments]) if written.arguments else ()
        if names[0] == "?":
            return Wildcard(arguments[0] if arguments else None, names[-1] == "extends")
        found: Type = names[0] if names[0] in BOXES else self._qualified(names)
        if arguments and type(found) is ClassType:
            found = ClassType(found.symbol, arguments)
        for _ in range(written.dimensions):
            found = ArrayType(found)
        return found

    def _qualified(self, names: tuple[str, ...]) -> Type:
        first = self.find(names[0])
        if type(first) is ClassType and len(names) > 1:
            return self.file.class_table.inner_class(first.symbol, names[1:]).raw
        return first or self.file.class_table.qualified_class(names, self.file.path).raw


class ClassScope(Scope):
    """The scope of a class's body, which adds its member classes."""

    def __init__(self, parent: Scope, symbol: ClassSymbol) -> None:
        super().__init__(parent)
        self._symbol = symbol

    def _search(self, name: str) -> ClassType | TypeVariable | None:
        own_variable = self.parent.names.get(name) if self._symbol.variables else None
        member = None if own_variable else self._symbol.find_class(name)
        return member.raw if member else self.parent.find(name)


class CompilationUnit(Protocol):
    """The interface of a source file, as its classes see it."""

    path: str
    package: str
    key_suffix: str
    is_measured: bool

    @property
    def class_table(self) -> ClassFinder:
        """Returns the table of all classes."""

    def static_import_sources(self, name: str) -> tuple[list[ClassSymbol], list[ClassSymbol]]:
        """Returns the classes from which a member is statically imported: by name, and by `*`."""


class ClassFinder(Protocol):
    """The interface for looking up the classes of other files."""

    object: ClassType
    libraries: Libraries

    def qualified_class(self, names: Sequence[str], seen_from: str) -> ClassSymbol:
        """Returns the class with a fully qualified name, or a placeholder if it is missing."""

    def inner_class(self, symbol: ClassSymbol, names: Sequence[str]) -> ClassSymbol:
        """Returns the class reached from `symbol` through nested class names, or a placeholder."""

    def box(self, subject: Type) -> Type:
        """Returns the wrapper class of a primitive type, and any other type unchanged."""
