import os
import shutil
import subprocess
import sys

import pytest

from extractor.errors import SourceError
from tests.support import needs_posix


@pytest.fixture(params=["plain folder", "untracked", "committed", "at a commit"])
def find(request, project):
    """Every way of listing a tree must find the same files."""

    def tree(**settings):
        if request.param == "untracked":
            project.git("init", "-q")
        elif request.param != "plain folder":
            project.commit()
        return project.tree(rev="HEAD" if request.param == "at a commit" else None, **settings)

    return tree


def paths(tree):
    return [file.path for file in tree.files]


def test_languages_come_from_suffixes(project, find):
    project.write("A.java", "b.CPP", "c.c", "d.hpp", "e.inl", "f.tcc", "g.py", "h.java.txt", "java", "._A.java")
    expected = {"A.java": "java"} | dict.fromkeys(["b.CPP", "c.c", "d.hpp", "e.inl", "f.tcc"], "cpp")
    assert {file.path: file.language for file in find().files} == expected


def test_nested_ignore_files(project, find):
    project.write("A.java", "out/B.java", "lib/out/C.java", "lib/Old.java", "lib/x/Old.java", "lib/Kept.tmp.java")
    project.write("Gone.tmp.java", "Old.java", "out/Back.java")
    project.write(".gitignore", text="\ufeffout/\r\n*.tmp.java\r\n!out/Back.java\r\n!\r\n[\r\nodd\\")
    project.write("lib/.gitignore", text="/Old.java\n!Kept.tmp.java\n")
    assert paths(find()) == ["A.java", "Old.java", "lib/Kept.tmp.java", "lib/x/Old.java"]


def test_odd_names(project, find):
    names = [
        "a b/Ü.java",
        "-x.c",
        'quo"te.h',
        "new\nline.cc",
        "tab\t.c",
        "*.c",
        ":(top)x.c",
        "back\\slash.c",
        "d.c/e.c",
    ]
    project.write(*names)
    assert paths(find()) == sorted(names)


def test_a_name_that_is_not_utf8(project, find):
    name = "caf\udce9.c"
    project.write(name)
    assert paths(find()) == [name]


def test_links_count_no_file_twice_and_never_leave_in_silence(project, other, find):
    project.write("src/A.java", "data/source.txt")
    other.write("Secret.java")
    links = {
        "Alias.java": "src/A.java",
        "again": "src",
        "src/loop": "..",
        "First.java": "data/source.txt",
        "Second.java": "data/source.txt",
        "Broken.java": "nowhere",
        "Self.java": "Self.java",
        "Outside.java": other.path / "Secret.java",
        "elsewhere": other.path,
    }
    for name, target in links.items():
        (project.path / name).symlink_to(target)
    tree = find()
    assert paths(tree) == ["Broken.java", "First.java", "Self.java", "src/A.java"]
    assert tree.notes == ["Symbolic links that lead out of the tree were not followed: Outside.java, elsewhere."]


def test_a_link_that_git_wrote_as_a_file_is_no_source(project, other):
    project.write("src/A.java")
    for name in ("Alias.java", "Replaced.java"):
        (project.path / name).symlink_to("src/A.java")
    project.commit()
    project.git("clone", "-c", "core.symlinks=false", ".", other.path)
    assert other.write("Replaced.java").paths() == ["Replaced.java", "src/A.java"]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has junctions")
def test_a_junction_is_a_link(project, other):
    project.write("A.java")
    subprocess.run(["cmd", "/c", "mklink", "/J", project.path / "out", other.write("B.java").path], check=True)
    tree = project.tree()
    assert (paths(tree), tree.notes) == (
        ["A.java"],
        ["Symbolic links that lead out of the tree were not followed: out."],
    )


def test_exclusions(project, find):
    project.write("a/A.java", "a/x/old/y/B.java", "a/old/Keep.java", "b/C.java", "c/b/D.java", "tests/T.java")
    tree = find(exclude=("*/old/*", "!Keep.java", "./b", "typo"))
    assert paths(tree) == ["a/A.java", "a/old/Keep.java", "c/b/D.java"]
    assert [file.path for file in tree.left_out] == ["a/x/old/y/B.java", "b/C.java", "tests/T.java"]
    assert tree.notes == [
        "Left out 3 of 6 source files: 2 excluded, 1 test or example. "
        "Pass --all to measure test, generated and vendored files too.",
        "No source file matches the exclusion: typo.",
    ]


def test_uncommitted_changes(project):
    project.write("Kept.java", "Deleted.java", "Tracked.java", "dir/Moved.java").commit()
    project.write("New.java").write(".gitignore", text="Tracked.java\n")
    (project.path / "Deleted.java").unlink()
    (project.path / "dir").rename(project.path / "real")
    (project.path / "dir").symlink_to("real")
    assert project.paths() == ["Kept.java", "New.java", "Tracked.java", "real/Moved.java"]


def test_a_folder_that_its_repository_ignores(project):
    project.write("A.java", "work/x/B.java", "work/x/C.java").write(".gitignore", text="work/\n").commit()
    project.write("work/x/.gitignore", text="C.java\n")
    assert project.paths("work/x") == ["B.java"]


def test_a_subfolder_keeps_the_ignore_files_above_it(project):
    project.write("src/A.java", "src/B.java").write(".gitignore", text="B.java\n").commit()
    assert project.paths("src") == ["A.java"]


def test_personal_ignore_files_change_nothing(project, other, monkeypatch):
    other.write("git/ignore", text="*.c\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(other.path))
    project.write("A.java", "b.c").git("init", "-q")
    assert project.paths() == ["A.java", "b.c"]


def test_without_git(project, monkeypatch):
    project.write("A.java", "B.java").write(".gitignore", text="B.java\n").commit()
    project.write(".git/C.java")
    monkeypatch.setenv("PATH", "")
    assert project.paths() == ["A.java"]


@pytest.mark.parametrize("rev", [None, "HEAD"])
def test_a_submodule_is_vendored(project, other, rev):
    other.write("lib.c").commit()
    project.write("main.c").commit()
    project.git("submodule", "add", other.path, "part")
    project.commit()
    roles = {file.path: file.role for file in project.tree(rev=rev, all=True).files}
    assert roles == {"main.c": "production", "part/lib.c": "vendored"}
    project.git("submodule", "deinit", "part")
    assert project.paths(rev=rev, all=True) == ["main.c"]


@pytest.mark.parametrize("is_repository", [False, True])
def test_a_repository_inside_the_tree(project, other, is_repository):
    other.write("lib.c").commit()
    other.write("junk.c").write(".git/info/exclude", text="junk.c\n")
    if is_repository:
        project.commit()
    shutil.move(other.path, project.path / "inner")
    assert project.paths() == ["inner/lib.c"]


def test_a_single_file_is_measured_whatever_its_role(project):
    project.write("db/db_test.cc", "db/db.h", "db/deep/x.h")
    tree = project.tree("db/db_test.cc")
    assert (tree.root.name, paths(tree), tree.notes) == ("db", ["db_test.cc"], [])
    assert [file.path for file in tree.left_out] == ["db.h"]


@needs_posix
def test_a_fifo_is_listed_without_being_opened(project):
    os.mkfifo(project.path / "Pipe.java")
    os.mkfifo(project.path / ".gitignore")
    assert project.paths() == ["Pipe.java"]


def test_an_unreadable_folder_is_named(project, monkeypatch):
    project.write("A.java", "locked/B.java")
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert project.tree().notes == ["Folders that cannot be read: locked/."]


@pytest.mark.parametrize(
    ("files", "below", "settings", "message"),
    [
        ([], "missing", {}, "does not exist"),
        (["a.py"], "", {}, "holds no Java, C.. or C source"),
        (["a.py"], "a.py", {}, "is not a Java, C.. or C source file"),
        (["tests/a.c", "b_test.cc"], "", {}, "only 2 test or example; pass --all"),
        (["a.c"], "", {"exclude": ("*.c",)}, "only 1 excluded; remove some of the exclusions"),
        (["a.c"], "", {"exclude": ("!",)}, "not a valid glob"),
    ],
)
def test_nothing_to_measure_is_one_line(project, files, below, settings, message):
    with pytest.raises(SourceError, match=message) as caught:
        project.write(*files).tree(below, **settings)
    assert "\n" not in str(caught.value)


def test_source_files_of_other_languages_are_counted(project):
    project.write("A.java", "B.kt", "c/C.kt", "d.py", "notes.txt")
    assert project.tree().notes == ["Source files of other languages, which are not measured: 2 Kotlin, 1 Python."]


@needs_posix
def test_names_that_the_file_system_takes_for_one_are_left_out_and_named(project):
    project.write("Util.h", "Other.h", "other.h")
    if (project.path / "util.h").exists():
        pytest.skip("this file system ignores case")
    os.link(project.path / "Util.h", project.path / "util.h")  # one file under two names, as on macOS
    tree = project.tree()
    assert paths(tree) == ["Other.h", "other.h"]
    assert tree.notes == ["Left out, because this file system treats their names as the same file: Util.h, util.h."]
