"""A backtest's periods for modules: files' scores added up, against faults joined by commit or by component."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from extractor.history.places import in_files
from faultrank.errors import InputError
from faultrank.jobs.components import Placed
from faultrank.jobs.records import Record
from faultrank.jobs.samples import Sampler, Window
from faultrank.jobs.typed_record import labelled_times
from predictor.evaluation.accuracy import top_fifth
from predictor.evaluation.backtest import OURS, SIZE, Period
from predictor.tables.cells import Floats
from predictor.tables.fault_lists import Target
from predictor.trackers.exports import Export
from predictor.trackers.report import Report

ALL_FAULTS = "all faults"  # the ranking for --target any, beside that for Mandelbugs
_BY_DENSITY = f"{OURS} by density"


def by_commit(period: Period, rows: pd.DataFrame, record: Record, window: Window) -> Period:
    """A fault counts once for each module that its fix changed."""
    module_of = dict(zip(rows["file"], rows["module"], strict=True))
    history = record.history.at(window.start)
    counts = Counter(
        module
        for fault in record.labels(window.start, window.end)
        for module in {module_of[touch.place.file] for touch in in_files(history, module_of, fault.commits)}
    )
    return _added_up(period, period.scores, rows["module"], counts)


def by_report(period: Period, rows: pd.DataFrame, reports: Sequence[Report], target: Target) -> Period:
    """The reports up to the period's start weigh the scores, as in `rank`, and those that followed are the faults."""
    modules, scores = rows["module"], dict(period.scores)
    placed = Placed.of(reports, set(modules), target)
    for name in scores.keys() & {OURS, ALL_FAULTS}:
        known = placed if name == OURS else Placed.of(reports, set(modules), "any")
        weighed = known.weighed(pd.Series(scores[name], index=modules.index), modules, period.start)
        scores[name] = np.asarray(weighed, dtype=np.float64)
    result = _added_up(period, scores, modules, placed.counts(period.start, period.end))
    earlier = placed.counts(until=period.start)
    baseline = np.array([earlier[name] for name in result.names], dtype=float)
    return replace(result, scores={**result.scores, "earlier reports": baseline})


def _added_up(period: Period, scores: Mapping[str, Floats], modules: "pd.Series[str]", faults: Counter[str]) -> Period:
    totals = pd.DataFrame(dict(scores)).groupby(modules.to_numpy()).sum()
    totals[_BY_DENSITY] = (totals[OURS] / totals[SIZE]).where(totals[SIZE] > 0, 0.0)
    return replace(
        period,
        names=list(totals.index),
        size=totals[SIZE].to_numpy(),
        faults=np.array([faults[name] for name in totals.index], dtype=float),
        scores={name: totals[name].to_numpy() for name in scores},
    )


def first_fifth_note(periods: Sequence[Period]) -> str:
    """Carrozza et al.'s headline measure, for periods of modules."""
    shares = {
        name: np.mean([top_fifth(each.faults, each.scores[name]) for each in periods])
        for name in (OURS, SIZE, ALL_FAULTS)
    }
    return (
        f"The first 20% of modules held {shares[OURS]:.0%} of the Mandelbugs, against {shares[SIZE]:.0%} by size and "
        f"{shares[ALL_FAULTS]:.0%} by the ranking for all faults. --level module gives the other measures."
    )


@dataclass
class _ReportWindows(Sampler):
    """Sizes its windows by the reports in them, where a Sampler goes by fixed files."""

    placed: Placed = field(kw_only=True)

    def _faulty_files(self, window: Window) -> int:
        return self.placed.counts(window.start.date, window.end.date).total()


def report_windows(sampler: Sampler, export: Export, reports: Sequence[Report]) -> Iterator[Window]:
    if not export.covers:
        why = export.date_problem or "export the column of their creation too"
        raise InputError(f"a backtest by component needs the dates of the reports in {export.source}: {why}")
    record = replace(sampler.record, covers=labelled_times(*export.covers))
    placed = Placed.of(reports, {file.module for file in sampler.tree.files}, record.target)
    return _ReportWindows(sampler.tree, sampler.options, record, sampler.unit, (), placed=placed).windows()
