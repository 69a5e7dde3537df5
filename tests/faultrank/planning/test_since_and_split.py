import json

import numpy as np
import pandas as pd
import pytest

import faultrank
from faultrank.planning.splitting import split_into_parts
from tests.support.commands import run
from tests.support.repos import Repo, java


@pytest.fixture
def released(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", {"A.java": java("A", [1, 2, 3]), "B.java": java("B", [4])})
    repo.git("tag", "v1")
    return repo


def test_since_plans_what_diff_finds_added_or_edited(released):
    assert faultrank.plan(released.path, since="v1", jobs=1).attrs["notes"][-1].startswith("No method was added")
    released.commit(
        "Work", {"A.java": "// moved down\n" + java("A", [1, 9, 3, 5]), "B.java": None, "p/B.java": java("B", [4])}
    )
    rows = faultrank.plan(released.path, since="v1", jobs=1)
    assert sorted(rows["method"]) == ["a1", "a3"] and rows.attrs["share_of_faults"] == pytest.approx(1)


def test_a_file_that_could_not_be_compared_is_planned_whole(released):
    released.commit("Damage it", {"B.java": bytes(range(256)) * 8})
    released.commit("Repair it", {"B.java": java("B", [4, 5])})
    rows = faultrank.plan(released.path, since="HEAD~", jobs=1)
    assert sorted(rows["method"]) == ["b0", "b1"] and "could not be compared: B.java" in " ".join(rows.attrs["notes"])


def split(files, lines, risk, count):
    return np.array(split_into_parts(pd.Series(files), pd.Series(lines), pd.Series(risk), count))


def test_parts_balance_both_lines_and_risk():
    assert split(list("abcd"), [10, 10, 10, 10], [9, 9, 1, 1], 2).tolist() in ([1, 2, 1, 2], [1, 2, 2, 1])
    assert split(list("abcde"), [3, 3, 2, 2, 2], [3, 3, 2, 2, 2], 2).tolist() == [1, 1, 2, 2, 2]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_random_plans_are_split_evenly_with_whole_files(count):
    random = np.random.default_rng(count)
    files, lines, risk = random.integers(0, 60, 200), random.integers(1, 60, 200), random.exponential(1, 200)
    parts = split(files, lines, risk, count)
    assert pd.Series(parts).groupby(files).nunique().max() == 1
    for values in (lines, risk):
        assert np.bincount(parts, values)[1:] == pytest.approx([values.sum() / count] * count, rel=0.05)


def test_a_split_plan_has_a_section_for_each_part_and_can_be_ticked(released, tmp_path):
    file = tmp_path / "plan.md"
    assert "only 2 parts" in run("plan", released.path, "--split", 3, "-o", file, "--jobs", 1).stderr
    opening, first, second = file.read_text().split("\n## Part ")
    file.write_text("\n## Part ".join([opening, first.replace("[ ]", "[x]"), second]))
    rows = faultrank.plan(released.path, split=2, jobs=1)
    rest = faultrank.plan(released.path, reviewed=file, jobs=1)
    assert set(rest["method"]) == set(rows["method"][rows["part"] == 2]) and "part" not in rest


@pytest.mark.parametrize("suffix", [".md", ".sarif", ".csv", ".json"])
def test_an_empty_plan_can_be_split_and_written(released, tmp_path, suffix):
    result = run("plan", released.path, "--since", "v1", "--split", 2, "-o", tmp_path / f"plan{suffix}", "--jobs", 1)
    assert "No method was added or edited since v1." in result.stderr and (tmp_path / f"plan{suffix}").exists()


@pytest.mark.parametrize("count", [0, -1, 1.5, "2"])
def test_the_number_of_parts_is_checked(count):
    with pytest.raises(faultrank.InputError, match="number of people"):
        faultrank.plan("nowhere", split=count)


def test_sarif_has_each_method_and_each_check_at_its_line(shop, tmp_path):
    run("plan", shop.path, "-o", tmp_path / "plan.sarif")
    (log,) = json.loads((tmp_path / "plan.sarif").read_text())["runs"]
    rows, found = faultrank.plan(shop.path, jobs=1), []
    for result in log["results"]:
        place = result["locations"][0]["physicalLocation"]
        found.append(
            (result["ruleId"] == "fault-prone", place["artifactLocation"]["uri"], place["region"]["startLine"])
        )
        assert log["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert [each[1:] for each in found if each[0]] == list(zip(rows["file"], rows["line"], strict=True))
    assert (False, "net/Pool.java", 32) in found  # the ignored exception
