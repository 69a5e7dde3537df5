"""Leaving the lines of tests uncounted changes no fault, and no value of a measured file."""

import random

import pandas as pd
import pytest

from extractor.discovery.tree import Settings
from extractor.history.entity_history import HORIZON_YEARS
from extractor.history.fixes.recognition import fix_faults
from extractor.running.run import Run
from extractor.snapshot import open_snapshot
from extractor.snapshot.opening import measured_with_history, open_revision
from extractor.snapshot.tables import metrics_table
from tests.support.repos import Repo, java

METRICS = ["LinesAdded", "LinesDeleted", "RecentChurn", "RecentFixes", "RecentWeeks"]


def seen(path, *, count_tests, earlier=None):
    """Each fault's type, the table of the head or of an earlier revision, and how many changes were not counted."""
    with open_snapshot(path, None, Settings(), Run(jobs=1)) as snapshot:
        snapshot = measured_with_history(snapshot, count_tests=count_tests)
        history, faults = snapshot.history, fix_faults(snapshot.history)
        uncounted = sum(change.added is None for commit in history.commits for change in commit.changes)
        if earlier is None:
            return (
                [(fault.id, fault.type) for fault in faults],
                metrics_table(snapshot, "file", METRICS, faults),
                uncounted,
            )
        with open_revision(snapshot, history.revisions[earlier]) as then:
            return [], metrics_table(then, "file", METRICS), uncounted


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_edits_to_code_and_to_comments(tmp_path, seed):
    repo, chance = Repo(tmp_path), random.Random(seed)
    states = {f"{folder}/{name}{folder}.java": [0, 0] for folder in ("main", "test") for name in "AB"}

    def text(path):
        return java(path[5:-5], [states[path][0]]) + f"// {states[path][1]}\n"

    repo.commit("Start", {path: text(path) for path in states})
    for step in range(1, 20):
        edited = chance.sample(sorted(states), chance.randint(1, 3))
        for path in edited:
            states[path][chance.randrange(2)] = step
        repo.commit(chance.choice(["Fix a leak", "Add a menu"]), {path: text(path) for path in edited})
    whole, spared = (seen(tmp_path, count_tests=each) for each in (True, False))
    assert whole[0] == spared[0]
    pd.testing.assert_frame_equal(whole[1], spared[1])
    assert whole[2] == 0 < spared[2]


@pytest.mark.parametrize(
    "today", [{"B.java": "// @generated\n" + java("B", [2])}, {"B.java": None, "test/B.java": java("B", [2])}]
)
def test_a_file_that_was_not_always_left_out_is_counted(tmp_path, today):
    repo = Repo(tmp_path)
    for value in range(3):
        repo.commit("Edit", {"A.java": java("A", [value]), "B.java": java("B", [value])})
    repo.commit("Leave it out", today)
    _, table, uncounted = seen(tmp_path, count_tests=False, earlier=2)
    assert not uncounted
    assert table["LinesAdded"].tolist() == [3 + 2, 3 + 2]


def test_a_measured_file_is_counted_under_a_name_that_a_test_has_taken_since(tmp_path):
    repo = Repo(tmp_path)
    for value in range(3):
        repo.commit("Edit", {"A.java": java("A", [value]), "test/B.java": java("B", [value])})
    repo.commit("Move", {"test/B.java": None, "B.java": java("B", [2])})
    repo.commit("Add a test", {"test/B.java": java("Other", [5, 6, 7])})
    assert seen(tmp_path, count_tests=False)[1]["LinesAdded"].tolist() == [3 + 2, 3 + 2]


def test_a_test_that_moved_among_tests_is_not_counted(tmp_path):
    repo = Repo(tmp_path)
    repo.commit("Start", {"A.java": java("A", [0]), "test/B.java": java("B", [0])})
    repo.commit("Move", {"A.java": java("A", [1]), "test/B.java": None, "tests/B.java": java("B", [0])})
    repo.commit("Edit", {"A.java": java("A", [2]), "tests/B.java": java("B", [2])})
    assert seen(tmp_path, count_tests=False)[2] == 2  # the first commit edits no code, so all of it is counted


def test_the_revision_before_a_long_pause_keeps_its_fixes_and_changed_lines(tmp_path):
    repo = Repo(tmp_path)
    for value, day in enumerate([0, 1, 2, 3650]):
        repo.commit("Fix a leak" if value else "Start", {"A.java": java("A", [value])}, day=day - 3650)

    def before_the_pause(*years):
        with open_snapshot(tmp_path, None, Settings(), Run(jobs=1)) as snapshot:
            snapshot = measured_with_history(snapshot, *years)
            with open_revision(snapshot, snapshot.history.revisions[2]) as then:
                return metrics_table(then, "file", ["RecentChurn", "RecentFixes"], fix_faults(then.history))

    recent = before_the_pause(HORIZON_YEARS)
    assert recent["RecentFixes"].tolist() == [pytest.approx(2, abs=0.01)]  # two fixes, at most a day old
    pd.testing.assert_frame_equal(recent, before_the_pause())


def test_a_fix_that_was_merged_years_after_it_was_written_is_found(tmp_path):
    repo = Repo(tmp_path)
    repo.commit("Start", {"A.java": java("A", [0]), "B.java": java("B", [0])}, day=-3650)
    repo.git("checkout", "-q", "-b", "waiting")
    late = repo.commit("Fix a leak", {"A.java": java("A", [1])})
    repo.git("checkout", "-q", "main")
    for year in range(-9, 1):
        repo.commit("Fix a hang" if year == -9 else "Add a value", {"B.java": java("B", [year, 1])}, day=365 * year)
    repo.git("merge", "-q", "--no-edit", "waiting")
    with open_snapshot(tmp_path, None, Settings(), Run(jobs=1)) as snapshot:
        history = measured_with_history(snapshot, HORIZON_YEARS).history
    assert [fault.commits[0].id for fault in fix_faults(history)] == [late]
