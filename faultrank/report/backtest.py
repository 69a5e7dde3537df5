"""The HTML report of `backtest`: the faults found for the effort spent, compared with simpler rankings."""

from pathlib import Path

from extractor.discovery.project_names import title_of
from faultrank.report.charts import Intervals, effort_chart
from faultrank.report.page import render
from predictor.evaluation.backtest import ALL_DATES, ALL_FAULTS, FIRST, OURS, Backtest
from predictor.evaluation.effort_aware import FIFTH, PLAN, TWENTIETH
from predictor.evaluation.verdicts import CHANCE


def backtest_page(result: Backtest) -> str:
    """Returns the HTML page for a backtest."""
    is_mean = result.table["date"] == ALL_DATES
    dated, curves = result.table[~is_mean], result.curves()
    areas = dated.pivot(index="date", columns="ranking", values="AUC")[list(dated["ranking"].unique())]
    return render(
        "backtest",
        ["charts"],
        subject=title_of(Path(result.source)),
        result=result,
        means=result.table[is_mean].set_index("ranking", drop=False),
        dates=dated[dated["ranking"] == OURS].sort_values("date").join(areas, on="date"),
        by_rows=effort_chart(curves[curves["of"] == "rows"], f"Share of the {result.rows_are} read"),
        by_code=effort_chart(curves[curves["of"] == "code"], "Share of the lines read"),
        by_plan=effort_chart(result.plan.curves(), "Share of the lines read")
        if result.plan and result.plan.faults
        else None,
        leads=Intervals(
            f"ROC area of {OURS} minus that of",
            [each for each in result.leads.items() if each[0] != CHANCE],
            guide=0,
            form="{:+.3f}",
        ),
        rankings={name: name for name in areas},
        is_for_mandelbugs=ALL_FAULTS in areas,
        ours=OURS,
        baselines=[name for name in result.baselines if name != CHANCE],
        first=FIRST,
        plan=PLAN,
        twentieth=TWENTIETH,
        fifth=FIFTH,
    )
