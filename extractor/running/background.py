"""Running one job in a background process, to use the cores that the main job leaves idle.

A thread would not be safe, because the main job forks workers.
"""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

from extractor.discovery.scratch import scratch_folder
from extractor.running.memory import collector_paused
from extractor.running.run import Run, no_progress
from extractor.running.workers import worker_process

Result = TypeVar("Result")

_ANSWER = "answer.pickle"  # in a folder that only this user can write to


@contextmanager
def in_background(work: Callable[[Run], Result], run: Run) -> Iterator[Callable[[], Result]]:
    """Starts `work` in another process, and yields a function that waits for its result and shows its progress.

    With fewer than two jobs, no process is started and that function does the work. If the process fails in any way,
    the work is done again in this process, where its errors can be raised.
    """
    if run.jobs < 2:
        yield lambda: work(run)
        return
    with (
        scratch_folder() as folder,
        worker_process(_serve, work, replace(run, progress=no_progress), folder) as pipe,
    ):

        def wait() -> Result:
            with suppress(EOFError, OSError):  # the process has ended
                pipe.send("waiting")
                while (step := pipe.recv()) is not None:
                    run.progress(*step)
            with suppress(EOFError, OSError, pickle.UnpicklingError), collector_paused():  # it left no whole answer
                answer: tuple[Result, list[str]] = pickle.loads(Path(folder, _ANSWER).read_bytes())
                run.failures.extend(answer[1])
                return answer[0]
            return work(run)

        yield wait


def _serve(pipe: Connection, work: Callable[[Run], object], run: Run, folder: str) -> None:
    tempfile.tempdir = folder  # the parent removes it, because this process may be killed

    def report(*step: object) -> None:
        if pipe.poll():  # nobody reads until the parent waits, and a full pipe would block the work
            pipe.send(step)

    with suppress(Exception), collector_paused():
        own = replace(run, progress=report, failures=[])
        # A file lets this process end, and free its memory, long before the parent asks for the answer.
        Path(folder, _ANSWER).write_bytes(pickle.dumps((work(own), own.failures)))
        pipe.send(None)
