"""The tables that people read, in the terminal and in a comment."""

from typing import NamedTuple

from faultrank.output.review.wording import (
    describe_main_methods,
    describe_risk,
    describe_row_tests,
    display_name,
    format_score,
    format_score_change,
)
from faultrank.review.review import DiffLevel, Review, ReviewRow, RiskChange


class RowCells(NamedTuple):
    name: str
    change: str
    lines: str
    score: str
    risk: str
    tests: str


class RiskChangeCells(NamedTuple):
    change: str
    before: str
    after: str
    name: str
    methods: str


def row_cells(review: Review, row: ReviewRow) -> RowCells:
    added, deleted = len(row.difference.added), len(row.difference.deleted)
    lines = " ".join([f"+{added:,}"] * bool(added) + [f"-{deleted:,}"] * bool(deleted))
    scores = dict.fromkeys(filter(None, map(format_score, (row.score_before, row.score))))
    return RowCells(
        display_name(row.entity),
        row.change,
        lines,
        " to ".join(scores),
        describe_risk(row),
        describe_row_tests(review, row),
    )


def risk_change_cells(shift: RiskChange) -> RiskChangeCells:
    name = shift.entity.file or shift.entity.name
    return RiskChangeCells(
        format_score_change(shift.rise),
        format_score(shift.score_before),
        format_score(shift.score),
        name,
        describe_main_methods(shift),
    )


def rises_and_falls(review: Review, level: DiffLevel | None = None) -> dict[str, list[RiskChange]]:
    """By their titles, each with the largest first."""
    shifts = review.risk_changes[level or review.level]
    sides = {
        "Where risk rose": [each for each in shifts if each.rise > 0],
        "Where risk fell": [each for each in reversed(shifts) if each.rise < 0],
    }
    return {title: own for title, own in sides.items() if own}
