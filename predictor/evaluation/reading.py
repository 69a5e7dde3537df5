"""Scoring a reading plan by the faults found for each line read, beside hotspots, size and chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from predictor.evaluation.intervals import RESAMPLES, Interval, confidence_interval
from predictor.tables.cells import Floats

PLAN = "plan"
HOTSPOTS = "hotspots"
LARGEST = "size"
FIFTH = 0.2
TWENTIETH = 0.05

Outcome = Literal["beat hotspots", "no better than hotspots", "no better than chance", "too few faults"]

_FEWEST_FAULTS = 5
_EFFORTS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Reading:
    """The methods at one earlier date, with the faults that were fixed in them afterwards."""

    start: date
    end: date
    files: list[str]  # the same for one file at every date, whatever it was called
    lines: Floats
    faults: Floats  # each counts once in all, split among the methods that its fix changed
    orders: Mapping[str, Floats]  # scores, by PLAN, HOTSPOTS and LARGEST

    def found(self, order: str, effort: float) -> Floats:
        """Of each method's faults, those that reading that share of the lines reaches. Ties count as shuffled."""
        _, tier = np.unique(-self.orders[order], return_inverse=True)
        lines = np.bincount(tier, self.lines)
        room = effort * self.lines.sum() - (lines.cumsum() - lines)
        read = np.divide(room, lines, out=(room >= 0).astype(float), where=lines > 0).clip(0, 1)
        return np.asarray(self.faults * read[tier])


@dataclass(frozen=True)
class PlanTest:
    """Each date weighs as much as its faults."""

    readings: Sequence[Reading]  # oldest first

    @property
    def faults(self) -> int:
        return round(sum(each.faults.sum() for each in self.readings))

    def share(self, order: str, effort: float = FIFTH) -> float:
        total = sum(each.faults.sum() for each in self.readings)
        return float(sum(each.found(order, effort).sum() for each in self.readings) / (total or np.nan))

    def curves(self) -> pd.DataFrame:
        """The share of faults `found` when a `ranking` is read for a share `effort` of the lines."""
        rows = [
            (order, effort, self.share(order, effort)) for order in (PLAN, HOTSPOTS, LARGEST) for effort in _EFFORTS
        ]
        return pd.DataFrame(rows, columns=["ranking", "effort", "found"])

    @cached_property
    def leads(self) -> dict[str, Interval]:
        """The plan's share at a fifth of the lines, less that of HOTSPOTS and of "chance".

        Files are resampled, not methods: one fix changes several methods of a file, which are one piece of evidence.
        """
        by_file = pd.concat(
            pd.DataFrame(
                {"all": each.faults, **{name: each.found(name, FIFTH) for name in (PLAN, HOTSPOTS)}}, each.files
            )
            for each in self.readings
        )
        by_file = by_file[by_file["all"] > 0].groupby(level=0).sum()
        weights = np.random.default_rng(0).standard_exponential((RESAMPLES, len(by_file)))
        total, plan, hotspots = (weights @ by_file.to_numpy()).T
        return {
            HOTSPOTS: Interval(
                self.share(PLAN) - self.share(HOTSPOTS), *confidence_interval((plan - hotspots) / total)
            ),
            "chance": Interval(self.share(PLAN) - FIFTH, *confidence_interval(plan / total - FIFTH)),
        }

    @property
    def outcome(self) -> Outcome:
        if self.faults < _FEWEST_FAULTS:
            return "too few faults"
        if self.leads["chance"].low <= 0:
            return "no better than chance"
        return "beat hotspots" if self.leads[HOTSPOTS].low > 0 else "no better than hotspots"

    @property
    def headline(self) -> str:
        return {
            "beat hotspots": "The plan beat hotspots here",
            "no better than hotspots": "The plan beat chance here, but did no better than hotspots, within the noise",
            "no better than chance": "The plan did no better than chance here, within the noise",
            "too few faults": "Too few faults were fixed inside methods to test the plan here",
        }[self.outcome]

    @property
    def figures(self) -> str:
        if self.outcome == "too few faults":
            return f"{self.faults}, where it takes {_FEWEST_FAULTS}"
        lead = self.leads[HOTSPOTS]
        return (
            f"its first 20% of the lines held {self.share(PLAN):.0%} of the {self.faults:,} faults fixed afterwards, "
            f"against {self.share(HOTSPOTS):.0%} for hotspots and 20% by chance (lead over hotspots "
            f"{100 * lead.low:+.0f} to {100 * lead.high:+.0f} points, at 95%)"
        )

    @property
    def verdict(self) -> str:
        return f"{self.headline}: {self.figures}."
