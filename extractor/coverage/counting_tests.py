"""Counting the test files that use a piece of code, without a build or a coverage report."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property, partial

from extractor.coverage.cpp_tests import CppTestFinder
from extractor.coverage.java_tests import JavaTestFinder
from extractor.coverage.named_tests import NamedTestFinder
from extractor.coverage.scanning import SourceScanner
from extractor.discovery.roles import role_of
from extractor.discovery.tree import SourceFile, Tree
from extractor.entities import Entity, class_entity, members, method_entity
from extractor.facts import Language
from extractor.linking.system import Class, File, Function
from extractor.names import simple_name
from extractor.running.background import in_background
from extractor.running.run import Run
from extractor.snapshot import Snapshot

_NOT_A_TEST = re.compile(r"bench|example|sample|demo|\b(?:jmh|perf|docs?)\b", re.IGNORECASE)
_A_TEST = re.compile(r"test|Test|\bit\b|IT\.")
_ENOUGH_METHODS = 20  # to tell whether tests name most classes
_NOT_DATA = re.compile(r"(?i)(?:^|/)(?:CMakeLists\.txt|Makefile[.\w]*|BUILD[.\w]*|pom\.xml|README[.\w]*)$|\.gradle")


def find_tests(tree: Tree) -> list[SourceFile]:
    """Returns the tree's test files, without benchmarks and examples, which have the same role but check nothing."""
    files = [file for file in (*tree.files, *tree.left_out) if file.role == "test"]
    return [file for file in files if _A_TEST.search(file.path) or not _NOT_A_TEST.search(file.path)]


def is_test_data(path: str) -> bool:
    """Returns whether a file that is not source is in a folder of tests, and does not just build or describe them."""
    return role_of(path) == "test" and bool(_A_TEST.search(path)) and not _NOT_DATA.search(path)


def scan_tests_in_background(snapshot: Snapshot) -> AbstractContextManager[Callable[[], SourceScanner]]:
    """Starts to scan all test files in another process. The context gives a function that waits for the result."""
    return in_background(partial(_scan, snapshot.tree), snapshot.run)


def _scan(tree: Tree, _: Run) -> SourceScanner:
    scans, languages = SourceScanner(tree), {file.language for file in tree.files}
    for file in find_tests(tree):
        if file.language in languages:
            scans.prepare(file.path, file.language)
    return scans


def count_tests(snapshot: Snapshot, methods: Sequence[Entity], scans: SourceScanner | None = None) -> list[int]:
    """Returns how many test files use each entity. A method counts as used if its top-level class is."""
    return [len(paths) for paths in find_tests_using(snapshot, methods, scans)]


def sample_test_counts(
    snapshot: Snapshot, scans: SourceScanner | None = None, language: Language | None = None
) -> list[int]:
    """Returns how many test files use each of an even sample of the tree's methods, or of those in one language."""
    methods = [
        each.entity for each in members(snapshot.system, "method") if language in (None, each.file.source.language)
    ]
    return count_tests(snapshot, methods[:: max(len(methods) // (2 * _ENOUGH_METHODS), 1)], scans)


def are_most_named_by_tests(counts: Sequence[int], sample: Callable[[], Sequence[int]]) -> bool:
    """Returns whether at least half of the methods are in classes that a test file mentions, going by `counts`.

    Only then is a count of 0 worth a warning: a library that is tested through its API has 0 nearly everywhere.
    A few methods say little, so for them the tree's `sample_test_counts` decide.
    """
    if len(counts) < _ENOUGH_METHODS and not all(counts):
        counts = sample()
    return 2 * sum(map(bool, counts)) >= len(counts)


def find_tests_using(
    snapshot: Snapshot, entities: Sequence[Entity], scans: SourceScanner | None = None
) -> list[set[str]]:
    """Returns the paths of the test files that use each entity. A method counts as used if its top-level class is.

    An entity's own file is left out.
    """
    users = _TestFinder(snapshot, entities, scans or SourceScanner(snapshot.tree))
    return [users.of(entity) - {entity.file} for entity in entities]


class _TestFinder:
    def __init__(self, snapshot: Snapshot, entities: Sequence[Entity], scans: SourceScanner) -> None:
        self._scans = scans
        self._places = {each.file or each.name for each in entities}  # files and modules
        self._tree, self._system = snapshot.tree, snapshot.system
        self._files = {file.source.path: file for file in self._system.files}
        self._classes = {class_entity(each, each.file): each for each in self._system.classes}
        self._named = {each.facts.name: each for each in self._system.classes}
        self._of_class = cache(self._find_for_class)
        self._functions = cache(lambda file: {method_entity(each): each for each in file.functions})

    def of(self, entity: Entity) -> set[str]:
        """Returns the paths of the test files that use the entity."""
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
            return self._of_function(function) if function else set()
        return self._of_file(file)

    def _of_file(self, file: File) -> set[str]:
        return set().union(*map(self._of_class, file.classes), *map(self._of_function, file.functions))

    def _of_function(self, function: Function) -> set[str]:
        if function.owner:
            return self._of_class(function.owner)
        return self._cpp.of_function(function) if function.file.source.language == "cpp" else set()

    def _find_for_class(self, target: Class) -> set[str]:
        """Returns the tests of the top-level class that holds this one. A local class has those of its function."""
        facts, file = target.facts, target.file
        if outer := self._outer(target):
            return self._of_class(outer)
        for function in file.functions:
            if function.facts.line < facts.line and facts.last_line < function.facts.last_line:
                return self._of_function(function)
        return self._tests_naming(target) | self._named_after.of_class(target)

    def _outer(self, target: Class) -> Class | None:
        """Returns the class that holds this one. C++ can define a nested class outside it."""
        facts = target.facts
        return target.file.known.get(facts.outer) or self._named.get(facts.name.rpartition("::")[0] or "::")

    def _tests_naming(self, target: Class) -> set[str]:
        """Returns the tests that mention the class, or a class that is nested in it."""
        if target.file.source.language == "cpp":
            return self._cpp.of_class(target)  # a nested class cannot be named without its outer class
        nested = (each for each in target.nested if not each.facts.is_anonymous)
        return self._java.of_class(target).union(*map(self._tests_naming, nested))

    @cached_property
    def _named_after(self) -> NamedTestFinder:
        return NamedTestFinder(self._system, find_tests(self._tree), self._scans)

    @cached_property
    def _java(self) -> JavaTestFinder:
        files = (file for file in self._system.files if {file.source.path, file.source.module} & self._places)
        named = (each.facts for file in files for each in file.classes if not each.facts.is_anonymous)
        return JavaTestFinder(
            self._scans, self._system, self._tests("java"), {simple_name(each.name) for each in named}
        )

    @cached_property
    def _cpp(self) -> CppTestFinder:
        return CppTestFinder(self._tree, self._scans, self._system, self._tests("cpp"))

    def _tests(self, language: Language) -> list[str]:
        return [file.path for file in find_tests(self._tree) if file.language == language]
