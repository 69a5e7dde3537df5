"""How far to trust the default ranking: make it at earlier dates, and score it against the fixes that followed."""

from collections.abc import Iterator
from itertools import islice
from typing import Unpack, get_args

import numpy as np
import pandas as pd

from extractor.errors import SourceError
from extractor.history.log import read_history
from faultrank.errors import InputError, input_errors
from faultrank.jobs.default_model import WITH_HISTORY, WITHOUT_HISTORY, default_model
from faultrank.jobs.records import Record, Unit, places_of
from faultrank.jobs.reviewed import reviewed_record
from faultrank.jobs.samples import FEWEST_FAULTY, Sampler, Window
from faultrank.jobs.trees import AnyPath, TreeOptions, run_for, tree_at
from predictor.backtest import BASELINE_METRICS, Backtest, Period, beside_baselines, evaluate
from predictor.faults import read_faults
from predictor.models import load_model
from predictor.scoring import score
from predictor.tables import PLURAL, TableSource, measured_table

DATES = 4


@input_errors()
def backtesting(
    path: AnyPath,
    *,
    level: Unit = "file",
    faults: TableSource | None = None,
    dates: int = DATES,
    **options: Unpack[TreeOptions],
) -> Backtest:
    """What `backtest` returns, with each date's scores and the curves of faults found against effort."""
    if level not in get_args(Unit):
        raise InputError(f"{level!r} is not one of {', '.join(get_args(Unit))}")
    if dates < 1:
        raise InputError("a backtest needs at least one date")
    if faults is not None:
        read_faults(faults)
    with tree_at(path, options) as tree:
        history = read_history(tree.path, tree.commit, run_for(options))
        record, notes = Record.of_fixes(history), ["Faults are the commits whose messages speak of a fix."]
        if faults is not None:
            if not (reviewed := reviewed_record(faults, history, "any")):
                raise InputError("a backtest needs faults with commits of this history: see `faultrank faults`")
            record, notes = reviewed
        features = [name for model in (WITH_HISTORY, WITHOUT_HISTORY) for name in load_model(model).feature_names]
        sampler = Sampler(tree, options, record, level, [*BASELINE_METRICS, *features])
        periods = list(islice(_periods(sampler, notes), dates))
    if not periods:
        too_little = (
            f"too little history for a backtest, which needs two months of commits, and {record.noun} in at least "
            f"{FEWEST_FAULTY} files but not in all; `faultrank faults` lists the fixes found"
        )
        raise InputError(" ".join([f"{too_little}.", *history.notes]))
    return evaluate(str(path), PLURAL[level], periods[::-1], [*history.notes, *notes])


def backtest(
    path: AnyPath,
    *,
    level: Unit = "file",
    faults: TableSource | None = None,
    dates: int = DATES,
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """A row for each way of ranking and each of up to `dates` earlier dates. Those with the date "all" are the means.

    `faults` is a reviewed list from `faults`, to use in place of the fixes that commit messages show.
    """
    return backtesting(path, level=level, faults=faults, dates=dates, **options).frame()


def _periods(sampler: Sampler, notes: list[str]) -> Iterator[Period]:
    for window in sampler.windows():
        try:
            rows = sampler.sample(window)
        except SourceError as error:
            notes.append(f"The backtest stops at {window.start.date}: {error}.")
            return
        if 0 < (rows["faults"] > 0).sum() < len(rows):
            yield _period(sampler, window, rows)


def _period(sampler: Sampler, window: Window, rows: pd.DataFrame) -> Period:
    model = default_model(sampler, window.start, list(rows["file"].unique()))
    scores = np.asarray(score(model, measured_table(rows, "the earlier tree")).scores, dtype=np.float64)
    files = sampler.record.history.at(window.start).files
    return Period(
        start=window.start.date,
        end=window.end.date,
        commit=window.start.id,
        model="fitted here" if model.probability else "bundled",
        names=[f"{files.get(place.file, place.file)} {place.name}" for place in places_of(rows)],
        size=rows["SLOC"].fillna(0).to_numpy(),
        faults=rows["faults"].to_numpy(dtype=float),
        scores=beside_baselines(scores, rows),
    )
