import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

import faultrank
from extractor.bodies.building import UnitSource
from faultrank.cli import app
from tests.support import ROOT, write_tree
from tests.support.commands import ODD_NAMES, run
from tests.support.hazards import LEAKS, STOCK
from tests.support.repos import java

HEADER = "rank,rule,file,class,method,line,message,related\n"
RACE, LEAK = "unguarded-field", "resource-leak"
LOADER = LEAKS["Loader.java"] % ("", "")


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "tree", {"a/Stock.java": STOCK, "Plain.java": java("Plain", range(9))})


def exit_code(*arguments):
    return CliRunner().invoke(app, ["hazards", *map(str, arguments)]).exit_code


def test_a_row_names_its_place_and_its_evidence(tree):
    (row,) = faultrank.hazards(tree).to_dict("records")
    assert "counts" in row.pop("message")
    place = {"file": "a/Stock.java", "class": "Stock", "method": "clear", "line": 6}
    assert row == {"rank": 1, "rule": RACE, **place, "related": "a/Stock.java:4; a/Stock.java:5"}


def test_java_is_not_bound_first_and_an_edit_checks_only_its_own_file(tmp_path):
    # Both files declare the same class, so a finding must be joined to the one in its own file.
    stock, totals = f"{STOCK}// {tmp_path}", {}
    write_tree(tmp_path, {"a/Stock.java": stock, "b/Stock.java": "\n" + stock})

    def places():
        rows = faultrank.hazards(tmp_path, jobs=1, progress=lambda stage, _, total: totals.update({stage: total}))
        return sorted(rows[["file", "class", "method", "line"]].to_numpy().tolist())

    assert places() == [["a/Stock.java", "Stock", "clear", 6], ["b/Stock.java", "Stock", "clear", 7]]
    assert "Binding Java" not in totals and totals["Looking for hazards"] == 2
    write_tree(tmp_path, {"b/Stock.java": "\n\n" + stock})
    assert places() == [["a/Stock.java", "Stock", "clear", 6], ["b/Stock.java", "Stock", "clear", 8]]
    assert totals["Looking for hazards"] == 1


@pytest.mark.parametrize("spawn", ["", "1"])
def test_a_plan_gets_the_hazards_that_another_process_finds(tree, monkeypatch, spawn):
    monkeypatch.setenv("FAULTRANK_SPAWN", spawn)
    first = faultrank.plan(tree, target="mandelbug", jobs=2, cache=False).iloc[0]
    assert first["method"] == "clear"
    assert "counts" in first["check"]


def test_every_output_has_the_finding(tree, tmp_path):
    table = faultrank.hazards(tree)
    assert_frame_equal(pd.read_csv(io.StringIO(run("hazards", tree, "-o", "-").stdout)), table)
    assert f"{tree / 'a/Stock.java'}:6: {RACE} in Stock.clear\n" in run("hazards", tree).stdout
    for name in ("a.json", "a.md", "a.sarif"):
        run("hazards", tree, "-o", tmp_path / name, "--report", tmp_path / "a.html")
    assert json.loads((tmp_path / "a.json").read_text()) == table.to_dict("records")
    assert f"| 1 | {RACE} | a/Stock.java | Stock | clear | 6 | `counts` is " in (tmp_path / "a.md").read_text()
    assert "a/Stock.java:6" in (tmp_path / "a.html").read_text(encoding="utf-8")
    (result,) = json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]
    places = [*result["locations"], *result["relatedLocations"]]
    assert [each["physicalLocation"]["region"]["startLine"] for each in places] == [6, 4, 5]

    write_tree(tree, {"a/Stock.java": "\n\n" + STOCK})
    run("hazards", tree, "-o", tmp_path / "a.sarif")
    (moved,) = json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]
    assert moved["partialFingerprints"] == result["partialFingerprints"] and moved["locations"] != result["locations"]


def test_only_a_hazard_with_the_option_fails_a_build(tree):
    assert (exit_code(tree), exit_code(tree, "--exit-code")) == (0, 1)
    (tree / "a/Stock.java").unlink()
    assert run("hazards", tree, "--exit-code", "-o", "-").stdout == HEADER
    assert ",".join(faultrank.hazards(tree).columns) + "\n" == HEADER


def test_a_csv_file_is_replaced_without_pandas_and_the_exit_code_reaches_the_shell(tree, tmp_path):
    (file := tmp_path / "hazards.csv").write_text(HEADER)
    program = "import sys; sys.modules['pandas'] = None; from faultrank.cli import main; main()"
    command = [sys.executable, "-c", program, "hazards", tree, "--exit-code", "-o", file]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and file.read_text(encoding="utf-8-sig").startswith(f"{HEADER}1,{RACE},")


def test_of_two_equal_hazards_the_one_in_more_code_comes_first(tmp_path):
    large = LOADER.replace("Loader", "Zoo").replace("return", "file.delete(); " * 30 + "return")
    assert faultrank.hazards(write_tree(tmp_path, {"Loader.java": LOADER, "Zoo.java": large}))["class"].tolist() == [
        "Zoo",
        "Loader",
    ]


@pytest.mark.parametrize("name", LEAKS)
def test_a_comment_silences_its_rule_on_its_line_and_the_next(tmp_path, name):
    comment, source = f"// faultrank: ignore {LEAK} the caller frees it", LEAKS[name]
    versions = {
        "above": source % (comment, ""),
        "beside": source % ("", f"/* faultrank: ignore {LEAK} */"),
        "far": f"{comment}\n" + source % ("", ""),
        "misspelled": source % (comment.replace(LEAK, LEAK[:-1]), ""),
        "other": source % (comment.replace(LEAK, RACE), ""),
        "text": source % (f'("{comment}");' if name.endswith("cpp") else f'"{comment}".length();', ""),
    }
    files = {f"{key}/{name}": text.replace("Loader", f"Loader_{key}") for key, text in versions.items()}
    write_tree(tmp_path, files)
    (tmp_path / "above" / name).write_bytes(files[f"above/{name}"].replace("\n", "\r\n").encode("utf-16"))
    table = faultrank.hazards(tmp_path)
    assert sorted(table["file"]) == [f"{key}/{name}" for key in ("far", "misspelled", "other", "text")]
    assert "Hazards that comments silence: 2." in table.attrs["notes"]
    (warning,) = (note for note in table.attrs["notes"] if "silences nothing" in note)
    assert f"misspelled/{name}:3" in warning and f"did you mean {LEAK}?" in warning


def test_a_silencing_comment_may_be_long_or_name_several_rules(tmp_path):
    comments = [
        f"// faultrank: ignore {LEAK} as the reason\n  // takes two lines",
        f"/*\n * faultrank: ignore {LEAK}\n */",
        f"// faultrank: ignore {RACE}, {LEAK}, on purpose",
        f"// FaultRank: Ignore `{LEAK}`",
    ]
    write_tree(tmp_path, {f"{at}/Loader.java": LEAKS["Loader.java"] % (each, "") for at, each in enumerate(comments)})
    table = faultrank.hazards(tmp_path)
    assert table.empty and "Hazards that comments silence: 4." in table.attrs["notes"]
    assert not any("silences nothing" in note for note in table.attrs["notes"])


def test_a_method_is_in_the_module_of_its_source_and_not_of_its_header(tmp_path):
    source = '#include "loader.h"\nint Loader::load() { int* size = new int; return *size; }'
    write_tree(tmp_path, {"include/loader.h": "struct Loader { int load(); };", "src/loader.cpp": source})
    first = faultrank.rank(tmp_path, level="method", target="mandelbug").iloc[0]
    assert (first["module"], first["method"]) == ("src", "load")


def test_the_configuration_turns_a_rule_off(tree):
    write_tree(tree, {"Loader.java": LOADER})
    assert set(faultrank.hazards(tree)["rule"]) == {RACE, LEAK}
    write_tree(tree, {"faultrank.toml": f'ignore = ["{RACE}"]'})
    assert faultrank.hazards(tree)["rule"].tolist() == [LEAK]


@pytest.mark.parametrize(
    ("value", "words"),
    [(f'["{RACE}s"]', f"did you mean {RACE}"), ('["sleep"]', "a rule of `plan`"), (f'"{RACE}"', "must be a list")],
)
def test_a_bad_name_in_the_configuration_is_an_error(tree, value, words):
    with pytest.raises(faultrank.InputError, match=f"faultrank.toml: .*{words}"):
        faultrank.hazards(write_tree(tree, {"faultrank.toml": f"ignore = {value}"}))


def test_a_unit_that_fails_is_named_and_is_not_cached(tmp_path, monkeypatch, forked):
    write_tree(tmp_path, {"Failing.java": LOADER, "Working.java": STOCK})
    build = UnitSource.build
    with monkeypatch.context() as patch:
        patch.setattr(UnitSource, "build", lambda source: 1 / 0 if "Failing.java" in source.files else build(source))
        table = faultrank.hazards(tmp_path)
    assert table["rule"].tolist() == [RACE]
    assert any("could not be checked for hazards: Failing.java" in note for note in table.attrs["notes"])
    assert len(faultrank.hazards(tmp_path)) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_file_names_stay_text(tmp_path):
    names = [*ODD_NAMES, os.fsdecode(b"caf\xe9.java")]
    tree = write_tree(tmp_path / "tree", {name: STOCK.replace("Stock", f"S{at}") for at, name in enumerate(names)})
    assert sorted(faultrank.hazards(tree)["file"]) == sorted(names)
    for name in ("a.csv", "a.json", "a.md", "a.sarif"):
        run("hazards", tree, "-o", tmp_path / name, "--report", tmp_path / "a.html")
    assert "<img" not in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_hazard_leads_its_check_and_a_plan_for_mandelbugs(tree):
    (message,) = faultrank.hazards(tree)["message"]
    assert faultrank.plan(tree).set_index("method").loc["clear", "check"].startswith(f"line 6: {message}")
    first = faultrank.plan(tree, target="mandelbug", budget=3).iloc[0]
    assert (first["rank"], first["method"]) == (1, "clear") and first["check"].startswith(f"line 6: {message}")
    assert "Those with a hazard or" in faultrank.plan(tree, target="mandelbug").attrs["notes"][-1]


@pytest.mark.parametrize("level", ["method", "class", "file", "module"])
def test_a_ranking_for_mandelbugs_gives_hazards_as_a_reason(tree, level):
    reasons = faultrank.rank(tree, target="mandelbug", level=level)["reasons"]
    assert reasons.str.startswith(f"1 hazard ({RACE})").sum() == 1
