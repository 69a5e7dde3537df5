"""How far to trust the default ranking: make it at earlier dates, and score it against the fixes that followed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, Unpack, get_args

import numpy as np
import pandas as pd

from extractor.errors import SourceError
from extractor.history.log import read_history
from faultrank.errors import InputError, input_errors
from faultrank.jobs.classify import Exports
from faultrank.jobs.default_model import BUNDLED, default_model
from faultrank.jobs.module_periods import ALL_FAULTS, by_commit, by_report, first_fifth_note, report_windows
from faultrank.jobs.records import Record, Unit, places_of
from faultrank.jobs.reviewed import reviewed_record
from faultrank.jobs.samples import FEWEST_FAULTY, Sampler, Window
from faultrank.jobs.trees import AnyPath, TreeOptions, run_for, tree_at
from faultrank.jobs.typed_record import export_for, typed_record
from predictor.evaluation.backtest import BASELINE_METRICS, Backtest, Period, beside_baselines, evaluate
from predictor.models.model import Model, load_model
from predictor.models.scoring import score
from predictor.ranking.ranking import RankLevel
from predictor.tables.cells import Floats
from predictor.tables.fault_lists import Target, read_faults
from predictor.tables.table import PLURAL, TableSource, measured_table
from predictor.trackers.report import Report

DATES = 4


class _Dated(NamedTuple):
    rows: Period  # at the level that is tested
    modules: Period


@input_errors()
def backtesting(
    path: AnyPath,
    *,
    level: RankLevel = "file",
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: Target = "any",
    dates: int = DATES,
    **options: Unpack[TreeOptions],
) -> Backtest:
    """What `backtest` returns, with each date's scores and the curves of faults found against effort."""
    for given, choices in ((level, get_args(RankLevel)), (target, get_args(Target))):
        if given not in choices:
            raise InputError(f"{given!r} is not one of {', '.join(choices)}")
    if dates < 1:
        raise InputError("a backtest needs at least one date")
    export = export_for(issues, faults)
    if faults is not None:
        read_faults(faults, target)
    with tree_at(path, options) as tree:
        history = read_history(tree.path, tree.commit, run_for(options))
        plain, modules = Record.of_fixes(history), {file.module for file in tree.files}
        until = history.head.date if options.get("rev") else None
        typed = typed_record(plain, export, target if faults is None else "any", modules, until)
        record, notes = typed.record or plain, typed.notes or ["Faults are the commits whose messages speak of a fix."]
        if faults is not None:
            if not (reviewed := reviewed_record(faults, history, target)):
                raise InputError("a backtest needs faults with commits of this history: see `faultrank faults`")
            record, notes = reviewed.record, reviewed.notes
        features = [name for model in {*BUNDLED["any"], *BUNDLED[target]} for name in load_model(model).feature_names]
        unit: Unit = "class" if level == "class" else "file"
        sampler = Sampler(tree, options, record, unit, [*BASELINE_METRICS, *features])
        windows = sampler.windows()
        if export and typed.reports:
            level, windows = "module", report_windows(sampler, export, typed.reports)
            notes.append("The reports are joined by component, so it is modules that are tested.")
        stops: list[str] = []
        dated = list(islice(_periods(sampler, windows, level, typed.reports, stops), dates))
    if stops and not dated:
        raise InputError(stops[0])
    notes += [f"The backtest stops early, as {stop}." for stop in stops]
    if not dated:
        too_little = (
            f"too little history for a backtest, which needs two months of commits, and at least {FEWEST_FAULTY} "
            f"{'reports' if typed.reports else f'files with {record.noun}'} in a span that leaves some {PLURAL[level]} "
            "clean; `faultrank faults` lists the fixes found"
        )
        raise InputError(" ".join([f"{too_little}.", *history.notes]))
    if target == "mandelbug" and level != "module" and len(dated[0].modules.names) > 1:
        notes.append(first_fifth_note([each.modules for each in dated]))
    return evaluate(str(path), PLURAL[level], [each.rows for each in reversed(dated)], [*history.notes, *notes])


def backtest(
    path: AnyPath,
    *,
    level: RankLevel = "file",
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: Target = "any",
    dates: int = DATES,
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """A row for each way of ranking and each of up to `dates` earlier dates. Those with the date "all" are the means.

    `faults` is a reviewed list from `faults`, to use in place of the fixes that commit messages show, and
    `issues` is a tracker's export. With `target="mandelbug"`, the ranking for all faults is one more to compare with.
    """
    return backtesting(path, level=level, faults=faults, issues=issues, target=target, dates=dates, **options).frame()


def _periods(
    sampler: Sampler, windows: Iterable[Window], level: RankLevel, reports: Sequence[Report], stops: list[str]
) -> Iterator[_Dated]:
    record = sampler.record
    of_any = Sampler(sampler.tree, sampler.options, replace(record, target="any"), sampler.unit, sampler.metrics)
    for window in windows:
        try:
            rows = sampler.sample(window)
        except SourceError as error:
            stops.append(f"the tree of {window.start.date} cannot be measured: {error}")
            return
        period = _period(sampler, window, rows)
        if record.target != "any":
            period = replace(period, scores={**period.scores, ALL_FAULTS: _ranked(of_any, window, rows)[1]})
        modules = (
            by_report(period, rows, reports, record.target) if reports else by_commit(period, rows, record, window)
        )
        tested = modules if level == "module" else period
        if 0 < (tested.faults > 0).sum() < len(tested.faults):
            yield _Dated(tested, modules)


def _ranked(sampler: Sampler, window: Window, rows: pd.DataFrame) -> tuple[Model, Floats]:
    model = default_model(sampler, window.start, list(rows["file"].unique()))
    return model, np.asarray(score(model, measured_table(rows, "the earlier tree")).scores, dtype=np.float64)


def _period(sampler: Sampler, window: Window, rows: pd.DataFrame) -> Period:
    model, scores = _ranked(sampler, window, rows)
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
