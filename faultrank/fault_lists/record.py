"""The record of every row that was ever written to a list. docs/reference/formats.md defines this stored format.

A deleted row leaves nothing in the list, and a spreadsheet keeps nothing but cells. So the record is a file beside the
list. Entries are only ever added to it. Each row's mark names its entry and the version of the record, so that an
older copy of the list, or a record of another list, is never mistaken for a deletion.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from faultrank.errors import InputError
from faultrank.labels.rewritten_commits import CommitFingerprint
from faultrank.output.files import write_text
from predictor.trackers.report import id_key
from predictor.trackers.row_checksums import ROW_MARK


class RecordEntry(Struct, frozen=True, array_like=True):
    """The identity of one row that faultrank wrote to a fault list: its fault, date, file, class and method.

    Entries are stored in a separate file (see Record) and never removed. So when a person deletes the row from the
    list, a later run knows that the row is not new, and does not add it again.
    """

    id: str
    commit: str
    date: str
    file: str
    path_then: str  # the file's path in that commit, which no later move changes
    class_name: str
    method: str
    was_edited: bool = False  # a person had edited the row before it was recorded, so its place may be theirs

    @property
    def fault(self) -> str:
        """Returns the key of the row's fault: its commit, or its report id if it has no commit."""
        return self.commit or id_key(self.id)


class RecordVersion(NamedTuple):
    """Identifies one state of a Record, the log of rows written to a fault list, by its length and two digests."""

    total: int
    entries_digest: str
    faults_digest: str  # lets the record be rebuilt, and the result be checked, if its file is lost

    def mark(self, number: int) -> str:
        """Returns the row mark for the entry at index `number`: a tag, `[rNUMBER/TOTAL:DIGESTS]`, for its `evidence`
        cell.
        """
        return f"[r{number + 1}/{self.total}:{self.entries_digest}{self.faults_digest}]"


class OldSpan(Struct):
    """The range of time covered by a fault list that an older release wrote without a record file.

    Rows from that time that the list lacks count as deleted. It is stored until all of those rows are known.
    """

    first_day: str  # "" if it is not known
    entries: int  # it ends with the latest fault among this many first entries


class Record(Struct):
    """An append-only log of every row ever written to a fault list, stored in a file beside that list.

    A later run uses it to tell new rows from rows that a person deleted, which are not added again.
    """

    columns: list[str]
    entries: list[RecordEntry] = []
    # By an entry's commit: that commit, and then each one that has taken its place.
    commits: dict[str, list[CommitFingerprint]] = {}
    old_span: OldSpan | None = None
    format: Literal["faultrank-list-record-1"] = "faultrank-list-record-1"

    def version(self, total: int | None = None) -> RecordVersion:
        """Returns the length and digests of this log: of all its entries, or of only the first `total`."""
        entries = self.entries[:total]
        cells = (cell for each in entries for cell in (each.id, each.commit, each.file, each.class_name, each.method))
        return RecordVersion(len(entries), _digest(cells), faults_digest(entries))


def read_mark(evidence: str) -> tuple[int, RecordVersion] | None:
    """Parses the row mark, `[rNUMBER/TOTAL:DIGESTS]`, in an `evidence` cell.

    Returns the index of the row's entry and the RecordVersion, or None if the cell has no valid mark.
    """
    mark = ROW_MARK.search(evidence)
    if not mark or not 0 < int(mark[1]) <= int(mark[2]):
        return None
    return int(mark[1]) - 1, RecordVersion(int(mark[2]), mark[3], mark[4])


def faults_digest(entries: Iterable[RecordEntry]) -> str:
    """Returns a digest of the entries' faults that does not depend on their order."""
    return _digest(sorted(entry.fault for entry in entries))


def record_path(list_path: Path) -> Path:
    """Returns the path of the file beside a fault list that logs every row ever written to it (its Record)."""
    target = Path(os.path.realpath(list_path)) if list_path.is_symlink() else list_path
    return target.with_name(f"{target.name}.record")


def read_record(list_path: Path) -> Record | None:
    """Reads the log of rows ever written to a fault list, from the file beside it.

    Returns None if there is no such file. Raises InputError if the file is damaged.
    """
    path = record_path(list_path)
    if not path.exists():
        return None
    try:
        return _load(path)
    except (ValueError, OSError, msgspec.ValidationError) as error:
        raise InputError(
            f"{path} logs the rows that were written to {list_path}, but cannot be read ({error}): put back a good "
            "copy, or move it away"
        ) from error


def find_record(version: RecordVersion, list_path: Path) -> Record | None:
    """Returns the Record (log of written rows) that has or once had this version, or None.

    The list may have been renamed or copied, so the other record files in its folder are searched too.
    """
    own = record_path(list_path)
    for path in (own, *sorted(own.parent.glob(f"*{list_path.suffix}.record"))):
        with suppress(ValueError, OSError, msgspec.ValidationError):
            if (record := _load(path)).version(version.total) == version:
                return record
    return None


def _load(path: Path) -> Record:
    return msgspec.convert(json.loads(path.read_bytes()), Record)


def write_record(record: Record, list_path: Path) -> None:
    """Writes the log of rows ever written to a fault list to its file, beside that list."""
    # The standard library's json, unlike msgspec's, can write a path that is not UTF-8.
    write_text(json.dumps(msgspec.to_builtins(record), separators=(",", ":")) + "\n", record_path(list_path))


def _digest(cells: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(cells).encode(errors="backslashreplace")).hexdigest()[:6]
