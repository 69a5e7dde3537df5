"""Replays commits to score the warning that a change left out a file that usually changes with it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from extractor.discovery.roles import role_of
from extractor.history.co_change import companions_of, missing_companions
from extractor.history.commits import Commit, History
from extractor.history.entity_history import HORIZON_YEARS
from extractor.snapshot.opening import with_history
from faultrank.api.options import snapshot_of
from faultrank.learning.windows import WINDOW_YEARS


def replay_warning(clone: Path, revision: str, count: int) -> pd.DataFrame:
    """Returns a row for each of the last commits that change production code.

    `warned` says whether the commit gets the warning as it was made. Each of its files is then withheld in turn:
    `withheld` counts those, and `named` counts the ones that the warning names.
    """
    with snapshot_of(clone, {"rev": revision}) as snapshot:
        history = with_history(snapshot, HORIZON_YEARS + max(WINDOW_YEARS)).required_history
        unmeasured = {file.path for file in snapshot.tree.left_out}
    paths = {change.path for commit in history.commits for change in commit.changes}
    measured = {path for path in paths - unmeasured if role_of(path) == "production"}
    commits = [each for each in history.commits if each.parents and _edited(each, measured)][-count:]
    return pd.DataFrame(_replay(history, commit, measured) for commit in commits)


def _edited(commit: Commit, measured: set[str]) -> set[str]:
    return {change.path for change in commit.changes if change.changes_code and change.path in measured}


def _replay(history: History, commit: Commit, measured: set[str]) -> dict[str, object]:
    earlier = _before(history, commit)
    present = {change.file: change for each in earlier.commits for change in each.changes}.values()
    companions = companions_of(earlier, [each.path for each in present if each.blob and each.path in measured])
    edited = _edited(commit, measured)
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
