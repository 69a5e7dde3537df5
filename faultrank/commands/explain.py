"""`faultrank explain`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from faultrank.commands.options import Output, reads_a_tree
from faultrank.output.columns import print_table
from faultrank.output.files import write_table
from faultrank.output.terminal import print_notes, progress_bar, show, wrapped


@reads_a_tree
def explain(
    metric: Annotated[
        str | None, Argument(metavar="[METRIC]", help="Its name, or its words in a reason. Leave it out to list all.")
    ] = None,
    path: Annotated[Path | None, Argument(metavar="[PATH]", help="The tree that holds the class.")] = None,
    class_name: Annotated[
        str | None, Option("--class", metavar="NAME", help="List what makes up this class's value.")
    ] = None,
    output: Output = None,
    **options: Any,
) -> None:
    """Define a metric, or list the lines that make up a class's value.

    \b
    Examples:
      faultrank explain
      faultrank explain CBO
      faultrank explain "recent activity"
      faultrank explain CBO . --class Leader
    """
    from faultrank.api.explain import explain as job

    with progress_bar() as progress:
        table = job(metric, path, class_name=class_name, progress=progress, **options)
    if output:
        write_table(table, output)
    elif metric is None:
        for family, rows in table.groupby("family", sort=False):
            print_table(rows[["metric", "label"]], title=str(family))
            show()
    elif class_name is None:
        for name, text in table.iloc[0].items():
            for part in wrapped(text, " " * 12, f"{name:12}"):
                show(part)
    else:
        show(table.attrs["title"], "bold")
        # A line each, as compilers print them, so that editors and terminals make links of them.
        for file, line, what in table.itertuples(index=False):
            show(f"{file}:{line}: {what}")
    print_notes(table)
