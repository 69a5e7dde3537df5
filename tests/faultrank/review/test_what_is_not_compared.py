import shutil

import pytest

import faultrank
from extractor.discovery.text import MAX_FILE_BYTES
from tests.support import write_tree
from tests.support.commands import run
from tests.support.repos import Repo, java

FILES = {"shop/Cart.java": java("Cart", [1, 2]), "bank/Till.java": java("Till", [1])}
EDIT = {"shop/Cart.java": java("Cart", [1, 3])}


@pytest.fixture
def branch(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", FILES | {"pom.xml": "<a/>\n", "test/CartTest.java": java("CartTest", [1])})
    repo.git("checkout", "-q", "-b", "work")
    return repo


def changes(path, since="main", **options):
    rows = faultrank.diff(path, since, **options)
    return sorted(zip(rows["method"].fillna(rows["file"]), rows["change"], strict=True))


def comment(repo):
    run("diff", repo.path, "--since", "main", "-o", repo.path.parent / "a.md")
    return (repo.path.parent / "a.md").read_text()


def test_tests_and_other_files_are_counted_and_named(branch):
    write_tree(branch.path, {"pom.xml": "<a/>\r\n", "report.xml": "untracked"})
    assert "not reviewed" not in comment(branch)
    branch.commit("Notes", {f"{name}.txt": "" for name in "abc"} | {"report.xml": None})
    write_tree(branch.path, {"pom.xml": "<b/>\n", "test/CartTest.java": java("CartTest", [2])})
    assert "1 test file (test/CartTest.java); 4 files not in Java or C++ (a.txt, b.txt, c.txt and 1 more)" in comment(
        branch
    )


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b" " * (MAX_FILE_BYTES + 1), "larger than"), (bytes(range(9)) * 9, "not a text")],
    ids=["large", "binary"],
)
def test_a_file_that_cannot_be_read_is_named_and_loses_no_methods(branch, data, reason):
    (branch.path / "shop/Cart.java").write_bytes(data)
    assert changes(branch.path) == []
    assert f"could not be compared: shop/Cart.java ({reason}" in (text := comment(branch))
    assert "No measured code" not in text


def test_a_syntax_error_is_named(branch):
    write_tree(branch.path, {"shop/Cart.java": FILES["shop/Cart.java"].replace("return 1;", "if (a) {")})
    assert "could not all be parsed: shop/Cart.java (" in comment(branch)


def test_a_sparse_checkout_removes_nothing(branch):
    branch.commit("Work", EDIT)
    branch.git("sparse-checkout", "set", "shop")
    assert changes(branch.path) == [("cart1", "edited")]
    assert "Till" not in comment(branch)
    branch.git("sparse-checkout", "set", "bank")
    assert changes(branch.path) == []
    assert "shop/Cart.java (it is not checked out)" in comment(branch)


def test_a_blobless_clone_is_refused_until_the_remedy_is_followed(branch, tmp_path):
    branch.commit("Work", EDIT)
    branch.git("config", "uploadpack.allowFilter", "true")
    branch.git("clone", "-q", "--filter=blob:none", branch.path.as_uri(), clone := tmp_path / "clone")
    with pytest.raises(faultrank.InputError, match=r"partial clone lacks a version of shop/Cart\.java") as error:
        changes(clone, "origin/main")
    branch.git("-C", clone, *str(error.value).split("`")[1].split()[1:])
    assert changes(clone, "origin/main") == [("cart1", "edited")]


def test_the_first_source_is_added_and_the_last_is_removed(branch):
    write_tree(branch.path, {"mall/Shelf.java": java("Shelf", [7])})
    assert changes(branch.path / "mall") == [("Shelf.java", "added"), ("shelf0", "added")]
    (branch.path / "bank/Till.java").unlink()
    assert changes(branch.path / "bank") == [("Till.java", "removed"), ("till0", "removed")]
    (branch.path / "bank").rmdir()
    assert changes(branch.path / "bank") == [("bank/Till.java", "removed"), ("till0", "removed")]
    with pytest.raises(faultrank.InputError, match="does not exist"):
        changes(branch.path / "bnak")
    (branch.path / "empty").mkdir()
    with pytest.raises(faultrank.InputError, match="holds no Java"):
        changes(branch.path / "empty")


def test_a_renamed_folder_is_compared_with_its_old_self(branch):
    shutil.move(branch.path / "shop", branch.path / "mall")
    branch.commit("Rename", {"mall/Cart.java": EDIT["shop/Cart.java"], "bank/Till.java": "", "pom.xml": ""})
    for options in ({}, {"rev": "work"}):
        assert changes(branch.path / "mall", **options) == [("cart1", "edited"), ("mall/Cart.java", "moved")]
    assert "not reviewed" not in " ".join(faultrank.diff(branch.path / "mall", "main").attrs["notes"])


def test_a_branch_that_repairs_the_settings_is_reviewed(branch):
    broken = branch.commit("Settings", {"faultrank.toml": "excludes = ["})
    branch.commit("Repair", EDIT | {"faultrank.toml": "exclude = []"})
    assert changes(branch.path, broken) == [("cart1", "edited")]
    assert faultrank.rank(branch.path, changed_since=broken)["file"].tolist() == ["shop/Cart.java"]


def test_a_file_that_was_excluded_before_has_no_added_methods(branch):
    excluded = branch.commit("Settings", {"faultrank.toml": 'exclude = ["shop/"]'})
    branch.commit("Include", EDIT | {"faultrank.toml": None})
    assert changes(branch.path, excluded) == [("shop/Cart.java", "edited")]


def test_a_merge_in_progress_is_not_the_work_of_the_branch(branch):
    branch.commit("Mine", EDIT)
    branch.git("checkout", "-q", "main")
    branch.commit("Theirs", {"bank/Till.java": java("Till", [5])})
    branch.git("checkout", "-q", "work")
    branch.git("merge", "-q", "--no-commit", "main")
    assert changes(branch.path) == [("cart1", "edited")]
