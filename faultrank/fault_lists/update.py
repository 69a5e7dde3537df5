"""Writes the rows of a run to a fault list. No row is ever removed, and a deleted row is not added again."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from faultrank.errors import InputError, input_errors
from faultrank.fault_lists.copies import EntryIndexes, add_rows, record_of_copy
from faultrank.fault_lists.deleted_rows import (
    deleted_from_copy,
    deleted_from_old_list,
    deleted_from_old_span,
    is_from_first_release,
)
from faultrank.fault_lists.found_rows import FoundRows
from faultrank.fault_lists.manual_rows import ManualRows
from faultrank.fault_lists.matching import Matches, follow_commits, match_rows
from faultrank.fault_lists.record import Record, record_path, write_record
from faultrank.fault_lists.saved import SavedList, read_saved
from faultrank.fault_lists.updated_rows import UpdatedRow, cells_to_write, sort_rows
from faultrank.labels.log import UNCONFIRMED
from faultrank.labels.rewritten_commits import commit_fingerprint
from faultrank.output.files import STANDARD_OUTPUT, write_bytes, write_table, write_text
from faultrank.output.markdown import as_markdown
from predictor.tables.columns import listed


@input_errors()
def write_list(found: FoundRows, path: Path, restore: bool = False) -> list[str]:
    """Writes a new fault list, or updates the one at `path` and keeps a person's edits.

    Returns notes for the user. It also writes the `.record` file beside the list. Rows that a person deleted stay out,
    unless `restore`.
    """
    saved = read_saved(path, found.columns)
    if saved is not None:
        return _update(saved, found, restore)
    if path.suffix.lower() == ".md" and UNCONFIRMED in found.notes:
        write_text(f"{as_markdown(found.table())}\n{UNCONFIRMED}\n", path)
    else:
        write_table(found.table(), path)
    if path == STANDARD_OUTPUT or not path.is_file():
        return []
    record = Record(found.columns)
    _add_entries(record, found, found.oldest_first)
    write_record(record, path)
    return [f"Keep {record_path(path)} with the list: it lets a rerun leave out the rows that you delete."]


def _update(saved: SavedList, found: FoundRows, restore: bool) -> list[str]:
    newest = max((row.mark[1] for row in saved.rows if row.mark), default=None)
    recorded = record_of_copy(saved, found, restore)
    record, numbers = recorded or _record_of_rows(saved, found)
    commits = follow_commits(record, found)
    _check_repository(saved.path, record, found, commits)
    entries = [replace(each, commit=commits.get(each.commit, each.commit)) for each in record.entries]
    untouched = {number: saved.rows[at] for at, number in numbers.items() if saved.rows[at].is_untouched}
    for number, row in untouched.items():  # these have followed renames, and so have later names than their entries
        names = found.entry_for(row.cells)
        entries[number] = replace(
            entries[number], id=names.id, file=names.file, class_name=names.class_name, method=names.method
        )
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

    own = ManualRows((row for at, row in enumerate(saved.rows) if at not in numbers and row.is_fault), found, commits)
    present = set(numbers.values()) | {n for n, entry in enumerate(entries) if own.covers(entry)}
    absent = {n: at for n, at in rows.items() if n not in present and not own.covers(found.entries[at])}
    left_out = set() if restore else {n for n, at in absent.items() if n in deleted or at in held}
    kept = [UpdatedRow(row, numbers.get(at), rows.get(numbers.get(at, -1))) for at, row in enumerate(saved.rows)]
    added = [UpdatedRow(None, number, position) for number, position in absent.items() if number not in left_out]

    data = saved.encoded(cells_to_write(sort_rows(kept, added, record, found), saved, found, record, commits))
    # The record goes first: if the list is then not written, its marks still name the record's earlier version.
    write_record(record, saved.path)
    write_bytes(data, saved.path)
    notes = _notes(saved.path, kept, len(added), len(left_out), matches, is_old=bool(held and (recorded or not newest)))
    if added and not (recorded or restore) and is_from_first_release(saved):
        notes.append(
            "Release 0.1.0 did not record where this list ended, so all rows after its newest one were added. If you "
            "had deleted some of them, delete them once more, and they stay deleted."
        )
    return notes


def _record_of_rows(saved: SavedList, found: FoundRows) -> tuple[Record, EntryIndexes]:
    """Returns a new record that holds the rows that the list still has."""
    record = Record(found.columns)
    return record, add_rows(record, saved, found, [at for at, row in enumerate(saved.rows) if row.is_generated])


def _check_repository(path: Path, record: Record, found: FoundRows, commits: Mapping[str, str]) -> None:
    """Refuses a list of another project, whose rows would be mixed with this one's."""
    if commits or not record.commits or not found.history or found.history.is_shallow:
        return
    names = {PurePosixPath(file).name for file in found.history.files}
    if not any(PurePosixPath(entry.file).name in names for entry in record.entries):
        raise InputError(
            f"{path} seems to be another project's fault list, as it names no commit and no file of this "
            "repository: give -o another name"
        )


def _add_entries(record: Record, found: FoundRows, positions: list[int]) -> None:
    for position in positions:
        entry = found.entries[position]
        record.entries.append(entry)
        if entry.commit and entry.commit not in record.commits:
            record.commits[entry.commit] = [commit_fingerprint(found.commits[entry.commit])]


def _notes(path: Path, kept: list[UpdatedRow], added: int, left_out: int, matches: Matches, is_old: bool) -> list[str]:
    rows = [(line.saved, line) for line in kept if line.saved and line.saved.is_fault]
    edited = sum(not row.is_untouched for row, _ in rows)
    not_found = [row.cells["id"] for row, line in rows if row.is_untouched and line.position is None]
    counts = f"rows kept: {len(rows):,}, of which you edited {edited:,}; rows added: {added:,}"
    notes = [f"Updated {path}: {counts}" + (f"; deleted rows left out: {left_out:,}." if left_out else ".")]
    if is_old and left_out:
        notes.append(
            "An older release wrote this list with no record file, so every row that it lacks from the time that it "
            "covers is taken as deleted. If you did not delete them, run again with --restore."
        )
    if not_found:
        notes.append(
            f"Rows kept although this run did not find them: {len(not_found):,}, of "
            f"{listed(list(dict.fromkeys(not_found)), most=5)}. They may be from another branch, another "
            "range or deleted code, or no longer count as faults. Delete those that you do not want."
        )
    if matches.doubtful:
        notes.append(
            "Rows not added, because each may be a row that you deleted or edited, under a new name: "
            f"{len(matches.doubtful):,}. Write to a new file to see them."
        )
    return notes
