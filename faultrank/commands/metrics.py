"""`faultrank metrics`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from faultrank.commands.options import Output, reads_a_tree
from faultrank.output.columns import print_table
from faultrank.output.files import check_destination, write_table
from faultrank.output.terminal import print_notes, progress_bar

# What fits a terminal: the level's name column, then its best-known metrics. The first of them orders the rows.
_SHOWN = {
    "class": ["class", "SLOC", "WMC", "DIT", "NOC", "CBO", "RFC", "LCOM"],
    "method": ["class", "method", "Cyclomatic", "Cognitive", "SLOC"],
    "file": ["file", "SLOC", "WMC", "MaxCyclomatic", "CBO"],
    "module": ["module", "SLOC", "Files", "Classes", "WMC", "CBO"],
}
_ROWS_SHOWN = 25


@reads_a_tree
def metrics(
    path: Annotated[Path, Argument(metavar="PATH", help="A source tree.")] = Path(),
    level: Annotated[Literal["class", "method", "file", "module"], Option(help="What gets a row.")] = "class",
    aggregate: Annotated[Literal["mean", "sum", "max"], Option(help="How a module's values are made.")] = "mean",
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
    from faultrank.jobs.metrics import metrics as job

    check_destination(output)
    with progress_bar() as progress:
        table = job(path, level=level, aggregate=aggregate, history=history, progress=progress, **options)
    if output:
        write_table(table, output)
    else:
        shown = table[[*_SHOWN[level][:3], "Commits", "Authors", "Fixes"] if history else _SHOWN[level]]
        order = shown.select_dtypes("number").columns[0]
        largest = shown.sort_values(order, ascending=False, kind="stable").head(_ROWS_SHOWN)
        print_table(
            largest,
            title=f"The first {len(largest)} of {len(table):,} rows by {order}",
            caption=f"-o metrics.csv writes every row, with all {len(table.columns)} columns.",
        )
    print_notes(table)
