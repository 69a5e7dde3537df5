"""Effort-aware evaluation: the faults that a reading order finds per line read, next to baselines and chance."""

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

_MIN_FAULTY_FILES = 5  # the fewest faulty files for a verdict, because the bootstrap resamples files
_SMALLEST_USEFUL_LEAD = 0.1  # the smallest difference in the share of faults that is of practical use
_EFFORTS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class EffortSample:
    """The rows of one earlier date, for effort-aware evaluation: their lines, scores and later faults."""

    start: date
    end: date
    files: list[str]  # a file has the same name at every date, even if it was renamed
    lines: Floats
    faults: Floats  # each fault counts once, split among the methods that its fix changed
    orders: Mapping[str, Floats]  # the scores of PLAN and of each baseline, including HOTSPOTS and LARGEST
    distinct_faults: float | None = (
        None  # the number of different faults, if one fault counts in several files or classes
    )

    def found(self, order: str, effort: float) -> Floats:
        """Returns, for each row, how many of its faults are found by reading the share `effort` of all lines.

        `order` names the ranking that is read from the top. Rows with equal scores count as if they were in random
        order.
        """
        _, tie_group = np.unique(-self.orders[order], return_inverse=True)
        lines = np.bincount(tie_group, self.lines)
        room = effort * self.lines.sum() - (lines.cumsum() - lines)
        read = np.divide(room, lines, out=(room >= 0).astype(float), where=lines > 0).clip(0, 1)
        return np.asarray(self.faults * read[tie_group])


@dataclass(frozen=True)
class PlanBacktest:
    """An effort-aware backtest: the share of later faults that a plan found per line read, next to baselines.

    Each date is weighted by its number of faults.
    """

    readings: Sequence[EffortSample]  # oldest first

    @property
    def faults(self) -> int:
        """The number of different faults at all dates."""
        return round(sum(each.distinct_faults or each.faults.sum() for each in self.readings))

    def share(self, order: str, effort: float = FIFTH) -> float:
        """Returns the share of all faults that is found by reading the share `effort` of the lines in `order`."""
        total = sum(each.faults.sum() for each in self.readings)
        return float(sum(each.found(order, effort).sum() for each in self.readings) / (total or np.nan))

    @property
    def baselines(self) -> list[str]:
        """The names of the reading orders that the plan is compared with."""
        return [order for order in self.readings[0].orders if order != PLAN]

    @property
    def shown_baselines(self) -> list[str]:
        """The baselines to show to users: hotspots, size, and the best baseline if it is neither of these."""
        return list(dict.fromkeys([HOTSPOTS, LARGEST, self.best_baseline()]))

    def best_baseline(self, effort: float = FIFTH) -> str:
        """Returns the baseline that finds the most faults in the share `effort` of the lines."""
        return max(self.baselines, key=lambda order: self.share(order, effort))

    def curves(self) -> pd.DataFrame:
        """Returns each ranking's curve: the share of faults `found` after reading `effort` of the lines."""
        orders = PLAN, *self.shown_baselines
        rows = [(order, effort, self.share(order, effort)) for order in orders for effort in _EFFORTS]
        return pd.DataFrame(rows, columns=["ranking", "effort", "found"])

    @property
    def faulty_files(self) -> int:
        """The number of different files that had a fault at any date."""
        return len({each.files[at] for each in self.readings for at in np.flatnonzero(each.faults)})

    @property
    def has_enough_faults(self) -> bool:
        """Whether there are enough faults, in enough different files, to give a verdict."""
        return self.faults >= FEWEST_FAULTS and self.faulty_files >= _MIN_FAULTY_FILES

    @cached_property
    def leads(self) -> dict[str, Interval]:
        """The plan's recall at 20% of the lines minus that of each baseline and of CHANCE, with 95% intervals.

        The bootstrap resamples files, not methods, because the methods that one fix changes in a file are one piece of
        evidence.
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
        """The verdict on whether the plan beat the best baseline, or None if there are too few faults."""
        return judge_against_baselines(self.leads, _SMALLEST_USEFUL_LEAD) if self.has_enough_faults else None

    @property
    def outcome(self) -> str:
        """The verdict in a few words, such as "beat hotspots" or "too few faults"."""
        return self.judgement.outcome if self.judgement else "too few faults"

    @property
    def headline(self) -> str:
        """The verdict on the plan as one sentence, without numbers."""
        return self.judgement.headline("plan") if self.judgement else "Too few faults to tell how the plan does here"

    def shortage(self, faults: str = "faults") -> str:
        """Returns a clause that says how many faults a verdict needs, and how many there are.

        `faults` is the word for them.
        """
        return (
            f"a verdict needs {FEWEST_FAULTS} later {faults} in {_MIN_FAULTY_FILES} files, and the backtest has "
            f"{self.faults:,} in {self.faulty_files:,} file{'s' * (self.faulty_files != 1)}"
        )

    @property
    def baseline_shares(self) -> str:
        """The text that lists each shown baseline's share of faults at 20% of the lines, such as "size 18%"."""
        return ", ".join([*(f"{name} {self.share(name):.0%}" for name in self.shown_baselines), f"chance {FIFTH:.0%}"])

    @property
    def figures(self) -> str:
        """The text with the numbers behind the headline: the shares of faults found, and the interval of the lead."""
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
        """The headline and its numbers as one sentence."""
        return f"{self.headline}: {self.figures}."
