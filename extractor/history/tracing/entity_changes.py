"""The EntityChange type, and tracing commits to whole files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractor.discovery.tree import SourceFile
from extractor.entities import Entity, file_entity
from extractor.history.commits import Change, Commit, History


class EntityChange(NamedTuple):
    """What one commit changed in one file, class or method."""

    entity: Entity
    commit: Commit
    file: int  # as in `Change.file`
    added: int | None
    deleted: int | None
    changes_code: bool
    # The remaining fields are set only for a method.
    measured_lines: int = 0  # the lines that the commit wrote and that are still in the measured code
    creates: bool = False  # whether the commit first wrote the method
    other_file: int | None = None  # the method's file on the other side of the commit, which may have moved it

    @property
    def files(self) -> tuple[int, ...]:
        """The entity's file, or both files if the commit moved it."""
        return (self.file,) if self.other_file is None or self.other_file == self.file else (self.file, self.other_file)


def trace_files(history: History, files: Iterable[SourceFile], commits: Iterable[Commit]) -> Iterator[EntityChange]:
    """Yields what these commits changed in each of `files`, which are the files at the head of `history`.

    The commits may be earlier or later than that head.
    """
    entities = {file.path: file_entity(file) for file in files}
    for path, commit, change in changes_to(history, entities, commits):
        yield whole_change(entities[path], commit, change)


def changes_to(
    history: History, paths: Iterable[str], commits: Iterable[Commit]
) -> Iterator[tuple[str, Commit, Change]]:
    """Yields each change that added or edited one of these files, with the file's path at the head of `history`."""
    known = history.paths(paths)
    for commit in commits:
        for change in commit.changes:
            if change.file in known and change.blob not in ("", change.old_blob):
                yield known[change.file], commit, change


def whole_change(entity: Entity, commit: Commit, change: Change) -> EntityChange:
    """Returns an EntityChange that attributes to the entity all the lines that the commit changed in one file."""
    return EntityChange(entity, commit, change.file, change.added, change.deleted, change.changes_code)
