"""Suggesting a fault type for each report of a tracker's export."""

import pandas as pd

from faultrank.errors import input_errors
from faultrank.labels.sources import Exports, open_exports
from faultrank.output.terminal import harmless
from predictor.fault_types import tally
from predictor.trackers.seals import sealed_list
from predictor.trackers.suggest import verdict_on


@input_errors()
def classify(export: Exports) -> pd.DataFrame:
    """A row for each report, in the export's order: `id`, `type`, `evidence` and `summary`.

    `export` is a tracker's export, as a file or a DataFrame, or a list of them to read as one.
    A type is a suggestion, and its evidence says so, unless a person entered it.
    """
    opened = open_exports(export)
    verdicts = [verdict_on(report) for report in opened.reports]
    rows = [
        {"id": report.id, "type": verdict.type, "evidence": verdict.evidence, "summary": harmless(report.summary)}
        for report, verdict in zip(opened.reports, verdicts, strict=True)
    ]
    table = pd.DataFrame(sealed_list(rows))
    entered = sum(verdict.entered for verdict in verdicts)
    table.attrs["notes"] = [
        *opened.notes,
        f"{len(table):,} report{'s' * (len(table) != 1)}: {tally(table['type'])}.",
        f"Types entered by a person: {entered:,}. Suggested: {len(table) - entered:,}."
        if entered
        else "The types are suggestions, from each report's words and fields: check those that matter.",
    ]
    return table
