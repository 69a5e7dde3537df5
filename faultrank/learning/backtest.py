"""Making the default ranking at earlier dates, each beside the faults that followed it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from extractor.entities import Level
from extractor.errors import SourceError
from extractor.snapshot import Snapshot
from faultrank.errors import InputError
from faultrank.labels.components import ModuleReports
from faultrank.labels.from_export import labelled_times
from faultrank.labels.log import FaultLog
from faultrank.learning.default_model import default_model
from faultrank.learning.readings import reading_at
from faultrank.learning.samples import Sampler
from faultrank.learning.windows import FEWEST_FAULTY, Window, Windows
from predictor.evaluation.backtest import ALL_FAULTS, BASELINE_METRICS, OURS, Period, beside_baselines
from predictor.evaluation.reading import Reading
from predictor.models.model import Model, load_model
from predictor.models.scoring import score
from predictor.tables.cells import Floats
from predictor.tables.table import PLURAL, measured_table
from predictor.targets import ANY


class Periods(NamedTuple):
    """The latest first."""

    level: Level
    rows: list[Period]  # at the level that is tested
    modules: list[Period]
    readings: list[Reading]  # of the plan, at the same dates
    stopped_because: str


def earlier_rankings(snapshot: Snapshot, log: FaultLog, level: Level, dates: int) -> Periods:
    """Reports that are joined by component can test only modules."""
    sampler = _sampler(snapshot, log, "file" if level == "module" or log.by_component else level, BASELINE_METRICS)
    methods = sampler if sampler.level == "method" else _sampler(snapshot, log, "method", ["SLOC"])
    found = Periods("module" if log.by_component else level, [], [], [], "")
    of_any = replace(sampler, log=replace(log, target=ANY))
    if methods is not sampler and not log.by_component:
        sampler.beside = methods
    for window in _report_windows(snapshot, log) if log.by_component else sampler.windows:
        try:
            rows = sampler.sample(window)
        except SourceError as error:
            found = found._replace(stopped_because=f"the tree of {window.start.date} cannot be measured: {error}")
            break
        period = _period(sampler, of_any, window, rows)
        modules = (
            _modules_by_report(period, rows, log)
            if log.by_component
            else _modules_by_commit(period, rows, sampler, window)
        )
        tested = modules if found.level == "module" else period
        if 0 < (tested.faults > 0).sum() < len(tested.faults):
            found.rows.append(tested)
            found.modules.append(modules)
            if not log.by_component:
                found.readings.append(reading_at(methods, window, _scores(methods, window, methods.sample(window))[1]))
        if len(found.rows) == dates:
            break
    if not found.rows:
        raise InputError(found.stopped_because or _too_little(snapshot, log, found.level))
    return found


def _sampler(snapshot: Snapshot, log: FaultLog, level: Level, baselines: Sequence[str]) -> Sampler:
    models = {target.model_for(level, has_history) for target in (ANY, log.target) for has_history in (True, False)}
    features = (name for model in sorted(models) for name in load_model(model).feature_names)
    return Sampler(snapshot, log, level, [*baselines, *features])


def _too_little(snapshot: Snapshot, log: FaultLog, level: Level) -> str:
    cause = (
        f"too little history for a backtest, which needs two months of commits, and at least {FEWEST_FAULTY} "
        f"{'reports' if log.by_component else f'files with {log.noun}'} in a span that leaves some {PLURAL[level]} "
        "clean; `faultrank faults` lists the fixes found."
    )
    return " ".join([cause, *snapshot.required_history.notes, *log.doubts])


def _report_windows(snapshot: Snapshot, log: FaultLog) -> Windows:
    """Sized by the reports in them."""
    export = log.export
    assert export
    if not export.covers:
        why = export.date_problem or "export the column of their creation too"
        raise InputError(f"a backtest by component needs the dates of the reports in {export.source}: {why}")
    reports = ModuleReports.of(log.by_component, snapshot.modules, log.target)
    return Windows(
        snapshot.required_history,
        labelled_times(*export.covers),
        lambda window: reports.counts(window.start.date, window.end.date).total(),
    )


def _scores(sampler: Sampler, window: Window, rows: pd.DataFrame) -> tuple[Model, Floats]:
    model = default_model(sampler, window.start, list(rows["file"].unique()))
    return model, np.asarray(score(model, measured_table(rows, "the earlier tree")).scores, dtype=np.float64)


def _period(sampler: Sampler, of_any: Sampler, window: Window, rows: pd.DataFrame) -> Period:
    model, scores = _scores(sampler, window, rows)
    others = {} if sampler.log.target is ANY else {ALL_FAULTS: _scores(of_any, window, rows)[1]}
    files = sampler.snapshot.required_history.at(window.start).files
    inner = rows.reindex(columns=["class", "method"]).astype(str).fillna("")
    names = inner["class"] + " " + inner["method"]
    return Period(
        start=window.start.date,
        end=window.end.date,
        commit=window.start.id,
        model="fitted here" if model.probability or model.expected_within else "bundled",
        names=[f"{files.get(file, file)} {name}" for file, name in zip(rows["file"], names, strict=True)],
        size=rows["SLOC"].fillna(0).to_numpy(),
        faults=sampler.shares(window) if sampler.level == "method" else rows["faults"].to_numpy(dtype=float),
        scores=beside_baselines(scores, rows, sampler.level) | others,
        distinct_faults=None if sampler.log.by_component else float(sampler.shares(window).sum()),
    )


def _modules_by_commit(period: Period, rows: pd.DataFrame, sampler: Sampler, window: Window) -> Period:
    return period.grouped(rows["module"], sampler.faults_by_module(window))


def _modules_by_report(period: Period, rows: pd.DataFrame, log: FaultLog) -> Period:
    """The reports up to the period's start weigh the scores, as in `rank`, and those that followed are the faults."""
    modules, scores = rows["module"], dict(period.scores)
    reports = ModuleReports.of(log.by_component, set(modules), log.target)
    for name in scores.keys() & {OURS, ALL_FAULTS}:
        known = reports if name == OURS else ModuleReports.of(log.by_component, set(modules), ANY)
        weighed = known.reweighted(pd.Series(scores[name], index=modules.index), modules, period.start)
        scores[name] = np.asarray(weighed, dtype=np.float64)
    result = replace(period, scores=scores).grouped(modules, reports.counts(period.start, period.end))
    earlier = reports.counts(until=period.start)
    baseline = np.array([earlier[name] for name in result.names], dtype=float)
    return replace(result, scores={**result.scores, "earlier reports": baseline})
