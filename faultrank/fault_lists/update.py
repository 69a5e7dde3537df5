"""Writing a run's rows to a list. No row is ever removed, and a row that the record has is never added again."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from msgspec.structs import replace

from faultrank.errors import input_errors
from faultrank.fault_lists.found import Found
from faultrank.fault_lists.layouts import Rows
from faultrank.fault_lists.matching import Matches, follow_commits, match_rows, place_of
from faultrank.fault_lists.rebuilding import deleted_from_copy, deleted_from_old_list
from faultrank.fault_lists.record import Entry, Record, Version, record_path, record_with, write_record
from faultrank.fault_lists.saved import SavedList, SavedRow, read_saved
from faultrank.labels.rewritten import signs_of, signs_of_rows
from faultrank.output.files import FORMATS, STANDARD_OUTPUT, write_bytes, write_table
from predictor.tables.columns import listed
from predictor.trackers.report import abbreviates
from predictor.trackers.seals import has_entered_type, sealed, with_mark


@dataclass(frozen=True)
class _Line:
    """A row of the updated list."""

    saved: SavedRow | None  # None for a new row
    number: int | None  # the index of its entry; None for a person's own row
    position: int | None  # of its row in this run, if the run has it


@input_errors()
def write_list(found: Found, path: Path, restore: bool = False) -> list[str]:
    """Writes a new list, or updates the one at `path`. Returns notes. With `restore`, deleted rows come back."""
    saved = read_saved(path, found.columns)
    if saved is not None:
        return _update(saved, found, restore)
    write_table(found.table(), path)
    if path == STANDARD_OUTPUT or not path.is_file():
        return []
    record = Record(found.columns)
    _add_entries(record, found, found.oldest_first)
    write_record(record, path)
    return [f"Keep {record_path(path)} with the list: it lets a rerun leave out the rows that you delete."]


def _update(saved: SavedList, found: Found, restore: bool) -> list[str]:
    newest = max((row.mark[1] for row in saved.rows if row.mark), default=None)
    recorded = _own_record(saved, newest)
    record, numbers = recorded or _record_of_rows(saved, found)
    commits = follow_commits(record, found)
    entries = [replace(each, commit=commits.get(each.commit, each.commit)) for each in record.entries]
    untouched = {number: saved.rows[at] for at, number in numbers.items() if saved.rows[at].is_untouched}
    for number, row in untouched.items():  # these have followed renames, and so have later names than their entries
        names = found.entry_for(row.cells)
        entries[number] = replace(entries[number], id=names.id, class_name=names.class_name, method=names.method)
    deleted = set(range(len(entries))) - set(numbers.values())
    matches = match_rows(entries, found, untouched.keys() | (deleted if restore else set()))

    unrecorded: list[int] = []
    if not recorded and not restore:
        unrecorded = (
            deleted_from_copy(saved, newest, found, matches.new)
            if newest
            else deleted_from_old_list(saved, entries, found, matches.new)
        )
    rows = matches.rows | dict(enumerate(matches.new, len(entries)))
    _add_entries(record, found, matches.new)

    # A row that a person wrote, or whose marks they removed, stands for the row of the same fault and place.
    own = [row for at, row in enumerate(saved.rows) if at not in numbers and row.is_fault]
    own_places = {place_of(_entry_of_own(row, found, commits)) for row in own}
    present = set(numbers.values()) | {n for n, entry in enumerate(entries) if place_of(entry) in own_places}
    absent = {n: at for n, at in rows.items() if n not in present and place_of(found.entries[at]) not in own_places}
    held = set(unrecorded)
    left_out = set() if restore else {n for n, at in absent.items() if n in deleted or at in held}
    kept = [_Line(row, numbers.get(at), rows.get(numbers.get(at, -1))) for at, row in enumerate(saved.rows)]
    added = [_Line(None, number, position) for number, position in absent.items() if number not in left_out]

    data = saved.encoded(_spelled(_in_order(kept, added, record, found), saved, found, record, commits))
    # The record goes first: if the list is then not written, its marks still name the record's earlier version.
    write_record(record, saved.path)
    write_bytes(data, saved.path)
    return _notes(saved.path, kept, len(added), len(left_out), matches, is_old=not (recorded or newest))


def _own_record(saved: SavedList, newest: Version | None) -> tuple[Record, dict[int, int]] | None:
    """The record as it was when this copy of the list was written, and the entry of each row that has one."""
    record = record_with(newest, saved.path) if newest else saved.record
    if record is None:
        return None
    if newest is None:  # every row was deleted or has lost its marks, unless an older release wrote this copy
        return None if any(row.is_generated for row in saved.rows) else (record, {})
    versions = {row.mark[1] for row in saved.rows if row.mark}
    ours = {version for version in versions if record.version(version.total) == version}
    entries = record.entries[: newest.total]
    commits = {each.commit: record.commits[each.commit] for each in entries if each.commit in record.commits}
    numbers = {at: row.mark[0] for at, row in enumerate(saved.rows) if row.mark and row.mark[1] in ours}
    return Record(record.columns, entries, commits), numbers


def _record_of_rows(saved: SavedList, found: Found) -> tuple[Record, dict[int, int]]:
    """A new record, of the rows that the list still has."""
    record, numbers = Record(found.columns), {}
    for at, (row, day) in enumerate(zip(saved.rows, saved.days, strict=True)):
        if row.is_generated:
            entry = found.entry_for(row.cells)
            day = found.commits[entry.commit].date if entry.commit in found.commits else day
            numbers[at] = len(record.entries)
            record.entries.append(replace(entry, date=str(day or ""), was_edited=not row.is_intact))
    if found.history:
        cells = [saved.rows[at].cells for at in numbers]
        named = [[each.get(name, "").strip() for name in ("commit", "id", "file", "summary")] for each in cells]
        record.commits = {signs.id: [signs] for signs in signs_of_rows(found.history, named)}
    return record, numbers


def _add_entries(record: Record, found: Found, positions: list[int]) -> None:
    for position in positions:
        entry = found.entries[position]
        record.entries.append(entry)
        if entry.commit and entry.commit not in record.commits:
            record.commits[entry.commit] = [signs_of(found.commits[entry.commit])]


def _entry_of_own(row: SavedRow, found: Found, commits: Mapping[str, str]) -> Entry:
    """A person may write only the start of a commit's id."""
    entry = found.entry_for(row.cells)
    name = commits.get(entry.commit, entry.commit.lower())
    if name and name not in found.commits:
        name = next((each for each in found.commits if abbreviates(name, each)), name)
    return replace(entry, commit=name)


def _in_order(kept: list[_Line], added: list[_Line], record: Record, found: Found) -> list[_Line]:
    """New rows go where a new list would have them. In a list that a person has sorted, they go last."""
    first_row: dict[str, int] = {}
    for position, entry in enumerate(found.entries):
        first_row.setdefault(entry.fault, position)
    days = sorted({entry.date for entry in (*record.entries, *found.entries)}, reverse=True)
    day_ranks = {day: rank for rank, day in enumerate(days)}

    def rank(line: _Line, previous: tuple[int, int]) -> tuple[int, int]:
        if line.position is not None:
            entry = found.entries[line.position]
            return day_ranks[entry.date], first_row[entry.fault]
        return previous if line.number is None else max(previous, (day_ranks[record.entries[line.number].date], -1))

    ranks = [(-1, -1)]
    for line in kept:
        ranks.append(rank(line, ranks[-1]))
    added = sorted(added, key=lambda line: line.position or 0)
    if ranks != sorted(ranks):
        return [*kept, *added]
    ranked = [*zip(ranks[1:], kept, strict=True), *((rank(line, ranks[0]), line) for line in added)]
    return [line for _, line in sorted(ranked, key=lambda pair: pair[0])]


def _spelled(lines: list[_Line], saved: SavedList, found: Found, record: Record, commits: Mapping[str, str]) -> Rows:
    """The cells of each row, as the file's format needs them."""
    version = record.version()
    renewed = {
        at: sealed(found.rows[line.position], version.mark(line.number))
        for at, line in enumerate(lines)
        if line.number is not None and line.position is not None and _is_renewed(line.saved, found.rows[line.position])
    }
    text = FORMATS[saved.path.suffix.lower()](pd.DataFrame(list(renewed.values()), columns=found.columns, dtype=str))
    spelled = dict(zip(reversed(renewed), reversed(saved.written_as.split(text)), strict=False))
    body = []
    for at, line in enumerate(lines):
        raw = line.saved.raw if line.saved else []
        if at in spelled:
            raw = saved.with_cells(raw, dict(zip(found.columns, spelled[at], strict=True)))
        elif line.saved and line.number is not None:
            first = record.entries[line.number].commit
            is_rewritten = line.saved.cells.get("commit") in {each.id for each in record.commits.get(first, ())}
            commit = commits.get(first) if is_rewritten else None
            raw = _marked_again(line.saved, saved, version.mark(line.number), commit)
        elif line.saved and line.saved.cells.get("commit") in commits:
            raw = _marked_again(line.saved, saved, "", commits[line.saved.cells["commit"]])
        body.append(raw)
    return body


def _is_renewed(row: SavedRow | None, new: Mapping[str, str]) -> bool:
    """A type that was entered in the export outranks a suggestion, and an earlier entry there, but no edit here."""
    if row is None or (row.is_intact and has_entered_type(new)):
        return True
    return row.is_untouched and not has_entered_type(row.cells)


def _marked_again(row: SavedRow, saved: SavedList, mark: str, commit: str | None) -> list[Any]:
    """A row that stays as it is, but for its mark and the present id of its commit."""
    changes = {}
    if commit and commit != row.cells["commit"]:
        changes["commit"] = commit
        if abbreviates(name := row.cells.get("id", ""), row.cells["commit"]):
            changes["id"] = commit[: len(name)]
    if mark:
        evidence = str(row.raw[saved.positions["evidence"]])
        changes["evidence"] = with_mark(evidence, mark, {**row.cells, **changes} if row.is_intact else None)
    return saved.with_cells(row.raw, changes) if changes else row.raw


def _notes(path: Path, kept: list[_Line], added: int, left_out: int, matches: Matches, is_old: bool) -> list[str]:
    rows = [(line.saved, line) for line in kept if line.saved and line.saved.is_fault]
    edited = sum(not row.is_untouched for row, _ in rows)
    not_found = [row.cells["id"] for row, line in rows if row.is_untouched and line.position is None]
    counts = f"rows kept: {len(rows):,}, of which you edited {edited:,}; rows added: {added:,}"
    notes = [f"Updated {path}: {counts}" + (f"; deleted rows left out: {left_out:,}." if left_out else ".")]
    if is_old and left_out:
        notes.append(
            "An older release wrote this list and kept no record, so every row that it lacks from the time that it "
            "covers is taken as deleted. If you did not delete them, run again with --restore."
        )
    if not_found:
        notes.append(
            f"Rows kept although this run did not find them: {len(not_found):,}, of "
            f"{listed(list(dict.fromkeys(not_found)), most=5)}. They may be of another branch or range, of deleted "
            "code, or no longer count as faults. Delete those that you do not want."
        )
    if matches.doubtful:
        notes.append(
            "Rows not added, as each may be one that you deleted or edited, under a new name: "
            f"{len(matches.doubtful):,}. Write to a new file to see them."
        )
    return notes
