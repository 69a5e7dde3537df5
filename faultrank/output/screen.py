"""Fits the result of `rank` or `plan`, with its summary, into a number of lines that a person can take in."""

import math
import sys
from collections.abc import Callable, Iterable

from faultrank.output.terminal import Line, screen_width, show, wrapped

MOST_LINES = 90
MOST_ROWS = 20


def print_first_rows(lines_for: Callable[[int], list[Line]], top: int | None, summary: Iterable[str]) -> None:
    """Prints the lines that `lines_for` gives for `top` rows.

    With no `top`, it takes as many rows, from 1 to MOST_ROWS, as fit in MOST_LINES with `summary`, which it does not
    print.
    """
    room = MOST_LINES - sum(len(wrapped(note, "  ", "")) for note in summary)
    for count in [top] if top else range(MOST_ROWS, 0, -1):
        lines = lines_for(count)
        if sum(map(_height, lines)) <= room:
            break
    for line in lines:
        show(*line)


def _height(line: Line) -> int:
    """A line with a long path is printed whole, and a terminal wraps it."""
    return max(1, math.ceil(len(line.text) / screen_width())) if sys.stdout.isatty() else 1
