"""Finding the test files that are named after a class, such as `FooTest.java` or `foo_test.cc`."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from extractor.coverage.scanning import SourceScanner
from extractor.discovery.tree import SourceFile, common_prefix_length
from extractor.linking.system import Class, System
from extractor.names import simple_name

_AFFIX = re.compile(
    r"^(?:(?:unit_?)?tests?[_-]|tst_|Test(?=[A-Z]))"
    r"|(?:[_-](?:unit_?)?tests?|(?:Unit|Integration)?Test(?:s|Case)?|IT(?:Case)?)$"
)
_TEST_SUFFIX = re.compile(r"(?:Test(?:s|Case)?|IT(?:Case)?)$")


def tests_named_after(system: System, tests: list[SourceFile], scans: SourceScanner) -> dict[Class, set[str]]:
    """Maps top-level classes to the test files that are named after them, in any letter case.

    If a name fits classes in several folders, the test belongs to the nearest, and to none if that is a tie.
    """
    by_name = defaultdict(list)
    for each in system.classes:
        source = each.file.source
        if not each.facts.outer and source.role != "test":
            by_name[source.language, _key(simple_name(each.facts.name.partition("<")[0]))].append(each)
    found = defaultdict(set)
    for test in tests:
        stem = PurePosixPath(test.path).stem
        for subject in {_AFFIX.sub("", stem), _TEST_SUFFIX.sub("", stem)} - {stem}:
            if owner := _owner(test, by_name.get((test.language, _key(subject)), []), scans):
                found[owner].add(test.path)
    return found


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


def _key(name: str) -> str:
    """Returns a name in a form that is the same for `WriteBatch`, `write_batch` and `write_batch_t`."""
    return name.removesuffix("_t").replace("_", "").replace("-", "").lower()
