"""Finding the test files that are named after a class, such as `FooTest.java` or `foo_test.cc`."""

import re
from collections import defaultdict
from functools import cache
from posixpath import basename

from extractor.coverage.scanning import SourceScanner
from extractor.discovery.tree import SourceFile, common_prefix_length
from extractor.facts import Language
from extractor.linking.system import Class, System
from extractor.names import simple_name

_AFFIX = re.compile(
    r"^(?:(?:unit_?)?tests?[_-]|tst_|Test(?=[A-Z]))"
    r"|(?:[_-](?:unit_?)?tests?|(?:Unit|Integration)?Test(?:s|Case)?|IT(?:Case)?)$"
)
_TEST_SUFFIX = re.compile(r"(?:Test(?:s|Case)?|IT(?:Case)?)$")


class NamedTestFinder:
    """Finds the test files that are named after a top-level class, in any letter case."""

    def __init__(self, system: System, tests: list[SourceFile], scans: SourceScanner) -> None:
        self._classes: defaultdict[tuple[Language, str], list[Class]] = defaultdict(list)
        for each in system.classes:
            if not each.facts.outer and each.file.source.role != "test":
                self._classes[_class_key(each)].append(each)
        self._tests: defaultdict[tuple[Language, str], list[SourceFile]] = defaultdict(list)
        for test in tests:
            stem = basename(test.path).rpartition(".")[0]
            for subject in {_AFFIX.sub("", stem), _TEST_SUFFIX.sub("", stem)} - {stem}:
                self._tests[test.language, _key(subject)].append(test)
        self._owner = cache(lambda test, key: _owner(test, self._classes[key], scans))

    def of_class(self, target: Class) -> set[str]:
        """Returns the paths of the tests that are named after the class.

        If a name fits classes in several folders, the test belongs to the nearest, and to none if that is a tie.
        """
        key = _class_key(target)
        return {test.path for test in self._tests.get(key, ()) if self._owner(test, key) is target}


def _owner(test: SourceFile, classes: list[Class], scans: SourceScanner) -> Class | None:
    """Returns the one class that the test is named after, if that is clear."""
    if classes and test.language == "java":
        scan = scans.java(test.path)
        name = simple_name(classes[0].facts.name)
        meant = scan.imported.get(name)  # it may be a library's class
        in_scope = [each for each in classes if each.facts.name == (meant or f"{scan.package}.{name}".lstrip("."))]
        classes = in_scope if in_scope or meant else classes
    folders = test.path.split("/")[:-1]
    by_nearness = defaultdict(list)
    for each in classes:
        others = each.file.source.path.split("/")[:-1]
        by_nearness[common_prefix_length(folders, others), common_prefix_length(folders[::-1], others[::-1])].append(
            each
        )
    nearest = by_nearness[max(by_nearness, default=(0, 0))]
    return nearest[0] if len(nearest) == 1 else None


def _class_key(target: Class) -> tuple[Language, str]:
    return target.file.source.language, _key(simple_name(target.facts.name.partition("<")[0]))


def _key(name: str) -> str:
    """Returns a name in a form that is the same for `WriteBatch`, `write_batch` and `write_batch_t`."""
    return name.removesuffix("_t").replace("_", "").replace("-", "").lower()
