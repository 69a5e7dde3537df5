"""Options of the commands that learn from known faults."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

TableArgument = Annotated[
    Path, Argument(metavar="TABLE", help="Metrics, from faultrank or another tool: CSV, xlsx or ARFF.")
]
Faults = Annotated[
    Path | None,
    Option(metavar="FILE", help="Known faults: the output of `faultrank faults`, or names with their counts."),
]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The table's column of faults, if its name is unusual.")]
Size = Annotated[str | None, Option(metavar="COLUMN", help="The table's column of size, if its name is unusual.")]
TargetOption = Annotated[Literal["any", "mandelbug"], Option(help="Which faults count.")]
