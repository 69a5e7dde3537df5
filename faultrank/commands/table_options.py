"""Options of the commands that learn from known faults."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from extractor.levels import Level

TableArgument = Annotated[
    Path,
    Argument(metavar="PATH", help="A git repository, or any tool's table of metrics: CSV, xlsx or ARFF."),
]
LabelledRev = Annotated[
    str | None,
    Option("--rev", metavar="REV", help="Measure this commit: by default, the one that `rank` learns from."),
]
Until = Annotated[str | None, Option(metavar="REV|DATE", help="Count the fixes up to this commit or day.")]
DatasetLevel = Annotated[
    Level | None,
    Option(help="What each row of a repository's dataset describes: by default, a file."),
]
Faults = Annotated[
    Path | None,
    Option(metavar="FILE", help="Known faults: the output of `faultrank faults`, or names with their counts."),
]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The table's column of faults, if its name is unusual.")]
Size = Annotated[str | None, Option(metavar="COLUMN", help="The table's column of size, if its name is unusual.")]
TargetOption = Annotated[Literal["any", "mandelbug"], Option(help="Which faults to predict: all, or only Mandelbugs.")]
