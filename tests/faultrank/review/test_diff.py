import json
import re

import pandas as pd
import pytest

import faultrank
from tests.support import write_tree
from tests.support.commands import odd_tree, run
from tests.support.repos import Repo, java

POOL = """class Pool {
    int size;

    int take(int n) {
        synchronized (this) {
            size -= n;
        }
        for (int i = 0; i < n; i++) {
            if (i > size) { size += Math.abs(i - n); }
        }
        return size + %d;
    }

    void rest() throws Exception {
        size = 0;
    }
}
"""
LAST = POOL % 6
UNLOCKED = LAST.replace("        synchronized (this) {\n", "").replace("n;\n        }\n", "n;\n")
EDITED = LAST.replace("i > size", "i >= size")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Pool.take was fixed three times and changed five times more, each time with Table."""
    repo = Repo(tmp_path_factory.mktemp("diff") / "repo")
    plain = {f"ui/Ui{at}.java": java(f"Ui{at}", range(4)) for at in range(6)}
    repo.commit("Start", plain | {"test/Ui0Test.java": "class Ui0Test { Ui0 ui; }"})
    for at in range(-2, 7):
        message = f"Fix crash {at}" if at in (1, 3, 5) else f"Add option {at}"
        repo.commit(message, {"core/Pool.java": POOL % at, "core/Table.java": java("Table", [at])})
    for at in range(20):
        repo.commit("Add a look", {"ui/Ui5.java": java("Ui5", [at + 9, 1, 2, 3])})
    return repo


@pytest.fixture
def branch(original, tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.git("pull", "-q", original.path, "main")
    repo.git("checkout", "-q", "-b", "work")
    repo.day = original.day
    return repo


def diff(repo, files=None, **options):
    write_tree(repo.path, files or {})
    return faultrank.diff(repo.path, "main", **options)


def written(repo, name, *options):
    run("diff", repo.path, "--since", "main", "-o", repo.path.parent / name, *options)
    return (repo.path.parent / name).read_text()


def test_an_edit_gives_the_same_rows_however_it_is_committed_and_whatever_is_cached(branch):
    files = {"core/Pool.java": EDITED, "core/New.java": java("New", [1])}
    uncommitted = diff(branch, files)
    assert set(uncommitted["method"].dropna()) == {"take", "new0"}
    branch.commit("Tidy", {})
    pd.testing.assert_frame_equal(diff(branch), uncommitted)
    branch.git("commit", "-q", "--amend", "-m", "Fixes #1: crash in the pool")
    branch.git("checkout", "-q", "main")
    branch.commit("Fix a later crash", {"core/Pool.java": POOL % 9})
    pd.testing.assert_frame_equal(diff(branch, rev="work", cache=False), uncommitted)


def test_both_sides_are_on_the_scale_of_the_branching_point(branch):
    ranked = faultrank.rank(branch.path, level="method").set_index("method")["score"]
    # Another constant changes no metric, and many new methods would move a scale that followed the rows.
    rows = diff(branch, {"core/Pool.java": POOL % 7, "core/New.java": java("New", range(50))}).set_index("method")
    assert rows.loc["take", ["score", "score_before"]].tolist() == pytest.approx([ranked["take"]] * 2)
    assert pd.isna(rows.loc["new0", "score_before"])


def test_a_large_new_class_comes_before_one_line_in_the_riskiest_method(branch):
    body = "".join(f"        n = n * {at} + 1;\n" for at in range(10))
    methods = "".join(f"    int step{at}(int n) {{\n{body}        return n;\n    }}\n" for at in range(25))
    rows = diff(branch, {"core/Pool.java": EDITED, "ui/Big.java": f"class Big {{\n{methods}}}\n"})
    assert rows["class"].tolist()[:26] == ["Big"] * 25 + ["Pool"]
    assert rows["lines_changed"].tolist()[24:26] == [13, 2]
    assert "larger than 99% of this repository's last 29 changes" in rows.attrs["notes"][-2]


def test_a_release_is_not_compared_in_size_with_single_changes(branch):
    branch.git("tag", "v1", "main")
    assert "repository's last" in diff(branch, {"core/Pool.java": EDITED}).attrs["notes"][-2]
    assert "repository's last" not in faultrank.diff(branch.path, "v1").attrs["notes"][-2]


def test_of_two_equal_edits_the_riskier_place_comes_first(branch):
    rows = diff(branch, {"core/Pool.java": EDITED.replace("int size;", "long size;").replace("size = 0", "size = 1")})
    assert rows["method"].fillna("").tolist() == ["take", "rest", ""]
    assert rows.iloc[2][["class", "line", "change"]].tolist() == ["Pool", 1, "edited"]


def test_a_change_with_nothing_to_say_gets_one_line(branch):
    assert diff(branch, {"core/Pool.java": "// 2031\n" + LAST.replace("    ", "\t")}).empty
    assert faultrank.rank(branch.path, changed_since="main").empty
    shown = run("diff", branch.path, "--since", "main")
    assert re.fullmatch("No measured code has changed since main.*\n", shown.stdout + shown.stderr)
    assert written(branch, "a.md").count("\n") == 1
    assert json.loads(written(branch, "a.sarif"))["runs"][0]["results"] == []
    assert json.loads(written(branch, "a.json", "--level", "module")) == []


def test_moved_and_renamed_code_comes_last_in_every_output_and_has_no_findings(branch):
    take = LAST[LAST.index("    int take") : LAST.index("    void rest")]
    files = {
        "core/Pool.java": LAST.replace(take, "").replace("rest", "pause"),
        "core/Table.java": java("Table", [6]).replace("{\n", "{\n" + take, 1),
        "ui/Ui0.java": java("Ui0", [0, 1, 2, 4]),
    }
    rows = diff(branch, files)
    assert rows[["method", "change", "lines_changed"]].to_numpy().tolist() == [
        ["ui03", "edited", 2],
        ["pause", "renamed", 0],
        ["take", "moved", 0],
    ]
    assert rows["score"][1:].tolist() == rows["score_before"][1:].tolist()
    assert not rows["findings"][1:].any()
    for text in (written(branch, "a.md"), run("diff", branch.path, "--since", "main", COLUMNS="200").stdout):
        assert re.search(r"ui03.*\n.*renamed from rest.*\n.*moved from Pool.java", text)
    assert set(faultrank.rank(branch.path, changed_since="main")["file"]) == set(files)


def test_findings_from_history_and_tests(branch):
    (found,) = diff(branch, {"core/Pool.java": LAST.replace("i > size", "i > size && n > 0")})["findings"]
    fix = branch.git("log", "-1", "--format=%H", "--grep=Fix")[:9]
    assert "line 9: core/Table.java was left out, though it changed in 8 of the last 8 commits to Pool.java" in found
    subject = branch.git("log", "-1", "--format=%s", fix).strip()
    assert f'line 9: fixed 3 times in 5 years, last by {fix} "{subject}"' in found
    assert written(branch, "a.md").count("are not confirmed") == 1
    assert "line 9: risky code changed, and no test did, so add a test that takes the new branch `if (" in found
    assert "no test did" in diff(branch, {"test/Ui0Test.java": "class Ui0Test { Ui0 ui; } // later"})["findings"][0]
    branch.commit("Add a case", {"test/data/pool.json": "[]"})
    assert "no test did" not in diff(branch)["findings"][0]
    branch.git("rm", "-q", "test/data/pool.json")
    others = {"core/Table.java": java("Table", [0]), "test/Ui0Test.java": "class Ui0Test { Pool pool; }"}
    rows = diff(branch, others).set_index("method")
    assert not re.search("left out|no test did", rows["findings"]["take"])
    assert rows["tests"].to_dict() == {"take": 1, "table0": 0}


def test_an_edit_to_a_line_of_a_fix_names_that_fix(branch):
    fixed = LAST.replace("size -= n", "size -= 2 * n")
    fix = branch.commit("Fix a wrong size", {"core/Pool.java": fixed})
    branch.commit("Add a header", {"core/Pool.java": "// Ours\n" + fixed.replace("    ", "  ")})
    write_tree(branch.path, {"core/Pool.java": fixed.replace("2 * n", "3 * n")})
    (found,) = faultrank.diff(branch.path / "core", "HEAD")["findings"]
    assert (
        f'fixed 4 times in 5 years, and this change alters `size -= 2 * n` from the fix {fix[:9]} "Fix a wrong size"'
        in found
    )


@pytest.mark.parametrize("edited", [EDITED, LAST.replace("size -= n", "size -= 2 * n")])
def test_a_test_is_asked_for_only_where_a_branch_was_added(branch, edited):
    (found,) = diff(branch, {"core/Pool.java": edited})["findings"]
    assert "no test did" not in found


def test_findings_from_the_code(branch):
    added = """try {
            new Thread().start();
            wait();
            new java.io.FileInputStream("f").read();
            System.out.println("no file");
        } catch (Exception e) { size = 1; }
        """ + "".join(f"if (size == {at}) size++; " for at in range(8))
    rows = diff(branch, {"core/Pool.java": UNLOCKED.replace("size = 0;", added)}).set_index("method")["findings"]
    assert "line 5: a lock on `this` was removed (from line 5 of the old file)" in rows["take"]
    assert "line 13: cyclomatic complexity rose from 1 to 10" in rows["rest"]
    assert "was added" not in rows["rest"]


def test_a_lock_that_moves_to_a_new_method_is_neither_added_nor_removed(branch):
    block = "        synchronized (this) {\n            size -= n;\n        }\n"
    split = LAST.replace(block, "        shrink(n);\n").replace(
        "size;\n", f"size;\nvoid shrink(int n) {{\n{block}}}\n", 1
    )
    rows = diff(branch, {"core/Pool.java": split})
    assert len(rows) == 2
    assert not rows["findings"].str.contains("lock").any()


def test_sarif_lies_on_the_lines_that_git_shows_as_added(branch):
    write_tree(
        branch.path, {"core/Pool.java": UNLOCKED.replace("size = 0;", "synchronized (Pool.class) { size = 1; }")}
    )
    hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", branch.git("diff", "-U0"), re.MULTILINE)
    added = {int(start) + at for start, count in hunks for at in range(int(count or 1))}
    run("diff", branch.path / "core", "--since", "main", "-o", branch.path / "a.sarif")
    results = json.loads((branch.path / "a.sarif").read_text())["runs"][0]["results"]
    assert {"construct-added", "construct-removed", "file-left-out"} <= {each["ruleId"] for each in results}
    for place in (each["locations"][0]["physicalLocation"] for each in results):
        assert place["artifactLocation"]["uri"] == "core/Pool.java"
        assert place["region"]["startLine"] in added


def test_files_and_modules_say_where_risk_rose_and_fell(branch):
    before = faultrank.rank(branch.path, level="method").groupby("file")["score"].sum()
    (branch.path / "ui/Ui1.java").unlink()
    (branch.path / "ui/Ui2.java").rename(branch.path / "core/Ui2.java")
    files = diff(branch, {"core/New.java": "class New {\n" + UNLOCKED.partition("\n")[2]}, level="file")
    assert files[["file", "change"]].to_numpy().tolist() == [
        ["core/New.java", "added"],
        ["ui/Ui1.java", "removed"],
        ["core/Ui2.java", "moved"],
    ]
    assert files["score_before"].tolist() == pytest.approx([0, before["ui/Ui1.java"], before["ui/Ui2.java"]])
    assert files["methods"][0].startswith("New.take added (+")
    modules = diff(branch, level="module")
    rises = modules["score"] - modules["score_before"]
    assert modules["module"].tolist() == ["core", "ui"]
    assert modules["score"].sum() == pytest.approx(modules.attrs["score"])
    assert modules.attrs["score"] == pytest.approx(before.sum() + rises.sum())
    assert modules.attrs["SLOC"] - modules.attrs["SLOC_before"] == 13 - 6
    shown = run("diff", branch.path, "--since", "main", "--level", "module", COLUMNS="200").stdout
    assert re.search(r"rose\n.*core\n.*fell\n.*ui\n.*Risk rose \S+ in total and \w+ \S+ per line", shown, re.DOTALL)


def test_risky_code_that_no_test_reaches_is_marked_and_scores_stay(branch, tmp_path):
    write_tree(branch.path, {"core/Pool.java": EDITED})
    report = tmp_path / "lcov.info"
    assert "no test names" not in written(branch, "a.md").lower()  # tests name few of this tree's classes
    users = "".join(f"{path.stem} {path.stem.lower()};" for path in (branch.path / "ui").glob("*.java"))
    branch.git("checkout", "-q", "-f", "main")
    branch.commit("Test the screens", {"test/Screens.java": f"class Screens {{ {users} }}"})
    plain = diff(branch, {"core/Pool.java": EDITED})
    assert "**NO TEST names its top-level class**" in written(branch, "a.md")
    report.write_text("SF:core/Pool.java\nDA:6,0\nDA:9,0\nDA:15,1\nend_of_record\n")
    covered = diff(branch, coverage=report)
    assert (covered["coverage"].tolist(), covered["score"].tolist()) == ([0], plain["score"].tolist())
    assert "UNTESTED" in run("diff", branch.path, "--since", "main", "--coverage", report).stdout
    report.write_text("SF:Other.java\nDA:6,0\nend_of_record\n")
    comment = written(branch, "a.md", "--coverage", report)
    assert "matches no measured file" in comment
    assert "UNTESTED" not in comment and str(tmp_path) not in comment


def test_the_tests_of_one_language_say_nothing_of_another(branch):
    branch.git("checkout", "-q", "main")
    users = "".join(f"{path.stem} {path.stem.lower()};" for path in (branch.path / "ui").glob("*.java"))
    code = "int f(int n) {\n" + "    if (n > 1) { if (n > 2) { n--; } }\n" * 60 + "    return %d;\n}\n"
    branch.commit("Add C", {"test/Screens.java": f"class Screens {{ {users} }}", "native/a.c": code % 0})
    write_tree(branch.path, {"native/a.c": code % 1})
    comment = written(branch, "a.md").lower()
    assert re.search(r"`a.c:62`.* top \d%", comment) and "no test names" not in comment


def test_a_comment_fits_a_screen_and_speaks_only_of_the_change(branch):
    branch.git("checkout", "-q", "main")
    branch.commit("Add C", {"native/a.c": "#include <missing.h>\nint f() { return g(); }\n"})
    odd_tree(branch.path / "odd")
    write_tree(branch.path, {"core/Pool.java": EDITED, "ui/Many.java": java("Many", range(600))})
    comment = written(branch, "a.md")
    assert len(comment.encode()) < 65_536
    assert len(re.sub("<details>.*?</details>", "", comment, flags=re.DOTALL).split("\n")) < 30
    assert not re.search("missing|header|C\\+\\+", comment)
    assert not re.search("<img|@octocat|\x1b", re.sub(r"(`+).*?\1", "", comment))


def test_a_file_that_does_not_parse_loses_no_methods(branch):
    rows = diff(branch, {"core/Pool.java": LAST.replace("size = 0;", "size = = (;")})
    assert rows[["change", "lines_changed"]].to_numpy().tolist() == [["edited", 2]]


def test_mistakes_get_their_cause_and_remedy(branch, tmp_path):
    branch.commit("Work", {"core/Pool.java": EDITED})
    branch.git("clone", "-q", "--depth=1", "--no-single-branch", branch.path.as_uri(), tmp_path / "both")
    branch.git("clone", "-q", "--depth=1", branch.path.as_uri(), tmp_path / "one")
    for path, since, cause in (
        (branch.path, "nowhere", "has no commit 'nowhere'; pass a branch"),
        (tmp_path / "both", "origin/main", "no ancestor in common.*shallow.*fetch-depth: 0"),
        (tmp_path / "one", "origin/main", "has no commit.*shallow.*fetch-depth: 0"),
        (write_tree(tmp_path / "plain", {"A.java": java("A", [1])}), "main", "diff needs a git repository"),
    ):
        with pytest.raises(faultrank.InputError, match=cause):
            faultrank.diff(path, since)
