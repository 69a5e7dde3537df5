"""Finding the test files that mention a C++ class or free function, and include a file that declares it."""

import posixpath
import re
from collections import defaultdict
from functools import cache

from extractor.coverage.scanning import SourceScanner, read_source
from extractor.discovery.tree import Tree, nearest
from extractor.facts import UseKind
from extractor.lexing.comments import strip_comments_and_literals
from extractor.linking.system import Class, Function, System

_ARGUMENTS = re.compile(r"<[^<>]*>|\(anonymous[^()]*\)::")
_OPERATOR = re.compile(r"\boperator\b")
_PROTOTYPE = re.compile(r"\b(?!return|else|do\b|new|throw)\w+[\s*&]+(\w+)\s*\([^{};=]*\)\s*;")


class CppTestFinder:
    """Finds the test files that use a C++ class or free function, from the names and includes in their text."""

    def __init__(self, tree: Tree, scans: SourceScanner, system: System, tests: list[str]) -> None:
        self._lines = cache(
            lambda path: strip_comments_and_literals(read_source(tree.location(path)), "cpp").split("\n")
        )
        self._scan = scans.cpp
        self._included = cache(self._find_included)
        self._transitive_includes = cache(self._find_transitive_includes)
        self._prototypes = cache(lambda path: set(_PROTOTYPE.findall(self._scan(path).code)))
        self._by_name = defaultdict(list)
        for file in (*tree.files, *tree.left_out):
            self._by_name[posixpath.basename(file.path)].append(file.path)
        self._scopes = {"std", "boost", "testing"}
        self._scopes.update(part for each in system.classes for part in _parts(each.facts.name))
        self._tests_by_name = defaultdict(list)
        for path in tests:
            for name in self._scan(path).names:
                self._tests_by_name[name].append(path)

    def of_class(self, target: Class) -> set[str]:
        """Returns the test files that mention the class and include its file, directly or through other headers."""
        home = target.file.source.path
        users = {path for path in self._tests_mentioning(target.facts.name) if home in self._transitive_includes(path)}
        outer = target.file.known.get(target.facts.outer)
        return users & self.of_class(outer) if outer else users

    def of_function(self, target: Function) -> set[str]:
        """Returns the test files that mention the free function and can see a declaration of it."""
        facts, file = target.facts, target.file
        if _OPERATOR.search(facts.name):  # it is used without its name, on the classes that it takes
            taken = [use.owner for use in facts.code.uses if use.kind is UseKind.PARAMETER_TYPE]
            return set().union(*(self.of_class(file.known[key]) for key in taken if key in file.known))
        home, name = file.source.path, _parts(facts.name)[-1]
        tests = self._tests_mentioning(facts.name)
        if not tests or self._is_static(target):
            return {path for path in tests if home in self._transitive_includes(path)}
        declaring = {path for path in self._transitive_includes(home) if name in self._scan(path).names}
        return {
            path
            for path in tests
            if not declaring.isdisjoint(self._transitive_includes(path)) or name in self._prototypes(path)
        }

    def _is_static(self, function: Function) -> bool:
        heading = self._lines(function.file.source.path)[function.facts.first_line - 1 : function.facts.line]
        return any(line.split()[:1] == ["static"] or line.split()[:2] == ["inline", "static"] for line in heading)

    def _tests_mentioning(self, full_name: str) -> list[str]:
        """Returns the tests that mention this name, unless they qualify it with another known scope.

        An unknown scope may be an alias or a macro.
        """
        *scopes, name = _parts(full_name)
        return [
            path
            for path in self._tests_by_name.get(name, ())
            if any(each in scopes or each not in self._scopes for each in self._scan(path).names[name])
        ]

    def _find_included(self, path: str) -> list[str]:
        found = []
        for name in self._scan(path).includes:
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            end = "/" + posixpath.normpath(name).replace("../", "")
            paths = [each for each in self._by_name.get(posixpath.basename(name), ()) if f"/{each}".endswith(end)]
            if paths:
                found.append(beside if beside in paths else nearest(path, paths))
        return found

    def _find_transitive_includes(self, path: str) -> set[str]:
        reached, waiting = {path}, [path]
        while waiting:
            new = set(self._included(waiting.pop())) - reached
            reached |= new
            waiting += new
        return reached


def _parts(name: str) -> list[str]:
    """Splits a qualified name into its scopes and its simple name, without template arguments or parameters."""
    while (shorter := _ARGUMENTS.sub("", name)) != name:
        name = shorter
    return name.partition("(")[0].split("::")
