"""Repeats the default ranking at earlier dates, and pairs each ranking with the faults that followed it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from extractor.errors import SourceError
from extractor.levels import Level
from extractor.snapshot import Snapshot
from faultrank.errors import InputError
from faultrank.labels.components import ModuleReports
from faultrank.labels.log import FaultLog
from faultrank.learning.default_model import fit_to_history, prior_model
from faultrank.learning.effort_samples import effort_sample_at
from faultrank.learning.samples import Sampler
from faultrank.learning.windows import FEWEST_FAULTY, Window, Windows
from faultrank.levels import TRAITS
from predictor.evaluation.backtest import ALL_FAULTS, BASELINE_METRICS, OURS, Period, with_baseline_scores
from predictor.evaluation.effort_aware import EffortSample
from predictor.models.model import Model, load_model
from predictor.models.scoring import score
from predictor.tables.cells import Floats
from predictor.tables.table import PLURAL, measured_table
from predictor.targets import ANY, Target


class Periods(NamedTuple):
    """The rankings of a backtest and the faults that followed each, the latest first."""

    level: Level
    rows: list[Period]  # at the level that is tested
    modules: list[Period]
    readings: list[EffortSample]  # the reading plan at the same dates
    stopped_because: str  # why there are no earlier dates, if an error is the cause
    notes: list[str]


class _Result(NamedTuple):
    """The rankings made at one earlier date."""

    tested: Period  # at the level that is tested
    modules: Period


def earlier_rankings(snapshot: Snapshot, log: FaultLog, level: Level, dates: int) -> Periods:
    """Makes the default ranking at up to `dates` earlier dates, and pairs each with the faults that followed it.

    Faults known only by module force the level "module". Raises InputError if no date can be tested.
    """
    test = _ModuleTest(snapshot, log) if log.finest_level == "module" else _CommitTest(snapshot, log, level)
    found = Periods(test.level, [], [], [], "", test.notes)
    for window in test.windows():
        try:
            rows = test.sampler.sample(window)
        except SourceError as error:
            found = found._replace(stopped_because=f"the tree of {window.start.date} cannot be measured: {error}")
            break
        tested, modules = test.result(window, rows)
        if 0 < (tested.faults > 0).sum() < len(tested.faults):
            found.rows.append(tested)
            found.modules.append(modules)
            found.readings.extend(test.plans(window))
        if len(found.rows) == dates:
            break
    if not found.rows:
        raise InputError(found.stopped_because or _too_little_history(snapshot, log, test.level, test.counted))
    return found


class _CommitTest:
    """Tests the ranking against faults that have fix commits. These can label any level, and the plan."""

    def __init__(self, snapshot: Snapshot, log: FaultLog, level: Level) -> None:
        self.level = level
        self.notes: list[str] = []
        self.counted = f"files with {log.noun}"
        self.sampler = _sampler(snapshot, log, TRAITS[level].scored_at, BASELINE_METRICS)
        self._all_faults = replace(self.sampler, log=replace(log, target=ANY))
        self._methods = self.sampler if level == "method" else _sampler(snapshot, log, "method", ["SLOC"])
        if level != "method":
            self.sampler.companion = self._methods

    def windows(self) -> Windows:
        """Returns the periods to test on, each long enough to hold several faulty files."""
        return self.sampler.windows

    def result(self, window: Window, rows: pd.DataFrame) -> _Result:
        """Ranks the rows of the window's start, and counts the fix commits that followed."""
        period = _period(self.sampler, self._all_faults, window, rows, float(self.sampler.shares(window).sum()))
        modules = period.grouped(rows["module"], self.sampler.faults_by_module(window))
        return _Result(modules if self.level == "module" else period, modules)

    def plans(self, window: Window) -> list[EffortSample]:
        """Returns the reading plan of the window's start, with the faults that followed."""
        _, scores = _scores(self._methods, window, self._methods.sample(window))
        return [effort_sample_at(self._methods, window, scores)]


class _ModuleTest:
    """Tests the ranking against faults that are located only in modules."""

    def __init__(self, snapshot: Snapshot, log: FaultLog) -> None:
        self.level: Level = "module"
        self.notes = [
            "The bug reports are matched to code only by their tracker component, so the backtest ranks modules."
        ]
        self.counted = "reports"
        self.sampler = _sampler(snapshot, log, "file", BASELINE_METRICS)
        self._all_faults = replace(self.sampler, log=replace(log, target=ANY))

    def windows(self) -> Windows:
        """Returns the periods to test on, each long enough to hold several reports."""
        snapshot, log = self.sampler.snapshot, self.sampler.log
        reports = self._reports(snapshot.modules, log.target)
        return Windows(
            snapshot.required_history,
            log.module_times("backtest"),
            lambda window: reports.counts(window.start.date, window.end.date).total(),
        )

    def result(self, window: Window, rows: pd.DataFrame) -> _Result:
        """Ranks the modules, using the earlier reports as `rank` does, and counts the reports that followed."""
        period = _period(self.sampler, self._all_faults, window, rows, None)
        modules, scores = rows["module"], dict(period.scores)
        reports = self._reports(set(modules), self.sampler.log.target)
        for name in scores.keys() & {OURS, ALL_FAULTS}:
            known = reports if name == OURS else self._reports(set(modules), ANY)
            weighted = known.reweighted(pd.Series(scores[name], index=modules.index), modules, period.start)
            scores[name] = np.asarray(weighted, dtype=np.float64)
        result = replace(period, scores=scores).grouped(modules, reports.counts(period.start, period.end))
        earlier = reports.counts(until=period.start)
        baseline = np.array([earlier[name] for name in result.names], dtype=float)
        result = replace(result, scores={**result.scores, "earlier reports": baseline})
        return _Result(result, result)

    def plans(self, window: Window) -> list[EffortSample]:
        """Returns no plan, because faults of whole modules cannot test a plan of methods."""
        return []

    def _reports(self, modules: Collection[str], target: Target) -> ModuleReports:
        reports = self.sampler.log.module_faults(modules, target)
        assert reports
        return reports


def _sampler(snapshot: Snapshot, log: FaultLog, level: Level, baselines: Sequence[str]) -> Sampler:
    models = {target.model_for(level, has_history) for target in (ANY, log.target) for has_history in (True, False)}
    features = (name for model in sorted(models) for name in load_model(model).feature_names)
    return Sampler(snapshot, log, level, [*baselines, *features])


def _too_little_history(snapshot: Snapshot, log: FaultLog, level: Level, counted: str) -> str:
    cause = (
        f"too little history for a backtest, which needs two months of commits, and at least {FEWEST_FAULTY} "
        f"{counted} in a span that leaves some {PLURAL[level]} "
        "clean; `faultrank faults` lists the fixes found."
    )
    return " ".join([cause, *snapshot.required_history.notes, *log.warnings])


def _scores(sampler: Sampler, window: Window, rows: pd.DataFrame) -> tuple[Model, Floats]:
    history, paths = sampler.snapshot.required_history.at(window.start), list(rows["file"].unique())
    prior = prior_model(history, paths, sampler.level, sampler.log.target)
    model = fit_to_history(prior, sampler, window.start, paths)
    return model, np.asarray(score(model, measured_table(rows, "the earlier tree")).scores, dtype=np.float64)


def _period(
    sampler: Sampler, all_faults: Sampler, window: Window, rows: pd.DataFrame, distinct_faults: float | None
) -> Period:
    model, scores = _scores(sampler, window, rows)
    others = {} if sampler.log.target is ANY else {ALL_FAULTS: _scores(all_faults, window, rows)[1]}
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
        scores=with_baseline_scores(scores, rows, sampler.level) | others,
        distinct_faults=distinct_faults,
    )
