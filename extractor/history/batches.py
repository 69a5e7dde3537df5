"""Processes a long log in batches, on all cores, and caches the result of each batch."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from extractor.discovery.git import Objects
from extractor.running.cache import DoNotCache, Store
from extractor.running.digests import digest
from extractor.running.run import Run

T = TypeVar("T")
Value = TypeVar("Value")

_COMMITS_PER_BATCH = 250


def batches_of(items: Sequence[T], size: int = _COMMITS_PER_BATCH) -> list[Sequence[T]]:
    """Splits the items into batches. Adding items at the end leaves the earlier batches equal, so they stay cached."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def cache_key(objects: Objects, *parts: str) -> bytes:
    """Returns a cache key for something that git computes, which may differ between its versions."""
    return digest(objects.git_version, "\0".join(parts))


def map_batches(
    store: Store[Value],
    batches: Sequence[T],
    key_of: Callable[[T], bytes],
    work: Callable[[T], Value | DoNotCache[Value]],
    run: Run,
    stage: str,
) -> Iterator[Value]:
    """Returns the result of `work` for each batch. Those that are not in the cache are computed in threads.

    `key_of` gives a batch's key in `store`, and `stage` is the label of the progress report.
    """

    def compute(missing: list[T]) -> Iterator[Value | DoNotCache[Value]]:
        with ThreadPoolExecutor(run.jobs) as pool:
            for done, result in enumerate(pool.map(work, missing), len(batches) - len(missing) + 1):
                run.progress(stage, done, len(batches))
                yield result

    run.progress(stage, 0, len(batches) or 1)
    return store.cached_map(batches, key_of, compute)
