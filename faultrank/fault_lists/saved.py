"""Reads a fault list as a person saved it, so that it can be written back with everything that they added."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from faultrank.errors import InputError
from faultrank.fault_lists.checksums import is_intact
from faultrank.fault_lists.file_formats import FileFormat, Rows, file_formats
from faultrank.fault_lists.record import Record, RecordVersion, read_mark, read_record
from faultrank.output.files import STANDARD_OUTPUT
from predictor.errors import DataError
from predictor.fault_types import parse_fault_type
from predictor.tables.sheets import decoded, fold
from predictor.trackers.dates import possible_days, read_days
from predictor.trackers.recognition import is_fault_list
from predictor.trackers.row_checksums import stored_checksum

_REQUIRED = {"id", "commit", "type", "file", "class", "method"}
_CONFLICT = re.compile(r"^<{7} .*\[v\d+:.*^>{7} ", re.MULTILINE | re.DOTALL)  # git's markers, around a sealed row


@dataclass(frozen=True)
class SavedRow:
    """One row of a saved fault list."""

    raw: list[Any]  # every cell, exactly as the file has it
    cells: Mapping[str, str]  # the text under faultrank's own columns
    has_remark: bool  # it has text in a column that a person added

    @cached_property
    def is_intact(self) -> bool:
        """Returns whether faultrank's own cells still match the row's checksum."""
        return is_intact(self.cells)

    @cached_property
    def mark(self) -> tuple[int, RecordVersion] | None:
        """Returns the row's entry index and RecordVersion, parsed from the tag in its `evidence` cell, or None."""
        return read_mark(self.cells.get("evidence", ""))

    @property
    def is_untouched(self) -> bool:
        """Returns whether nobody has edited the row or added a remark to it."""
        return self.is_intact and not self.has_remark

    @property
    def is_generated(self) -> bool:
        """Returns whether faultrank wrote the row, even if a person edited it afterwards."""
        return bool(self.mark or stored_checksum(self.cells))

    @property
    def is_fault(self) -> bool:
        """Returns whether the row describes a fault, and is not a remark, a total or an empty row."""
        return self.is_generated or bool(parse_fault_type(self.cells.get("type", "")) or self.cells.get("commit"))


@dataclass(frozen=True)
class SavedList:
    """A fault list as it is on disk, with its encoding, its format and the text above and below its rows."""

    path: Path
    encoding: str
    saved_as: FileFormat
    written_as: FileFormat
    above: Rows  # titles, and then the header
    rows: list[SavedRow]
    below: Rows  # remarks and totals under the last fault
    positions: dict[str, int]  # the index of each of faultrank's own columns
    record: Record | None

    @cached_property
    def days(self) -> list[date | None]:
        """Returns the date of each row, in any spreadsheet's format, or None if it is unclear or the row is manual."""
        cells = [row.cells.get("date", "").strip() if row.is_generated else "" for row in self.rows]
        try:
            known = read_days(cells)
        except DataError:
            possible = {cell: set(possible_days(cell).values()) for cell in cells}
            known = {cell: min(days) for cell, days in possible.items() if len(days) == 1}
        return [known.get(cell) for cell in cells]

    def with_cells(self, raw: list[Any], cells: Mapping[str, Any]) -> list[Any]:
        """Returns a copy of a row with these cells replaced, padded to the width of the header.

        `cells` is keyed by column name, and a column that the file lacks is ignored.
        """
        result = [cell for cell, _ in zip_longest(raw, self.above[-1], fillvalue="")]
        for name in cells.keys() & self.positions.keys():
            result[self.positions[name]] = cells[name]
        return result

    def encoded(self, body: Rows) -> bytes:
        """Returns the bytes of the whole file with `body` as its rows, in the file's original format and encoding.

        A character that the encoding lacks becomes "?", or raises InputError if it is in an id, a type or a name.
        """
        names = [at for name, at in self.positions.items() if name in _REQUIRED]
        try:
            "".join(str(row[at]) for row in body for at in names if at < len(row)).encode(self.encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"a new row has a name that the encoding of {self.path} cannot hold: save the list as UTF-8"
            ) from error
        return self.saved_as.join([*self.above, *body, *self.below]).encode(self.encoding, errors="replace")


def read_saved(path: Path, columns: list[str]) -> SavedList | None:
    """Reads the fault list at `path`, or returns None if the file is missing, empty or not a fault list.

    Raises InputError if it is not text, has a merge conflict, or does not fit these columns.
    """
    if path == STANDARD_OUTPUT or not path.is_file() or not path.stat().st_size:
        return None
    data = path.read_bytes()
    text = decoded(data)
    if text is None or data.startswith(b"PK\x03\x04"):
        raise InputError(
            f"{path} is not a text file, and may hold corrections, so it is not overwritten: give -o another name"
        )
    if _CONFLICT.search(str(text)):
        raise InputError(f"{path} has a merge conflict: resolve it, and run the command again")
    saved_as, written_as = file_formats(path, str(text))
    grid = saved_as.split(str(text))
    if grid == [[]]:  # JSON with no rows has no header either
        grid = [list(columns)]
    headers = ([fold(saved_as.text(cell)) for cell in row] for row in grid)
    start, names = next(((at, row) for at, row in enumerate(headers) if {"id", "type"} <= set(row)), (0, []))
    if not names and not is_fault_list(path):
        return None
    record = read_record(path)
    _check_columns(path, names, columns, record)
    positions = {name: names.index(fold(name)) for name in columns if fold(name) in names}

    def read(raw: list[Any]) -> SavedRow:
        cells = [saved_as.text(cell) for cell in raw]
        ours = {name: cells[at] for name, at in positions.items() if at < len(cells)}
        return SavedRow(raw, ours, any(cell.strip() for at, cell in enumerate(cells) if at not in positions.values()))

    body = grid[start + 1 :]
    rows = [read(raw) for raw in body]
    end = max((at + 1 for at, row in enumerate(rows) if row.is_fault), default=len(rows))
    encoding = "utf_8_sig" if text.encoding == "utf_8" and text.bom else text.encoding
    return SavedList(path, encoding, saved_as, written_as, grid[: start + 1], rows[:end], body[end:], positions, record)


def _check_columns(path: Path, names: list[str], columns: list[str], record: Record | None) -> None:
    if "file" not in columns and {"commit", "file"} <= set(names):
        raise InputError(
            f"{path} is a fault list from `faultrank faults`, which this would overwrite: give -o another file name"
        )
    if "file" in columns and "file" in names:
        # A person may add a column named class. The record tells whether faultrank wrote it.
        written = [name for name in names if not record or name in record.columns or name in columns]
        if _level(written) != _level(columns):
            raise InputError(
                f"{path} lists faults by {_level(written)}, and this run by {_level(columns)}: give --level "
                f"{_level(written)}, or give -o another name"
            )
    if missing := sorted(_REQUIRED & set(columns) - set(names)):
        raise InputError(
            f"{path} may hold corrections, but has no header with {', '.join(missing)}: restore those names, or give "
            "-o another file"
        )


def _level(columns: list[str]) -> str:
    return next(level for level in ("method", "class", "file") if level in columns)
