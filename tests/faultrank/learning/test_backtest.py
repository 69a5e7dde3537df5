from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import faultrank
from faultrank.api.backtest import run_backtest
from faultrank.cli import app
from predictor.evaluation.backtest import Period, evaluate, with_baseline_scores
from tests.support.repos import java


def period(faults, ours, size):
    faults, ours, size = (np.array(values, dtype=float) for values in (faults, ours, size))
    names = list(map(str, range(len(faults))))
    return Period(
        date(2020, 1, 1), date(2021, 1, 1), "c", "bundled", names, size, faults, {"faultrank": ours, "size": size}
    )


def test_worked_example():
    result = evaluate("x", "files", [period([3, 0, 1, 0, 0], [5, 4, 3, 2, 1], [40, 10, 10, 20, 20])], [])
    row = result.table.set_index(["date", "ranking"]).loc["all", "faultrank"]
    assert row["AUC"] == pytest.approx(5 / 6)  # of 2 x 3 pairs, one is out of order
    assert row["first_20"] == 2
    assert row["fifth_of_rows"] == 3 / 4
    assert row["fifth_of_code"] == 3 / 4 / 2  # half of the first file
    curve = result.curves().query("ranking == 'faultrank' and of == 'rows'")["found"]
    assert curve.iloc[[0, 20, 40, 60, 100]].tolist() == pytest.approx([0, 0.75, 0.75, 1, 1])


@pytest.fixture
def noisy():
    chance = np.random.default_rng(0)
    faults = np.repeat([1, 0], [100, 400])
    return faults, lambda signal: np.exp(signal * faults + chance.normal(size=500))


def test_the_interval_is_as_wide_as_delong_says_however_often_a_file_is_seen(noisy):
    faults, scores = noisy
    once = period(faults, scores(1), scores(1))
    row = evaluate("x", "files", [once] * 4, []).table.iloc[0]
    wins = once.scores["faultrank"][:100, None] > once.scores["faultrank"][100:]
    variance = wins.mean(axis=1).var(ddof=1) / 100 + wins.mean(axis=0).var(ddof=1) / 400
    assert row["AUC_high"] - row["AUC_low"] == pytest.approx(2 * 1.96 * variance**0.5, rel=0.1)


@pytest.mark.parametrize(
    ("ours", "size", "verdict"),
    [(2, 1, "beat size"), (2.5, 2.5, "no better than size"), (1, 2, "worse than size"), (1, -1, "beat chance")],
)
def test_the_verdict(noisy, ours, size, verdict):
    faults, scores = noisy
    assert evaluate("x", "files", [period(faults, scores(ours), scores(size))], []).frame().attrs["ranking"] == verdict


def test_the_verdict_names_the_baseline_with_the_largest_roc_area(noisy):
    faults, scores = noisy
    one = period(faults, scores(1.5), scores(0.5))
    one = replace(one, scores={**one.scores, "hotspots": scores(3)})
    result = evaluate("x", "files", [one], [])
    assert result.headline == "The ranking did worse than the best baseline (hotspots) here"
    assert f"against {roc_auc_score(faults, one.scores['hotspots']):.3f}" in result.figures


def test_a_perfect_ranking_of_three_faulty_files_is_too_few_to_tell():
    result = evaluate("x", "files", [period([1] * 3 + [0] * 47, range(50, 0, -1), [5] * 50)] * 4, [])
    assert result.headline.startswith("Too few faults to tell")


def test_two_fixes_that_changed_twenty_files_are_too_few_to_tell():
    one = period([1] * 20 + [0] * 30, range(50, 0, -1), [5] * 50)
    assert evaluate("x", "files", [one], []).judgement.result == "better"
    assert evaluate("x", "files", [replace(one, distinct_faults=2)], []).judgement.result == "too few faults"


def test_rows_that_were_never_fixed_go_by_size():
    metrics = pd.DataFrame({"SLOC": [10, 9000, 50], "Commits": [1, 0, 0], "RecentFixes": [0.01, 0, 0]})
    scores = with_baseline_scores(np.ones(3), metrics, "file")
    assert list(np.argsort(-scores["earlier fixes"])) == list(np.argsort(-scores["hotspots"])) == [0, 1, 2]
    assert scores["earlier fixes"][1] > scores["earlier fixes"][2]


def test_each_date_is_ranked_as_rank_would_have_and_scored_on_what_followed(troubled):
    result = run_backtest(troubled.path, jobs=1)
    assert len(result.periods) == 4
    for each in result.periods:
        then = faultrank.rank(troubled.path, rev=each.commit, jobs=1).sort_values("file")
        assert each.scores["faultrank"] == pytest.approx(then["score"].to_numpy())
    last = result.periods[-1]
    assert last.faults.sum() == len(faultrank.faults(troubled.path, since=last.commit))
    assert result.leads["size"].low > 0


def test_the_command_shows_the_baselines(troubled):
    done = CliRunner().invoke(app, ["backtest", str(troubled.path), "--dates", "1", "--jobs", "1"])
    assert all(words in done.stdout for words in ("size", "hotspots", "earlier fixes", "20% of code"))


def test_too_little_history_is_named(repo):
    repo.commit("Start", {"A.java": java("A", [0])})
    with pytest.raises(faultrank.InputError, match="too little history"):
        faultrank.backtest(repo.path)


def test_the_plan_is_scored_as_it_would_have_been_made(troubled):
    result = run_backtest(troubled.path, level="method", dates=1, jobs=1)
    (reading,) = result.plan.readings
    commit = result.periods[0].commit
    planned = faultrank.rank(troubled.path, rev=commit, level="method", order="density", jobs=1)
    assert sorted(reading.orders["plan"]) == pytest.approx(sorted(planned["score"]))
    assert result.plan.faults == faultrank.faults(troubled.path, since=commit)["id"].nunique()
    assert result.frame().set_index(["date", "ranking"])["plan_fifth"]["all", "faultrank"] == result.plan.share("plan")
