"""The `faultrank validate` command: its options, its help and what it prints."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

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
from faultrank.output.terminal import print_notes, print_summary, show
from faultrank.output.terminal_table import print_table

if TYPE_CHECKING:
    from predictor.validation.study import Validation

_METRICS_SHOWN = 15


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
        float | None,
        Option(min=0, max=1, metavar="SHARE", help="Report accuracy as if this share of rows were faulty."),
    ] = None,
    output: Output = None,
    report: Report = None,
    **options: Any,
) -> None:
    """Find which metrics predict faults better than size alone.

    \b
    Examples:
      faultrank validate .
      faultrank validate metrics.csv --faults faults.csv
      faultrank validate metrics.csv --faults faults.csv --report tests.html
      faultrank validate ant-1.7.csv --label bug --size loc -o validation.csv
    """
    from faultrank.api.validate import validation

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
        progress=show_progress,
        **options,
    )
    if report:
        from faultrank.report.validate import validate_page

        show_progress("Drawing the report")
        data = replace(result.data, notes=without_folders(result.data.notes, table, faults, *issues or ()))
        write_text(validate_page(replace(result, data=data)), report)
    if output:
        write_table(result.frame(), output)
        print_notes(result.frame())
    else:
        print_headline(result.conclusion)
        _print_model(result)
        _print_metrics(result)
        show()
        print_summary(result.notes)


def _print_model(result: "Validation") -> None:
    from predictor.evaluation.significance import p_text

    trials, fit, best = result.accuracy_table(), result.fit, result.best
    shown = trials[["model"]].assign(
        **{"ROC area": trials["AUC"].map("{:.3f}".format), "cutoff": trials["cutoff"].map("{:.2g}".format)},
        found=trials["sensitivity"].map("{:.0%}".format),
        passed=trials["specificity"].map("{:.0%}".format),
        accuracy=trials["accuracy"].map("{:.0%}".format),
        kept=trials["kept"].map({True: "yes", False: "no"}),
    )
    print_table(
        shown,
        title=f"Each model's predictions ({result.method})",
        caption="Size alone needs no cross-validation. A solid metric is kept if it adds ROC area, where "
        "chance is 0.5. found: the faulty rows at or above the cutoff (sensitivity). passed: the clean rows below it "
        "(specificity). "
        f"accuracy: if {best.prevalence:.0%} of rows are faulty.",
    )
    show()
    terms = result.coefficients
    refitted = " refitted: without the influential rows." * bool(terms["coefficient_without_influential"].any())
    shown = terms[["term", "coefficient"]].assign(
        **{"std error": terms["std_error"], "p": terms["p_one_sided"].map(p_text), "odds": terms["delta_psi"]},
        refitted=terms["coefficient_without_influential"],
    )
    print_table(
        shown.dropna(axis="columns", how="all"),
        title="The model",
        caption=f"{result.formula}. G {fit.g:.2f} (p {p_text(fit.g_p)}), corrected R² {fit.r2:.3f}, condition number "
        f"{fit.condition_number:.1f}. odds: the odds ratio of a fault for one standard deviation more. "
        f"p: one-sided, for a rise in risk.{refitted}",
    )


def _print_metrics(result: "Validation") -> None:
    from predictor.evaluation.significance import p_text

    tested = result.tested
    first = tested.head(_METRICS_SHOWN)
    shown = first[["metric"]].assign(
        odds=first["delta_psi"].map("{:.2f}".format),
        p=first["p_one_sided"].map(p_text),
        **{"weakest p": first["p_weakest"].map(p_text), "adjusted": first["p_weakest_adjusted"].map(p_text)},
        evidence=first["evidence"].replace("", "none"),
    )
    show()
    print_table(
        shown,
        title=f"With {result.data.size} held constant, {len(result.solid)} of {len(tested)} metrics are solid "
        f"and {len(result.fragile)} fragile",
        caption=f"{f'These are the first {len(first)}. ' if len(first) < len(tested) else ''}weakest p: the largest of "
        "p, p with log size added, and p without the influential rows. adjusted: weakest p, corrected for the "
        "number of metrics; under 0.05 is solid. -o writes them all, and --report adds their correlations and "
        "deviance.",
    )
