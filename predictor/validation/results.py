"""What a validation found, as data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from predictor.evaluation.significance import delong_p
from predictor.tables.datasets import Dataset
from predictor.validation import logistic, screening
from predictor.validation.prediction import DevianceStep, ModelAccuracy, ModelTrial
from predictor.validation.scale import Scale


@dataclass(frozen=True)
class ValidationResults:
    data: Dataset
    metrics: pd.DataFrame  # a `screening.MetricResult` for each (the paper's Tables 2 and 3)
    correlations: pd.DataFrame  # first, second, rho and p for each pair of validated metrics (Table 4)
    deviance: list[DevianceStep]  # Table 5
    trials: list[ModelTrial]  # size alone, then each metric that lowered the deviance (Table 6, Figures 5 and 6)
    fit: logistic.Fit  # of the best of those
    coefficients: pd.DataFrame  # Table 7
    influence: pd.DataFrame  # name, faulty, fitted, delta_beta and influential for each row, under that fit
    scale: Scale  # of the models' terms

    @property
    def nested(self) -> list[ModelAccuracy]:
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
    def best(self) -> ModelAccuracy:
        return self.nested[-1]

    @property
    def validated(self) -> list[str]:
        """The largest effect first."""
        return metrics_by_effect(self.metrics[self.metrics["validated"]])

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


def metrics_by_effect(findings: pd.DataFrame) -> list[str]:
    """Name the metrics, the largest change in odds first."""
    return list(findings.sort_values("delta_psi", ascending=False, kind="stable")["metric"])
