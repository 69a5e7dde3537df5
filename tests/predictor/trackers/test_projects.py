"""Exports in which two projects share a report's number."""

import pandas as pd
import pytest

import faultrank
from faultrank import InputError
from predictor.trackers.citations import CitationFinder
from predictor.trackers.exports import read_exports
from tests.support.repos import java

SUMMARIES = ["Add a dark mode", "Total is wrong after the discount"]
LINKS = [f"https://example.org/team/{name}/-/issues/12" for name in ("site", "shop")]


def reports(**columns):
    return pd.DataFrame({"title": SUMMARIES, "labels": ["feature", "bug"], **columns})


GROUP = reports(iid=12, web_url=LINKS)


@pytest.mark.parametrize(
    ("export", "projects"),
    [
        (GROUP, ["team/site", "team/shop"]),
        (reports(number=12, url=[link.replace("/-", "") for link in LINKS]), ["team/site", "team/shop"]),
        (reports(number=12, repository=[{"name": "x", "nameWithOwner": f"{o}/x"} for o in "ab"]), ["a/x", "b/x"]),
        (reports(iid=12, project_id=[2, 1]), ["2", "1"]),
        ([GROUP[:1], GROUP[1:]], ["team/site", "team/shop"]),
    ],
)
def test_both_reports_are_kept(export, projects):
    table = faultrank.classify(export)
    assert list(table["id"]) == [f"{project}#12" for project in projects]
    assert list(table["summary"]) == SUMMARIES


def test_two_reports_with_one_number_and_no_project_are_refused():
    with pytest.raises(InputError, match=r"number 12: 'Add a dark mode' and 'Total.*with their URLs"):
        faultrank.classify(reports(number=12))


def test_a_tracker_that_numbers_its_projects_together_keeps_its_ids():
    assert list(faultrank.classify(reports(id=[1, 2], project_id=[2, 1], url=LINKS))["id"]) == ["1", "2"]


@pytest.mark.parametrize("name", ["team/shop#12", "12"])
def test_a_corrected_type_goes_to_its_own_report(name):
    corrected = pd.DataFrame([{"id": name, "type": "ARB", "evidence": "", "summary": SUMMARIES[1]}])
    assert list(faultrank.classify([GROUP, corrected])["type"]) == ["NOC", "ARB"]


@pytest.mark.parametrize(
    ("message", "in_group", "alone"),
    [
        ("Closes #12", ["team/shop#12"], ["12"]),
        ("Closes team/shop#12", ["team/shop#12"], ["12"]),
        (f"Closes {LINKS[1]}", ["team/shop#12"], ["12"]),
        ("Closes site#12", ["team/site#12"], []),
        (f"Closes {LINKS[0]}", ["team/site#12"], []),
        ("Closes https://example.org/other/lib/issues/12", [], []),
    ],
)
def test_a_commit_names_the_report_of_one_project(message, in_group, alone):
    assert [
        each.id for each in CitationFinder(read_exports([GROUP]).reports, "team/shop").fixed_by(message)
    ] == in_group
    assert [each.id for each in CitationFinder(read_exports([GROUP[1:]]).reports).fixed_by(message)] == alone


def test_the_remote_says_which_project_the_repository_is(repo):
    repo.commit("Start", {"A.java": java("A", [0])})
    repo.commit("Round totals, closes #12", {"A.java": java("A", [1])})
    repo.git("remote", "add", "origin", "https://example.org/other/team/shop.git")
    with pytest.raises(InputError, match=r"2 projects \(team/shop and team/site\).*git remote add"):
        faultrank.faults(repo.path, issues=GROUP, jobs=1)
    repo.git("remote", "add", "upstream", "git@example.org:team/shop.git")
    for issues in GROUP, faultrank.classify(GROUP):
        table = faultrank.faults(repo.path, issues=issues, jobs=1)
        assert table[["id", "file", "summary"]].to_numpy().tolist() == [["team/shop#12", "A.java", SUMMARIES[1]]]


@pytest.mark.parametrize(
    ("remote", "files"),
    [
        ("git@example.org:team/site.git", ["A.java"]),
        ("https://example.org/fork/Shop.git", ["A.java", "B.java"]),
        ("../mirror", ["A.java", "B.java"]),
    ],
)
def test_a_plain_number_is_no_report_of_another_project(repo, remote, files):
    repo.commit("Start", {"A.java": java("A", [0]), "B.java": java("B", [0])})
    repo.commit("Round totals, closes team/shop#12", {"A.java": java("A", [1])})
    repo.commit("Add a theme, closes #12", {"B.java": java("B", [1])})
    repo.git("remote", "add", "origin", remote)
    assert sorted(faultrank.faults(repo.path, issues=GROUP[1:], jobs=1)["file"]) == files
