"""Backtesting: evaluates rankings made at earlier dates against the faults fixed later, next to simple baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from predictor.evaluation.accuracy import recall_at_fifth_of_code, roc_area, share_found, top_fifth
from predictor.evaluation.effort_aware import (
    FIFTH,
    FIX_DENSITY,
    HOTSPOTS,
    LARGEST,
    PLAN,
    SMALLEST,
    TWENTIETH,
    PlanBacktest,
)
from predictor.evaluation.intervals import RESAMPLES, Interval, confidence_interval
from predictor.evaluation.verdicts import CHANCE, FEWEST_FAULTS, BacktestVerdict, judge_against_baselines
from predictor.ranking.density import risk_per_line
from predictor.tables.cells import Floats
from predictor.tables.table import Level

OURS = "faultrank"
BY_DENSITY = f"{OURS} by density"
SIZE = "size"
EARLIER_FIXES = "earlier fixes"
ALL_FAULTS = "all faults"  # the ranking for any fault, which is compared with the ranking for Mandelbugs
ALL_DATES = "all"
FIRST = 20  # how many of the top rows the column `first_20` looks at
BASELINE_METRICS = ("SLOC", "Commits", "RecentFixes")

# For each ranking of rows, the matching reading order of methods.
_METHOD_ORDERS = {OURS: PLAN, HOTSPOTS: HOTSPOTS, SIZE: LARGEST, SMALLEST: SMALLEST, EARLIER_FIXES: FIX_DENSITY}
_SMALLEST_USEFUL_LEAD = 0.04  # the smallest difference in ROC area that is of practical use
_TIE_BREAK = 1e-12  # multiplied by size, it breaks ties but never passes a higher score
_EFFORTS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Period:
    """One period of a backtest: each row's scores at its start, and the faults that were fixed during it.

    A period always has both faulty and clean rows.
    """

    start: date
    end: date
    commit: str
    model: str  # the name of the model that gave the scores
    names: Sequence[str]  # a row has the same name in every period, even if it was renamed
    size: Floats
    faults: Floats  # the faults fixed in each row after `start`, up to `end`
    scores: Mapping[str, Floats]  # the scores of each ranking, including OURS and SIZE
    distinct_faults: float | None = None  # the number of different faults, if one fault may count in several rows

    def grouped(self, groups: "pd.Series[str]", faults: Mapping[str, int]) -> "Period":
        """Returns this period aggregated to one row for each group (module), by summing the scores of its rows.

        `groups` gives each row's group. A group's number of faults is not summed, but looked up in `faults`.
        """
        totals = pd.DataFrame(dict(self.scores)).groupby(groups.to_numpy()).sum()
        totals[BY_DENSITY] = risk_per_line(totals[OURS], totals[SIZE], "module")
        return replace(
            self,
            names=list(totals.index),
            size=totals[SIZE].to_numpy(),
            faults=np.array([faults.get(name, 0) for name in totals.index], dtype=float),
            scores={name: totals[name].to_numpy() for name in self.scores},
        )


@dataclass(frozen=True)
class Backtest:
    """The result of `backtest`: how faultrank's rankings at earlier dates did, compared with simple baselines."""

    source: str
    rows_are: str  # "files", "classes", "methods" or "modules"
    periods: Sequence[Period]  # oldest first
    table: pd.DataFrame  # a row for each ranking and date; the date ALL_DATES has the means
    leads: Mapping[str, Interval]  # faultrank's mean ROC area minus that of each other ranking, and of CHANCE
    notes: list[str]
    plan: PlanBacktest | None = None  # None if faults are only known for whole modules

    @property
    def baselines(self) -> list[str]:
        """The names of the baseline rankings, such as size and hotspots.

        Variants of faultrank's own are not included.
        """
        return [name for name in self.leads if name not in (BY_DENSITY, ALL_FAULTS)]

    @cached_property
    def judgement(self) -> BacktestVerdict:
        """The verdict on whether the ranking beat the best baseline in ROC area."""
        leads = {name: self.leads[name] for name in self.baselines}
        return judge_against_baselines(leads, _SMALLEST_USEFUL_LEAD, has_enough=self.has_enough_faults)

    @property
    def has_enough_faults(self) -> bool:
        """Whether there are enough faults, in enough different rows, to give a verdict."""
        return min(self.faults, self.faulty_rows) >= FEWEST_FAULTS

    @property
    def faults(self) -> int:
        """The number of different faults in all periods."""
        return round(sum(each.distinct_faults or each.faults.sum() for each in self.periods))

    @property
    def faulty_rows(self) -> int:
        """The number of different rows that had a fault in any period."""
        return len({each.names[at] for each in self.periods for at in np.flatnonzero(each.faults).tolist()})

    @property
    def headline(self) -> str:
        """The verdict on the ranking as one sentence, without numbers."""
        return self.judgement.headline("ranking")

    @property
    def figures(self) -> str:
        """The text with the numbers behind the headline: both ROC areas, and the confidence interval of the lead."""
        lead, area = self.judgement.lead, self.table.set_index(["date", "ranking"])["AUC"][ALL_DATES, OURS]
        areas = f"ROC area {area:.3f} against {area - lead.value:.3f}"
        if not self.has_enough_faults:
            needed = f"{FEWEST_FAULTS} faults in {FEWEST_FAULTS} {self.rows_are}"
            return (
                f"{areas}, but a verdict needs {needed}, and the backtest has {self.faults:,} in {self.faulty_rows:,}"
            )
        return f"{areas}, a difference of {lead.value:+.3f} (95% interval {lead.low:+.3f} to {lead.high:+.3f})"

    @property
    def verdicts(self) -> list[str]:
        """A sentence with the verdict on the plan, if it was tested, and then one with the verdict on the ranking."""
        return [*([self.plan.verdict] if self.plan else []), f"{self.headline}: {self.figures}."]

    def frame(self) -> pd.DataFrame:
        """Returns the table that users get: a row for each ranking and date, with the notes and verdicts in `attrs`."""
        result = self.table.copy()
        plan = self.plan.judgement if self.plan else None
        result.attrs = {
            "notes": [*self.notes, *self.verdicts],
            "ranking": self.judgement.outcome,
            "ranking_baseline": self.judgement.baseline,
            "plan": self.plan.outcome if self.plan else None,
            "plan_baseline": plan.baseline if plan else None,
        }
        return result

    def curves(self) -> pd.DataFrame:
        """Returns the points of each ranking's cost-effectiveness curve, averaged over the periods.

        `found` is the share of faults found after reading the share `effort`. The column `of` says whether that is a
        share of the "rows" or of the "code".
        """
        return pd.DataFrame(
            [ranking, of, effort, np.mean([_share_found_at(each, ranking, of, effort) for each in self.periods])]
            for ranking in self.periods[0].scores
            for of in ("rows", "code")
            for effort in _EFFORTS
        ).set_axis(["ranking", "of", "effort", "found"], axis="columns")


def with_baseline_scores(scores: Floats, metrics: pd.DataFrame, level: Level) -> dict[str, Floats]:
    """Returns a dict from each ranking's name to its score for every row: the model's, and those of the baselines.

    The model gives two rankings: `scores` unchanged, and `scores` per line. The baselines are largest first, smallest
    first, hotspots (commits times size) and earlier fixes. They are computed from the BASELINE_METRICS in `metrics`.
    """
    size, commits, fixes = (metrics[name].fillna(0).to_numpy() for name in BASELINE_METRICS)
    return {
        OURS: scores,
        SIZE: size,
        # Many rows have no commits or no fixes. Size breaks those ties, which would make the baselines unfairly weak.
        HOTSPOTS: (commits + _TIE_BREAK) * size,
        EARLIER_FIXES: fixes + _TIE_BREAK * size,
        SMALLEST: -size,
        BY_DENSITY: risk_per_line(scores, size, level),
    }


def evaluate(
    source: str, rows_are: str, periods: Sequence[Period], notes: list[str], plan: PlanBacktest | None = None
) -> Backtest:
    """Computes the accuracy of each ranking in each period, such as its ROC area, and returns it all as a Backtest.

    The 95% confidence intervals come from a bootstrap. `rows_are` is the plural word for the rows, such as "files".
    """
    resampled = _resampled_areas(periods)
    rows: list[dict[Any, Any]] = []
    for ranking, areas in resampled.items():
        own = [_result_row(period, ranking, areas[index]) for index, period in enumerate(periods)]
        means = pd.DataFrame(own).select_dtypes("number").mean().to_dict()
        low, high = confidence_interval(areas.mean(axis=0))
        rows += [{"ranking": ranking, "date": ALL_DATES} | means | {"AUC_low": low, "AUC_high": high}, *own]
    table = pd.DataFrame(rows, columns=list(rows[-1]))
    table = table.sort_values("date", ascending=False, kind="stable", ignore_index=True)
    for column, effort in (("plan_twentieth", TWENTIETH), ("plan_fifth", FIFTH)):
        table[column] = [
            _plan_recall(plan, *pair, effort) for pair in zip(table["ranking"], table["date"], strict=True)
        ]
    area = table[table["date"] == ALL_DATES].set_index("ranking")["AUC"]
    leads = {
        other: Interval(area[OURS] - area[other], *confidence_interval((resampled[OURS] - areas).mean(axis=0)))
        for other, areas in resampled.items()
        if other != OURS
    }
    leads[CHANCE] = Interval(area[OURS] - 0.5, *confidence_interval(resampled[OURS].mean(axis=0) - 0.5))
    return Backtest(source, rows_are, periods, table, leads, notes, plan)


def _plan_recall(plan: PlanBacktest | None, ranking: str, day: str, effort: float) -> float:
    """Returns the share of faults found by reading `effort` of the lines in the method order that matches `ranking`."""
    readings = [each for each in plan.readings if day in (ALL_DATES, each.start.isoformat())] if plan else []
    order = _METHOD_ORDERS.get(ranking, "")
    return PlanBacktest(readings).share(order, effort) if readings and order in readings[0].orders else np.nan


def top_fifth_note(periods: Sequence[Period]) -> str:
    """Returns a note on the share of Mandelbugs in the top 20% of modules, the main measure of Carrozza et al."""
    shares = {
        name: np.mean([top_fifth(each.faults, each.scores[name]) for each in periods])
        for name in (OURS, SIZE, ALL_FAULTS)
    }
    return (
        f"The first 20% of modules held {shares[OURS]:.0%} of the Mandelbugs, against {shares[SIZE]:.0%} by size and "
        f"{shares[ALL_FAULTS]:.0%} by the ranking for all faults. --level module gives the other measures."
    )


def _result_row(period: Period, ranking: str, resampled: Floats) -> dict[str, str | float]:
    scores, faulty = period.scores[ranking], (period.faults > 0).astype(float)
    low, high = confidence_interval(resampled)
    return {
        "ranking": ranking,
        "date": period.start.isoformat(),
        "until": period.end.isoformat(),
        "commit": period.commit,
        "rows": len(faulty),
        "faulty": faulty.sum(),
        "AUC": roc_area(faulty, scores),
        "AUC_low": low,
        "AUC_high": high,
        "first_20": faulty.sum() * share_found(faulty, scores, np.ones(len(faulty)), FIRST),
        "fifth_of_rows": top_fifth(period.faults, scores),
        "fifth_of_code": recall_at_fifth_of_code(period.faults, scores, period.size),
        "model": period.model if ranking.startswith(OURS) else "",
    }


def _share_found_at(period: Period, ranking: str, of: str, effort: float) -> float:
    cost = period.size if of == "code" else np.ones(len(period.size))
    return share_found(period.faults, period.scores[ranking], cost, effort * cost.sum())


def _resampled_areas(periods: Sequence[Period]) -> dict[str, Floats]:
    """Returns each ranking's ROC area for each period and bootstrap resample.

    It uses Rubin's Bayesian bootstrap, in which no resample can lack faulty or clean rows. A row has one weight for all
    dates and rankings, because a file seen at four dates is not four pieces of evidence.
    """
    names = pd.Index(sorted({name for period in periods for name in period.names}))
    weights = np.random.default_rng(0).standard_exponential((len(names), RESAMPLES))
    own = [weights[names.get_indexer(pd.Index(period.names))] for period in periods]
    return {
        ranking: np.array(
            [_weighted_roc_areas(p.faults, p.scores[ranking], w) for p, w in zip(periods, own, strict=True)]
        )
        for ranking in periods[0].scores
    }


def _weighted_roc_areas(faults: Floats, scores: Floats, weights: Floats) -> Floats:
    """Returns a weighted ROC area for each column of row weights."""
    faulty, clean = np.flatnonzero(faults), np.flatnonzero(faults == 0)
    clean = clean[np.argsort(scores[clean])]
    below = np.vstack([np.zeros(weights.shape[1]), weights[clean].cumsum(axis=0)])
    under, up_to = (np.searchsorted(scores[clean], scores[faulty], side) for side in ("left", "right"))
    beaten = (below[under] + below[up_to]) / 2
    return np.asarray((beaten * weights[faulty]).sum(axis=0) / (below[-1] * weights[faulty].sum(axis=0)))
