"""The faults that a repository's history shows, as a list for a person to review."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date, datetime
from typing import Unpack, get_args

import pandas as pd

from extractor.discovery.commit_copy import commit_named
from extractor.discovery.git import git
from extractor.discovery.tree import Tree
from extractor.errors import SourceError
from extractor.history.commits import Commit, History
from extractor.history.log import NoHistoryError, read_history
from faultrank.errors import InputError, input_errors
from faultrank.jobs.classify import Exports, open_exports, tally
from faultrank.jobs.fixed_places import Fixes, fixes_in, fixes_since
from faultrank.jobs.records import FREE_FUNCTIONS, Unit, within
from faultrank.jobs.trees import AnyPath, TreeOptions, run_for, tree_at
from faultrank.jobs.typed_faults import by_component, typed_faults
from predictor.trackers.report import Report
from predictor.trackers.seals import sealed
from predictor.trackers.suggest import may_be_a_bug

_COLUMNS = ["id", "commit", "date", "file", "class", "type", "evidence", "summary"]

Moment = str | date  # a revision, or a day
Row = dict[str, str]


@input_errors()
def faults(
    path: AnyPath,
    *,
    issues: Exports | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    level: Unit = "file",
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """A row for each fault and each file, or class, that its fix changed. The latest come first.

    Files are those of the tree, under their names there. With a revision as `since`, the files and classes that it had
    go by their names in it, even if they were deleted later, so that the list labels a table that was measured there.

    With `issues`, a tracker's export or several, the faults are its reports. Where few commits name them, the others
    have a row for each module that their components name, with the module under `file`.
    """
    if level not in get_args(Unit):
        raise InputError(f"{level!r} is not one of {', '.join(get_args(Unit))}")
    export = open_exports(issues) if issues else None
    with tree_at(path, options) as tree:
        try:
            history = read_history(tree.path, tree.commit, run_for(options))
        except NoHistoryError as error:
            if not export or level == "class" or not any(report.components for report in export.reports):
                raise
            bugs = [report for report in export.reports if may_be_a_bug(report)]
            rows, notes = _module_rows(bugs, tree, *_days(since, until, []))
            return _table(rows, level, [*export.notes, f"No commits were read: {error}.", *notes])
        commits = _between(history, since, until)
        typed = typed_faults(history, export)
        found = within(typed.faults, commits)
        if isinstance(since, str) and not _day(since):
            fixes, gaps = fixes_since(_commit(history, since), tree, history, found, level, options)
        else:
            fixes, gaps = fixes_in(tree, history, found, level, options), []
    rows = list(_rows(history, fixes))
    first, last = _days(since, until, commits)
    last = min(last, history.head.date) if options.get("rev") else last
    placed, notes = _module_rows(typed.uncited if level == "file" else [], tree, first, last)
    rows += placed
    return _table(rows, level, [_summary(rows, commits), *history.notes, *gaps, *typed.notes, *notes])


def _table(rows: list[Row], level: Unit, notes: list[str]) -> pd.DataFrame:
    columns = [name for name in _COLUMNS if name != "class" or level == "class"]
    cells = [sealed({name: row.get(name, "") for name in columns}) for row in rows]
    result = pd.DataFrame(cells, columns=columns, dtype=str)
    result = result.sort_values("date", ascending=False, kind="stable", ignore_index=True)
    types = tally({row["id"]: row["type"] for row in rows}.values())
    result.attrs["notes"] = [*notes, f"Types, suggested unless a person entered them: {types}."] if rows else notes
    return result


def _module_rows(reports: Sequence[Report], tree: Tree, first: date, last: date) -> tuple[list[Row], list[str]]:
    if (first, last) != (date.min, date.max):
        reports = [report for report in reports if report.day and first <= report.day <= last]
    placed, notes = by_component(reports, {file.module for file in tree.files})
    return [{**asdict(fault), "file": fault.module, "date": str(fault.date or "")} for fault in placed], notes


def _days(since: Moment | None, until: Moment | None, commits: Sequence[Commit]) -> tuple[date, date]:
    """The first and last day between two moments, given the commits between them."""
    days = [commit.date for commit in commits]
    if not days and any(moment and not _day(moment) for moment in (since, until)):
        raise InputError("there is no history to find a revision in: give --since and --until as YYYY-MM-DD")
    return (_day(since) or min(days) if since else date.min), (_day(until) or max(days) if until else date.max)


def _rows(history: History, fixes: Fixes) -> Iterator[Row]:
    order = {commit.id: index for index, commit in enumerate(history.commits)}
    for (fault, commit), place in sorted(fixes, key=lambda pair: (-order[pair[0].commit.id], pair[1])):
        where = [place.file, place.name or FREE_FUNCTIONS]
        cells = [fault.id, commit.id, commit.date.isoformat(), *where, fault.type, fault.evidence, fault.summary]
        yield dict(zip(_COLUMNS, cells, strict=True))


def _between(history: History, since: Moment | None, until: Moment | None) -> list[Commit]:
    """A day is included at either end. Of revisions, `until` is included and `since` is not, as in git's ranges."""
    commits = history.commits
    if since:
        start = _day(since)
        before = set() if start else _ancestors(history, str(since))
        commits = [c for c in commits if (c.date >= start if start else c.id not in before)]
    if until:
        end = _day(until)
        reached = set() if end else _ancestors(history, str(until))
        commits = [c for c in commits if (c.date <= end if end else c.id in reached)]
    if (since or until) and not commits:
        span = f"from {history.commits[0].date} to {history.commits[-1].date}" if history.commits else "nowhere"
        raise InputError(f"no commit of source lies between --since and --until; the history runs {span}")
    return commits


def _day(moment: Moment) -> date | None:
    """None for a revision."""
    if isinstance(moment, date):
        return moment.date() if isinstance(moment, datetime) else moment
    written = re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]\d.*)?", moment.strip())
    try:
        return date(*map(int, written.groups())) if written else None
    except ValueError as error:
        raise InputError(f"{moment} is not a date ({error}); write it as YYYY-MM-DD") from error


def _commit(history: History, rev: str) -> str:
    try:
        return commit_named(history.folder, rev)
    except SourceError as error:
        raise InputError(f"{rev!r} is neither a commit here nor a date; name a tag or write YYYY-MM-DD") from error


def _ancestors(history: History, rev: str) -> set[str]:
    return set(git(history.folder, "rev-list", _commit(history, rev), "--").decode().split())


def _summary(rows: Sequence[Row], commits: Sequence[Commit]) -> str:
    ids, files = ({row[name] for row in rows if row["type"] != "NOC"} for name in ("id", "file"))
    places = "files" if all("commit" in row for row in rows) else "files or modules"
    skipped = sum(not commit.counts for commit in commits)
    return f"Found {len(ids):,} faults in {len(files):,} {places}, from {len(commits):,} commits" + (
        f"; {skipped:,} sweeping, ignored or repeated commits were passed over." if skipped else "."
    )
