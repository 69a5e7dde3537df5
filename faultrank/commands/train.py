"""`faultrank train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from faultrank.commands.guard import Writes
from faultrank.commands.table_options import Faults, Label, Size, TargetOption
from faultrank.output.columns import print_table
from faultrank.output.terminal import print_notes

_METRICS_SHOWN = 10


@Writes([".json"])
def train(
    tables: Annotated[list[Path], Argument(metavar="TABLE...", help="Metrics, such as a table for each release.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model file to write: NAME.json.")],
    algorithm: Annotated[str, Option(metavar="NAME", help="One of those above.")] = "poisson",
    faults: Faults = None,
    label: Label = None,
    size: Size = None,
    target: TargetOption = "any",
) -> None:
    """Fit a model to known faults, for `rank --model`.

    \b
    Algorithms:
      how many faults: poisson, linear-regression, regression-tree, svr,
        regression-forest
      faulty or not: logistic, decision-tree, svm, bayes-net, naive-bayes,
        random-forest
      validated: the model that `validate` arrives at
      size: size alone

    \b
    Examples:
      faultrank train metrics.csv --faults faults.csv -o model.json
      faultrank train v1.csv v2.csv --algorithm random-forest -o model.json
    """
    from faultrank.api.train import train as job

    table = job(*tables, output=output, algorithm=algorithm, faults=faults, label=label, size=size, target=target)
    shown = table.head(_METRICS_SHOWN)
    print_table(shown, title=f"The {len(shown)} weightiest of {len(table):,} metrics")
    print_notes(table)
