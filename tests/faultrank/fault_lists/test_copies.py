"""Lists that were joined, cut down or added to by hand."""

import pandas as pd
import pytest

from faultrank import InputError
from faultrank.labels.from_list import from_list
from faultrank.labels.sources import open_source
from tests.support.lists import Review
from tests.support.repos import Repo, java


@pytest.fixture
def review(repo, tmp_path):
    review = Review(repo, tmp_path / "faults.csv")
    review.rerun()
    return review


def assert_refused(review, words):
    before = review.path.read_bytes()
    with pytest.raises(InputError, match=words):
        review.rerun()
    assert review.path.read_bytes() == before


@pytest.mark.parametrize("taken", [1, 2])
def test_rows_from_a_colleague_s_newer_copy_are_joined_only_if_none_is_missing(review, tmp_path, taken):
    record = tmp_path / "faults.csv.record"
    review.delete(1)
    mine, my_record = review.rows, record.read_bytes()
    review.fix(5)
    review.fix(6)
    review.rerun()
    review.save(pd.concat([review.rows.head(taken), mine]))
    record.write_bytes(my_record)
    if taken == 1:
        assert_refused(review, "another copy")
    else:
        assert review.rerun() == [6, 5, 4, 2, 1]
        review.delete(0)
        assert review.rerun() == [5, 4, 2, 1]


@pytest.mark.parametrize("cut", [lambda rows: rows.head(0), lambda rows: rows.head(2).drop(columns="evidence")])
def test_a_list_with_no_marks_and_no_record_is_left_alone(review, tmp_path, cut):
    review.save(cut(review.rows))
    (tmp_path / "faults.csv.record").unlink()
    assert_refused(review, "--restore")
    assert review.rerun("--restore") == [4, 3, 2, 1]


def test_a_merge_conflict_is_left_alone(review):
    header, first, *others = review.path.read_text().splitlines()
    review.path.write_text("\n".join([header, "<<<<<<< HEAD", first, "=======", first, ">>>>>>> side", *others]))
    assert_refused(review, "merge conflict")


def test_a_list_of_another_repository_is_left_alone(review, tmp_path):
    review.repo = Repo(tmp_path / "other")
    review.repo.commit("Start", {"B.java": java("B", [0])})
    review.repo.commit("Fix crash 9", {"B.java": java("B", [9])})
    assert_refused(review, "no file of this repository")


@pytest.mark.parametrize("file", ["", "B.java"])
def test_a_row_that_a_person_wrote_in_short_is_not_added_again(review, file):
    review.repo.commit("Add a part", {"core/B.java": java("B", [0])})
    commit = review.repo.commit("Fix crash 5", {"core/B.java": java("B", [5])})
    own = {"commit": commit[:8], "file": file, "type": "NOC", "summary": "Mine 5"}
    review.save(pd.concat([review.rows, pd.DataFrame([own])]))
    assert review.rerun() == [4, 3, 2, 1, 5]


@pytest.mark.parametrize("cells", [{}, {"id": "", "file": ""}, {"type": "NAM"}])
def test_a_fault_that_is_listed_twice_counts_once(review, cells):
    review.save(pd.concat([review.rows, review.rows.head(1).assign(**cells)]))
    faults = from_list(review.repo.history(), open_source(None, review.path)).faults
    assert [len(commit.changes) for fault in faults for commit in fault.commits] == [1, 1, 1, 1]
