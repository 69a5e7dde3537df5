"""Stepwise feature selection."""

import numpy as np
import pytest
import statsmodels.api as sm

from predictor.comparison.stepwise import stepwise


def test_stepwise_drops_a_column_that_later_ones_explain():
    random = np.random.default_rng(0)
    a, b, noise, blur, other = random.normal(size=(5, 60))
    x, y = np.column_stack([a + b + blur / 2, a, b, other, a, np.ones(60)]), a + b + noise / 4
    assert np.argmax([abs(np.corrcoef(column, y)[0, 1]) for column in x.T[:4]]) == 0
    selection, expected = stepwise(x, y), sm.OLS(y, sm.add_constant(x[:, 1:3])).fit()
    assert sorted(selection.chosen) == [1, 2]
    assert (selection.r2, selection.adjusted_r2) == pytest.approx((expected.rsquared, expected.rsquared_adj))
