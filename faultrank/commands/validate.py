"""`faultrank validate`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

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
from faultrank.output.terminal import print_notes, progress_bar, show

if TYPE_CHECKING:
    from predictor.validation.study import Validation

# Short headings, so that the paper's tables fit a terminal.
_HEADINGS = {"condition_number": "cond", "coefficient": "coef", "std_error": "s.e.", "p_one_sided": "p"}
_CORRELATIONS_SHOWN = 10


@reads_a_tree
def validate(
    table: TableArgument,
    rev: LabelledRev = None,
    until: Until = None,
    level: DatasetLevel = None,
    faults: Faults = None,
    issues: Issues = None,
    label: Label = None,
    size: Size = None,
    target: TargetOption = "any",
    prevalence: Annotated[
        float | None, Option(min=0, max=1, metavar="SHARE", help="State accuracy for this share of faulty rows.")
    ] = None,
    output: Output = None,
    report: Report = None,
    **options: Any,
) -> None:
    """Find which metrics predict faults beyond size.

    \b
    Examples:
      faultrank validate .
      faultrank validate metrics.csv --faults faults.csv
      faultrank validate metrics.csv --faults faults.csv --report tests.html
      faultrank validate ant-1.7.csv --label bug --size loc -o validation.csv
    """
    from faultrank.api.validate import validation

    with progress_bar() as progress:
        result = validation(
            table,
            rev=rev,
            until=until,
            level=level,
            faults=faults,
            issues=issues,
            label=label,
            size=size,
            target=target,
            prevalence=prevalence,
            progress=progress,
            **options,
        )
    if report:
        from faultrank.report.validate import validate_page

        data = replace(result.data, notes=without_folders(result.data.notes, table, faults, *issues or ()))
        write_text(validate_page(replace(result, data=data)), report)
    if output:
        write_table(result.frame(), output)
        print_notes(result.frame())
    else:
        _print_metrics(result)
        _print_model(result)
        print_conclusion(result.notes, result.conclusion)


def _print_metrics(result: "Validation") -> None:
    rows = result.metrics
    print_table(rows[["metric", "mean", "median", "std", "IQR", "nonzero"]], title="The metrics")
    tested = rows.dropna(subset="G").sort_values(["validated", "delta_psi"], ascending=False, kind="stable")
    shown = tested[["metric", "G", "R2", "condition_number", "coefficient", "p_one_sided", "delta_psi"]]
    show()
    print_table(
        shown.rename(columns=_HEADINGS).assign(valid=tested["validated"].map({True: "yes", False: ""})),
        title=f"Each metric beside {result.nested[0].name}",
        caption="delta_psi: the change in odds per standard deviation. -o writes every column.",
    )


def _print_model(result: "Validation") -> None:
    import pandas as pd

    pairs = result.correlations
    if len(pairs):
        strongest = pairs.sort_values("rho", key=abs, ascending=False, kind="stable").head(_CORRELATIONS_SHOWN)
        show()
        print_table(strongest, title=f"Spearman correlations: the {len(strongest)} strongest of {len(pairs):,}")
    if result.deviance:
        steps = pd.DataFrame(result.deviance).drop(columns="added_to")
        show()
        print_table(
            steps.replace({"kept": {True: "yes", False: ""}}), title="Analysis of deviance, adding each in turn"
        )
    fit, best = result.fit, result.best
    show()
    print_table(
        result.coefficients.dropna(axis="columns", how="all").rename(
            columns=_HEADINGS | {"coefficient_without_influential": "coef without influential"}
        ),
        title="The model",
        caption=f"G {fit.g:.2f} (p {fit.g_p:.2g}), corrected R² {fit.r2:.3f}, condition {fit.condition_number:.1f}.",
    )
    show()
    print_table(
        result.accuracy_table().assign(model=[best.metrics[0], *(f"+ {name}" for name in best.metrics[1:])]),
        title=f"Prediction, {best.method}",
        caption=f"Accuracy is for a prevalence of {best.prevalence:.0%}.",
    )
