import csv
import io
import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import faultrank
from faultrank import InputError
from faultrank.cli import app
from faultrank.fault_lists.checksums import is_intact, sealed
from predictor.trackers.row_checksums import without_checksum
from tests.support import FIXTURES

STORED = FIXTURES / "stored"
FIRST = (
    "Id,Summary,Resolution\n0000001,Deadlock on exit,open\n0000002,-1 is a quantity,open\n0000003,Memory leak,open\n"
)
# A new report, and every old one now has another suggestion.
LATER = FIRST.replace("open", "won't fix").replace("\n", "\n0000004,Race in the café,open\n", 1)


@pytest.fixture
def rerun(tmp_path):
    def classify(export, name="types.csv"):
        (tmp_path / "export.csv").write_text(export, encoding="utf-8")
        arguments = ["classify", str(tmp_path / "export.csv"), "-o", str(tmp_path / name)]
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
        return tmp_path / name

    return classify


def load(path, encoding="utf-8", **dialect):
    return list(csv.reader(io.StringIO(path.read_text(encoding=encoding)), **dialect))


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def unmarked(row):
    return [without_checksum(cell) for cell in row]


def test_untouched_rows_take_the_new_suggestions_and_none_goes(rerun):
    gone = load(rerun(FIRST + "0000009,Gone from the export,open\n"))[-1]
    assert list(map(unmarked, load(rerun(LATER)))) == list(map(unmarked, [*load(rerun(LATER, "new.csv")), gone]))


def test_a_new_report_between_two_deleted_ones_is_added(rerun):
    rows = load(path := rerun(FIRST.replace("0000002", "0000005")))
    save(path, [rows[0], rows[2]])
    assert [row[0] for row in load(rerun(FIRST))[1:]] == ["0000005", "0000002"]


@pytest.mark.parametrize("column", [1, 2, 3])
def test_a_row_with_any_cell_edited_stays_and_is_not_repeated(rerun, column):
    rows = load(path := rerun(FIRST))
    rows[1][column] = "boh" if column == 1 else f"{rows[1][column]} 确认"
    save(path, rows)
    after = load(rerun(LATER))
    assert unmarked(after[2]) == unmarked(rows[1])
    assert [row[:2] for row in after[1:2] + after[3:]] == [["0000004", "NAM"], ["0000002", "NOC"], ["0000003", "NOC"]]


def test_a_row_whose_id_was_changed_is_not_added_again(rerun):
    rows = load(path := rerun(FIRST))
    rows[1][0] = "1-Mar"
    save(path, rows)
    assert load(rerun(FIRST)) == rows


def test_a_correction_outlives_a_suggestion_that_agrees_with_it(rerun):
    rows = load(path := rerun(FIRST))
    rows[1][1] = "NOC"
    save(path, rows)
    rerun(LATER)
    assert unmarked(load(rerun(FIRST))[2]) == unmarked(rows[1])


@pytest.mark.parametrize(
    ("encoding", "delimiter", "note"),
    [
        ("utf-8-sig", ",", "vu; déjà, 确认"),
        ("cp1252", ";", "déjà\nvu"),
        ("utf-16", "\t", "=1+1"),
        ("cp1251", ";", "да"),
    ],
)
def test_a_file_from_a_spreadsheet_keeps_all_that_was_added(rerun, encoding, delimiter, note):
    _, one, two, three = load(path := rerun(FIRST))
    rows = [
        ["Review of January"],
        [],
        ["Note", "Type", "ID", "Summary", "Evidence"],
        ["", three[1], "3", three[3], three[2]],
        ["", two[1], "2", two[3].lstrip("'"), two[2]],
        [note, one[1], "1", one[3], one[2]],
        ["", "ARB", "77", "Told to us by phone", "", "in a column with no name"],
        [],
        ["Checked up to here"],
    ]
    save(path, rows, encoding, delimiter=delimiter)
    after = load(rerun(LATER), encoding, delimiter=delimiter)
    assert list(map(unmarked, after[:3] + after[5:7] + after[8:])) == list(map(unmarked, rows[:3] + rows[5:]))
    assert [row[1:3] for row in (after[3], after[4], after[7])] == [
        ["NOC", "0000003"],
        ["NOC", "0000002"],
        ["NAM", "0000004"],
    ]
    assert after[4][3] == "'-1 is a quantity"


def test_a_type_entered_in_an_export_outlives_that_export(rerun):
    rerun("Id,Summary,Type\n1,Deadlock on exit,BOH\n")
    assert load(rerun("Id,Summary\n1,Deadlock on exit\n"))[1][1] == "BOH"
    assert load(rerun("Id,Summary,Type\n1,Deadlock on exit,ARB\n"))[1][1] == "ARB"


def test_json_keeps_edits(rerun):
    records = json.loads((path := rerun(FIRST, "types.json")).read_text())
    records[0] |= {"type": "BOH", "checked": [True, 2]}
    path.write_text(json.dumps(records))
    after = json.loads(rerun(LATER, "types.json").read_text())
    assert after[1] | {"evidence": ""} == records[0] | {"evidence": ""}
    assert [record["type"] for record in after] == ["NAM", "BOH", "NOC", "NOC"]


def test_markdown_keeps_edits(rerun):
    path = rerun(FIRST + "0000005,a | b_c \\,open\n", "types.md")
    path.write_text(f"# Review\n\n{path.read_text().replace('| NAM |', '| BOH |')}\nDone.\n")
    lines = rerun(LATER, "types.md").read_text(encoding="utf-8").splitlines()
    assert lines[:2] + lines[-2:] == ["# Review", "", "", "Done."]
    assert [line.split(" | ")[1] for line in lines[2:-2]] == ["type", "---", "NAM", "BOH", "NOC", "NOC", "UNK"]


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [(lambda text: text.replace("type", "verdict"), "may hold corrections"), (lambda text: text + '5,"BOH', "quote")],
)
def test_a_file_that_cannot_be_merged_is_left_alone(rerun, damage, complaint):
    path = rerun(FIRST)
    path.write_text(text := damage(path.read_text()))
    with pytest.raises(InputError, match=complaint):
        rerun(LATER)
    assert path.read_text() == text


def test_the_export_is_never_overwritten(rerun):
    with pytest.raises(InputError, match="is an input"):
        rerun(FIRST, "export.csv")


def fault(name, file, kind="BOH"):
    cells = {"id": name, "commit": "c0ffee" * 6 + "c0fe", "date": "2026-01-06", "file": file, "type": kind}
    return sealed(cells | {"evidence": f"suggested {kind}: words", "summary": "Fix"}, "")


@pytest.mark.parametrize("day", ["2026-01-06", "1/6/2026", "06/01/26", "06.01.2026", "6-Jan-26", "46028"])
def test_a_spreadsheet_s_form_of_a_date_is_no_edit(day):
    assert is_intact(fault("A-1", "A.java") | {"date": day})
    assert not is_intact(fault("A-1", "A.java") | {"date": "2026-01-07"})


@pytest.mark.parametrize("name", ["types-v1.csv", "faults-v1.csv"])
def test_the_first_version_of_the_seal_is_still_read(name):
    rows = pd.read_csv(STORED / name, dtype=str).to_dict("records")
    assert [is_intact(row) for row in rows] == [True, False]
    table = faultrank.classify(STORED / name)
    assert list(table["type"]) == ["NAM", "ARB"]
    assert [text.split()[0] for text in table["evidence"]] == ["suggested", "entered"]
