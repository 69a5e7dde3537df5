"""Adds reasons to the rows that will be shown. They take time to build, so the other rows get none."""

from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from extractor.levels import Level
from extractor.running.memory import collector_paused
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.tree_ranking import TreeRanking
from faultrank.reasons.selection import ReasonSelector
from predictor.targets import MANDELBUG

AnyRanking = TypeVar("AnyRanking", bound=Ranking)


@collector_paused()
def build_reasons(ranking: Ranking, rows: pd.DataFrame) -> "pd.Series[Any]":
    """Returns the RowReasons of each of these rows, which come from one of the ranking's tables."""
    builders = ranking.reason_builders if isinstance(ranking, TreeRanking) else {}
    selector = ReasonSelector(builders, ranking.choice.measured.level, by_density=ranking.order == "density")
    reasons = list(map(selector.select, rows["reasons"]))
    if ranking.hazards and ranking.target is MANDELBUG:
        found = map(ranking.hazards.within, rows["entity"])
        reasons = [each._replace(hazards=hazards) for each, hazards in zip(reasons, found, strict=True)]
    return pd.Series(reasons, rows.index, dtype=object)


def with_reasons(ranking: AnyRanking, *more_levels: Level, top: int | None = None) -> AnyRanking:
    """Returns the ranking with reasons for its listed rows, or only for the first `top` of them.

    That is done at the level that was asked for, and at those of `more_levels` that the ranking has.
    """
    levels = {ranking.level, *more_levels} & ranking.tables.keys()
    shown = {level: ranking.tables[level][ranking.is_listed(level)].iloc[:top] for level in levels}
    return replace(ranking, explained={level: build_reasons(ranking, rows) for level, rows in shown.items()})
