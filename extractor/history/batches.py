"""Work on a long log, a batch at a time, on all cores and behind the cache."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import grammars
from extractor.discovery.git import Objects
from extractor.running.cache import code_version, digest
from extractor.running.run import Run

T = TypeVar("T")

_COMMITS = 250


def batches_of(items: Sequence[T], size: int = _COMMITS) -> list[Sequence[T]]:
    """They start where they did when the log was shorter, so that the cache still has them."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def cache_key(objects: Objects, *parts: str) -> bytes:
    return digest(history_version(), objects.git_version, "\0".join(parts))


def answers(
    batches: Sequence[T], keys: Sequence[bytes], work: Callable[[T], tuple[bytes, bool]], run: Run, stage: str
) -> Iterator[bytes]:
    """`work` gives a batch's answer, and whether to keep it: a partial clone may have more to go by next time."""
    run.progress(stage, 0, len(batches) or 1)
    cached = run.cache.get(keys)
    fresh = {}

    def answer(key: bytes, batch: T) -> bytes:
        if key in cached:
            return cached[key]
        value, is_whole = work(batch)
        if is_whole:
            fresh[key] = value
        return value

    with ThreadPoolExecutor(run.jobs) as pool:
        for done, value in enumerate(pool.map(answer, keys, batches), 1):
            run.progress(stage, done, len(batches))
            yield value
    run.cache.put(fresh)


@cache
def history_version() -> bytes:
    """A file's role and language have a say in how its history is followed, so discovery's code counts too."""
    here = Path(__file__).parent
    code = [*here.rglob("*.py"), *(here.parent / "discovery").glob("*.py")]
    return code_version([*code, grammars.FOLDER / "files.toml"], [])
