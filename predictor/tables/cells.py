"""Parses cells as numbers or yes/no labels, in the forms that people and spreadsheets write."""

import math
import re
from collections.abc import Iterable
from functools import cached_property
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from predictor.errors import DataError
from predictor.tables.sheets import Sheet, fold

Floats = NDArray[np.float64]

_MISSING = re.compile(r"|[-–—?.]|n/?a|<na>|nan|null|none|[+-]?inf(inity)?|#[a-z/0]+[!?]?", re.IGNORECASE)  # noqa: RUF001
_PLACEHOLDERS = ("", "na", "nil", "no", "none", "noid", "notapplicable", "unknown", "tbd", "tba", "todo")
_YES = "true t yes y x buggy bug defective faulty faultprone wahr vrai verdadero ja oui"
_NO = "false f no n clean nonbuggy notbuggy nondefective notdefective nonfaulty notfaulty ok falsch faux falso nein non"
_FLAGS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_GROUPING_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")  # noqa: RUF001
_NUMBER = {
    point: re.compile(rf"[+-]?(?=[.,]?\d)(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d*)?([eE][+-]?\d+)?\s?%?")
    for point, group in (".,", ",.")
}


class CellReader:
    """Parses a sheet's columns as numbers. It infers from the other cells whether a comma is a decimal mark."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    def numbers(self, position: int) -> Floats | None:
        """Returns a column as numbers, with NaN for missing values and 1 or 0 for yes or no.

        None if it is text. Raises DataError if a column of mostly numbers has a word, or a number whose decimal mark is
        ambiguous.
        """
        cells = self.sheet.column(position)
        spellings = {cell: _normalised(cell) for cell in set(cells) if not _MISSING.fullmatch(cell)}
        values = {cell: _FLAGS[word] for cell in spellings if (word := fold(cell)) in _FLAGS}
        possible = {cell: _possible_values(text) for cell, text in spellings.items() if cell not in values}
        words = {cell for cell, by_mark in possible.items() if not by_mark}
        if words:
            if 2 * sum(cell in words for cell in cells) >= sum(cell in spellings for cell in cells):
                return None
            raise self.error(position, words, "is not a number; correct it, or leave the cell empty")
        ambiguous = {cell for cell, by_mark in possible.items() if len(set(by_mark.values())) > 1}
        point = (_decimal_mark(possible.values()) or self._usual_decimal_mark) if ambiguous else None
        if ambiguous and point is None:
            raise self.error(
                position,
                ambiguous,
                "is ambiguous, as its mark may separate decimals or thousands; save numbers without digit grouping",
            )
        for cell, by_mark in possible.items():
            values[cell] = by_mark[point] if point in by_mark else next(iter(by_mark.values()))
        column = np.array([values.get(cell, math.nan) for cell in cells], dtype=float)
        return np.where(np.isfinite(column), column, math.nan)

    def error(self, position: int, bad_cells: set[str], problem: str) -> DataError:
        """Returns an error that names the line, column and text of the first bad cell, followed by `problem`."""
        line, cells = next(row for row in self.sheet.rows if row.cells[position] in bad_cells)
        column = self.sheet.header[position] or f"column {position + 1}"
        return DataError(f"{self.sheet.source}, line {line}: {cells[position]!r} under {column} {problem}")

    @cached_property
    def _usual_decimal_mark(self) -> str | None:
        cells = {cell for row in self.sheet.rows for cell in row.cells}
        return _decimal_mark(_possible_values(_normalised(cell)) for cell in cells) or (
            "." if self.sheet.decimal_point else None
        )


def is_placeholder(cell: str) -> bool:
    """Returns whether a cell is empty, or has only what people write for no id, such as "n/a", "-" or "TBD"."""
    return fold(cell) in _PLACEHOLDERS or bool(_MISSING.fullmatch(cell))


def is_value(cell: str) -> bool:
    """Returns whether a cell holds a number, or a word for yes or no."""
    return fold(cell) in _FLAGS or bool(_possible_values(_normalised(cell)))


def _normalised(cell: str) -> str:
    """Removes a spreadsheet's text markers and spaces between thousands, and replaces a typographic minus."""
    bare = cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell.removeprefix("'")
    return _GROUPING_SPACE.sub("", normalize("NFKC", bare).replace("\N{MINUS SIGN}", "-"))


def _possible_values(text: str) -> dict[str, float]:
    """Returns the value of `text` for each decimal mark with which it is a valid number."""
    possible = {}
    for point, group in (".,", ",."):
        if _NUMBER[point].fullmatch(text):
            value = float(text.replace(group, "").replace(point, ".").removesuffix("%"))
            possible[point] = value / 100 if text.endswith("%") else value
    return possible


def _decimal_mark(possible: Iterable[dict[str, float]]) -> str | None:
    """Returns the decimal mark of the unambiguous cells, or None if they disagree or there are none."""
    marks = {mark for by_mark in possible if len(by_mark) == 1 for mark in by_mark}
    return marks.pop() if len(marks) == 1 else None
