"""How far to believe a ranking, from this repository's own past."""

from typing import NamedTuple

from faultrank.ranking.ranking import Ranking
from predictor.evaluation.hindsight import Hindsight
from predictor.evaluation.reading import HOTSPOTS, LARGEST, PLAN, PlanTest
from predictor.tables.table import PLURAL


class Verdict(NamedTuple):
    headline: str
    figures: str  # or why there are none
    caveat: str = ""

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.figures}. {self.caveat}".rstrip()


def trust_in(ranking: Ranking) -> Verdict:
    past, is_plan = ranking.choice.hindsight, ranking.is_plan
    untested = f"The {'plan' if is_plan else 'ranking'} is untested here"
    if past is None:
        return Verdict(untested, _why_untested(ranking))
    test, plural, start = past.test(ranking.order), PLURAL[past.level], past.reading.start
    if test.outcome == "too few faults":
        return Verdict(untested, f"too few {ranking.target.faults} were fixed in its {plural} after {start}")
    count = f"{test.faults:,} " if past.level == "method" else ""  # elsewhere one fault counts in several rows
    later = f"the {count}{ranking.target.faults} fixed by {past.reading.end}"
    per_line = (
        f"first 20% of the lines held {test.share(PLAN):.0%} of {later} "
        f"(hotspots {test.share(HOTSPOTS):.0%}, size {test.share(LARGEST):.0%}, chance 20%)"
    )
    if is_plan:
        return Verdict(test.headline, f"made on {start} from what was known then, its {per_line}", _caveat(past))
    fixed = past.fixed_among_first(ranking.order)
    figures = (
        f"ranked on {start} from what was known then, the {per_line}, and {fixed[PLAN]} of the first {past.first} "
        f"{plural} were fixed (hotspots {fixed[HOTSPOTS]}, size {fixed[LARGEST]})"
    )
    advice = "" if test.outcome == "beat hotspots" else "`faultrank plan` picks the methods worth their lines. "
    return Verdict(_headline(test, plural), figures, (advice + _caveat(past)).rstrip())


def _headline(test: PlanTest, plural: str) -> str:
    if test.outcome == "beat hotspots":
        return "The ranking beat hotspots here, line for line"
    rival = test.outcome.removeprefix("no better than ")
    return f"Read whole, the first {plural} did no better per line than {rival} here, within the noise"


def _caveat(past: Hindsight) -> str:
    if not past.trained_on:
        return ""
    return f"The bundled model was trained partly on {past.trained_on}, so these figures may flatter it."


def _why_untested(ranking: Ranking) -> str:
    if ranking.snapshot is None:
        return "a table has no history; with known faults, `faultrank compare` says whether any model beats size"
    if ranking.snapshot.history is None:
        return "there is no history to test it on"
    if ranking.choice.is_default:
        return f"the history has too few changes or recent {ranking.target.fixes} to test it on"
    return "only the default model is tested on the repository's past"
