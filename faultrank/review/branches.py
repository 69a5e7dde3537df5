"""Finds the commit where a branch began, and what has changed since that commit."""

import os
from pathlib import Path
from typing import NamedTuple

from extractor.diffing.differences import Differences
from extractor.discovery.commit_copy import resolve_commit
from extractor.discovery.git import GitError, git
from extractor.discovery.reading import read_optional
from extractor.errors import SourceError
from extractor.snapshot import Snapshot
from extractor.snapshot.comparing import changes_since, open_to_compare
from faultrank.errors import InputError

_DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0` in CI"
_MOST_COMMITS_OF_A_CHANGE = 30


class MergeBase(NamedTuple):
    """The commit where the measured git branch left the revision `since`, as `git merge-base` finds it."""

    since: str  # as the user wrote it
    commit: str
    prefix: str  # the path from the top of the repository to the tree: "" or "a/b/"
    is_release: bool  # whether `since` is a tag, or too many commits ago to be the start of one change


def find_merge_base(path: Path, since: str, rev: str | None, option: str) -> MergeBase:
    """Returns the common ancestor of `since` and the measured revision, as `git merge-base` finds it.

    Later commits on `since` are not part of this branch's change. Nor are those that a merge in progress brings from
    `since`. `option` names the user's option in errors. Raises InputError if there is no repository or no such
    ancestor.
    """
    folder = path if path.is_dir() else path.parent
    try:
        prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    except GitError as error:
        raise InputError(f"{option} needs a git repository, and {path} is not in one: {error}") from error
    is_shallow = git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"
    try:
        commits = [resolve_commit(folder, name) for name in (since, rev or "HEAD")]
        commits += [] if rev else _commits_being_merged(folder)
        base = git(folder, "merge-base", *commits).decode().strip()
        return MergeBase(since, base, prefix, _is_release(folder, since, f"{base}..{commits[1]}"))
    except GitError as error:
        remedy = (
            f"this clone is shallow, so {_DEEPEN}" if is_shallow else "name the branch from which this one was created"
        )
        raise InputError(f"{since} and {rev or 'HEAD'} have no ancestor in common here: {remedy}") from error
    except SourceError as error:
        raise InputError(f"{error}. This clone is shallow: {_DEEPEN}" if is_shallow else str(error)) from error


def _is_release(folder: Path, since: str, commit_range: str) -> bool:
    name = git(folder, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", since)
    is_tag = name.startswith(b"refs/tags/")
    return is_tag or int(git(folder, "rev-list", "--count", commit_range)) > _MOST_COMMITS_OF_A_CHANGE


def _commits_being_merged(folder: Path) -> list[str]:
    """Returns the other parents of an uncommitted merge. `git merge-base` treats its later arguments as one merge."""
    file = os.fsdecode(git(folder, "rev-parse", "--git-path", "MERGE_HEAD")).removesuffix("\n")
    return [resolve_commit(folder, name) for name in read_optional(folder / file).split()]


def changes_on_branch(snapshot: Snapshot, base: MergeBase) -> Differences:
    """Returns the differences between the merge base and the measured tree."""
    with open_to_compare(snapshot, snapshot.tree.path, base.commit) as before:
        return changes_since(snapshot, before.with_binding(snapshot.binding))
