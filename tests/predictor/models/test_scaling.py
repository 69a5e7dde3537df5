"""No rare or extreme value gives one row most of a tree's risk, whichever model scores it."""

import math

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from predictor.models.adapting import adapt_logistic, adapt_poisson
from predictor.models.model import bundled_names, load_model, to_json
from predictor.models.scaling import limit_outliers
from predictor.models.scoring import freeze_scaling, score
from predictor.tables.datasets import label_table
from predictor.tables.table import measured_table, read_table
from predictor.training import NAMES, fit

RELATIVE = [name for name in bundled_names() if load_model(name).scaling == "relative"]


def made_up_tree(names, seed):
    """Each metric is long-tailed, rare, absent, or the same in every row. Row 0 is an ordinary one."""
    chance = np.random.default_rng(seed)
    rows = (60, 300, 3000)[seed % 3]
    kinds = (np.ceil(chance.lognormal(2, 1, (rows, len(names)))), chance.random((rows, len(names))) < 0.01, 0, 40)
    values = np.choose(chance.integers(4, size=len(names)), kinds).astype(float)
    values[0] = np.median(values, axis=0)
    return pd.DataFrame(values, columns=names)


def scores(model, rows):
    return score(replace(model, level=None), measured_table(rows, "made up")).scores.to_numpy()


def largest_share(model, rows):
    """The most of the risk that row 0 gets when one of its metrics is changed."""
    shares = []
    for name in model.feature_names:
        for value in (0, 1e9):
            changed = rows.copy()
            changed.loc[0, name] = value
            result = scores(model, changed)
            shares.append(result[0] / result.sum())
    return np.max(shares)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", bundled_names())
def test_one_metric_cannot_give_a_row_most_of_the_risk(name, seed):
    model = load_model(name)
    assert largest_share(model, made_up_tree(model.feature_names, seed)) < 0.5


@pytest.mark.parametrize(("seed", "name"), list(enumerate(RELATIVE)))
def test_nor_can_it_in_an_adapted_model_or_on_the_fixed_scale_of_a_diff(seed, name):
    prior = load_model(name)
    rows = made_up_tree(prior.feature_names, seed)
    # The faults follow the rare values, which pushes their weights up.
    faults = ((rows == 1).any(axis=1) | (rows.index % 6 == 1)).to_numpy()
    adapt = adapt_poisson if prior.level == "method" else adapt_logistic
    model = adapt(prior, measured_table(rows, "made up"), faults.astype(float))
    fixed = freeze_scaling(model, rows.to_numpy())
    assert scores(fixed, rows) == pytest.approx(scores(model, rows))
    assert largest_share(model, rows) < 0.5
    assert largest_share(fixed, rows) < 0.5


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("algorithm", NAMES)
def test_nor_can_it_in_a_trained_model(algorithm, relative, tmp_path):
    chance = np.random.default_rng(0)
    rows = pd.DataFrame({"SLOC": np.ceil(chance.lognormal(4, 1, 200)), "Locks": (np.arange(200) % 60 == 1) * 1.0})
    faults = chance.poisson(rows["SLOC"] / 200 + 5 * rows["Locks"])
    model = fit([label_table(read_table(rows.assign(bugs=faults)))], algorithm, relative=relative)
    (tmp_path / "model.json").write_text(to_json(model))
    assert largest_share(load_model(tmp_path / "model.json"), rows) < 0.5


def test_bounding_keeps_ordinary_values_and_the_order_of_all():
    ordinary, limit = np.linspace(-1, 2, 7), math.sqrt(2 * math.log(1000))
    assert limit_outliers(ordinary, 1000) == pytest.approx(ordinary)
    result = limit_outliers(np.linspace(-1000, 1000, 4001), 1000)
    assert (np.diff(result) > 0).all()
    assert -limit / 2 < result[0] and result[-1] < limit
