"""A table gives the same values however it was saved, or a message that names the cause."""

import math

import pandas as pd
import pytest
from openpyxl import Workbook

from faultrank.output.files import as_csv, as_json
from predictor.errors import DataError
from predictor.tables.datasets import label_table
from predictor.tables.sheets import read_sheet
from predictor.tables.table import read_table
from predictor.targets import MANDELBUG

CLEAN = "file,SLOC,Ratio,faults\na/Café.java,1250,0.25,3\na/B.java,80,1.125,0\nb/C.java,310,2.5,1\n"
GERMAN = "file;SLOC;Ratio;faults\na/Café.java;1.250;0,25;3\na/B.java;80;1,125;0\nb/C.java;310;2,5;1\n"
ARFF = """% exported from Weka
@RELATION shop
@ATTRIBUTE file STRING
@ATTRIBUTE SLOC NUMERIC
@ATTRIBUTE Ratio REAL
@ATTRIBUTE faults NUMERIC
@DATA
'a/Café.java',1250,0.25,3
a/B.java,80,1.125,0
b/C.java,310,2.5,1
"""
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "unicode text from excel": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decimal commas and thousands points": GERMAN.encode(),
    "thousands commas": CLEAN.replace("1250", '"1,250"').encode(),
    "thousands spaces": GERMAN.replace("1.250", "1\N{NO-BREAK SPACE}250").encode(),
    "percent": CLEAN.replace("0.25", "25%").encode(),
    "sep line": f"sep=;\n{GERMAN}".encode(),
    "padded semicolons": CLEAN.replace(",", " ; ").replace("\n", " ; \n").encode(),
    "title": f"Metrics, by file; release 2,,,\nExported,2026-01-05,,\n\n{CLEAN}".encode(),
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n").encode(),
    "totals and a remark": f"{CLEAN}Total,1640,3.875,4\nChecked on Monday\n".encode(),
    "joined files": CLEAN.replace("b/C", "file,SLOC,Ratio,faults\nb/C").encode(),
    "row numbers from pandas": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())).encode(),
    "row names from R": "".join(
        f"{f'{n},' if n else ''}{line}\n" for n, line in enumerate(CLEAN.splitlines())
    ).encode(),
    "arff": ARFF.encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def assert_is_the_clean_table(table):
    assert table.level == "file"
    assert list(table.names("file")) == ["a/Café.java", "a/B.java", "b/C.java"]
    assert table.numbers.to_dict("list") == {"SLOC": [1250, 80, 310], "Ratio": [0.25, 1.125, 2.5], "faults": [3, 0, 1]}


@pytest.mark.parametrize("variant", SAVED)
def test_saved_variants(saved, variant):
    assert_is_the_clean_table(read_table(saved(SAVED[variant])))


def test_workbook_with_a_cover_sheet_a_title_and_numbers_stored_as_text(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Metrics")
    sheet.append(["Release 2"])
    for line in CLEAN.splitlines():
        sheet.append([None, *(int(cell) if cell.isdigit() else cell for cell in line.split(","))])
    book.save(tmp_path / "table.xlsx")
    assert_is_the_clean_table(read_table(tmp_path / "table.xlsx"))


def test_data_frames_and_our_own_json(saved):
    frame = pd.read_csv(saved(CLEAN))
    assert_is_the_clean_table(read_table(frame))
    assert_is_the_clean_table(read_table(frame.set_index("file")))
    assert_is_the_clean_table(read_table(saved(as_json(frame), "table.json")))


def test_names_guarded_against_formulas_read_back(saved):
    names = ["=1+1.java", "-a.java", "'@b.java", "'c.java", "operator+"]
    table = read_table(saved(as_csv(pd.DataFrame({"file": names, "SLOC": [-1, 2, 3, 4, 5]}))))
    assert list(table.names("file")) == names
    assert table.numbers["SLOC"][0] == -1


def test_raw_cells_keep_repeated_names_zeros_and_line_breaks(saved):
    sheet = read_sheet(saved(f'Id,Version,Version,Text\n0021,1.0,1.10,"two\r\nlines"\n7,,,{"x" * 200_000}\n'))
    assert sheet.positions("version") == [1, 2]
    assert sheet.rows[0] == (2, ["0021", "1.0", "1.10", "two\nlines"])
    assert (sheet.rows[1].line, len(sheet.rows[1].cells[3])) == (4, 200_000)


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "?", "NaN", "#DIV/0!", "inf"])
def test_missing_values(saved, mark):
    assert math.isnan(read_table(saved(CLEAN.replace("0.25", mark))).numbers["Ratio"][0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("file,SLOC\n", "no rows"),
        ("file,owner\na,b\n", "no column of numbers"),
        (CLEAN.replace("310", "about 310"), "line 4: 'about 310' under SLOC is not a number"),
        ("file;SLOC\na;1.250\nb;80\n", "line 2: '1.250' under SLOC is ambiguous, as its mark"),
        (CLEAN.replace("2.5", "2,5"), "line 4: 5 cells under a header of 4"),
        (CLEAN.replace("a/B", '"a/B'), "line 3: a quote"),
        (CLEAN.replace("Ratio", "SLOC"), "two columns named SLOC"),
        (ARFF.replace("80", "eighty"), "not valid ARFF"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted Excel"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0", "not a text file"),
    ],
)
def test_messages_name_the_cause(saved, content, message):
    with pytest.raises(DataError, match=message):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [("RealBug", "TRUE", "FALSE"), ("Defective", "Y", "N"), ("isDefective", "buggy", "clean"), ("class", "1", "-1")],
)
def test_labels_in_words(saved, name, yes, no):
    data = label_table(read_table(saved(f"LOC,{name}\n10,{yes}\n20,{no}\n30,{yes.lower()}\n40,\n")))
    assert list(data.faults) == [1, 0, 1]
    assert (data.size, list(data.metrics)) == ("LOC", ["LOC"])


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_outcomes_and_identifiers_never_become_features(saved, case):
    left_out = ["name", "version", "line", "RealBug", "HeuBug", "HeuBugCount", "majorBugs", "highPriorityBugs"]
    kept = ["loc", "CountDeclMethodDefault", "numberOfBugsFoundUntil:", "HALSTEAD_ERROR_EST", "NOC"]
    header = [case(name) for name in [*left_out, *kept, "RealBugCount"]]
    data = label_table(read_table(pd.DataFrame([[n] * len(header) for n in range(3)], columns=header)))
    assert list(data.metrics) == [case(name) for name in kept]
    assert data.label == case("RealBugCount")
    assert all(case(name) in " ".join(data.notes) for name in left_out)


def test_kin_and_copies_of_a_label_with_an_unusual_name_are_left_out():
    outages = [0, 0, 1, 2] * 6
    frame = pd.DataFrame({"outages": outages, "long_outages": [0, 0, 0, 1] * 6, "pages": outages, "loc": range(1, 25)})
    assert list(label_table(read_table(frame), label="Outages").metrics) == ["loc"]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"bugs": [0, 0]}, {}, "none of the 2 rows .* nothing to predict"),
        ({"bugs": [1, 2]}, {}, "all of the 2 rows .* nothing to predict"),
        ({"cbo": [1, 2]}, {}, "no column of faults"),
        ({"minorBugs": [0, 1], "majorBugs": [1, 0]}, {}, "minorBugs and majorBugs: choose with --label"),
        ({"bugs": ["many", "few"]}, {}, "holds 'many' and 'few'"),
        ({"bugs": [0, 1]}, {"label": "post"}, "no column named post"),
        ({"bugs": [0, 1]}, {"size": "bytes"}, "named bytes"),
        ({"bugs": [0, 1]}, {"target": MANDELBUG}, "no column of Mandelbugs"),
        ({"bugs": [0, 1], "loc": [5, 5]}, {}, "no metric that varies"),
    ],
)
def test_unusable_labels(columns, options, message):
    with pytest.raises(DataError, match=message):
        label_table(read_table(pd.DataFrame({"loc": [1, 2]} | columns)), **options)


def test_arff_with_tabs_a_date_and_decimals_in_an_integer(tmp_path):
    (tmp_path / "t.arff").write_text(
        "@RELATION\tshop\n@ATTRIBUTE\t'due date'\tDATE \"yyyy-MM-dd\"\n@attribute loc integer\n"
        "@attribute depth INTEGER\n\n@data % two rows\n2026-01-31\t10\t1.5\n2026-02-01,20,?\n"
    )
    numbers = read_table(tmp_path / "t.arff").numbers
    assert numbers.fillna(-1).to_dict("list") == {"loc": [10, 20], "depth": [1.5, -1]}


@pytest.mark.parametrize("name", ["Summe", "合計", "", "All files"])
@pytest.mark.parametrize("position", [0, 6])
def test_a_row_of_totals_is_known_by_its_numbers(tmp_path, name, position):
    rows = [f"F{n}.java,{10 * n},{n % 2},0.5" for n in range(1, 7)]
    rows.insert(position, f"{name},210,3,0.5")
    (tmp_path / "t.csv").write_text("\n".join(["file,SLOC,faults,Ratio", *rows]), encoding="utf-8")
    table = read_table(tmp_path / "t.csv")
    assert list(table.numbers["SLOC"]) == [10, 20, 30, 40, 50, 60]
    assert f"line {position + 2} of" in table.notes[-1]


def test_a_formula_that_was_never_calculated_is_refused(tmp_path):
    book = Workbook()
    for row in (["file", "SLOC", "faults"], ["A.java", 10, 1], ["B.java", "=2*10", 0]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(DataError, match="cell B3: a formula has no stored value"):
        read_table(tmp_path / "t.xlsx")
