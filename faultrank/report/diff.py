"""The report of `diff`: the changed methods in the order to review them, and a map of where risk rose and fell."""

from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from msgspec import Struct

from extractor.discovery.project_names import title_of
from extractor.entities import Entity
from faultrank.output.review.listing import RowCells, rises_and_falls, row_cells, shift_cells
from faultrank.output.review.words import (
    account,
    figure,
    findings_of,
    headline,
    review_notes,
    score_caption,
    signed,
    trend,
)
from faultrank.output.terminal import printable
from faultrank.report.page import packed, render
from faultrank.review.findings import first_line
from faultrank.review.review import Review, Row, Shift

_SCRIPTS = ["elements", "address", "squarify", "map", "drawer", "diff"]
_MUCH = 0.2  # of the mean file's score, so that a tiny file that doubles is not the news
_LEGEND = {
    "rose-much": "rose much",
    "rose": "rose",
    "steady": "changed, with the same risk",
    "fell": "fell",
    "fell-much": "fell much",
    "unchanged": "not changed",
}


class Item(NamedTuple):
    """A changed method, in words."""

    rank: int
    file: str
    line: int
    cells: RowCells
    findings: list[str]


class File(Struct, omit_defaults=True, gc=False):
    name: str
    short: str
    module: str
    lines: int
    rise: float = 0
    words: str = ""  # on how it changed, if it did
    items: list[int] = []  # the positions of its changed methods


def diff_page(review: Review) -> str:
    items = [_item(review, rank, row) for rank, row in enumerate(review.rows, 1)]
    positions, shifts = {id(row): at for at, row in enumerate(review.rows)}, review.shifts["file"]
    changed = {shift.entity: shift for shift in shifts}
    files = [_file(file, lines, changed.get(file), positions) for file, lines in review.lines.items()]
    subject = title_of(Path(review.source))
    data = {
        "subject": printable(subject),
        "files": files,
        "items": items,
        "much": _MUCH * review.after.score / max(len(files), 1),
        "legend": list(_LEGEND.items()),
    }
    level = "file" if review.level == "method" else review.level
    return render(
        "diff",
        ["controls", "map", "drawer", "charts", "diff"],
        _SCRIPTS,
        subject=subject,
        review=review,
        headline=headline(review),
        trend=trend(review),
        first=list(dict.fromkeys(item.cells.name for item in items[:3])),
        level=level,
        sides={title: list(map(shift_cells, own)) for title, own in rises_and_falls(review, level).items()},
        caption=score_caption(review, level),
        much=_MUCH,
        notes=review_notes(review),
        data=packed(data),
    )


def _item(review: Review, rank: int, row: Row) -> Item:
    cells = RowCells(*map(printable, row_cells(review, row)))
    return Item(
        rank, printable(row.entity.file), first_line(row.difference), cells, list(map(printable, findings_of(row)))
    )


def _file(file: Entity, lines: int, shift: Shift | None, positions: dict[int, int]) -> File:
    result = File(printable(file.file), printable(basename(file.file)), printable(file.module), lines)
    if shift:
        scores = f"score {figure(shift.score_before)} to {figure(shift.score)} ({signed(shift.rise)})"
        result.rise, result.words = (
            shift.rise,
            printable("; ".join(filter(None, [shift.change, scores, account(shift)]))),
        )
        result.items = sorted(positions[id(row)] for row in shift.rows)
    return result
