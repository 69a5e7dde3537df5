"""The `faultrank explain` command: its options, its help and what it prints."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from faultrank.commands.options import Output, reads_a_tree
from faultrank.output.files import write_table
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes, show, wrapped
from faultrank.output.terminal_table import print_table


@reads_a_tree
def explain(
    metric: Annotated[
        str | None,
        Argument(
            metavar="[METRIC]", help="A metric's name, or its label in a ranking's reasons. Leave it out to list all."
        ),
    ] = None,
    path: Annotated[Path | None, Argument(metavar="[PATH]", help="The tree that holds the code.")] = None,
    class_name: Annotated[
        str | None, Option("--class", metavar="NAME", help="List what makes up this class's value.")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="NAME|FILE:LINE", help="List what makes up this method's value.")
    ] = None,
    file: Annotated[str | None, Option(metavar="NAME", help="List the commits behind this file's value.")] = None,
    output: Output = None,
    **options: Any,
) -> None:
    """Define a metric, or list the lines or commits behind a value.

    \b
    Examples:
      faultrank explain
      faultrank explain CBO
      faultrank explain "recent activity"
      faultrank explain CBO . --class Leader
      faultrank explain RecentFixes . --method Leader.lead
    """
    from faultrank.api.explain import explain as job
    from faultrank.commit_names import short_id

    table = job(metric, path, class_name=class_name, method=method, file=file, progress=show_progress, **options)
    if output:
        write_table(table, output)
    elif metric is None:
        for family, rows in table.groupby("family", sort=False):
            print_table(rows[["metric", "label"]], title=str(family))
            show()
    elif "commit" in table:
        print_table(table.assign(commit=table["commit"].map(short_id)), title=table.attrs["title"])
    elif "value" not in table.attrs:
        for name, text in table.iloc[0].items():
            for part in wrapped(text, " " * 12, f"{name:12}"):
                show(part)
    else:
        show(table.attrs["title"], "bold")
        # Editors and terminals turn `path:line:` into a link.
        for place, line, what in table.itertuples(index=False):
            show(f"{place}:{line}: {what}")
    print_notes(table)
