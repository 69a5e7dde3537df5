"""`faultrank compare`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from faultrank.commands.conclusions import print_conclusion
from faultrank.commands.options import Issues, Output, Report, reads_a_tree
from faultrank.commands.paths import without_folders
from faultrank.commands.table_options import (
    DatasetLevel,
    Faults,
    Label,
    LabelledRev,
    Size,
    TableArgument,
    TargetOption,
    Until,
)
from faultrank.output.columns import print_table
from faultrank.output.files import write_table, write_text
from faultrank.output.terminal import print_notes, progress_bar, show, wrapped

if TYPE_CHECKING:
    from predictor.comparison.study import Comparison

_MEASURES_SHOWN = ["F", "pearson", "top20", "top20_normalized", "AUC", "precision", "recall"]
_KEY = """test: best by {measure}, tied with it, or >size, by Nadeau and Bengio's corrected test.
Wilcoxon, as in the paper: * among the best of its setting, ** of all. It finds winners in noise too."""


@reads_a_tree
def compare(
    table: TableArgument,
    task: Annotated[
        Literal["binary", "three-class", "regression"],
        Option(help="Predict whether a row has faults; none, one or more; or how many."),
    ] = "binary",
    rev: LabelledRev = None,
    until: Until = None,
    level: DatasetLevel = None,
    faults: Faults = None,
    issues: Issues = None,
    label: Label = None,
    size: Size = None,
    target: TargetOption = "any",
    repeats: Annotated[int, Option(min=1, metavar="N", help="Repeats of three-fold cross-validation.")] = 15,
    output: Output = None,
    report: Report = None,
    **options: Any,
) -> None:
    """Cross-validate predictors, and say whether any beats size.

    \b
    Examples:
      faultrank compare .
      faultrank compare metrics.csv --faults faults.csv
      faultrank compare metrics.csv --faults faults.csv --report grid.html
      faultrank compare modules.csv --target mandelbug --task regression
    """
    from faultrank.api.compare import comparison

    with progress_bar() as progress:
        result = comparison(
            table,
            task=task,
            rev=rev,
            until=until,
            level=level,
            faults=faults,
            issues=issues,
            label=label,
            size=size,
            target=target,
            repeats=repeats,
            progress=progress,
            **options,
        )
    if report:
        from faultrank.report.compare import compare_page

        write_text(
            compare_page(replace(result, notes=without_folders(result.notes, table, faults, *issues or ()))), report
        )
    if output:
        write_table(result.frame(), output)
        print_notes(result.frame())
    else:
        _print_grid(result)
        print_conclusion(result.notes, result.conclusion)


def _print_grid(result: "Comparison") -> None:
    rows = result.results
    words = {"best": "best", "tied_with_best": "tied", "beats_size": ">size"}
    shown = rows[["algorithm", *(name for name in _MEASURES_SHOWN if name in rows)]].assign(
        test=[" ".join(word for name, word in words.items() if row[name]) for _, row in rows.iterrows()],
        Wilcoxon=[
            "*" * count for count in rows[["wilcoxon_best_setting", "wilcoxon_best_overall"]].sum(axis="columns")
        ],
    )
    for (metric_set, selection), setting in shown.groupby([rows["metric_set"], rows["selection"]], sort=False):
        title = f"{metric_set} metrics{', selected stepwise' if selection == 'stepwise' else ''}"
        print_table(setting, title="Size alone" if metric_set == "size" else title.capitalize())
        show()
    for line in wrapped(_KEY.format(measure=result.measure)):
        show(line)
