"""The command, stopped part-way."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support import FIXTURES

resource = pytest.importorskip("resource", reason="Windows has no such signals or limits")

DEMO = FIXTURES / "demo"
# The real command, but with a front end that says when it is at work and never ends.
ENDLESS = """
import extractor.measure
from extractor.running.workers import run_tasks

work = "import os, time; os.write(1, b'working' + os.linesep.encode()); time.sleep(600)"
extractor.measure.measure = lambda tree, run, *_: run_tasks(exec, [work] * 3, run, "")
from faultrank.cli import main
main()
"""


@pytest.fixture
def place(tmp_path, monkeypatch):
    """A repository, a temporary folder, and the output of an earlier run."""
    shutil.copytree(DEMO, tmp_path / "tree")
    (tmp_path / "tree/large.c").write_text("int a;\n" * 500)  # of a commit, only the C++ is written to disk
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for command in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-mA"]):
        subprocess.run(["git", *command], cwd=tmp_path / "tree", check=True, capture_output=True)
    (tmp_path / "tree/large.c").unlink()
    for folder in ("temporary", "out"):
        (tmp_path / folder).mkdir()
    (tmp_path / "out/metrics.csv").write_text("earlier")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    return tmp_path


def start(script, place, *options, **how):
    command = [sys.executable, "-c", script, "metrics", "tree", "-o", "out/metrics.csv", "--jobs=2", *options]
    return subprocess.Popen(command, cwd=place, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **how)


def assert_nothing_left(place):
    assert not list((place / "temporary").iterdir())
    assert {file.name: file.read_text() for file in (place / "out").iterdir()} == {"metrics.csv": "earlier"}


@pytest.mark.parametrize(("number", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
def test_a_signal_leaves_nothing_behind(place, number, send):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start(ENDLESS, place, "--rev=HEAD", start_new_session=True, preexec_fn=as_in_a_terminal) as run:
        assert [run.stdout.readline(), run.stdout.readline()] == ["working\n"] * 2
        workers = [each for each in psutil.Process(run.pid).children() if "resource_tracker" not in str(each.cmdline())]
        assert len(workers) == 2 and list((place / "temporary").iterdir())
        send(run.pid, number)
        assert (run.communicate(timeout=60), run.returncode) == (("", ""), 128 + number)
    assert not any(worker.is_running() for worker in workers)
    assert_nothing_left(place)


def test_workers_end_with_a_run_that_is_killed(place):
    with start(ENDLESS, place) as run:
        assert [run.stdout.readline(), run.stdout.readline()] == ["working\n"] * 2
        run.kill()
        assert run.communicate(timeout=60) == ("", "")  # the pipes stay open for as long as any worker lives


@pytest.mark.parametrize(("options", "cause"), [([], "cannot write out/metrics.csv"), (["--rev=HEAD"], "cannot copy")])
def test_a_full_disk_leaves_nothing_behind(place, monkeypatch, options, cause):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    monkeypatch.setenv("FAULTRANK_CACHE", str(place / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with start("from faultrank.cli import main; main()", place, *options, preexec_fn=fill) as run:
        [line] = run.communicate(timeout=60)[1].splitlines()
    assert run.returncode and cause in line
    assert_nothing_left(place)
