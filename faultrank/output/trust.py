"""How far to believe a ranking, from this repository's own past."""

from typing import NamedTuple

from faultrank.ranking.ranking import Ranking
from predictor.evaluation.effort_aware import HOTSPOTS, LARGEST, PLAN
from predictor.evaluation.single_backtest import SingleDateBacktest
from predictor.tables.table import PLURAL


class Verdict(NamedTuple):
    headline: str
    figures: str  # or why there are none
    caveat: str = ""

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.figures}. {self.caveat}".rstrip()


def describe_trust(ranking: Ranking) -> Verdict:
    past, is_plan = ranking.choice.hindsight, ranking.is_plan
    subject = "plan" if is_plan else "ranking"
    if past is None:
        return Verdict(f"The {subject} is untested here", _why_untested(ranking))
    test, plural, start = past.test(ranking.order), PLURAL[past.level], past.reading.start
    if not (judgement := test.judgement):
        return Verdict(f"Too few faults to tell how the {subject} does here", test.shortage(ranking.target.faults))
    later = f"the {test.faults:,} {ranking.target.faults} fixed by {past.reading.end}"
    per_line = f"first 20% of the lines held {test.share(PLAN):.0%} of {later} ({test.baseline_shares})"
    if is_plan:
        return Verdict(test.headline, f"made on {start} from what was known then, its {per_line}", _caveat(past))
    fixed = past.fixed_among_first(ranking.order)
    rivals = dict.fromkeys([HOTSPOTS, LARGEST, max(test.baselines, key=fixed.__getitem__)])
    figures = (
        f"ranked on {start} from what was known then, the {per_line}, and {fixed[PLAN]} of the first {past.first} "
        f"{plural} were fixed ({', '.join(f'{name} {fixed[name]}' for name in rivals)})"
    )
    advice = "" if judgement.result == "better" else "`faultrank plan` picks the methods worth their lines. "
    return Verdict(f"{judgement.headline(subject)}, per line read", figures, (advice + _caveat(past)).rstrip())


def _caveat(past: SingleDateBacktest) -> str:
    if not past.trained_on:
        return ""
    return f"The bundled model was trained partly on {past.trained_on}, so these figures may flatter it."


def _why_untested(ranking: Ranking) -> str:
    if ranking.tree is None:
        return "a table has no history; with known faults, `faultrank compare` says whether any model beats size"
    if ranking.tree.head is None:
        return "there is no history to test it on"
    if ranking.choice.is_default:
        return f"the history has too few changes or recent {ranking.target.fixes} to test it on"
    return "only the default model is tested on the repository's past"
