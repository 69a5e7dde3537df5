"""Reads a table of metrics, from faultrank or another tool, and separates its identifiers from its numbers."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

import grammars
from predictor.errors import DataError
from predictor.tables import columns
from predictor.tables.cells import CellReader, Floats
from predictor.tables.sheets import Sheet, fold, read_sheet, sheet_from_records

Level = Literal["method", "class", "file", "module"]
LEVELS: tuple[Level, ...] = ("method", "class", "file", "module")
PLURAL = {"method": "methods", "class": "classes", "file": "files", "module": "modules", None: "rows"}
TableSource = str | os.PathLike[str] | pd.DataFrame

# Another tool's table may be about a language that faultrank does not measure.
_SUFFIXES = (*chain(*grammars.load("files")["suffixes"].values()), ".cs", ".kt", ".scala", ".groovy", ".py")
SOURCE_SUFFIX = re.compile(f"({'|'.join(map(re.escape, _SUFFIXES))})$", re.IGNORECASE)
_FEWEST_ROWS_IN_A_TOTAL = 5  # with fewer rows, one can be the sum of the others by chance
_SUMMARY_ROW = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """A table of metrics with a row for each method, class, file or module, split into text and numeric columns."""

    source: str  # its name in messages
    identity: pd.DataFrame  # identifiers and other text
    numbers: pd.DataFrame  # metrics and outcomes, as floats; NaN where one is missing
    notes: list[str] = field(default_factory=list)

    @cached_property
    def level(self) -> Level | None:
        """Whether the rows are methods, classes, files or modules, or None if the columns do not show it."""
        return next((level for level in LEVELS if self.names(level) is not None), None)

    def names(self, level: Level) -> "pd.Series[str] | None":
        """Returns the name of each row's method, class, file or module, or None if the table has no such column."""
        text = self.identity.select_dtypes(exclude="number")
        if column := columns.find(columns.LEVEL_NAMES[level], text.columns):
            return text[column].fillna("").astype(str)
        # Other tools head the column "name", and its values show what they name.
        for column in reversed(text.columns):
            values = text[column].fillna("").astype(str)
            if fold(column).startswith("name") and _level_shown_by(values) == level:
                return values
        return None

    def column(self, name: str) -> str | None:
        """Returns the table's own name for a metric's column, or None.

        All names for lines of code count as the same metric.
        """
        is_size = fold(name) in columns.CODE_LINE_NAMES
        return columns.find([name, *(columns.CODE_LINE_NAMES if is_size else ())], self.numbers.columns)

    def size_column(self, name: str | None = None) -> str | None:
        """Returns the column that measures size: `name` if it is given, or else one with a usual name such as SLOC.

        With no such usual column it returns None. A `name` that the table lacks raises DataError.
        """
        found = columns.find([name] if name else columns.SIZE_NAMES, self.numbers.columns)
        if name and not found:
            raise DataError(f"{self.source} has no column of numbers named {name}: it has {self.listing()}")
        return found

    def listing(self) -> str:
        """Returns the names of about the first dozen numeric columns, joined for an error message."""
        return columns.listed(self.numbers.columns, most=12)


def read_table(source: TableSource) -> Table:
    """Reads a table of metrics from a file or DataFrame, leaving out rows of totals and remarks.

    Raises DataError if it has no rows or no column of numbers.
    """
    sheet = _without_footer(open_sheet(source, (*columns.SIZE_NAMES, *columns.LABEL_NAMES)))
    if not sheet.rows:
        raise DataError(f"{sheet.source} has a header and no rows")
    reader = CellReader(sheet)
    identity: dict[str, object] = {}
    numbers: dict[str, Floats] = {}
    for position, name in enumerate(_unique_column_names(sheet.header)):
        cells = sheet.column(position)
        may_be_label = fold(name) in columns.FLAG_LABEL_NAMES and len({cell.casefold() for cell in cells}) <= 3
        values = reader.numbers(position) if may_be_label or not columns.is_identifier(name) else None
        if values is None:
            identity[name] = cells
        elif fold(sheet.header[position]) != fold(name) and sheet.header[position] in numbers:
            if not np.array_equal(values, numbers[sheet.header[position]], equal_nan=True):
                raise DataError(f"{sheet.source} has two columns named {sheet.header[position]}: rename one")
        else:
            numbers[name] = values
    if not numbers:
        raise DataError(f"{sheet.source} has no column of numbers: expected a table with a column for each metric")
    index = pd.RangeIndex(len(sheet.rows))
    table = Table(sheet.source, pd.DataFrame(identity, index=index), pd.DataFrame(numbers), sheet.notes)
    if (total := _row_of_totals(table)) is None:
        return table
    note = f"Left out line {sheet.rows[total].line} of {sheet.source}, which is the total of the other rows."
    names, kept = (each.drop(index=total).reset_index(drop=True) for each in (table.identity, table.numbers))
    return Table(sheet.source, names, kept, [*sheet.notes, note])


def measured_table(frame: pd.DataFrame, source: str) -> Table:
    """Wraps a DataFrame that faultrank has just measured as a Table. Its cells need no parsing."""
    frame = frame.reset_index(drop=True)
    metrics = [name for name in frame.select_dtypes(["number", "bool"]).columns if not columns.is_identifier(name)]
    return Table(source, frame.drop(columns=metrics), frame[metrics].astype(float))


def open_sheet(source: TableSource, known: Collection[str]) -> Sheet:
    """Reads a file or DataFrame as a Sheet of text. `known` lists column names that help to find the header."""
    if not isinstance(source, pd.DataFrame):
        return read_sheet(Path(source), known)
    frame = source.reset_index() if any(source.index.names) else source
    return sheet_from_records(
        "the DataFrame", frame.columns, frame.astype(object).where(frame.notna(), None).to_numpy()
    )


def is_summary_row(cells: Iterable[str]) -> bool:
    """Returns whether a row's first filled cell is a word such as "Total" or "Average"."""
    return bool(_SUMMARY_ROW.fullmatch(next((cell for cell in cells if cell), "")))


def _without_footer(sheet: Sheet) -> Sheet:
    """Removes the totals and remarks that people add under a table."""
    rows = list(sheet.rows)
    while rows and (is_summary_row(rows[-1].cells) or sum(map(bool, rows[-1].cells)) == 1 < len(sheet.header) - 1):
        rows.pop()
    if len(rows) == len(sheet.rows):
        return sheet
    note = f"Left out the totals or remarks from line {sheet.rows[len(rows)].line} of {sheet.source}."
    return replace(sheet, rows=rows, notes=[*sheet.notes, note])


def _row_of_totals(table: Table) -> int | None:
    """Finds the row whose size, and most other numbers, are the sums of all other rows. It may have any name."""
    numbers, size = table.numbers, table.size_column()
    if len(numbers) <= _FEWEST_ROWS_IN_A_TOTAL:
        return None
    is_filled = numbers.fillna(0) != 0
    is_sum = is_filled & np.isclose(2 * numbers, numbers.sum(), rtol=1e-9)
    sums = is_sum.sum(axis="columns")
    is_total = (sums >= 2) & (2 * sums > is_filled.sum(axis="columns")) & (is_sum[size] if size else True)
    return int(is_total.to_numpy().argmax()) if is_total.sum() == 1 else None


def _unique_column_names(header: list[str]) -> list[str]:
    """Returns the column names, with the column's number added to any that is empty or repeated."""
    return [
        f"{name or 'row'} (column {position + 1})" if not name or name in header[:position] else name
        for position, name in enumerate(header)
    ]


def _level_shown_by(names: "pd.Series[str]") -> Level | None:
    sample = names.head(100).tolist()
    if 2 * sum(bool(SOURCE_SUFFIX.search(name)) for name in sample) > len(sample):
        return "file"
    if 2 * sum(bool(re.fullmatch(r"([\w$]+(\.|::))+[A-Z][\w$]*", name)) for name in sample) > len(sample):
        return "class"
    return None
