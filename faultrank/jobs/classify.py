"""Suggesting a fault type for each report of a tracker's export."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from faultrank.errors import InputError, input_errors
from predictor.fault_types import TYPES
from predictor.trackers.exports import Export, read_exports
from predictor.trackers.seals import sealed
from predictor.trackers.suggest import verdict_on

Exports = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


@input_errors()
def classify(export: Exports) -> pd.DataFrame:
    """A row for each report, in the export's order: `id`, `type`, `evidence` and `summary`.

    `export` is a file from Jira, MantisBT, Bugzilla or `gh issue list --json`, or a list of files to read as one.
    A type is a suggestion, and its evidence says so, unless a person entered it.
    """
    opened = open_exports(export)
    verdicts = [verdict_on(report) for report in opened.reports]
    table = pd.DataFrame(
        sealed({"id": report.id, "type": verdict.type, "evidence": verdict.evidence, "summary": report.summary})
        for report, verdict in zip(opened.reports, verdicts, strict=True)
    )
    entered = sum(verdict.entered for verdict in verdicts)
    table.attrs["notes"] = [
        *opened.notes,
        f"{len(table):,} report{'s' * (len(table) != 1)}: {tally(table['type'])}.",
        f"Types entered by a person: {entered:,}. Suggested: {len(table) - entered:,}."
        if entered
        else "The types are suggestions, from each report's words and fields: check those that matter.",
    ]
    return table


def open_exports(exports: Exports) -> Export:
    paths = [exports] if isinstance(exports, str | os.PathLike) else exports
    if not paths:
        raise InputError("no export was named: give the file that the tracker saved")
    return read_exports([Path(path) for path in paths])


def tally(types: Iterable[str]) -> str:
    counts = Counter(types)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in TYPES if counts[kind])
