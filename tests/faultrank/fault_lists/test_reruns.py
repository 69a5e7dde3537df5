"""A reviewed list outlasts deletions, rewritten commits and a narrower range."""

import json
import shutil

import pandas as pd
import pytest

import faultrank
from faultrank import InputError
from faultrank.fault_lists.checksums import is_intact, sealed
from faultrank.labels.from_list import from_list
from faultrank.labels.sources import open_source
from tests.support.commands import run
from tests.support.lists import Review
from tests.support.repos import Repo, java


@pytest.fixture
def review(repo, tmp_path):
    review = Review(repo, tmp_path / "faults.csv")
    review.rerun()
    return review


def test_an_older_copy_of_the_list_gets_the_rows_that_it_never_had(review):
    review.delete(1)
    older = review.rows
    review.fix(5)
    review.rerun()
    review.save(older)
    assert review.rerun() == [5, 4, 2, 1]


def test_a_list_that_was_copied_without_its_record_is_updated_only_where_that_is_certain(review, tmp_path):
    def copy_to(folder):
        (tmp_path / folder).mkdir()
        review.path = shutil.copy(review.path, tmp_path / folder / "copy.csv")

    review.delete(0, 2)
    review.fix(5)
    copy_to("first")
    assert review.rerun() == [5, 3, 1]
    review.delete(0)
    review.repo.git("commit", "-q", "--amend", "-m", "Fix the hang 5")
    review.path = review.path.rename(review.path.with_name("renamed.csv"))
    assert review.rerun() == [3, 1]
    copy_to("second")
    before = review.path.read_bytes()
    with pytest.raises(InputError, match=r"copy\.csv\.record"):
        review.rerun()
    with pytest.raises(InputError, match="Nothing was written"):
        review.rerun("--rev", "HEAD~4")
    assert review.path.read_bytes() == before


@pytest.mark.parametrize("name", ["list.json", "list.md"])
def test_every_row_can_be_deleted_in_any_format(review, tmp_path, name):
    command = "faults", review.repo.path, "-o", (path := tmp_path / name), "--jobs", 1
    run(*command)
    path.write_text(json.dumps([]) if name == "list.json" else "".join(path.read_text().splitlines(True)[:2]))
    review.fix(5)
    run(*command)
    run(*command)
    assert path.read_text().count("Fix crash") == path.read_text().count("Fix crash 5") == 1


def test_a_shallow_clone_takes_no_row_away(review, tmp_path):
    review.delete(0)
    review.fix(5)
    review.repo.git("clone", "-q", "--depth=3", review.repo.path.as_uri(), tmp_path / "shallow")
    run("faults", tmp_path / "shallow", "-o", review.path, "--jobs", 1)
    assert review.rerun() == [5, 3, 2, 1]


def test_a_fix_with_the_same_subject_on_another_branch_is_another_fix(review):
    review.delete(0)
    review.repo.git("checkout", "-q", "-b", "other", "HEAD~1")
    review.repo.commit("Fix crash 4", {"A.java": java("A", [9])})
    assert review.rerun() == [4, 3, 2, 1]


def test_deleted_rows_stay_deleted_when_their_commits_are_squashed(review):
    review.delete(0, 1)
    review.repo.git("reset", "-q", "--soft", "HEAD~2")
    review.repo.commit("Fix crashes 9", {})
    assert review.rerun() == [2, 1]


def test_a_file_that_was_left_out_gets_its_rows_later(tmp_path):
    review = Review(Repo(tmp_path / "repo"), tmp_path / "faults.csv")
    review.repo.commit("Add two", {f"{name}.java": java(name, [0]) for name in "BC"})
    review.repo.commit("Fix crash 5", {f"{name}.java": java(name, [5]) for name in "ABC"})
    review.rerun("--exclude", "C.java")
    review.delete(0)
    review.rerun()
    assert sorted(review.rows["file"][:2]) == ["B.java", "C.java"]
    assert review.rerun("--exclude", "B.java") == [5, 5, 4, 3, 2, 1]


def test_corrections_hold_when_an_export_gives_the_faults_other_ids(review, tmp_path):
    for number in (5, 6, 7):
        review.repo.commit(f"SHOP-{number}: fix crash {number}", {"A.java": java("A", [number])})
    review.rerun()
    review.reject(1)
    review.delete(0)
    (tmp_path / "export.csv").write_text("id,summary\n" + "".join(f"SHOP-{n},It hangs {n}\n" for n in (5, 6, 7)))
    assert review.rerun("--issues", tmp_path / "export.csv") == [6, 5, 4, 3, 2, 1]
    assert (review.rows["type"][0], review.rows["id"][1]) == ("NOC", "SHOP-5")


def test_a_row_whose_file_or_evidence_was_replaced_is_not_added_again(review):
    rows = review.rows
    rows.loc[0, "file"], rows.loc[1, "evidence"] = "Other.java", "I checked it"
    review.save(rows)
    assert review.rerun() == [4, 3, 2, 1]
    assert review.rows.equals(rows)


def test_a_deleted_row_outlasts_a_spreadsheet_a_rebase_and_a_narrower_range(review):
    review.rows.drop([0, 3]).to_csv(review.path, index=False, sep=";", encoding="utf-8-sig")
    review.repo.day = 20
    review.repo.git("rebase", "-q", "--force-rebase", "HEAD~3")
    review.fix(5)
    run("faults", review.repo.path, "-o", review.path, "--jobs", 1)
    pd.read_csv(review.path, sep=";", dtype=str).to_csv(review.path, index=False)
    assert review.rerun("--since", "HEAD~1") == review.rerun() == [5, 3, 2]


@pytest.mark.parametrize("rewrite", ["reworded", "pruned"])
def test_a_correction_follows_its_commit(review, rewrite):
    review.reject(0)
    review.repo.day = 20
    review.repo.git("commit", "-q", "--amend", "-m", "Fix the hang 4" if rewrite == "reworded" else "Fix crash 4")
    if rewrite == "pruned":
        review.repo.git("reflog", "expire", "--expire-unreachable=all", "--all")
        review.repo.git("prune")
    head = review.repo.git("rev-parse", "HEAD")
    faults = from_list(review.repo.history(), open_source(None, review.path)).faults
    assert (faults[0].commits[0].id, faults[0].type) == (head, "NOC")
    assert review.rerun() == [4, 3, 2, 1]
    assert list(review.rows.loc[0, ["commit", "type"]]) == [head, "NOC"]


@pytest.mark.parametrize(("edited", "options"), [(3, ["--since", "2020-01-05"]), (0, ["--until", "HEAD~3"])])
def test_a_narrower_rerun_leaves_no_gap(review, edited, options):
    review.reject(edited)
    assert review.rerun(*options) == [4, 3, 2, 1]


def test_a_rerun_that_starts_after_the_list_ends_fills_the_time_between(review):
    review.reject(0)
    review.fix(5)
    review.fix(6)
    assert review.rerun("--since", "HEAD~1") == [6, 5, 4, 3, 2, 1]


def test_a_narrower_range_or_an_earlier_revision_takes_no_row_away(review):
    assert review.rerun("--since", "HEAD~2") == review.rerun("--rev", "HEAD~3") == [4, 3, 2, 1]


def test_another_kind_of_list_cannot_replace_it(review, tmp_path):
    with pytest.raises(InputError, match="give --level file"):
        review.rerun("--level", "class")
    (tmp_path / "export.csv").write_text("id,summary\n1,It hangs\n")
    with pytest.raises(InputError, match="which this would overwrite"):
        run("classify", tmp_path / "export.csv", "-o", review.path)


def test_a_method_is_part_of_a_row_and_its_lines_are_not():
    row = sealed({"id": "A-1", "file": "A.java", "method": "f()", "line": "3", "type": "BOH", "evidence": ""}, "")
    assert is_intact(row | {"line": "9"})
    assert not is_intact(row | {"method": "h()"})


def test_a_remark_under_a_list_is_no_fault(tmp_path):
    (tmp_path / "f.csv").write_text("id,file,type\nA-1,A.java,BOH\nChecked up to here\n")
    assert [row.id for row in open_source(None, tmp_path / "f.csv").rows] == ["A-1"]


def test_standard_output_has_no_escape_codes(repo):
    for message, value in (("Start", 0), ("Fix crash \x1b[2J", 1)):
        repo.commit(message, {"A\x1b.java": java("A", [value])})
    printed = run("faults", repo.path, "-o", "-", "--jobs", 1).stdout
    assert r"Fix crash \x1b[2J" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize("job", [faultrank.rank, faultrank.backtest])
def test_rows_later_than_the_revision_change_nothing(troubled, job):
    rev = troubled.git("rev-parse", "HEAD~28")
    lists = faultrank.faults(troubled.path, jobs=1), faultrank.faults(troubled.path, rev=rev, jobs=1)
    assert len(lists[0]) > 2 * len(lists[1])
    pd.testing.assert_frame_equal(*(job(troubled.path, rev=rev, faults=each, jobs=1) for each in lists))


def test_a_list_of_later_faults_is_not_learned_from(troubled):
    later = faultrank.faults(troubled.path, since="HEAD~8", jobs=1)
    rankings = [faultrank.rank(troubled.path, rev="HEAD~8", faults=each, jobs=1) for each in (later, None)]
    pd.testing.assert_frame_equal(*rankings)
    assert any("later than --rev" in note for note in rankings[0].attrs["notes"])
