"""Finding the test files that mention a Java class, by the language's rules for simple names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from extractor.coverage.scanning import JavaScan, SourceScanner
from extractor.discovery.text import RefusedFileError, read_bytes
from extractor.discovery.tree import Tree, nearest
from extractor.linking.system import Class, System
from extractor.names import simple_name

_DECLARATION = re.compile(r"(?:class|interface|enum|record)\s+([\w$]+)")
_FEW_NAMES = 50


def _tests_that_may_mention(tree: Tree, tests: list[str], names: set[str]) -> Iterator[str]:
    """Yields the tests that may mention one of the names. Searching their bytes is much quicker than scanning them."""
    if len(names) > _FEW_NAMES or not all(name.isascii() for name in names):
        yield from tests
        return
    spellings = [b"\0", *(name.encode() for name in names)]  # a zero byte suggests UTF-16, where the bytes differ
    for path in tests:
        with suppress(RefusedFileError):
            if any(map(read_bytes(tree.location(path)).__contains__, spellings)):
                yield path


class JavaTestFinder:
    """Finds the test files that use a Java class, from the names and imports in their text."""

    def __init__(self, scans: SourceScanner, system: System, tests: list[str], wanted: set[str]) -> None:
        """Indexes the tests. Only classes whose simple names are in `wanted` can be looked up afterwards."""
        self._copies = defaultdict(list)  # modules may each have a class of the same full name
        for each in system.classes:
            self._copies[each.facts.name].append(each.file.source.path)
        self._declared = cache(lambda scan: set(_DECLARATION.findall(scan.code)))
        self._tests_by_name: defaultdict[str, dict[str, JavaScan]] = defaultdict(dict)
        for path in _tests_that_may_mention(scans.tree, tests, wanted):
            scan = scans.java(path)
            for word in scan.words & wanted:
                self._tests_by_name[word][path] = scan

    def of_class(self, target: Class) -> set[str]:
        """Returns the test files in which the class's name refers to this class."""
        name, home = target.facts.name, target.file.source.path
        outer = target.file.known.get(target.facts.outer)
        # A nested class is also in scope wherever its outer class is written before it, or extended.
        through_outer = self.of_class(outer) if outer else set()
        return {
            path
            for path, scan in self._tests_by_name.get(simple_name(name), {}).items()
            if self._refers_to(scan, name, path in through_outer) and nearest(path, self._copies[name]) == home
        }

    def _refers_to(self, scan: JavaScan, name: str, uses_outer: bool) -> bool:
        scope, _, simple = name.rpartition(".")
        written = f"{simple_name(scope)}.{simple}" if uses_outer else name
        if scope and written in scan.code and re.search(rf"{re.escape(written)}\b", scan.code):
            return True
        if simple in self._declared(scan):
            return False
        if simple in scan.imported:
            return scan.imported[simple] == name
        if uses_outer or scope == scan.package:
            return True
        return f"{scope}.*" in scan.imports and f"{scan.package}.{simple}" not in self._copies
