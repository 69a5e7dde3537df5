"""The same code has the same faults, whatever the shape of its history."""

import random

import pytest

import faultrank
from extractor.history.commits import DAY
from extractor.history.log.backports import commits_after
from extractor.history.log.dates import RecordedDates, commit_times
from tests.support.repos import START, Repo, java


def fixes(repo):
    """The subjects of each file's fixes."""
    history = repo.history()
    paths = history.paths(repo.git("ls-files").split())
    edits = [(c.subject, change.file) for c in history.counted if c.subject.startswith("Fix") for change in c.edits]
    return sorted((paths.get(file), subject) for subject, file in edits)


def after(repo, revision):
    return [commit.subject for commit in commits_after(repo.history(), repo.git("rev-parse", revision))]


@pytest.fixture
def forked(repo):
    """On the release branch, with two fixes on main."""
    repo.commit("Start", {"A.java": java("A", [0] * 9), "B.java": java("B", [0])})
    repo.git("branch", "release")
    repo.commit("APP-7: Fix the lost lease (#12)", {"A.java": java("A", [1] + [0] * 8)})
    repo.commit("APP-7: Fix the lease once more", {"A.java": java("A", [1] + [0] * 7 + [1])}, day=90)
    repo.git("switch", "-q", "release")
    return repo


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("Take what is needed", 1),
        ("[1.x] APP-7: Fix the lost lease (#15)", 2),
        ("Backport APP-7", 2),
        ("Leases\n\n(cherry picked from commit {})", 2),
        ("Prepare 1.1\n\n* APP-7: Fix the lost lease\n* Raise the version", 2),
    ],
)
def test_a_backport_is_no_later_fault_but_a_second_fix_is(forked, message, value):
    text = java("A", [value] + [0] * 8)
    forked.commit(message.format(forked.git("rev-parse", "main~")), {"A.java": text}, day=5, author="two")
    forked.git("switch", "-q", "main")
    assert after(forked, "release") == ["APP-7: Fix the lease once more"]
    forked.git("merge", "-s", "ours", "-m", "Merge", "release")
    assert after(forked, "release") == ["APP-7: Fix the lease once more"]


def test_a_reverted_backport_or_another_fix_hides_nothing(forked):
    forked.git("cherry-pick", "main~")
    forked.git("revert", "--no-edit", "HEAD")
    forked.commit("Fix a crash of this branch", {"A.java": java("A", [0, 0, 0, 5] + [0] * 5)})
    forked.git("switch", "-q", "main")
    assert len(after(forked, "release")) == 2


def test_a_fix_that_repeats_its_ancestor_is_new(repo):
    for value, message in enumerate(["Start", "Fix the lost lease", "Tune", "Fix the lost lease"]):
        repo.commit(message, {"A.java": java("A", [value % 2])})
    assert after(repo, "HEAD~") == ["Fix the lost lease"]


@pytest.mark.parametrize("how", ["subtree", "moved first"])
def test_a_merged_project_keeps_its_fixes_apart_from_a_namesake(repo, tmp_path, how):
    library = Repo(tmp_path / "library")
    for project, name in ((library, "Lib"), (repo, "App")):
        project.commit("Start", {"Util.java": java(name, range(9))})
        project.commit(f"Fix {name}", {"Util.java": java(name, range(10))})
    expected = [("Util.java", "Fix App"), ("lib/Util.java", "Fix Lib")]
    if how == "moved first":
        library.commit("Move", {"Util.java": None, "lib/Util.java": java("Lib", range(10))})
        repo.git("pull", "-q", "--no-rebase", "--no-edit", "--allow-unrelated-histories", library.path, "main")
    else:
        repo.git("fetch", "-q", library.path, "main")
        repo.git("merge", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "FETCH_HEAD")
        repo.git("read-tree", "--prefix=lib/", "-u", "FETCH_HEAD")
        repo.commit("Add lib", {})
        library.commit("Fix more", {"Util.java": java("Lib", range(11))})
        repo.git("pull", "-q", "--no-rebase", "--no-edit", "-Xsubtree=lib", library.path, "main")
        expected.append(("lib/Util.java", "Fix more"))
    assert fixes(repo) == expected


@pytest.mark.parametrize(
    ("stays", "new", "owner"),
    [
        ("interface A {}\n", java("A", range(20)), "New.java"),
        (java("B", range(20)), java("A", range(20)), "New.java"),
        (java("A", range(21)), java("A", range(20)), "A.java"),  # a copy
        (java("A", range(14)), java("A", [0] * 14 + list(range(14, 20))), "A.java"),  # the smaller part
        ("interface A {}\n", java("B", range(20)), "A.java"),
    ],
    ids=range(5),
)
def test_fixes_go_where_most_of_the_code_went(repo, stays, new, owner):
    repo.commit("Start", {"A.java": java("A", range(19))})
    repo.commit("Fix it", {"A.java": java("A", range(20))})
    repo.commit("Extract", {"A.java": stays, "New.java": new})
    assert fixes(repo) == [(owner, "Fix it")]


@pytest.mark.parametrize("wrong", [0, START - 7000 * DAY, START + 900 * DAY, 2**32, 2**40])
@pytest.mark.parametrize("where", [1, 3])
@pytest.mark.parametrize("clocks", ["both", "committer"])
def test_one_wrong_clock_changes_no_other_date(wrong, where, clocks):
    right = {str(n): START + 50 * n * DAY for n in range(6)}
    log = {name: RecordedDates([str(int(name) - 1)] if int(name) else [], time, time) for name, time in right.items()}
    name = str(where)
    log[name] = log[name]._replace(committed=wrong, **({"written": wrong} if clocks == "both" else {}))
    times = commit_times(log, list(log))
    assert right["0"] <= times.pop(name) <= right.pop(name)
    assert times == right


def test_a_sparse_checkout_says_what_it_lacks(repo):
    repo.commit("Start", {"a/A.java": java("A", [0]), "b/B.java": java("B", [0])})
    repo.git("sparse-checkout", "set", "a")
    for job in (faultrank.metrics, faultrank.faults):
        assert any("sparse checkout" in note and "b/B.java" in note for note in job(repo.path, jobs=1).attrs["notes"])


@pytest.mark.parametrize("seed", range(4))
def test_a_history_told_another_way_has_the_same_faults(repo, seed):
    """Each fix lands plainly, by a merge, twice, with a wrong clock, or with its file moved on the way."""
    chance = random.Random(seed)
    values = {name: [0] * 12 for name in "ABC"}
    paths = {name: f"{name}.java" for name in values}
    repo.commit("Start", {paths[name]: java(name, values[name]) for name in values})
    repo.git("branch", "release")
    made, backported, days = [], set(), {}
    ways = ["plain", "merged", "picked", "clock", "moved", "moved in a merge", "extracted", "backported"]
    for number, way in enumerate(chance.sample(ways, len(ways)), 1):
        name, subject, day = chance.choice("ABC"), f"Fix fault number {number}", 40 * number
        values[name][number] = number
        path, text = paths[name], java(name, values[name])
        made.append((name, subject))
        if is_branch := way in ("merged", "picked", "moved in a merge"):
            repo.git("switch", "-qC", "side")
        fix = repo.commit(subject, {path: text}, day=chance.choice([-16000, 20000]) if way == "clock" else day)
        repo.day = day
        days |= {} if way == "clock" else {subject: START + day * DAY}
        if is_branch:
            repo.git("switch", "-q", "main")
            if way == "picked":
                repo.git("cherry-pick", "-x", fix)
            repo.git("merge", "--no-ff", "--no-commit", "side")
        files = {}
        if way.startswith(("moved", "extracted")):
            paths[name] = f"p{number}/{name}{number}.java"
            files = {path: "interface I {}\n" if way == "extracted" else None, paths[name]: text}
        repo.commit("Go on", files, day=day)
        if way == "backported":
            repo.git("switch", "-q", "release")
            repo.commit(f"[1.0] {subject}", {f"{name}.java": java(name, [-1] * 12)}, day=day + 1, author="two")
            repo.git("switch", "-q", "main")
            backported.add(subject)
    assert fixes(repo) == sorted((paths[name], subject) for name, subject in made)
    assert {each for each in after(repo, "release") if each != "Go on"} == {each for _, each in made} - backported
    history = repo.history()
    assert {c.subject: c.time for c in history.counted if c.subject in days} == days
    assert START < history.now <= START + 320 * DAY


def test_a_rebase_changes_no_date(repo):
    for day in (0, 1, 400):
        repo.commit("Fix it", {"A.java": java("A", [day])}, day=day)
    repo.day = 1500
    repo.git("rebase", "--force-rebase", "--root")
    assert [each.time for each in repo.history().revisions] == [START + day * DAY for day in (0, 1, 400)]
