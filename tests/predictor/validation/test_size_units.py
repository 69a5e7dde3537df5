"""The unit of size does not change which metrics are validated."""

import numpy as np
import pandas as pd
import pytest

from predictor.tables.datasets import label_table
from predictor.tables.table import read_table
from predictor.validation.study import validate


@pytest.mark.parametrize(("name", "unit"), [("loc", 1), ("KLOC", 1000), ("size", 100_000)])
def test_a_metric_that_only_follows_size_is_not_solid(name, unit):
    chance = np.random.default_rng(3)
    normal = chance.normal(size=1200)
    lines = np.ceil(np.exp(4 + 1.2 * normal))
    table = {
        name: lines / unit,
        "wmc": chance.poisson(3 * np.sqrt(lines)),
        "cbo": chance.poisson(3 * np.log1p(lines)),
        "bug": (chance.random(1200) < 1 / (1 + np.exp(1.5 - 1.3 * normal))).astype(int),
    }
    assert validate(label_table(read_table(pd.DataFrame(table)))).solid == []
