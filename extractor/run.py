"""How work is carried out. Nothing here changes a result."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from extractor.cache import Cache

Progress = Callable[[str, int, int], None]  # the stage's name, steps done, steps in all


def no_progress(stage: str, done: int, total: int) -> None:
    """Report nothing."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Run:
    jobs: int = field(default_factory=available_cores)
    cache: Cache = field(default_factory=lambda: Cache(None))
    progress: Progress = no_progress
