"""The statistics, against the papers' figures, closed forms and other libraries."""

import math
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import roc_auc_score

from predictor.comparison.stepwise import stepwise
from predictor.evaluation import accuracy
from predictor.evaluation.significance import benjamini_hochberg, corrected_p, delong_p, wilcoxon_p
from predictor.models.bayes_network import TreeAugmentedNaiveBayes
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


@pytest.fixture
def sample():
    random = np.random.default_rng(1)
    x = np.column_stack([random.poisson(2, 150), random.integers(1, 6, 150) * 100]).astype(float)
    return x, (random.random(150) < logistic.expit(x @ [0.6, 0.004] - 3)).astype(float)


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


def test_stepwise_drops_a_column_that_later_ones_explain():
    random = np.random.default_rng(0)
    a, b, noise, blur, other = random.normal(size=(5, 60))
    x, y = np.column_stack([a + b + blur / 2, a, b, other, a, np.ones(60)]), a + b + noise / 4
    assert np.argmax([abs(np.corrcoef(column, y)[0, 1]) for column in x.T[:4]]) == 0
    selection, expected = stepwise(x, y), sm.OLS(y, sm.add_constant(x[:, 1:3])).fit()
    assert sorted(selection.chosen) == [1, 2]
    assert (selection.r2, selection.adjusted_r2) == pytest.approx((expected.rsquared, expected.rsquared_adj))


def test_the_bayesian_network_learns_a_dependence_that_naive_bayes_cannot():
    x = np.random.default_rng(0).integers(0, 2, size=(400, 4)).astype(float)
    y = (x[:, 1] != x[:, 3]).astype(float)
    network = TreeAugmentedNaiveBayes().fit(x[:300], y[:300])
    assert network.parents_[1] == 3 or network.parents_[3] == 1
    assert list(network.predict(x[300:])) == list(y[300:])


def test_measures_of_a_ranking(sample):
    x, y = sample
    assert accuracy.roc_area(y, x[:, 0]) == pytest.approx(roc_auc_score(y, x[:, 0]))
    faults, scores = np.array([1.0, 5, 0, 4, 0, 0, 0, 0, 0, 0]), -np.arange(10.0)
    assert accuracy.top_fifth(faults, scores) == pytest.approx(6 / 10)
    assert accuracy.normalised_top_fifth(faults, scores) == pytest.approx(6 / 9)
    assert accuracy.top_fifth(faults, np.zeros(10)) == pytest.approx(1 / 5)  # the table's order earns nothing
    size = np.array([20.0, *[80 / 9] * 9])
    assert accuracy.recall_at_fifth_of_code(faults, scores, size) == pytest.approx(1 / 10)


def test_tests_of_significance():
    differences = np.array([0.1, 0.3, -0.05, 0.2, 0.15, 0.25])
    plain = stats.ttest_1samp(differences, 0).statistic
    assert corrected_p(differences, folds=3) == pytest.approx(stats.t.sf(plain / math.sqrt(1 + 6 / 2), 5))
    assert corrected_p(np.zeros(6), folds=3) == wilcoxon_p(np.zeros(6)) == 1
    adjusted = benjamini_hochberg(np.array([0.01, np.nan, 0.04, 0.03]))
    assert adjusted == pytest.approx([0.03, np.nan, 0.04, 0.04], nan_ok=True)


def test_delongs_test_follows_its_definition_over_pairs():
    random = np.random.default_rng(0)
    faulty = np.resize([1.0, 0, 0], 60)
    better, worse = (np.round(gap * faulty + random.normal(size=60), 1) for gap in (1.5, 0.5))
    wins = [(np.sign(each[faulty > 0, None] - each[faulty == 0]) + 1) / 2 for each in (better, worse)]
    lead = wins[0] - wins[1]
    error = (lead.mean(axis=1).var(ddof=1) / 20 + lead.mean(axis=0).var(ddof=1) / 40) ** 0.5
    assert delong_p(faulty, better, worse) == pytest.approx(1 - NormalDist().cdf(lead.mean() / error))
    assert delong_p(faulty, better, better) == 0.5
