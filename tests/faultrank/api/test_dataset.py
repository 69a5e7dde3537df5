"""A revision's metrics with the faults fixed since, on repositories whose fixes are known."""

import json
from datetime import date

import pandas as pd
import pytest

import faultrank
from tests.support.commands import run
from tests.support.repos import Repo, java


def pair(first, second):
    return java("B", [first, 0]) + java("Inner", [0, second])


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """v1.0 is on the main line, and v1.1 and v1.2 on a branch from it. Day 0 is 2020-01-01."""
    repo = Repo(tmp_path_factory.mktemp("dataset") / "released")
    repo.commit("Import", {"a/A.java": java("A", [0] * 9), "a/B.java": pair(0, 0), "c/C.java": java("C", [0])}, day=0)
    repo.commit("Fix crash, APP-1", {"c/C.java": java("C", [1])}, day=10)
    repo.git("tag", "v1.0")
    repo.git("checkout", "-qb", "release")
    repo.commit("Fix crash on the branch", {"c/C.java": java("C", [2]), "c/Only.java": java("Only", [0])}, day=20)
    repo.git("tag", "v1.1")
    repo.commit("Fix leak on the branch", {"c/Only.java": java("Only", [1])}, day=25)
    repo.git("tag", "v1.2")
    repo.git("checkout", "-q", "main")
    repo.commit("Fix overflow, APP-2", {"a/A.java": java("A", [1] + [0] * 8), "a/B.java": pair(0, 1)}, day=40)
    repo.commit("Move A", {"a/A.java": None, "z/A.java": java("A", [1] + [0] * 8), "z/N.java": java("N", [0])}, day=50)
    repo.commit("Fix race, APP-3", {"z/A.java": java("A", [2] + [0] * 8), "z/N.java": java("N", [1])}, day=100)
    repo.commit("Add an option", {"c/C.java": java("C", [1, 5])}, day=110)
    return repo.path


def faults_of(path, level="file", **options):
    table = faultrank.dataset(path, level=level, jobs=1, **options)
    return dict(zip(table[level], table["faults"], strict=True))


@pytest.mark.parametrize("rev", ["v1.0", "v1.1"])
def test_the_metrics_are_those_at_the_revision_and_the_faults_those_after_it(released, rev):
    table = faultrank.dataset(released, rev=rev, jobs=1)
    then = faultrank.metrics(released, rev=rev, level="file", history=True, jobs=1)
    pd.testing.assert_frame_equal(table.drop(columns="faults"), then)
    rows = table.set_index("file")
    assert dict(rows["faults"][:3]) == {"a/A.java": 2, "a/B.java": 1, "c/C.java": 0}
    assert rows.loc["c/C.java", "Fixes"] == {"v1.0": 1, "v1.1": 2}[rev]


@pytest.mark.parametrize(
    ("level", "expected"), [("module", {"a": 2, "c": 0}), ("class", {"A": 2, "B": 0, "Inner": 1, "C": 0})]
)
def test_a_fault_counts_once_for_each_row_that_its_fix_changed(released, level, expected):
    assert faults_of(released, level, rev="v1.0") == expected


@pytest.mark.parametrize("rev", ["v1.0", "v1.1"])
def test_a_method_has_the_faults_of_its_own_lines(released, rev):
    found = faults_of(released, "method", rev=rev)
    assert {name: count for name, count in found.items() if count} == {"a0": 2, "inner1": 1}


@pytest.mark.parametrize("until", ["2020-02-10", date(2020, 3, 1), "main~2"])
def test_fixes_count_until_a_day_or_a_revision(released, until):
    assert faults_of(released, rev="v1.0", until=until) == {"a/A.java": 1, "a/B.java": 1, "c/C.java": 0}


def test_both_ends_may_be_on_a_release_branch(released):
    found = faults_of(released, rev="v1.1", until="v1.2")
    assert found == {"a/A.java": 0, "a/B.java": 0, "c/C.java": 0, "c/Only.java": 1}


def test_a_fix_that_was_backported_is_no_fault_of_the_release(tmp_path):
    repo = Repo(tmp_path)
    repo.commit("Import", {"A.java": java("A", [0]), "B.java": java("B", [0])})
    repo.git("branch", "release")
    fix = repo.commit("Fix crash in A", {"A.java": java("A", [1]), "New.java": java("New", [0])})
    repo.commit("Fix crash in B", {"B.java": java("B", [1]), "New.java": java("New", [1])})
    repo.git("checkout", "-q", "release")
    repo.git("cherry-pick", fix)
    repo.git("checkout", "-q", "main")
    table = faultrank.dataset(tmp_path, rev="release", jobs=1)
    assert (list(table["Fixes"]), list(table["faults"])) == ([1, 0, 0], [0, 1, 1])


def test_the_summary_gives_no_date_before_the_measured_commit(tmp_path):
    repo = Repo(tmp_path)
    repo.commit("Import", {"A.java": java("A", [0]), "B.java": java("B", [0])}, day=0)
    repo.git("checkout", "-qb", "slow")
    repo.commit("Fix crash in A", {"A.java": java("A", [1])}, day=5)
    repo.git("checkout", "-q", "main")
    measured = repo.commit("Add an option", {"B.java": java("B", [0, 1])}, day=20)
    repo.git("merge", "--no-edit", "slow")
    repo.commit("Fix crash in B", {"B.java": java("B", [1, 1])}, day=30)
    notes = faultrank.dataset(tmp_path, rev=measured, jobs=1).attrs["notes"]
    assert notes[-1].endswith("(2020-01-21), 2 had fixes after that commit, up to 2020-01-31.")


def test_labels_end_where_an_export_does(released, tmp_path):
    export = tmp_path / "jira.csv"
    export.write_text(
        "Issue key,Issue Type,Summary,Status,Resolution,Created\n"
        "APP-1,Bug,Crash,Closed,Fixed,2020-01-05\nAPP-2,Bug,Overflow,Closed,Fixed,2020-02-05\n"
        "APP-9,Bug,Slow,Open,,2020-03-05\n"
    )
    table = faultrank.dataset(released, rev="v1.0", issues=export, jobs=1)
    assert list(table["faults"]) == [1, 1, 0]  # the race of April is beyond the export
    assert (table.attrs["first_day"], table.attrs["last_day"]) == (date(2020, 1, 11), date(2020, 2, 20))
    with pytest.raises(faultrank.InputError, match="known faults are dated from 2020-01-05 to 2020-02-29"):
        faultrank.dataset(released, rev="main~2", issues=export, jobs=1)


def test_a_list_labels_its_own_time_and_messages_tell_of_the_time_before(released):
    listed = faultrank.faults(released, since="v1.0", until="2020-03-01", jobs=1)
    table = faultrank.dataset(released, rev="v1.0", faults=listed[listed["file"] != "a/B.java"], jobs=1)
    assert (list(table["faults"]), list(table["Fixes"])) == ([1, 0, 0], [0, 0, 1])


def test_a_list_of_names_needs_a_revision(released):
    names = pd.DataFrame({"file": ["a/B.java"], "faults": [3]})
    assert faults_of(released, rev="v1.0", faults=names) == {"a/A.java": 0, "a/B.java": 3, "c/C.java": 0}
    with pytest.raises(faultrank.InputError, match="no dates: give as --rev"):
        faultrank.dataset(released, faults=names)


def test_too_short_a_history_asks_for_a_revision(released):
    with pytest.raises(faultrank.InputError, match="name one with --rev"):
        faultrank.dataset(released)


def test_with_no_revision_it_takes_the_one_that_rank_learns_from(project, tmp_path):
    table = faultrank.dataset(project.path, jobs=1)
    learned = f"12 of 40 files had fixes from {table.attrs['first_day']} to {table.attrs['last_day']}"
    assert any(learned in note for note in faultrank.rank(project.path, jobs=1).attrs["notes"])
    assert list(table["faults"] > 0) == list(table["module"] == "core")
    assert faultrank.dataset(project.path, until="2022-01-01", jobs=1).attrs["last_day"] <= date(2022, 1, 1)

    # Here earlier fixes lie in just the files that have later ones, and are still no copy of the outcome.
    run("dataset", project.path, "-o", tmp_path / "dataset.csv")
    models = []
    for source in (project.path, tmp_path / "dataset.csv"):
        weights = faultrank.train(source, output=tmp_path / "model.json")
        assert {"Fixes", "RecentFixes", "CountDeclMethodDefault"} <= set(weights["metric"]) and "faults" not in set(
            weights["metric"]
        )
        assert (weights.attrs["rows"], weights.attrs["faulty"]) == (40, 12)
        models.append(json.loads((tmp_path / "model.json").read_text())["estimator"]["weights"])
    assert models[0] == pytest.approx(models[1], abs=1e-6)


def test_validate_takes_a_repository_and_a_table_refuses_its_options(project):
    result = faultrank.validate(project.path, rev="HEAD~5", jobs=1)
    assert result.attrs["rev"] == project.git("rev-parse", "HEAD~5") and "Fixes" in set(result["metric"])
    with pytest.raises(faultrank.InputError, match="--until applies to a repository"):
        faultrank.validate(pd.DataFrame({"loc": [1], "bugs": [1]}), until="v1")
