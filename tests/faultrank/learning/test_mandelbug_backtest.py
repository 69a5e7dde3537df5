from datetime import date

import pytest
from typer.testing import CliRunner

import faultrank
from extractor.history.commits import day_of
from faultrank.api.backtest import run_backtest
from faultrank.cli import app
from faultrank.labels.time_range import labelled_times


def test_each_ranking_is_the_one_that_rank_would_have_made(project, tmp_path):
    export = project.export(tmp_path / "jira.csv")
    result = run_backtest(project.repo.path, issues=export, target="mandelbug", dates=1, jobs=1)
    (period,) = result.periods
    for name, target in (("faultrank", "mandelbug"), ("all faults", "any")):
        then = faultrank.rank(project.repo.path, issues=export, target=target, rev=period.commit, jobs=1)
        assert period.scores[name] == pytest.approx(then.sort_values("file")["score"].to_numpy())
    assert any("first 20% of modules held 100% of the Mandelbugs, against 0% by size" in n for n in result.notes)


def test_no_window_passes_the_export(project, tmp_path):
    export = project.export(tmp_path / "jira.csv", until=date(2021, 6, 30))
    table = faultrank.backtest(project.repo.path, issues=export, jobs=1).query("date != 'all'")
    assert "2020-01-31" <= table["date"].min() < table["until"].max() <= "2021-06-30"


@pytest.mark.parametrize(
    ("first", "last", "closes"),
    [
        ("2020-01-05", "2021-03-10", "2021-02-28"),
        ("2020-01-05", "2021-03-31", "2021-03-31"),
        ("2021-03-02", "2021-03-10", "2021-03-10"),
    ],
)
def test_labels_end_with_the_last_whole_month(first, last, closes):
    times = labelled_times(date.fromisoformat(first), date.fromisoformat(last))
    assert [str(day_of(time)) for time in times] == [first, closes]


@pytest.mark.parametrize("prefix", ["MQ", "OTHER"], ids=["by commit", "by component"])
def test_a_fault_counts_once_in_a_module(project, tmp_path, prefix):
    export = project.export(tmp_path / "jira.csv", prefix=prefix)
    level = "module" if prefix == "MQ" else "file"
    result = run_backtest(project.repo.path, issues=export, target="mandelbug", level=level, dates=1, jobs=1)
    (period,) = result.periods
    expected = sum(bug.component == "net" and period.start < bug.day <= period.end for bug in project.bugs)
    assert result.rows_are == "modules"
    assert dict(zip(period.names, period.faults, strict=True)) == {"net": expected, "ui": 0, "util": 0}
    then = faultrank.rank(
        project.repo.path, issues=export, target="mandelbug", level="module", rev=period.commit, jobs=1
    )
    assert period.scores["faultrank"] == pytest.approx(then.sort_values("module")["score"].to_numpy())


def test_a_reviewers_types_are_the_labels(project, tmp_path):
    faults = faultrank.faults(project.repo.path, issues=project.export(tmp_path / "jira.csv"))
    faults["type"] = faults["type"].map({"NAM": "BOH", "BOH": "MAN"})
    result = run_backtest(project.repo.path, faults=faults, target="mandelbug", level="module", dates=1, jobs=1)
    assert (result.periods[0].faults > 0).tolist() == [False, True, False]


def test_labels_from_diffs_are_called_that(project):
    arguments = ["backtest", str(project.repo.path), "--target", "mandelbug", "--dates", "1", "--jobs", "1"]
    done = CliRunner().invoke(app, arguments)
    assert "all faults" in done.stdout
    assert "looks better on these labels" in done.stderr
