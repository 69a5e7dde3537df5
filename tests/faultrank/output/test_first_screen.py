import re
from pathlib import Path

import pytest
from typer.main import get_command

from faultrank.cli import app
from tests.support import write_tree
from tests.support.commands import run
from tests.support.repos import java


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    files = {
        f"module{at % 7}/C{at}.java": java(f"C{at}", ["Math.abs(1) + hashCode()"] * (1 + at % 3)) for at in range(40)
    }
    return write_tree(tmp_path_factory.mktemp("large"), files | {"Broken.java": bytes(range(256)) * 8})


@pytest.mark.parametrize("command", ["rank", "plan"])
def test_the_first_screen_is_short_and_top_shows_more(large, command):
    short, longer = (run(command, large, "--jobs", 1, *more, COLUMNS="50") for more in ([], ["--top", 35]))
    assert len(short.output.splitlines()) <= 90 < len(longer.output.splitlines())
    ranks = [[int(each) for each in re.findall(r"(?m)^ {1,3}(\d+)\.? ", each.stdout)] for each in (short, longer)]
    assert ranks[0][0] == 1 and "--top" in short.stdout and max(ranks[1]) == 35


@pytest.mark.parametrize("command", [["rank", "--model", "el-emam"], ["plan", "--model", "method-code"]])  # they bind
def test_the_summary_keeps_warnings_and_leaves_details_to_verbose(large, command):
    short, whole = (run(*command, large, "--jobs", 1, *more) for more in ([], ["--verbose"]))
    assert short.stderr.startswith("Measured 40 of 41 files") and "Not measured: Broken.java" in short.stderr
    assert "Trust:" in short.stderr and "could not be resolved" not in short.stderr
    assert "could not be resolved" in whole.stderr and whole.stdout == short.stdout


def test_warnings_that_do_not_fit_in_120_words_are_counted(large, tmp_path):
    reports = write_tree(tmp_path, {f"{at}.info": f"SF:Other{at}.java\nDA:1,1\nend_of_record\n" for at in range(20)})
    options = [word for report in reports.glob("*.info") for word in ("--coverage", report)]
    summary = run("plan", large, "--jobs", 1, "-o", "-", *options).stderr
    more = int(re.search(r"--verbose for (\d+) more warnings", summary)[1])
    # Beside the reports, one file did not parse and the tree has no tests.
    assert len(summary.split()) <= 120 and summary.count("The coverage report") + more == 20 + 2


def test_a_plan_gives_each_path_once_as_a_place_that_an_editor_opens(shop):
    text = run("plan", shop.path, COLUMNS="500").stdout
    places = re.findall(r"(?m)^(\S.*\.java):(\d+): .*\n +\d+\. \w+\.(\w+) ", text)
    assert len(places) == len({file for file, _, _ in places}) > 1
    assert all(method in Path(file).read_text().splitlines()[int(line) - 1] for file, line, method in places)
    for section in text.split("\n\n"):
        phrases = [each for line in re.findall(r"why: +(.*)", section) for each in line.split("; ")]
        assert len(phrases) == len(set(phrases))
    assert re.search(r"For \d+.* and \d+:", text)


def test_every_command_takes_verbose_and_then_times_its_steps(large):
    assert all("verbose" in {each.name for each in command.params} for command in get_command(app).commands.values())
    assert re.search(r"Time: .*Reading the source \d+\.\d s", run("metrics", large, "--verbose", "--jobs", 1).stderr)
