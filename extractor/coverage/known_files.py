"""The files that a path in a coverage report can mean: those of the tree, and the others in its repository."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from extractor.discovery.git import GitError, git, path_text
from extractor.discovery.roles import language_of
from extractor.discovery.tree import Tree
from extractor.snapshot import Snapshot

Parts = tuple[str, ...]  # the names in a path. An absolute path starts with ""


class KnownFiles:
    """Indexes source files by the endings of their paths, which run from the top of the repository.

    Files that are not measured are here too, so that their coverage does not go to a measured file of the same name.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        tree = snapshot.tree
        self.prefix, listed = _repository_files(tree)  # `prefix` leads from the top of the repository to the tree
        self.place, self.is_in_repository = tree.path, bool(listed)
        self.in_tree = {(*self.prefix, *file.path.split("/")): file.path for file in (*tree.files, *tree.left_out)}
        self.tests = {(*self.prefix, *file.path.split("/")) for file in tree.left_out if file.role == "test"}
        self.files = listed | self.in_tree.keys()
        self.folders = {file[:end] for file in self.files for end in range(1, len(file))}
        self._declared = _java_names(snapshot, self.prefix)
        self._by_package = defaultdict(set)
        for file, name in self._declared.items():
            self._by_package[name].add(file)
        self._by_ending = cache(self._index_endings)
        self.with_ending = cache(self._with_ending)
        self.in_package = cache(self._in_package)

    def folder_of(self, report: Path) -> Parts:
        """Returns the path parts of the folder that holds a coverage report, or () if it is outside the repository."""
        top, folder = Path(*self.place.parts[: len(self.place.parts) - len(self.prefix)]), report.resolve().parent
        return folder.relative_to(top).parts if folder.is_relative_to(top) else ()

    def _with_ending(self, ending: Parts, ignore_case: bool) -> frozenset[Parts]:
        """Returns the files whose paths end with these names."""
        return frozenset(self._by_ending(ignore_case).get(lowered(ending) if ignore_case else ending, ()))

    def _in_package(self, name: Parts) -> frozenset[Parts]:
        """Returns the Java files of this package and file name. The folders count only if the package is not known."""
        unread = {file for file in self.with_ending(name, False) if file not in self._declared}
        return frozenset(unread | self._by_package.get(name, set()))

    def _index_endings(self, ignore_case: bool) -> dict[Parts, list[Parts]]:
        index = defaultdict(list)
        for file in self.files:
            names = lowered(file) if ignore_case else file
            for start in range(len(names)):
                index[names[start:]].append(file)
        return index


def lowered(parts: Parts) -> Parts:
    """Returns the parts of a path in lower case."""
    return tuple(map(str.lower, parts))


def _java_names(snapshot: Snapshot, prefix: Parts) -> dict[Parts, Parts]:
    """Maps each measured Java file to the names of its declared package, followed by its own name."""
    names = {}
    for file in snapshot.system.files:
        top_level = next((each.facts for each in file.classes if not each.facts.outer), None)
        if top_level and file.source.language == "java":
            path = (*prefix, *file.source.path.split("/"))
            names[path] = (*top_level.name.split(".")[:-1], path[-1])
    return names


def _repository_files(tree: Tree) -> tuple[Parts, set[Parts]]:
    """Returns the tree's folder in its repository and the repository's source files, or nothing if git has none."""
    try:
        prefix = path_text(git(tree.path, "rev-parse", "--show-prefix")).removesuffix("\n")
        if tree.commit:
            listing = git(tree.path, "ls-tree", "-rz", "--full-tree", "--name-only", tree.commit)
        else:
            listing = git(tree.path, "ls-files", "-z", "--full-name", "--", "../" * prefix.count("/") or ".")
    except GitError:
        return (), set()
    paths = [path for path in path_text(listing).split("\0") if language_of(path)]
    if not any(path.startswith(prefix) for path in paths):  # the tree is only stored in this repository's folder
        return (), set()
    return tuple(prefix.split("/")[:-1]), {tuple(path.split("/")) for path in paths}
