"""Prints safely to the terminal. Results go to standard output, and the summary goes to standard error."""

import math
import os
import re
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Literal, NamedTuple, TextIO

from faultrank.output.progress import clear_progress

if TYPE_CHECKING:
    import pandas as pd

Style = Literal["", "bold", "dim"]

# Control characters, those that reorder text, and the stand-ins for bytes of a file name that is not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STYLE_CODES = {"bold": 1, "dim": 2}


class Line(NamedTuple):
    """A line of a result, ready to print."""

    text: str = ""
    style: Style = ""


def printable(text: str) -> str:
    """Escapes the characters in users' text that could move the cursor, reorder text or start an escape sequence."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_controls(text: str) -> str:
    """Escapes control characters, except tabs and line feeds, which data may need."""
    return _CONTROL.sub(lambda match: printable(match[0]), text)


def cell_text(value: object) -> str:
    """Formats a value for a table: a float with about three digits, and a missing value as ""."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.0f}" if abs(value) >= 999.5 else f"{value:.3g}"
    return "" if value is None or str(value) == "<NA>" else printable(str(value))


def screen_width() -> int:
    """Returns the width to wrap at: $COLUMNS, or the terminal's width, or 80 in a pipe."""
    return shutil.get_terminal_size().columns


def wrapped(text: str, indent: str = "", first_indent: str | None = None) -> list[str]:
    """Splits text into lines that fit the screen. It breaks only at spaces, so that a name can be copied."""
    return textwrap.wrap(
        text,
        screen_width(),
        initial_indent=indent if first_indent is None else first_indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def styled_lines(text: str, style: Style = "", indent: str = "", first_indent: str | None = None) -> list[Line]:
    """Returns the lines that `wrapped` makes of a text, all in one style."""
    return [Line(each, style) for each in wrapped(text, indent, first_indent)]


def show(line: str = "", style: Style = "") -> None:
    """Prints a line of the result to standard output, with control characters escaped. Only a terminal gets `style`."""
    line = printable(line)
    if style and _takes_styles():
        line = f"\x1b[{_STYLE_CODES[style]}m{line}\x1b[0m"
    _write(line, sys.stdout)


def _takes_styles() -> bool:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()  # that console prints the codes
    return True


def say(line: str) -> None:
    """Prints a line of the summary, or an error, to standard error."""
    _write(printable(line), sys.stderr)


def print_sentence(text: str, stream: TextIO) -> None:
    """Prints text wrapped to the screen in a terminal, and on one line in a pipe or a file."""
    for line in wrapped(printable(text), "  ", "") if stream.isatty() else [printable(text)]:
        _write(line, stream)


def print_notes(table: "pd.DataFrame") -> None:
    """Prints the summary in a table's `attrs["notes"]` to standard error."""
    print_summary(table.attrs.get("notes", []))


def print_summary(notes: list[str]) -> None:
    """Prints each note to standard error."""
    for note in notes:
        print_sentence(note, sys.stderr)


def _write(line: str, stream: TextIO) -> None:
    """Prints a line and flushes it, so that the two streams keep their order in one log."""
    clear_progress()
    encoding = stream.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
