"""The HTML report of `compare`: a grid of algorithms and settings that marks the best and those tied with it."""

from pathlib import PurePath

import numpy as np
import pandas as pd

from faultrank.report.charts import Intervals
from faultrank.report.page import render
from predictor.comparison.folds import SIZE_ALONE, Candidate
from predictor.comparison.study import Comparison
from predictor.comparison.wording import MEASURE_NAMES
from predictor.evaluation.intervals import Interval
from predictor.evaluation.significance import p_text
from predictor.evaluation.verdicts import rarer_class_name

_MEASURES = {
    "AUC": "ROC area",
    "recall_faulty": "Faulty rows found (recall)",
    "precision_faulty": "Flagged rows that are faulty (precision)",
    "F_faulty": "F-measure for faulty rows",
    "pearson": "Pearson's r with the faults",
    "R2": "R²",
    "top20": "Faults in the top 20% of rows",
    "top20_normalized": "Faults in the top 20% of rows, relative to a perfect ranking",
    "recall_20_code": "Faults in 20% of the code",
    "F": "Class-weighted F",
    "precision": "Class-weighted precision",
    "recall": "Class-weighted recall",
}
_SHARES = ("recall_faulty", "precision_faulty", "top20", "top20_normalized", "recall_20_code")
_LEADERS_DRAWN = 8


def compare_page(result: Comparison) -> str:
    """Returns the HTML page for a comparison of predictors."""
    cells = {Candidate(*(row[key] for key in Candidate._fields)): row for row in result.results.to_dict("records")}
    size = cells.pop(SIZE_ALONE, None)
    measures = {name: words for name, words in _MEASURES.items() if name in result.results}
    by = MEASURE_NAMES[result.measure]
    tests = {"p_vs_size_AUC": "p-value, by ROC area", "p_vs_size": f"p-value, by {by}"}
    return render(
        "compare",
        ["charts"],
        subject=PurePath(result.data.source).name,
        result=result,
        measure=by,
        scarce=rarer_class_name(result.data),
        cells=cells,
        size=size,
        winners=result.results["beats_size"].sum(),
        leader=result.means(result.verdict.winner or SIZE_ALONE) if result.verdict.winner or size else None,
        rows=_rows(result),
        columns={"name": "Predictor", "beats_size": f"Beats {'size' if size else 'chance'}"} | measures | tests,
        forms={name: "{:.0%}" if name in _SHARES else "{:.3f}" for name in measures} | dict.fromkeys(tests, p_text),
        settings={each[:2]: _setting(each) for each in cells},
        algorithms=list(dict.fromkeys(each.algorithm for each in cells)),
        spreads=[_spread(result, measure) for measure in ("AUC", "F_faulty" if result.flag_nothing else "pearson")],
    )


def _rows(result: Comparison) -> pd.DataFrame:
    """Returns the baselines first, then the predictors in order of the measure that decides the verdict."""
    rows = result.results.assign(name=list(map(_name, result.folds["AUC"])))
    rows["is_baseline"] = rows["metric_set"] == SIZE_ALONE.metric_set
    rows = rows.sort_values(["is_baseline", result.verdict.measure], ascending=False)
    if not result.flag_nothing:
        return rows
    floor = pd.DataFrame([result.flag_nothing]).drop(columns="precision_faulty")
    return pd.concat([floor.assign(name="flag nothing", is_baseline=True, beats_size=False), rows])


def _name(candidate: Candidate) -> str:
    return "size alone" if candidate == SIZE_ALONE else f"{candidate.algorithm} ({_setting(candidate)})"


def _setting(candidate: Candidate) -> str:
    return f"{candidate.metric_set}, {'stepwise' if candidate.selection == 'stepwise' else 'all'}"


def _spread(result: Comparison, measure: str) -> Intervals:
    """Returns a chart of size and of the best predictors by one measure, with the middle 90% of each one's folds."""
    folds = result.folds[measure]
    leaders = sorted(folds, key=lambda each: -folds[each].mean())[:_LEADERS_DRAWN]
    rows = [
        (
            _name(each),
            Interval(folds[each].mean(), *np.percentile(folds[each], [5, 95])),
        )
        for each in folds
        if each in leaders or each == SIZE_ALONE
    ]
    rows.sort(key=lambda row: -row[1].value)
    return Intervals(_MEASURES[measure], rows, guide=folds.get(SIZE_ALONE, folds[leaders[0]]).mean())
