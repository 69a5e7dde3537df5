"""The results of validating metrics, as data."""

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
    """What `validate` found: a test of each metric, and the model that combines the best of them with size."""

    data: Dataset
    metrics: pd.DataFrame  # a `screening.MetricResult` for each (the paper's Tables 2 and 3)
    correlations: pd.DataFrame  # first, second, rho and p for each pair of validated metrics (Table 4)
    deviance: list[DevianceStep]  # Table 5
    trials: list[ModelTrial]  # size alone, then each metric that lowered the deviance (Table 6, Figures 5 and 6)
    fit: logistic.Fit  # the fit of the best of those models
    coefficients: pd.DataFrame  # Table 7
    influence: pd.DataFrame  # name, faulty, fitted, delta_beta and influential for each row, under that fit
    scale: Scale  # whether the models use raw values or logarithms

    @property
    def nested(self) -> list[ModelAccuracy]:
        """The accuracy of each model that was kept: size alone first, and each later one with one more metric."""
        return [trial.model for trial in self.trials if trial.kept]

    @property
    def p_vs_size(self) -> float | None:
        """The p-value that the best model's ROC area is above both size's and chance's. None if it is size alone."""
        if len(self.nested) == 1:
            return None
        rivals = self.nested[0].scores, np.zeros(len(self.fit.y))
        return max(delong_p(self.fit.y, self.best.scores, rival) for rival in rivals)

    @property
    def beats_size(self) -> bool:
        """Whether the best model has a significantly larger ROC area than size alone."""
        return self.p_vs_size is not None and self.p_vs_size < screening.ALPHA

    @property
    def size_predicts(self) -> bool:
        """Whether size alone ranks significantly better than chance, in either direction (a two-sided test)."""
        return delong_p(self.fit.y, self.nested[0].scores, np.zeros(len(self.fit.y))) < screening.ALPHA / 2

    @property
    def smallest_first(self) -> bool:
        """Whether smaller rows are more often faulty than larger ones."""
        return bool(self.nested[0].scores[self.fit.x[:, 0].argmin()] == self.nested[0].scores.max())

    @property
    def too_few(self) -> bool:
        """Whether there are too few faulty rows, or too few clean ones, to give a verdict."""
        return self.data.minority_class_size < screening.ENOUGH_PER_CLASS

    @property
    def method(self) -> str:
        """The name of the cross-validation method, such as "leave-one-out". It is "no folds" if only size was tried."""
        return self.trials[-1].model.method

    @property
    def best(self) -> ModelAccuracy:
        """The accuracy of the final model, which has size and every metric that was kept."""
        return self.nested[-1]

    @property
    def validated(self) -> list[str]:
        """The names of the metrics that predict faults after controlling for size, the largest effect first."""
        return metrics_by_effect(self.metrics[self.metrics["validated"]])

    @property
    def solid(self) -> list[str]:
        """The names of the validated metrics that also pass every robustness check, the strongest evidence first."""
        return list(self.tested["metric"][self.tested["evidence"] == screening.SOLID])

    @property
    def fragile(self) -> list[str]:
        """The names of the validated metrics that fail a robustness check, the strongest evidence first."""
        return list(self.tested["metric"][self.tested["evidence"] == screening.FRAGILE])

    @property
    def tested(self) -> pd.DataFrame:
        """The rows of the metrics that could be tested: the validated first, then by the strength of their evidence."""
        rows = self.metrics.dropna(subset="G")
        return rows.sort_values(["validated", "p_weakest"], ascending=[False, True], kind="stable")

    @property
    def formula(self) -> str:
        """The final model as a formula, such as "logit = -2.1 + 0.004 SLOC"."""
        intercept, *weights = self.fit.estimates.coefficients
        names = self.coefficients["term"][1:]
        terms = (f" {'-+'[int(b >= 0)]} {abs(b):.3g} {name}" for b, name in zip(weights, names, strict=True))
        return f"logit = {intercept:.3g}{''.join(terms)}"


def metrics_by_effect(findings: pd.DataFrame) -> list[str]:
    """Returns the names of the metrics, sorted by their change in odds, the largest first."""
    return list(findings.sort_values("delta_psi", ascending=False, kind="stable")["metric"])
