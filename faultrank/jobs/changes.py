"""`rank --changed-since`: which files a branch has changed, as a pull request would show them.

The texts are compared here, as `git diff` would run the repository's filters over the working tree.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from extractor.discovery.commit_copy import CommitCopy, commit_named
from extractor.discovery.git import GitError, git
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from faultrank.errors import InputError
from faultrank.jobs.rank_tree import TreeRanking
from predictor.tables.table import Level


class Base(NamedTuple):
    since: str  # as the user wrote it
    commit: str


@dataclass(frozen=True)
class ChangedRanking(TreeRanking):
    """Its tables are the whole ranking, and its frame has only the rows that changed."""

    since: str
    changed: frozenset[str]  # files

    def is_changed(self, level: Level | None) -> "pd.Series[bool]":
        if level == "module":
            modules = {file.module for file in self.tree.files if file.path in self.changed}
            return self.tables[level]["module"].isin(modules)
        return self.tables[level]["file"].isin(self.changed)

    def frame(self) -> pd.DataFrame:
        return super().frame()[self.is_changed(self.level)].reset_index(drop=True)


def branching_point(path: Path, since: str, rev: str | None) -> Base:
    """Where the measured revision left `since`. What was committed there afterwards is not this branch's change."""
    folder = path if path.is_dir() else path.parent
    try:
        git(folder, "rev-parse", "--git-dir")
    except GitError as error:
        raise InputError(f"--changed-since needs a git repository, and {path} is not in one: {error}") from error
    commits = [commit_named(folder, name) for name in (since, rev or "HEAD")]
    try:
        return Base(since, git(folder, "merge-base", *commits).decode().strip())
    except GitError as error:
        raise InputError(
            f"{since} and {rev or 'HEAD'} have no ancestor in common here: run `git fetch --unshallow`, or check out "
            "with `fetch-depth: 0` in CI"
        ) from error


def with_changes(ranking: TreeRanking, base: Base) -> ChangedRanking:
    tree = ranking.tree
    with _files_at(tree.path, base.commit) as before, _files_at(tree.path, tree.commit) as after:
        ranked, left_out = (
            frozenset(file.path for file in files if _differ(before / file.path, after / file.path))
            for files in (tree.files, tree.left_out)
        )
    note = f"Changed since {base.since} (from {base.commit[:10]}): {len(ranked):,} of {len(tree.files):,} ranked files"
    note += f", and {len(left_out):,} of those left out." if left_out else "."
    return ChangedRanking(**vars(replace(ranking, notes=[*ranking.notes, note])), since=base.since, changed=ranked)


@contextmanager
def _files_at(folder: Path, commit: str | None) -> Iterator[Path]:
    if commit is None:
        yield folder
        return
    with TemporaryDirectory(prefix="faultrank-") as copy, ExitStack() as stack:
        snapshot = CommitCopy(folder, commit, Path(copy).resolve(), stack)
        snapshot.copy_source()
        yield snapshot.root


def _differ(before: Path, after: Path) -> bool:
    """In their text: a checkout may have other line ends or another encoding than the commit."""
    old, new = _content(before), _content(after)
    try:
        return old != new and (old is None or new is None or decode(old) != decode(new))
    except RefusedFileError:
        return True


def _content(file: Path) -> bytes | None:
    try:
        return read_bytes(file)
    except RefusedFileError:
        return None
