from dataclasses import replace

import numpy as np
import pytest

import faultrank
from extractor.discovery.project_names import title_of
from faultrank.api.rank import ranking
from faultrank.output.trust import describe_trust
from predictor.evaluation.effort_aware import HOTSPOTS, LARGEST, PLAN
from tests.support import FIXTURES
from tests.support.commands import run
from tests.support.repos import Repo, java


@pytest.mark.parametrize(("level", "model"), [("file", "history"), ("method", "method")])
def test_the_curve_ranks_with_nothing_after_its_date(troubled_copy, tmp_path, level, model):
    """Its orders are those of a repository in which the later commits were never made."""
    repo = troubled_copy
    repo.git("mv", "core", "engine")
    repo.commit("Move the core", {})
    repo.commit("Fix a crash", {"ui/Ui1.java": java("Ui1", range(40)), "ui/Ui0.java": None})
    today = ranking(repo.path, level=level, jobs=1)
    past = today.choice.hindsight
    repo.git("branch", "then", today.model.training[-1].name)
    old = Repo(tmp_path / "old")
    old.git("pull", "-q", repo.path, "then")
    assert old.git("log", "-1", "--format=%cs") == str(past.reading.start)

    then = ranking(old.path, level=level, model=model, order="density", jobs=1, cache=False)
    rows = then.tables[level].sort_values("reasons", key=lambda each: each.map(lambda why: why.position))
    assert past.scores == pytest.approx(rows["risk"].to_numpy())
    assert past.reading.orders[PLAN] == pytest.approx(rows["score"].to_numpy())
    assert list(past.reading.orders[LARGEST]) == list(rows["SLOC"])
    commits = {
        file: int(old.git("rev-list", "--count", "--min-parents=1", "HEAD", "--", file)) for file in set(rows["file"])
    }
    hotspots = rows["file"].map(commits) * rows.groupby("file")["SLOC"].transform("sum")
    assert list(past.reading.orders[HOTSPOTS]) == list(hotspots)
    fixed = set(rows["file"][past.reading.faults > 0])
    assert fixed == {"ui/Ui1.java", *(f"core/Core{at}.java" for at in range(12))}


def test_the_summary_says_how_the_first_rows_did(troubled):
    result = ranking(troubled.path, jobs=1)
    past = result.choice.hindsight
    fixed = int((past.reading.faults[np.argsort(-past.scores)[:20]] > 0).sum())
    # Only the small files of core/ were fixed, and 25 others are larger than any of them.
    assert f"{fixed} of the first 20 files were fixed" in describe_trust(result).figures
    assert "size 0" in describe_trust(result).figures.rpartition("(")[2]
    assert f"Trust: {describe_trust(result).sentence}" in faultrank.rank(troubled.path, jobs=1).attrs["notes"]
    assert "the best baseline" in run("plan", troubled.path, "--jobs", 1).stderr


def test_it_says_when_there_is_no_evidence_or_it_is_no_better(troubled, troubled_copy, tmp_path):
    assert (
        "not tested on this repository: only the default"
        in describe_trust(ranking(troubled.path, model="code", jobs=1)).sentence
    )
    young = Repo(tmp_path / "young")
    young.commit("Import", {"A.java": java("A", [1])})
    assert (
        "not tested on this repository: the history has too few" in describe_trust(ranking(young.path, jobs=1)).sentence
    )
    assert "was not tested" in describe_trust(ranking(FIXTURES / "demo", jobs=1)).sentence

    for number in range(28):  # the faults move to where there were none
        troubled_copy.commit(f"Fix leak {number}", {f"ui/Ui{number}.java": java(f"Ui{number}", [99, 98])})
    verdict = describe_trust(ranking(troubled_copy.path, jobs=1))
    assert "faults per line" in verdict.headline and "found more" not in verdict.headline
    assert "`faultrank plan`" in verdict.caveat


def test_it_admits_that_the_model_knew_this_project(troubled_copy):
    assert "trained partly" not in describe_trust(ranking(troubled_copy.path, jobs=1)).sentence
    troubled_copy.git("remote", "add", "origin", "git@example.com:apache/ZooKeeper.git")
    assert "trained partly on zookeeper" in describe_trust(ranking(troubled_copy.path, jobs=1)).sentence


@pytest.mark.parametrize(
    ("folder", "origin", "title"),
    [
        ("repo", "https://me:secret@example.com/team/broker.git/", "broker"),
        ("repo", "example.com:broker", "broker"),
        ("repo", "../broker/.git", "broker"),
        ("broker", "../repo", "broker"),
        ("broker", "https://me:secret@example.com", "broker"),
        ("repo", None, "repo"),
    ],
)
def test_a_project_is_named_after_its_origin(tmp_path, folder, origin, title):
    repo = Repo(tmp_path / folder)
    (repo.path / "net").mkdir()
    if origin:
        repo.git("remote", "add", "origin", origin)
    assert [title_of(repo.path), title_of(repo.path / "net")] == [title, f"{title}/net"]


def test_a_change_to_java_alone_is_not_warned_of_headers(tmp_path):
    repo = Repo(tmp_path / "mixed")
    repo.commit("Import", {"A.java": java("A", [1]), "b.cpp": "#include <lost/lost.h>\nint b() { return 1; }\n"})
    for change, is_warned in (({"A.java": java("A", [2])}, False), ({"c.cpp": "int c() { return 2; }\n"}, True)):
        repo.commit("Change", change)
        notes = faultrank.rank(repo.path, level="method", changed_since="HEAD~1", jobs=1).attrs["notes"]
        assert any("headers not found" in note for note in notes) == is_warned


def test_one_fix_of_many_files_is_one_fault(troubled):
    past = ranking(troubled.path, jobs=1).choice.hindsight
    fixes = faultrank.faults(troubled.path, since=str(past.reading.start))
    assert past.test("risk").faults <= fixes["id"].nunique()
    swept = replace(past, reading=replace(past.reading, distinct_faults=1))
    assert (past.test("risk").has_enough_faults, swept.test("risk").outcome) == (True, "too few faults")
