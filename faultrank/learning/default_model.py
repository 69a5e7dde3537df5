"""The default model for a tree: a bundled model, fitted to the repository if it has enough fixes."""

from typing import NamedTuple

from msgspec.structs import replace

from extractor.errors import SourceError
from extractor.history.commits import History, Revision
from extractor.levels import Level
from faultrank.learning.samples import Sampler
from predictor.models.adapting import (
    MIN_ROWS_PER_CLASS,
    adapt_logistic,
    adapt_poisson,
    can_adapt,
    rescale_to_score_months,
)
from predictor.models.model import Model, TrainingSet, load_model
from predictor.tables.table import PLURAL, measured_table
from predictor.targets import Target

_FEWEST_EDITED = 20  # files, or a tenth of a small tree; with fewer, history shows only which commit was last


class Prior(NamedTuple):
    """A model before it is fitted to a repository, with the reason if it is already known that it cannot be."""

    model: Model
    why_not_fitted: str = ""  # set if it is already known that this repository gives nothing to fit it to

    def unfitted(self, level: Level, why: str = "") -> Model:
        """Returns the model unchanged for rows of this level, with a description that says why it was not fitted.

        Its features are standardised over the rows being ranked, so a model of files can also rank classes.
        """
        description = f"{self.model.description}, since {why or self.why_not_fitted}"
        return replace(self.model, level=level, description=description)


def has_enough_history(history: History, paths: list[str]) -> bool:
    """Returns whether enough of these files have been edited for history metrics to be informative."""
    changes = (change for commit in history.counted for change in commit.changes)
    edited = {change.file for change in changes if change.old_blob not in ("", change.blob)}
    return len(edited & history.paths(paths).keys()) >= min(_FEWEST_EDITED, len(paths) / 10)


def prior_model(history: History | None, paths: list[str], level: Level, target: Target, no_history: str = "") -> Prior:
    """Returns the bundled model for these files, which uses history metrics only if there is enough history.

    `no_history` says why `history` is None.
    """
    if history and has_enough_history(history, paths):
        return Prior(load_model(target.model_for(level, has_history=True)))
    why = "the history shows too few changes to these files" if history else f"there is {no_history}"
    return Prior(load_model(target.model_for(level, has_history=False)), why)


def fit_to_history(prior: Prior, sampler: Sampler, at: Revision, paths: list[str]) -> Model:
    """Fits the prior model to the fixes made before a revision, or returns it unfitted if they are too few.

    The description of the model says which happened, and why.
    """
    level, noun = sampler.level, sampler.log.noun
    if prior.why_not_fitted:
        return prior.unfitted(level)
    if len(paths) < 2 * MIN_ROWS_PER_CLASS and level == "file":
        return prior.unfitted(level, "there are too few files to learn from")
    window = sampler.windows.before(at)
    if window is None:
        return prior.unfitted(level, f"this history is too short or has too few recent {noun} to learn from")
    try:
        rows = sampler.sample(window)
    except SourceError as error:
        return prior.unfitted(level, f"the tree of {window.start.date} cannot be measured ({error})")
    is_faulty = rows["faults"].to_numpy() > 0
    faulty = int(is_faulty.sum())
    tally = f"{faulty:,} of {len(rows):,} {PLURAL[level]} had {noun} from {window.start.date} to {window.end.date}"
    tally += f" (counting the {PLURAL[level]} of the first date)"
    if not can_adapt(is_faulty):
        return prior.unfitted(level, f"there is too little to learn from here: {tally}")
    sampler.snapshot.run.begin("Fitting")
    table = measured_table(rows, "the earlier tree")
    if level == "method":
        model = adapt_poisson(prior.model, table, sampler.shares(window))
    else:
        model = adapt_logistic(prior.model, table, is_faulty)
    return replace(
        rescale_to_score_months(model, window.months),
        level=level,
        description=f"fitted to this repository, where {tally}",
        training=[
            *model.training,
            TrainingSet(window.start.id, len(rows), faulty, noun),
        ],
    )
