"""The constructs that Mandelbugs hide in, in plain words, and the checking that suits them."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import pandas as pd

import grammars
from extractor.facts import Api
from extractor.history.places import Place
from extractor.linking.system import Piece, System
from extractor.metrics import CATALOGUE
from faultrank.jobs.records import Unit, places_of
from faultrank.jobs.samples import code_rows
from predictor.tables.table import Level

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


def construct_table(system: System, level: Level) -> pd.DataFrame:
    """The identity of each class, file or module, with its `constructs` and `checking`. Either may be ""."""
    counts = _counts(system, "class" if level == "class" else "file")
    metrics = [each.metric for each in _constructs()]
    if level == "module":
        languages = counts.groupby("module")["language"].agg(lambda each: "+".join(sorted(set(each))))
        counts = counts.groupby("module")[metrics].sum().assign(language=languages).reset_index()
    words = [
        describe(dict(zip(metrics, values, strict=True)), language)
        for values, language in zip(counts[metrics].fillna(0).to_numpy(), counts["language"], strict=True)
    ]
    identity = counts.filter(["module", "file", "class", "line"])
    return identity.join(pd.DataFrame(words, columns=["constructs", "checking"], dtype=str))


def describe(counts: Mapping[str, float], language: str) -> tuple[str, str]:
    """The weightiest constructs, and the checks that suit them."""
    weighed = [(each, each.weight * counts[each.metric]) for each in _constructs() if counts.get(each.metric)]
    named = sorted(weighed, key=lambda pair: -pair[1])[:_MOST_CONSTRUCTS]
    checks: dict[str, float] = {}
    for each, weight in named:
        checks[each.advice] = checks.get(each.advice, 0) + weight
    first = sorted(checks, key=lambda advice: -checks[advice])[:_MOST_CHECKS]
    numbered_first = sorted((each for each, _ in named), key=lambda each: len(each.names) == 1)
    return (
        ", ".join(_phrase(each, int(counts[each.metric]), language) for each in numbered_first),
        ", then ".join(
            advice for advice in first if checks[advice] >= max(_LEAST_WEIGHT, _LEAST_SHARE * checks[first[0]])
        ),
    )


def _phrase(construct: Construct, count: int, language: str) -> str:
    names: list[str] = grammars.load("checking").get(language, {}).get(construct.metric, construct.names)
    return names[0] if len(names) == 1 else f"{count:,} {names[count != 1]}"


def _counts(system: System, unit: Unit) -> pd.DataFrame:
    rows = code_rows(system, unit, [*(each.metric for each in _constructs() if each.metric in CATALOGUE), *_IO_METRICS])
    is_socket = cache(re.compile(grammars.load("checking")["sockets"]).search)
    found: Counter[Place] = Counter()
    for piece in (piece for file in system.files for piece in file.pieces):
        for use in piece.code.uses:
            if use.api & (Api.IO | Api.NIO) and is_socket(f"{use.owner}::{use.member}"):
                found[_place(piece, unit)] += len(use.lines)
    sockets = pd.Series([found[place] for place in places_of(rows)], index=rows.index)
    return rows.assign(SocketCalls=sockets, OtherIoCalls=(rows[_IO_METRICS].sum(axis=1) - sockets).clip(lower=0))


def _place(piece: Piece, unit: Unit) -> Place:
    if unit == "class" and piece.owner:
        return Place(piece.owner.file.source.path, piece.owner.facts.name, piece.owner.facts.line)
    return Place(piece.file.source.path)
