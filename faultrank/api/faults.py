"""The faults that a repository's history shows, as a list for a person to review."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Literal, Unpack

import pandas as pd

from extractor.discovery.text import has_text
from extractor.history.commits import Commit, History
from extractor.snapshot.opening import with_history
from faultrank.api.options import AnyPath, TreeOptions, check_choice, last_day, snapshot_of
from faultrank.errors import InputError, input_errors
from faultrank.fault_lists.found import Found
from faultrank.labels.rows import Row, commit_rows, module_rows
from faultrank.labels.sources import Exports, fault_log, open_source
from faultrank.labels.time_range import RevisionOrDate, commits_between, days_between, revision_of
from faultrank.output.terminal import escape_controls
from predictor.fault_types import format_type_counts

FaultLevel = Literal["file", "class", "method"]

_COLUMNS = ["id", "commit", "date", "file", "class", "method", "line", "end_line", "type", "evidence", "summary"]
_LEFT_OUT = {"file": ("class", "method", "line", "end_line"), "class": ("method", "line", "end_line"), "method": ()}


@input_errors()
def faults(
    path: AnyPath,
    *,
    issues: Exports | None = None,
    since: RevisionOrDate | None = None,
    until: RevisionOrDate | None = None,
    level: FaultLevel = "file",
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """A row for each fault and each file, class or method that its fix changed. The latest come first.

    Files are those of the tree, under their names there. With a revision as `since`, the files and classes that it had
    go by their names in it, even if they were deleted later, so that the list labels a table that was measured there.

    With `issues`, a tracker's export or several, the faults are its reports. Where few commits name them, the others
    have a row for each module that their components name, with the module under `file`.
    """
    return find_faults(path, issues, since, until, level, options).table()


def columns_at(level: FaultLevel) -> list[str]:
    return [name for name in _COLUMNS if name not in _LEFT_OUT[level]]


@input_errors()
def find_faults(
    path: AnyPath,
    issues: Exports | None,
    since: RevisionOrDate | None,
    until: RevisionOrDate | None,
    level: FaultLevel,
    options: TreeOptions,
    listed_days: Sequence[date] = (),
) -> Found:
    """`listed_days` are those of the list that the rows will be added to. The range is widened to meet them."""
    check_choice(level, FaultLevel)
    origin = open_source(issues, None)
    with snapshot_of(path, options) as snapshot:
        if not any(has_text(snapshot.tree.root / each) for each in snapshot.paths):
            raise InputError(f"nothing could be measured: every source file of {path} is empty, binary or unreadable")
        snapshot = with_history(snapshot)
        log = fault_log(snapshot, origin, for_review=True)
        if snapshot.history is None and level == "file" and log.has_module_faults:
            rows, notes = module_rows(snapshot, log, *days_between(since, until, []))
            return _found(rows, level, [*log.notes, f"No commits were read: {snapshot.no_history_because}.", *notes])
        history = snapshot.required_history
        commits = commits_between(history, since, until)
        between = _commits_in_gap(history, commits, listed_days) if since or until else set()
        if between:
            wanted = between | {commit.id for commit in commits}
            commits = [commit for commit in history.commits if commit.id in wanted]
        rows, gaps = commit_rows(snapshot, log, level, commits, revision_of(history, since))
    first, last = days_between(since, until, commits)
    last = min(last, last_day(snapshot, options) or last)
    placed, notes = module_rows(snapshot, log, first, last) if level == "file" else ([], [])
    rows += placed
    if between:
        notes.append("The range was widened to meet the list's, as a gap would read as a time without faults.")
    notes = [*log.notes, *log.unconfirmed_notes, *notes]
    notes = [_summary(rows, commits), *snapshot.tree.gaps, *history.notes, *gaps, *notes]
    return replace(_found(rows, level, notes), history=history, measured=frozenset(snapshot.paths))


def _commits_in_gap(history: History, commits: Sequence[Commit], listed_days: Sequence[date]) -> set[str]:
    """The commits that lie between a list and a range that does not overlap it."""
    if not (commits and listed_days):
        return set()
    days = [commit.date for commit in commits]
    first, last = min(max(days), max(listed_days)), max(min(days), min(listed_days))
    in_gap = {commit.id for commit in history.commits if first < last and first <= commit.date <= last}
    return in_gap - {commit.id for commit in commits}


def _found(rows: list[Row], level: FaultLevel, notes: list[str]) -> Found:
    columns = columns_at(level)
    latest_first = sorted(rows, key=lambda row: row["date"], reverse=True)
    cells = [
        {name: row.get(name, "") for name in columns} | {"summary": escape_controls(row["summary"])}
        for row in latest_first
    ]
    types = format_type_counts({row["id"]: row["type"] for row in rows}.values())
    notes = [*notes, f"Types, suggested unless a person entered them: {types}."] if rows else notes
    return Found(columns, cells, notes)


def _summary(rows: Sequence[Row], commits: Sequence[Commit]) -> str:
    ids, files = ({row[name] for row in rows if row["type"] != "NOC"} for name in ("id", "file"))
    places = "files" if all("commit" in row for row in rows) else "files or modules"
    skipped = sum(bool(commit.excluded_because) for commit in commits)
    return f"Found {len(ids):,} faults in {len(files):,} {places}, from {len(commits):,} commits" + (
        f"; {skipped:,} sweeping, ignored or repeated commits were passed over." if skipped else "."
    )
