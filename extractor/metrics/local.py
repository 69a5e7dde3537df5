"""The values of local metrics: made on all cores, and cached.

Each unit of files is linked by itself, so a value can depend on nothing but what its key is made of.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

import grammars
from extractor.discovery.tree import SourceFile
from extractor.facts import FileFacts
from extractor.linking.linker import link
from extractor.linking.system import File, System
from extractor.linking.units import units
from extractor.metrics.catalogue import CATALOGUE
from extractor.metrics.metric import Metric
from extractor.metrics.values import Subject, Values, compute_values
from extractor.running.cache import code_version, digest
from extractor.running.run import Run
from extractor.running.workers import run_small_tasks

# Pieces of code times metrics. Below this, starting workers and sending them the facts costs more than it saves.
_WORTH_WORKERS = 500_000


def local_values(system: System, subject: Subject, metrics: Sequence[Metric], run: Run) -> dict[File, list[Values]]:
    names = [metric.name for metric in metrics]
    table = digest(_version(), subject, *names)
    if units not in system.memo:
        system.memo[units] = {digest(*map(_fingerprint, unit)): unit for unit in units(system.files)}
    by_key: dict[bytes, list[File]] = {table + key: unit for key, unit in system.memo[units].items()}
    found = run.cache.get(by_key)
    wanted = {key: unit for key, unit in by_key.items() if key not in found}
    fresh = dict(zip(wanted, _make(list(wanted.values()), subject, names, run), strict=True))
    run.cache.put(fresh)
    found |= fresh
    decode = msgpack.Decoder().decode
    return {file: rows for key, unit in by_key.items() for file, rows in zip(unit, decode(found[key]), strict=True)}


def _make(wanted: list[list[File]], subject: Subject, names: list[str], run: Run) -> list[bytes]:
    results: Sequence[object] = [None] * len(wanted)
    if run.jobs > 1 and len(names) * sum(len(file.pieces) for unit in wanted for file in unit) > _WORTH_WORKERS:
        tasks = [[(file.source, _encoded(file.facts)) for file in unit] for unit in wanted]
        results = run_small_tasks(partial(_in_worker, subject, names), tasks, run, "Computing metrics")
    # What a worker failed at is done here, where a fault can be seen.
    return [
        result if isinstance(result, bytes) else _of_unit(subject, names, [(each.source, each.facts) for each in unit])
        for unit, result in zip(wanted, results, strict=True)
    ]


def _in_worker(subject: Subject, names: list[str], unit: list[tuple[SourceFile, bytes]]) -> bytes:
    decoded = [(source, replace(msgpack.decode(facts, type=FileFacts), path=source.path)) for source, facts in unit]
    return _of_unit(subject, names, decoded)


def _of_unit(subject: Subject, names: list[str], unit: Iterable[tuple[SourceFile, FileFacts]]) -> bytes:
    alone = link(unit)
    encoded = msgpack.encode(list(compute_values(alone, alone.files, subject, [CATALOGUE[name] for name in names])))
    alone.take_apart()
    return encoded


def _encoded(facts: FileFacts) -> bytes:
    """Without the names that may not be UTF-8."""
    return msgpack.encode(replace(facts, path="", problem=""))


def _fingerprint(file: File) -> bytes:
    return digest("\0".join(vars(file.source).values()), file.facts.digest or _encoded(file.facts))


@cache
def _version() -> bytes:
    top = Path(__file__).parents[1]
    code = [*top.glob("*.py"), *(top / "metrics").glob("*.py"), *(top / "linking").glob("*.py")]
    return code_version([*code, *grammars.FOLDER.glob("*.toml")], [])
