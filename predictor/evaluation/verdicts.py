"""The one rule by which a lead over a baseline becomes a verdict."""

from dataclasses import dataclass
from typing import Literal

from predictor.evaluation.intervals import Interval
from predictor.tables.datasets import Dataset

CHANCE = "chance"
FEWEST_FAULTS = 10  # with fewer, resampling gives intervals that are too narrow

Result = Literal["better", "worse", "no better", "too few faults"]

_WIDE = 2.5  # times the lead that matters: the width of an interval that says too little


@dataclass(frozen=True)
class BacktestVerdict:
    result: Result
    baseline: str  # the best one, which may be CHANCE
    lead: Interval  # over that baseline

    @property
    def outcome(self) -> str:
        """The verdict as `attrs` holds it."""
        return {
            "better": f"beat {self.baseline}",
            "worse": f"worse than {self.baseline}",
            "no better": f"no better than {self.baseline}",
            "too few faults": "too few faults",
        }[self.result]

    def headline(self, subject: str) -> str:
        """Say how `subject`, such as "plan", did."""
        rival = CHANCE if self.baseline == CHANCE else f"the best baseline ({self.baseline})"
        return {
            "better": f"The {subject} beat {rival} here",
            "worse": f"The {subject} did worse than {rival} here",
            "no better": f"The {subject} was not shown to beat {rival} here",
            "too few faults": f"Too few faults to tell whether the {subject} beats {rival} here",
        }[self.result]


def judge_against_baselines(leads: dict[str, Interval], matters: float, has_enough: bool = True) -> BacktestVerdict:
    """Judge by the 95% interval of the lead over the best baseline. `leads` has one for each, and for CHANCE.

    An interval that holds zero shows no difference only if it is narrow, or rules out a lead that `matters`.
    Otherwise the reason for the doubt is that there are too few faults.
    """
    baseline = min(leads, key=lambda name: round(leads[name].value, 9))
    if leads[baseline].low > 0 >= leads[CHANCE].low:
        baseline = CHANCE
    lead = leads[baseline]
    if not has_enough:
        return BacktestVerdict("too few faults", baseline, lead)
    if lead.low > 0 or lead.high < 0:
        return BacktestVerdict("better" if lead.low > 0 else "worse", baseline, lead)
    is_open = lead.high >= matters and lead.high - lead.low > _WIDE * matters
    return BacktestVerdict("too few faults" if is_open else "no better", baseline, lead)


def rarer_class_name(data: Dataset) -> str:
    """Name what a table has too few of."""
    return "faults" if data.faulty.mean() <= 0.5 else f"clean {data.unit}"
