"""Carrozza et al.'s study, on noise and on a planted signal."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import faultrank
import predictor.models.algorithms
from faultrank.api.compare import comparison
from faultrank.cli import app


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    """Growing trees would take most of these tests' time."""
    monkeypatch.setattr(predictor.models.algorithms, "TREES", 10)


def noise(rows=19, metrics=77, seed=0):
    """The paper's shape: 19 modules, 77 metrics, and faults in about half."""
    random = np.random.default_rng(seed)
    names = ["SLOC", "CountWaitNotify", *(f"Metric{number}" for number in range(metrics - 2))]
    table = pd.DataFrame(random.lognormal(3, 1, (rows, metrics)), columns=names)
    return table.assign(faults=random.permutation(np.resize([0, 1, 0, 3], rows)))


def test_workers_import_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "joblib.py").write_text("open('ran', 'w')")
    noise(metrics=3).to_csv(tmp_path / "table.csv", index=False)
    code = "import faultrank; faultrank.compare('table.csv', repeats=1, jobs=2)"
    done = subprocess.run([sys.executable, "-P", "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr, (tmp_path / "ran").exists()) == (0, "", False)


def planted(table):
    return table.assign(CountWaitNotify=(1 + table["CountWaitNotify"] / 1000) * 4.0 ** table["faults"].clip(upper=2))


def test_noise_stays_at_chance_and_has_no_winner():
    results = [comparison(noise(seed=seed), repeats=3, jobs=1) for seed in range(4)]
    for result in results:
        assert len(result.results) == 4 * 6 + 1
        assert result.results["F"].mean() < 0.6
        assert not result.results["beats_size"].any()
        assert result.conclusion.startswith("Too few faults to tell")
    # Selecting on all the rows would have looked like a finding. Selecting inside the folds does not.
    assert np.mean([result.selections[0].r2 for result in results]) > 0.5
    assert pd.concat(result.results for result in results).query("selection == 'stepwise'")["F"].mean() < 0.6


def test_a_planted_signal_is_found_even_where_size_happens_to_predict():
    result = comparison(planted(noise(seed=0)), repeats=3, jobs=1)
    assert result.results["F"].max() > 0.9
    assert "Too few faults" in result.conclusion and "extended metrics does far better than chance" in result.conclusion


def test_a_planted_signal_wins_where_size_does_not_predict():
    result = comparison(planted(noise(seed=3)), repeats=5, jobs=1)
    best = result.results.query("best").iloc[0]
    assert best["F"] > 0.9 and best["metric_set"] == "extended"
    assert best["beats_size"] and best["wilcoxon_best_overall"]
    assert not result.results.query("metric_set == 'traditional'")["beats_size"].any()
    assert result.selections[1].share_of_folds["CountWaitNotify"] == 1
    assert "beats size alone" in result.conclusion and "exceptions add to the others" in result.conclusion
    winner = result.frame().attrs["winner"]
    assert winner["metric_set"] == "extended" and f"{winner['algorithm']} on" in result.conclusion


def test_it_says_when_nothing_beats_size():
    table = noise(rows=300, metrics=5).drop(columns="CountWaitNotify")
    table["faults"] = np.random.default_rng(1).poisson(table["SLOC"] / 30)
    result = faultrank.compare(table, repeats=2, jobs=1)
    assert set(result["metric_set"]) == {"traditional", "size"}
    assert (
        "no predictor is significantly better than size alone" in result.attrs["notes"][-1]
        and "rank by SLOC" in result.attrs["notes"][-1]
    )


def test_no_algorithm_wins_by_bending_size_into_another_curve():
    """Faults are in proportion to size, which a straight line in log size fits badly."""
    random = np.random.default_rng(0)
    size = np.ceil(random.lognormal(4, 1.2, 900))
    table = pd.DataFrame({"SLOC": size, "Noise": random.poisson(3, 900), "faults": random.poisson(size / 60)})
    attrs = faultrank.compare(table, task="regression", repeats=2, jobs=1).attrs
    assert not attrs["beats_size"]
    assert attrs["size"]["pearson"] == pytest.approx(table["faults"].corr(table["SLOC"]), abs=0.03)
    assert attrs["size"]["AUC"] == pytest.approx(roc_auc_score(table["faults"] > 0, size), abs=0.01)


def test_a_model_that_finds_no_faulty_row_is_seen_to(tmp_path):
    noise(rows=90, metrics=3).assign(faults=([1] + [0] * 9) * 9).to_csv(tmp_path / "table.csv", index=False)
    result = faultrank.compare(tmp_path / "table.csv", repeats=1, jobs=1)
    floor = 0.9 * 2 * 0.9 / 1.9  # the clean rows' F, weighted by their share
    blind = result.query("algorithm == 'logistic'").iloc[0]
    assert (blind["recall_faulty"], blind["recall"], blind["F"]) == pytest.approx((0, 0.9, floor))
    assert list(result["F_flag_nothing"]) == pytest.approx([floor] * len(result))
    assert list(result).index("F_faulty") < list(result).index("F")
    assert (result.attrs["verdict"], result.attrs["winner"]) == ("too few rows", None)
    arguments = ["compare", str(tmp_path / "table.csv"), "--repeats", "1", "--jobs", "1"]
    lines = CliRunner().invoke(app, arguments).stdout.splitlines()
    assert lines[0] == result.attrs["notes"][-1]
    assert "flag nothing 0.500 0% 0.000 0.853" in [" ".join(line.split()) for line in lines]


def test_three_classes_are_weighted_by_their_rows():
    table = planted(noise(rows=48, metrics=4))
    table.loc[:3, "Metric0"] = np.nan
    rows = faultrank.compare(table, task="three-class", repeats=1, jobs=1)
    assert list(rows["F"]) == pytest.approx(list((2 * rows["F_0"] + rows["F_1"] + rows["F_more"]) / 4))
    assert rows["F"].max() == 1


def test_the_command_compares_regressors(tmp_path):
    planted(noise(rows=60, metrics=4)).to_csv(tmp_path / "table.csv", index=False)
    arguments = ["compare", str(tmp_path / "table.csv"), "--task", "regression", "--repeats", "1", "--jobs", "1"]
    CliRunner().invoke(app, [*arguments, "-o", str(tmp_path / "out.csv")], catch_exceptions=False)
    rows = pd.read_csv(tmp_path / "out.csv").set_index(["metric_set", "selection", "algorithm"])
    tree = rows.loc["extended", "none", "regression-tree"]
    # A test fold has 20 rows with about 20 faults, and its 4 worst rows have 3 each.
    assert (tree["pearson"], tree["top20_normalized"], tree["R2"]) == pytest.approx((1, 1, 1))
    assert tree["top20"] == pytest.approx(12 / 20, abs=0.08)
    assert "size alone" in CliRunner().invoke(app, arguments).stdout


@pytest.mark.parametrize(
    ("faults", "task", "message"),
    [
        ([1, 1] + [0] * 17, "binary", "too few faults to tell"),
        ([1, 0] * 9 + [0], "regression", "needs counts of faults"),
        ([2, 0] * 9 + [0], "three-class", "0 in class '1'"),
    ],
)
def test_messages_name_the_cause(faults, task, message):
    with pytest.raises(faultrank.InputError, match=message):
        faultrank.compare(noise().assign(faults=faults), task=task)


def test_only_the_same_data_and_options_reuse_cached_folds():
    def compared(table, **options):
        stages = set()
        result = faultrank.compare(table, jobs=1, progress=lambda stage, *_: stages.add(stage), **options)
        return result, "Cross-validating" in stages

    table = noise(metrics=3, seed=11)
    (first, ran_first), (again, ran_again) = compared(table, repeats=1), compared(table, repeats=1)
    assert (ran_first, ran_again) == (True, False)
    pd.testing.assert_frame_equal(again, first, check_exact=True)
    assert again.attrs["notes"] == first.attrs["notes"]
    assert compared(table, repeats=1, cache=False)[1]
    assert compared(table, repeats=1, task="regression")[1]
    assert compared(planted(table), repeats=1)[1]
    assert compared(table.assign(faults=table["faults"].to_numpy()[::-1]), repeats=1)[1]
