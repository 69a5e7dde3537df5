"""`faultrank.faults`: lists the faults in a repository's history, for a person to review."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Unpack

import pandas as pd

from extractor.discovery.text import has_text
from extractor.errors import SourceError
from extractor.history.commits import Commit
from extractor.measure import Binding
from extractor.snapshot.opening import measured_with_history, with_history
from faultrank.api.options import AnyPath, TreeOptions, check_choice, last_day, snapshot_of
from faultrank.errors import InputError, input_errors
from faultrank.fault_lists.found_rows import FoundRows
from faultrank.fault_lists.gaps import commits_in_gap
from faultrank.fault_lists.rows import FaultLevel, Row, as_list, commit_rows, module_rows
from faultrank.labels.sources import Exports, fault_log, open_source
from faultrank.labels.time_range import RevisionOrDate, commits_between, days_between, revision_of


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
    """Returns a row for each fault and each file, class or method that its fix changed, the latest first.

    Files have the names that they have in the tree. With a revision as `since`, the files and classes of that revision
    keep the names that they had in it, even if they were deleted later, so that the list can label a table measured
    there.

    With `issues`, one or more tracker exports, the faults are the reports. If commits name few of them, the others get
    a row for each module that their components name, with the module in the column `file`.
    """
    return find_faults(path, issues, since, until, level, options).table()


@input_errors()
def find_faults(
    path: AnyPath,
    issues: Exports | None,
    since: RevisionOrDate | None,
    until: RevisionOrDate | None,
    level: FaultLevel,
    options: TreeOptions,
    listed_days: Sequence[date] = (),
) -> FoundRows:
    """Finds the faults as `faults` does, but returns FoundRows, which can be merged into a saved fault list.

    `listed_days` are the dates in that list. The range of commits is widened so that no gap is left between the two.
    """
    check_choice(level, FaultLevel)
    export = open_source(issues, None)
    with snapshot_of(path, options) as snapshot:
        if not any(has_text(snapshot.tree.location(each)) for each in snapshot.paths):
            raise InputError(f"nothing could be measured: every source file of {path} is empty, binary or unreadable")
        snapshot = snapshot.with_binding(Binding.NONE if level == "file" else Binding.CPP)
        try:
            snapshot = measured_with_history(snapshot, find_fixes=export is None, count_tests=False)
        except SourceError:  # the fixes of files can be listed without the code
            snapshot = with_history(snapshot, count_tests=False)
        log = fault_log(snapshot, export, for_review=True)
        if snapshot.history is None and level == "file" and log.has_module_faults:
            rows, notes = module_rows(snapshot, log, *days_between(since, until, []))
            return as_list(rows, level, [*log.notes, f"No commits were read: {snapshot.no_history_because}.", *notes])
        history = snapshot.required_history
        commits = commits_between(history, since, until)
        between = commits_in_gap(history, commits, listed_days) if since or until else set()
        if between:
            wanted = between | {commit.id for commit in commits}
            commits = [commit for commit in history.commits if commit.id in wanted]
        rows, naming_notes = commit_rows(snapshot, log, level, commits, revision_of(history, since))
    first, last = days_between(since, until, commits)
    last = min(last, last_day(snapshot, options) or last)
    placed, notes = module_rows(snapshot, log, first, last) if level == "file" else ([], [])
    rows += placed
    if between:
        notes.append(
            "The range of dates was widened to meet that of the saved fault list: a gap would look like a time "
            "with no faults."
        )
    notes = [*log.notes, *log.unconfirmed_notes, *notes]
    notes = [_summary_note(rows, commits), *snapshot.tree.gaps, *history.notes, *naming_notes, *notes]
    return replace(as_list(rows, level, notes), history=history, measured=frozenset(snapshot.paths))


def _summary_note(rows: Sequence[Row], commits: Sequence[Commit]) -> str:
    ids, files = ({row[name] for row in rows if row["type"] != "NOC"} for name in ("id", "file"))
    places = "files" if all("commit" in row for row in rows) else "files or modules"
    skipped = sum(bool(commit.excluded_because) for commit in commits)
    return f"Found {len(ids):,} faults in {len(files):,} {places}, from {len(commits):,} commits" + (
        f"; {skipped:,} bulk, ignored or duplicate commits were skipped." if skipped else "."
    )
