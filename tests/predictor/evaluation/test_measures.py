"""Ranking measures and significance tests, against their definitions and other libraries."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from predictor.evaluation import accuracy
from predictor.evaluation.significance import benjamini_hochberg, corrected_p, delong_p, wilcoxon_p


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
