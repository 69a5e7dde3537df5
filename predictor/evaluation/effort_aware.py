"""Scoring a reading plan by the faults found for each line read, beside simple baselines and chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from predictor.evaluation.intervals import RESAMPLES, Interval, confidence_interval
from predictor.evaluation.verdicts import CHANCE, FEWEST_FAULTS, BacktestVerdict, judge_against_baselines
from predictor.tables.cells import Floats

PLAN = "plan"
HOTSPOTS = "hotspots"
LARGEST = "size"
SMALLEST = "smallest first"
COMMIT_DENSITY = "commits per line"
FIX_DENSITY = "earlier fixes per line"
FIFTH = 0.2
TWENTIETH = 0.05

_FEWEST_FILES = 5  # with faults: they are what is resampled
_LEAD_THAT_MATTERS = 0.1  # of the faults
_EFFORTS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class EffortSample:
    """The methods at one earlier date, with the faults that were fixed in them afterwards."""

    start: date
    end: date
    files: list[str]  # the same for one file at every date, whatever it was called
    lines: Floats
    faults: Floats  # each counts once in all, split among the methods that its fix changed
    orders: Mapping[str, Floats]  # scores, by PLAN and by each baseline, HOTSPOTS and LARGEST among them
    distinct_faults: float | None = None  # for files and classes, where one fault counts in each row that it changed

    def found(self, order: str, effort: float) -> Floats:
        """Of each method's faults, those that reading that share of the lines reaches. Ties count as shuffled."""
        _, tier = np.unique(-self.orders[order], return_inverse=True)
        lines = np.bincount(tier, self.lines)
        room = effort * self.lines.sum() - (lines.cumsum() - lines)
        read = np.divide(room, lines, out=(room >= 0).astype(float), where=lines > 0).clip(0, 1)
        return np.asarray(self.faults * read[tier])


@dataclass(frozen=True)
class PlanBacktest:
    """Each date weighs as much as its faults."""

    readings: Sequence[EffortSample]  # oldest first

    @property
    def faults(self) -> int:
        """How many different faults there were."""
        return round(sum(each.distinct_faults or each.faults.sum() for each in self.readings))

    def share(self, order: str, effort: float = FIFTH) -> float:
        total = sum(each.faults.sum() for each in self.readings)
        return float(sum(each.found(order, effort).sum() for each in self.readings) / (total or np.nan))

    @property
    def baselines(self) -> list[str]:
        return [order for order in self.readings[0].orders if order != PLAN]

    @property
    def shown_baselines(self) -> list[str]:
        """Hotspots and size, which readers know, and the best baseline if it is another."""
        return list(dict.fromkeys([HOTSPOTS, LARGEST, max(self.baselines, key=self.share)]))

    def curves(self) -> pd.DataFrame:
        """The share of faults `found` when a `ranking` is read for a share `effort` of the lines."""
        orders = PLAN, *self.shown_baselines
        rows = [(order, effort, self.share(order, effort)) for order in orders for effort in _EFFORTS]
        return pd.DataFrame(rows, columns=["ranking", "effort", "found"])

    @property
    def faulty_files(self) -> int:
        return len({each.files[at] for each in self.readings for at in np.flatnonzero(each.faults)})

    @property
    def has_enough_faults(self) -> bool:
        return self.faults >= FEWEST_FAULTS and self.faulty_files >= _FEWEST_FILES

    @cached_property
    def leads(self) -> dict[str, Interval]:
        """The plan's share at a fifth of the lines, less that of each baseline and of CHANCE.

        Files are resampled, not methods: one fix changes several methods of a file, which are one piece of evidence.
        """
        by_file = pd.concat(
            pd.DataFrame({"all": each.faults, **{name: each.found(name, FIFTH) for name in each.orders}}, each.files)
            for each in self.readings
        )
        by_file = by_file[by_file["all"] > 0].groupby(level=0).sum()
        by_file[CHANCE] = FIFTH * by_file["all"]
        weights = np.random.default_rng(0).standard_exponential((RESAMPLES, len(by_file)))
        leads = {}
        for name in (*self.baselines, CHANCE):
            gain, total = (by_file[PLAN] - by_file[name]).to_numpy().round(12), by_file["all"].to_numpy()
            resampled = (weights @ gain) / (weights @ total)
            leads[name] = Interval(gain.sum() / total.sum(), *confidence_interval(resampled))
        return leads

    @cached_property
    def judgement(self) -> BacktestVerdict | None:
        """None if there are too few faults to give any figure."""
        return judge_against_baselines(self.leads, _LEAD_THAT_MATTERS) if self.has_enough_faults else None

    @property
    def outcome(self) -> str:
        return self.judgement.outcome if self.judgement else "too few faults"

    @property
    def headline(self) -> str:
        return self.judgement.headline("plan") if self.judgement else "Too few faults to tell how the plan does here"

    def shortage(self, faults: str = "faults") -> str:
        """Say why there is no judgement."""
        return (
            f"a verdict needs {FEWEST_FAULTS} later {faults} in {_FEWEST_FILES} files, and it has "
            f"{self.faults:,} in {self.faulty_files:,} file{'s' * (self.faulty_files != 1)}"
        )

    @property
    def baseline_shares(self) -> str:
        return ", ".join([*(f"{name} {self.share(name):.0%}" for name in self.shown_baselines), f"chance {FIFTH:.0%}"])

    @property
    def figures(self) -> str:
        if not self.judgement:
            return self.shortage()
        _, low, high = self.judgement.lead
        return (
            f"its first 20% of the lines held {self.share(PLAN):.0%} of the {self.faults:,} faults fixed afterwards "
            f"({self.baseline_shares}), a lead over {self.judgement.baseline} of {100 * low:+.0f} to "
            f"{100 * high:+.0f} points (95% interval)"
        )

    @property
    def verdict(self) -> str:
        return f"{self.headline}: {self.figures}."
