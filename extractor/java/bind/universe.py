"""Every class that a name can lead to: the tree's, the JDK's, and stand-ins for those that are missing."""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import msgspec

import grammars
from extractor.discovery.tree import nearest
from extractor.java.bind.libraries import Libraries
from extractor.java.bind.scopes import FileScope
from extractor.java.bind.symbols import ClassSymbol
from extractor.java.bind.types import BOXES, ClassType, Type
from extractor.java.declarations import ClassDecl, Header

JDK_TABLE = grammars.FOLDER / "jdk.json.gz"
_OUTSIDE_THE_BASE_MODULE = ("java.awt", "java.sql", "java.beans", "java.rmi")


@cache
def _jdk() -> dict[str, msgspec.Raw]:
    """Each class stays undecoded until something names it."""
    return msgspec.json.decode(gzip.decompress(JDK_TABLE.read_bytes()), type=dict[str, msgspec.Raw])


class Universe:
    def __init__(self, headers: Iterable[tuple[str, Header, bool]], libraries: Libraries) -> None:
        """`headers` has each file's path and header, and whether it is measured or serves only as a library."""
        self.libraries = libraries
        self.files = {path: FileScope(self, path, header, is_measured) for path, header, is_measured in headers}
        self._declared: defaultdict[str, dict[str, ClassDecl]] = defaultdict(dict)
        for file in self.files.values():
            for declared in file.header.classes:
                self._declared[declared.key][file.path] = declared
        for paths in self._declared.values():
            for path in paths if len(paths) > 1 else ():
                self.files[path].key_suffix = f"@{path.encode(errors='backslashreplace').decode()}"
        self._outside = FileScope(self, "", Header(package="java"), is_measured=False)
        self._symbols: dict[tuple[str, str], ClassSymbol] = {}
        self._missing: dict[str, ClassSymbol] = {}
        self.object, self.string = self.java_lang("Object"), self.java_lang("String")

    def declared_in(self, path: str, name: str) -> ClassSymbol:
        """A top-level class of the tree, or with no path of the JDK."""
        if (path, name) not in self._symbols:
            declared = self._declared[name][path] if path else msgspec.json.decode(_jdk()[name], type=ClassDecl)
            self._symbols[path, name] = ClassSymbol(declared, self.files[path] if path else self._outside, None)
        return self._symbols[path, name]

    def top_level(self, package: str, simple_name: str, seen_from: str) -> ClassSymbol | None:
        name = f"{package}.{simple_name}" if package else simple_name
        if paths := self._declared.get(name):
            return self.declared_in(nearest(seen_from, paths) if len(paths) > 1 else next(iter(paths)), name)
        return self.declared_in("", name) if name in _jdk() else None

    def qualified_class(self, names: Sequence[str], seen_from: str) -> ClassSymbol:
        for length in range(1, len(names)):
            if found := self.top_level(".".join(names[:length]), names[length], seen_from):
                return self.inner_class(found, names[length + 1 :])
        return self.missing(".".join(names))

    def inner_class(self, symbol: ClassSymbol, names: Sequence[str]) -> ClassSymbol:
        for name in names:
            symbol = symbol.find_class(name) or self.missing(f"{symbol.name}.{name}")
        return symbol

    def from_any_module(self, simple_name: str) -> ClassSymbol | None:
        """A JDK class by its simple name, `java.base` first, for a file that imports whole modules."""
        names = [name for name in _jdk() if name.endswith(f".{simple_name}")]
        names.sort(key=lambda name: (not name.startswith("java."), name.startswith(_OUTSIDE_THE_BASE_MODULE)))
        return self.qualified_class(names[0].split("."), "") if names else None

    def missing(self, name: str) -> ClassSymbol:
        if name not in self._missing:
            declared = ClassDecl(name.rpartition(".")[2], name, 0)
            self._missing[name] = ClassSymbol(declared, self._outside, None, is_missing=True)
        return self._missing[name]

    def java_lang(self, simple_name: str) -> ClassType:
        return self.qualified_class(("java.lang", simple_name), "").raw

    def box(self, subject: Type) -> Type:
        return self.java_lang(BOXES[subject]) if type(subject) is str and subject in BOXES else subject
