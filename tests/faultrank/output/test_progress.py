"""What a person at a terminal sees while a command works."""

import io
import sys
import threading

import pytest

import faultrank
from faultrank.cli import app
from faultrank.output.progress import clear_progress, show_progress


class Terminal(io.TextIOWrapper):
    """Both of a command's streams."""

    def __init__(self):
        super().__init__(io.BytesIO(), "utf-8", newline="", write_through=True)

    def isatty(self):
        return True

    def written(self):
        return self.buffer.getvalue().decode()

    def screen(self):
        """What stays, once each carriage return has let later text cover earlier text."""
        lines = []
        for line in self.written().split("\n"):
            shown = ""
            for part in line.split("\r"):
                shown = part + shown[len(part) :]
            lines.append(shown.rstrip())
        return lines


@pytest.fixture
def attach(monkeypatch):
    def terminal():
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setattr(sys, "stderr", Terminal())
        monkeypatch.setattr(sys, "stdout", sys.stderr)
        return sys.stderr

    return terminal


def test_a_stage_shows_its_name_at_once_and_its_steps_if_it_has_any(attach):
    terminal = attach()
    show_progress("Parsing", 500, 2000)
    assert terminal.screen() == ["Parsing  [#####               ] 500/2,000"]
    show_progress("Linking")
    assert terminal.screen() == ["Linking..."]
    clear_progress()
    assert terminal.screen() == [""]


@pytest.mark.parametrize(
    ("command", "stages"),
    [
        ("metrics . -o -", ["Finding the source", "Parsing Java", "Linking", "Computing metrics", "Writing"]),
        ("rank . --report {}/a.html", ["Reading the log", "Fitting", "Ranking", "Drawing the report"]),
        ("plan .", ["Tracing methods", "Planning"]),
    ],
)
def test_progress_covers_a_command_and_leaves_nothing(attach, troubled, tmp_path, monkeypatch, command, stages):
    monkeypatch.chdir(troubled.path)
    terminal = attach()
    app([*(word.format(tmp_path) for word in command.split()), "--no-cache"], standalone_mode=False)
    assert terminal.written().startswith("\rStarting...")
    assert [stage for stage in stages if f"\r{stage}" not in terminal.written()] == []
    assert terminal.screen() == [line.rpartition("\r")[2].rstrip() for line in terminal.written().split("\n")]


def test_workers_start_beside_no_new_thread_and_a_total_is_never_zero(troubled):
    before, steps = set(threading.enumerate()), []

    def note(stage, done, total):
        steps.append((stage, done / total, set(threading.enumerate()) - before))

    faultrank.rank(troubled.path, cache=False, jobs=2, progress=note)
    assert all(0 <= share <= 1 for _, share, _ in steps)
    starts = [threads for stage, share, threads in steps if "Java" in stage and not share]
    assert starts and not any(starts)
