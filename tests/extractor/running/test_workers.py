import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from extractor.discovery.text import RefusedFileError
from extractor.running import run as run_module
from extractor.running import workers
from extractor.running.failure import Failure
from extractor.running.run import Run, available_cores
from extractor.running.workers import run_tasks

_scale = {}


def act(task):
    if task == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    elif task == "exit":
        os._exit(3)
    elif task == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)
    elif task == "refuse":
        raise RefusedFileError("not a text file")
    elif task == "hoard":
        return bytes(2 * workers.BYTES_PER_WORKER)
    return 10 / task


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a worker's memory limited")
@pytest.mark.parametrize("jobs", [1, 3])
def test_each_mishap_costs_only_its_task(jobs):
    tasks = [1, "crash", 2, "hang", "refuse", 0, "exit", "hoard", 5]
    assert run_tasks(act, tasks, Run(jobs), "", seconds=1) == [
        10,
        Failure("the parser crashed or was killed (SIGKILL)"),
        5,
        Failure("took longer than the limit of 1 seconds"),
        Failure("not a text file"),
        Failure("internal error in faultrank: ZeroDivisionError: division by zero"),
        Failure("the parser crashed or was killed (exit code 3)"),
        Failure("ran out of memory (the limit for one worker is 8 GiB)"),
        2,
    ]
    assert not multiprocessing.active_children()


def test_order_progress_and_large_messages():
    steps = []
    tasks = [bytes([n]) * 300_000 for n in range(6)]
    assert run_tasks(bytes, tasks, Run(2, progress=lambda *step: steps.append(step)), "Copying") == tasks
    assert steps == [("Copying", done, 6) for done in range(7)]
    assert run_tasks(bytes, [], Run(), "") == []


def set_scale(factor):
    _scale["factor"] = factor


def scaled(task):
    return act(task) * _scale["factor"]


def test_a_replacement_worker_is_set_up_too():
    results = run_tasks(scaled, ["exit", "hang", 5], Run(1), "", setup=set_scale, setup_args=(7,), seconds=1)
    assert (results[2], _scale) == (14, {})


@pytest.mark.parametrize(("mishap", "reason"), [("refuse", "not a text file"), ("exit", "exit code 3")])
def test_a_failing_setup_ends(mishap, reason):
    results = run_tasks(act, [1, 2, 5], Run(2), "", setup=act, setup_args=(mishap,))
    assert [reason in result.reason for result in results] == [True] * 3


def test_an_interrupt_leaves_no_worker():
    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_tasks(act, ["hang", 1, "hang"], Run(2, progress=interrupt), "")
    assert not multiprocessing.active_children()


SPAWNING = """
import os, sys
from extractor.running import workers
from extractor.running.run import Run
os.environ["FAULTRANK_SPAWN"] = "1"
sys.path.insert(0, "")
[path] = workers.run_tasks(eval, ["__import__('sys').path"], Run(1), "")
print(isinstance(path, list), "" in path or os.getcwd() in path, "PYTHONSAFEPATH" in os.environ)
"""


def test_a_spawned_worker_runs_nothing_from_the_current_folder_or_the_callers_script(tmp_path):
    tree, script = tmp_path / "tree", tmp_path / "script.py"
    tree.mkdir()
    for name in ("multiprocessing", "signal", "threading", "extractor", "charset_normalizer"):
        (tree / f"{name}.py").write_text("open('ran', 'w')")
    script.write_text(SPAWNING)
    done = subprocess.run([sys.executable, script], cwd=tree, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True False False\n", "")
    assert not (tree / "ran").exists()


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("max 100000", 48)])
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, quota, cores):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(run_module, "CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(48), raising=False)
    assert available_cores() == cores


def square_or_worse(number):
    if number == 70:
        os._exit(3)
    return 1 / 0 if number == 5 else number * number


def test_a_batch_of_small_tasks_loses_only_those_that_fail():
    seen = []
    run = Run(jobs=1, progress=lambda stage, done, total: seen.append((done, total)))
    results = workers.run_small_tasks(square_or_worse, range(100), run, "Squaring")
    assert [number for number, result in enumerate(results) if result != number * number] == [5, 70]
    assert "ZeroDivisionError" in results[5].reason
    assert "exit code 3" in results[70].reason
    assert seen[-1] == (100, 100)
