"""Builds the cells of a review's tables, for the terminal, the comment and the report."""

from typing import NamedTuple

from faultrank.output.review.wording import (
    describe_change,
    describe_main_methods,
    describe_risk,
    describe_row_tests,
    format_score,
    format_score_change,
    row_name,
)
from faultrank.review.review import DiffLevel, Review, ReviewRow, RiskChange


class RowCells(NamedTuple):
    """The text of each column for one changed method."""

    name: str
    change: str
    lines: str
    score: str
    risk: str
    tests: str


class RiskChangeCells(NamedTuple):
    """The text of each column for one changed file or module."""

    change: str
    before: str
    after: str
    name: str
    methods: str


def row_cells(review: Review, row: ReviewRow) -> RowCells:
    """Returns the text of each column for a changed method."""
    added, deleted = len(row.difference.added), len(row.difference.deleted)
    lines = " ".join([f"+{added:,}"] * bool(added) + [f"-{deleted:,}"] * bool(deleted))
    scores = dict.fromkeys(filter(None, map(format_score, (row.score_before, row.score))))
    return RowCells(
        row_name(row),
        describe_change(row),
        "" if row.difference.is_same_code else lines,
        " to ".join(scores),
        describe_risk(row),
        describe_row_tests(review, row),
    )


def risk_change_cells(risk_change: RiskChange) -> RiskChangeCells:
    """Returns the text of each column for a changed file or module."""
    name = risk_change.entity.file or risk_change.entity.name
    return RiskChangeCells(
        risk_change.change if risk_change.is_same_code else format_score_change(risk_change.rise),
        format_score(risk_change.score_before),
        format_score(risk_change.score),
        name,
        describe_main_methods(risk_change),
    )


def rises_and_falls(review: Review, level: DiffLevel | None = None) -> dict[str, list[RiskChange]]:
    """Returns the files or modules whose risk rose, those whose risk fell and those that only moved, by title.

    The largest change in each list comes first. An empty list is left out.
    """
    risk_changes = review.risk_changes[level or review.level]
    sides = {
        "Where risk rose": [each for each in risk_changes if each.rise > 0],
        "Where risk fell": [each for each in reversed(risk_changes) if each.rise < 0],
        "Only moved or renamed": [each for each in risk_changes if each.is_same_code],
    }
    return {title: own for title, own in sides.items() if own}
