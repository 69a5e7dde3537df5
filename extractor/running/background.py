"""One job in a process of its own, to use the cores that the serial parts of another job leave idle.

It is no thread, since the other job forks workers.
"""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import TypeVar

from extractor.discovery.scratch import scratch_folder
from extractor.running.memory import collector_paused
from extractor.running.run import Run, no_progress
from extractor.running.workers import worker_process

Result = TypeVar("Result")


@contextmanager
def in_background(work: Callable[[Run], Result], run: Run) -> Iterator[Callable[[], Result]]:
    """Start `work`, and give a function that waits for its result. Its progress is shown during that wait.

    If it fails there in any way, it is done again here, where its errors can be raised.
    """
    if run.jobs < 2:
        yield lambda: work(run)
        return
    with (
        scratch_folder() as folder,
        worker_process(_serve, work, replace(run, progress=no_progress), folder) as pipe,
    ):

        def wait() -> Result:
            with suppress(EOFError, OSError), collector_paused():
                pipe.send("waiting")
                while (step := pipe.recv()) is not None:
                    run.progress(*step)
                answer: tuple[Result, list[str]] = pickle.loads(pipe.recv_bytes())
                run.failures.extend(answer[1])
                return answer[0]
            return work(run)

        yield wait


def _serve(pipe: Connection, work: Callable[[Run], object], run: Run, folder: str) -> None:
    tempfile.tempdir = folder  # which the run removes, as this process may be killed

    def report(*step: object) -> None:
        if pipe.poll():  # until the run waits, nobody reads, and a full pipe would hold up the work
            pipe.send(step)

    with suppress(Exception), collector_paused():
        own = replace(run, progress=report, failures=[])
        answer = pickle.dumps((work(own), own.failures))
        pipe.recv()
        pipe.send(None)
        pipe.send_bytes(answer)
