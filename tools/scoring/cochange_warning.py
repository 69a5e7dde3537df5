"""Replays commits to score the warning that a change left out a file that usually changes with it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from extractor.history.co_change import companions_of, missing_companions
from extractor.history.commits import Commit, History
from tools.scoring.source_commits import edited_source, last_source_commits


def replay_warning(clone: Path, revision: str, count: int) -> pd.DataFrame:
    """Returns a row for each of the last commits that change production code.

    `warned` says whether the commit gets the warning as it was made. Each of its files is then withheld in turn:
    `withheld` counts those, and `named` counts the ones that the warning names.
    """
    history, measured, commits = last_source_commits(clone, revision, count)
    return pd.DataFrame(_replay(history, commit, measured) for commit in commits)


def _replay(history: History, commit: Commit, measured: set[str]) -> dict[str, object]:
    earlier = _before(history, commit)
    present = {change.file: change for each in earlier.commits for change in each.changes}.values()
    companions = companions_of(earlier, [each.path for each in present if each.blob and each.path in measured])
    edited = edited_source(commit, measured)
    touched = {path for change in commit.changes for path in (change.path, change.old_path)}
    can_withhold = len(edited) > 1 and not commit.excluded_because
    withheld = edited & {change.path for change in commit.edits} if can_withhold else set()
    named = sum(
        any(each.path == path for each in missing_companions(companions, edited - {path}, touched - {path}))
        for path in withheld
    )
    warned = bool(missing_companions(companions, edited, touched))
    return {"commit": commit.id, "warned": warned, "withheld": len(withheld), "named": named}


def _before(history: History, commit: Commit) -> History:
    """Returns the history of a commit's ancestors alone, also where it was made on a branch."""

    def ancestors() -> Iterator[Commit]:
        wanted = set(commit.parents)
        for each in reversed(history.log):
            if each.id in wanted:
                wanted.update(each.parents)
                yield each

    return replace(history, log=list(ancestors())[::-1])
