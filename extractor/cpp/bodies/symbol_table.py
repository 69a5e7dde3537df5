"""Looks up the names that one unit can see."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from msgspec import msgpack

from extractor.cpp.joining.index import last_part, parent_scope
from extractor.cpp.outline import TypeName
from extractor.cpp.symbols import ClassSymbol, FileSymbols, FunctionSymbol, VariableSymbol
from extractor.cpp.syntax.declarations import qualify

Symbol = TypeVar("Symbol", ClassSymbol | TypeName, FunctionSymbol, VariableSymbol)


class Member(NamedTuple):
    """A field, or the overloads of a method, with the class that declares it."""

    owner: ClassSymbol
    field: VariableSymbol | None
    overloads: Sequence[FunctionSymbol]


@lru_cache(maxsize=2**10)
def _decode(data: bytes) -> FileSymbols:
    return msgpack.decode(data, type=FileSymbols)


class SymbolTable:
    """Looks up the symbols of a C++ header, its sources and the files that they include.

    Of two symbols with one name, the first is used.
    """

    def __init__(self, encoded: Iterable[bytes]) -> None:
        self.by_key: dict[str, ClassSymbol] = {}
        self.by_name: dict[str, ClassSymbol] = {}
        self.constants: set[str] = set()  # of enums, unqualified
        self.names_from_std: set[str] = set()  # those of `using` declarations, and "*" for the whole namespace
        # These three are keyed by unqualified name.
        self._types: defaultdict[str, list[ClassSymbol | TypeName]] = defaultdict(list)
        self._functions: defaultdict[str, list[FunctionSymbol]] = defaultdict(list)
        self._variables: defaultdict[str, list[VariableSymbol]] = defaultdict(list)
        self.scopes_with_types: set[str] = set()
        self._members: dict[str, dict[str, Member]] = {}
        for symbols in map(_decode, encoded):
            self.add(symbols)

    def add(self, symbols: FileSymbols) -> None:
        """Makes more symbols visible."""
        for each in symbols.classes:
            self.by_key[each.key] = each
            self.scopes_with_types.add(parent_scope(each.name))
            self.by_name.setdefault(each.name, each)
            if parent_scope(each.name) != "std":  # a specialization must not hide the library's template
                self._types[last_part(each.name)].append(each)
        for type_name in symbols.type_names:
            self._types[last_part(type_name.name)].append(type_name)
            self.scopes_with_types.add(parent_scope(type_name.name))
            self.constants.update(type_name.constants or ())
        for function in symbols.functions:
            self._functions[last_part(function.name)].append(function)
        for variable in symbols.variables:
            self._variables[last_part(variable.name)].append(variable)

    def uses_std(self, name: str) -> bool:
        """Returns whether a `using` in these files lets them write this standard library name without `std::`."""
        return name in self.names_from_std or "*" in self.names_from_std

    def lineage(self, start: ClassSymbol) -> list[ClassSymbol]:
        """Returns a class and its ancestors in the tree, the nearest first."""
        found, keys = [start], {start.key}
        for each in found:
            for key in each.bases:
                if key in self.by_key and key not in keys:
                    keys.add(key)
                    found.append(self.by_key[key])
        return found

    def has_unknown_base(self, start: ClassSymbol) -> bool:
        """Returns whether a class has an ancestor whose declaration was not found."""
        return any(each.has_unknown_base for each in self.lineage(start))

    def member(self, owner: ClassSymbol, name: str) -> Member | None:
        """Returns a class's own or inherited field or method overloads of this name, or None."""
        if (members := self._members.get(owner.key)) is None:
            members = self._members[owner.key] = {}
            for each in reversed(self.lineage(owner)):
                overloads = defaultdict(list)
                for method in each.methods:
                    overloads[method.name].append(method)
                members |= {method: Member(each, None, found) for method, found in overloads.items()}
                members |= {field.name: Member(each, field, ()) for field in each.fields}
        return members.get(name)

    def enclosing_classes(self, scope: str) -> list[ClassSymbol]:
        """Returns the classes around a scope, the innermost first."""
        return [self.by_name[each] for each in _outwards(scope) if each in self.by_name]

    def find_type(self, name: str, scope: str) -> ClassSymbol | TypeName | None:
        """Returns the class, alias or enum that a name means in a scope."""
        return next(iter(self._find(self._types, name, scope)), None)

    def find_functions(self, name: str, scope: str) -> list[FunctionSymbol]:
        """Returns the overloads of the free function that a name means in a scope."""
        return self._find(self._functions, name, scope)

    def find_variable(self, name: str, scope: str) -> VariableSymbol | None:
        """Returns the global variable that a name means in a scope."""
        return next(iter(self._find(self._variables, name, scope)), None)

    def _find(self, symbols: Mapping[str, list[Symbol]], name: str, scope: str) -> list[Symbol]:
        if not (named := symbols.get(last_part(name))):
            return []
        plain = name.removeprefix("::")
        fitting = [each for each in named if each.name == plain or each.name.endswith(f"::{plain}")]
        if not fitting or plain != name or (len(fitting) == 1 and fitting[0].name == name):
            return [each for each in fitting if each.name == plain]
        for outer in _outwards(scope):
            names = [each.name for each in self.lineage(self.by_name[outer])] if outer in self.by_name else [outer]
            for qualified in (qualify(each, name) for each in names):
                if found := [each for each in fitting if each.name == qualified]:
                    return found
        # A `using` directive may apply, but never to a class or a function.
        in_namespaces = [each for each in fitting if self._is_namespace(each.name.removesuffix(f"::{name}"))]
        return in_namespaces if len({each.name for each in in_namespaces}) == 1 else []

    def _is_namespace(self, scope: str) -> bool:
        return not self.enclosing_classes(scope) and last_part(scope) not in self._functions


def _outwards(scope: str) -> Iterator[str]:
    """Yields a scope and those around it. The last is the global scope."""
    while scope:
        yield scope
        scope = parent_scope(scope)
    yield ""
