"""The command line that all evidence pages share: it checks the inputs, and prints each table as Markdown."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from tools.workspace import Input, Workspace, open_workspace, workspace_parser


class Section(NamedTuple):
    """One table of an evidence page: what it needs, and the function that measures it and returns its text."""

    inputs: Sequence[Input]
    measure: Callable[[Workspace], str]


def print_page(description: str | None, sections: Mapping[str, Section]) -> None:
    """Prints the tables that the command line asks for. It first names missing inputs, and then exits with code 1."""
    parser = workspace_parser(description)
    parser.add_argument("--tables", nargs="+", choices=list(sections), help="print only these tables")
    arguments = parser.parse_args()
    asked_for = {name: sections[name] for name in arguments.tables or sections}
    workspace = open_workspace(arguments, [each for section in asked_for.values() for each in section.inputs])
    chosen = {
        name: section
        for name, section in asked_for.items()
        if not workspace.only or any(each.project in workspace.only for each in section.inputs)
    }
    missing = {name: problems for name, section in chosen.items() if (problems := workspace.missing(section.inputs))}
    for name, problems in missing.items():
        print(f"The table `{name}` is left out:", *problems, sep="\n  ", file=sys.stderr)
    if workspace.only:
        print(f"These figures are from {', '.join(sorted(workspace.only))} only.\n")
    for name, section in chosen.items():
        if name not in missing:
            print(f"## {name}\n\n{section.measure(workspace)}\n", flush=True)
    sys.exit(1 if missing else 0)


def markdown_table(table: pd.DataFrame, labels: int = 1) -> str:
    """Returns a table as Markdown. The first `labels` columns are aligned left, and fractions get three places."""

    def row(cells: Sequence[object]) -> str:
        return "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"

    rule = "|" + "---|" * labels + "--:|" * (len(table.columns) - labels)
    return "\n".join([row(list(table.columns)), rule, *map(row, table.itertuples(index=False))])
