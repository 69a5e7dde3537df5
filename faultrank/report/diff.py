"""The report of `diff`: the changed methods in the order to review them, and a map of where risk rose and fell."""

from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from msgspec import Struct

from extractor.discovery.project_names import title_of
from extractor.entities import Entity
from faultrank.output.findings import describe_with_line
from faultrank.output.review.cells import RowCells, rises_and_falls, risk_change_cells, row_cells
from faultrank.output.review.wording import (
    describe_main_methods,
    describe_trend,
    format_score,
    format_score_change,
    headline,
    review_notes,
    score_caption,
)
from faultrank.output.terminal import printable
from faultrank.report.page import pack_for_script, render
from faultrank.review.review import Review, ReviewRow, RiskChange
from faultrank.rules.changes.lines import first_changed_line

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
    positions, shifts = {id(row): at for at, row in enumerate(review.rows)}, review.risk_changes["file"]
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
        trend=describe_trend(review),
        first=list(dict.fromkeys(item.cells.name for item in items[:3])),
        level=level,
        sides={title: list(map(risk_change_cells, own)) for title, own in rises_and_falls(review, level).items()},
        caption=score_caption(review, level),
        much=_MUCH,
        notes=review_notes(review),
        data=pack_for_script(data),
    )


def _item(review: Review, rank: int, row: ReviewRow) -> Item:
    cells = RowCells(*map(printable, row_cells(review, row)))
    return Item(
        rank,
        printable(row.entity.file),
        first_changed_line(row.difference),
        cells,
        list(map(describe_with_line, row.findings)),
    )


def _file(file: Entity, lines: int, shift: RiskChange | None, positions: dict[int, int]) -> File:
    result = File(printable(file.file), printable(basename(file.file)), printable(file.module), lines)
    if shift:
        before, after = format_score(shift.score_before), format_score(shift.score)
        scores = f"score {before} to {after} ({format_score_change(shift.rise)})"
        result.rise, result.words = (
            shift.rise,
            printable("; ".join(filter(None, [shift.change, scores, describe_main_methods(shift)]))),
        )
        result.items = sorted(positions[id(row)] for row in shift.rows)
    return result
