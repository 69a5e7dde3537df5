"""The quick backtest at one earlier date, which `rank` and `plan` use to say how far to trust their result."""

from dataclasses import dataclass, replace

import numpy as np

from predictor.evaluation.accuracy import share_found
from predictor.evaluation.effort_aware import PLAN, EffortSample, PlanBacktest
from predictor.ranking.order import Order
from predictor.tables.cells import Floats
from predictor.tables.table import Level

_FIRST = 20  # how many of the top rows are checked for later fixes


@dataclass(frozen=True)
class SingleDateBacktest:
    """A model's scores at one earlier date, with the faults fixed since then and the baselines to compare with."""

    level: Level
    reading: EffortSample  # its PLAN order is by risk per line
    scores: Floats
    trained_on: str  # the project's name if the model's training data included it, later faults too; otherwise ""

    def test(self, order: Order) -> PlanBacktest:
        """Returns a PlanBacktest: the faults found per line read when following the model's ranking, and each baseline.

        With `order` "density", the model's ranking is by risk per line. Otherwise it is by the score of the whole row.
        """
        by_risk = replace(self.reading, orders={**self.reading.orders, PLAN: self.scores})
        return PlanBacktest([self.reading if order == "density" else by_risk])

    @property
    def first(self) -> int:
        """The number of top rows to check for later fixes: 20, or half the rows if that is fewer."""
        return min(_FIRST, (len(self.scores) + 1) // 2)

    def fixed_among_first(self, order: Order) -> dict[str, int]:
        """Returns for each ranking how many of its top `first` rows were fixed later. Ties count as in random order."""
        (reading,) = self.test(order).readings
        fixed, cost = (reading.faults > 0).astype(float), np.ones(len(self.scores))
        return {
            name: round(fixed.sum() * share_found(fixed, scores, cost, self.first)) if fixed.any() else 0
            for name, scores in reading.orders.items()
        }
