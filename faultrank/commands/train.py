"""The `faultrank train` command: its options, its help and what it prints."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from faultrank.commands.options import Issues, reads_a_tree
from faultrank.commands.output_checks import OutputFormats
from faultrank.commands.table_options import DatasetLevel, Faults, Label, LabelledRev, Size, TargetOption, Until
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes
from faultrank.output.terminal_table import print_table

_METRICS_SHOWN = 10


@OutputFormats([".json"])
@reads_a_tree
def train(
    tables: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Git repositories, or tables of metrics, such as one for each release."),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model file to write: NAME.json.")],
    algorithm: Annotated[str, Option(metavar="NAME", help="One of the algorithms listed above.")] = "poisson",
    rev: LabelledRev = None,
    until: Until = None,
    level: DatasetLevel = None,
    faults: Faults = None,
    issues: Issues = None,
    label: Label = None,
    size: Size = None,
    target: TargetOption = "any",
    **options: Any,
) -> None:
    """Fit a model to known faults, for `rank --model`.

    \b
    Algorithms:
      how many faults: poisson, linear-regression, regression-tree, svr,
        regression-forest
      faulty or not: logistic, decision-tree, svm, bayes-net, naive-bayes,
        random-forest
      validated: the model that `faultrank validate` selects
      size: size alone

    \b
    Examples:
      faultrank train . -o model.json
      faultrank train metrics.csv --faults faults.csv -o model.json
      faultrank train v1.csv v2.csv --algorithm random-forest -o model.json
    """
    from faultrank.api.train import train as job

    table = job(
        *tables,
        output=output,
        algorithm=algorithm,
        rev=rev,
        until=until,
        level=level,
        faults=faults,
        issues=issues,
        label=label,
        size=size,
        target=target,
        progress=show_progress,
        **options,
    )
    shown = table.head(_METRICS_SHOWN)
    print_table(shown, title=f"The {len(shown)} most important of {len(table):,} metrics")
    print_notes(table)
