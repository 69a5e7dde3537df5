"""A list from `faultrank faults` that a person has reviewed, joined again to the commits that it names."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace as copy_with
from typing import NamedTuple

from msgspec.structs import replace

from extractor.history.commits import Change, Commit, Fault, History
from faultrank.jobs.records import FREE_FUNCTIONS, Record
from predictor.fault_types import read_type
from predictor.tables.columns import listed
from predictor.tables.fault_lists import COUNTED_TYPES, Faults, Target
from predictor.tables.fault_lists import Fault as Entry
from predictor.tables.matching import NameIndex, path_parts
from predictor.tables.table import TableSource, open_sheet

_SHORTEST_HASH = 7


class Reviewed(NamedTuple):
    record: Record
    notes: list[str]
    implied: list[Entry]  # the files of the rows that name only a commit

    def completed(self, faults: Faults) -> Faults:
        """The list as names alone, with those files in the place of their rows."""
        named = [entry for entry in faults.entries if entry.place]
        return copy_with(faults, entries=[*named, *self.implied]) if self.implied else faults


def reviewed_record(source: TableSource, history: History, target: Target) -> Reviewed | None:
    """None unless most rows name a commit of this history. The list is one that `read_faults` has accepted."""
    sheet = open_sheet(source, ("id", "commit", "file", "type"))

    def column(*names: str) -> list[str]:
        return next((sheet.column(at) for at in sheet.positions(*names)), [""] * len(sheet.rows))

    commits = sorted(history.commits, key=lambda commit: commit.id)
    named = [_commit(commits, name.lower()) for name in column("commit")]
    if 2 * sum(commit is not None for commit in named) <= len(named):
        return None

    files = NameIndex(history.files, path_parts)
    # A person may give one fault's rows different types.
    groups: dict[tuple[str, str], dict[str, Commit]] = defaultdict(dict)
    texts, missed, implied = {}, [], []
    latest = _latest_paths(history)
    cells = zip(column("file", "path"), *map(column, ("class", "id", "type", "evidence", "summary")), strict=True)
    for row, commit, (file, owner, name, kind, evidence, summary) in zip(sheet.rows, named, cells, strict=True):
        changes = _changes(commit, {history.files[path]: path for path in files.matches(file)} if file else None)
        if owner:
            changes = [replace(change, owner="" if owner == FREE_FUNCTIONS else owner) for change in changes]
        if commit and changes:
            key = name or commit.id, read_type(kind) or "UNK"
            if not (file or owner) and key[1] in COUNTED_TYPES[target]:
                implied += [Entry(latest[each.file], key[0].casefold(), 1) for each in changes if each.file in latest]
            groups[key].setdefault(commit.id, replace(commit, changes=[])).changes.extend(changes)
            texts[key] = evidence, summary
        elif read_type(kind) != "NOC":
            missed.append(str(row.line))
    faults = [
        Fault(name, tuple(sorted(own.values(), key=lambda commit: commit.time)), *texts[name, kind], kind)
        for (name, kind), own in groups.items()
    ]
    times = [commit.time for commit in named if commit]
    notes = [
        *sheet.notes,
        f"Joined {len(named) - len(missed):,} of the {len(named):,} rows of {sheet.source} to commits.",
    ]
    if missed:
        notes.append(f"Lines that name no commit here, or no one file: {listed(missed, most=5)}.")
    noun = "listed faults" if target == "any" else "listed Mandelbugs"
    return Reviewed(Record(history, faults, target, (min(times), max(times)), noun), notes, implied)


def _latest_paths(history: History) -> dict[int, str]:
    """By `Change.file`, for the files below the folder."""
    paths = {change.file: change.path for commit in history.commits for change in commit.changes}
    return {file: path.removeprefix(history.prefix) for file, path in paths.items() if path.startswith(history.prefix)}


def _commit(commits: list[Commit], name: str) -> Commit | None:
    index = bisect_left(commits, name, key=lambda commit: commit.id)
    matches = [commit for commit in commits[index : index + 2] if commit.id.startswith(name)]
    return matches[0] if len(matches) == 1 and len(name) >= _SHORTEST_HASH else None


def _changes(commit: Commit | None, files: dict[int, str] | None) -> list[Change]:
    """A row with no file stands for all that its commit edited."""
    if commit is None:
        return []
    if files is None:
        return commit.edits
    changed = [change for change in commit.changes if change.file in files]
    if changed or len(files) != 1:
        return changed
    # The reviewer has moved the fault to a file that the fix did not change, so it has no lines there.
    return [Change(path, path, blob="unknown", old_blob="", file=file) for file, path in files.items()]
