"""The plan as it would have been made at an earlier date, beside the faults that followed."""

from collections import Counter

import pandas as pd

from faultrank.learning.samples import Sampler
from faultrank.learning.windows import Window
from predictor.evaluation.reading import HOTSPOTS, LARGEST, PLAN, Reading
from predictor.ranking.density import worth
from predictor.tables.cells import Floats


def reading_at(sampler: Sampler, window: Window, scores: Floats) -> Reading:
    """`scores` are those of the sampler's methods at the window's start, from a model that saw nothing later."""
    rows, history = sampler.sample(window), sampler.snapshot.required_history.at(window.start)
    lines = rows["SLOC"].fillna(0)
    numbers = pd.Series([history.files.get(path, -1) for path in rows["file"]], rows.index)
    commits = Counter(change.file for commit in history.counted for change in commit.changes)
    hotspots = numbers.map(commits) * lines.groupby(rows["file"]).transform("sum")
    orders = {PLAN: worth(scores, lines), HOTSPOTS: hotspots.to_numpy(dtype=float), LARGEST: lines.to_numpy()}
    files = numbers.astype(str).tolist()
    return Reading(window.start.date, window.end.date, files, lines.to_numpy(), sampler.shares(window), orders)
