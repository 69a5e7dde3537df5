"""How a ranking made at an earlier date has done since."""

from dataclasses import dataclass, replace

import numpy as np

from predictor.evaluation.accuracy import share_found
from predictor.evaluation.effort_aware import PLAN, EffortSample, PlanBacktest
from predictor.ranking.order import Order
from predictor.tables.cells import Floats
from predictor.tables.table import Level

_FIRST = 20  # rows


@dataclass(frozen=True)
class SingleDateBacktest:
    level: Level
    reading: EffortSample  # its PLAN is by density
    scores: Floats
    trained_on: str  # the project of this one's name that the model was fitted to, later faults included; or ""

    def test(self, order: Order) -> PlanBacktest:
        """With the model's ranking in that order as PLAN."""
        by_risk = replace(self.reading, orders={**self.reading.orders, PLAN: self.scores})
        return PlanBacktest([self.reading if order == "density" else by_risk])

    @property
    def first(self) -> int:
        return min(_FIRST, (len(self.scores) + 1) // 2)

    def fixed_among_first(self, order: Order) -> dict[str, int]:
        """For each way of ranking, how many of its `first` rows had a fault fixed. Ties count as shuffled."""
        (reading,) = self.test(order).readings
        fixed, cost = (reading.faults > 0).astype(float), np.ones(len(self.scores))
        return {
            name: round(fixed.sum() * share_found(fixed, scores, cost, self.first)) if fixed.any() else 0
            for name, scores in reading.orders.items()
        }
