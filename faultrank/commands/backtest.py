"""The `faultrank backtest` command: its options, its help and what it prints."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from extractor.levels import Level
from faultrank.commands.local_paths import without_folders
from faultrank.commands.options import Issues, Output, Report, reads_a_tree
from faultrank.commands.table_options import TargetOption
from faultrank.output.files import write_table, write_text
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_notes, print_sentence, print_summary, show
from faultrank.output.terminal_table import print_table

if TYPE_CHECKING:
    from predictor.evaluation.backtest import Backtest
    from predictor.evaluation.effort_aware import PlanBacktest


@reads_a_tree
def backtest(
    path: Annotated[Path, Argument(metavar="PATH", help="A git repository, or a folder in one.")] = Path(),
    level: Annotated[Level, Option(help="What to rank.")] = "file",
    faults: Annotated[
        Path | None,
        Option(metavar="FILE", help="A reviewed list from `faultrank faults`, to use in place of commit messages."),
    ] = None,
    issues: Issues = None,
    target: TargetOption = "any",
    dates: Annotated[int, Option(min=1, metavar="N", help="How many earlier dates to go back to.")] = 4,
    output: Output = None,
    report: Report = None,
    **options: Any,
) -> None:
    """Test the ranking on this repository's own past.

    At each earlier date it ranks with what was known then, and scores the ranking against the fixes that followed. The
    baselines are size, hotspots and earlier fixes. It also scores the plan, by the faults found for each line read.

    \b
    Examples:
      faultrank backtest .
      faultrank backtest . --report backtest.html
      faultrank backtest . --target mandelbug --issues jira.csv
      faultrank backtest . --dates 8 -o backtest.csv
    """
    from faultrank.api.backtest import run_backtest

    inputs = [path, faults, *(issues or ()), options.get("compile_commands")]
    result = run_backtest(
        path, level=level, faults=faults, issues=issues, target=target, dates=dates, progress=show_progress, **options
    )
    table = result.frame()
    if report:
        from faultrank.report.backtest import backtest_page

        show_progress("Drawing the report")
        write_text(backtest_page(replace(result, notes=without_folders(result.notes, *inputs))), report)
    if output:
        write_table(table, output)
        print_notes(table)
    else:
        print_summary(result.notes)
        show()
        for verdict in result.verdicts[::-1]:
            print_sentence(verdict, sys.stdout)
        if result.plan:
            show()
            _print_plan(result.plan)
        show()
        _print_means(result)
        show()
        _print_dates(result)


def _print_plan(plan: "PlanBacktest") -> None:
    import pandas as pd

    from predictor.evaluation.effort_aware import FIFTH, PLAN, TWENTIETH

    if plan.faults:
        orders = [PLAN, *plan.baselines]
        shares = {
            f"in {effort:.0%} of the lines": [
                *(f"{plan.share(each, effort):.0%}" for each in orders),
                f"{effort:.0%}",
            ]
            for effort in (TWENTIETH, FIFTH)
        }
        print_table(
            pd.DataFrame({"order of methods": [*orders, "chance"], **shares}),
            title="Later faults found by reading",
            caption="hotspots: ordered by the file's commits times its lines. size: the largest method first.",
        )


def _print_dates(result: "Backtest") -> None:
    from predictor.evaluation.backtest import ALL_DATES, OURS, SIZE

    dated = result.table[result.table["date"] != ALL_DATES].iloc[::-1]
    best = result.judgement.baseline
    names = OURS, best if best in result.periods[0].scores else SIZE
    ours, rival = (dated[dated["ranking"] == name].reset_index(drop=True) for name in names)
    shown = ours[["date", "until", "rows", "faulty", "model"]].astype({"rows": int, "faulty": int})
    shown = shown.assign(**{OURS: ours["AUC"].map("{:.3f}".format), names[1]: rival["AUC"].map("{:.3f}".format)})
    print_table(shown.rename(columns={"rows": result.rows_are}), title="ROC area at each date")


def _print_means(result: "Backtest") -> None:
    from predictor.evaluation.backtest import ALL_DATES, FIRST

    means = result.table[result.table["date"] == ALL_DATES]
    columns = {
        "ROC area (95%)": means.apply(lambda row: "{AUC:.3f} ({AUC_low:.2f}-{AUC_high:.2f})".format(**row), axis=1),
        f"first {FIRST}": means["first_20"].map("{:.1f}".format),
        f"20% of {result.rows_are}": means["fifth_of_rows"].map("{:.0%}".format),
        "20% of code": means["fifth_of_code"].map("{:.0%}".format),
    }
    print_table(
        means[["ranking"]].assign(**columns),
        title="Means over those dates",
        caption=f"ROC area: 0.5 is chance and 1 is perfect. First {FIRST}: how many of those {result.rows_are} were "
        "faulty. 20%: the share of faults found by reading that far down the ranking.",
    )
