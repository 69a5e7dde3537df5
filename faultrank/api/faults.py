"""The faults that a repository's history shows, as a list for a person to review."""

from collections.abc import Sequence
from typing import Literal, Unpack

import pandas as pd

from extractor.discovery.text import has_text
from extractor.history.commits import Commit
from faultrank.api.options import AnyPath, TreeOptions, check_choice, last_day, snapshot_of
from faultrank.errors import InputError, input_errors
from faultrank.labels.moments import Moment, commits_between, days_between, revision_of
from faultrank.labels.rows import Row, commit_rows, module_rows
from faultrank.labels.sources import Exports, fault_log, open_source
from faultrank.output.terminal import harmless
from predictor.fault_types import tally
from predictor.trackers.seals import sealed_list

FaultLevel = Literal["file", "class", "method"]

_COLUMNS = ["id", "commit", "date", "file", "class", "method", "line", "end_line", "type", "evidence", "summary"]
_LEFT_OUT = {"file": ("class", "method", "line", "end_line"), "class": ("method", "line", "end_line"), "method": ()}


@input_errors()
def faults(
    path: AnyPath,
    *,
    issues: Exports | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    level: FaultLevel = "file",
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """A row for each fault and each file, class or method that its fix changed. The latest come first.

    Files are those of the tree, under their names there. With a revision as `since`, the files and classes that it had
    go by their names in it, even if they were deleted later, so that the list labels a table that was measured there.

    With `issues`, a tracker's export or several, the faults are its reports. Where few commits name them, the others
    have a row for each module that their components name, with the module under `file`.
    """
    check_choice(level, FaultLevel)
    origin = open_source(issues, None)
    with snapshot_of(path, options) as snapshot:
        if not any(has_text(snapshot.tree.root / each) for each in snapshot.paths):
            raise InputError(f"nothing could be measured: every source file of {path} is empty, binary or unreadable")
        snapshot = snapshot.with_history()
        log = fault_log(snapshot, origin, for_review=True)
        if snapshot.history is None and level == "file" and any(report.components for report in log.by_component):
            rows, notes = module_rows(snapshot, log, *days_between(since, until, []))
            return _table(rows, level, [*log.notes, f"No commits were read: {snapshot.no_history_because}.", *notes])
        history = snapshot.required_history
        commits = commits_between(history, since, until)
        rows, gaps = commit_rows(snapshot, log, level, commits, revision_of(history, since))
    first, last = days_between(since, until, commits)
    last = min(last, last_day(snapshot, options) or last)
    placed, notes = module_rows(snapshot, log, first, last) if level == "file" else ([], [])
    rows += placed
    return _table(
        rows, level, [_summary(rows, commits), *snapshot.tree.gaps, *history.notes, *gaps, *log.notes, *notes]
    )


def _table(rows: list[Row], level: FaultLevel, notes: list[str]) -> pd.DataFrame:
    columns = [name for name in _COLUMNS if name not in _LEFT_OUT[level]]
    latest_first = sorted(rows, key=lambda row: row["date"], reverse=True)
    cells = [
        {name: row.get(name, "") for name in columns} | {"summary": harmless(row["summary"])} for row in latest_first
    ]
    result = pd.DataFrame(sealed_list(cells), columns=columns, dtype=str)
    types = tally({row["id"]: row["type"] for row in rows}.values())
    result.attrs["notes"] = [*notes, f"Types, suggested unless a person entered them: {types}."] if rows else notes
    return result


def _summary(rows: Sequence[Row], commits: Sequence[Commit]) -> str:
    ids, files = ({row[name] for row in rows if row["type"] != "NOC"} for name in ("id", "file"))
    places = "files" if all("commit" in row for row in rows) else "files or modules"
    skipped = sum(bool(commit.excluded_because) for commit in commits)
    return f"Found {len(ids):,} faults in {len(files):,} {places}, from {len(commits):,} commits" + (
        f"; {skipped:,} sweeping, ignored or repeated commits were passed over." if skipped else "."
    )
