"""Chooses the commits to replay: the last ones that change production code."""

from pathlib import Path
from typing import NamedTuple

from extractor.discovery.roles import role_of
from extractor.history.commits import Commit, History
from extractor.snapshot.opening import with_history
from faultrank.api.options import snapshot_of


class SourceCommits(NamedTuple):
    """Some commits, oldest first, with the history that they are part of."""

    history: History
    measured: set[str]  # every path that production code has had
    commits: list[Commit]


def last_source_commits(clone: Path, revision: str, count: int) -> SourceCommits:
    """Returns the last commits up to `revision` that change production code."""
    with snapshot_of(clone, {"rev": revision, "jobs": 1}) as snapshot:
        history = with_history(snapshot).required_history
        unmeasured = {file.path for file in snapshot.tree.left_out}
    paths = {change.path for commit in history.commits for change in commit.changes}
    measured = {path for path in paths - unmeasured if role_of(path) == "production"}
    commits = [each for each in history.commits if each.parents and edited_source(each, measured)]
    return SourceCommits(history, measured, commits[-count:])


def edited_source(commit: Commit, measured: set[str]) -> set[str]:
    """Returns those of the measured files whose code the commit changed."""
    return {change.path for change in commit.changes if change.changes_code and change.path in measured}
