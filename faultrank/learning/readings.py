"""The plan or the ranking as it would have been made at an earlier date, beside the faults that followed."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from msgspec.structs import replace

from extractor.discovery.project_names import project_names
from extractor.snapshot import Snapshot
from faultrank.learning.samples import Sampler
from faultrank.learning.windows import Window
from predictor.evaluation.hindsight import Hindsight
from predictor.evaluation.reading import HOTSPOTS, LARGEST, PLAN, Reading
from predictor.models.model import Model, load_model
from predictor.models.scoring import score
from predictor.ranking.density import worth
from predictor.tables.cells import Floats
from predictor.tables.table import measured_table


def reading_at(sampler: Sampler, window: Window, scores: Floats) -> Reading:
    """`scores` are those of the sampler's rows at the window's start, from a model that saw nothing later."""
    rows, history = sampler.sample(window), sampler.snapshot.required_history.at(window.start)
    lines = rows["SLOC"].fillna(0)
    numbers = pd.Series([history.files.get(path, -1) for path in rows["file"]], rows.index)
    commits = Counter(change.file for commit in history.counted for change in commit.changes)
    hotspots = numbers.map(commits) * lines.groupby(rows["file"]).transform("sum")
    by_density = worth(scores, lines, sampler.level)
    orders = {PLAN: by_density, HOTSPOTS: hotspots.to_numpy(dtype=float), LARGEST: lines.to_numpy()}
    faults = sampler.shares(window) if sampler.level == "method" else rows["faults"].to_numpy(dtype=float)
    files = numbers.astype(str).tolist()
    return Reading(window.start.date, window.end.date, files, lines.to_numpy(), faults, orders)


def hindsight_of(sampler: Sampler) -> Hindsight | None:
    """The bundled model on the sample that it was then adapted to, which is no test of the adapted one.

    It measures nothing: with no sample, there is no evidence.
    """
    if not sampler.sampled:
        return None
    (window,) = sampler.sampled
    model = replace(load_model(sampler.log.target.model_for(sampler.level, has_history=True)), level=sampler.level)
    rows = sampler.sample(window)
    if rows.empty:
        return None
    scores = np.asarray(score(model, measured_table(rows, "the earlier tree")).scores, dtype=np.float64)
    return Hindsight(sampler.level, reading_at(sampler, window, scores), scores, _trained_on(model, sampler.snapshot))


def _trained_on(model: Model, snapshot: Snapshot) -> str:
    """A model's file names its projects, each with a year or a count of revisions, and says no more of them."""
    names = {name.casefold() for name in project_names(snapshot.tree.path)}
    projects = (re.split(r",| |-\d{4}", each.name)[0] for each in model.training)
    return next((each for each in projects if each.casefold() in names), "")
