import re
import sys

import pandas as pd
import pytest

from faultrank.cli import app
from faultrank.output.terminal import printable
from faultrank.output.terminal_table import print_table, shorten_path
from tests.support import write_tree
from tests.support.commands import ODD_NAMES, odd_tree, run

LONG = "shop-server/src/main/java/org/example/shop/server/checkout/payments/CardTerminalGateway.java"
ROWS = pd.DataFrame({"file": [LONG, "A.java"], "SLOC": [1200, 5], "why": ["a good many words " * 9, "few"]})


@pytest.fixture
def printed(capsys, monkeypatch):
    def lines(is_terminal, **variables):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
        for name, value in ({"COLUMNS": "80", "TERM": "xterm", "NO_COLOR": ""} | variables).items():
            monkeypatch.setenv(name, value)
        print_table(ROWS, title="Title")
        return capsys.readouterr().out.splitlines()

    return lines


def test_a_pipe_gets_whole_names_and_no_styles(printed):
    lines = printed(is_terminal=False)
    assert [line for line in lines if len(line) > 80] == [f"1200  {LONG}"]
    assert "\x1b" not in "".join(lines)


def test_a_terminal_gets_lines_that_fit(printed):
    lines = printed(is_terminal=True, NO_COLOR="1")
    assert "1200  shop-server/…/shop/server/checkout/payments/CardTerminalGateway.java" in lines
    assert max(map(len, lines)) <= 80 and "\x1b" not in "".join(lines)
    assert printed(is_terminal=True)[0] == "\x1b[1mTitle\x1b[0m"
    assert printed(is_terminal=True, COLUMNS="300")[3].startswith(f"{LONG}  1200  a good")


def test_a_file_name_itself_is_never_cut():
    assert [shorten_path("aaaa/bb/cc/Name.java", room) for room in (20, 19, 16, 11, 5)] == [
        "aaaa/bb/cc/Name.java",
        "aaaa/…/cc/Name.java",
        "aaaa/…/Name.java",
        "…/Name.java",
        "aaaa/bb/cc/Name.java",
    ]


@pytest.mark.parametrize("command", [["rank"], ["metrics", "--level", "file"]])
def test_names_stay_text(tmp_path, command):
    output = run(*command, odd_tree(tmp_path)).stdout
    assert all(printable(name) in output for name in ODD_NAMES)
    assert not re.search("[\x1b\r]", output)


@pytest.mark.parametrize("command", [[], *([each.callback.__name__] for each in app.registered_commands)], ids=str)
def test_help_has_examples_and_fits(command):
    text = run(*command, "--help", COLUMNS="80").stdout
    assert f"Examples:\n    faultrank {''.join(command)}" in text
    assert not [line for line in text.splitlines() if len(line) > 80 or (line.endswith("...") and "Usage" not in line)]


def test_version():
    assert re.fullmatch(r"faultrank \d+\.\d+\S*\n", run("--version").stdout)


def test_classes_of_one_name_are_ranked_with_their_files(tmp_path):
    write_tree(tmp_path, {"a/T.java": "class T { }", "b/T.java": "class T { } class U { }"})
    names = re.findall(r"^ +\d +[\d.]+ +1  (.*[TU])$", run("rank", tmp_path, "--level", "class").stdout, re.MULTILINE)
    assert sorted(names) == ["U", "a/T.java T", "b/T.java T"]


def test_metrics_says_what_its_rows_and_values_are(tmp_path):
    write_tree(tmp_path, {"T.java": "class T { void f() { } } class U { }", "Empty.java": ""})
    title, _, _, *rows, _ = run("metrics", tmp_path).stdout.splitlines()
    assert (title, [row.split()[0] for row in rows]) == ("2 classes", ["T", "U"])
    assert run("metrics", tmp_path, "--level", "method").stdout.startswith("1 method\n")
    assert "WMC and CBO are the mean over" in run("metrics", tmp_path, "--level", "module").stdout
