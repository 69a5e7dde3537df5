"""El Emam et al.'s method, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests
from typer.testing import CliRunner

import faultrank
from faultrank.api.validate import validation
from faultrank.cli import app
from predictor.models.scoring import score
from predictor.tables.table import read_table


def classes(rows, seed=0):
    """Risk rises with log size and with CBO, and with nothing else."""
    random = np.random.default_rng(seed)
    size, coupling = np.ceil(random.lognormal(4.5, 1.2, rows)), random.poisson(4, rows)
    return pd.DataFrame(
        {
            "class": [f"shop.C{number}" for number in range(rows)],
            "SLOC": size,
            "CBO": coupling,
            "FollowsSize": random.poisson(size / 5),
            "FollowsRoot": random.poisson(np.sqrt(size)),
            "Noise": random.poisson(3, rows),
            "faults": (random.random(rows) < expit(1.2 * np.log(size) + 0.5 * coupling - 8.5)).astype(int),
        }
    )


@pytest.fixture(scope="module")
def large():
    table = classes(1500)
    return validation(table.assign(Echo=table["CBO"] + table["Noise"]))


def test_only_a_metric_that_adds_to_size_is_validated(large):
    rows = large.metrics.set_index("metric")
    assert large.validated == ["CBO", "Echo"]
    assert rows.loc["FollowsSize", "p_without_size"] < 0.001
    assert rows.loc["FollowsRoot", "p_one_sided"] < 0.05  # the paper's own test is fooled
    assert rows.loc["CBO", "coefficient"] == pytest.approx(0.5, abs=0.1)


def test_a_redundant_metric_stays_out_of_the_model(large):
    assert [(step.metric, step.kept) for step in large.deviance] == [("CBO", True), ("Echo", False)]
    assert large.correlations.loc[0, "rho"] == pytest.approx((4 / 7) ** 0.5, abs=0.05)
    size, best = large.nested
    assert (best.name, best.method) == ("SLOC + CBO", "stratified 10-fold")
    assert best.roc_area > size.roc_area + 0.03
    assert large.conclusion.startswith("CBO and Echo have solid evidence beyond size.")
    assert "beats SLOC alone" in large.conclusion


def test_the_conclusion_is_data_too(large):
    attrs = large.frame().attrs
    assert attrs["validated"] == ["CBO", "Echo"] and attrs["solid"] == ["CBO", "Echo"]
    assert list(attrs["model"]) == ["intercept", "log(1 + SLOC)", "log(1 + CBO)"]
    assert attrs["beats_size"] is True and attrs["roc_area"] > attrs["size_roc_area"] and attrs["rows"] == 1500


def test_a_metric_that_lowers_the_deviance_and_adds_no_roc_area_is_dropped():
    """It marks only rows that size has put on top already."""
    table = classes(1500)[["SLOC", "faults"]].astype(float)
    table["SLOC"] = np.log(table["SLOC"])
    top = table.nlargest(80, "SLOC").index
    table.loc[top, "faults"] = ([1] * 19 + [0]) * 4
    result = validation(table.assign(Top=table.index.isin(top) * 1))
    assert [(step.metric, step.kept) for step in result.deviance] == [("Top", True)]
    assert [trial.kept for trial in result.trials] == [True, False]
    assert result.model().feature_names == ["SLOC"] and not result.beats_size


def test_a_gain_within_chance_is_not_announced():
    table = classes(320)
    weak = table["CBO"] + np.random.default_rng(1).normal(10, 2, len(table))
    result = validation(table[["faults"]].assign(SLOC=np.log(table["SLOC"]), Weak=weak))
    assert result.best.name == "SLOC + Weak" and 0 < result.best.roc_area - result.nested[0].roc_area < 0.03
    assert not result.beats_size
    assert "is not shown to beat SLOC alone" in result.conclusion and "may be chance" in result.conclusion


@pytest.mark.parametrize("rows", [150, 700])
def test_huge_clean_rows_do_not_weaken_size(rows):
    """They flatten a slope on raw size, and pooled folds then scramble its order."""
    table = classes(rows)[["SLOC", "FollowsRoot", "faults"]]
    table.loc[:2, ["SLOC", "faults"]] = 100_000, 0
    result = validation(table)
    assert result.frame().attrs["size_roc_area"] == pytest.approx(roc_auc_score(table["faults"], table["SLOC"]))
    assert not result.beats_size
    scores = score(result.model(), read_table(table)).scores  # as `train --algorithm validated` stores it
    assert roc_auc_score(table["faults"], scores) >= roc_auc_score(table["faults"], table["SLOC"]) - 1e-9


def test_size_ranks_smallest_first_where_that_is_better():
    table = classes(320)[["SLOC", "faults"]]
    table["faults"] = 1 - table["faults"]
    result = validation(table)
    assert result.best.roc_area == pytest.approx(roc_auc_score(table["faults"], -table["SLOC"]))
    assert "SLOC alone, smallest first" in result.conclusion


def test_the_papers_raw_scale_stays_where_it_fits():
    table = classes(600)[["SLOC", "CBO", "faults"]]
    table["SLOC"] = np.log(table["SLOC"])  # the logit is now a straight line in both
    expected = sm.Logit(table["faults"], sm.add_constant(table[["SLOC", "CBO"]])).fit(disp=False).params
    model = faultrank.validate(table).attrs["model"]
    assert [model["intercept"], model["SLOC"], model["CBO"]] == pytest.approx(list(expected), rel=1e-4)


def test_the_headline_names_solid_metrics_by_their_evidence_and_no_fragile_one():
    random = np.random.default_rng(1)
    table = classes(600)[["SLOC", "CBO", "faults"]]
    # Its standard deviation is huge, and so is its change in odds, but its evidence is weaker than CBO's.
    table.insert(0, "Blurred", (table["CBO"] + random.normal(0, 2, 600)).clip(lower=0))
    table.loc[table["faults"].idxmax(), "Blurred"] = 500
    for number in range(40):
        table[f"Noise{number}"] = random.poisson(3, 600)
    result = validation(table)
    assert result.validated[0] == "Blurred"
    assert result.headline == "CBO and Blurred have solid evidence beyond size"
    assert result.fragile and all(name.startswith("Noise") for name in result.fragile)
    assert not set(result.fragile) & set(result.best.metrics)
    rows = result.tested
    assert list(rows["p_weakest_adjusted"]) == pytest.approx(multipletests(rows["p_weakest"], method="fdr_bh")[1])


def test_an_effect_that_rests_on_influential_rows_is_fragile():
    table = classes(320)[["SLOC", "faults"]].assign(Odd=np.arange(320) % 2)
    table.loc[:11, ["SLOC", "Odd", "faults"]] = 50, 9, 1
    table.loc[0, "faults"] = 0
    result = validation(table)
    assert (result.solid, result.fragile) == ([], ["Odd"])
    assert "Odd" not in result.headline and any("influential" in note and "Odd" in note for note in result.notes)


def test_a_handful_of_faults_is_too_few_to_tell():
    table = classes(320)[["SLOC", "CBO", "faults"]]
    table = pd.concat([table[table["faults"] == 0], table[table["faults"] == 1].nlargest(8, "CBO")])
    result = validation(table)
    assert result.headline.startswith("Too few faults to tell") and not result.solid and not result.beats_size


def test_no_p_is_written_as_zero(tmp_path):
    classes(6000)[["SLOC", "CBO", "faults"]].to_csv(tmp_path / "table.csv", index=False)
    CliRunner().invoke(app, ["validate", str(tmp_path / "table.csv"), "-o", str(tmp_path / "out.csv")])
    assert pd.read_csv(tmp_path / "out.csv").set_index("metric").loc["CBO", "G_p"] > 0
    printed = CliRunner().invoke(app, ["validate", str(tmp_path / "table.csv")]).stdout
    assert "(p < 0.0001)" in printed and "(p 0)" not in printed


def test_small_tables_are_tested_leaving_one_out():
    table = classes(85, seed=2)[["SLOC", "CBO", "faults"]]
    best = validation(table, prevalence=0.1).best
    x, y = sm.add_constant(table[["SLOC", "CBO"]]), table["faults"]
    left_out = np.array([sm.Logit(y.drop(n), x.drop(n)).fit(disp=False).predict(x.loc[[n]])[n] for n in x.index])
    youden = [np.mean(left_out[y == 1] >= c) + np.mean(left_out[y == 0] < c) - 1 for c in left_out]
    assert (best.name, best.method) == ("SLOC + CBO", "leave-one-out")
    assert best.roc_area == pytest.approx(roc_auc_score(y, left_out))
    assert (best.j, best.cutoff) == pytest.approx((max(youden), left_out[np.argmax(youden)]), abs=1e-4)
    assert best.accuracy == pytest.approx(0.1 * best.sensitivity + 0.9 * best.specificity)


def test_awkward_metrics_are_named_and_get_no_coefficient():
    table = classes(320)
    table = table.assign(
        Zero=0,
        Rare=table.index < 5,
        Constant=7,
        Bytes=table["SLOC"] * 40,
        Telltale=table["faults"] * 10 + table["Noise"] % 3 + 1,
        CBO=table["CBO"].mask(table.index < 20),
    )
    result = faultrank.validate(table)
    rows = result.set_index("metric")
    awkward = rows.loc[["Zero", "Rare", "Constant", "Bytes", "Telltale"]]
    assert awkward["coefficient"].isna().all() and not awkward["validated"].any()
    assert list(awkward["nonzero"][:2]) == [0, 5]
    assert "separation" in rows.loc["Telltale", "verdict"] and "Telltale" in result.attrs["notes"][-1]
    assert (rows.loc["CBO", "rows"], rows.loc["CBO", "validated"]) == (300, True)


def test_log_size_is_rejected_and_a_size_of_two_values_rejects_nothing():
    table = classes(320)[["SLOC", "CBO", "faults"]]
    assert validation(table.assign(LogSize=np.log1p(table["SLOC"]))).validated == ["CBO"]
    assert validation(table.assign(SLOC=np.where(table["SLOC"] > 90, 200, 50))).validated == ["CBO"]


def test_an_influential_class_is_named_and_the_fit_repeated_without_it():
    table = classes(320)[["class", "SLOC", "CBO", "faults"]]
    table.loc[0, ["CBO", "faults"]] = 60, 0
    row = faultrank.validate(table).set_index("metric").loc["CBO"]
    rest = faultrank.validate(table[1:]).set_index("metric").loc["CBO"]
    assert row["influential"] == "shop.C0"
    assert row["coefficient_without_influential"] == pytest.approx(rest["coefficient"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (classes(50).drop(columns="SLOC"), "no column of size"),
        (pd.DataFrame({"loc": range(10), "bugs": [0] * 5 + [1] * 5}), "separation"),
        (pd.DataFrame({"loc": range(10), "bugs": [0, 1] + [0] * 8}), "too few faults to tell"),
    ],
)
def test_messages_name_the_cause(table, message):
    with pytest.raises(faultrank.InputError, match=message):
        faultrank.validate(table)


def test_a_misspelt_target_does_not_pass_for_any():
    with pytest.raises(faultrank.InputError, match="not one of any, mandelbug"):
        faultrank.validate(classes(50), target="mandelbugs")


def test_the_command_joins_mandelbugs_and_opens_with_its_conclusion(tmp_path):
    table = classes(320)
    table.drop(columns="faults").to_csv(tmp_path / "metrics.csv", index=False)
    listing = table[["class"]].assign(id=table.index, type=np.where(table["faults"], "NAM", "BOH"))
    listing.to_csv(tmp_path / "faults.csv", index=False)
    arguments = [str(tmp_path / "metrics.csv"), "--faults", str(tmp_path / "faults.csv"), "--target", "mandelbug"]
    result = CliRunner().invoke(app, ["validate", *arguments])
    assert result.stdout.splitlines()[0] == validation(table).conclusion
    assert f"320 classes, {table['faults'].sum()} of them faulty" in result.stderr
