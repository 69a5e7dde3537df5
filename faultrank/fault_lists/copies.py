"""Finds the record of a fault list, also when the list is an older copy or has rows from a colleague's copy."""

from collections.abc import Hashable

from msgspec.structs import replace

from faultrank.errors import InputError
from faultrank.fault_lists.found_rows import FoundRows
from faultrank.fault_lists.record import Record, RecordEntry, RecordVersion, faults_digest, find_record
from faultrank.fault_lists.saved import SavedList
from faultrank.labels.rewritten_commits import fingerprints_of_rows

EntryIndexes = dict[int, int]  # by a row's position in the list, the index of its entry


def record_of_copy(saved: SavedList, found: FoundRows, restore: bool) -> tuple[Record, EntryIndexes] | None:
    """Finds the Record (the log of all rows ever written) of a saved fault list, which may be an older copy.

    Returns the Record as it was when that copy was written, and the index of each row's entry in it, or None if none is
    found. Unless `restore`, raises InputError if rows were merged in from a copy whose deletions are unknown.
    """
    marks = {at: row.mark for at, row in enumerate(saved.rows) if row.mark}
    if not marks:  # every row was deleted or has lost its marks, unless an older release wrote this copy
        return (saved.record, {}) if saved.record and not any(row.is_generated for row in saved.rows) else None
    versions = sorted({version for _, version in marks.values()}, reverse=True)
    stored = next((record for version in versions if (record := find_record(version, saved.path))), None)
    if stored is None:
        return None
    ours = [version for version in versions if stored.version(version.total) == version]
    entries = stored.entries[: ours[0].total]
    commits = {each.commit: stored.commits[each.commit] for each in entries if each.commit in stored.commits}
    record = Record(stored.columns, entries, commits, stored.old_span)
    numbers = {at: number for at, (number, version) in marks.items() if version in ours}
    for version in (each for each in versions if each not in ours):
        theirs = {at: number for at, (number, other) in marks.items() if other == version}
        known = list(record.entries)
        numbers |= add_rows(record, saved, found, list(theirs))
        # A few pasted corrections of rows that we know say nothing about the rest of their copy.
        is_joined = len(record.entries) > len(known) or 2 * len(theirs) > len(marks)
        rebuilt = dict(enumerate(known)) | {number: record.entries[numbers[at]] for at, number in theirs.items()}
        if is_joined and not restore and not _is_whole(rebuilt, version):
            raise InputError(
                f"{saved.path} has rows from another copy of the list, and the rows that were deleted from that copy "
                "look like new rows. Nothing was written. Run this command on each copy, beside its own "
                "record file, before you merge them, or give --restore to add every missing row"
            )
    return record, numbers


def add_rows(record: Record, saved: SavedList, found: FoundRows, positions: list[int]) -> EntryIndexes:
    """Adds the saved rows at `positions` to `record`, the log of all rows ever written, unless it has them already.

    Returns the index of each of these rows' entries in that log.
    """
    known = {_identity(entry): number for number, entry in enumerate(record.entries)}
    numbers = {}
    for at in positions:
        entry = found.entry_for(saved.rows[at].cells)
        numbers[at] = known.get(_identity(entry), len(record.entries))
        if numbers[at] == len(record.entries):
            day = found.commits[entry.commit].date if entry.commit in found.commits else saved.days[at]
            record.entries.append(replace(entry, date=str(day or ""), was_edited=not saved.rows[at].is_intact))
    if found.history:
        cells = [saved.rows[at].cells for at in positions]
        named = [[each.get(name, "").strip() for name in ("commit", "id", "file", "summary")] for each in cells]
        for fingerprint in fingerprints_of_rows(found.history, named):
            record.commits.setdefault(fingerprint.id, [fingerprint])
    return numbers


def _identity(entry: RecordEntry) -> Hashable:
    return entry.fault, entry.path_then or entry.file, entry.class_name, entry.method


def _is_whole(entries: dict[int, RecordEntry], version: RecordVersion) -> bool:
    """Returns whether these entries, keyed by index, cover all the faults that the record had in that version."""
    return faults_digest(entry for at, entry in entries.items() if at < version.total) == version.faults_digest
