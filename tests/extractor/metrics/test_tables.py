"""The shape of the tables, how values roll up, and what a bad file costs."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import faultrank
from extractor.metrics import table
from tests.support import FIXTURES, java_rows, java_system, write_tree

TWO_FILES = {
    "m/A.java": "import java.io.File;\nclass A {\n void f() { if (a) g(); }\n void g() { }\n}\nclass B extends A { }\n",
    "m/C.java": "class C extends B {\n void h() { if (a) f(); if (b) f(); if (c) f(); if (d) f(); if (e) f(); }\n}\n",
}


def command(*arguments):
    program = "from faultrank.cli import main; main()"
    return subprocess.run([sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("level", "identity"),
    [
        ("class", "language module file class line role parse SLOC"),
        ("method", "language module file class method line end_line role parse SLOC"),
        ("file", "language module file role parse SLOC"),
        ("module", "language module role parse Files Classes SLOC"),
    ],
)
def test_columns_start_with_the_identity(level, identity):
    assert list(table(java_system(TWO_FILES), level))[: len(identity.split())] == identity.split()


@pytest.mark.parametrize(("aggregate", "complexity", "imports"), [("mean", 3, 0.5), ("sum", 9, 1), ("max", 6, 1)])
def test_a_module_aggregates_its_classes_or_files_but_totals_its_size(aggregate, complexity, imports):
    row = table(java_system(TWO_FILES), "module", aggregate).iloc[0]
    assert row[["WMC", "ImportIO", "SLOC", "Files", "Classes"]].tolist() == [complexity, imports, 9, 2, 3]


def test_a_file_sums_what_is_written_in_it_and_takes_the_maximum_of_whole_classes():
    row = java_rows(TWO_FILES, "file")["m/A.java"]
    assert (row["WMC"], row["DIT"], row["NOC"], row["DMMEC"], row["RFC"]) == (3, 2, 1, 5, 2)


def test_lack_of_cohesion_of_ten_thousand_methods():
    methods = "".join(f"int m{n}() {{ return {'abcd'[n % 4]}; }}" for n in range(10_000))
    sharing, pairs = 4 * (2_500 * 2_499 // 2), 10_000 * 9_999 // 2
    assert java_rows(f"class A {{ int a, b, c, d; {methods} }}")["A"]["LCOM"] == (pairs - sharing) - sharing


@pytest.mark.parametrize("level", ["class", "method", "file"])
def test_a_bad_file_costs_only_itself_and_has_a_row_that_says_so(tmp_path, level):
    write_tree(tmp_path, TWO_FILES)
    clean = faultrank.metrics(tmp_path, level=level)
    bad = {"Empty.java": "", "Prose.java": "Not a program.\n", "Binary.java": bytes(range(256)) * 9}
    rows = faultrank.metrics(write_tree(tmp_path, bad), level=level)
    failed = rows[rows["parse"] == "failed"]
    assert sorted(failed["file"]) == sorted(bad)
    assert failed["CountSemicolon"].isna().all() and failed["problem"].str.len().min() > 0
    assert all(any(name in note for note in rows.attrs["notes"]) for name in bad)
    pd.testing.assert_frame_equal(rows[rows["parse"] == "ok"].reset_index(drop=True), clean)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_change_no_value(tmp_path, encoding, line_end):
    text = (FIXTURES / "worked" / "Till.java").read_text().replace("coin", "€ça").replace("Coin", "Pièce")
    clean = faultrank.metrics(write_tree(tmp_path / "clean", {"Till.java": text}))
    saved = write_tree(tmp_path / "saved", {"Till.java": text.replace("\n", line_end).encode(encoding)})
    pd.testing.assert_frame_equal(faultrank.metrics(saved), clean)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_file_names_need_not_be_utf_8(tmp_path):
    write_tree(tmp_path, {os.fsdecode(name): "class T { }" for name in (b"caf\xe9.java", b"th\xe9.java")})
    assert faultrank.metrics(tmp_path)["parse"].tolist() == ["ok", "ok"]


@pytest.mark.parametrize("arguments", [["absent"], ["."], [FIXTURES / "worked", "-o", "out.txt"], ["--level", "x"]])
def test_a_mistake_is_one_line_and_exit_code_2(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    done = command("metrics", *arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def test_csv_goes_to_standard_output_and_the_summary_to_standard_error():
    done = command("metrics", FIXTURES / "worked", "-o", "-")
    assert done.stdout.splitlines()[1].startswith("java,.,Till.java,shop.Till,9,production,ok,32,9,2,0,2,")
    assert done.stderr.startswith("Measured 1 file, 3 classes and 43 lines of code.")
