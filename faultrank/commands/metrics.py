"""The `faultrank metrics` command: its options, its help and what it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from extractor.levels import Level
from faultrank.commands.options import Output, reads_a_tree
from faultrank.output.files import columns_as_csv, wants_csv, write_csv, write_table
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes, print_summary
from faultrank.output.terminal_table import print_table

if TYPE_CHECKING:
    import pandas as pd


# What fits a terminal: the level's name column, then its best-known metrics.
_SHOWN = {
    "class": ["class", "SLOC", "WMC", "DIT", "NOC", "CBO", "RFC", "LCOM"],
    "method": ["class", "method", "Cyclomatic", "Cognitive", "SLOC"],
    "file": ["file", "SLOC", "WMC", "MaxCyclomatic", "CBO"],
    "module": ["module", "SLOC", "Files", "Classes", "WMC", "CBO"],
}
_TOTALS = ("SLOC", "Files", "Classes")
_ROWS_SHOWN = 25


@reads_a_tree
def metrics(
    path: Annotated[Path, Argument(metavar="PATH", help="A source tree.")] = Path(),
    level: Annotated[Level, Option(help="What each row describes.")] = "class",
    aggregate: Annotated[
        Literal["mean", "sum", "max"], Option(help="How to combine class values into a module's.")
    ] = "mean",
    history: Annotated[bool, Option("--history", help="Add commits, churn, authors and fixes, from git.")] = False,
    output: Output = None,
    **options: Any,
) -> None:
    """Measure each class, method, file or module of a tree.

    \b
    Examples:
      faultrank metrics . -o metrics.csv
      faultrank metrics src --level file --rev v2.1 -o -
    """
    if output and wants_csv(output) and level != "module" and not history:
        _write_without_pandas(path, level, output, options)
        return
    from faultrank.api.metrics import metrics as job

    table = job(path, level=level, aggregate=aggregate, history=history, progress=show_progress, **options)
    if output:
        write_table(table, output)
    else:
        _print_first_rows(table, level, aggregate, history)
    print_notes(table)


def _write_without_pandas(
    path: Path, level: Literal["class", "method", "file"], output: Path, options: dict[str, Any]
) -> None:
    from faultrank.api.columns import metric_columns

    columns, notes = metric_columns(path, level, progress=show_progress, **options)
    show_progress("Writing")
    write_csv(columns_as_csv(columns.by_name(), columns.numbers), output)
    print_summary(notes)


def _print_first_rows(table: "pd.DataFrame", level: Level, aggregate: str, history: bool) -> None:
    from predictor.tables.table import PLURAL

    columns = [*_SHOWN[level][:3], "Commits", "Authors", "Fixes"] if history else _SHOWN[level]
    named = table.loc[table[level].fillna("") != "", columns]  # a file that was not measured is in the summary
    order, most = ("Cyclomatic", "most complex") if level == "method" else ("SLOC", "largest")
    first = named.sort_values(order, ascending=False, kind="stable").head(_ROWS_SHOWN)
    count = f"{len(named):,} {level if len(named) == 1 else PLURAL[level]}"
    title = f"The {len(first)} {most} of {count}" if len(first) < len(named) else count
    caption = f"-o metrics.csv writes every row, with all {len(table.columns)} columns."
    if level == "module":
        *others, last = (name for name in columns[1:] if name not in _TOTALS)
        over = "files" if history else "classes"
        caption = f"{', '.join(others)} and {last} are the {aggregate} over a module's {over}. {caption}"
    print_table(first, title=title, caption=caption)
