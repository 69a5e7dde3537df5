"""What the terminal shows. Tables go to standard output; progress and the summary go to standard error."""

import math
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Control characters, those that reorder text, and the stand-ins for bytes of a file name that is not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_REDRAWS = 0.1


def printable(text: str) -> str:
    """Users' text, unable to move the cursor or start an escape sequence."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(line: str) -> None:
    print(printable(line), file=sys.stderr)


def print_notes(table: "pd.DataFrame") -> None:
    for note in table.attrs.get("notes", []):
        say(note)


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None or str(value) == "<NA>" else printable(str(value))


def print_table(table: "pd.DataFrame", title: str = "", caption: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    numeric = set(table.select_dtypes("number").columns)
    view = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table.columns:
        is_number = name in numeric
        view.add_column(
            Text(cell_text(name)), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold"
        )
    for row in table.itertuples(index=False):
        view.add_row(*(Text(cell_text(value)) for value in row))
    console = Console(highlight=False)
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(view)
    if caption:
        console.print(Text(printable(caption)))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A callback for a job's `progress`. It draws only on a terminal, and leaves nothing behind."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    # No refresh thread: workers are forked while the bar is up, and would inherit the locks that it holds.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Starting", total=None)
        drawn = 0.0

        def advance(stage: str, done: int, total: int) -> None:
            nonlocal drawn
            if done == total or time.monotonic() - drawn > _SECONDS_BETWEEN_REDRAWS:
                bar.update(task, description=stage, completed=done, total=total, refresh=True)
                drawn = time.monotonic()

        yield advance
