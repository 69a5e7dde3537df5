"""What a command does with the paths that it is given."""

import os

import pytest
from typer.testing import CliRunner

import faultrank
from faultrank import InputError
from faultrank.cli import app
from faultrank.commands.local_paths import without_folders
from faultrank.output.destinations import check_destination
from tests.support import write_tree
from tests.support.commands import faulty_table, run
from tests.support.mandelbugs import broker

PRIVATE = "Ann Smith"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paths") / PRIVATE
    broker(folder / "repo").export(folder / "jira.csv")
    run("faults", folder / "repo", "-o", folder / "faults.csv")
    faulty_table(folder / "table.csv")
    (folder / "counts.csv").write_text("".join(f"p{at % 4}.C{at},1\n" for at in range(0, 400, 5)))
    run("train", folder / "table.csv", "-o", folder / "model.json")
    return folder


def words(home, command):
    return [str(home / word) if (home / word).exists() else word for word in command.split()]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("rank repo --faults faults.csv --jobs 1", "out.md"),
        ("rank repo --issues jira.csv --jobs 1", "out.sarif"),
        ("rank table.csv --faults counts.csv", "out.md"),
        ("backtest repo --issues jira.csv --dates 1 --jobs 1", "out.md"),
        ("validate table.csv --faults counts.csv", "out.md"),
        ("compare table.csv --faults counts.csv --repeats 1 --jobs 1", "out.md"),
    ],
)
def test_what_is_shared_names_inputs_without_their_folders(home, tmp_path, command, output):
    run(*words(home, command), "-o", tmp_path / output, "--report", tmp_path / "out.html")
    page, written = (tmp_path / "out.html").read_text(), (tmp_path / output).read_text()
    assert command.split()[3] in page
    assert PRIVATE not in page + written


def test_only_whole_paths_lose_their_folders():
    notes = ["/src/build/c.json is damaged; see lib/src/A.java and ../ann/f.csv."]
    assert without_folders(notes, "/src", "../ann/f.csv", "lib/src", "/", None) == [
        "src/build/c.json is damaged; see lib/src/A.java and f.csv."
    ]


@pytest.mark.parametrize(
    "command",
    [
        "rank repo --faults faults.csv -o faults.csv",
        "rank repo --issues jira.csv -o jira.csv",
        "rank table.csv --model model.json -o model.json",
        "rank table.csv -o table.csv",
        "backtest repo --faults faults.csv -o faults.csv",
        "validate table.csv -o table.csv",
        "compare table.csv --faults counts.csv -o counts.csv",
        "train model.json -o model.json",
        "metrics repo --modules counts.csv -o counts.csv",
        "faults repo --modules counts.csv -o counts.csv",
    ],
)
def test_an_input_is_not_overwritten(home, command):
    with pytest.raises(InputError, match="is an input of this command"):
        CliRunner().invoke(app, words(home, command), catch_exceptions=False)


@pytest.mark.parametrize("name", ["map.csv", "compile_commands.json"])
def test_what_a_tree_names_for_itself_is_an_input(tmp_path, name):
    write_tree(tmp_path, {"faultrank.toml": 'modules = "map.csv"', name: "[]"})
    with pytest.raises(InputError, match="is an input"):
        run("metrics", tmp_path, "-o", tmp_path / name)


def test_training_in_python_spares_its_inputs(home):
    with pytest.raises(InputError, match="is an input"):
        faultrank.train(home / "table.csv", faults=home / "model.json", output=home / "model.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.csv", "Fehler;Art;Beleg;SLOC\n1;;suggested BOH: words [v1:3fa29c];20\n"),
        ("f.csv", "id,file,type\nA-1,A.java,NOC\n"),
        ("f.csv", "id,file\nA-1,A.java\n"),
        ("f.csv", "file,count\nA.java,3\n"),
        ("f.csv", "core;3\nnet;1\n"),
        ("f.json", '[{"id": 1, "type": "ARB"}]'),
        ("f.md", "| id | type |\n| --- | --- |\n| 1 | NAM |\n"),
    ],
)
def test_no_result_replaces_a_fault_list(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding=encoding)
    with pytest.raises(InputError, match="is a fault list"):
        run("explain", "-o", tmp_path / name)
    assert (tmp_path / name).read_text(encoding=encoding) == text


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.md"])
@pytest.mark.parametrize("command", ["explain", "metrics repo --jobs 1", "rank table.csv --model model.json"])
def test_a_result_may_be_replaced(home, tmp_path, command, name):
    run(*words(home, command), "-o", tmp_path / name)
    run("explain", "CBO", "-o", tmp_path / name)


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_a_link_is_written_through(tmp_path, link):
    (tmp_path / "shared.csv").touch()
    getattr(tmp_path / "link.csv", link)(tmp_path / "shared.csv")
    run("explain", "CBO", "-o", tmp_path / "link.csv")
    assert "CBO" in (tmp_path / "shared.csv").read_text()


def test_markdown_is_refused_as_an_input(home, tmp_path):
    run("classify", home / "jira.csv", "-o", tmp_path / "types.md")
    with pytest.raises(InputError, match="is Markdown"):
        CliRunner().invoke(app, ["classify", str(tmp_path / "types.md")], catch_exceptions=False)


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    kept = tmp_path / "kept.csv"
    kept.write_text("mine")
    monkeypatch.setattr(os, "access", lambda path, _: path != kept)  # no mode stops root, who may run the tests
    with pytest.raises(InputError, match="it is read-only"):
        check_destination(kept, [".csv"], [])
