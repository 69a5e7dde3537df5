import errno
import tempfile
from pathlib import Path

import pytest

from extractor.discovery.opening import open_tree
from extractor.discovery.text import MAX_FILE_BYTES, RefusedFileError, read_bytes
from extractor.discovery.tree import Settings
from extractor.errors import SourceError


@pytest.fixture(autouse=True)
def temporary_folder(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


def test_nothing_later_shows(project):
    first = project.write("A.java", "B.java", "inc/a.h", text="old").commit()
    project.git("tag", "-a", "v1", "-m", "First")
    project.write("A.java", "C.java", "inc/a.h", text="new").write("faultrank.toml", text='exclude = ["B*"]').commit()
    with project.open(rev="v1", include_dirs=(project.path / "inc",)) as tree:
        assert (tree.commit, tree.path) == (first, project.path)
        assert {file.path: read_bytes(tree.location(file.path)).decode() for file in tree.files} == dict.fromkeys(
            ["A.java", "B.java", "inc/a.h"], "old"
        )
        assert (tree.settings.include_dirs[0] / "a.h").read_text() == "old"
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("declared", "is_needed"),
    [
        ({}, False),
        ({"faultrank.toml": "all = true"}, True),
        ({"faultrank.toml": '[roles]\nproduction = ["src/test/**"]'}, True),
        ({".gitattributes": "src/test/** linguist-vendored"}, True),
    ],
)
def test_tests_are_copied_only_if_they_are_measured_or_serve_as_a_library(project, declared, is_needed):
    test = "src/test/java/org/ATest.java"
    for name, text in declared.items():
        project.write(name, text=text)
    project.write("src/main/java/org/A.java", test).commit()
    whole = project.tree(rev="HEAD")
    with open_tree(project.path, "HEAD", Settings(), reads_tests=False) as tree:
        assert (tree.files, tree.left_out) == (whole.files, whole.left_out)
        assert (test in tree.held or (tree.root / test).exists()) == is_needed


def test_a_bare_repository_and_a_worktree(project, other):
    head = project.write("A.java").commit()
    project.git("clone", "--bare", ".", other.path / "bare.git")
    project.git("worktree", "add", other.path / "linked")
    assert other.tree("bare.git").commit == head
    assert other.paths("bare.git", head) == other.paths("linked", head) == other.paths("linked") == ["A.java"]


def test_a_subfolder_comes_with_what_it_includes(project):
    project.write("src/a.cc", text='#include "../api/a.h"\n#include <Widget>\n').write(
        "api/a.h", text='#include "t.tbl"'
    )
    project.write("api/t.tbl", "src/Widget", "src/CMakeLists.txt", "src/photo.png", "api/unused.h").commit()
    with project.open("src", "HEAD") as tree:
        copied = {file.name for file in tree.root.parent.rglob("*") if file.is_file()}
        assert copied == {"a.cc", "a.h", "t.tbl", "Widget", "CMakeLists.txt"}
        assert [file.path for file in tree.files + tree.left_out] == ["a.cc"]
    assert project.paths("src/a.cc", "HEAD") == ["a.cc"]


def test_attributes_and_filters_have_no_say(project, other):
    text = "// $Id$ $Format:%H$\n"
    project.write("a.c", text=text).write(
        ".gitattributes", text="*.c export-ignore export-subst ident eol=crlf filter=f"
    )
    project.commit()
    project.git("config", "filter.f.smudge", f"touch {other.path.as_posix()}/ran")
    with project.open(rev="HEAD") as tree:
        assert (tree.root / "a.c").read_bytes() == text.encode()
    assert not list(other.path.iterdir())


@pytest.mark.parametrize("is_partial_clone", [False, True])
def test_a_missing_blob_costs_only_its_file(project, is_partial_clone):
    project.write("a.c", "c.c", text="here").write("b.c", text="gone").commit()
    blob = project.git("rev-parse", "HEAD:b.c")
    stored = project.path / ".git/objects" / blob[:2] / blob[2:]
    stored.chmod(0o600)  # or Windows would keep it
    stored.unlink()
    if is_partial_clone:
        project.git("config", "remote.origin.url", project.path / "nowhere")
        project.git("config", "remote.origin.promisor", "true")
    with project.open(rev="HEAD") as tree:
        assert [file.path for file in tree.files] == ["a.c", "b.c", "c.c"]
        assert read_bytes(tree.root / "a.c") == read_bytes(tree.root / "c.c") == b"here"
        assert tree.notes == ["Files that this partial clone lacks: b.c."]


def test_an_oversized_blob_is_refused_as_its_file_would_be(project):
    project.write("a.c", text=b" " * (MAX_FILE_BYTES + 5)).write("b.c", text="small").commit()
    with project.open(rev="HEAD") as tree:
        assert read_bytes(tree.root / "b.c") == b"small"
        with pytest.raises(RefusedFileError, match="larger than"):
            read_bytes(tree.root / "a.c")


def test_a_commit_cannot_write_outside_its_copy(project, other):
    project.write("a.c").commit()
    blob = project.git("rev-parse", "HEAD:a.c")
    link = project.git("hash-object", "-w", "--stdin", stdin=str(other.path))
    inner = project.git("mktree", stdin=f"100644 blob {blob}\tx.c\n120000 blob {link}\ty.c\n")
    entries = f"100644 blob {blob}\ta.c\n040000 tree {inner}\t..\n120000 blob {link}\td\n040000 tree {inner}\td\n"
    commit = project.git("commit-tree", "-m", "Odd", project.git("mktree", stdin=entries))
    assert project.paths(rev=commit) == ["a.c", "d/x.c"]
    assert not list(other.path.iterdir())


def test_the_copy_is_removed_after_an_interrupt(project):
    project.write("a.c").commit()
    with pytest.raises(KeyboardInterrupt), project.open(rev="HEAD") as tree:
        raise KeyboardInterrupt
    assert not tree.root.exists()


def test_a_full_disk_is_not_taken_for_an_unreadable_file(project, monkeypatch):
    project.write("a.c").commit()
    real_open = Path.open

    def full(path, mode="r", *arguments, **options):
        if mode == "xb":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(SourceError, match="No space left on device; free some space or set TMPDIR"):
        project.tree(rev="HEAD")


@pytest.mark.parametrize("rev", ["nope", "", "--all", "HEAD:a.c", "HEAD..HEAD", "^HEAD"])
def test_what_is_not_a_commit(project, rev):
    project.write("a.c").commit()
    with pytest.raises(SourceError, match="has no commit"):
        project.tree(rev=rev)


def test_without_a_repository(project):
    with pytest.raises(SourceError, match="--rev needs a git repository"):
        project.write("a.c").tree(rev="HEAD")
