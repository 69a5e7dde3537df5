"""A reason is true of its row, can be checked, and names only what raised the score."""

import subprocess

import pytest

import faultrank
from faultrank.output.reasons import describe_reason
from faultrank.reasons.reason import Reason
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model
from tests.support.commands import run


def ranked(tree, level, scored=None, **weights):
    model = Model(
        algorithm="test",
        level=scored or level,
        training=[],
        scaling="relative",
        features=list(map(Feature, weights)),
        estimator=Linear(0, list(weights.values()), "log"),
    )
    return faultrank.rank(tree.path, level=level, model=model, jobs=1).set_index(level)["reasons"]


def last_fix(shop):
    return subprocess.check_output(
        ["git", "log", "-1", "--abbrev=9", '--format=%h "%s"', shop.fixes[-1]], cwd=shop.path, text=True
    ).strip()


@pytest.mark.parametrize(("level", "name"), [("file", "net/Pool.java"), ("class", "net.Pool"), ("method", "drain")])
def test_fixes_are_counted_in_a_span_with_the_last_commit(shop, level, name):
    assert ranked(shop, level, RecentFixes=1)[name].startswith(
        f"fixed 3 times in the last year, last by {last_fix(shop)}"
    )


def test_a_metric_of_the_whole_history_counts_all_of_it(shop):
    assert ranked(shop, "file", Fixes=1)["net/Pool.java"].startswith("fixed 4 times in the whole history")


def test_a_module_has_reasons_of_its_own(shop):
    expected = f"fixed 3 times in the last year, last by {last_fix(shop)}; its only file is Pool.java"
    assert ranked(shop, "module", "file", RecentFixes=1)["net"] == expected


def test_nesting_has_its_line_and_what_sets_it_apart(shop):
    assert ranked(shop, "method", MaxNesting=1)["drain"] == "nested 4 levels deep at line 13 (the most in its file)"


def test_complexity_names_the_method_that_has_most_of_it(shop):
    # drain: 1 + 2 + 3 + 4 for its nested loops and ifs. close: 1 for its catch.
    assert (
        ranked(shop, "file", SumCognitive=1)["net/Pool.java"] == "cognitive complexity 11, 10 of it in drain at line 8"
    )


def test_what_lowered_a_score_is_no_reason(shop):
    assert "fixed" not in ranked(shop, "method", MaxNesting=1, RecentFixes=-0.1)["drain"]


def test_a_table_of_scores_says_what_a_score_is(shop):
    assert "Score: relative risk" in run("rank", shop.path, "--jobs", 1).stdout


@pytest.mark.parametrize("subject", [{"file": "Pool.java"}, {"class_name": "Pool"}, {"method": "Pool.drain"}])
def test_explain_lists_the_commits_behind_a_metric_of_history(shop, subject):
    commits = faultrank.explain("RecentFixes", shop.path, jobs=1, **subject)
    assert commits["commit"].tolist() == shop.fixes[::-1]
    weights = [(1 + days / 365) ** -2 for days in (100, 200, 300, 890)]
    assert commits["weight"].tolist() == pytest.approx(weights)
    assert commits.attrs["value"] == pytest.approx(sum(weights))


def test_explain_takes_a_method_by_its_line(shop):
    lines = faultrank.explain("CountSleepCalls", shop.path, method="net/Pool.java:22", jobs=1)
    assert lines["line"].tolist() == [25]


def test_changes_that_were_all_fixes_are_told_once(shop):
    reasons = ranked(shop, "method", RecentFixes=1, RecentCommits=1)["drain"]
    assert "fixed 3 times" in reasons and "changed" not in reasons


def test_a_methods_own_fixes_are_not_told_again_of_its_file(shop):
    reasons = ranked(shop, "method", FixShare=1, FileFixDensity=1)
    assert reasons["drain"].count("fixed") == 1
    assert reasons["close"].startswith("its file was fixed 3 times")


def test_a_module_says_when_its_lines_are_only_those_of_its_methods(shop):
    # getSize 1, drain 13, pause 6 and close 6
    assert ranked(shop, "module", "method", SLOC=1)["net"].startswith("26 lines of code in its methods")


@pytest.mark.parametrize(
    ("metric", "value", "is_high", "words"),
    [
        ("CountAlike", 1, False, "not boilerplate: no other method has the same structure"),
        ("CountAlikeInFile", 3, False, "only 2 other methods in its file have the same structure"),
        ("MaxNesting", 1, True, "nested 1 level deep"),
    ],
)
def test_a_technical_metric_is_put_in_plain_words(metric, value, is_high, words):
    assert describe_reason(Reason(metric, value, is_high, 0.45), {metric: "a label"}) == words
