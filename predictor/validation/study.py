"""El Emam et al.'s validation of metrics, from the descriptive table to a model and its accuracy."""

from itertools import combinations

import pandas as pd
from scipy.stats import spearmanr

from predictor.errors import DataError
from predictor.evaluation.significance import nonzero_p
from predictor.evaluation.verdicts import rarer_class_name
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model
from predictor.progress import Progress, no_progress
from predictor.tables.datasets import Dataset
from predictor.validation import logistic, prediction, screening, wording
from predictor.validation.results import ValidationResults, metrics_by_effect
from predictor.validation.scale import best_scale

_MIN_PER_CLASS = 3  # with fewer faulty or clean rows, leave-one-out has nothing left to fit


class Validation(ValidationResults):
    """The result of `validate`, with methods that turn it into sentences, tables and a model to save."""

    @property
    def headline(self) -> str:
        """One sentence that names the metrics with solid evidence, or says that there are none."""
        return wording.headline(self)

    @property
    def findings(self) -> str:
        """The sentences on the gain over size and on how to use the model."""
        return wording.findings(self)

    @property
    def conclusion(self) -> str:
        """The headline, the fragile metrics and the findings as one paragraph."""
        return " ".join(filter(None, [f"{self.headline}.", wording.fragile_evidence(self), self.findings]))

    @property
    def notes(self) -> list[str]:
        """The notes on the data, and on the metrics that were skipped or need caution."""
        return wording.notes(self)

    def frame(self) -> pd.DataFrame:
        """Returns the table that users get: a row for each metric, with the notes and the final model in `attrs`."""
        result = self.metrics.copy()
        result.attrs["notes"] = [*self.notes, f"The model is {self.formula}.", self.conclusion]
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
        """Returns a table of the accuracy of each model that was tried, named by the metric that it adds."""
        names = ["AUC", "cutoff", "sensitivity", "specificity", "J", "accuracy", "kept"]
        rows = [(a.roc_area, a.cutoff, a.sensitivity, a.specificity, a.j, a.accuracy, kept) for a, kept in self.trials]
        size, *added = (trial.model.metrics[-1] for trial in self.trials)
        return pd.DataFrame(rows, columns=names).assign(model=[f"{size} alone", *(f"+ {name}" for name in added)])

    def model(self) -> Model:
        """Returns the final logistic regression as a Model, which can be saved and used to rank."""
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
    """Tests which metrics predict faults after controlling for size, and combines them in a logistic regression.

    `prevalence` is the share of faulty rows at which accuracy is stated. By default it is the table's own. Raises
    DataError if there is no size column, or too few faulty or clean rows.
    """
    if prevalence is not None and not 0 <= prevalence <= 1:
        raise DataError(f"a prevalence of {prevalence} is not valid: give the share of faulty rows, from 0 to 1")
    size = data.required_size()
    _require_size_model(data, size)
    metrics = screening.screen(data, size, progress)
    solid = metrics_by_effect(metrics[metrics["evidence"] == screening.SOLID])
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
        _correlations(data.metrics[metrics_by_effect(metrics[metrics["validated"]])]),
        deviance,
        trials,
        fit,
        prediction.coefficient_table(fit, values, scale),
        prediction.influence_table(fit, data.names[values.index]),
        scale,
    )


def _require_size_model(data: Dataset, size: str) -> None:
    """Raises DataError unless a logistic regression on size alone can be fitted."""
    values, y = prediction.complete_rows(data, [size])
    if min(y.sum(), len(y) - y.sum()) < _MIN_PER_CLASS:
        raise DataError(
            f"too few {rarer_class_name(data)} to tell: {y.sum():.0f} of the {len(y):,} {data.unit} of "
            f"{data.source} are faulty, and validation needs {_MIN_PER_CLASS} faulty and {_MIN_PER_CLASS} clean"
        )
    try:
        logistic.fit(values.to_numpy(), y)
    except logistic.NoEstimateError as error:
        raise DataError(
            f"{size} alone perfectly separates the faulty {data.unit} of {data.source} from the clean (separation), "
            "so no other metric can be tested: use more rows"
        ) from error


def _correlations(values: pd.DataFrame) -> pd.DataFrame:
    pairs = ((a, b, values[[a, b]].dropna().to_numpy()) for a, b in combinations(values.columns, 2))
    table = pd.DataFrame([(a, b, *spearmanr(*both.T)) for a, b, both in pairs], columns=["first", "second", "rho", "p"])
    return table.assign(p=nonzero_p(table["p"].to_numpy(float)))
