"""A ranking in the terminal. A name is never cut or folded, so that it can be copied; its reasons go below it."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from faultrank.output.terminal import cell_text

if TYPE_CHECKING:
    import pandas as pd

_NARROWEST = 30


def print_ranked(rows: "pd.DataFrame", names: Iterable[str], kind: str, title: str) -> None:
    from rich.console import Console
    from rich.text import Text

    numbers = rows[["rank", "score", "SLOC"]].dropna(axis="columns", how="all")
    columns = [[name, *map(cell_text, numbers[name].tolist())] for name in numbers.columns]
    aligned = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    heading, *starts = ("  ".join([*cells, ""]) for cells in zip(*aligned, strict=True))

    console = Console(highlight=False, soft_wrap=True)
    console.print(Text(title, style="bold"))
    console.print(Text(f"{heading}{kind}, and why", style="underline"))
    indent = " " * (len(heading) + 2)
    for start, name, reasons in zip(starts, names, rows["reasons"], strict=True):
        console.print(Text(start + cell_text(name)))
        for line in textwrap.wrap(cell_text(reasons), max(console.width - len(indent), _NARROWEST)):
            console.print(Text(indent + line, style="dim"))
