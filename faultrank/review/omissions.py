"""The changed files that a review has no rows for, or none for their methods, and the notes that name them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from extractor.diffing.differences import Differences
from extractor.discovery.roles import role_of
from extractor.discovery.tree import Tree
from extractor.names import counted, first_few

_NAMES_IN_A_NOTE = 3


class Omissions(NamedTuple):
    """The changed files that a review does not list by method: tests, excluded or unparsed files, and non-source."""

    not_compared: Mapping[str, str]  # maps a file to the reason
    compared_whole: Mapping[str, str]
    tests: Sequence[str]
    left_out: Sequence[str]  # generated, vendored and excluded source files
    other_files: Sequence[str]  # those that are not Java or C++

    def within(self, places: Sequence[str]) -> "Omissions":
        """Returns a copy without the files that are outside these folders or files."""
        prefixes = tuple(f"{place}/" for place in places)

        def inside(paths: Iterable[str]) -> list[str]:
            return [path for path in paths if f"{path}/".startswith(prefixes)]

        not_compared = {path: self.not_compared[path] for path in inside(self.not_compared)}
        return Omissions(not_compared, self.compared_whole, *map(inside, (self.tests, self.left_out, self.other_files)))

    def notes(self) -> list[str]:
        """Returns a sentence for each kind of omission, with the first few names."""
        unreviewed = [
            f"{counted(len(paths), noun)}{detail} ({_named(paths)})"
            for paths, noun, detail in (
                (self.tests, "test file", ""),
                (self.left_out, "generated, vendored or excluded file", ""),
                (self.other_files, "file", " not in Java or C++"),
            )
            if paths
        ]
        sentences = {
            "Changed, but could not be compared": _with_reasons(self.not_compared),
            "Compared as a whole file, because the methods could not all be parsed": _with_reasons(self.compared_whole),
            "Changed, but not reviewed": "; ".join(unreviewed),
        }
        return [f"{subject}: {names}." for subject, names in sentences.items() if names]


def omissions_of(differences: Differences, tree: Tree) -> Omissions:
    """Returns the changed files that a review will not list by method, grouped by the reason."""
    roles = {file.path: file.role for file in tree.left_out}
    tests = {path for path in differences.left_out if (roles.get(path) or role_of(path)) == "test"}
    others = [path for path in differences.left_out if path not in tests]
    return Omissions(
        differences.not_compared, differences.compared_whole, sorted(tests), others, differences.other_files
    )


def _with_reasons(reasons: Mapping[str, str]) -> str:
    return _named([f"{path} ({reason})" for path, reason in sorted(reasons.items())])


def _named(names: Sequence[str]) -> str:
    return first_few([name if name.isprintable() else repr(name) for name in names], _NAMES_IN_A_NOTE)
