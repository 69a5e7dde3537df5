"""El Emam et al.'s validation of metrics, from the descriptive table to a model and its accuracy."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from predictor.errors import DataError
from predictor.evaluation.significance import above_zero, delong_p
from predictor.evaluation.verdicts import scarce
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model
from predictor.progress import Progress, no_progress
from predictor.tables.datasets import Dataset
from predictor.validation import logistic, prediction, screening, wording
from predictor.validation.prediction import Accuracy, DevianceStep, Trial
from predictor.validation.scale import Scale, best_scale

_MIN_PER_CLASS = 3  # with fewer faulty or clean rows, leaving one out leaves nothing to fit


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
    scale: Scale  # of the models' terms

    @property
    def nested(self) -> list[Accuracy]:
        """Size alone, then one more metric each."""
        return [trial.model for trial in self.trials if trial.kept]

    @property
    def p_vs_size(self) -> float | None:
        """For the claim that the model's ROC area is above both size's and chance's. None if the model is size."""
        if len(self.nested) == 1:
            return None
        rivals = self.nested[0].scores, np.zeros(len(self.fit.y))
        return max(delong_p(self.fit.y, self.best.scores, rival) for rival in rivals)

    @property
    def beats_size(self) -> bool:
        return self.p_vs_size is not None and self.p_vs_size < screening.ALPHA

    @property
    def size_predicts(self) -> bool:
        """The test is two-sided, as size may rank in either direction."""
        return delong_p(self.fit.y, self.nested[0].scores, np.zeros(len(self.fit.y))) < screening.ALPHA / 2

    @property
    def smallest_first(self) -> bool:
        """Whether it is the smaller rows that are more often faulty."""
        return bool(self.nested[0].scores[self.fit.x[:, 0].argmin()] == self.nested[0].scores.max())

    @property
    def too_few(self) -> bool:
        return self.data.rarer_kind < screening.ENOUGH_PER_CLASS

    @property
    def method(self) -> str:
        """How rows were held out from the models that have metrics."""
        return self.trials[-1].model.method

    @property
    def best(self) -> Accuracy:
        return self.nested[-1]

    @property
    def validated(self) -> list[str]:
        """The largest effect first."""
        return _by_effect(self.metrics[self.metrics["validated"]])

    @property
    def solid(self) -> list[str]:
        """The strongest evidence first."""
        return list(self.tested["metric"][self.tested["evidence"] == screening.SOLID])

    @property
    def fragile(self) -> list[str]:
        """The other validated metrics, the strongest evidence first."""
        return list(self.tested["metric"][self.tested["evidence"] == screening.FRAGILE])

    @property
    def tested(self) -> pd.DataFrame:
        """The metrics that have an estimate: the validated first, then by the strength of their evidence."""
        rows = self.metrics.dropna(subset="G")
        return rows.sort_values(["validated", "p_weakest"], ascending=[False, True], kind="stable")

    @property
    def formula(self) -> str:
        intercept, *weights = self.fit.estimates.coefficients
        names = self.coefficients["term"][1:]
        terms = (f" {'-+'[int(b >= 0)]} {abs(b):.3g} {name}" for b, name in zip(weights, names, strict=True))
        return f"logit = {intercept:.3g}{''.join(terms)}"

    @property
    def headline(self) -> str:
        return wording.headline(self)

    @property
    def findings(self) -> str:
        return wording.findings(self)

    @property
    def conclusion(self) -> str:
        return f"{self.headline}. {self.findings}"

    @property
    def notes(self) -> list[str]:
        return wording.notes(self)

    def frame(self) -> pd.DataFrame:
        result = self.metrics.copy()
        result.attrs["notes"] = [*self.notes, self.conclusion]
        result.attrs.update(
            self.data.attrs,
            validated=self.validated,
            solid=self.solid,
            fragile=self.fragile,
            too_few_faults=self.too_few,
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
            scaling=self.scale,
            features=[Feature(name) for name in self.best.metrics],
            estimator=Linear(intercept, weights),
        )


def validate(data: Dataset, prevalence: float | None = None, progress: Progress = no_progress) -> Validation:
    """`prevalence` is the share of faulty rows at which to state accuracy: by default, the table's own."""
    if prevalence is not None and not 0 <= prevalence <= 1:
        raise DataError(f"a prevalence of {prevalence} is no share: give a number from 0 to 1")
    size = data.required_size()
    _require_size_model(data, size)
    metrics = screening.screen(data, size, progress)
    solid = _by_effect(metrics[metrics["evidence"] == screening.SOLID])
    scale = best_scale(*prediction.complete_rows(data, [size]))
    progress("Combining metrics", 0, 1)
    deviance = prediction.analysis_of_deviance(data, size, solid, scale)
    kept = [size, *(step.metric for step in deviance if step.kept)]
    values, y = prediction.complete_rows(data, kept, scale)
    trials = prediction.nested_models(values, y, y.mean() if prevalence is None else prevalence, progress)
    values = values[[trial.model.metrics[-1] for trial in trials if trial.kept]]
    fit = logistic.fit(values.to_numpy(), y)
    return Validation(
        data,
        metrics,
        _correlations(data.metrics[_by_effect(metrics[metrics["validated"]])]),
        deviance,
        trials,
        fit,
        prediction.coefficient_table(fit, values, scale),
        prediction.influence_table(fit, data.names[values.index]),
        scale,
    )


def _by_effect(findings: pd.DataFrame) -> list[str]:
    return list(findings.sort_values("delta_psi", ascending=False, kind="stable")["metric"])


def _require_size_model(data: Dataset, size: str) -> None:
    values, y = prediction.complete_rows(data, [size])
    if min(y.sum(), len(y) - y.sum()) < _MIN_PER_CLASS:
        raise DataError(
            f"too few {scarce(data)} to tell: {y.sum():.0f} of the {len(y):,} {data.unit} of {data.source} are "
            f"faulty, and it takes at least {_MIN_PER_CLASS} faulty and {_MIN_PER_CLASS} clean"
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
