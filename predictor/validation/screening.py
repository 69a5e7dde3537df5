"""The first stage of El Emam et al.'s method: test whether each metric predicts faults after controlling for size."""

import math
from contextlib import suppress
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from predictor.evaluation.significance import benjamini_hochberg
from predictor.models.scaling import signed_log
from predictor.progress import Progress
from predictor.tables.columns import listed
from predictor.tables.datasets import Dataset
from predictor.validation import logistic

ALPHA = 0.05
INFLUENTIAL = 1.0  # Hosmer and Lemeshow's threshold for delta-beta
ENOUGH_PER_CLASS = 10  # a verdict needs this many faulty rows, and as many clean ones
_FEWEST_NONZERO = 6

SOLID = "solid"
FRAGILE = "fragile"

VALIDATED = "predicts faults beyond size"
SIZE = "the measure of size"
SPARSE = f"not tested: under {_FEWEST_NONZERO} non-zero values"
REDUNDANT = "not tested: constant, or size in other units"
SEPARATED = "separation: no finite estimate"
NO_EFFECT = "no significant rise in fault risk after controlling for size"
CURVED_SIZE = "only correlates with size: its effect on faults is not significant after controlling for log size"


@dataclass
class MetricResult:
    """The statistics and test results of one metric (the paper's Tables 2 and 3). Its fields are output columns."""

    metric: str
    mean: float
    median: float
    std: float
    IQR: float
    nonzero: int
    rows: int
    G: float = math.nan
    G_p: float = math.nan
    R2: float = math.nan
    condition_number: float = math.nan
    coefficient: float = math.nan
    std_error: float = math.nan
    p_one_sided: float = math.nan
    delta_psi: float = math.nan
    validated: bool = False
    verdict: str = ""
    ridge: bool = False
    p_adjusted: float = math.nan
    p_with_log_size: float = math.nan
    coefficient_without_size: float = math.nan
    p_without_size: float = math.nan
    max_delta_beta: float = math.nan
    influential: str = ""
    coefficient_without_influential: float = math.nan
    p_without_influential: float = math.nan


def screen(data: Dataset, size: str, progress: Progress) -> pd.DataFrame:
    """Tests each metric in a logistic regression with size, and returns a table with a `MetricResult` for each."""
    findings = []
    for done, metric in enumerate(data.metrics.columns, 1):
        findings.append(asdict(_screen_metric(data, metric, size)))
        progress("Testing metrics", done, len(data.metrics.columns))
    table = pd.DataFrame(findings)
    table["p_adjusted"] = benjamini_hochberg(table["p_one_sided"].to_numpy())
    table["p_weakest"] = _weakest_p(table)
    table["p_weakest_adjusted"] = benjamini_hochberg(table["p_weakest"].to_numpy())
    is_solid = (table["p_weakest_adjusted"] < ALPHA) & (data.minority_class_size >= ENOUGH_PER_CLASS)
    table["evidence"] = np.select([table["validated"] & is_solid, table["validated"]], [SOLID, FRAGILE], "")
    return table


def _weakest_p(table: pd.DataFrame) -> "pd.Series[float]":
    """Returns the largest p-value among each metric's tests. A test that had no estimate counts as failed."""
    without_influential = table["p_without_influential"].where(table["influential"] != "", 0)
    tests = table[["p_one_sided", "p_with_log_size"]].assign(without_influential=without_influential)
    return tests.fillna(1).max(axis="columns").where(table["p_one_sided"].notna())


def _screen_metric(data: Dataset, metric: str, size: str) -> MetricResult:
    known = data.metrics[metric].notna() & data.metrics[size].notna()
    values = data.metrics[metric][known]
    spread = float(values.quantile(0.75) - values.quantile(0.25))
    finding = MetricResult(
        metric, values.mean(), values.median(), values.std(), spread, (values != 0).sum(), len(values)
    )
    if metric == size or finding.nonzero < _FEWEST_NONZERO:
        finding.verdict = SIZE if metric == size else SPARSE
        return finding
    try:
        fit = logistic.fit(data.metrics.loc[known, [metric, size]].to_numpy(), np.array(data.faulty[known], float))
    except logistic.NoEstimateError as error:
        finding.verdict = SEPARATED if isinstance(error, logistic.SeparationError) else REDUNDANT
        return finding
    _record_effect(finding, fit)
    _record_influence(finding, fit, data.names[known])
    return finding


def _record_effect(finding: MetricResult, fit: logistic.Fit) -> None:
    estimates = fit.estimates
    finding.G, finding.G_p, finding.R2, finding.condition_number = fit.g, fit.g_p, fit.r2, fit.condition_number
    finding.coefficient, finding.std_error = estimates.coefficients[1], estimates.errors[1]
    finding.p_one_sided, finding.ridge = estimates.p_positive[1], estimates.penalty > 0
    finding.delta_psi = logistic.change_in_odds(finding.coefficient, finding.std)
    with suppress(logistic.NoEstimateError):
        alone = logistic.fit(fit.x[:, :1], fit.y).maximum_likelihood
        finding.coefficient_without_size, finding.p_without_size = alone.coefficients[1], alone.p_positive[1]
    finding.p_with_log_size = _p_with_log_size(fit)
    passes = finding.G_p < ALPHA and finding.p_one_sided < ALPHA
    finding.validated = bool(passes and finding.p_with_log_size < ALPHA)
    finding.verdict = VALIDATED if finding.validated else CURVED_SIZE if passes else NO_EFFECT


def _p_with_log_size(fit: logistic.Fit) -> float:
    """Returns the metric's p-value when log size is also in the model.

    Risk seldom rises in a straight line with size, so any curved function of size passes the paper's test, but not this
    one. Ridge regression is not used, because it would give the metric part of size's effect.
    """
    size = fit.x[:, 1]
    unit = size[size > 0].min(initial=1.0)  # for a size in thousands of lines, log(1 + x) would hardly bend
    x = np.column_stack([fit.x, signed_log(size / unit)])
    plain = float(fit.maximum_likelihood.p_positive[1])
    try:
        logistic.fit(x[:, 1:], fit.y)
    except logistic.NoEstimateError as error:  # size has two values and so no curve, or its curve explains everything
        return plain if isinstance(error, logistic.RedundancyError) else math.nan
    try:
        return float(logistic.fit(x, fit.y).maximum_likelihood.p_positive[1])
    except logistic.NoEstimateError as error:  # the metric completes a perfect fit, or is log size itself
        return plain if isinstance(error, logistic.SeparationError) else math.nan


def _record_influence(finding: MetricResult, fit: logistic.Fit, names: "pd.Series[str]") -> None:
    delta_beta = fit.delta_beta()
    finding.max_delta_beta = delta_beta.max()
    if (influential := delta_beta > INFLUENTIAL).any():
        finding.influential = listed(names[influential], most=4)
        with suppress(logistic.NoEstimateError):
            without = logistic.fit(fit.x[~influential], fit.y[~influential]).estimates
            finding.coefficient_without_influential = without.coefficients[1]
            finding.p_without_influential = without.p_positive[1]
