"""The report of `backtest`: faults found against effort, beside the simpler ways to rank."""

from pathlib import Path

import pandas as pd

from faultrank.report.charts import Axis, Chart, Intervals, Series
from faultrank.report.page import render
from predictor.evaluation.backtest import ALL_DATES, ALL_FAULTS, FIRST, OURS, SIZE, Backtest


def backtest_page(result: Backtest) -> str:
    is_mean = result.table["date"] == ALL_DATES
    dated, curves = result.table[~is_mean], result.curves()
    areas = dated.pivot(index="date", columns="ranking", values="AUC")[list(dated["ranking"].unique())]
    return render(
        "backtest",
        ["charts"],
        subject=Path(result.source).resolve().name,
        result=result,
        means=result.table[is_mean].set_index("ranking", drop=False),
        dates=dated[dated["ranking"] == OURS].sort_values("date").join(areas, on="date"),
        by_rows=_effort(curves[curves["of"] == "rows"], f"Share of the {result.rows_are} read"),
        by_code=_effort(curves[curves["of"] == "code"], "Share of the lines read"),
        by_plan=_effort(result.plan.curves(), "Share of the lines read")
        if result.plan and result.plan.faults
        else None,
        leads=Intervals(f"ROC area of {OURS}, less that of", list(result.leads.items()), guide=0, form="{:+.3f}"),
        rankings={name: name for name in areas},
        is_for_mandelbugs=ALL_FAULTS in areas,
        ours=OURS,
        size=SIZE,
        first=FIRST,
    )


def _effort(curves: pd.DataFrame, label: str) -> Chart:
    return Chart(
        Axis(label, form="{:.0%}"),
        Axis("Share of the later faults found", form="{:.0%}"),
        [Series(str(name), own["effort"], own["found"]) for name, own in curves.groupby("ranking", sort=False)],
        guide=Series("random order", [0, 1], [0, 1]),
    )
