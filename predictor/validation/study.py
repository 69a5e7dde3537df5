"""El Emam et al.'s validation of metrics, from the descriptive table to a model and its accuracy."""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd
from scipy.stats import spearmanr

from predictor.errors import DataError
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model
from predictor.progress import Progress, no_progress
from predictor.tables.columns import listed
from predictor.tables.datasets import Dataset
from predictor.validation import logistic, prediction, screening
from predictor.validation.prediction import Accuracy, DevianceStep

_MIN_PER_CLASS = 3  # with fewer faulty or clean rows, leaving one out leaves nothing to fit
_ENOUGH_PER_CLASS = 10


@dataclass(frozen=True)
class Validation:
    data: Dataset
    metrics: pd.DataFrame  # a `screening.Finding` for each (the paper's Tables 2 and 3)
    correlations: pd.DataFrame  # first, second, rho and p for each pair of validated metrics (Table 4)
    deviance: list[DevianceStep]  # Table 5
    nested: list[Accuracy]  # size alone, then one more metric each (Table 6, Figures 5 and 6)
    fit: logistic.Fit  # of the last of those
    coefficients: pd.DataFrame  # Table 7
    influence: pd.DataFrame  # name, faulty, fitted, delta_beta and influential for each row, under that fit

    @property
    def best(self) -> Accuracy:
        return self.nested[-1]

    @property
    def validated(self) -> list[str]:
        """The largest effect first."""
        return [step.metric for step in self.deviance]

    @property
    def formula(self) -> str:
        intercept, *weights = self.fit.estimates.coefficients
        terms = (
            f" {'-+'[int(b >= 0)]} {abs(b):.3g} {name}" for b, name in zip(weights, self.best.metrics, strict=True)
        )
        return f"logit = {intercept:.3g}{''.join(terms)}"

    @property
    def conclusion(self) -> str:
        means = self.data.metrics[self._with_verdict(screening.SEPARATED)].groupby(self.data.faulty).mean()
        separated = listed(means.columns[means.iloc[1] > means.iloc[0]], most=3)
        aside = f"; look also at {separated}, whose effect is too sharp to estimate (separation)" if separated else ""
        return f"{self._finding()}{aside}."

    def _finding(self) -> str:
        best, size = self.best, self.nested[0]
        advice = (
            f"review {self.data.unit} from a probability of {best.cutoff:.2g}, which finds {best.sensitivity:.0%} of "
            f"the faulty ones and passes {best.specificity:.0%} of the clean"
        )
        if not self.validated:
            opening = "No metric is shown to predict faults here beyond size"
            if size.roc_area <= 0.5 or self.fit.g_p >= screening.ALPHA:
                return f"{opening}, nor is size itself"
            return f"{opening}, so go by {size.name} alone, {self.formula} (ROC area {size.roc_area:.3f}): {advice}"
        # Leaving rows out pushes the ROC area of a useless model far below one half, which is no figure to quote.
        against_size = (
            f"against {size.roc_area:.3f} for size alone" if size.roc_area > 0.5 else "where size predicts nothing"
        )
        is_firm = (self._validated_rows["p_adjusted"] < screening.ALPHA).any()
        return (
            f"{listed(self.validated, most=5)} predict{'s' * (len(self.validated) == 1)} faults here beyond size"
            f"{'' if is_firm else ', though among so many metrics that may be chance'}; the model is {self.formula} "
            f"(ROC area {best.roc_area:.3f}, {against_size}): {advice}"
        )

    @property
    def notes(self) -> list[str]:
        rows = self._validated_rows
        fragile = rows[(rows["influential"] != "") & ~(rows["p_without_influential"] < screening.ALPHA)]
        named = {
            "Set aside, with under six non-zero values": self._with_verdict(screening.SPARSE),
            "Set aside, as constant or as size in other units": self._with_verdict(screening.REDUNDANT),
            "No estimate, because of separation (a threshold isolates rows that are all faulty or all clean)": (
                self._with_verdict(screening.SEPARATED)
            ),
            "Tested on fewer rows, as values are missing": self._where(self.metrics["rows"] < len(self.data.faults)),
            "Ridge regression, as the condition number is over 30": [
                *self._where(self.metrics["ridge"]),
                *(["the final model"] if self.fit.estimates.penalty else []),
            ],
            "Pass the paper's test, but not with log size in the model": self._with_verdict(screening.CURVED_SIZE),
            "Validated, but not once their influential rows are left out": list(fragile["metric"]),
            "Influential in the final model": list(self.influence["name"][self.influence["influential"]]),
        }
        notes = [*self.data.notes, *(f"{why}: {listed(names)}." for why, names in named.items() if names)]
        if self.data.rarer_kind < _ENOUGH_PER_CLASS:
            notes.append(
                f"With under {_ENOUGH_PER_CLASS} faulty or clean rows, there are too few to trust any verdict."
            )
        return notes

    def frame(self) -> pd.DataFrame:
        result = self.metrics.copy()
        result.attrs["notes"] = [*self.notes, self.conclusion]
        result.attrs.update(self.data.attrs)
        return result

    def accuracy_table(self) -> pd.DataFrame:
        names = ["model", "AUC", "cutoff", "sensitivity", "specificity", "J", "accuracy"]
        rows = [(a.name, a.roc_area, a.cutoff, a.sensitivity, a.specificity, a.j, a.accuracy) for a in self.nested]
        return pd.DataFrame(rows, columns=names)

    def model(self) -> Model:
        intercept, *weights = self.fit.estimates.coefficients.tolist()
        return Model(
            algorithm="validated",
            description=f"{self.formula}, fitted to {len(self.fit.y):,} {self.data.unit}",
            level=self.data.level,
            target=self.data.target.name,
            training=[],
            probability=True,
            cutoff=self.best.cutoff,
            scaling="raw",
            features=[Feature(name) for name in self.best.metrics],
            estimator=Linear(intercept, weights),
        )

    @property
    def _validated_rows(self) -> pd.DataFrame:
        return self.metrics[self.metrics["validated"]]

    def _where(self, condition: "pd.Series[bool]") -> list[str]:
        return list(self.metrics["metric"][condition])

    def _with_verdict(self, verdict: str) -> list[str]:
        return self._where(self.metrics["verdict"] == verdict)


def validate(data: Dataset, prevalence: float | None = None, progress: Progress = no_progress) -> Validation:
    """`prevalence` is the share of faulty rows at which to state accuracy: by default, the table's own."""
    if prevalence is not None and not 0 <= prevalence <= 1:
        raise DataError(f"a prevalence of {prevalence} is no share: give a number from 0 to 1")
    size = data.required_size()
    _require_size_model(data, size)
    metrics = screening.screen(data, size, progress)
    validated = list(metrics[metrics["validated"]].sort_values("delta_psi", ascending=False, kind="stable")["metric"])
    deviance = prediction.analysis_of_deviance(data, size, validated)
    kept = [size, *(step.metric for step in deviance if step.kept)]
    values, y = prediction.complete_rows(data, kept)
    nested = []
    for count in range(1, len(kept) + 1):
        nested.append(prediction.accuracy_of(values[kept[:count]], y, y.mean() if prevalence is None else prevalence))
        progress("Testing models", count, len(kept))
    fit = logistic.fit(values.to_numpy(), y)
    return Validation(
        data,
        metrics,
        _correlations(data.metrics[validated]),
        deviance,
        nested,
        fit,
        prediction.coefficient_table(fit, values),
        prediction.influence_table(fit, data.names[values.index]),
    )


def _require_size_model(data: Dataset, size: str) -> None:
    values, y = prediction.complete_rows(data, [size])
    if min(y.sum(), len(y) - y.sum()) < _MIN_PER_CLASS:
        raise DataError(
            f"too few rows to tell: {y.sum():.0f} of the {len(y):,} {data.unit} of {data.source} are faulty, and "
            f"it takes at least {_MIN_PER_CLASS} faulty and {_MIN_PER_CLASS} clean"
        )
    try:
        logistic.fit(values.to_numpy(), y)
    except logistic.NoEstimateError as error:
        raise DataError(
            f"a threshold on {size} alone tells the faulty {data.unit} of {data.source} from the clean (separation), "
            "so no metric can add to it: use more rows"
        ) from error


def _correlations(values: pd.DataFrame) -> pd.DataFrame:
    pairs = ((a, b, values[[a, b]].dropna().to_numpy()) for a, b in combinations(values.columns, 2))
    return pd.DataFrame([(a, b, *spearmanr(*both.T)) for a, b, both in pairs], columns=["first", "second", "rho", "p"])
