"""A reviewed list outlasts deletions, rewritten commits and a narrower range."""

import random

import pandas as pd
import pytest

import faultrank
from faultrank import InputError
from faultrank.labels.from_list import from_list
from faultrank.labels.sources import open_source
from predictor.trackers.rerun import SavedRow, update
from predictor.trackers.seals import is_intact, sealed, sealed_list
from tests.support.commands import run
from tests.support.repos import java


class Review:
    """Four fixes, on days 2 to 5 of 2020, and their list."""

    def __init__(self, repo, path):
        self.repo, self.path = repo, path
        repo.commit("Start", {"A.java": java("A", [0])}, day=0)
        for number in range(1, 5):
            self.fix(number)
        self.rerun()

    def fix(self, number):
        self.repo.commit(f"Fix crash {number}", {"A.java": java("A", [number])})

    def rerun(self, *options):
        run("faults", self.repo.path, "-o", self.path, "--jobs", 1, *options)
        return [int(summary[-1]) for summary in self.rows["summary"]]

    @property
    def rows(self):
        return pd.read_csv(self.path, dtype=str)

    def reject(self, position):
        rows = self.rows
        rows.loc[position, "type"] = "NOC"
        rows.to_csv(self.path, index=False)


@pytest.fixture
def review(repo, tmp_path):
    return Review(repo, tmp_path / "faults.csv")


def rows_of(names, of_commits):
    about = {"type": "BOH", "evidence": "suggested BOH: words", "summary": "Fix a crash"}
    if of_commits:
        return sealed_list(
            [{"id": f"{n:07x}", "commit": f"{n:07x}", "file": f"{n % 3}.cc", **about} for n in names[::-1]]
        )
    return sealed_list([{"id": f"A-{n}", **about} for n in names])


@pytest.mark.parametrize("of_commits", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_whatever_is_deleted_stays_so_and_new_rows_come(seed, of_commits):
    chance, saved, deleted = random.Random(seed), [], set()
    for total in (chance.randint(2, 20), 25, 25, 30):
        fresh = rows_of(range(total), of_commits)
        steps, left_out = update([SavedRow(row, False) for row in saved], fresh)
        saved = [saved[step.saved] if step.fresh is None else fresh[step.fresh] for step in steps]
        assert sorted(row["id"] for row in saved) == sorted({row["id"] for row in fresh} - deleted)
        assert left_out == len(deleted)
        chance.shuffle(saved)
        cut = chance.randint(1, len(saved))
        deleted |= {row["id"] for row in saved[cut:]}
        saved = [saved[0], *(row | {"type": chance.choice(["BOH", "NOC"])} for row in saved[1:cut])]
        saved[0] = next((row for row in fresh if row["id"] == saved[0]["id"]), saved[0])


def test_a_new_report_between_two_deleted_ones_is_added():
    saved = [SavedRow(row, False) for row in rows_of([1, 2, 4, 5], False)[::3]]
    steps, left_out = update(saved, rows_of([1, 2, 3, 4, 5], False))
    assert ([step.fresh for step in steps], left_out) == ([0, 2, 4], 2)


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


def test_a_list_that_nobody_touched_takes_the_new_range(review):
    assert review.rerun("--since", "HEAD~2") == [4, 3]
    assert review.rerun() == [4, 3, 2, 1]


def test_an_earlier_revision_or_another_kind_of_list_cannot_replace_it(review, tmp_path):
    review.reject(0)
    with pytest.raises(InputError, match="after --rev"):
        review.rerun("--rev", "HEAD~3")
    (tmp_path / "export.csv").write_text("id,summary\n1,It hangs\n")
    with pytest.raises(InputError, match="would be lost"):
        run("classify", tmp_path / "export.csv", "-o", review.path)


def test_a_method_is_part_of_a_row_and_its_lines_are_not():
    def row(method, line):
        return sealed({"id": "A-1", "file": "A.java", "method": method, "line": line, "type": "BOH", "evidence": ""})

    assert is_intact(row("f()", "3") | {"line": "9"})
    assert not is_intact(row("f()", "3") | {"method": "h()"})
    saved = [SavedRow(row("g()", "5") | {"type": "NOC"}, False)]
    steps, _ = update(saved, [row("f()", "4"), row("g()", "6")])
    assert [(step.saved, step.fresh) for step in steps] == [(None, 0), (0, None)]


def test_a_report_s_number_is_not_taken_for_the_start_of_its_commit():
    assert SavedRow({"id": "12", "commit": "12ab567"}, False, "fe98765").now == {"id": "12", "commit": "fe98765"}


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
