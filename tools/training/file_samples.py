"""Measures projects at earlier dates and labels each file with the faults that followed: the file models' data."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractor.snapshot import Snapshot
from extractor.snapshot.opening import with_history
from faultrank.api.options import snapshot_of
from faultrank.labels.log import FaultLog
from faultrank.labels.sources import fault_log, open_exports
from faultrank.learning.samples import Sampler
from faultrank.learning.windows import Window
from predictor.tables.cells import Floats
from predictor.tables.table import Table, measured_table
from predictor.targets import MANDELBUG
from predictor.trackers.suggest import classify_fix
from tools import projects
from tools.projects import JIRA_EXPORTS, RELEASES, Release
from tools.training.features import FILE_MODELS, MANDELBUG_MODELS
from tools.workspace import Clone, Input, Workspace, write_table

# How many earlier dates each project is measured at. They are the dates that `backtest` would choose.
DATES = {
    projects.COMMONS_LANG: 4,
    projects.COMMONS_NET: 2,
    projects.JSOUP: 2,
    projects.SIGNAL_SERVER: 2,
    projects.ZOOKEEPER: 4,
    projects.LEVELDB: 2,
    projects.LIBZMQ: 2,
    projects.QT_DOCKING: 2,
    projects.YAML_CPP: 2,
}
MANDELBUG_DATES = {projects.ZOOKEEPER: 6, projects.ACTIVEMQ: 6, projects.LIBZMQ: 4, projects.SIGNAL_SERVER: 4}
FILE_INPUTS: list[Input] = [*DATES, *(each.clone for each in RELEASES), *(each.table for each in RELEASES)]
MANDELBUG_INPUTS: list[Input] = [*MANDELBUG_DATES, *JIRA_EXPORTS.values()]

_FILE_METRICS = list(dict.fromkeys(name for features in FILE_MODELS.values() for name in features))
_MANDELBUG_METRICS = MANDELBUG_MODELS[MANDELBUG.with_history]


@dataclass(frozen=True)
class FileSample:
    """The metrics of a project's files at one date, with the faults that were fixed in each file afterwards."""

    project: str
    is_release: bool  # whether the faults are a release's, from a tracker
    table: Table
    faults: Floats  # NaN for a file that a release's labels do not cover
    earlier: "FileSample | None"  # what `rank` would have learned from at that date

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """Returns which files have a label."""
        return np.asarray(~np.isnan(self.faults))

    @property
    def faulty(self) -> NDArray[np.bool_]:
        """Returns which of the labelled files had a fault."""
        return np.asarray(self.faults[self.labelled] > 0)


def file_samples(workspace: Workspace) -> list[FileSample]:
    """Returns the chosen projects' samples for all faults, measuring those that are not saved yet."""
    files = [_release_file(workspace, each) for each in RELEASES if workspace.includes(each.clone.project)]
    for clone, dates in DATES.items():
        if workspace.includes(clone.project):
            files += _dated_files(workspace, clone, dates, mandelbugs=False)
    return _read_all(files)


def mandelbug_samples(workspace: Workspace) -> list[FileSample]:
    """Returns the chosen projects' samples for Mandelbugs, measuring those that are not saved yet."""
    chosen = {clone: dates for clone, dates in MANDELBUG_DATES.items() if workspace.includes(clone.project)}
    return _read_all([file for each in chosen.items() for file in _dated_files(workspace, *each, mandelbugs=True)])


def without_project(samples: Sequence[FileSample], project: str) -> list[FileSample]:
    """Returns the samples of all other projects, to fit a model that this project can test."""
    if not (others := [sample for sample in samples if sample.project != project]):
        sys.exit(f"{project} is scored by a model fitted to other projects. Add one of them to --only.")
    return others


def _release_file(workspace: Workspace, release: Release) -> Path:
    file = workspace.work / "file-samples" / release.clone.project / f"release-{release.name}.csv"
    if not file.exists():
        faults = pd.read_csv(workspace.path(release.table), index_col="File")["RealBugCount"]
        with snapshot_of(workspace.path(release.clone), {"rev": release.clone.revision, "all": True}) as snapshot:
            snapshot = with_history(snapshot)
            sampler, head = (
                Sampler(snapshot, fault_log(snapshot), "file", _FILE_METRICS),
                snapshot.required_history.head,
            )
            _write_sample(sampler, Window(head, head, 0), file, faults)
    return file


def _dated_files(workspace: Workspace, clone: Clone, dates: int, mandelbugs: bool) -> list[Path]:
    folder = workspace.work / ("mandelbug-samples" if mandelbugs else "file-samples") / clone.project

    def measure() -> Iterator[str]:
        with snapshot_of(workspace.path(clone), {"rev": clone.revision}) as snapshot:
            snapshot = with_history(snapshot)
            log = _mandelbug_log(workspace, clone, snapshot) if mandelbugs else fault_log(snapshot)
            sampler = Sampler(snapshot, log, "file", _MANDELBUG_METRICS if mandelbugs else _FILE_METRICS)
            for window in islice(sampler.windows, dates):
                if not (file := folder / f"{window.start.date}.csv").exists():
                    _write_sample(sampler, window, file)
                yield file.name

    index = workspace.saved(f"{folder.parent.name}/{clone.project}/dates", lambda: pd.DataFrame({"file": measure()}))
    return [folder / name for name in index["file"]]


def _mandelbug_log(workspace: Workspace, clone: Clone, snapshot: Snapshot) -> FaultLog:
    """Returns the fixes with types from their text. Types from diffs look for the same constructs as the metrics."""
    if export := JIRA_EXPORTS.get(clone.project):
        return fault_log(snapshot, open_exports(workspace.path(export)), MANDELBUG)
    typed = [replace(fix, type=classify_fix(fix.commits[0].message).type) for fix in fault_log(snapshot).real_faults]
    return FaultLog(typed, MANDELBUG)


def _write_sample(sampler: Sampler, window: Window, file: Path, faults: "pd.Series[float] | None" = None) -> None:
    rows = sampler.sample(window)
    if earlier := sampler.windows.before(window.start):
        write_table(replace(sampler, is_rough=True).sample(earlier), file.with_suffix(".earlier.csv"))
    write_table(rows if faults is None else rows.assign(faults=rows["file"].map(faults)), file)
    print(f"Measured {file.parent.name} at {file.stem}", file=sys.stderr, flush=True)


def _read_all(files: Sequence[Path]) -> list[FileSample]:
    return [_read_sample(file) for file in sorted(files)]


def _read_sample(file: Path) -> FileSample:
    rows, earlier = pd.read_csv(file, low_memory=False), file.with_suffix(".earlier.csv")
    return FileSample(
        project=file.parent.name,
        is_release=file.stem.startswith("release-"),
        table=measured_table(rows.drop(columns="faults"), str(file)),
        faults=rows["faults"].to_numpy(dtype=float),
        earlier=_read_sample(earlier) if earlier.exists() else None,
    )
