"""Reads --issues or --faults, and chooses where the faults come from. No other module makes that choice."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import TypeGuard

import pandas as pd

from extractor.snapshot import Snapshot
from faultrank.errors import InputError
from faultrank.labels.from_commits import from_commits
from faultrank.labels.from_export import from_export, labels_from_export
from faultrank.labels.from_list import from_list, rows_known_by
from faultrank.labels.log import FaultLog
from predictor.tables.fault_lists import FaultList, read_fault_list
from predictor.tables.table import TableSource
from predictor.targets import ANY, Target
from predictor.trackers.exports import Export, read_exports

Exports = TableSource | Sequence[TableSource]
FaultSource = Export | FaultList | None  # None means that faults are found in commit messages


def open_exports(exports: Exports) -> Export:
    """Reads one or more tracker exports, as files or DataFrames, into one Export."""
    sources = [exports] if isinstance(exports, str | os.PathLike | pd.DataFrame) else exports
    if not sources:
        raise InputError("no export was named: give the file that the tracker saved")
    return read_exports(sources)


def has_exports(issues: Exports | None) -> TypeGuard[Exports]:
    """Returns whether the user gave any tracker export."""
    return isinstance(issues, pd.DataFrame) or bool(issues)


def open_source(issues: Exports | None, faults: TableSource | None, target: Target = ANY) -> FaultSource:
    """Reads --issues or --faults, or returns None if neither was given.

    Giving both raises InputError. Call it before measuring the tree, so that a bad file is reported at once.
    """
    if has_exports(issues) and faults is not None:
        raise InputError("give --issues or --faults, not both: a list from `faultrank faults --issues` has the reports")
    if faults is not None:
        return read_fault_list(faults, target)
    return open_exports(issues) if has_exports(issues) else None


def fault_log(
    snapshot: Snapshot,
    source: FaultSource = None,
    target: Target = ANY,
    *,
    until: date | None = None,
    for_review: bool = False,
) -> FaultLog:
    """Returns the FaultLog of a tree, leaving out reports filed and listed faults fixed after the day `until`.

    With no `source`, faults are found in commit messages. With `for_review`, it holds only what the source says, with a
    suggested type for each fault, for a person to correct.
    """
    snapshot.run.begin("Finding fixes")
    history = snapshot.history
    if isinstance(source, FaultList):
        known = rows_known_by(history, source, until) if history and until else source
        if any(row.number for row in known.rows):
            return from_list(history, known)
        note = f"Every fault of {source.source} is later than --rev, so earlier faults are taken from commit messages."
        log = fault_log(snapshot, None, target)
        return replace(log, notes=[note, *log.notes], replaces_list=True)
    if isinstance(source, Export):
        return from_export(history, source) if for_review else labels_from_export(snapshot, source, target, until)
    return from_commits(history, target, typed=for_review or target.needs_types)
