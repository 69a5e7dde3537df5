"""Reads a fault list: names with their fault counts, or the reviewed output of `faultrank faults`."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from predictor.errors import DataError
from predictor.fault_types import TYPES, parse_fault_type
from predictor.tables import columns
from predictor.tables.cells import CellReader, is_placeholder, is_value
from predictor.tables.sheets import Row, Sheet, fold
from predictor.tables.table import SOURCE_SUFFIX, TableSource, is_summary_row, open_sheet
from predictor.targets import ANY, Target

_NAME_COLUMNS = (*columns.LEVEL_NAMES["class"], *columns.LEVEL_NAMES["file"], *columns.LEVEL_NAMES["module"], "name")
_ID_COLUMNS = ("id", "faultid", "bugid", "issueid", "issuekey", "issue", "key", "ticket", "commit")
_COUNT_COLUMNS = (*columns.LABEL_NAMES, "count")
_TYPE_COLUMNS = ("type", "faulttype", "bugtype")
_KNOWN_COLUMNS = (*_NAME_COLUMNS, *_COUNT_COLUMNS, "id", "type")


class ListRow(NamedTuple):
    """One row of a fault list. A field is "" if the list has no such column."""

    place: str  # the file, class or module that it names, as written
    key: Hashable  # rows with the same key belong to the same fault
    number: float  # the number of faults; 0 if their type does not count for the target
    line: int = 0
    file: str = ""
    class_name: str = ""
    id: str = ""
    commit: str = ""
    type: str = ""
    evidence: str = ""
    summary: str = ""
    method: str = ""
    date: str = ""


@dataclass(frozen=True)
class FaultList:
    """A user's list of known faults, as read from a file or DataFrame and not yet matched to any code."""

    source: str
    target: Target
    rows: list[ListRow]
    notes: list[str]  # messages about how the file was read
    uncounted: Counter[str]  # the number of rows of each fault type that does not count for the target

    @cached_property
    def places(self) -> set[str]:
        """The distinct files, classes or modules that the list names."""
        return {row.place for row in self.rows if row.place}

    @cached_property
    def names_files(self) -> bool:
        """Whether most of the list's names are source files, as opposed to classes or modules."""
        return 2 * sum(bool(SOURCE_SUFFIX.search(place)) for place in self.places) > len(self.places)


def read_fault_list(source: TableSource, target: Target = ANY) -> FaultList:
    """Reads a fault list, which has either names with fault counts, or a row for each fault and file.

    Faults of a type outside `target` count as 0. Raises DataError if the list is unreadable or no fault counts.
    """
    sheet = _with_first_row(open_sheet(source, _KNOWN_COLUMNS))
    if sheet.rows and is_summary_row(sheet.rows[-1].cells):
        sheet = replace(sheet, rows=sheet.rows[:-1])
    sheet = _without_placeholder_ids(sheet)
    if located := sheet.positions(*_NAME_COLUMNS, "commit"):  # a lone cell anywhere else is a remark
        kept = [row for row in sheet.rows if any(row.cells[at] for at in located) or sum(map(bool, row.cells)) > 1]
        sheet = replace(sheet, rows=kept)
    if not sheet.rows:
        raise DataError(f"{sheet.source} lists no faults")
    places, types, ids = _location_column(sheet), _types(sheet), sheet.positions(*_ID_COLUMNS)
    numbers = _counts(sheet, places, target, is_listing=bool(ids or types))
    if types:
        numbers = [n if kind in target.types else 0 for n, kind in zip(numbers, types, strict=True)]
    if not any(numbers):
        wanted = "Mandelbugs: no row has the type NAM, ARB or MAN" if types and target.needs_types else "faults"
        raise DataError(f"{sheet.source} lists no {wanted}")

    def column(*names: str) -> list[str]:
        return next((sheet.column(at) for at in sheet.positions(*names)), [""] * len(sheet.rows))

    keys = [next((cells[at].casefold() for at in ids if cells[at]), line) for line, cells in sheet.rows]
    where = (column(*columns.LEVEL_NAMES[level]) for level in ("file", "class"))
    about = column("id"), column("commit"), types or ["UNK"] * len(keys), column("evidence"), column("summary")
    more = column(*columns.LEVEL_NAMES["method"]), column("date")
    rows = map(ListRow, sheet.column(places), keys, numbers, (row.line for row in sheet.rows), *where, *about, *more)
    uncounted = Counter(kind for kind in types if kind not in target.types)
    return FaultList(sheet.source, target, list(rows), sheet.notes, uncounted)


def _with_first_row(sheet: Sheet) -> Sheet:
    """Treats the header as a row of data if it looks like one, because a list of names and counts needs no header."""
    is_data = any(is_value(cell) or SOURCE_SUFFIX.search(cell) for cell in sheet.header)
    if not is_data or sheet.positions(*_KNOWN_COLUMNS):
        return sheet
    return replace(sheet, header=[""] * len(sheet.header), rows=[Row(sheet.header_line, sheet.header), *sheet.rows])


def _without_placeholder_ids(sheet: Sheet) -> Sheet:
    """Empties ids and commits such as "n/a", which would make one fault of all the rows that have them."""
    ids = sheet.positions(*_ID_COLUMNS)
    rows = [
        Row(line, ["" if at in ids and is_placeholder(cell) else cell for at, cell in enumerate(cells)])
        for line, cells in sheet.rows
    ]
    return replace(sheet, rows=rows)


def _location_column(sheet: Sheet) -> int:
    """Returns the position of the column that names each fault's file, class or module."""
    named = [at for at in sheet.positions(*_NAME_COLUMNS) if any(sheet.column(at))]
    if not named and sheet.positions("commit"):  # an empty `file` cell means every file that the commit edited
        named = sheet.positions(*columns.LEVEL_NAMES["file"])
    if not named and (len(sheet.header) == 2 or sheet.header == [""]):
        named = [at for at in range(len(sheet.header)) if any(cell and not is_value(cell) for cell in sheet.column(at))]
    if not named:
        raise DataError(
            f"cannot tell where the faults of {sheet.source} are: it needs a header with a column named file, class "
            "or module, or else just two columns, a name and a count"
        )
    return named[0]


def _types(sheet: Sheet) -> list[str]:
    positions = sheet.positions(*_TYPE_COLUMNS)
    if not positions:
        return []
    written = sheet.column(positions[0])
    if unknown := {text for text in written if text and parse_fault_type(text) is None}:
        raise CellReader(sheet).error(positions[0], unknown, f"is not a fault type; use {', '.join(TYPES)}")
    return [parse_fault_type(text) or "UNK" for text in written]


def _counts(sheet: Sheet, places: int, target: Target, is_listing: bool) -> list[float]:
    """Returns each row's number of faults, from a column of counts if there is one, and otherwise 1."""
    mandelbugs = [at for at, name in enumerate(sheet.header) if "mandel" in fold(name) and target.needs_types]
    outcomes = [at for at, name in enumerate(sheet.header) if columns.is_outcome(name) and not is_listing]
    others = [at for at in range(len(sheet.header)) if at != places and len(sheet.header) == 2 and not is_listing]
    named = sheet.positions("count", "faults", "bugs") if is_listing else sheet.positions(*_COUNT_COLUMNS)
    if target.needs_types and not mandelbugs and not sheet.positions(*_TYPE_COLUMNS):
        raise DataError(f"{sheet.source} does not say which faults are Mandelbugs: add a column `type` or `mandelbugs`")
    position = next(iter([*mandelbugs, *named, *outcomes, *others]), None)
    if position is None:
        if not is_listing and len(sheet.header) > 1:
            raise DataError(f"cannot tell which column of {sheet.source} counts the faults: name it `faults`")
        return [1.0] * len(sheet.rows)
    reader, cells = CellReader(sheet), sheet.column(position)
    values = reader.numbers(position)
    if values is None:
        raise reader.error(position, set(cells) - {""}, "is not a count of faults; use numbers, or yes and no")
    if wrong := {cell for cell, value in zip(cells, values, strict=True) if value < 0 or value % 1 > 0}:
        raise reader.error(position, wrong, "is not a count of faults; use whole numbers from 0")
    return [float(value) for value in np.nan_to_num(values)]
