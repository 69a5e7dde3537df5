"""The reasons for a score, and what a model's scores mean, in words."""

import math
import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from extractor.metrics import CATALOGUE, DEFINITIONS_VERSION
from extractor.names import simple_name
from faultrank.ranking.ranking import Ranking
from predictor.models.model import Model
from predictor.models.scoring import Contribution
from predictor.ranking.explanations import Constructs, Explanation, Members
from predictor.tables.columns import listed
from predictor.tables.table import PLURAL, Level

_NOTHING = "no metric stands out"
_EMPTY = "has no code"
_FLAG_VERBS = ("has ", "is ", "imports ")

Labels = Mapping[str, str]


def labels_of(ranking: Ranking) -> Labels:
    """Plain words for the metrics, in whatever case a user's table spells them."""
    labels = {name: metric.label for name, metric in CATALOGUE.items()}
    if ranking.snapshot:
        return labels
    return labels | {
        column: label for name, label in labels.items() if (column := ranking.choice.measured.column(name))
    }


def reasons(ranking: Ranking, level: Level | None) -> list[str]:
    """A line for each row of that level."""
    labels, where = labels_of(ranking), "" if level == "module" else " in its module"

    def line(why: Explanation) -> str:
        reported = [f"{why.reports:,} {ranking.target.report}{'s' * (why.reports > 1)} reported{where}"]
        return "; ".join([*(reported if why.reports else []), *phrases(why, labels)]) or _NOTHING

    return list(map(line, ranking.tables[level]["reasons"]))


def construct_words(constructs: Constructs) -> tuple[str, str]:
    """The constructs, and the checking."""
    counted = (names[0] if len(names) == 1 else f"{count:,} {names[count != 1]}" for count, names in constructs.counts)
    return ", ".join(counted), ", then ".join(constructs.checks)


def model_words(model: Model, is_adapted: bool = False) -> str:
    """Which model was chosen and why, and what its scores mean."""
    if not model.probability:
        meaning = "Scores order the rows; they are not probabilities."
    elif is_adapted:
        meaning = f"A {model.level}'s score is the probability of {model.training[-1].label}, if they come as often."
    else:
        meaning = "On that project its scores are probabilities of a fault, and higher levels add them up."
    return f"{model.description or model.algorithm}. {meaning}"


def model_line(ranking: Ranking) -> str:
    return f"Model: {model_words(ranking.model, ranking.choice.is_adapted)}"


def summary(ranking: Ranking, with_model: bool = True) -> list[str]:
    notes, model = ranking.notes, [model_line(ranking)] if with_model else []
    if ranking.model.definitions_version not in (None, DEFINITIONS_VERSION):
        model.append("The model was fitted when some metrics had other definitions: measure and train again.")
    return [*notes.measuring, *notes.labels, *model, *notes.scores]


def phrases(why: Explanation, labels: Labels) -> list[str]:
    # Two papers may have their own names for one measure, as with NOC and CountClassDerived.
    measured = list(dict.fromkeys(_phrase(each, labels) for each in why.contributions))
    if why.is_empty:
        measured = [_EMPTY]
    elif why.parse_problem is not None:
        cause = f" ({why.parse_problem})" if why.parse_problem else ""
        measured.insert(0, f"could not be parsed{cause}, so its missing metrics are estimated")
    elif why.estimated and not why.constructs:
        measured = [*(measured or [_NOTHING]), f"estimated: {listed(why.estimated, most=2)}"]
    if not why.constructs:
        return _sum(why.members, labels) if why.members else measured
    # The leader's own reasons would repeat the constructs.
    leaders = _leaders(why.members) if why.members else ""
    found, checking = construct_words(why.constructs)
    return list(filter(None, [found, *measured, leaders, checking and f"check by {checking}"]))


def _sum(members: Members, labels: Labels) -> list[str]:
    if not members.count:
        return ["declares no class or function"]
    leaders, own = _leaders(members), phrases(members.leaders[0].explanation, labels)
    if members.level == "file" and members.count > 1:
        return [leaders]
    return [f"{leaders}: {'; '.join(own) or _NOTHING}"] if leaders else own


def _leaders(members: Members) -> str:
    if members.level != "file":
        many = f"{members.count:,} {PLURAL[members.level]}"
        return f"{many}, led by {simple_name(members.leaders[0].name)}" if members.count > 1 else ""
    if members.count == 1:
        return f"only {PurePosixPath(members.leaders[0].name).name}"
    shares = (f"{PurePosixPath(each.name).name} ({each.share:.0%})" for each in members.leaders)
    return f"{members.count:,} files, led by {', '.join(shares)}"


def _phrase(reason: Contribution, labels: Labels) -> str:
    value = f"{reason.value:,.0f}" if abs(reason.value) >= 10 else f"{reason.value:.2g}"
    standing = f"{'top' if reason.is_high else 'lowest'} {math.ceil(round(100 * reason.share, 6))}%"
    label = labels.get(reason.metric)
    if label is None:
        return f"{reason.metric} {value} ({standing})"
    if label.startswith(_FLAG_VERBS):
        return label if reason.value == 1 else f"{label}: {value} ({standing})"
    is_count = _is_plural(label) and value != "1" and "." not in value
    return f"{value} {label} ({standing})" if is_count else f"{label}: {value} ({standing})"


def _is_plural(label: str) -> bool:
    """As "lines of code" is, and "complexity in its methods" is not."""
    head = re.split(" (?:in|of|per) ", label)[0]
    return any(word.endswith("s") for word in head.split())
