import csv
import io
import json
import os
import re
import subprocess
import sys
from urllib.parse import unquote_to_bytes

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import faultrank
from faultrank.output.files import as_csv
from faultrank.output.markdown import as_markdown, escape_message, unescape_cell
from faultrank.output.terminal import printable
from predictor.tables.table import read_table
from tests.support import FIXTURES, write_tree
from tests.support.commands import ODD_NAMES, faulty_table, odd_tree, run
from tests.support.repos import Repo, java


def inline_parts(markdown):
    """The parts of each cell, heading and paragraph, as a CommonMark parser with GitHub's tables reads them."""
    return [token.children for token in MarkdownIt().enable("table").parse(markdown) if token.type == "inline"]


def assert_inert(markdown):
    for part in (part for parts in inline_parts(markdown) for part in parts):
        assert part.type in ("text", "code_inline")
        assert part.type == "code_inline" or not re.search(r"[@#$]|://|www\.|:tada:|GH-1", part.content)


def written(path, *arguments):
    run("rank", *arguments, "-o", path)
    return path.read_text(encoding="utf-8")


def test_markdown_cells_stay_text():
    texts = [*map(printable, ODD_NAMES), "see https://a.example, www.a.example; GH-1", "``a` $x$ &amp; ~~b~~ _c_ \\"]
    markdown = as_markdown(pd.DataFrame({"<b>": texts}))
    assert_inert(markdown)
    assert ["".join(part.content for part in parts) for parts in inline_parts(markdown)] == ["<b>", *texts]
    assert [unescape_cell(line[2:-2]) for line in markdown.splitlines()[2:]] == texts


def test_a_message_shows_quoted_names_as_code_and_stays_text():
    message = "`a` is taken while `b.get(x, y)` is held (`b` is locked at line 4), by `f`."
    assert escape_message(message) == message
    assert escape_message("2 files (a_b.cc and f_g(x)).") == "2 files (`a_b.cc` and `f_g(x)`)."
    for odd in (*map(printable, ODD_NAMES), "`a``@team", "` `@team` <b> `", "@team(`a`)", "`` `a` @team", "[a] (b)"):
        assert_inert(escape_message(f"`lock` was fixed by {odd} and `{odd}`"))


def test_a_comment_mentions_and_links_nothing(tmp_path):
    comment = written(tmp_path / "a.md", odd_tree(tmp_path / "tree"), "--top", 2)
    assert_inert(comment)
    assert set(map(printable, ODD_NAMES)) <= {parts[0].content for parts in inline_parts(comment) if parts}
    assert comment.partition("<details>")[0].count(".java") == 2


def test_a_comment_fits_github_and_says_what_it_leaves_out(tmp_path):
    table = pd.read_csv(faulty_table(tmp_path / "table.csv"))
    table.assign(**{"class": table["class"] + "é" * 100}).to_csv(tmp_path / "table.csv", index=False)
    comment = written(tmp_path / "a.md", tmp_path / "table.csv")
    assert 60_000 < len(comment.encode()) <= 65_536
    assert f"{400 - comment.count('é`')} more do not fit" in comment


def test_csv_has_no_formula_and_reads_back(tmp_path):
    tree = odd_tree(tmp_path / "tree")
    run("metrics", tree, "--level", "file", "-o", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as stream:
        assert not [cell for row in csv.reader(stream) for cell in row if cell.startswith(("=", "@", "+"))]
    assert sorted(read_table(tmp_path / "a.csv").names("file")) == sorted(ODD_NAMES)
    assert sorted(row["file"] for row in json.loads(written(tmp_path / "a.json", tree))) == sorted(ODD_NAMES)


def test_a_carriage_return_starts_no_row():
    assert list(csv.reader(io.StringIO(as_csv(pd.DataFrame({"a": ["b\r=1"]})), newline=None))) == [["a"], ["b\n=1"]]


def sarif(folder, *arguments):
    log = json.loads(written(folder / "a.sarif", *arguments))
    assert log["version"] == "2.1.0"
    return log["runs"][0]


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


@pytest.mark.parametrize("options", [[], ["--rev", "HEAD"]])
def test_sarif_paths_start_at_the_top_of_the_repository(tmp_path, options):
    repo = Repo(tmp_path / "repo")
    names = [*ODD_NAMES, "caf\udce9.java"]
    tree = write_tree(odd_tree(repo.path / "sub dir"), {names[-1]: java("Cafe", [1])})
    repo.commit("Start", {})
    results = sarif(tmp_path, tree, *options)["results"]
    uris = [place(result)[0] for result in results]
    assert all(re.fullmatch(r"[\w/%.-]+", uri, re.ASCII) for uri in uris)
    assert sorted(map(unquote_to_bytes, uris)) == sorted(os.fsencode(f"sub dir/{name}") for name in names)
    messages = "".join(result["message"]["text"] for result in results)
    assert r"\[a\](b)" in messages and "{{0}}" in messages


def test_sarif_flags_the_first_rows_and_lists_every_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tree(tmp_path / "src", {"a/A.java": "\n\n" + java("A", range(9)), "a/B.java": java("B", [1])})
    log = sarif(tmp_path, "src", "--top", 1, "--level", "class")
    assert list(map(place, log["results"])) == [("src/a/A.java", 3)]
    assert [each["properties"]["rank"] for each in log["artifacts"]] == [1, 2]
    assert list(map(place, sarif(tmp_path, "src", "--level", "module")["results"])) == [("src/a/A.java", 1)]


def test_sarif_names_the_rows_of_a_table_with_no_files(tmp_path):
    table = faulty_table(tmp_path / "table.csv")
    first = sarif(tmp_path, table)["results"][0]["locations"]
    assert first == [{"logicalLocations": [{"fullyQualifiedName": faultrank.rank(table)["class"][0], "kind": "type"}]}]


@pytest.mark.parametrize("options", [["metrics", "-o", "a.sarif"], ["rank", "--report", "a.pdf"]])
def test_a_format_is_refused_before_the_work(options):
    with pytest.raises(faultrank.InputError, match="cannot tell the format"):
        run(*options, FIXTURES / "nowhere")


@pytest.mark.parametrize("level", ["class", "method", "file"])
def test_metrics_writes_the_csv_of_its_frame_without_loading_pandas(tmp_path, level):
    tree = write_tree(tmp_path / "tree", {"=a,b.java": "class A { int f() { return 1; } }", "Empty.java": ""})
    output = write_tree(tmp_path, {"out.csv": "file,SLOC\n"}) / "out.csv"
    script = "import sys; from faultrank.cli import app; app(standalone_mode=False); print('pandas' in sys.modules)"
    command = [sys.executable, "-c", script, "metrics", tree, "--level", level, "-o", output]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "False\n"
    assert output.read_text() == as_csv(faultrank.metrics(tree, level=level))
