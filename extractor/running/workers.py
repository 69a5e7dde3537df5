"""Running tasks in worker processes, so that a crash or a hang loses only one task.

Each worker has its own pipe. In the usual pools they share one, and a killed worker never releases its lock.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from extractor.discovery.text import RefusedFileError
from extractor.running.failure import Failure
from extractor.running.memory import collect_rarely
from extractor.running.run import Run, no_progress

if sys.platform != "win32":
    import resource

Task = TypeVar("Task")
Result = TypeVar("Result")

SECONDS_PER_FILE = 120
BYTES_PER_WORKER = 8 * 2**30

_TICK_SECONDS = 0.25
_SECONDS_TO_END = 1
# Steps that cannot be divided, such as reading the log, go first. The workers then fill the cores until the end.
_NICENESS = 10
_LARGEST_BATCH = 32
_BATCHES_PER_WORKER = 32  # so that the workers end at about the same time


@dataclass
class _Worker:
    process: multiprocessing.process.BaseProcess
    pipe: Connection
    task: int  # the index of the task that it has, or will get once it is ready
    ready: bool = False
    seconds: float = 0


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
    """Runs `work` on each task in worker processes, and returns the results in the order of the tasks.

    Each worker calls `setup(*setup_args)` first. A task that raises, crashes or takes longer than `seconds` gives a
    `Failure`.
    """
    results: dict[int, Result | Failure] = {}
    waiting = deque(range(len(tasks)))
    workers: list[_Worker] = []
    ticks = _ticks()
    if tasks:
        run.progress(stage, 0, len(tasks))
    try:
        while waiting or workers:
            while waiting and len(workers) < max(run.jobs, 1):
                with _interrupts_held():
                    workers.append(_start(waiting.popleft(), _serve, work, setup, setup_args))
            for worker, answer, is_lost in _poll(workers, ticks, seconds):
                if worker.ready or is_lost:
                    results[worker.task] = answer
                    run.progress(stage, len(results), len(tasks))
                    if is_lost or not waiting:
                        _stop(worker)
                        workers.remove(worker)
                        continue
                    worker.task = waiting.popleft()
                worker.ready, worker.seconds = True, 0
                with suppress(ConnectionError):  # it has just died, which the next round reports
                    worker.pipe.send(tasks[worker.task])
    finally:
        with _interrupts_held():
            for worker in workers:
                _stop(worker)
    run.failures.extend(each.reason for each in results.values() if isinstance(each, Failure))
    return [results[index] for index in range(len(tasks))]


@contextmanager
def worker_process(serve: Callable[..., None], *arguments: object) -> Iterator[Connection]:
    """Starts a process that calls `serve(pipe, *arguments)`, and yields the other end of the pipe.

    The process may start workers itself. It is stopped when the block ends.
    """
    with ExitStack() as stack:
        with _interrupts_held():
            worker = _start(0, _serve_with_workers, serve, *arguments, is_daemon=False)
            stack.callback(_interrupts_held()(_stop_with_its_workers), worker)
        yield worker.pipe


def run_small_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    run: Run,
    stage: str,
    *,
    setup: Callable[..., None] | None = None,
    setup_args: tuple[Any, ...] = (),
) -> list[Result | Failure]:
    """Runs many short tasks like `run_tasks`, but sends them to the workers in batches, which is faster."""
    size = max(1, min(_LARGEST_BATCH, len(tasks) // (_BATCHES_PER_WORKER * max(run.jobs, 1))))
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    counting = replace(
        run, progress=lambda stage, done, _: run.progress(stage, min(done * size, len(tasks)), len(tasks))
    )
    answers = run_tasks(partial(_run_batch, work), batches, counting, stage, setup=setup, setup_args=setup_args)
    results: list[Result | Failure] = []
    for batch, answer in zip(batches, answers, strict=True):
        if not isinstance(answer, Failure):
            results += answer
        elif len(batch) == 1:
            results.append(answer)
        else:  # run the tasks one by one, to find the one that failed
            results += run_tasks(
                work, batch, replace(run, progress=no_progress), stage, setup=setup, setup_args=setup_args
            )
    return results


def _run_batch(work: Callable[[Task], Result], batch: Sequence[Task]) -> list[Result | Failure]:
    results: list[Result | Failure] = []
    for task in batch:
        try:
            results.append(work(task))
        except Exception as error:
            results.append(Failure(_reason(error)))
    return results


def _ticks() -> Iterator[float]:
    """Yields the seconds since the previous call, with a cap so that suspending a run does not time out its tasks."""
    now = time.monotonic()
    while True:
        before, now = now, time.monotonic()
        yield min(now - before, 2 * _TICK_SECONDS)


def _poll(workers: list[_Worker], ticks: Iterator[float], limit: float) -> list[tuple[_Worker, Any, bool]]:
    """Waits briefly, and returns each worker that answered or was lost, with its answer and whether it was lost."""
    readable = wait([worker.pipe for worker in workers], _TICK_SECONDS)
    waited = next(ticks)
    answers: list[tuple[_Worker, Any, bool]] = []
    for worker in workers:
        worker.seconds += waited
        if worker.pipe in readable:
            try:
                answer = worker.pipe.recv()
                answers.append((worker, answer, isinstance(answer, Failure) and not worker.ready))
            except (EOFError, OSError):
                worker.process.join(1)
                answers.append((worker, Failure(f"the parser crashed or was killed ({_exit_status(worker)})"), True))
        elif worker.seconds > (limit if worker.ready else max(limit, SECONDS_PER_FILE)):
            answers.append((worker, Failure(f"took longer than the limit of {limit:g} seconds"), True))
    return answers


def _exit_status(worker: _Worker) -> str:
    code = worker.process.exitcode or 0
    return {-number.value: number.name for number in signal.Signals}.get(code, f"exit code {code}")


def _start(task: int, *job: object, is_daemon: bool = True) -> _Worker:
    ours, theirs = multiprocessing.Pipe()
    with theirs, ExitStack() as stack:
        process: multiprocessing.process.BaseProcess
        if sys.platform == "linux" and not os.environ.get("FAULTRANK_SPAWN"):
            process = multiprocessing.get_context("fork").Process(target=_worker_main, args=(theirs, *job))
        else:
            stack.enter_context(safe_imports())
            process = multiprocessing.get_context("spawn").Process(target=_worker_main, args=(theirs, *job))
        process.daemon = is_daemon
        process.start()
    return _Worker(process, ours, task)


def _stop(worker: _Worker) -> None:
    worker.process.kill()
    worker.process.join()
    worker.pipe.close()


def _stop_with_its_workers(worker: _Worker) -> None:
    worker.process.terminate()
    worker.process.join(_SECONDS_TO_END)
    _stop(worker)


def _serve_with_workers(pipe: Connection, serve: Callable[..., None], *arguments: object) -> None:
    """Calls `serve`, and kills this process's workers on SIGTERM. A stuck one would not notice its parent's end."""

    def end(*_: object) -> None:
        for child in multiprocessing.active_children():
            child.kill()
            child.join()
        os._exit(1)

    signal.signal(signal.SIGTERM, end)
    serve(pipe, *arguments)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Delays Ctrl-C and similar signals during the block, so that no worker is left half started or half stopped."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def safe_imports() -> Iterator[None]:
    """Stops an interpreter started in the block from running the caller's script or a module in the current folder.

    That folder is often the tree being measured, and `python -c` or `python -m` would import from it first.
    """
    path, main, before = sys.path, sys.modules["__main__"], os.environ.get("PYTHONSAFEPATH")
    unsafe = {os.path.realpath(os.curdir)} - {str(Path(__file__).resolve().parents[2])}  # unless this code is there
    sys.path = [folder for folder in path if os.path.realpath(folder) not in unsafe]
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        sys.path, sys.modules["__main__"] = path, main
        if before is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = before


def _worker_main(pipe: Connection, serve: Callable[..., None], *arguments: object) -> None:
    _prepare_worker()
    serve(pipe, *arguments)


def _serve(
    pipe: Connection, work: Callable[[Any], object], setup: Callable[..., None] | None, setup_args: tuple[Any, ...]
) -> None:
    """Runs in a worker: reports that it is ready, and then answers each task until it is killed."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.nice(_NICENESS)
    with suppress(EOFError, OSError):  # the parent has ended
        try:
            if setup:
                setup(*setup_args)
        except Exception as error:
            pipe.send(Failure(_reason(error)))
            return
        pipe.send(None)
        while True:
            task = pipe.recv()
            try:
                pipe.send(work(task))
            except Exception as error:
                pipe.send(Failure(_reason(error)))


def _prepare_worker() -> None:
    gc.freeze()  # a collection would touch, and so copy, all the memory that is shared with the parent
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent handles it
    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash must not drop a core file into the tree
        with suppress(OSError, ValueError):  # there is no /proc, or a lower limit is in force
            inherited = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_DATA, (inherited + BYTES_PER_WORKER,) * 2)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Ends this worker when its parent ends, because a parent that is killed cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _reason(error: Exception) -> str:
    if isinstance(error, RefusedFileError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"ran out of memory (the limit for one worker is {BYTES_PER_WORKER >> 30} GiB)"
    if isinstance(error, RecursionError):
        return "is nested too deeply"
    return f"internal error in faultrank: {type(error).__name__}: {error}"
