"""Computes local metrics in parallel, and caches their values.

Each group of files is linked separately, so a value depends only on what its cache key covers.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from extractor.discovery.tree import SourceFile
from extractor.facts import FileFacts
from extractor.linking.file_groups import file_groups
from extractor.linking.linker import link
from extractor.linking.system import File, System
from extractor.metrics.catalogue import CATALOGUE
from extractor.metrics.metric import Metric
from extractor.metrics.values import Subject, Values, compute_values
from extractor.running.digests import digest
from extractor.running.run import Run
from extractor.running.workers import run_small_tasks

# The number of regions times the number of metrics. Below this, using workers costs more than it saves.
_MIN_WORK_FOR_WORKERS = 500_000


def local_values(system: System, subject: Subject, metrics: Sequence[Metric], run: Run) -> dict[File, list[Values]]:
    """Returns, for each file, its rows' values of the metrics that need no other files than the row's own class.

    Values come from the cache where possible.
    """
    names = [metric.name for metric in metrics]
    if file_groups not in system.memo:
        system.memo[file_groups] = {digest(*map(_fingerprint, unit)): unit for unit in file_groups(system.files)}
    by_key: dict[bytes, list[File]] = system.memo[file_groups]
    store = run.cache.store(f"{subject} metrics {names}", list[list[list[Any]]])  # Any keeps integers as such
    found = store.cached_map(list(by_key), bytes, lambda keys: _make([by_key[k] for k in keys], subject, names, run))
    return dict(zip(chain(*by_key.values()), chain.from_iterable(found), strict=True))


def _make(wanted: list[list[File]], subject: Subject, names: list[str], run: Run) -> Iterator[list[list[Values]]]:
    results: Sequence[object] = [None] * len(wanted)
    if run.jobs > 1 and len(names) * sum(len(file.regions) for unit in wanted for file in unit) > _MIN_WORK_FOR_WORKERS:
        tasks = [[(file.source, _encoded(file.facts)) for file in unit] for unit in wanted]
        results = run_small_tasks(partial(_in_worker, subject, names), tasks, run, "Computing metrics")
    # Work that failed in a worker is repeated here, so that the error is raised.
    for unit, result in zip(wanted, results, strict=True):
        yield result if isinstance(result, list) else _of_unit(subject, names, [(f.source, f.facts) for f in unit])


def _in_worker(subject: Subject, names: list[str], unit: list[tuple[SourceFile, bytes]]) -> list[list[Values]]:
    decoded = [(source, replace(msgpack.decode(facts, type=FileFacts), path=source.path)) for source, facts in unit]
    return _of_unit(subject, names, decoded)


def _of_unit(subject: Subject, names: list[str], unit: Iterable[tuple[SourceFile, FileFacts]]) -> list[list[Values]]:
    alone = link(unit)
    rows = list(compute_values(alone, alone.files, subject, [CATALOGUE[name] for name in names]))
    alone.break_cycles()
    return rows


def _encoded(facts: FileFacts) -> bytes:
    """Encodes facts without the path and problem, which may not be valid UTF-8."""
    return msgpack.encode(replace(facts, path="", problem=""))


def _fingerprint(file: File) -> bytes:
    return digest("\0".join(vars(file.source).values()), file.facts.digest or _encoded(file.facts))
