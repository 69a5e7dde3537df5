"""The `faultrank compare` command: its options, its help and what it prints."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from faultrank.commands.conclusions import print_headline
from faultrank.commands.local_paths import without_folders
from faultrank.commands.options import Issues, Output, Report, reads_a_tree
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
from faultrank.output.files import write_table, write_text
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes, print_summary, show, wrapped
from faultrank.output.terminal_table import print_table

if TYPE_CHECKING:
    from predictor.comparison.study import Comparison

_HEADINGS = {
    "AUC": "ROC area",
    "recall_faulty": "found",
    "precision_faulty": "right",
    "F_faulty": "faulty F",
    "F": "weighted F",
    "pearson": "r",
    "top20": "top 20%",
    "top20_normalized": "of ideal",
}
_SHARES = ("recall_faulty", "precision_faulty", "top20", "top20_normalized")
_CLASS_KEY = (
    "found: the share of the faulty rows that it flags. right: the share of those flagged that are faulty. faulty F: "
    "their harmonic mean. weighted F: the measure of Carrozza et al., which also counts clean rows."
)
_REGRESSION_KEY = (
    "r: Pearson's correlation with the number of faults. top 20%: the share of the faults in the first fifth of the "
    "rows. of ideal: that, divided by what a perfect ranking finds."
)
_TEST_KEY = (
    "By Nadeau and Bengio's corrected test, > beats {rival} in ROC area or {measure}, and = is tied with the best "
    "{measure}. By the Wilcoxon test of Carrozza et al., which can find a winner even in noise, * is among the "
    "best in its table and ** is among the best of all."
)


@reads_a_tree
def compare(
    table: TableArgument,
    task: Annotated[
        Literal["binary", "three-class", "regression"],
        Option(help="What to predict: faulty or not; no, one or several faults; or the number of faults."),
    ] = "binary",
    rev: LabelledRev = None,
    until: Until = None,
    level: DatasetLevel = None,
    faults: Faults = None,
    issues: Issues = None,
    label: Label = None,
    size: Size = None,
    target: TargetOption = "any",
    repeats: Annotated[int, Option(min=1, metavar="N", help="How many times to repeat 3-fold cross-validation.")] = 15,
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
        progress=show_progress,
        **options,
    )
    if report:
        from faultrank.report.compare import compare_page

        show_progress("Drawing the report")
        write_text(
            compare_page(replace(result, notes=without_folders(result.notes, table, faults, *issues or ()))), report
        )
    if output:
        write_table(result.frame(), output)
        print_notes(result.frame())
    else:
        print_headline(result.conclusion)
        _print_grid(result)
        show()
        print_summary(result.notes)


def _print_grid(result: "Comparison") -> None:
    import pandas as pd

    def cells(row: Mapping[Any, Any]) -> dict[str, str]:
        measures = (name for name in _HEADINGS if name in row)
        return {_HEADINGS[name]: format(row[name], ".0%" if name in _SHARES else ".3f") for name in measures}

    tables: dict[str, list[dict[str, str]]] = {"Baselines": []}
    (baselines,) = tables.values()
    for row in result.results.to_dict("records"):
        stars = "*" * (row["wilcoxon_best_setting"] + row["wilcoxon_best_overall"])
        marks = ">" * row["beats_size"], "best" if row["best"] else "=" * row["tied_with_best"], stars
        title = f"{row['metric_set'].capitalize()} metrics{', selected stepwise' * (row['selection'] == 'stepwise')}"
        own = baselines if row["metric_set"] == "size" else tables.setdefault(title, [])
        name = "size alone" if own is baselines else row["algorithm"]
        own.append({"predictor": name, **cells(row), "tests": " ".join(filter(None, marks))})
    if result.flag_nothing:
        baselines.append({"predictor": "flag nothing", **cells(result.flag_nothing), "right": "", "tests": ""})
    for title, rows in tables.items():
        if rows:
            print_table(pd.DataFrame(rows), title=title)
            show()
    tests = _TEST_KEY.format(rival="size" if result.data.size else "chance", measure=_HEADINGS[result.measure])
    for line in wrapped(f"{_CLASS_KEY if result.flag_nothing else _REGRESSION_KEY} {tests}"):
        show(line)
