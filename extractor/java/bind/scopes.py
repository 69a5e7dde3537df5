"""Finding what the name of a type means, from the inside out: method, classes, file."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from extractor.java.bind.types import BOXES, ArrayType, ClassType, Type, TypeVariable, Wildcard
from extractor.java.declarations import Flag, Header, TypeParameter
from extractor.java.signatures import WrittenType, parse_type

if TYPE_CHECKING:
    from extractor.java.bind.symbols import ClassSymbol
    from extractor.java.bind.universe import Universe


class Scope:
    """Some type variables or a local class, inside another scope."""

    def __init__(self, parent: Scope) -> None:
        self.parent = parent
        self.file: FileScope = parent.file
        self.names: dict[str, ClassType | TypeVariable] = {}
        self.variables: list[TypeVariable] = []
        self._resolved: dict[str, Type] = {}
        self._found: dict[str, ClassType | TypeVariable | None] = {}

    def with_variables(self, parameters: list[TypeParameter]) -> Scope:
        if not parameters:
            return self
        inner = Scope(self)
        for parameter in parameters:
            inner.names[parameter.name] = variable = TypeVariable(parameter.bounds, inner)
            inner.variables.append(variable)
        return inner

    def find(self, name: str) -> ClassType | TypeVariable | None:
        if name not in self._found:
            self._found[name] = self._search(name)
        return self._found[name]

    def _search(self, name: str) -> ClassType | TypeVariable | None:
        return self.names.get(name) or self.parent.find(name)

    def resolve(self, written: str) -> Type:
        if written not in self._resolved:
            self._resolved[written] = self._resolve(parse_type(written))
        return self._resolved[written]

    def _resolve(self, written: WrittenType) -> Type:
        names = written.names
        arguments = tuple([self._resolve(each) for each in written.arguments])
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
        if type(first) is ClassType:
            return self.file.universe.inner_class(first.symbol, names[1:]).raw
        return first or self.file.universe.qualified_class(names, self.file.path).raw


class ClassScope(Scope):
    def __init__(self, parent: Scope, symbol: ClassSymbol) -> None:
        super().__init__(parent)
        self._symbol = symbol

    def _search(self, name: str) -> ClassType | TypeVariable | None:
        own_variable = self.parent.names.get(name) if self._symbol.variables else None
        member = None if own_variable else self._symbol.find_class(name)
        return member.raw if member else self.parent.find(name)


class FileScope(Scope):
    def __init__(self, universe: Universe, path: str, header: Header, is_measured: bool) -> None:
        self.file = self
        super().__init__(self)
        self.universe, self.path, self.header, self.is_measured = universe, path, header, is_measured
        self.package = header.package
        self.key_suffix = ""  # set where another file declares a class of the same name
        self._imports, self._static_imports = _by_last_name(header.imports), _by_last_name(header.static_imports)

    def _search(self, name: str) -> ClassType | None:
        universe = self.universe
        for imported in self._imports.get(name, ()):
            return universe.qualified_class((*imported, name), self.path).raw
        found = self._member_class(self._static_imports.get(name, []), name)
        found = found or universe.top_level(self.package, name, self.path)
        for imported in [*self._imports.get("*", ()), ("java", "lang")]:
            candidate = None if found else universe.top_level(".".join(imported), name, self.path)
            if candidate and candidate.declared.flags & Flag.PUBLIC:
                found = candidate
        for imported in self._imports.get("*", ()):  # unlike a static import, it leaves out inherited classes
            found = found or universe.qualified_class(imported, self.path).classes.get(name)
        found = found or self._member_class(self._static_imports.get("*", []), name)
        if not found and self.header.imports_modules:
            found = universe.from_any_module(name)
        return found.raw if found else None

    def _member_class(self, owners: list[tuple[str, ...]], name: str) -> ClassSymbol | None:
        members = (self.universe.qualified_class(owner, self.path).find_class(name) for owner in owners)
        return next(filter(None, members), None)

    def static_sources(self, name: str) -> tuple[list[ClassSymbol], list[ClassSymbol]]:
        """The classes from which a member of this name is imported, and those whose every member is."""
        by_name, on_demand = (
            [self.universe.qualified_class(owner, self.path) for owner in self._static_imports.get(last, ())]
            for last in (name, "*")
        )
        return by_name, on_demand


def _by_last_name(imports: list[str]) -> dict[str, list[tuple[str, ...]]]:
    found = defaultdict(list)
    for each in imports:
        *qualifier, last = each.split(".")
        found[last].append(tuple(qualifier))
    return found
