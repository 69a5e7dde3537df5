"""The tables that people read, in the terminal and in a comment."""

from typing import NamedTuple

from faultrank.output.review.words import account, figure, name_of, signed, standing_words, test_words
from faultrank.review.review import DiffLevel, Review, Row, Shift


class RowCells(NamedTuple):
    name: str
    change: str
    lines: str
    score: str
    risk: str
    tests: str


class ShiftCells(NamedTuple):
    change: str
    before: str
    after: str
    name: str
    methods: str


def row_cells(review: Review, row: Row) -> RowCells:
    added, deleted = len(row.difference.added), len(row.difference.deleted)
    lines = " ".join([f"+{added:,}"] * bool(added) + [f"-{deleted:,}"] * bool(deleted))
    scores = dict.fromkeys(filter(None, map(figure, (row.score_before, row.score))))
    return RowCells(
        name_of(row.entity), row.change, lines, " to ".join(scores), standing_words(row), test_words(review, row)
    )


def shift_cells(shift: Shift) -> ShiftCells:
    name = shift.entity.file or shift.entity.name
    return ShiftCells(signed(shift.rise), figure(shift.score_before), figure(shift.score), name, account(shift))


def rises_and_falls(review: Review, level: DiffLevel | None = None) -> dict[str, list[Shift]]:
    """By their titles, each with the largest first."""
    shifts = review.shifts[level or review.level]
    sides = {
        "Where risk rose": [each for each in shifts if each.rise > 0],
        "Where risk fell": [each for each in reversed(shifts) if each.rise < 0],
    }
    return {title: own for title, own in sides.items() if own}
