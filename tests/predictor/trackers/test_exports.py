import csv
import io
import json
from datetime import date

import pytest
from openpyxl import Workbook

import faultrank
from faultrank import InputError
from predictor.errors import DataError
from predictor.trackers.dates import read_days
from predictor.trackers.exports import read_exports
from tests.support import FIXTURES

EXPORTS = FIXTURES / "exports"
EXPECTED = {
    "jira.csv": {"SHOP-12": "NAM", "SHOP-13": "BOH", "SHOP-14": "NOC", "SHOP-15": "NOC"},
    "mantis.csv": {"0000021": "ARB", "0000022": "BOH", "0000023": "NOC"},
    "bugzilla.csv": {"31": "NAM", "32": "NOC"},
    "github-from-powershell.json": {"41": "ARB", "42": "NOC"},
}


def types(*paths):
    table = faultrank.classify(list(paths))
    return dict(zip(table["id"], table["type"], strict=True))


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, data = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


SAVED_AS = {
    "semicolons": lambda rows: written(rows, delimiter=";").encode("cp1252"),
    "unicode text": lambda rows: written(rows, delimiter="\t").encode("utf-16"),
    "old Mac line ends": lambda rows: written(rows).replace("\r\n", "\r").encode(),
    "delimiter hint": lambda rows: f"sep=;\n{written(rows, delimiter=';')}".encode(),
    "title and total": lambda rows: written([["Open bugs"], [], *rows, [], ["Total", len(rows) - 1]]).encode(),
    "columns reversed": lambda rows: written(row[::-1] for row in rows).encode(),
    "upper-case header": lambda rows: written([[name.upper() for name in rows[0]], *rows[1:]]).encode(),
    "pages pasted together": lambda rows: written([*rows, *rows]).encode(),
    "workbook": workbook,
}


@pytest.fixture
def export(tmp_path):
    def write(text, name="export.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", EXPECTED)
def test_each_tracker_gives_its_reports_in_order(name):
    table = faultrank.classify(EXPORTS / name)
    assert list(table.columns) == ["id", "type", "evidence", "summary"]
    assert list(zip(table["id"], table["type"], strict=True)) == list(EXPECTED[name].items())


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", ["jira.csv", "mantis.csv", "bugzilla.csv"])
def test_a_saved_variant_gives_the_same_types(name, saved_as, tmp_path):
    rows = list(csv.reader(io.StringIO((EXPORTS / name).read_text(encoding="utf-8-sig"))))
    (tmp_path / name).write_bytes(SAVED_AS[saved_as](rows))
    assert types(tmp_path / name) == EXPECTED[name]


@pytest.mark.parametrize(("name", "encoding"), [("a.json", "utf-8"), ("a.json", "utf-8-sig"), ("a.txt", "utf-16")])
def test_github_in_any_encoding_and_under_any_name(name, encoding, tmp_path):
    records = json.loads((EXPORTS / "github-from-powershell.json").read_bytes())
    (tmp_path / name).write_text(json.dumps(records), encoding=encoding)
    assert types(tmp_path / name) == {"41": "ARB", "42": "NOC"}


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("jira.csv", 3, 5), ("mantis.csv", 3, 4), ("bugzilla.csv", 6, 7), ("github-from-powershell.json", 3, 4)],
)
def test_an_export_covers_the_days_on_which_its_reports_were_filed(name, first, last):
    assert read_exports([EXPORTS / name]).covers == (date(2026, 1, first), date(2026, 1, last))


@pytest.mark.parametrize(
    "cell",
    [
        "13/Feb/26 3:50 PM",
        "2026-02-13T21:09:10.268+0000",
        "2026-02-13 19:47:00 UTC",
        "Fri, 13 Feb 2026 15:50:00 -0800",
        "February 13, 2026",
        "2/13/2026 15:50",
        "13/02/26",
        "13.02.2026",
        "46066.5",
    ],
)
def test_dates(cell):
    assert read_days([cell]) == {cell: date(2026, 2, 13)}


def test_other_cells_decide_whether_the_day_comes_first():
    assert read_days(["01/02/2026", "25/02/2026"])["01/02/2026"] == date(2026, 2, 1)
    assert read_days(["01/02/2026", "02/25/2026"])["01/02/2026"] == date(2026, 1, 2)
    with pytest.raises(DataError, match="day or its month first"):
        read_days(["01/02/2026", "03/02/2026"])


def test_unclear_dates_are_not_guessed_and_do_not_stop_classify(export):
    path = export("Id,Summary,Created\n1,Deadlock on exit,01/02/2026\n")
    assert read_exports([path]).covers is None
    assert "01/02/2026" in read_exports([path]).date_problem
    assert types(path) == {"1": "NAM"}


def test_repeated_columns_are_all_read(export):
    path = export("Issue key,Summary,Component/s,Component/s\nA-1,Wrong total,pool,billing;web\n")
    assert read_exports([path]).reports[0].components == ("pool", "billing", "web")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("file,SLOC\nA.java,3\n", "no id and no summary column.*Issue key.*short_desc"),
        ("Issue key,Status\nA-1,Done\n", "no summary column"),
        ("Issue key,Summary\n", "holds no reports"),
        ("[]", "holds no reports"),
        ('{"issues": []}', "holds no reports"),
        ('[{"number": 1,', "not valid JSON"),
        ("Id,Summary,Fault type\n1,Wrong total,BOH\n2,Wrong tax,NMA\n", "line 3: 'NMA' under Fault type"),
        ("Id,Summary,Fault type\n1,Wrong total,BOH\n,Wrong tax,NAM\n", "line 3: the row has a fault type but no id"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(export, text, complaint):
    with pytest.raises(InputError, match=complaint):
        faultrank.classify(export(text))


@pytest.mark.parametrize("column", ["type", "Fault Type", "Custom field (Fault class)"])
def test_an_entered_type_beats_the_words_and_the_resolution(export, column):
    path = export(
        f"Id,Summary,Resolution,{column}\n1,Deadlock on exit,Fixed,boh\n2,Wrong total,Invalid,Mandelbug\n"
        "3,Memory leak,Fixed,\n"
    )
    assert types(path) == {"1": "BOH", "2": "MAN", "3": "ARB"}
    assert [text.split()[0] for text in faultrank.classify(path)["evidence"]] == ["entered", "entered", "suggested"]


def test_one_column_may_hold_both_issue_types_and_fault_types(export):
    path = export("key,type,summary\nA-1,Bug,Memory leak\nA-2,NAM,Wrong total\nA-3,Story,Deadlock detector\n")
    assert types(path) == {"A-1": "ARB", "A-2": "NAM", "A-3": "NOC"}


def test_other_columns_are_not_taken_for_fault_types(export):
    path = export("Id,Summary,Assignee,Defect class\n1,Memory leak,Nam,Unknown\n2,Deadlock,Nam,Logic\n")
    assert types(path) == {"1": "ARB", "2": "NAM"}


@pytest.mark.parametrize(
    ("labels", "reason", "expected"),
    [
        (["kind/feature"], "COMPLETED", "NOC"),
        (["type: bug", "documentation"], "COMPLETED", "BOH"),
        (["test"], "COMPLETED", "BOH"),
        (["bug"], "NOT_PLANNED", "NOC"),
        (["bug"], "DUPLICATE", "NOC"),
        (["cannot reproduce"], "NOT_PLANNED", "UNK"),
        (["bug", "heisenbug"], "COMPLETED", "MAN"),
    ],
)
def test_github_labels(export, labels, reason, expected):
    record = {
        "number": 1,
        "title": "Total omits the tax",
        "stateReason": reason,
        "labels": [{"name": n} for n in labels],
    }
    assert types(export(json.dumps([record]), "issues.json")) == {"1": expected}


@pytest.mark.parametrize("order", [1, -1])
def test_a_corrected_list_lends_its_types_to_the_export(export, order):
    corrected = export("id,type,evidence,summary\n22,NAM,suggested BOH: x,x\n21,BOH,suggested BOH: an old guess,x\n")
    assert types(*[EXPORTS / "mantis.csv", corrected][::order]) == {
        "0000021": "ARB",
        "0000022": "NAM",
        "0000023": "NOC",
    }
