"""Writing a run's rows to a list. No row is ever removed, and a row that the record has is never added again."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from faultrank.errors import input_errors
from faultrank.fault_lists.found import Found
from faultrank.fault_lists.lines import Line, cells_of, in_order
from faultrank.fault_lists.matching import Matches, follow_commits, match_rows, place_of
from faultrank.fault_lists.rebuilding import deleted_from_copy, deleted_from_old_list, deleted_from_old_span
from faultrank.fault_lists.record import Entry, Record, Version, record_path, record_with, write_record
from faultrank.fault_lists.saved import SavedList, SavedRow, read_saved
from faultrank.labels.rewritten import signs_of, signs_of_rows
from faultrank.output.files import STANDARD_OUTPUT, write_bytes, write_table
from predictor.tables.columns import listed
from predictor.trackers.report import abbreviates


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
    if restore:
        record.old_span = None
    elif record.old_span:
        unrecorded = deleted_from_old_span(record.old_span, entries, found, matches.new)
    elif newest and not recorded:
        unrecorded = deleted_from_copy(saved, newest, found, matches.new)
    elif not recorded:
        unrecorded, record.old_span = deleted_from_old_list(saved, entries, found, matches.new)
    held = set(unrecorded)
    new = sorted(matches.new, key=lambda position: position not in held)
    rows = matches.rows | dict(enumerate(new, len(entries)))
    _add_entries(record, found, new)

    # A row that a person wrote, or whose marks they removed, stands for the row of the same fault and place.
    own = [row for at, row in enumerate(saved.rows) if at not in numbers and row.is_fault]
    own_places = {place_of(_entry_of_own(row, found, commits)) for row in own}
    present = set(numbers.values()) | {n for n, entry in enumerate(entries) if place_of(entry) in own_places}
    absent = {n: at for n, at in rows.items() if n not in present and place_of(found.entries[at]) not in own_places}
    left_out = set() if restore else {n for n, at in absent.items() if n in deleted or at in held}
    kept = [Line(row, numbers.get(at), rows.get(numbers.get(at, -1))) for at, row in enumerate(saved.rows)]
    added = [Line(None, number, position) for number, position in absent.items() if number not in left_out]

    data = saved.encoded(cells_of(in_order(kept, added, record, found), saved, found, record, commits))
    # The record goes first: if the list is then not written, its marks still name the record's earlier version.
    write_record(record, saved.path)
    write_bytes(data, saved.path)
    return _notes(saved.path, kept, len(added), len(left_out), matches, is_old=bool(held and (recorded or not newest)))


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
    return Record(record.columns, entries, commits, record.old_span), numbers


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


def _notes(path: Path, kept: list[Line], added: int, left_out: int, matches: Matches, is_old: bool) -> list[str]:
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
