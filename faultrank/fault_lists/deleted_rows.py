"""Works out which rows were deleted from a list that has no record file, because it was copied or is from an old
release.
"""

import hashlib
from collections.abc import Mapping, Sequence

from faultrank.errors import InputError
from faultrank.fault_lists.found_rows import FoundRows
from faultrank.fault_lists.record import OldSpan, RecordEntry, RecordVersion, faults_digest, record_path
from faultrank.fault_lists.saved import SavedList
from predictor.trackers.report import abbreviates, id_key
from predictor.trackers.row_checksums import POSITION_MARK


def deleted_from_copy(saved: SavedList, version: RecordVersion, found: FoundRows, absent: list[int]) -> list[int]:
    """Works out which rows a person deleted from a fault list that was copied without its record file.

    `absent` has the positions of the rows that this run found and the list lacks, the oldest first. Returns as many of
    the first as the list has lost. Raises InputError unless the digest stored in the list confirms that choice.
    """
    rows = {row.mark[0]: row for row in saved.rows if row.mark and row.mark[1] == version}
    count = version.total - len(rows)
    if not count:
        return []
    entries = [found.entries[position] for position in absent]
    kept = [found.entry_for(row.cells) for row in rows.values()]
    cuts_a_fault = count < len(entries) and entries[count].fault == entries[count - 1].fault
    if cuts_a_fault or faults_digest([*kept, *entries[:count]]) != version.faults_digest:
        raise InputError(
            f"{saved.path} lacks {count:,} of its rows, and without its own {record_path(saved.path).name} "
            "faultrank cannot tell rows that you deleted from new rows. Nothing was written. Put that file beside the "
            "list, or give --restore to add every missing row"
        )
    return absent[:count]


def deleted_from_old_list(
    saved: SavedList, listed: Sequence[RecordEntry], found: FoundRows, absent: list[int]
) -> tuple[list[int], OldSpan | None]:
    """Works out which rows a person deleted from a fault list from before release 0.3.0, which has no record file.

    Returns those of the `absent` rows that lie in the time that the list covers. That time is returned too, as an
    OldSpan, if more rows may have been deleted than this run can see, as on an older branch. Raises InputError if the
    list does not show where that time ends.
    """
    if not listed and ("evidence" not in saved.positions or not saved.rows):
        raise InputError(
            f"cannot tell deleted rows from new rows in {saved.path}: it has no rows or no evidence column, and its "
            f"own {record_path(saved.path).name} is missing. Nothing was written. Put that file beside the list, or "
            "give --restore to add every missing row"
        )
    marks = [mark for row in saved.rows if (mark := POSITION_MARK.search(row.cells.get("evidence", "")))]
    # An edited row has the mark of the run that wrote it, and an untouched row that of the last run.
    latest = [POSITION_MARK.search(row.cells.get("evidence", "")) for row in saved.rows if row.is_untouched]
    newest = max([mark for mark in latest if mark] or marks, key=lambda mark: int(mark[2]), default=None)
    total = int(newest[2]) if newest else 0
    positions = {int(mark[1]) for mark in marks if newest and (mark[2], mark[4]) == (newest[2], newest[4])}
    if not listed or (newest and len(positions) == total):
        return [], None
    ends = list(listed)
    if newest and total not in positions:
        last = [at for at in found.oldest_first if _fingerprint(found.rows[at]) == newest[4]]
        # The fingerprint is short, and commits may share a subject: it counts only if one commit has it.
        newer = [at for at in last if found.entries[at].date >= max(entry.date for entry in listed)]
        if len({found.entries[at].fault for at in newer}) != 1:
            raise InputError(
                f"the newest row of {saved.path} was deleted, and the release that wrote the list did not record "
                "where it ended. Nothing was written. Give --restore to add every missing row, and delete again "
                "those that you do not want"
            )
        ends.append(found.entries[newer[0]])
    first_day = min(entry.date for entry in ends) if 1 in positions else ""
    last_day = max(entry.date for entry in ends)
    deleted = _up_to(ends, first_day, found, absent)
    gaps = total - len(marks)
    if last_day:  # reports have no days
        # A commit of those days that was merged later is new, unless the others are too few to fill the list's gaps.
        in_time = [at for at in absent if first_day <= found.entries[at].date <= last_day]
        deleted = [at for at in deleted if found.entries[at].date <= last_day] if len(deleted) >= gaps else in_time
    is_explained = newest is not None and len(deleted) >= gaps
    return deleted, None if is_explained else OldSpan(first_day, len(listed) + len(deleted))


def deleted_from_old_span(
    span: OldSpan, entries: Sequence[RecordEntry], found: FoundRows, absent: list[int]
) -> list[int]:
    """Returns the absent rows that lie in the time covered by an older release's list, and so count as deleted.

    `absent` and the result are positions in `found.rows`.
    """
    return _up_to(entries[: span.entries], span.first_day, found, absent)


def is_from_first_release(saved: SavedList) -> bool:
    """Returns whether release 0.1.0 wrote the list, whose rows have checksums but no row marks."""
    rows = [row for row in saved.rows if row.is_generated]
    return bool(rows) and not any(row.mark or POSITION_MARK.search(row.cells["evidence"]) for row in rows)


def _up_to(listed: Sequence[RecordEntry], first_day: str, found: FoundRows, absent: list[int]) -> list[int]:
    """Returns the absent rows from `first_day` on that are no newer than the newest listed fault."""
    last = max((age for entry in listed if (age := found.age(entry))), default=None)
    ages = {at: found.age(found.entries[at]) for at in absent if first_day <= found.entries[at].date}
    return [at for at, age in ages.items() if last and age and age <= last]


def _fingerprint(row: Mapping[str, str]) -> str:
    """Returns the row's digest as release 0.2.0 wrote it in a position mark."""
    name = row["summary"] if abbreviates(row["id"], row.get("commit", "")) else id_key(row["id"])
    parts = name, row.get("file", "").rpartition("/")[2], row.get("class", ""), row.get("method", "")
    return hashlib.sha256("\n".join(parts).encode(errors="backslashreplace")).hexdigest()[:4]
