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
from predictor.evaluation.effort_aware import (
    COMMIT_DENSITY,
    FIX_DENSITY,
    HOTSPOTS,
    LARGEST,
    PLAN,
    SMALLEST,
    EffortSample,
)
from predictor.evaluation.single_backtest import SingleDateBacktest
from predictor.models.model import Model, load_model
from predictor.models.scoring import score
from predictor.ranking.density import risk_per_line
from predictor.tables.cells import Floats
from predictor.tables.table import Level, measured_table

_FIX_METRICS = ("FixShare", "RecentFixes")  # a row's own earlier fixes: of a method, and of a file or a class
_TIE_BREAK = 1e-9


def reading_at(sampler: Sampler, window: Window, scores: Floats) -> EffortSample:
    """`scores` are those of the sampler's rows at the window's start, from a model that saw nothing later."""
    rows, history = sampler.sample(window), sampler.snapshot.required_history.at(window.start)
    lines = rows["SLOC"].fillna(0)
    numbers = pd.Series([history.files.get(path, -1) for path in rows["file"]], rows.index)
    commits = Counter(change.file for commit in history.counted for change in commit.changes)
    baselines = _baselines(rows, np.array(numbers.map(commits), dtype=np.float64), sampler.level)
    orders = {PLAN: risk_per_line(scores, lines, sampler.level), **baselines}
    faults = sampler.shares(window) if sampler.level == "method" else rows["faults"].to_numpy(dtype=float)
    files = numbers.astype(str).tolist()
    distinct = float(sampler.shares(window).sum())
    return EffortSample(window.start.date, window.end.date, files, lines.to_numpy(), faults, orders, distinct)


def _baselines(rows: pd.DataFrame, file_commits: Floats, level: Level) -> dict[str, Floats]:
    """Make the orders that need no model. The plan divides risk by lines, so some of these must do so too."""
    sizes = rows["SLOC"].fillna(0)
    lines, file_lines = sizes.to_numpy(dtype=float), sizes.groupby(rows["file"]).transform("sum").to_numpy(dtype=float)
    commit_density = file_commits / np.maximum(file_lines, 1)
    orders = {HOTSPOTS: file_commits * file_lines, LARGEST: lines, SMALLEST: -lines, COMMIT_DENSITY: commit_density}
    if fixes := next((name for name in _FIX_METRICS if name in rows), None):
        # Most rows were never fixed, and those go by their file's commits.
        orders[FIX_DENSITY] = risk_per_line(rows[fixes].fillna(0), lines, level) + _TIE_BREAK * commit_density
    return orders


def hindsight_of(sampler: Sampler) -> SingleDateBacktest | None:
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
    return SingleDateBacktest(
        sampler.level, reading_at(sampler, window, scores), scores, _trained_on(model, sampler.snapshot)
    )


def _trained_on(model: Model, snapshot: Snapshot) -> str:
    """A model's file names its projects, each with a year or a count of revisions, and says no more of them."""
    names = {name.casefold() for name in project_names(snapshot.tree.path)}
    projects = (re.split(r",| |-\d{4}", each.name)[0] for each in model.training)
    return next((each for each in projects if each.casefold() in names), "")
