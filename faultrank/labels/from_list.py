"""Finds faults in a fault list that a person has reviewed, by joining its rows to the commits that they name."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace as copy_with
from datetime import date

from msgspec.structs import replace

from extractor.entities import FREE_FUNCTIONS
from extractor.history.commits import Change, Commit, Fault, History
from faultrank.labels.log import FaultLog
from faultrank.labels.rewritten_commits import find_replacements, fingerprints_of_rows
from predictor.tables.columns import listed
from predictor.tables.fault_lists import FaultList, ListRow
from predictor.tables.matching import NameIndex, path_parts
from predictor.trackers.dates import possible_days

_SHORTEST_HASH = 7


def rows_known_by(history: History, reviewed: FaultList, last_day: date) -> FaultList:
    """Returns the fault list without faults fixed after the last commit of `history`, or dated after `last_day`."""
    rows = [
        row
        for row, commit in zip(reviewed.rows, _commits(history, reviewed.rows, last_day), strict=True)
        if commit or not (row.commit or _is_after(row, last_day))
    ]
    if len(rows) == len(reviewed.rows):
        return reviewed
    note = f"Rows of {reviewed.source} left out as later than --rev: {len(reviewed.rows) - len(rows):,}."
    return copy_with(reviewed, rows=rows, notes=[*reviewed.notes, note])


def has_earlier_faults(history: History, reviewed: FaultList, *, undated_are_later: bool) -> bool:
    """Returns whether this history may contain the fix of any fault in the list.

    With `undated_are_later`, a row with neither a commit nor a date is taken to be later than the history.
    """
    rows, last_day = [row for row in reviewed.rows if row.number], history.head.date
    if any(_commits(history, rows, last_day)):
        return True
    return any(
        not _is_after(row, last_day) if possible_days(row.date) else not undated_are_later
        for row in rows
        if not row.commit
    )


def from_list(history: History | None, reviewed: FaultList) -> FaultLog:
    """Returns a FaultLog of a reviewed fault list, with each fault joined to the commits that its rows name.

    Unless most rows name a commit of this history, the log has no `faults`, and only carries the list.
    """
    named = _commits(history, reviewed.rows) if history else []
    if history is None or 2 * sum(commit is not None for commit in named) <= len(named):
        return FaultLog([], reviewed.target, is_confirmed=True, fault_list=reviewed)

    files, latest = NameIndex(history.files, path_parts), _latest_paths(history)
    # A person may give one fault's rows different types.
    groups: dict[tuple[str, str], dict[str, Commit]] = defaultdict(dict)
    texts, missed, implied = {}, [], []
    ids = {commit.id: row.id for row, commit in zip(reviewed.rows, named, strict=True) if commit and row.id}
    counted: set[tuple[str, str, int, str, str]] = set()
    for row, commit in zip(reviewed.rows, named, strict=True):
        changes = _changes(
            commit, {history.files[path]: path for path in files.matches(row.file)} if row.file else None
        )
        if owner := row.class_name:
            changes = [replace(change, owner="" if owner == FREE_FUNCTIONS else owner) for change in changes]
        changes = [replace(change, method=row.method, is_listed=bool(row.file)) for change in changes]
        if commit and changes:
            key = row.id or ids.get(commit.id, commit.id), row.type
            if row.type in reviewed.target.types:  # a row that is there twice, as after a squash, counts once
                places = [(key[0], commit.id, each.file, row.class_name, row.method) for each in changes]
                changes = [each for each, place in zip(changes, places, strict=True) if place not in counted]
                counted.update(places)
                if not changes:
                    continue
            if not (row.file or owner) and row.type in reviewed.target.types:
                implied += [ListRow(latest[each.file], key[0].casefold(), 1) for each in changes if each.file in latest]
            groups[key].setdefault(commit.id, replace(commit, changes=[])).changes.extend(changes)
            texts[key] = row.evidence, row.summary
        elif row.type != "NOC":
            missed.append(str(row.line))
    faults = [
        Fault(name, tuple(sorted(own.values(), key=lambda commit: commit.time)), *texts[name, kind], kind)
        for (name, kind), own in groups.items()
    ]
    times = [commit.time for commit in named if commit]
    joined = f"Joined {len(named) - len(missed):,} of the {len(named):,} rows of {reviewed.source} to commits."
    notes = [*reviewed.notes, joined]
    if missed:
        notes.append(
            f"Lines of the fault list that do not match a commit and exactly one file here: {listed(missed, most=5)}."
        )
    # When faults are matched by file name, a row that has only a commit stands for that commit's files.
    by_name = (
        copy_with(reviewed, rows=[*(row for row in reviewed.rows if row.place), *implied]) if implied else reviewed
    )
    return FaultLog(faults, reviewed.target, (min(times), max(times)), notes, is_confirmed=True, fault_list=by_name)


def _latest_paths(history: History) -> dict[int, str]:
    """Returns the latest path of each file below the measured folder, keyed by `Change.file`."""
    paths = {change.file: change.path for commit in history.log for change in commit.changes or commit.moves}
    return {file: path.removeprefix(history.prefix) for file, path in paths.items() if path.startswith(history.prefix)}


def _commits(history: History, rows: list[ListRow], last_day: date = date.max) -> list[Commit | None]:
    """Returns each row's commit, or the commit that replaced it in an amend or a rebase."""
    commits = sorted(history.commits, key=lambda commit: commit.id)
    named = [_commit(commits, row.commit.lower()) for row in rows]
    missing = [
        (row.commit.lower(), row.id, row.file, row.summary)
        for row, commit in zip(rows[::-1], named[::-1], strict=True)
        if row.commit and not commit and not _is_after(row, last_day)
    ]
    if not missing:
        return named
    listed_ids = {commit.id for commit in named if commit}
    others = [commit for commit in history.commits if commit.id not in listed_ids]
    found = find_replacements(history, fingerprints_of_rows(history, missing), others)
    return [each or _commit(commits, found.get(row.commit.lower(), "")) for row, each in zip(rows, named, strict=True)]


def _is_after(row: ListRow, last_day: date) -> bool:
    """Returns whether the row is dated after a day. If day and month could be swapped, either reading counts."""
    return any(day > last_day for day in possible_days(row.date).values())


def _commit(commits: list[Commit], name: str) -> Commit | None:
    index = bisect_left(commits, name, key=lambda commit: commit.id)
    matches = [commit for commit in commits[index : index + 2] if commit.id.startswith(name)]
    return matches[0] if len(matches) == 1 and len(name) >= _SHORTEST_HASH else None


def _changes(commit: Commit | None, files: dict[int, str] | None) -> list[Change]:
    """Returns the commit's changes to these files. For a row that names no file, it returns all the commit's edits."""
    if commit is None:
        return []
    if files is None:
        return commit.edits
    changed = [change for change in commit.changes if change.file in files]
    if changed or len(files) != 1:
        return changed
    # The reviewer has moved the fault to a file that the fix did not change, so it has no lines there.
    return [Change(path, path, blob="unknown", old_blob="", file=file) for file, path in files.items()]
