"""The `faultrank faults` command: its options, its help and what it prints."""

from pathlib import Path
from typing import Annotated, Any, Literal, cast

from typer import Argument, Option

from faultrank.commands.options import Issues, Output, Restore, reads_a_tree
from faultrank.commands.output_checks import OutputFormats
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes
from faultrank.output.terminal_table import print_table

_ROWS_SHOWN = 25


@OutputFormats(merges=True)
@reads_a_tree
def faults(
    path: Annotated[Path, Argument(metavar="PATH", help="A git repository, or a folder in one.")] = Path(),
    issues: Issues = None,
    since: Annotated[
        str | None, Option(metavar="REV|DATE", help="Only fixes after this revision, or from this day (YYYY-MM-DD).")
    ] = None,
    until: Annotated[str | None, Option(metavar="REV|DATE", help="Only fixes up to this revision or day.")] = None,
    level: Annotated[
        Literal["file", "class", "method"],
        Option(help="The level class or method also lists the classes or methods that each fix changed."),
    ] = "file",
    output: Output = None,
    restore: Restore = False,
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
    from faultrank.api.faults import find_faults
    from faultrank.api.options import TreeOptions
    from faultrank.fault_lists.gaps import listed_days
    from faultrank.fault_lists.rows import columns_at
    from faultrank.fault_lists.update import write_list

    days = listed_days(output, columns_at(level)) if output else []
    found = find_faults(
        path, issues, since, until, level, cast(TreeOptions, options | {"progress": show_progress}), days
    )
    table = found.table()
    if output:
        table.attrs["notes"] = [*found.notes, *write_list(found, output, restore)]
    elif len(table):
        shown = table.head(_ROWS_SHOWN)
        print_table(
            shown[["id", "date", "type", level, "summary"]],
            title=f"The latest {len(shown)} of {len(table):,} rows",
            caption="-o faults.csv writes every row, with its evidence, for you to correct.",
        )
    print_notes(table)
