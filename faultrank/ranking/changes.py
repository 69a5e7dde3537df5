"""`rank --changed-since`: which files a branch has changed, as a pull request would show them.

The texts are compared here, as `git diff` would run the repository's filters over the working tree.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from extractor.discovery.commit_copy import CommitCopy, commit_named
from extractor.discovery.git import GitError, git
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.snapshot import Snapshot
from faultrank.errors import InputError
from faultrank.ranking.ranking import Changed, Ranking


class Base(NamedTuple):
    since: str  # as the user wrote it
    commit: str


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


def with_changes(ranking: Ranking, snapshot: Snapshot, base: Base) -> Ranking:
    tree = snapshot.tree
    with _files_at(tree.path, base.commit) as before, _files_at(tree.path, tree.commit) as after:
        ranked, left_out = (
            frozenset(file.path for file in files if _differ(before / file.path, after / file.path))
            for files in (tree.files, tree.left_out)
        )
    note = f"Changed since {base.since} (from {base.commit[:10]}): {len(ranked):,} of {len(tree.files):,} ranked files"
    note += f", and {len(left_out):,} of those left out." if left_out else "."
    notes = ranking.notes._replace(scores=[*ranking.notes.scores, note])
    return replace(ranking, notes=notes, changed=Changed(base.since, ranked))


@contextmanager
def _files_at(folder: Path, commit: str | None) -> Iterator[Path]:
    if commit is None:
        yield folder
        return
    with TemporaryDirectory(prefix="faultrank-") as copy, ExitStack() as stack:
        files = CommitCopy(folder, commit, Path(copy).resolve(), stack)
        files.copy_source()
        yield files.root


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
