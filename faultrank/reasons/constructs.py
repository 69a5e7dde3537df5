"""Counts the constructs where Mandelbugs hide, such as locks, threads and I/O, and says how best to check them.

The constructs, their weights and the advice are in grammars/checking.toml.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import pandas as pd

import grammars
from extractor.entities import Entity, class_entity, file_entity, method_entity, module_entity
from extractor.facts import Api, Use, UseKind
from extractor.levels import Level
from extractor.linking.system import Function, Region, System
from extractor.metrics import CATALOGUE, concurrency
from extractor.metrics.wrappers import is_inert, reaches_threads, starts_java_thread, wrapped_calls
from extractor.snapshot import Snapshot
from extractor.snapshot.tables import metrics_table
from faultrank.levels import TRAITS
from predictor.ranking.explanations import Constructs

CONSTRUCT_METRICS = [metric.name for metric in concurrency.FAMILY.metrics]

_MOST_CONSTRUCTS = 3
_MOST_CHECKS = 2
_LEAST_WEIGHT = 1  # a second check is advised only from this weight: one lock, or a few catch blocks
_LEAST_SHARE = 0.5  # and only if it has this share of the first check's weight


class Construct(NamedTuple):
    """One kind of code that is prone to Mandelbugs, such as a lock: its metric, its weight, and how to check it."""

    metric: str
    weight: float
    names: list[str]  # the singular and the plural, or one name that takes no number
    advice: str
    needs_others: bool  # whether its advice is given only for code that also has another kind of construct


@cache
def _constructs() -> list[Construct]:
    return [
        Construct(metric, weight, names, check["advice"], check.get("needs_others", False))
        for check in grammars.load("checking")["check"]
        for metric, weight, *names in check["constructs"]
    ]


def constructs_of(entities: Iterable[Entity], snapshot: Snapshot, level: Level) -> list[Constructs | None]:
    """Returns the main Mandelbug-prone constructs (locks, threads, I/O) of each method, class, file or module.

    An entity that has none gets None.
    """
    counted_at = TRAITS[level].scored_at
    counts = _counts(snapshot, counted_at)
    metrics = [each.metric for each in _constructs() if each.metric in counts]
    if counted_at == level:
        counted = snapshot.entities(level, free_functions=True)
    else:
        languages = counts.groupby("module")["language"].agg(lambda each: "+".join(sorted(set(each))))
        counts = counts.groupby("module")[metrics].sum(min_count=1).assign(language=languages)
        counted = list(map(module_entity, counts.index))
    positions = {entity: position for position, entity in enumerate(counted)}
    counts = counts.iloc[[positions[entity] for entity in entities]]
    return [
        main_constructs(dict(zip(metrics, values, strict=True)), language)
        for values, language in zip(counts[metrics].astype(float).to_numpy(), counts["language"], strict=True)
    ]


def main_constructs(counts: Mapping[str, float], language: str) -> Constructs | None:
    """Returns up to three main Mandelbug-prone constructs, such as locks, with how to check them, or None if none.

    `counts` is by metric name. An unmeasured count is NaN.
    """
    weighed = [(each, each.weight * counts[each.metric]) for each in _constructs() if counts.get(each.metric, 0) > 0]
    if not weighed:
        return None
    named = sorted(weighed, key=lambda pair: -pair[1])[:_MOST_CONSTRUCTS]
    checks: dict[str, float] = {}
    for each, weight in named:
        checks[each.advice] = checks.get(each.advice, 0) + weight
    first, *others = sorted(checks, key=lambda advice: -checks[advice])[:_MOST_CHECKS]
    least = max(_LEAST_WEIGHT, _LEAST_SHARE * checks[first])
    advised = [first, *(advice for advice in others if checks[advice] >= least)]
    numbered_first = sorted((each for each, _ in named), key=lambda each: len(each.names) == 1)
    own_names = grammars.load("checking").get(language, {})
    return Constructs(
        [(int(counts[each.metric]), own_names.get(each.metric, each.names)) for each in numbered_first],
        [] if all(each.needs_others for each, _ in weighed) else advised,
    )


def _counts(snapshot: Snapshot, level: Level) -> pd.DataFrame:
    """Returns a table with a column for each construct: metrics of the catalogue, and finer kinds of use."""
    names = [each.metric for each in _constructs()]
    rows = metrics_table(snapshot, level, [name for name in names if name in CATALOGUE], free_functions=True)
    found: defaultdict[Entity | None, Counter[str]] = defaultdict(Counter)
    for region in (region for file in snapshot.system.files for region in file.regions):
        for kind, use in _kinds_of_use(snapshot.system, region, level):
            found[_entity(region, level)][kind] += len(use.lines)
    tallies = [found[each] for each in snapshot.entities(level, free_functions=True)]
    return rows.assign(**{name: [each[name] for each in tallies] for name in names if name not in CATALOGUE})


def _entity(region: Region, level: Level) -> Entity | None:
    if level == "method":
        return method_entity(region) if isinstance(region, Function) else None
    return class_entity(region.owner, region.file) if level == "class" else file_entity(region.file.source)


def _kinds_of_use(system: System, region: Region, level: Level) -> Iterator[tuple[str, Use]]:
    for use in region.code.uses:
        if starts_java_thread(use) or (level == "method" and use.api & Api.THREAD):  # a method has no ClassThread
            yield "ThreadStarts", use
        if use.api & Api.ATOMIC:
            yield "AtomicCalls" if use.kind is UseKind.CALL else "VolatileUses", use
        if use.api & (Api.ASYNC | Api.TASK):
            yield "Tasks" if use.api & Api.TASK else "AsyncCalls", use
        if use.api & (Api.IO | Api.NIO) and not is_inert(use):
            yield "SocketCalls" if _is_socket(use) else "OtherIoCalls", use
    for use, wrapper in wrapped_calls(system, region):
        if _entity(wrapper.function, level) != _entity(region, level):
            yield _wrapped_kind(wrapper.reaches), use


def _wrapped_kind(reached: Use) -> str:
    if reaches_threads(reached):
        return "WrappedThreads"
    if reached.api & Api.LOCK:
        return "WrappedLocks"
    if reached.api & Api.REMOTE:
        return "WrappedRemote"
    return "WrappedSockets" if _is_socket(reached) else "WrappedIo"


def _is_socket(use: Use) -> bool:
    return bool(re.search(grammars.load("checking")["sockets"], f"{use.owner}::{use.member}"))
