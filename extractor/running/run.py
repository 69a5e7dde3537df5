"""The settings that say how work is carried out. None of them changes a result."""

import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from extractor.running.cache import Cache

Item = TypeVar("Item")
Progress = Callable[[str, int, int], None]  # the stage's name, steps done, steps in all

CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignores a progress report."""


def available_cores() -> int:
    """Returns how many CPU cores this process may use. In a container, that is often fewer than it can see."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no control group, or a quota of "max"
        quota, period = map(int, CPU_QUOTA.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return min(cores, 60) if sys.platform == "win32" else cores  # Windows waits for at most 63 pipes


@dataclass(frozen=True)
class Run:
    """The resources of one run: the number of workers, the cache, and the function that reports progress."""

    jobs: int = field(default_factory=available_cores)
    cache: Cache = field(default_factory=lambda: Cache(None))
    progress: Progress = no_progress
    # Why tasks failed. The cause may be temporary, so results that build on such a measurement are not cached.
    failures: list[str] = field(default_factory=list, compare=False)

    def begin(self, stage: str) -> None:
        """Reports the start of a stage whose steps are not counted."""
        self.progress(stage, 0, 1)

    def counting(self, stage: str, items: Sequence[Item]) -> Iterator[Item]:
        """Yields the items, and reports each one as a step of the stage's progress."""
        for done, item in enumerate(items):
            self.progress(stage, done, len(items))
            yield item
