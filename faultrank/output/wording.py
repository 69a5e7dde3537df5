"""What a ranking's model and scores mean, and other words that its outputs share."""

from collections.abc import Mapping

from extractor.history.commits import day_of
from extractor.levels import Level
from extractor.metrics import CATALOGUE, DEFINITIONS_VERSION
from faultrank.output.trust import describe_trust
from faultrank.ranking.ranking import Ranking
from predictor.models.adapting import SCORE_MONTHS
from predictor.models.model import Model
from predictor.ranking.explanations import Constructs
from predictor.tables.table import PLURAL

Labels = Mapping[str, str]


def metric_labels(ranking: Ranking) -> Labels:
    """Plain words for the metrics, in whatever case a user's table spells them."""
    labels = {name: metric.label for name, metric in CATALOGUE.items()}
    if ranking.tree:
        return labels
    return labels | {
        column: label for name, label in labels.items() if (column := ranking.choice.measured.column(name))
    }


def describe_constructs(constructs: Constructs) -> tuple[str, str]:
    """The constructs, and the checking."""
    counted = (names[0] if len(names) == 1 else f"{count:,} {names[count != 1]}" for count, names in constructs.counts)
    return ", ".join(counted), ", then ".join(constructs.checks)


def describe_model(model: Model, meaning: str = "") -> str:
    """Which model was chosen and why, and what its scores mean."""
    usual = (
        "On that project its scores are probabilities of a fault, and higher levels add them up."
        if model.probability
        else "Scores order the rows; they are not probabilities."
    )
    return f"{model.description or model.algorithm}. {meaning or usual}"


def predicted_faults(model: Model) -> str:
    """What the scores of an adapted model predict, such as "fixes within 12 months"."""
    return f"{model.training[-1].label} within {SCORE_MONTHS} months"


def score_meaning(ranking: Ranking, level: Level | None) -> str:
    """What a score of that level is, where the model was adapted to this repository; else ""."""
    model = ranking.model
    if not ranking.choice.is_adapted or not (model.probability or model.expected_within):
        return ""
    label = predicted_faults(model)
    if model.expected_within:
        return f"the expected number of {label}"
    return (
        f"the probability of {label}"
        if level == model.level
        else f"how many of its {PLURAL[model.level]} are expected to have {label}"
    )


def describe_scores(ranking: Ranking, level: Level | None, per_line: bool = True) -> str:
    """A caption for a column of scores. Without `per_line`, they are the whole row's in any order."""
    model = ranking.model
    summed = (
        "" if level == ranking.choice.measured.level else f", summed over its {PLURAL[ranking.choice.measured.level]}"
    )
    own = (
        f"the probability of a fault where the model was fitted{summed}"
        if model.probability
        else f"relative risk, to order the rows by{summed}"
    )
    basis = ", per line to read" if per_line and ranking.order == "density" else ""
    return f"Score: {score_meaning(ranking, level) or own}{basis}."


def describe_chosen_model(ranking: Ranking) -> str:
    meaning = score_meaning(ranking, ranking.model.level)
    return describe_model(
        ranking.model, meaning and f"A {ranking.model.level}'s score is {meaning}, if they come as often."
    )


def model_line(ranking: Ranking) -> str:
    return f"Model: {describe_chosen_model(ranking)}"


def summary(ranking: Ranking, with_model: bool = True) -> list[str]:
    notes, model = ranking.notes, [model_line(ranking)] if with_model else []
    if ranking.model.definitions_version not in (None, DEFINITIONS_VERSION):
        model.append("The model was fitted when some metrics had other definitions: measure and train again.")
    if ranking.model.scaling != "raw" and not ranking.model.bounded:
        model.append("The model is from an earlier release, and puts no limit on extreme values: train it again.")
    spans = []
    if ranking.tree and (now := ranking.tree.reasons_count_from) is not None:
        spans.append(f"Times in the reasons count back from {day_of(now)}, the last change to the code.")
    trust = [f"Trust: {describe_trust(ranking).sentence}"] if with_model and ranking.tree else []
    return [*notes.measuring, *notes.labels, *spans, *model, *notes.scores, *trust]
