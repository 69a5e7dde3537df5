"""Logistic regression, against the paper's figures, closed forms and other libraries."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from predictor.evaluation import accuracy
from predictor.models.model import load_model
from predictor.models.scoring import score
from predictor.tables.table import read_table
from predictor.validation import logistic


def test_known_values_of_el_emam_et_al():
    assert logistic.likelihood_r2(40.84, logistic.grouped_log_likelihood(31, 85)) == pytest.approx(0.366, abs=5e-4)
    assert logistic.change_in_odds(0.1848, 9.19) == pytest.approx(5.465, abs=5e-4)
    assert logistic.deviance_p(7.20513, 1) == pytest.approx(0.00727, abs=5e-6)
    assert logistic.deviance_p(1.22794, 2) == pytest.approx(0.5412, abs=5e-5)
    assert accuracy.accuracy_at(0.1, sensitivity=0.84, specificity=0.78) == pytest.approx(0.786)


def test_the_published_model_is_table_7():
    model = load_model("el-emam")
    scored = score(model, read_table(pd.DataFrame({"SLOC": [436], "CBO": [13], "ACMIC": [1]})))
    assert scored.scores[0] == pytest.approx(1 / (1 + math.exp(3.46 - 0.00017 * 436 - 0.178 * 13 - 0.643)))
    assert (model.cutoff, model.level, model.probability) == (0.28, "class", False)


def test_a_two_by_two_table_has_a_closed_form():
    x, y = np.repeat([[0.0], [1.0]], [40, 20], axis=0), np.repeat([1.0, 0, 1, 0], [10, 30, 15, 5])
    fit = logistic.fit(x, y)
    assert fit.estimates.coefficients == pytest.approx([math.log(10 / 30), math.log(15 / 5 * 30 / 10)])
    assert fit.estimates.errors[1] == pytest.approx(math.sqrt(1 / 10 + 1 / 30 + 1 / 15 + 1 / 5))
    assert fit.r2 == pytest.approx(1)  # both covariate patterns are fitted exactly


def test_diagnostics_agree_with_a_binomial_glm_of_the_covariate_patterns(sample):
    x, y = sample
    patterns, pattern = np.unique(x, axis=0, return_inverse=True)
    pattern = pattern.ravel()  # NumPy 2.0.0 gives a column
    faulty, rows = np.bincount(pattern, y), np.bincount(pattern)
    glm = sm.GLM(np.column_stack([faulty, rows - faulty]), sm.add_constant(patterns), sm.families.Binomial()).fit()
    leverage = glm.get_hat_matrix_diag()
    fit = logistic.fit(x, y)
    assert fit.estimates.coefficients == pytest.approx(glm.params)
    assert fit.estimates.p_positive == pytest.approx(stats.norm.sf(glm.tvalues), abs=1e-6)
    assert fit.g == pytest.approx(glm.null_deviance - glm.deviance)
    assert fit.r2 == pytest.approx(1 - glm.deviance / glm.null_deviance)
    assert fit.delta_beta() == pytest.approx((glm.resid_pearson**2 * leverage / (1 - leverage) ** 2)[pattern], rel=1e-4)
    information = np.linalg.inv(glm.cov_params())
    eigenvalues = np.linalg.eigvalsh(information / np.sqrt(np.outer(np.diag(information), np.diag(information))))
    assert fit.condition_number == pytest.approx(math.sqrt(eigenvalues[-1] / eigenvalues[0]), rel=1e-4)


def test_ridge_takes_over_under_collinearity(sample):
    x, y = sample
    fit = logistic.fit(np.column_stack([x[:, 1] + x[:, 0], x[:, 1]]), y)
    assert fit.condition_number > 30
    assert fit.estimates.penalty > 0
    assert (fit.estimates.errors[1:] < fit.maximum_likelihood.errors[1:]).all()


@pytest.mark.parametrize("x", [[1, 2, 3, 4, 5, 6], [0, 0, 0, 0, 1, 1], [1, 2, 3, 3, 4, 5e6]])
def test_complete_and_partial_separation_give_no_estimate(x):
    with pytest.raises(logistic.SeparationError):
        logistic.fit(np.array(x, float)[:, None], np.array([0.0, 0, 0, 1, 1, 1]))


def test_an_outlier_is_no_separation():
    x, y = np.array([[1.0], [2], [3], [4], [5], [6], [5000]]), np.array([0.0, 0, 1, 0, 1, 1, 1])
    expected = sm.Logit(y[:-1], sm.add_constant(x[:-1])).fit(disp=False).params
    assert logistic.fit(x, y).maximum_likelihood.coefficients == pytest.approx(expected, rel=1e-4)
