import math

import pytest

import faultrank
from extractor.metrics import history_metrics
from tests.support.repos import Repo, java


def measured(path, level="file", **options):
    return faultrank.metrics(path, level=level, history=True, jobs=1, **options).set_index(level)


# Of A.java below. The last commit is on day 730, so changes weigh 1/9 on day 0, 1/4 on day 365 and 1 on day 730.
WORKED = {
    "Commits": 5,
    "LinesAdded": 4 + 1 + 1 + 1,
    "LinesDeleted": 0 + 1 + 1 + 0,
    "Authors": 2,
    "Ownership": 80,
    "MinorAuthors": 0,
    "Age": 730,
    "IdleDays": 0,
    "Fixes": 1,
    "CoChangedFiles": 1,
    "RecentCommits": 1 / 9 + 1 / 4 + 1 / 4 + 1,
    "RecentWeeks": 1 / 9 + 1 / 4 + 1,
    "RecentChurn": 4 / 9 + 2 / 4 + 2 / 4 + 1,
    "RecentFixes": 1 / 4,
    "RecentCoChanges": 1 / 9 + 1 / 4 + 1 / 4,
    "FolderWeeks": ((1 / 9 + 1 / 4 + 1) + (1 / 9 + 1 / 4)) / 2,
    "FolderFixes": (1 / 4 + 1 / 4) / 2,
    "UsedWeeks": 1 / 9 + 1 / 4,
    "NamedWeeks": 1 / 9 + 1 / 4,
}
# Of its method a0, whose one line was last written on day 365.
WORKED_FOR_METHOD = {
    "Commits": 3,
    "Fixes": 1,
    "IdleDays": 365,
    "RecentCommits": 1 / 9 + 1 / 4 + 1 / 4,
    "RecentLines": 1 / 4,
    "CommitShare": 100 * (1 / 9 / 3 + 1 / 4 / 2 + 1 / 4 / 2),  # the first commit wrote three methods, the others two
    "FixShare": 100 / 4 / 2,
    "Newness": 100 / 9,
    "FileCommitDensity": 10_000 * (1 / 9 / 2 + 1 / 4 / 2 + 1 / 4 / 2 + 1) / (5 + 100),
    "FileFixDensity": 10_000 * (1 / 4 / 2) / (5 + 100),
    "FolderFixDensity": 10_000 * (1 / 4) / (5 + 3 + 100),
    "FileCommits": WORKED["RecentCommits"],
    "FileFixes": WORKED["RecentFixes"],
    "FolderWeeks": WORKED["FolderWeeks"],
}


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("worked"))
    repo.commit("Start", {"p/A.java": java("A", [0, 0]), "p/B.java": java("B", [0])}, day=0)
    repo.commit("Fix a crash", {"p/A.java": java("A", [1, 0]), "p/B.java": java("B", [1])}, day=365, author="two")
    repo.commit("Tune", {"p/A.java": java("A", [2, 0]), "p/B.java": java("B", [2])}, day=365)
    repo.commit("Extend", {"p/A.java": java("A", [2, 0, "new B().b0()"])}, day=730)
    repo.commit("Explain", {"p/A.java": "/**\n * An A.\n */\n" + java("A", [2, 0, "new B().b0()"])}, day=730)
    repo.commit("Release", {"NEWS": "Much later.\n"}, day=1500)
    return repo


def test_every_metric_has_its_worked_value(worked):
    assert {*WORKED, *WORKED_FOR_METHOD} == {metric.name for metric in history_metrics()}
    assert measured(worked.path).loc["p/A.java", list(WORKED)].to_dict() == pytest.approx(WORKED)


@pytest.mark.parametrize(("aggregate", "commits"), [("mean", 4), ("sum", 8), ("max", 5)])
def test_modules_aggregate_their_files(worked, aggregate, commits):
    assert measured(worked.path, "module", aggregate=aggregate).loc["p", "Commits"] == commits


def test_a_method_has_its_own_history_and_that_of_its_file(worked):
    rows = measured(worked.path, "method")
    assert rows.loc["a0", list(WORKED_FOR_METHOD)].to_dict() == pytest.approx(WORKED_FOR_METHOD)
    assert rows.loc[["a1", "a2"], ["Commits", "Fixes", "Age"]].to_numpy().tolist() == [[1, 0, 730], [1, 0, 0]]


def test_an_author_of_under_a_twentieth_is_minor(repo):
    for number in range(21):
        repo.commit("Change", {"A.java": java("A", [number])}, author="one" if number else "two")
    assert measured(repo.path).loc["A.java", "MinorAuthors"] == 1


def test_renames_are_followed_and_a_new_file_under_the_old_name_starts_afresh(repo):
    repo.commit("Start", {"A.java": java("A", range(9))})
    repo.commit("Fix it", {"A.java": java("A", range(10))})
    repo.commit("Rename", {"A.java": None, "B.java": java("A", range(10))})
    repo.commit("Another", {"A.java": java("Other", [0])})
    table = measured(repo.path)
    assert table[["Commits", "Fixes"]].to_dict("index") == {
        "A.java": {"Commits": 1, "Fixes": 0},
        "B.java": {"Commits": 2, "Fixes": 1},
    }


def test_a_file_that_is_rewritten_as_it_moves_keeps_its_past(repo):
    repo.commit("Start", {"old/A.java": java("A", range(3))})
    repo.commit("Move", {"old/A.java": None, "new/A.java": java("Rewritten", range(9))})
    assert measured(repo.path).loc["new/A.java", ["Commits", "Age"]].tolist() == [2, 1]


def test_a_branch_counts_once_though_the_file_was_renamed_meanwhile(repo):
    repo.commit("Start", {"A.java": java("A", range(9))})
    repo.git("switch", "-qc", "side")
    repo.commit("Fix it", {"A.java": java("A", range(10))})
    repo.git("switch", "-q", "main")
    repo.commit("Rename", {"A.java": None, "B.java": java("A", range(9))})
    repo.git("merge", "--no-ff", "-m", "Merge the fix", "side")
    assert measured(repo.path).loc["B.java", ["Commits", "Fixes"]].tolist() == [2, 1]


def test_a_cherry_picked_fix_counts_once(repo):
    repo.commit("Start", {"A.java": java("A", [0]), "B.java": java("B", [0])})
    repo.git("switch", "-qc", "side")
    fix = repo.commit("Fix it", {"A.java": java("A", [1])})
    repo.git("switch", "-q", "main")
    repo.commit("Other work", {"B.java": java("B", [1])})
    repo.git("cherry-pick", fix)
    repo.git("merge", "--no-ff", "-m", "Merge", "side")
    assert measured(repo.path).loc["A.java", "Fixes"] == 1


def test_sweeping_and_ignored_commits_count_for_nothing(repo):
    repo.commit("Start", {f"C{i}.java": java(f"C{i}", [0]) for i in range(31)})
    repo.commit("Fix one", {"C0.java": java("C0", [1])})
    repo.commit("Fix all", {f"C{i}.java": java(f"C{i}", [2]) for i in range(31)})
    ignored = repo.commit("Fix two", {"C1.java": java("C1", [3])})
    repo.commit("Ignore", {".git-blame-ignore-revs": f"\ufeff{ignored.upper()} # reformatting\r\n"})
    table = measured(repo.path)
    assert (
        table["Commits"][table["Commits"] > 0].to_dict()
        == table["Fixes"][table["Fixes"] > 0].to_dict()
        == {"C0.java": 1}
    )


def test_mailmap_joins_authors(repo):
    repo.commit("Start", {"A.java": java("A", [0])}, author="one")
    before = repo.commit("Change", {"A.java": java("A", [1])}, author="two")
    repo.commit("Map", {".mailmap": "one <one@example.com> <two@example.com>\n"})
    assert measured(repo.path).loc["A.java", "Authors"] == 1
    assert measured(repo.path, rev=before).loc["A.java", "Authors"] == 2


def test_an_uncommitted_file_has_empty_values(repo):
    repo.commit("Start", {"A.java": java("A", [0])})
    (repo.path / "New.java").write_text(java("New", [0]))
    table = measured(repo.path)
    assert math.isnan(table.loc["New.java", "Commits"])
    assert "uncommitted or in a submodule: 1." in table.attrs["notes"][-1]
