"""Repositories of every shape, and settings that must change nothing."""

import os
import shutil
import sys

import pandas as pd
import pytest

import faultrank
from extractor.discovery.git import GitError, git
from extractor.history.log.reading import NoHistoryError, read_history
from extractor.running.run import Run
from tests.support import needs_posix
from tests.support.repos import Repo, java


def history_of(path, **options):
    table = faultrank.metrics(path, level="file", history=True, jobs=1, cache=False, **options)
    return table.set_index("file").loc[:, "Commits":"FolderFixes"]


def notes_of(path):
    ranking = faultrank.rank(path, jobs=1, cache=False)
    assert len(ranking) and ranking["score"].gt(0).all()
    return "\n".join(ranking.attrs["notes"])


def fill(repo):
    repo.commit("Start", {"old/A.java": java("A", range(9)), "src/B.java": java("B", [0])})
    repo.commit("Fix a crash", {"old/A.java": java("A", range(10))}, author="two")
    repo.commit("Move", {"old/A.java": None, "src/Moved.java": java("A", range(11))})
    repo.commit("Fix a leak", {"src/B.java": java("B", [1])})
    return repo


@pytest.fixture
def filled(repo):
    return fill(repo)


def test_bare_worktree_subfolder_and_sha256_agree(filled, tmp_path):
    expected = history_of(filled.path)
    assert expected["Commits"].to_dict() == {"src/B.java": 2, "src/Moved.java": 3}
    filled.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    worktree = "work; tree" if sys.platform == "win32" else "work: tree"  # each separates the paths in a list
    filled.git("worktree", "add", "-q", "--detach", tmp_path / worktree)
    fill(Repo(tmp_path / "sha256", "--object-format=sha256"))
    for name in ("bare.git", worktree, "sha256"):
        pd.testing.assert_frame_equal(history_of(tmp_path / name), expected)
    pd.testing.assert_frame_equal(history_of(filled.path / "src").rename(index="src/{}".format), expected)


def test_odd_file_names(repo):
    names = ["a b/Größe.java", 'q"uote.java', "tab\t.java", "line\nbreak.java", ":(top)*.java", "-x.JAVA"]
    names.append("caf\udce9.java")
    for message, value in (("Start", 0), ("Fix all", 1)):
        repo.commit(message, {name: java(f"C{i}", [value]) + java(f"D{i}", [0]) for i, name in enumerate(names)})
    assert history_of(repo.path)["Fixes"].to_dict() == dict.fromkeys(names, 1)
    assert sorted(faultrank.faults(repo.path, level="class")["class"]) == [f"C{i}" for i in range(len(names))]


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_no_setting_changes_a_result_or_runs_and_nothing_is_written(filled, tmp_path, monkeypatch):
    filled.commit("Two classes", {"src/B.java": java("B", [1]) + java("C", [0])})
    expected = history_of(filled.path)
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path.as_posix()}/ran'\n")
    program.chmod(0o755)
    (tmp_path / "mailmap").write_text("one <one@example.com> <two@example.com>\n")
    head, parent = filled.git("rev-parse", "HEAD", "HEAD~").split()
    filled.git("replace", "--graft", parent)
    (filled.path / ".git/info").mkdir(exist_ok=True)
    (filled.path / ".git/info/grafts").write_text(f"{head}\n")
    (filled.path / ".git/info/attributes").write_text("B.java -diff\nMoved.java diff=mine filter=mine\n")
    settings = f"""
[core]\nfsmonitor = {program.as_posix()}\npager = {program.as_posix()}
bigFileThreshold = 1\nabbrev = 5\nuseReplaceRefs = true
[diff]\nrenames = false\nrenameLimit = 1\nexternal = {program.as_posix()}\nnoprefix = true\norderFile = missing
[diff "mine"]\ntextconv = {program.as_posix()}\ncommand = {program.as_posix()}
[filter "mine"]\nclean = {program.as_posix()}\nsmudge = {program.as_posix()}
[log]\nshowRoot = false\nshowSignature = true\nmailmap = false
[mailmap]\nfile = {tmp_path.as_posix()}/mailmap
[i18n]\nlogOutputEncoding = UTF-16
[color]\nui = always
"""
    with (filled.path / ".git/config").open("a") as config:
        config.write(settings)
    (tmp_path / ".gitconfig").write_text(settings)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", str(program))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    before = snapshot(filled.path)
    pd.testing.assert_frame_equal(history_of(filled.path), expected)
    assert len(faultrank.rank(filled.path, level="class", jobs=1)) == 3
    assert len(faultrank.faults(filled.path, since="HEAD~3")) == 1
    assert not (tmp_path / "ran").exists()
    assert snapshot(filled.path) == before


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_repository_is_read_only_if_the_user_trusts_it(filled, tmp_path, monkeypatch):
    filled.git("config", "safe.directory", "*")
    os.chown(filled.path, 4321, 4321)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(filled.path)
    with pytest.raises(GitError, match=r"safe\.directory"):
        git(filled.path, "rev-parse", "HEAD")
    (tmp_path / "config").write_text(f"[safe]\ndirectory = {filled.path}\n")
    assert len(filled.history().commits) == 4


def test_no_repository(tmp_path):
    (tmp_path / "A.java").write_text(java("A", [0]))
    assert "not a git repository" in notes_of(tmp_path)
    for job in (faultrank.faults, faultrank.backtest, lambda path: faultrank.rank(path, model="history")):
        with pytest.raises(faultrank.InputError, match="not a git repository"):
            job(tmp_path)


@needs_posix
def test_a_git_in_the_current_folder_is_not_run(filled, monkeypatch):
    (filled.path / "git").write_text("#!/bin/sh\ntouch ran\n")
    (filled.path / "git").chmod(0o755)
    monkeypatch.chdir(filled.path)
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)  # as Windows does unasked
    assert len(filled.history().commits) == 4
    assert not (filled.path / "ran").exists()


def test_no_git(filled, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "git is not installed" in notes_of(filled.path)


def test_no_commits(repo):
    (repo.path / "A.java").write_text(java("A", [0]))
    assert "no commits yet" in notes_of(repo.path)


def test_a_folder_that_was_never_committed(filled):
    (filled.path / "new").mkdir()
    (filled.path / "new/N.java").write_text(java("N", [0]))
    assert "none of these files is committed" in notes_of(filled.path / "new")


def test_a_shallow_clone_says_so_and_its_first_commit_adds_nothing(filled, tmp_path):
    filled.git("clone", "-q", "--depth=2", filled.path.as_uri(), tmp_path / "shallow")
    assert "git fetch --unshallow" in notes_of(tmp_path / "shallow")
    assert history_of(tmp_path / "shallow")["Commits"].to_dict() == {"src/B.java": 1, "src/Moved.java": 0}


def test_a_partial_clone_keeps_its_commits_and_fetches_nothing(filled, tmp_path):
    filled.git("config", "uploadpack.allowFilter", "true")
    filled.git("clone", "-q", "--filter=blob:none", filled.path.as_uri(), tmp_path / "partial")
    before = snapshot(tmp_path / "partial")
    row = history_of(tmp_path / "partial").loc["src/B.java"]
    assert (row["Commits"], row["Fixes"], pd.isna(row["LinesAdded"])) == (2, 1, True)
    assert "clone without --filter" in notes_of(tmp_path / "partial")
    assert snapshot(tmp_path / "partial") == before


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_nothing_is_learned_from_an_earlier_tree_that_a_partial_clone_lacks(troubled_copy, tmp_path, left_out):
    troubled_copy.git("config", "uploadpack.allowFilter", "true")
    troubled_copy.git("clone", "-q", f"--filter={left_out}", troubled_copy.path.as_uri(), tmp_path / "partial")
    (model,) = (line for line in notes_of(tmp_path / "partial").splitlines() if line.startswith("Model:"))
    assert "the bundled model" in model and "clone without --filter" in model
    with pytest.raises(faultrank.InputError, match="clone without --filter"):
        faultrank.backtest(tmp_path / "partial", jobs=1)


@pytest.mark.parametrize("lost", ["HEAD~2", "HEAD~2^{tree}"])
def test_a_log_that_fails_part_way_is_no_history(filled, lost):
    name = filled.git("rev-parse", lost)
    (filled.path / ".git/objects" / name[:2] / name[2:]).unlink()
    with pytest.raises(NoHistoryError, match="cannot be read to its end"):
        read_history(filled.path, None, Run())
    assert "cannot be read to its end" in notes_of(filled.path)


def test_a_submodule_is_ranked_without_history(filled, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit("Start", {"L.java": java("L", [0])})
    filled.git("submodule", "-q", "add", library.path, "part")
    filled.commit("Add a part", {})
    shutil.rmtree(library.path)
    assert history_of(filled.path, all=True)["Commits"].isna().to_dict()["part/L.java"]
    assert "part/L.java" in set(faultrank.rank(filled.path, all=True, jobs=1)["file"])
