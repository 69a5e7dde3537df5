"""Gives each file a number that stays the same through its renames."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from extractor.history.commits import Change, Commit, History


@dataclass
class _Project:
    """The files of the commits that lead to one root. Until two projects are merged, a path in both is two files."""

    # A path keeps its file after a rename, since a branch that began earlier may still change it under that name.
    files: dict[str, int] = field(default_factory=dict)
    vacated: set[str] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)
    combined: list[Change] = field(default_factory=list)

    def existing_paths(self) -> set[str]:
        """Returns the paths that exist now."""
        blobs = {change.path: change.blob for change in self.changes}
        return {path for path, blob in blobs.items() if blob} - self.vacated

    def merge(self, other: "_Project") -> None:
        """Merges another project into this one. A path that exists in both becomes one file."""
        theirs = other.existing_paths()
        same = {other.files[path]: self.files[path] for path in theirs & self.existing_paths()}
        for change in (*other.changes, *other.combined):
            change.file = same.get(change.file, change.file)
        for path, file in other.files.items():
            if path in theirs:
                self.files[path] = same.get(file, file)
                self.vacated.discard(path)
            elif path not in self.files:
                self.files[path] = same.get(file, file)
                self.vacated.add(path)
        self.changes += other.changes
        self.combined += other.combined


def follow_renames(log: list[Commit], roots: Mapping[str, str]) -> None:
    """Sets every `Change.file` to a number that identifies its file across renames.

    A number depends only on the commits up to that point in the log. `roots` gives each commit's root commit.
    """
    numbers = count()
    projects = {root: _Project() for root in roots.values()}
    for commit in log:
        for parent in commit.parents[1:]:
            ours, theirs = projects[roots[commit.id]], projects[roots[parent]]
            if ours is not theirs:
                if theirs is projects[log[0].id]:  # the main line's numbers never change
                    ours, theirs = theirs, ours
                ours.merge(theirs)
                projects |= {root: ours for root, project in projects.items() if project is theirs}
        project, changes = projects[roots[commit.id]], commit.changes or commit.moves
        project.vacated.update(change.old_path for change in changes if change.old_path not in ("", change.path))
        for change in changes:
            is_new = not change.old_path and change.path in project.vacated
            known = None if is_new else project.files.get(change.old_path or change.path)
            change.file = next(numbers) if known is None else known
        for change in changes:
            project.files[change.path] = change.file
            if change.path != change.old_path:
                project.vacated.discard(change.path)
        combined = list(chain.from_iterable(commit.combined))
        for change in combined:
            change.file = project.files.get(change.path, -1)
        project.changes += changes
        project.combined += combined


def file_number_map(other: History, ours: History) -> dict[int, int]:
    """Maps the file numbers (`Change.file`) of `ours` to those of `other`, which may end on an unmerged branch."""
    # Paths may differ, as a subtree's commits lie below its folder in one history only. Their order is the same.
    own = {commit.id: commit.changes for commit in ours.commits}
    return {
        mine.file: theirs.file
        for commit in other.commits
        for mine, theirs in zip(own.get(commit.id, ()), commit.changes, strict=False)
    }
