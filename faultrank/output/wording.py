"""Writes the sentences that all outputs of a ranking share: the summary, and what the model and its scores mean."""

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
    """Returns the plain name of each metric, by column name. A user's table may spell a column in another case."""
    labels = {name: metric.label for name, metric in CATALOGUE.items()}
    if ranking.tree:
        return labels
    return labels | {
        column: label for name, label in labels.items() if (column := ranking.choice.measured.column(name))
    }


def describe_constructs(constructs: Constructs | None) -> tuple[str, str]:
    """Returns two phrases: the constructs, such as "2 locks, 1 wait", and how to check them. Either may be ""."""
    if not constructs:
        return "", ""
    counted = (names[0] if len(names) == 1 else f"{count:,} {names[count != 1]}" for count, names in constructs.counts)
    return ", ".join(counted), ", then ".join(constructs.checks)


def describe_model(model: Model, meaning: str = "") -> str:
    """Returns sentences that say which model this is and what its scores mean. `meaning` replaces the last."""
    usual = (
        "A score is the probability of a fault in the project that the model was trained on. Files and modules add "
        "up the scores of their rows."
        if model.probability
        else "Scores order the rows; they are not probabilities."
    )
    return f"{model.description or model.algorithm}. {meaning or usual}"


def predicted_faults(model: Model) -> str:
    """Returns what a model that was fitted to this repository predicts, such as "fixes within 12 months"."""
    return f"{model.training[-1].label} within {SCORE_MONTHS} months"


def score_meaning(ranking: Ranking, level: Level | None) -> str:
    """Returns what a score at this level means, or "" if the model was not fitted to this repository."""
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
    """Returns the caption for a column of scores.

    Unless `per_line` is False, a ranking by density adds "per line of code".
    """
    model = ranking.model
    summed = (
        "" if level == ranking.choice.measured.level else f", summed over its {PLURAL[ranking.choice.measured.level]}"
    )
    own = (
        f"the probability of a fault in the project that the model was trained on{summed}"
        if model.probability
        else f"relative risk, which only orders the rows{summed}"
    )
    basis = ", per line of code" if per_line and ranking.order == "density" else ""
    return f"Score: {score_meaning(ranking, level) or own}{basis}."


def describe_chosen_model(ranking: Ranking) -> str:
    """Returns sentences that say which model made this ranking and what its scores mean."""
    meaning = score_meaning(ranking, ranking.model.level)
    return describe_model(
        ranking.model, meaning and f"A {ranking.model.level}'s score is {meaning}, if the past rate continues."
    )


def model_line(ranking: Ranking) -> str:
    """Returns the line of the summary that starts with "Model:"."""
    return f"Model: {describe_chosen_model(ranking)}"


def outdated_model_notes(ranking: Ranking) -> list[str]:
    """Returns a sentence for each reason to train the model again."""
    notes = []
    if ranking.model.definitions_version not in (None, DEFINITIONS_VERSION):
        notes.append("Some metrics have changed their definitions since the model was trained: train it again.")
    if ranking.model.scaling != "raw" and not ranking.model.bounded:
        notes.append("The model is from an earlier release, and puts no limit on extreme values: train it again.")
    return notes


def summary(ranking: Ranking, with_model: bool = True) -> list[str]:
    """Returns the sentences that say what was measured, which faults and model were used, and how far to trust them.

    Without `with_model`, the sentences on the model and on trust are left out.
    """
    notes, model = ranking.notes, [model_line(ranking)] if with_model else []
    spans = []
    if ranking.tree and (now := ranking.tree.reasons_count_from) is not None:
        spans.append(f"Times in the reasons count back from {day_of(now)}, the last change to the code.")
    trust = [f"Trust: {describe_trust(ranking).sentence}"] if with_model and ranking.tree else []
    return [*notes.measuring, *notes.labels, *spans, *model, *outdated_model_notes(ranking), *notes.scores, *trust]
