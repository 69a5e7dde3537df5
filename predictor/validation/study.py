"""El Emam et al.'s validation of metrics, from the descriptive table to a model and its accuracy."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from predictor.errors import DataError
from predictor.evaluation.significance import above_zero, delong_p, p_text
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model
from predictor.progress import Progress, no_progress
from predictor.tables.columns import listed
from predictor.tables.datasets import Dataset
from predictor.validation import logistic, prediction, screening
from predictor.validation.prediction import Accuracy, DevianceStep, Trial

_MIN_PER_CLASS = 3  # with fewer faulty or clean rows, leaving one out leaves nothing to fit
_ENOUGH_PER_CLASS = 10


@dataclass(frozen=True)
class Validation:
    data: Dataset
    metrics: pd.DataFrame  # a `screening.Finding` for each (the paper's Tables 2 and 3)
    correlations: pd.DataFrame  # first, second, rho and p for each pair of validated metrics (Table 4)
    deviance: list[DevianceStep]  # Table 5
    trials: list[Trial]  # size alone, then each metric that lowered the deviance (Table 6, Figures 5 and 6)
    fit: logistic.Fit  # of the best of those
    coefficients: pd.DataFrame  # Table 7
    influence: pd.DataFrame  # name, faulty, fitted, delta_beta and influential for each row, under that fit

    @property
    def nested(self) -> list[Accuracy]:
        """Size alone, then one more metric each."""
        return [trial.model for trial in self.trials if trial.kept]

    @property
    def p_vs_size(self) -> float | None:
        """For the claim that the model's ROC area is above both size's and chance's. None if the model is size."""
        if len(self.nested) == 1:
            return None
        rivals = self.nested[0].predicted, np.zeros(len(self.fit.y))
        return max(delong_p(self.fit.y, self.best.predicted, rival) for rival in rivals)

    @property
    def beats_size(self) -> bool:
        return self.p_vs_size is not None and self.p_vs_size < screening.ALPHA

    @property
    def size_predicts(self) -> bool:
        """Leaving rows out pushes the ROC area of a useless model far below one half, which is no figure to quote."""
        size = self.nested[0]
        return delong_p(self.fit.y, size.predicted, np.zeros(len(self.fit.y))) < screening.ALPHA

    @property
    def best(self) -> Accuracy:
        return self.nested[-1]

    @property
    def validated(self) -> list[str]:
        """The largest effect first."""
        return [step.metric for step in self.deviance]

    @property
    def tested(self) -> pd.DataFrame:
        """The metrics that have an estimate: the validated first, then by their effect."""
        return self.metrics.dropna(subset="G").sort_values(["validated", "delta_psi"], ascending=False, kind="stable")

    @property
    def formula(self) -> str:
        intercept, *weights = self.fit.estimates.coefficients
        terms = (
            f" {'-+'[int(b >= 0)]} {abs(b):.3g} {name}" for b, name in zip(weights, self.best.metrics, strict=True)
        )
        return f"logit = {intercept:.3g}{''.join(terms)}"

    @property
    def headline(self) -> str:
        if self.beats_size:
            return f"{listed(self.best.metrics[1:], most=5)} improve{'s' * (len(self.nested) == 2)} on size alone here"
        return "No metric is shown to improve on size alone here"

    @property
    def conclusion(self) -> str:
        return f"{self.headline}. {self.findings}"

    @property
    def findings(self) -> str:
        """What bears the headline out."""
        means = self.data.metrics[self._with_verdict(screening.SEPARATED)].groupby(self.data.faulty).mean()
        separated = listed(means.columns[means.iloc[1] > means.iloc[0]], most=3)
        aside = f" Look also at {separated}, whose effect is too sharp to estimate (separation)." if separated else ""
        return f"{self._gain()}.{self._association()}{self._advice()}{aside}"

    def _gain(self) -> str:
        best, size = self.best, self.nested[0]
        if self.p_vs_size is None:
            area = f"{size.name} alone has a ROC area of {size.roc_area:.3f}"
            return area if self.size_predicts else "Nor is size itself shown to predict faults"
        against = f"against {size.roc_area:.3f} for {size.name}" if self.size_predicts else "where size is no guide"
        doubt = "" if self.beats_size else ": the difference is within chance"
        return f"The model's ROC area is {best.roc_area:.3f}, {against}{doubt} (p {p_text(self.p_vs_size)})"

    def _association(self) -> str:
        if not self.validated:
            return ""
        is_firm = (self._validated_rows["p_adjusted"] < screening.ALPHA).any()
        return (
            f" With size held constant, {listed(self.validated, most=5)} go{'es' * (len(self.validated) == 1)} with "
            f"faults{'' if is_firm else ', though among so many metrics that may be chance'}."
        )

    def _advice(self) -> str:
        if not (self.beats_size or self.size_predicts):
            return ""
        best = self.best
        return (
            f" With {self.formula}, flagging {self.data.unit} from a probability of {best.cutoff:.2g} finds "
            f"{best.sensitivity:.0%} of the faulty ones and passes {best.specificity:.0%} of the clean."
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
            "Dropped from the model, as adding no ROC area": [t.model.metrics[-1] for t in self.trials if not t.kept],
            "Influential in the final model": list(self.influence["name"][self.influence["influential"]]),
        }
        notes = [*self.data.notes, *(f"{why}: {listed(names)}." for why, names in named.items() if names)]
        if len(self.fit.y) < len(self.data.faults):
            notes.append(f"The models are of the {len(self.fit.y):,} {self.data.unit} that have every metric tried.")
        if self.data.rarer_kind < _ENOUGH_PER_CLASS:
            notes.append(
                f"With under {_ENOUGH_PER_CLASS} faulty or clean rows, there are too few to trust any verdict."
            )
        return notes

    def frame(self) -> pd.DataFrame:
        result = self.metrics.copy()
        result.attrs["notes"] = [*self.notes, self.conclusion]
        result.attrs.update(
            self.data.attrs,
            validated=self.validated,
            model=dict(zip(self.coefficients["term"], self.coefficients["coefficient"].tolist(), strict=True)),
            roc_area=self.best.roc_area,
            size_roc_area=self.nested[0].roc_area,
            p_vs_size=self.p_vs_size,
            beats_size=self.beats_size,
            cutoff=self.best.cutoff,
            sensitivity=self.best.sensitivity,
            specificity=self.best.specificity,
        )
        return result

    def accuracy_table(self) -> pd.DataFrame:
        """A row for each trial, named by what it adds."""
        names = ["AUC", "cutoff", "sensitivity", "specificity", "J", "accuracy", "kept"]
        rows = [(a.roc_area, a.cutoff, a.sensitivity, a.specificity, a.j, a.accuracy, kept) for a, kept in self.trials]
        size, *added = (trial.model.metrics[-1] for trial in self.trials)
        return pd.DataFrame(rows, columns=names).assign(model=[f"{size} alone", *(f"+ {name}" for name in added)])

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
    progress("Combining metrics", 0, 1)
    deviance = prediction.analysis_of_deviance(data, size, validated)
    kept = [size, *(step.metric for step in deviance if step.kept)]
    values, y = prediction.complete_rows(data, kept)
    trials = prediction.nested_models(values, y, y.mean() if prevalence is None else prevalence, progress)
    values = values[[trial.model.metrics[-1] for trial in trials if trial.kept]]
    fit = logistic.fit(values.to_numpy(), y)
    return Validation(
        data,
        metrics,
        _correlations(data.metrics[validated]),
        deviance,
        trials,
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
    table = pd.DataFrame([(a, b, *spearmanr(*both.T)) for a, b, both in pairs], columns=["first", "second", "rho", "p"])
    return table.assign(p=above_zero(table["p"].to_numpy(float)))
