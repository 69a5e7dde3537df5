"""The steps that every ranking of a tree takes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from extractor.entities import Level
from extractor.history.entity_history import HORIZON_YEARS
from extractor.metrics import Needs
from extractor.snapshot import Snapshot
from faultrank.api.options import AnyPath, TreeOptions, last_day, snapshot_of
from faultrank.labels.log import FaultLog
from faultrank.labels.sources import FaultSource, fault_log
from faultrank.learning.choice import history_features, model_for_tree
from faultrank.learning.windows import WINDOW_YEARS
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.scoring import rank_tree
from predictor.models.model import Model
from predictor.ranking.order import Order
from predictor.tables.fault_lists import FaultList
from predictor.targets import ANY, Target


class TreeToRank(NamedTuple):
    source: str
    snapshot: Snapshot
    log: FaultLog
    target: Target
    named: Model | None
    until: date | None  # a tracker's later reports are not used

    def ranked(self, level: Level, order: Order = "risk") -> Ranking:
        choice = model_for_tree(self.snapshot, self.log, level, self.named)
        return rank_tree(self.source, self.snapshot, choice, level, self.target, order, self.until)


@contextmanager
def tree_to_rank(
    path: AnyPath, options: TreeOptions, origin: FaultSource, target: Target, named: Model | None = None
) -> Iterator[TreeToRank]:
    with snapshot_of(path, options) as snapshot:
        snapshot = snapshot.measured_with_history(
            _years_needed(named, origin), find_fixes=origin is None
        ).if_committed()
        until = last_day(snapshot, options)
        # A named model learns from no faults, so a list's later ones are a fair test of it.
        is_test = named and isinstance(origin, FaultList)
        log = fault_log(snapshot, origin, ANY if named else target, until=None if is_test else until)
        yield TreeToRank(str(path), snapshot, log, target, named, until)


def _years_needed(model: Model | None, origin: FaultSource) -> float:
    """How far back changed lines must be counted."""
    is_recent = not model or all(metric.needs is Needs.RECENT_HISTORY for metric in history_features(model))
    return HORIZON_YEARS + max(WINDOW_YEARS) if is_recent and origin is None else math.inf
