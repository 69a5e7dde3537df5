"""The `faultrank dataset` command: its options, its help and what it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from extractor.levels import Level
from faultrank.commands.options import Issues, Output, reads_a_tree
from faultrank.commands.table_options import DatasetLevel, Faults, LabelledRev, TargetOption, Until
from faultrank.output.files import write_table
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes
from faultrank.output.terminal_table import print_table

if TYPE_CHECKING:
    import pandas as pd


_ROWS_SHOWN = 15


@reads_a_tree
def dataset(
    path: Annotated[Path, Argument(metavar="PATH", help="A git repository, or a folder in one.")] = Path(),
    rev: LabelledRev = None,
    until: Until = None,
    level: DatasetLevel = None,
    faults: Faults = None,
    issues: Issues = None,
    target: TargetOption = "any",
    output: Output = None,
    **options: Any,
) -> None:
    """Measure a revision, and count the faults fixed since.

    \b
    Examples:
      faultrank dataset . -o dataset.csv
      faultrank dataset . --rev v1.0 --until v2.0 --level class -o v1.csv
    """
    from faultrank.api.dataset import dataset as job

    level = level or "file"
    table = job(
        path,
        rev=rev,
        until=until,
        level=level,
        faults=faults,
        issues=issues,
        target=target,
        progress=show_progress,
        **options,
    )
    if output:
        write_table(table, output)
    else:
        _print_faultiest(table, level)
    print_notes(table)


def _print_faultiest(table: "pd.DataFrame", level: Level) -> None:
    from predictor.tables.table import PLURAL

    columns = [*(["class"] if level == "method" else []), level, "faults", "SLOC", "Commits", "Fixes"]
    first = table.sort_values("faults", ascending=False, kind="stable").head(_ROWS_SHOWN)
    mean = ", as means over a module's files" if level == "module" else ""
    print_table(
        first.filter(columns),
        title=f"The {len(first)} of {len(table):,} {PLURAL[level]} with the most faults",
        caption="The faults column counts faults fixed after the measured revision; "
        f"Commits and Fixes count what came before it{mean}. "
        f"-o dataset.csv writes every row, with all {len(table.columns)} columns.",
    )
