"""Running tasks on all cores, so that a crash or a hang costs one task."""

import multiprocessing
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from extractor.run import Run
from extractor.text import RefusedFileError

Task = TypeVar("Task")
Result = TypeVar("Result")

SECONDS_PER_FILE = 120


@dataclass(frozen=True)
class Failure:
    reason: str


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    run: Run,
    stage: str,
    *,
    setup: Callable[..., None] | None = None,
    setup_args: tuple[Any, ...] = (),
    seconds: float = SECONDS_PER_FILE,
) -> list[Result | Failure]:
    """The result of `work` for each task, in their order. Each worker calls `setup(*setup_args)` first."""
    if not tasks:
        return []
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPool(min(run.jobs, len(tasks)), initializer=setup, initargs=list(setup_args), context=context)
    results: dict[int, Result | Failure] = {}
    try:
        futures = {pool.schedule(work, [task], timeout=seconds): index for index, task in enumerate(tasks)}
        for future in as_completed(futures):
            error = future.exception()
            results[futures[future]] = Failure(_reason(error, seconds)) if error else future.result()
            run.progress(stage, len(results), len(tasks))
    finally:
        pool.stop()
        pool.join()
    return [results[index] for index in range(len(tasks))]


def _reason(error: BaseException, seconds: float) -> str:
    if isinstance(error, RefusedFileError):
        return str(error)
    if isinstance(error, TimeoutError):
        return f"took longer than the limit of {seconds:g} seconds"
    if isinstance(error, ProcessExpired):
        return f"the parser crashed or was killed (exit code {error.exitcode})"
    return f"a fault in faultrank: {type(error).__name__}: {error}"
