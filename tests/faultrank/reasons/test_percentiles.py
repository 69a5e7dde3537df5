"""Where a value stands, against the definitions taken row by row."""

import numpy as np
import pytest

from faultrank.reasons.percentiles import percentiles_of


@pytest.mark.parametrize("seed", range(5))
def test_shares_and_leaders_with_ties_and_gaps(seed):
    chance = np.random.default_rng(seed)
    values, parents = chance.choice([np.nan, *range(6)], 60), chance.integers(15, size=60)
    shares, is_most = percentiles_of(values, parents)
    for row, value in enumerate(values):
        siblings = values[parents == parents[row]]
        assert is_most[row] == (len(siblings) >= 4 and sum(siblings >= value) == 1)
        assert np.isnan(value) or shares[row] == np.mean(values >= value)
