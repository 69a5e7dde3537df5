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
            metavar="[METRIC|RULE]",
            help="A metric's name or its label in reasons, or a rule's name. Leave it out to list all.",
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
    """Define a metric or a rule, or list what is behind a value.

    \b
    Examples:
      faultrank explain
      faultrank explain CBO
      faultrank explain "recent activity"
      faultrank explain fixed-before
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
        _print_rules()
    elif "page" in table.attrs:
        _print_page(table.attrs["page"])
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


def _print_rules() -> None:
    import pandas as pd

    from faultrank.rules.catalogue import catalogue

    rules = sorted(catalogue().values(), key=lambda rule: rule.command)
    rows = [{"rule": rule.name, "command": rule.command, "title": rule.title} for rule in rules]
    print_table(pd.DataFrame(rows), title="Rules")


def _print_page(page: str) -> None:
    """Prints Markdown with its prose fitted to the screen and its code indented."""
    for position, part in enumerate(page.split("```")):
        if position % 2:
            for line in part.splitlines()[1:]:  # the first line names the language
                show(f"    {line}")
            show()
            continue
        for paragraph in filter(str.strip, part.split("\n\n")):
            for line in wrapped(paragraph.removeprefix("# ").strip()):
                show(line, "bold" if paragraph.startswith("# ") else "")
            show()
