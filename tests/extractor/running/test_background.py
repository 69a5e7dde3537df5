"""A job in the background gives what it would have given in the run's own process."""

import os
import re
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from extractor.running.background import in_background
from extractor.running.run import Run
from extractor.running.workers import run_tasks
from tests.support import needs_posix


def own_id(run):
    return os.getpid()


def count_until(seen, run):
    while not seen.exists():
        run.progress("Counting", 1, 2)
    return os.getpid()


def count_far(done, run):
    for step in range(20_000):
        run.progress("Counting", step, 20_000)
    done.touch()


def crash_unless_in(process, run):
    return "done" if os.getpid() == process else os._exit(1)


def refuse(run):
    raise ValueError("no")


def litter(note, run):
    note.with_suffix(".new").write_text(tempfile.mkdtemp())
    note.with_suffix(".new").rename(note)
    time.sleep(60)


@pytest.mark.parametrize("spawn", ["", "1"])
def test_the_result_and_the_progress_come_from_another_process(spawn, monkeypatch, tmp_path):
    monkeypatch.setenv("FAULTRANK_SPAWN", spawn)
    steps, seen = set(), tmp_path / "seen"
    run = Run(jobs=2, progress=lambda *step: (steps.add(step), seen.touch()))
    with in_background(partial(count_until, seen), run) as result:
        assert result() != os.getpid()
    assert steps == {("Counting", 1, 2)}


def test_progress_that_nobody_reads_does_not_hold_up_the_job(tmp_path):
    steps, done = [], tmp_path / "done"
    with in_background(partial(count_far, done), Run(jobs=2, progress=lambda *step: steps.append(step))) as result:
        while not done.exists():
            time.sleep(0.01)
        result()
    assert steps == []


def test_one_job_means_one_process():
    with in_background(own_id, Run(jobs=1)) as result:
        assert result() == os.getpid()


def test_a_crash_costs_only_time_and_an_error_is_raised_to_the_caller():
    with in_background(partial(crash_unless_in, os.getpid()), Run(jobs=2)) as result:
        assert result() == "done"
    with in_background(refuse, Run(jobs=2)) as result, pytest.raises(ValueError, match="no"):
        result()


def test_a_job_that_is_given_up_leaves_no_files(tmp_path):
    note = tmp_path / "note"
    with in_background(partial(litter, note), Run(jobs=2)):
        while not note.exists():
            time.sleep(0.01)
    assert not Path(note.read_text()).exists()


def stick(note):
    note.with_suffix(".new").write_text(str(os.getpid()))
    note.with_suffix(".new").rename(note)
    re.match("(a+)+b", "a" * 40)  # which lets no other thread run


def with_a_worker(note, run):
    return run_tasks(stick, [note], run, "Sticking", seconds=0.1 if note.name == "brief" else 60)


@needs_posix
def test_a_job_that_is_given_up_leaves_no_worker(tmp_path):
    note = tmp_path / "note"
    with in_background(partial(with_a_worker, note), Run(jobs=2)):
        while not note.exists():
            time.sleep(0.01)
    assert not psutil.pid_exists(int(note.read_text()))


def test_the_run_learns_of_tasks_that_failed_in_the_job(tmp_path):
    run = Run(jobs=2)
    with in_background(partial(with_a_worker, tmp_path / "brief"), run) as result:
        assert [each.reason for each in result()] == run.failures == ["took longer than the limit of 0.1 seconds"]
