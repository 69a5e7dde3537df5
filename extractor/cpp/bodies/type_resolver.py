"""Turns the spelling of a type into a `Type`, with its aliases resolved."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from extractor.bodies.syntax import UNKNOWN, Storage, Type
from extractor.cpp.bodies import standard_library
from extractor.cpp.bodies.symbol_table import SymbolTable
from extractor.cpp.joining.index import last_part, parent_scope
from extractor.cpp.symbols import ClassSymbol
from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.preprocessor import Branch
from extractor.cpp.syntax.token_stream import TokenStream

_STORAGE: dict[str, Storage] = {"*": "pointer", "&": "reference", "&&": "reference", "[": "array"}


class WrittenType(NamedTuple):
    """The source text of a C++ type, split into parts such as its name and template arguments, and not yet resolved."""

    name: str
    arguments: tuple[str, ...]  # as spellings
    storage: Storage
    specifiers: frozenset[str]  # `const` and `volatile` only if they apply to the variable itself
    is_built_in: bool


@lru_cache(maxsize=2**14)
def read_spelling(spelling: str) -> WrittenType:
    """Parses the source text of a C++ type into a WrittenType. `auto`, `decltype(...)` and the like get no name."""
    tokens = spelling.replace(">>", "> >").replace("::", " :: ").split()
    stream = TokenStream(Branch(True, tokens, [0] * len(tokens)))
    text, index = stream.text, 0
    storage: Storage = "value"
    names: list[list[int]] = []
    words: list[str] = []
    specifiers: set[str] = set()
    while index < stream.size:
        token = text[index]
        if keywords.is_name(token) or token == "::":
            parts, index = stream.name(index)
            names += [parts] if text[index] != "(" or not keywords.looks_like_macro(token) else []
            continue
        if token in _STORAGE and text[index + 1] != "[":
            storage = _STORAGE[token]
            specifiers -= set() if token == "[" else {"const", "volatile"}
        elif token in keywords.SPECIFIERS:
            specifiers.add(token)
        elif token in keywords.TYPES or token in keywords.TYPE_OPERATORS:
            words.append(token)
        index = stream.after[index]
    if "_Atomic" in words:
        return WrittenType("std::atomic", (), storage, frozenset(specifiers), False)
    if words or not any(names):
        is_known = bool(words) and "auto" not in words and keywords.TYPES.issuperset(words)
        return WrittenType(" ".join(words) * is_known, (), storage, frozenset(specifiers), is_known)
    parts = next((each for each in names if each and not keywords.looks_like_macro(text[each[-1]])), names[-1])
    name = "::" * (text[parts[0] - 1] == "::") + stream.qualified(parts) if parts else ""
    return WrittenType(name, template_arguments(stream, parts), storage, frozenset(specifiers), False)


def template_arguments(stream: TokenStream, parts: Sequence[int]) -> tuple[str, ...]:
    """Returns the spellings of the arguments of the last part of a name that has any."""
    for part in reversed(parts):
        if (end := stream.after_template_arguments(part + 1)) > part + 1:
            items = stream.items(part + 2, end - (stream.text[end - 1] == ">"))
            return tuple(" ".join(stream.text[item.start : item.stop]) for item in items)
    return ()


class TypeResolver:
    """Resolves the source text of types, in one C++ header and its sources, to `Type` values."""

    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._classes: dict[str, Type] = {}  # by key
        self._known: dict[tuple[str, str], Type] = {}

    def resolve(self, spelling: str, scope: str) -> Type:
        """Returns the type that a type's source text refers to in a scope, with aliases resolved."""
        if (found := self._known.get((spelling, scope))) is None:
            written = read_spelling(spelling)
            self._known[spelling, scope] = Type(written.name)  # an alias may refer to itself
            found = Type(written.name, is_bound=True) if written.is_built_in else self._named(written, scope)
            if written.storage != "value":
                found = found._replace(storage=written.storage)
            self._known[spelling, scope] = found
        return found

    def of_class(self, symbol: ClassSymbol) -> Type:
        """Returns the type of a class of the tree."""
        if symbol.key not in self._classes:
            table = self._table
            bases = (key for each in table.lineage(symbol) for key in each.bases)
            names = dict.fromkeys(table.by_key[key].name if key in table.by_key else key for key in bases)
            self._classes[symbol.key] = Type(symbol.name, is_bound=True, is_in_tree=True, supertypes=tuple(names))
        return self._classes[symbol.key]

    def class_of(self, value: Type) -> ClassSymbol | None:
        """Returns the class that a type names, or None if it is not declared in the source tree."""
        return self._table.by_name.get(value.name) if value.is_in_tree else None

    def is_class(self, value: Type) -> bool:
        """Returns whether a type is known to be a class, held by value."""
        return value.storage == "value" and bool(self.class_of(value) or standard_library.is_library_class(value.name))

    def is_scalar(self, value: Type) -> bool:
        """Returns whether a type is known to have no constructor: a number, an enum, a pointer or a reference."""
        name = value.name.removeprefix("std::")
        is_enum = value.is_in_tree and not self.class_of(value)
        is_number = name.partition(" ")[0] in keywords.TYPES or bool(standard_library.C_NUMBER.fullmatch(name))
        return value.storage in ("pointer", "reference") or is_enum or is_number

    def _named(self, written: WrittenType, scope: str) -> Type:
        if not written.name:
            return UNKNOWN
        arguments = tuple(self.resolve(each, scope) for each in written.arguments)
        found = self._table.find_type(written.name, scope)
        if isinstance(found, ClassSymbol):
            return self.of_class(found)._replace(arguments=arguments)
        if found and found.constants is not None:
            return Type(found.name, is_bound=True, is_in_tree=True)
        if found:
            aliased = self.resolve(found.spelling, parent_scope(found.name))
            return aliased._replace(arguments=arguments) if arguments and not found.spelling.count(",") else aliased
        name = written.name.removeprefix("::")
        if (qualifier := parent_scope(name)) and qualifier != "std":  # which may be an alias, as in `Table::iterator`
            outer = self.resolve(qualifier, scope)
            name, arguments = f"{outer.name or qualifier}::{last_part(name)}", arguments or outer.arguments
        elif name in standard_library.CLASSES and self._table.uses_std(name):
            name = f"std::{name}"
        is_from_c = standard_library.C_NUMBER.fullmatch(name) or standard_library.C_TYPE.fullmatch(name)
        return Type(name, is_bound=name.startswith("std::") or bool(is_from_c), arguments=arguments)
