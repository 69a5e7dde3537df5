"""The constructs that Mandelbugs hide in, and the checking that suits them. Both are in grammars/checking.toml."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import pandas as pd

import grammars
from extractor.entities import Entity, Level, class_entity, file_entity
from extractor.facts import Api
from extractor.metrics import concurrency
from extractor.snapshot import Snapshot
from predictor.ranking.explanations import Constructs

CONSTRUCT_METRICS = [metric.name for metric in concurrency.FAMILY.metrics]

_MOST_CONSTRUCTS = 3
_MOST_CHECKS = 2
_LEAST_WEIGHT = 1  # for a check to be advised at all: one lock, or a few catch blocks
_LEAST_SHARE = 0.5  # of the first check's weight, for a second to be worth naming
_IO_METRICS = ["LibraryMethodCalls", "CountNioCalls"]


class Construct(NamedTuple):
    metric: str
    weight: float
    names: list[str]  # the singular and the plural, or one name that takes no number
    advice: str


@cache
def _constructs() -> list[Construct]:
    return [
        Construct(metric, weight, names, check["advice"])
        for check in grammars.load("checking")["check"]
        for metric, weight, *names in check["constructs"]
    ]


def constructs_of(rows: pd.DataFrame, snapshot: Snapshot, level: Level) -> list[Constructs]:
    """For each of these classes, files or modules."""
    counts = _counts(snapshot, "class" if level == "class" else "file")
    metrics = [each.metric for each in _constructs()]
    if level == "module":
        languages = counts.groupby("module")["language"].agg(lambda each: "+".join(sorted(set(each))))
        counts = counts.groupby("module")[metrics].sum().assign(language=languages).reset_index()
    keys = [name for name in ("module", "file", "class", "line") if name in counts]
    counts = rows[keys].merge(counts.drop_duplicates(keys), on=keys, how="left")
    return [
        weightiest(dict(zip(metrics, values, strict=True)), language)
        for values, language in zip(counts[metrics].fillna(0).to_numpy(), counts["language"], strict=True)
    ]


def weightiest(counts: Mapping[str, float], language: str) -> Constructs:
    """The weightiest constructs, and the checks that suit them."""
    weighed = [(each, each.weight * counts[each.metric]) for each in _constructs() if counts.get(each.metric)]
    named = sorted(weighed, key=lambda pair: -pair[1])[:_MOST_CONSTRUCTS]
    checks: dict[str, float] = {}
    for each, weight in named:
        checks[each.advice] = checks.get(each.advice, 0) + weight
    first = sorted(checks, key=lambda advice: -checks[advice])[:_MOST_CHECKS]
    numbered_first = sorted((each for each, _ in named), key=lambda each: len(each.names) == 1)
    own_names = grammars.load("checking").get(language, {})
    return Constructs(
        [(int(counts[each.metric]), own_names.get(each.metric, each.names)) for each in numbered_first],
        [advice for advice in first if checks[advice] >= max(_LEAST_WEIGHT, _LEAST_SHARE * checks[first[0]])],
    )


def _counts(snapshot: Snapshot, level: Level) -> pd.DataFrame:
    rows = snapshot.table(level, [*(each.metric for each in _constructs()), *_IO_METRICS], free_functions=True)
    is_socket = cache(re.compile(grammars.load("checking")["sockets"]).search)
    found: Counter[Entity] = Counter()
    for file in snapshot.system.files:
        for piece, use in ((each, use) for each in file.pieces for use in each.code.uses):
            if use.api & (Api.IO | Api.NIO) and is_socket(f"{use.owner}::{use.member}"):
                found[class_entity(piece.owner, file) if level == "class" else file_entity(file.source)] += len(
                    use.lines
                )
    sockets = pd.Series([found[each] for each in snapshot.entities(level, free_functions=True)], index=rows.index)
    return rows.assign(SocketCalls=sockets, OtherIoCalls=(rows[_IO_METRICS].sum(axis=1) - sockets).clip(lower=0))
