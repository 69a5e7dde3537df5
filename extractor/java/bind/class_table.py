"""The table of all classes: those of the tree, those of the JDK, and placeholders for missing ones."""

from __future__ import annotations

import gzip
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import msgspec

import grammars
from extractor.discovery.tree import nearest
from extractor.identity import key_suffix
from extractor.java.bind.lazy import lazy
from extractor.java.bind.libraries import Libraries
from extractor.java.bind.symbols import BOXES, ClassSymbol, ClassType, Scope, Type
from extractor.java.declarations import ClassDecl, Flag, Header, HeaderSummary
from extractor.java.frameworks import is_known

JDK_TABLE = grammars.FOLDER / "jdk.json.gz"
_OUTSIDE_THE_BASE_MODULE = ("java.awt", "java.sql", "java.beans", "java.rmi")
_decode_contents, _decode_header = msgspec.msgpack.Decoder(HeaderSummary).decode, msgspec.msgpack.Decoder(Header).decode


@cache
def _jdk_text() -> bytes:
    return gzip.decompress(JDK_TABLE.read_bytes())


@cache
def jdk_can_name(package: str) -> bool:
    """Returns whether the JDK table may contain or refer to a class of this package."""
    name = f"{package}.".encode()
    return (
        bool(package)
        and name in _jdk_text()
        and any(before + name in _jdk_text() for before in (b'"', b"<", b" ", b","))
    )


@cache
def _jdk() -> dict[str, msgspec.Raw]:
    """Returns the JDK's classes by name. Each stays encoded until it is needed."""
    return msgspec.json.decode(_jdk_text(), type=dict[str, msgspec.Raw])


class FileScope(Scope):
    """The outermost scope: a file's imports and its package."""

    def __init__(self, class_table: ClassTable, path: str, header: bytes, is_measured: bool) -> None:
        """Keeps the header encoded until one of its classes is needed."""
        self.file = self
        super().__init__(self)
        self.class_table, self.path, self._encoded, self.is_measured = class_table, path, header, is_measured
        contents = _decode_contents(header)
        self.package, self.class_keys = contents.package, [each.key for each in contents.classes]
        self.key_suffix = ""  # set where another file declares a class of the same name

    @lazy
    def header(self) -> Header:
        """Returns the file's decoded header."""
        return _decode_header(self._encoded)

    @lazy
    def _imports(self) -> dict[str, list[tuple[str, ...]]]:
        return _by_last_name(self.header.imports)

    @lazy
    def _static_imports(self) -> dict[str, list[tuple[str, ...]]]:
        return _by_last_name(self.header.static_imports)

    def _search(self, name: str) -> ClassType | None:
        class_table = self.class_table
        for imported in self._imports.get(name, ()):
            return class_table.qualified_class((*imported, name), self.path).raw
        found = self._member_class(self._static_imports.get(name, []), name)
        found = found or class_table.top_level(self.package, name, self.path)
        for imported in [*self._imports.get("*", ()), ("java", "lang")]:
            candidate = None if found else class_table.top_level(".".join(imported), name, self.path)
            if candidate and candidate.declared.flags & Flag.PUBLIC:
                found = candidate
        for imported in self._imports.get("*", ()):  # unlike a static import, it leaves out inherited classes
            found = found or class_table.qualified_class(imported, self.path).classes.get(name)
        found = found or self._member_class(self._static_imports.get("*", []), name)
        if not found and self.header.imports_modules:
            found = class_table.from_any_module(name)
        for imported in self._imports.get("*", ()):
            if not found and is_known(full_name := ".".join((*imported, name))):
                found = class_table.missing(full_name)
        return found.raw if found else None

    def _member_class(self, owners: list[tuple[str, ...]], name: str) -> ClassSymbol | None:
        members = (self.class_table.qualified_class(owner, self.path).find_class(name) for owner in owners)
        return next(filter(None, members), None)

    def static_import_sources(self, name: str) -> tuple[list[ClassSymbol], list[ClassSymbol]]:
        """Returns the classes from which a member is statically imported: by name, and by `*`."""
        by_name, on_demand = (
            [self.class_table.qualified_class(owner, self.path) for owner in self._static_imports.get(last, ())]
            for last in (name, "*")
        )
        return by_name, on_demand


def _by_last_name(imports: list[str]) -> dict[str, list[tuple[str, ...]]]:
    found = defaultdict(list)
    for each in imports:
        *qualifier, last = each.split(".")
        found[last].append(tuple(qualifier))
    return found


class ClassTable:
    """Looks up classes by name, in the tree and the JDK, and creates placeholders for missing ones."""

    def __init__(self, headers: Iterable[tuple[str, bytes, bool]], libraries: Libraries) -> None:
        """Takes each file's path, its encoded header, and whether it is measured or is only a library."""
        self.libraries = libraries
        self.files = {path: FileScope(self, path, header, is_measured) for path, header, is_measured in headers}
        self._declared: defaultdict[str, dict[str, int]] = defaultdict(dict)  # its place in each file that has it
        for file in self.files.values():
            for place, key in enumerate(file.class_keys):
                self._declared[key][file.path] = place
        for paths in self._declared.values():
            for path in paths if len(paths) > 1 else ():
                self.files[path].key_suffix = key_suffix(path)
        self._outside = FileScope(self, "", msgspec.msgpack.encode(Header(package="java")), is_measured=False)
        self._symbols: dict[tuple[str, str], ClassSymbol] = {}
        self._missing: dict[str, ClassSymbol] = {}
        self.object, self.string = self.java_lang("Object"), self.java_lang("String")

    def declared_in(self, path: str, name: str) -> ClassSymbol:
        """Returns a top-level class of the file `path`, or of the JDK if `path` is empty.

        `name` is fully qualified. Raises a KeyError if there is no such class.
        """
        if (path, name) not in self._symbols:
            if path:
                declared = self.files[path].header.classes[self._declared[name][path]]
            else:
                declared = msgspec.json.decode(_jdk()[name], type=ClassDecl)
            self._symbols[path, name] = ClassSymbol(declared, self.files[path] if path else self._outside, None)
        return self._symbols[path, name]

    def top_level(self, package: str, simple_name: str, seen_from: str) -> ClassSymbol | None:
        """Returns a package's top-level class, if any.

        Among duplicates, picks the one nearest to the file `seen_from`.
        """
        name = f"{package}.{simple_name}" if package else simple_name
        if paths := self._declared.get(name):
            return self.declared_in(nearest(seen_from, paths) if len(paths) > 1 else next(iter(paths)), name)
        return self.declared_in("", name) if name in _jdk() else None

    def qualified_class(self, names: Sequence[str], seen_from: str) -> ClassSymbol:
        """Returns the class with a fully qualified name, or a placeholder if it is missing.

        `names` are the name's parts. Among duplicates, it picks the one nearest to the file `seen_from`.
        """
        for length in range(1, len(names)):
            if found := self.top_level(".".join(names[:length]), names[length], seen_from):
                return self.inner_class(found, names[length + 1 :])
        return self.missing(".".join(names))

    def inner_class(self, symbol: ClassSymbol, names: Sequence[str]) -> ClassSymbol:
        """Returns the class reached from `symbol` through nested class names, or a placeholder."""
        for name in names:
            symbol = symbol.find_class(name) or self.missing(f"{symbol.name}.{name}")
        return symbol

    def from_any_module(self, simple_name: str) -> ClassSymbol | None:
        """Returns a JDK class by its simple name, preferring `java.base`, for a file that imports whole modules."""
        names = [name for name in _jdk() if name.endswith(f".{simple_name}")]
        names.sort(key=lambda name: (not name.startswith("java."), name.startswith(_OUTSIDE_THE_BASE_MODULE)))
        return self.qualified_class(names[0].split("."), "") if names else None

    def missing(self, name: str) -> ClassSymbol:
        """Returns the placeholder for a class whose declaration is not available."""
        if name not in self._missing:
            declared = ClassDecl(name.rpartition(".")[2], name, 0)
            self._missing[name] = ClassSymbol(declared, self._outside, None, is_missing=True)
        return self._missing[name]

    def java_lang(self, simple_name: str) -> ClassType:
        """Returns the raw type of a class in `java.lang`."""
        return self.qualified_class(("java.lang", simple_name), "").raw

    def box(self, subject: Type) -> Type:
        """Returns the wrapper class of a primitive type, and any other type unchanged."""
        return self.java_lang(BOXES[subject]) if type(subject) is str and subject in BOXES else subject
