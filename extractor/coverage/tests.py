"""How many test files use a piece of code, with no build and no report."""

from collections.abc import Sequence
from functools import cache, cached_property

from extractor.coverage.cpp_users import CppUsers
from extractor.coverage.java_users import JavaUsers
from extractor.discovery.tree import SourceFile, Tree
from extractor.entities import Entity, class_entity, method_entity
from extractor.facts import Language
from extractor.linking.system import Class, File
from extractor.snapshot import Snapshot


def find_tests(tree: Tree) -> list[SourceFile]:
    """The tree's test files. Where there are none, a count of 0 says nothing about the code."""
    return [file for file in (*tree.files, *tree.left_out) if file.role == "test"]


def count_tests(snapshot: Snapshot, methods: Sequence[Entity]) -> list[int]:
    """For each method, the test files that use its class, or it if it is a free function. Classes and files do too."""
    return [len(paths) for paths in using_tests(snapshot, methods)]


def using_tests(snapshot: Snapshot, entities: Sequence[Entity]) -> list[set[str]]:
    """The paths of the files that `count_tests` counts."""
    users = _Users(snapshot)
    return [users.of(entity) - {entity.file} for entity in entities]


class _Users:
    def __init__(self, snapshot: Snapshot) -> None:
        self._tree, self._system = snapshot.tree, snapshot.system
        self._files = {file.source.path: file for file in self._system.files}
        self._classes = {class_entity(each, each.file): each for each in self._system.classes}
        self._of_class = cache(self._find_for_class)
        self._functions = cache(lambda file: {method_entity(each): each for each in file.functions})

    def of(self, entity: Entity) -> set[str]:
        if entity.level == "module":
            files = [file for file in self._system.files if file.source.module == entity.name]
            return set().union(*map(self._of_file, files))
        owner = entity.parent if entity.level == "method" else entity
        if owner in self._classes:
            return self._of_class(self._classes[owner])
        file = self._files.get(entity.file)
        if file is None:
            return set()
        if entity.level == "method" and entity.name:
            function = self._functions(file).get(entity)
            return self._cpp.of_function(function) if function and file.source.language == "cpp" else set()
        return self._of_file(file)

    def _of_file(self, file: File) -> set[str]:
        classes = {*file.classes, *(each.owner for each in file.functions if each.owner)}
        free = [each for each in file.functions if not each.owner and file.source.language == "cpp"]
        return set().union(*map(self._of_class, classes), *(self._cpp.of_function(each) for each in free))

    def _find_for_class(self, target: Class) -> set[str]:
        users = self._java if target.file.source.language == "java" else self._cpp
        outer, facts = target.file.known.get(target.facts.outer), target.facts
        if outer:
            bodies = [each.facts for each in outer.methods if each.file is target.file]
            is_local = any(each.line < facts.line < each.last_line for each in bodies)
            if facts.is_anonymous or is_local or users.is_private(target, outer):
                return self._of_class(outer)  # no test can name it
        return users.of_class(target)

    @cached_property
    def _java(self) -> JavaUsers:
        return JavaUsers(self._tree, self._system, self._tests("java"))

    @cached_property
    def _cpp(self) -> CppUsers:
        return CppUsers(self._tree, self._system, self._tests("cpp"))

    def _tests(self, language: Language) -> list[str]:
        return [file.path for file in find_tests(self._tree) if file.language == language]
