"""Builds the cells of a review's tables, for the terminal, the comment and the report."""

from functools import partial
from typing import NamedTuple

from faultrank.output.review.wording import (
    describe_change,
    describe_effect,
    describe_main_methods,
    describe_movement,
    describe_risk,
    describe_row_tests,
    row_name,
)
from faultrank.review.review import DiffLevel, Review, ReviewRow, RiskChange


class RowCells(NamedTuple):
    """The text of each column for one changed method."""

    name: str
    change: str
    lines: str
    risk: str
    tests: str


class RiskChangeCells(NamedTuple):
    """The text of each column for one changed file or module."""

    effect: str  # on the risk of the whole project
    risk: str  # how its own risk changed
    name: str
    methods: str


def row_cells(review: Review, row: ReviewRow) -> RowCells:
    """Returns the text of each column for a changed method."""
    added, deleted = len(row.difference.added), len(row.difference.deleted)
    lines = " ".join([f"+{added:,}"] * bool(added) + [f"-{deleted:,}"] * bool(deleted))
    return RowCells(
        row_name(row),
        describe_change(row),
        "" if row.difference.is_same_code else lines,
        describe_risk(row),
        describe_row_tests(review, row),
    )


def risk_change_cells(review: Review, risk_change: RiskChange) -> RiskChangeCells:
    """Returns the text of each column for a changed file or module."""
    name = risk_change.entity.file or risk_change.entity.name
    movement = describe_movement(risk_change.score_before, risk_change.score)
    return RiskChangeCells(
        describe_effect(review, risk_change.rise),
        f"{movement} ({risk_change.change} code)" if risk_change.is_same_code else movement,
        name,
        describe_main_methods(risk_change, partial(describe_effect, review)),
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
