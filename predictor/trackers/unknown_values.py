"""Decides whether reports with an unrecognised type, status or resolution count as bugs, and tells the user."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from predictor.tables.columns import listed
from predictor.trackers.report import Report
from predictor.trackers.suggest import may_be_a_bug

_OR_CORRECT = "or run `faultrank classify -o types.csv` on it, correct the types there, and add `--issues types.csv`"
_MOST_NAMED = 20


def resolve_unknown_values(reports: Sequence[Report], source: str) -> tuple[list[Report], list[str]]:
    """Decides whether reports with an unrecognised type, status or resolution count as bugs.

    A report of an unrecognised type is set to "not a bug", but only if some report has a recognised bug type. All
    others are unchanged, and may count as bugs. Returns all the reports, and notes for the user that list those values.
    """
    has_type_for_bugs = any(report.is_filed_as_bug for report in reports)
    settled, left_out, counted = [], Counter[str](), Counter[str]()
    untyped = 0
    for report in reports:
        if not report.verdict and may_be_a_bug(report):
            if report.unknown_type and has_type_for_bugs:
                left_out[report.unknown_type] += 1
                reason = f"{report.unknown_type}, which is not known as a type of bug"
                report = replace(report, marks={**report.marks, "not_a_bug": reason})
            else:
                counted.update(filter(None, [report.unknown_type, *report.unknown_states]))
                untyped += not report.has_type
        settled.append(report)
    notes = []
    if left_out:
        notes.append(
            f"These types in {source} are not known, so their reports do not count as bugs: {_counts(left_out)}. "
            f"If they are bugs, change the type to Bug in the export, {_OR_CORRECT}."
        )
    if counted:
        notes.append(
            f"These values in {source} are not known, and their reports may count as bugs: {_counts(counted)}. "
            f"If they are not bugs, change the type to Task or the resolution to Invalid in the export, {_OR_CORRECT}."
        )
    if untyped:
        notes.append(
            f"Reports in {source} with no type and no bug label, which may count as bugs: {untyped:,}. "
            f"Export the bugs alone, or with their types in a column named Type, {_OR_CORRECT}."
        )
    return settled, notes


def _counts(values: Counter[str]) -> str:
    return listed((f"{value} ({count:,})" for value, count in values.most_common()), most=_MOST_NAMED)
