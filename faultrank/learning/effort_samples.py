"""Rebuilds the plan or the ranking of an earlier date, to score it by the faults found for each line read."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from msgspec.structs import replace

from extractor.discovery.project_names import project_names
from extractor.levels import Level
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
from predictor.tables.table import measured_table

_FIX_METRICS = ("FixShare", "RecentFixes")  # a row's own earlier fixes: of a method, and of a file or a class
_TIE_BREAK = 1e-9


def effort_sample_at(sampler: Sampler, window: Window, scores: Floats) -> EffortSample:
    """Returns the rows at the window's start, with their sizes, their later faults and the orders to read them in.

    `scores` are the scores of those rows, from a model that saw nothing later.
    """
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
    """Returns the orders that need no model. The plan divides risk by lines, so some baselines do that too."""
    sizes = rows["SLOC"].fillna(0)
    lines, file_lines = sizes.to_numpy(dtype=float), sizes.groupby(rows["file"]).transform("sum").to_numpy(dtype=float)
    commit_density = file_commits / np.maximum(file_lines, 1)
    orders = {HOTSPOTS: file_commits * file_lines, LARGEST: lines, SMALLEST: -lines, COMMIT_DENSITY: commit_density}
    if fixes := next((name for name in _FIX_METRICS if name in rows), None):
        # Most rows were never fixed, and those are ordered by their file's commits.
        orders[FIX_DENSITY] = risk_per_line(rows[fixes].fillna(0), lines, level) + _TIE_BREAK * commit_density
    return orders


def backtest_of_prior(sampler: Sampler) -> SingleDateBacktest | None:
    """Tests the bundled model on the one earlier revision that the sampler has measured, or returns None if none.

    The fitted model is not tested, because it learned from that same revision. Nothing new is measured.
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
        sampler.level, effort_sample_at(sampler, window, scores), scores, _trained_on(model, sampler.snapshot)
    )


def _trained_on(model: Model, snapshot: Snapshot) -> str:
    """Returns the name of this project if the model was trained on it, or else "".

    A model file has only the names of its projects, each followed by a year or a count of revisions.
    """
    names = {name.casefold() for name in project_names(snapshot.tree.path)}
    projects = (re.split(r",| |-\d{4}", each.name)[0] for each in model.training)
    return next((each for each in projects if each.casefold() in names), "")
