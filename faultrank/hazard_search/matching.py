"""Runs the hazard rules on each unit of a tree, in worker processes and behind the cache."""

import gc
import os
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import quote_from_bytes, unquote_to_bytes

from msgspec.structs import replace

from extractor.bodies.building import UnitSource
from extractor.running.digests import digest
from extractor.running.failure import Failure
from extractor.running.run import Run
from extractor.running.workers import run_small_tasks
from faultrank.rules.encoding import decode_findings, encode_findings
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

_MOST_UNCOLLECTED = 200_000  # objects in a worker

_sources: list[UnitSource]  # in a worker


def match_units(
    sources: Sequence[UnitSource], rules: Sequence[type[HazardRule]], run: Run
) -> tuple[list[Finding], dict[str, str]]:
    """Runs the hazard rules on each Java file, or C++ header with its sources, in worker processes with a cache.

    Returns the raw findings, and a dict from each file that could not be checked to the reason.
    """
    run.begin("Looking for hazards")
    sources = sources if rules else []
    results = run.cache.store(f"hazards {[rule.name for rule in rules]}", bytes).cached_map(
        sources,
        lambda source: digest(source.key, *source.files),
        partial(_match_in_workers, rules, run),
    )
    findings, failures = list[Finding](), dict[str, str]()
    for source, result in zip(sources, results, strict=True):
        if isinstance(result, Failure):
            failures |= dict.fromkeys(source.files, result.reason)
        else:
            findings += (_with_paths(finding, _unquoted) for finding in decode_findings(result))
    return findings, failures


def _match_in_workers(rules: Sequence[type[HazardRule]], run: Run, sources: list[UnitSource]) -> list[bytes | Failure]:
    """Gives each worker all sources at its start. They share the tree's declarations, which every task would copy."""
    work, indexes = partial(_match_unit, rules), range(len(sources))
    return run_small_tasks(work, indexes, run, "Looking for hazards", setup=_keep_sources, setup_args=(sources,))


def _keep_sources(sources: list[UnitSource]) -> None:
    global _sources
    _sources = sources


def _match_unit(rules: Sequence[type[HazardRule]], index: int) -> bytes:
    # The collector is paused, as it is quicker to run it between units. Control-flow graphs have cycles.
    if gc.get_count()[0] > _MOST_UNCOLLECTED:
        gc.collect(0)
    unit = _sources[index].build()
    return encode_findings(_with_paths(finding, _quoted) for rule in rules for finding in rule.match(unit))


def _with_paths(finding: Finding, convert: Callable[[str], str]) -> Finding:
    """Returns the finding with each path converted. A path need not be valid Unicode, which MessagePack requires."""
    entity, parent = finding.entity, finding.entity.parent
    entity = replace(entity, file=convert(entity.file), parent=parent and replace(parent, file=convert(parent.file)))
    related = tuple(place._replace(file=convert(place.file)) for place in finding.related)
    return replace(finding, entity=entity, related=related)


def _quoted(path: str) -> str:
    return quote_from_bytes(os.fsencode(path))


def _unquoted(path: str) -> str:
    return os.fsdecode(unquote_to_bytes(path))
