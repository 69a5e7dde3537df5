"""The HTML report of `validate`: the tables and figures of El Emam et al., for the user's own data."""

from pathlib import PurePath

import pandas as pd

from extractor.metrics import CATALOGUE
from extractor.metrics.metric import Metric
from faultrank.report.charts import Axis, Chart, Series
from faultrank.report.page import render
from predictor.evaluation.significance import p_text
from predictor.validation.prediction import ModelAccuracy
from predictor.validation.screening import INFLUENTIAL
from predictor.validation.study import Validation
from predictor.validation.wording import MOST_NAMED

_MOST_CURVES = 5
_MOST_CORRELATIONS = 20


def validate_page(result: Validation) -> str:
    """Returns the HTML page for a validation of metrics."""
    first, *added = result.best.metrics
    names = [f"{first} alone", *(f"+ {name}" for name in added)]
    models = list(zip(names, result.nested, strict=True))
    drawn = [("the whole model", result.best), *models[:-1][: _MOST_CURVES - 1]] if added else models
    strongest = result.correlations.sort_values("rho", key=abs, ascending=False, kind="stable")
    meanings = _meanings(result)
    labels = {name: metric.label for name, metric in meanings.items()}
    return render(
        "validate",
        ["charts"],
        subject=PurePath(result.data.source).name,
        result=result,
        tested=result.tested.assign(meaning=result.tested["metric"].map(labels)),
        meanings=meanings,
        most_named=MOST_NAMED,
        correlations=strongest.head(_MOST_CORRELATIONS),
        p=p_text,
        deviance=pd.DataFrame(result.deviance),
        accuracy=result.accuracy_table(),
        roc=_roc(drawn),
        youden=_youden(drawn),
        influence=_influence(result),
    )


def _meanings(result: Validation) -> dict[str, Metric]:
    """Returns the definition of each column that has the name of one of faultrank's metrics, in any case."""
    known = {name.casefold(): metric for name, metric in CATALOGUE.items()}
    columns = sorted(result.data.metrics.columns, key=str.casefold)
    return {column: known[column.casefold()] for column in columns if column.casefold() in known}


def _roc(models: list[tuple[str, ModelAccuracy]]) -> Chart:
    return Chart(
        Axis("Clean rows flagged (1 - specificity)", form="{:.0%}"),
        Axis("Faulty rows found (sensitivity)", form="{:.0%}"),
        [Series(name, 1 - model.curve["specificity"], model.curve["sensitivity"]) for name, model in models],
        guide=Series("chance", [0, 1], [0, 1]),
    )


def _youden(models: list[tuple[str, ModelAccuracy]]) -> Chart:
    cutoff = models[0][1].cutoff
    y = Axis.around("J (sensitivity + specificity - 1)", (j for _, model in models for j in model.curve["J"]))
    return Chart(
        Axis("Cutoff: the probability from which a row is flagged"),
        y,
        [Series(name, model.curve["cutoff"], model.curve["J"]) for name, model in models],
        guide=Series(f"best cutoff, {cutoff:.2g}", [cutoff, cutoff], [y.low, y.high]),
    )


def _influence(result: Validation) -> Chart:
    rows = result.influence
    kinds = {"faulty": rows[rows["faulty"]], "clean": rows[~rows["faulty"]]}
    return Chart(
        Axis("Fitted probability"),
        Axis.around("Delta-beta", [0, 1.1 * INFLUENTIAL, *rows["delta_beta"]]),
        [Series(kind, own["fitted"], own["delta_beta"]) for kind, own in kinds.items()],
        guide=Series("influential above this", [0, 1], [INFLUENTIAL, INFLUENTIAL]),
        dots=True,
    )
