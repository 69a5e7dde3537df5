"""Prints a table in the terminal.

A name is never split over lines. If the table is too wide, names go in the last column and long text under its row.
"""

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from faultrank.output.terminal import Line, cell_text, screen_width, show, styled_lines

if TYPE_CHECKING:
    import pandas as pd

_GAP = "  "
_NAMES = ("module", "file", "class", "method")
_NUMBER = re.compile(r"(< )?[-+\d.,e%]*|inf")
_LONGEST_PHRASE = 30  # longer text with spaces in it is prose
_DEEPEST_INDENT = 8


class _Column(NamedTuple):
    heading: str
    cells: list[str]

    @property
    def width(self) -> int:
        return max(map(_width, [self.heading, *self.cells]))

    @property
    def is_number(self) -> bool:
        return self.heading not in _NAMES and all(map(_NUMBER.fullmatch, self.cells))

    @property
    def is_prose(self) -> bool:
        return self.heading not in _NAMES and any(len(cell) > _LONGEST_PHRASE and " " in cell for cell in self.cells)


def print_table(table: "pd.DataFrame", title: str = "", caption: str = "", below: Sequence[str] = ()) -> None:
    """Prints a table to standard output, fitted to the screen. The columns named in `below` go under their rows."""
    for line in table_lines(table, title, caption, below):
        show(*line)


def table_lines(table: "pd.DataFrame", title: str = "", caption: str = "", below: Sequence[str] = ()) -> list[Line]:
    """Lays out a table to fit the screen. The columns named in `below` always go under their rows."""
    columns = [_Column(cell_text(name), list(map(cell_text, table[name].tolist()))) for name in table]
    is_wide = _total(columns) > screen_width()
    under = [each for each in columns if each.heading in below or (is_wide and each.is_prose)]
    beside = _fitted([each for each in columns if each not in under] or columns)

    heading, *rows = _aligned(beside)
    lines = [Line(title, "bold")] if title else []
    lines += [Line(heading), Line("-" * min(_total(beside), screen_width()), "dim")]
    indent = " " * min(beside[0].width + len(_GAP), _DEEPEST_INDENT)
    for position, row in enumerate(rows):
        lines += [Line(row), *(line for each in under for line in styled_lines(each.cells[position], "dim", indent))]
    return [*lines, *styled_lines(caption)]


def _fitted(columns: list[_Column]) -> list[_Column]:
    """Moves the column with the longest names to the end if the table is too wide. A terminal gets shortened paths."""
    names = [each for each in columns if each.heading in _NAMES]
    if _total(columns) <= screen_width() or not names:
        return columns
    longest = max(names, key=lambda each: each.width)
    others = [each for each in columns if each is not longest]
    if sys.stdout.isatty():
        short = [shorten_path(name, screen_width() - _total(others) - len(_GAP)) for name in longest.cells]
        if len(set(short)) == len(set(longest.cells)):
            longest = longest._replace(cells=short)
    return [*others, longest]


def shorten_path(path: str, room: int) -> str:
    """Replaces a path's middle folders with "…" until it fits in `room` columns. If it never fits, it is kept whole."""
    first, *rest = path.split("/")
    shorter = (f"{first}/…/{'/'.join(rest[cut:])}" for cut in range(1, len(rest)))
    candidates = [path, *shorter, *([f"…/{rest[-1]}"] if rest else [])]
    return next((each for each in candidates if _width(each) <= room), path)


def _aligned(columns: list[_Column]) -> list[str]:
    def padded(column: _Column) -> list[str]:
        width, is_number, cells = column.width, column.is_number, [column.heading, *column.cells]
        spaced = ((" " * (width - _width(cell)), cell) for cell in cells)
        return [space + cell if is_number else cell + space for space, cell in spaced]

    return [_GAP.join(cells).rstrip() for cells in zip(*map(padded, columns), strict=True)]


def _total(columns: list[_Column]) -> int:
    return sum(each.width for each in columns) + len(_GAP) * (len(columns) - 1)


def _width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)
