"""The `faultrank classify` command: its options, its help and what it prints."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from faultrank.commands.options import Output, Restore
from faultrank.commands.output_checks import OutputFormats
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes
from faultrank.output.terminal_table import print_table

_ROWS_SHOWN = 40


@OutputFormats(merges=True)
def classify(
    export: Annotated[
        list[Path],
        Argument(metavar="EXPORT...", help="A tracker's CSV, xlsx or JSON. Several files are read as one."),
    ],
    output: Output = None,
    restore: Restore = False,
) -> None:
    """Suggest a fault type for each report in a tracker's export.

    \b
      NOC  not a bug
      BOH  Bohrbug: the same input always fails
      NAM  Mandelbug: depends on timing, ordering or the environment
      ARB  aging-related Mandelbug, such as a leak
      UNK  too little to tell

    Correct the types in the -o file. A rerun keeps your edits, and --issues reads them.

    \b
    Examples:
      faultrank classify jira.csv -o types.csv
      faultrank faults . --issues jira.csv --issues types.csv
    """
    from faultrank.api.classify import classify_reports
    from faultrank.fault_lists.update import write_list
    from predictor.trackers.row_checksums import without_checksum

    show_progress("Reading the reports")
    found = classify_reports(export)
    table = found.table()
    if output:
        table.attrs["notes"] = [*found.notes, *write_list(found, output, restore)]
    else:
        shown = table.head(_ROWS_SHOWN)
        print_table(
            shown.assign(evidence=shown["evidence"].map(without_checksum)),
            title=f"The first {len(shown)} of {len(table):,} reports" if len(shown) < len(table) else "",
            caption="-o types.csv writes every row, for you to correct.",
        )
    print_notes(table)
