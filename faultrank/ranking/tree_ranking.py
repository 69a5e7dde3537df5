"""A ranking that still has its source tree, for the steps that read more from the code or the history."""

from collections.abc import Mapping
from dataclasses import dataclass

from extractor.levels import Level
from extractor.snapshot import Snapshot
from faultrank.ranking.ranking import Ranking
from faultrank.reasons.builder import ReasonBuilder


@dataclass(frozen=True, kw_only=True)
class TreeRanking(Ranking):
    """A Ranking with the Snapshot that it was made from. Output code takes a plain Ranking, so it cannot measure."""

    snapshot: Snapshot
    reason_builders: Mapping[Level | None, ReasonBuilder]  # for the rows that the model scored, and for modules
