"""The sentences that tell a user the result of a validation."""

import pandas as pd

from predictor.evaluation.significance import p_text
from predictor.evaluation.verdicts import rarer_class_name
from predictor.tables.columns import listed
from predictor.validation import screening
from predictor.validation.results import ValidationResults

MOST_NAMED = 5


def headline(result: ValidationResults) -> str:
    """Returns one sentence that names the metrics with solid evidence, or says that there are none."""
    if result.too_few:
        return f"Too few {rarer_class_name(result.data)} to tell which metrics matter beyond size"
    if not result.solid:
        return "No metric has solid evidence beyond size here"
    return f"{_names_with_have(result.solid)} solid evidence beyond size"


def fragile_evidence(result: ValidationResults) -> str:
    """Returns the sentence that names the metrics with only fragile evidence, or "" if there is none to name."""
    return f"{_names_with_have(result.fragile)} only fragile evidence." if result.fragile and not result.too_few else ""


def findings(result: ValidationResults) -> str:
    """Returns the sentences on the gain over size and on how to use the model, or on why there is no verdict."""
    if result.too_few:
        data = result.data
        return (
            f"{data.faulty.sum():,} of the {len(data.faults):,} {data.unit} are faulty, and a verdict on the "
            "metrics needs "
            f"{screening.ENOUGH_PER_CLASS} faulty and {screening.ENOUGH_PER_CLASS} clean."
        )
    return " ".join(filter(None, [_gain_over_size(result), _cutoff_advice(result), _separation_note(result)]))


def notes(result: ValidationResults) -> list[str]:
    """Returns the notes on the data, and on the metrics that were skipped or need caution."""
    data, metrics = result.data, result.metrics

    def where(condition: "pd.Series[bool]") -> list[str]:
        return list(metrics["metric"][condition])

    verdict, fragile = metrics["verdict"], metrics["evidence"] == screening.FRAGILE
    depends_on_few_rows = (metrics["influential"] != "") & ~(metrics["p_without_influential"] < screening.ALPHA)
    named = {
        "Metrics not tested, because they have under six non-zero values": where(verdict == screening.SPARSE),
        "Metrics not tested, because they are constant or are size in other units": where(
            verdict == screening.REDUNDANT
        ),
        "No estimate, because of separation (a threshold isolates rows that are all faulty or all clean)": (
            where(verdict == screening.SEPARATED)
        ),
        "Metrics tested on fewer rows, as values are missing": where(metrics["rows"] < len(data.faults)),
        "Fitted by ridge regression, because of collinearity (condition number over 30)": [
            *where(metrics["ridge"]),
            *(["the final model"] if result.fit.estimates.penalty else []),
        ],
        "Metrics that predict faults beyond size (El Emam et al.'s test), but not beyond the logarithm of size": where(
            verdict == screening.CURVED_SIZE
        ),
        "Metrics with fragile evidence, as the effect disappears when a few influential rows are left out": where(
            fragile & depends_on_few_rows
        ),
        (
            f"Metrics with fragile evidence, as there are too few {rarer_class_name(data)} to tell"
            if result.too_few
            else (
                "Metrics with fragile evidence, as the effect is not significant after correcting for the number "
                "of metrics tested"
            )
        ): where(fragile & ~depends_on_few_rows),
        (
            "Metrics with solid evidence that are left out of the final model, as they did not improve its fit or "
            "its ROC area"
        ): [name for name in result.solid if name not in result.best.metrics],
        "Rows with a large influence on the final model": list(
            result.influence["name"][result.influence["influential"]]
        ),
    }
    lines = [*data.notes, *(f"{why}: {listed(names)}." for why, names in named.items() if names)]
    if len(result.fit.y) < len(data.faults):
        lines.append(f"The models use only the {len(result.fit.y):,} {data.unit} that have no missing value.")
    return lines


def _names_with_have(metrics: list[str]) -> str:
    return f"{listed(metrics, most=MOST_NAMED)} {'has' if len(metrics) == 1 else 'have'}"


def _gain_over_size(result: ValidationResults) -> str:
    best, size = result.best, result.nested[0]
    baseline = f"{size.name} alone{', smallest first' if result.smallest_first else ''}"
    if result.p_vs_size is None:
        if not result.size_predicts:
            return "Size itself is not shown to predict faults."
        return f"No model is shown to beat {baseline}, which has a ROC area of {size.roc_area:.3f}."
    claim = "beats" if result.beats_size else "is not shown to beat"
    doubt = "" if result.beats_size else ", a difference that may be chance"
    return (
        f"A model with solid metrics {claim} {baseline}: ROC area {best.roc_area:.3f} against "
        f"{size.roc_area:.3f}{doubt} (p {p_text(result.p_vs_size)})."
    )


def _cutoff_advice(result: ValidationResults) -> str:
    if not (result.beats_size or result.size_predicts):
        return ""
    best = result.best
    return (
        f"Flagging the {result.data.unit} to which the model gives a probability of at least {best.cutoff:.2g} finds "
        f"{best.sensitivity:.0%} of the faulty ones and leaves {best.specificity:.0%} of the clean ones unflagged."
    )


def _separation_note(result: ValidationResults) -> str:
    separated = result.metrics["metric"][result.metrics["verdict"] == screening.SEPARATED]
    means = result.data.metrics[list(separated)].groupby(result.data.faulty).mean()
    names = listed(means.columns[means.iloc[1] > means.iloc[0]], most=3)
    return f"The effect of {names} is too strong to estimate (separation), so it has no verdict." if names else ""
