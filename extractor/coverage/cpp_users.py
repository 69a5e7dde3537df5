"""The test files that name a C++ class or free function, and include a file that declares it."""

import posixpath
import re
from collections import defaultdict
from functools import cache

from extractor.coverage.scanning import CppScan
from extractor.discovery.reading import read_optional
from extractor.discovery.tree import Tree, nearest
from extractor.linking.system import Class, Function, System

_ARGUMENTS = re.compile(r"<[^<>]*>|\(anonymous[^()]*\)::")
_ACCESS = re.compile(r"\b(public|protected|private)\s*:(?!:)")


class CppUsers:
    def __init__(self, tree: Tree, system: System, tests: list[str]) -> None:
        self._root = tree.root
        self._scan = cache(lambda path: CppScan(tree.root / path))
        self._included = cache(self._find_included)
        self._reached = cache(self._find_reached)
        self._by_name = defaultdict(list)
        for file in (*tree.files, *tree.left_out):
            self._by_name[posixpath.basename(file.path)].append(file.path)
        self._scopes = {"std", "boost", "testing"}
        self._scopes.update(part for each in system.classes for part in _parts(each.facts.name))
        self._naming = defaultdict(list)
        for path in tests:
            for name in self._scan(path).names:
                self._naming[name].append(path)

    def of_class(self, target: Class) -> set[str]:
        home = target.file.source.path
        users = {path for path in self._writing(target.facts.name) if home in self._reached(path)}
        outer = target.file.known.get(target.facts.outer)
        return users & self.of_class(outer) if outer else users

    def of_function(self, target: Function) -> set[str]:
        home, name = target.file.source.path, _parts(target.facts.name)[-1]
        tests = self._writing(target.facts.name)
        declaring = {home}
        if tests and not target.facts.is_static:
            declaring |= {path for path in self._reached(home) if name in self._scan(path).names}
        return {path for path in tests if not declaring.isdisjoint(self._reached(path))}

    def is_private(self, nested: Class, outer: Class) -> bool:
        if nested.file is not outer.file or not outer.facts.first_line <= nested.facts.line <= outer.facts.last_line:
            return True  # defined apart, to hide it
        lines = read_optional(self._root / outer.file.source.path).split("\n")
        siblings = {line for each in outer.nested for line in range(each.facts.line + 1, each.facts.last_line + 1)}
        before = range(outer.facts.line, min(nested.facts.line, len(lines)) + 1)
        text = "\n".join(lines[line - 1].partition("//")[0] for line in before if line not in siblings)
        labels = _ACCESS.findall(text)
        return labels[-1] != "public" if labels else "class" in text.partition("{")[0].split()

    def _writing(self, full_name: str) -> list[str]:
        """The tests that write this name, and not as another scope's. An unknown scope may be an alias or a macro."""
        *scopes, name = _parts(full_name)
        return [
            path
            for path in self._naming.get(name, ())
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

    def _find_reached(self, path: str) -> set[str]:
        reached, waiting = {path}, [path]
        while waiting:
            new = set(self._included(waiting.pop())) - reached
            reached |= new
            waiting += new
        return reached


def _parts(name: str) -> list[str]:
    """The scopes and the name, without template arguments and parameters."""
    while (shorter := _ARGUMENTS.sub("", name)) != name:
        name = shorter
    return name.partition("(")[0].split("::")
