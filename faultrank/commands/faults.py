"""`faultrank faults`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from faultrank.commands.guard import Writes
from faultrank.commands.options import Issues, Output, reads_a_tree
from faultrank.errors import InputError
from faultrank.output.columns import print_table
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes

_ROWS_SHOWN = 25


@Writes(merges=True)
@reads_a_tree
def faults(
    path: Annotated[Path, Argument(metavar="PATH", help="A git repository, or a folder in one.")] = Path(),
    issues: Issues = None,
    since: Annotated[
        str | None, Option(metavar="REV|DATE", help="Only fixes after this revision, or from this day (YYYY-MM-DD).")
    ] = None,
    until: Annotated[str | None, Option(metavar="REV|DATE", help="Only fixes up to this revision or day.")] = None,
    level: Annotated[
        Literal["file", "class", "method"], Option(help="class or method adds those whose lines each fix changed.")
    ] = "file",
    output: Output = None,
    **options: Any,
) -> None:
    """List the commits that fixed faults, with their files.

    Types are suggestions. Correct the list by hand and pass it back as --faults; a rerun keeps your edits.

    \b
    Examples:
      faultrank faults . -o faults.csv
      faultrank faults . --issues jira.csv -o faults.csv
      faultrank faults . --since v2.0 --until v2.1 -o faults.csv
    """
    from faultrank.api.faults import faults as job
    from faultrank.output.corrections import reviewed_beyond, write_around_corrections

    find = partial(job, path, issues=issues, level=level, progress=show_progress, **options)
    table = find(since=since, until=until)
    if output and (since or until or "rev" in options):
        first, last = reviewed_beyond(table, output, path)
        if last and "rev" in options:
            raise InputError(f"{output} has reviewed rows from after --rev: drop it, or give -o another name")
        if (since and first) or (until and last):
            table = find(since=since and (first or since), until=until and (last or until))
            table.attrs["notes"].append(f"{output} has reviewed rows outside this range, so it keeps its own.")
    if output:
        write_around_corrections(table, output, path)
    elif len(table):
        shown = table.head(_ROWS_SHOWN)
        print_table(
            shown[["id", "date", "type", level, "summary"]],
            title=f"The latest {len(shown)} of {len(table):,} rows",
            caption="-o faults.csv writes every row, with its evidence, for you to correct.",
        )
    print_notes(table)
