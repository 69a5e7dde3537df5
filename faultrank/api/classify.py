"""`faultrank.classify`: suggests a fault type for each report in a tracker's export."""

import pandas as pd

from faultrank.errors import input_errors
from faultrank.fault_lists.found_rows import FoundRows
from faultrank.labels.sources import Exports, open_exports
from faultrank.output.terminal import escape_controls
from predictor.fault_types import format_type_counts
from predictor.trackers.suggest import classify_report


@input_errors()
def classify(export: Exports) -> pd.DataFrame:
    """Suggests a fault type for each report, and returns `id`, `type`, `evidence` and `summary` in the export's order.

    `export` is a tracker's export, as a file or a DataFrame, or a list of them to read as one. `evidence` says whether
    the type is a suggestion or was entered by a person.
    """
    return classify_reports(export).table()


@input_errors()
def classify_reports(export: Exports) -> FoundRows:
    """Classifies the reports as `classify` does, but returns FoundRows, which can be merged into a saved file."""
    opened = open_exports(export)
    verdicts = [classify_report(report) for report in opened.reports]
    rows = [
        {
            "id": report.id,
            "type": verdict.type,
            "evidence": verdict.evidence,
            "summary": escape_controls(report.summary),
        }
        for report, verdict in zip(opened.reports, verdicts, strict=True)
    ]
    entered = sum(verdict.entered for verdict in verdicts)
    notes = [
        *opened.notes,
        f"{len(rows):,} report{'s' * (len(rows) != 1)}: {format_type_counts(row['type'] for row in rows)}.",
        f"Types entered by a person: {entered:,}. Suggested: {len(rows) - entered:,}."
        if entered
        else "The types are suggestions, from each report's words and fields: check those that matter.",
    ]
    return FoundRows(["id", "type", "evidence", "summary"], rows, notes)
