import pandas as pd
import pytest

import faultrank
from tests.support import write_tree
from tests.support.commands import run
from tests.support.repos import Repo, java


@pytest.fixture
def branch(tmp_path):
    """It changes B, and main has changed C since it left."""
    repo = Repo(tmp_path / "repo")
    repo.commit(
        "Start", {f"src/{name.lower()}/{name}.java": java(name, range(9 * at + 1)) for at, name in enumerate("ABCD")}
    )
    repo.git("branch", "work")
    repo.commit("Go on", {"src/c/C.java": java("C", [7])})
    repo.git("checkout", "-q", "work")
    repo.commit("Work", {"src/b/B.java": java("B", []), "src/test/BTest.java": "class BTest {}"})
    return repo


def changed(path, **options):
    return sorted(faultrank.rank(path, changed_since="main", **options)["file"])


def test_rows_keep_their_place_in_the_whole_ranking(branch):
    whole, part = (faultrank.rank(branch.path, model="code", changed_since=since) for since in (None, "main"))
    pd.testing.assert_frame_equal(part, whole[whole["file"] == "src/b/B.java"].reset_index(drop=True))
    assert part["rank"][0] > 1
    assert any(note.endswith("1 of 4 ranked files, and 1 that the ranking leaves out.") for note in part.attrs["notes"])
    assert faultrank.rank(branch.path, changed_since="main", level="module")["module"].tolist() == ["src/b"]
    assert "1 file changed since main, ranked among 4" in run("rank", branch.path, "--changed-since", "main").stdout


def test_work_that_is_not_committed_counts_unless_a_revision_is_named(branch):
    write_tree(branch.path, {"src/a/A.java": java("A", [5]), "src/New.java": java("New", [1])})
    (branch.path / "src/d/D.java").unlink()
    assert changed(branch.path / "src") == ["New.java", "a/A.java", "b/B.java"]
    assert changed(branch.path / "src", rev="HEAD") == ["b/B.java"]


def test_line_ends_are_no_change_and_no_filter_is_run(branch):
    write_tree(branch.path, {"src/a/A.java": java("A", [0]).replace("\n", "\r\n"), ".gitattributes": "* filter=x"})
    branch.git("config", "filter.x.clean", "touch ran; cat")
    assert changed(branch.path) == ["src/b/B.java"]
    assert not (branch.path / "ran").exists()


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.md", "a.sarif"])
def test_no_change_is_no_error(branch, tmp_path, name):
    run("rank", branch.path, "--changed-since", "HEAD", "-o", tmp_path / name, "--report", tmp_path / "a.html")
    assert "java" not in (tmp_path / name).read_text()
    assert "No ranked file has changed since HEAD" in (tmp_path / "a.html").read_text()


def test_mistakes_are_named(branch, tmp_path):
    branch.git("clone", "-q", "--depth=1", "--no-single-branch", branch.path.as_uri(), tmp_path / "shallow")
    plain = write_tree(tmp_path / "plain", {"A.java": java("A", [1]), "table.csv": "file,SLOC\nA.java,1\n"})
    for path, since, cause in (
        (branch.path, "nowhere", "has no commit 'nowhere'"),
        (branch.path, "--output=x", "has no commit"),
        (tmp_path / "shallow", "origin/main", "fetch-depth: 0"),
        (plain, "main", "--changed-since needs a git repository"),
        (plain / "table.csv", "main", "--changed-since applies to a source tree"),
    ):
        with pytest.raises(faultrank.InputError, match=cause):
            faultrank.rank(path, changed_since=since)
