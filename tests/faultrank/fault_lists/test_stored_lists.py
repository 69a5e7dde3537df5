"""Lists that earlier releases wrote open whole, and so does the first form of the record."""

import shutil

import pytest

from faultrank import InputError
from tests.support import FIXTURES
from tests.support.lists import Review


@pytest.fixture
def review(repo, tmp_path):
    return Review(repo, tmp_path / "faults.csv")


def open_stored(review, name):
    for stored in (FIXTURES / "stored").glob(f"{name}.csv*"):
        shutil.copy(stored, review.path.with_name(stored.name.replace(name, "faults")))


@pytest.mark.parametrize(
    ("name", "level"),
    [("list-0.1.0", "file"), ("list-0.2.0", "file"), ("list-0.2.0-methods", "method"), ("list-0.3.0", "file")],
)
def test_a_stored_list_keeps_its_edits_and_deletions(review, name, level):
    open_stored(review, name)
    review.reject(2)
    review.delete(1)
    review.fix(5)
    assert review.rerun("--level", level) == [5, 4, 2, 1]
    assert "you edited 1;" in review.notes
    review.delete(0)
    assert review.rerun("--level", level) == [4, 2, 1]
    assert review.rerun("--level", level, "--restore") == [5, 4, 3, 2, 1]
    assert list(review.rows["type"] == "NOC") == [False, False, False, True, False]


def test_rows_deleted_at_both_ends_of_a_list_with_position_marks_stay_deleted(review):
    open_stored(review, "list-0.2.0")
    review.delete(0, 3)
    review.fix(5)
    assert review.rerun() == [5, 3, 2]
    assert "--restore" in review.notes


@pytest.mark.parametrize("name", ["list-0.1.0", "list-0.2.0"])
def test_a_deletion_holds_although_the_first_rerun_cannot_see_its_commit(review, name):
    open_stored(review, name)
    review.delete(1)
    review.fix(5)
    assert review.rerun("--rev", "HEAD~3") == [4, 2, 1]
    assert review.rerun() == [5, 4, 2, 1]


def test_an_old_list_whose_end_cannot_be_found_is_left_alone(review):
    open_stored(review, "list-0.2.0")
    review.delete(0)
    before = review.path.read_bytes()
    review.repo.git("commit", "-q", "--amend", "-m", "Fix the hang 4")
    with pytest.raises(InputError, match="--restore"):
        review.rerun()
    assert review.path.read_bytes() == before
