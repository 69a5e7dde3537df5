"""The rule that turns a backtest's lead over its baselines into a verdict."""

from dataclasses import dataclass
from typing import Literal

from predictor.evaluation.intervals import Interval
from predictor.tables.datasets import Dataset

CHANCE = "chance"
FEWEST_FAULTS = 10  # with fewer, the bootstrap gives intervals that are too narrow

Result = Literal["better", "worse", "no better", "too few faults"]

_WIDE_INTERVAL = 2.5  # an interval is inconclusive if it is this many times as wide as the smallest useful lead


@dataclass(frozen=True)
class BacktestVerdict:
    """The conclusion of a backtest: whether faultrank did better or worse than the best baseline, and by how much."""

    result: Result
    baseline: str  # the best baseline, which may be CHANCE
    lead: Interval  # faultrank's result minus that baseline's

    @property
    def outcome(self) -> str:
        """The verdict in a few words: "beat X", "worse than X" or "no better than X", or "too few faults".

        X is the best baseline, such as "size".
        """
        return {
            "better": f"beat {self.baseline}",
            "worse": f"worse than {self.baseline}",
            "no better": f"no better than {self.baseline}",
            "too few faults": "too few faults",
        }[self.result]

    def headline(self, subject: str) -> str:
        """Returns the verdict as a sentence about `subject`, which is "plan" or "ranking"."""
        rival = CHANCE if self.baseline == CHANCE else f"the best baseline ({self.baseline})"
        return {
            "better": f"The {subject} beat {rival} here",
            "worse": f"The {subject} did worse than {rival} here",
            "no better": f"The {subject} was not shown to beat {rival} here",
            "too few faults": f"Too few faults to tell whether the {subject} beats {rival} here",
        }[self.result]


def judge_against_baselines(leads: dict[str, Interval], useful_lead: float, has_enough: bool = True) -> BacktestVerdict:
    """Returns a verdict from the 95% interval of the lead over the best baseline.

    `leads` has an interval for each baseline and for CHANCE. `useful_lead` is the smallest lead of practical use. An
    interval that contains zero means "no better" only if it is narrow or rules out such a lead. Otherwise the verdict
    is "too few faults", as it always is without `has_enough`.
    """
    baseline = min(leads, key=lambda name: round(leads[name].value, 9))
    if leads[baseline].low > 0 >= leads[CHANCE].low:
        baseline = CHANCE
    lead = leads[baseline]
    if not has_enough:
        return BacktestVerdict("too few faults", baseline, lead)
    if lead.low > 0 or lead.high < 0:
        return BacktestVerdict("better" if lead.low > 0 else "worse", baseline, lead)
    is_inconclusive = lead.high >= useful_lead and lead.high - lead.low > _WIDE_INTERVAL * useful_lead
    return BacktestVerdict("too few faults" if is_inconclusive else "no better", baseline, lead)


def rarer_class_name(data: Dataset) -> str:
    """Returns what the data has fewer of, for a message: "faults", or clean rows such as "clean files"."""
    return "faults" if data.faulty.mean() <= 0.5 else f"clean {data.unit}"
