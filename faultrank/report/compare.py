"""The report of `compare`: the grid of algorithms and settings, with the best and those tied with it marked."""

from pathlib import PurePath

import numpy as np

from faultrank.report.charts import Intervals
from faultrank.report.page import render
from predictor.comparison.folds import SIZE_ALONE, Candidate
from predictor.comparison.study import Comparison
from predictor.evaluation.backtest import Interval

_MEASURES = {
    "F": "F",
    "pearson": "Pearson's r",
    "AUC": "ROC area",
    "precision": "Precision",
    "recall": "Recall",
    "R2": "R²",
    "top20": "Faults in the top 20%",
    "top20_normalized": "The same, normalised",
    "recall_20_code": "Faults in 20% of the code",
    "p_vs_best": "p against the best",
    "p_vs_size": "p against size",
}
_LEADERS_DRAWN = 8


def compare_page(result: Comparison) -> str:
    cells = {Candidate(*(row[key] for key in Candidate._fields)): row for row in result.results.to_dict("records")}
    size = cells.pop(SIZE_ALONE, None)
    measures = {name: words for name, words in _MEASURES.items() if name in result.results}
    return render(
        "compare",
        ["charts"],
        subject=PurePath(result.data.source).name,
        result=result,
        measure=_MEASURES[result.measure],
        cells=cells,
        size=size,
        winners=result.results["beats_size"].sum(),
        columns={"algorithm": "Algorithm", "metric_set": "Metrics", "selection": "Selection"} | measures,
        forms=dict.fromkeys(measures, "{:.3f}"),
        settings={each[:2]: _setting(each) for each in cells},
        algorithms=list(dict.fromkeys(each.algorithm for each in cells)),
        spreads=[_spread(result, measure) for measure in (result.measure, "AUC")],
    )


def _setting(candidate: Candidate) -> str:
    return f"{candidate.metric_set}, {'stepwise' if candidate.selection == 'stepwise' else 'all'}"


def _spread(result: Comparison, measure: str) -> Intervals:
    """The leaders by one measure, and size, each with the range of the middle 90% of its folds."""
    folds = result.folds[measure]
    leaders = sorted(folds, key=lambda each: -folds[each].mean())[:_LEADERS_DRAWN]
    rows = [
        (
            "size alone" if each == SIZE_ALONE else f"{each.algorithm} ({_setting(each)})",
            Interval(folds[each].mean(), *np.percentile(folds[each], [5, 95])),
        )
        for each in folds
        if each in leaders or each == SIZE_ALONE
    ]
    rows.sort(key=lambda row: -row[1].value)
    return Intervals(_MEASURES[measure], rows, guide=folds.get(SIZE_ALONE, folds[leaders[0]]).mean())
