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
    """One row of a fault list as it was first written, which the record keeps even if the row is deleted."""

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
    """The size and digests of a record at the time when a list was written."""

    total: int
    entries_digest: str
    faults_digest: str  # lets the record be rebuilt, and the result be checked, if its file is lost

    def mark(self, number: int) -> str:
        """Returns the row mark that ties a row to entry `number` of this version of the record."""
        return f"[r{number + 1}/{self.total}:{self.entries_digest}{self.faults_digest}]"


class OldSpan(Struct):
    """The part of the history that an older release's list covered. It is kept until all its deleted rows are known."""

    first_day: str  # "" if it is not known
    entries: int  # it ends with the latest fault among this many first entries


class Record(Struct):
    """The file beside a fault list that names every row ever written to it, so that deleted rows stay deleted."""

    columns: list[str]
    entries: list[RecordEntry] = []
    # By an entry's commit: that commit, and then each one that has taken its place.
    commits: dict[str, list[CommitFingerprint]] = {}
    old_span: OldSpan | None = None
    format: Literal["faultrank-list-record-1"] = "faultrank-list-record-1"

    def version(self, total: int | None = None) -> RecordVersion:
        """Returns the version of the record now, or when it had only its first `total` entries."""
        entries = self.entries[:total]
        cells = (cell for each in entries for cell in (each.id, each.commit, each.file, each.class_name, each.method))
        return RecordVersion(len(entries), _digest(cells), faults_digest(entries))


def read_mark(evidence: str) -> tuple[int, RecordVersion] | None:
    """Returns the entry index and the record version in a row's mark, or None if the evidence has no valid mark."""
    mark = ROW_MARK.search(evidence)
    if not mark or not 0 < int(mark[1]) <= int(mark[2]):
        return None
    return int(mark[1]) - 1, RecordVersion(int(mark[2]), mark[3], mark[4])


def faults_digest(entries: Iterable[RecordEntry]) -> str:
    """Returns a digest of the entries' faults that does not depend on their order."""
    return _digest(sorted(entry.fault for entry in entries))


def record_path(list_path: Path) -> Path:
    """Returns the path of the record file that belongs to a list."""
    target = Path(os.path.realpath(list_path)) if list_path.is_symlink() else list_path
    return target.with_name(f"{target.name}.record")


def read_record(list_path: Path) -> Record | None:
    """Reads the record of a list, or returns None if it has none. Raises InputError if the file is damaged."""
    path = record_path(list_path)
    if not path.exists():
        return None
    try:
        return _load(path)
    except (ValueError, OSError, msgspec.ValidationError) as error:
        raise InputError(
            f"{path} should be the record of the rows of {list_path}, but cannot be read ({error}): put back a good "
            "copy, or move it away"
        ) from error


def find_record(version: RecordVersion, list_path: Path) -> Record | None:
    """Returns the record that has this version, or None. A renamed or copied list may match another record in its
    folder.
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
    """Writes the record file beside the list."""
    # The standard library's json, unlike msgspec's, can write a path that is not UTF-8.
    write_text(json.dumps(msgspec.to_builtins(record), separators=(",", ":")) + "\n", record_path(list_path))


def _digest(cells: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(cells).encode(errors="backslashreplace")).hexdigest()[:6]
