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
from faultrank.labels.rewritten import CommitSigns
from faultrank.output.files import write_text
from predictor.trackers.report import id_key
from predictor.trackers.row_checksums import ROW_MARK


class Entry(Struct, frozen=True, array_like=True):
    """A row as it was first written."""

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
        """Its commit, or its report if it has no commit."""
        return self.commit or id_key(self.id)


class Version(NamedTuple):
    """The state of a record when a list was written."""

    total: int
    entries_digest: str
    faults_digest: str  # lets the record be rebuilt, and the result be checked, if its file is lost

    def mark(self, number: int) -> str:
        return f"[r{number + 1}/{self.total}:{self.entries_digest}{self.faults_digest}]"


class OldSpan(Struct):
    """The part of history that an older release had covered, if not all the rows deleted from it have been seen."""

    first_day: str  # "" if it is not known
    entries: int  # it ends with the latest fault among this many first entries


class Record(Struct):
    columns: list[str]
    entries: list[Entry] = []
    # By an entry's commit: that commit, and then each one that has taken its place.
    commits: dict[str, list[CommitSigns]] = {}
    old_span: OldSpan | None = None
    format: Literal["faultrank-list-record-1"] = "faultrank-list-record-1"

    def version(self, total: int | None = None) -> Version:
        entries = self.entries[:total]
        cells = (cell for each in entries for cell in (each.id, each.commit, each.file, each.class_name, each.method))
        return Version(len(entries), _digest(cells), faults_digest(entries))


def read_mark(evidence: str) -> tuple[int, Version] | None:
    """The index of a row's entry, and the version of the record."""
    mark = ROW_MARK.search(evidence)
    if not mark or not 0 < int(mark[1]) <= int(mark[2]):
        return None
    return int(mark[1]) - 1, Version(int(mark[2]), mark[3], mark[4])


def faults_digest(entries: Iterable[Entry]) -> str:
    return _digest(sorted(entry.fault for entry in entries))


def record_path(list_path: Path) -> Path:
    target = Path(os.path.realpath(list_path)) if list_path.is_symlink() else list_path
    return target.with_name(f"{target.name}.record")


def read_record(list_path: Path) -> Record | None:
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


def record_with(version: Version, list_path: Path) -> Record | None:
    """The record that has this version. If the list was renamed or saved as a copy, it may be another in its folder."""
    own = record_path(list_path)
    for path in (own, *sorted(own.parent.glob(f"*{list_path.suffix}.record"))):
        with suppress(ValueError, OSError, msgspec.ValidationError):
            if (record := _load(path)).version(version.total) == version:
                return record
    return None


def _load(path: Path) -> Record:
    return msgspec.convert(json.loads(path.read_bytes()), Record)


def write_record(record: Record, list_path: Path) -> None:
    # The standard library's json, unlike msgspec's, can write a path that is not UTF-8.
    write_text(json.dumps(msgspec.to_builtins(record), separators=(",", ":")) + "\n", record_path(list_path))


def _digest(cells: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(cells).encode(errors="backslashreplace")).hexdigest()[:6]
