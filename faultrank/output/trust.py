"""Says how far to trust a ranking, from a backtest on the repository's own history."""

from typing import NamedTuple

from faultrank.ranking.ranking import Ranking
from predictor.evaluation.effort_aware import HOTSPOTS, LARGEST, PLAN
from predictor.evaluation.verdicts import CHANCE, BacktestVerdict
from predictor.tables.table import PLURAL

_IN_A_BACKTEST = "In a backtest on this repository, "


class TrustStatement(NamedTuple):
    """The three parts of the summary's "Trust:" line."""

    headline: str  # the result, without numbers
    figures: str  # the numbers behind it, or why there are none
    caveat: str = ""

    @property
    def outcome(self) -> str:
        """The headline without its opening words "In a backtest on this repository", which a page says only once."""
        words = self.headline.removeprefix(_IN_A_BACKTEST)
        return words[0].upper() + words[1:]

    @property
    def sentence(self) -> str:
        """The whole statement on how far to trust the ranking: its three parts, joined into one text."""
        return f"{self.headline}: {self.figures}. {self.caveat}".rstrip()


def describe_trust(ranking: Ranking) -> TrustStatement:
    """Returns how well the bundled model did on this repository at an earlier date, or why that was not tested."""
    past, faults = ranking.choice.hindsight, ranking.target.faults
    subject = "plan" if ranking.is_plan else "ranking"
    if past is None:
        where = " on this repository" if ranking.tree and ranking.tree.head else ""
        return TrustStatement(f"The {subject} was not tested{where}", _why_untested(ranking))
    test, plural = past.test(ranking.order), PLURAL[past.level]
    if not (judgement := test.judgement):
        return TrustStatement(f"This repository has too few {faults} to test the {subject}", test.shortage(faults))
    reading = "following the plan" if ranking.is_plan else f"reading the top {plural}"
    figures = (
        f"in a {subject} made with what was known on {past.reading.start}, the first 20% of the lines held "
        f"{test.share(PLAN):.0%} of the {test.faults:,} {faults} fixed by {past.reading.end} ({test.baseline_shares})"
    )
    caveats = []
    if not ranking.is_plan:
        fixed = past.fixed_among_first(ranking.order)
        baselines = dict.fromkeys([HOTSPOTS, LARGEST, max(test.baselines, key=fixed.__getitem__)])
        counts = ", ".join(f"{name} {fixed[name]}" for name in baselines)
        figures += f", and {fixed[PLAN]} of the first {past.first} {plural} were fixed ({counts})"
        if judgement.result != "better":
            caveats.append("`faultrank plan` lists the methods with the most risk per line.")
    if past.trained_on:
        caveats.append(f"The bundled model was trained partly on {past.trained_on}, so these figures may be too good.")
    return TrustStatement(_headline(judgement, reading, faults), figures, " ".join(caveats))


def short_trust(ranking: Ranking) -> str:
    """Returns the result of `describe_trust` in fewer words, without the figures of the backtest."""
    trust, past = describe_trust(ranking), ranking.choice.hindsight
    if past is None:
        return trust.sentence
    return f"{trust.headline}." + (
        " The model was partly trained on this project, which favours it." if past.trained_on else ""
    )


def _headline(verdict: BacktestVerdict, reading: str, faults: str) -> str:
    other = "reading at random" if verdict.baseline == CHANCE else f"the best baseline ({verdict.baseline})"
    result = {
        "better": f"{reading} found more",
        "worse": f"{reading} found fewer",
        "no better": f"{reading} was not shown to find more",
        "too few faults": f"there was too little data to tell whether {reading} finds more",
    }[verdict.result]
    return f"{_IN_A_BACKTEST}{result} {faults} per line than {other}"


def _why_untested(ranking: Ranking) -> str:
    if ranking.tree is None:
        return "a table has no history; with known faults, `faultrank compare` says whether any model beats size"
    if ranking.tree.head is None:
        return "there is no git history to test the ranking on"
    if ranking.choice.is_default:
        return f"the history has too few changes or recent {ranking.target.fixes}"
    return "only the default model is tested on the repository's history"
