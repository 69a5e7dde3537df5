"""Measures the time and memory of one command, over all of its processes."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.2


@dataclass(frozen=True)
class Cost:
    """The seconds and the peak memory that a command used, and how it ended."""

    wall: float
    cpu: float
    memory: int  # bytes at the peak
    exit_code: int
    errors: str


def cost_of(command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> Cost:
    """Runs a command and returns its cost. Memory is sampled, and a page that its processes share counts once."""
    peaks = [0]
    finished = threading.Event()

    def sample(root: psutil.Process) -> None:
        while not finished.wait(_SECONDS_BETWEEN_SAMPLES):
            peaks.append(_memory(root))

    with TemporaryFile() as errors:
        started = time.perf_counter()
        environment = os.environ | dict(variables or {})
        process = psutil.Popen(
            [str(word) for word in command], stdout=subprocess.DEVNULL, stderr=errors, env=environment
        )
        threading.Thread(target=sample, args=[process], daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        finished.set()
        errors.seek(0)
        complaints = errors.read().decode(errors="replace")
    largest_process = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, max(*peaks, largest_process), os.waitstatus_to_exitcode(status), complaints)


def quickest(costs: Iterable[Cost]) -> Cost:
    """Returns the run with the shortest wall time."""
    return min(costs, key=lambda cost: cost.wall)


def _memory(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):  # it has just ended
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total
