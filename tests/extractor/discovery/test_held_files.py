"""A commit's Java files are held in memory, and read as their copies on disk would be."""

import pytest

from extractor.discovery.opening import open_tree
from extractor.discovery.text import MAX_FILE_BYTES, RefusedFileError, read_bytes
from extractor.discovery.tree import Settings
from tests.support.repos import Repo, java


def test_they_are_not_written_and_no_edit_reaches_them(tmp_path):
    repo, files = Repo(tmp_path), {"A.java": java("A", [0]), "p/Empty.java": "", "a.c": "int a;"}
    repo.commit("Start", {f"app/{path}": text for path, text in files.items()})
    with open_tree(tmp_path / "app", "HEAD", Settings()) as tree:
        (tmp_path / "app/A.java").write_text(java("A", [1]))
        assert {file.path: read_bytes(tree.location(file.path)).decode() for file in tree.files} == files
        assert [file.name for file in tree.root.iterdir()] == ["a.c"]


def test_one_over_the_size_limit_is_refused(tmp_path):
    Repo(tmp_path).commit("Start", {"Huge.java": b" " * (MAX_FILE_BYTES + 1)})
    with open_tree(tmp_path, "HEAD", Settings()) as tree, pytest.raises(RefusedFileError, match="larger than"):
        read_bytes(tree.location("Huge.java"))


@pytest.mark.parametrize("target", ["b/X.java", "a/../b/X.txt"])
def test_a_link_still_leads_to_its_file(tmp_path, target):
    repo = Repo(tmp_path)
    try:
        (tmp_path / "Link.java").symlink_to(target)
    except OSError:
        pytest.skip("this system allows no symbolic links")
    repo.commit("Start", {"a/A.java": java("A", [0]), "b/X.java": java("X", [0]), "b/X.txt": java("X", [0])})
    with open_tree(tmp_path, None, Settings()) as today, open_tree(tmp_path, "HEAD", Settings()) as then:
        assert (then.files, then.notes) == (today.files, today.notes)
        assert read_bytes(then.location("Link.java")).decode() == java("X", [0])
