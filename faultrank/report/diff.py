"""Builds the HTML report of `diff`: the changed methods in review order, and a map of where risk rose and fell."""

from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from msgspec import Struct

from extractor.discovery.project_names import title_of
from extractor.entities import Entity
from faultrank.output.review.cells import RowCells, rises_and_falls, risk_change_cells, row_cells
from faultrank.output.review.findings import describe_row_findings
from faultrank.output.review.wording import (
    describe_trend,
    headline,
    review_notes,
    score_caption,
)
from faultrank.output.terminal import printable
from faultrank.report.page import pack_for_script, render
from faultrank.review.review import Review, ReviewRow, RiskChange
from faultrank.rules.changes.lines import first_changed_line

_SCRIPTS = ["elements", "address", "squarify", "map", "drawer", "diff"]
_MUCH = 0.2  # a large change, as a share of the mean file's score, so that a tiny file that doubles does not stand out
_LEGEND = {
    "rose-much": "rose a lot",
    "rose": "rose",
    "steady": "changed, with the same risk",
    "fell": "fell",
    "fell-much": "fell a lot",
    "unchanged": "not changed",
}


class MethodItem(NamedTuple):
    """A changed method in the `diff` report: its rank, place, table cells and findings, for the page's script."""

    rank: int
    file: str
    line: int
    cells: RowCells
    findings: list[str]


class MapFile(Struct, omit_defaults=True, gc=False):
    """One file's tile in the treemap of the `diff` report: its size and change in risk, for the page's script."""

    name: str
    short: str
    module: str
    lines: int
    rise: float = 0
    words: str = ""  # how it changed; empty if it did not
    methods: str = ""  # those that explain its rise or fall
    items: list[int] = []  # the positions of its changed methods


def diff_page(review: Review) -> str:
    """Returns the review as one HTML page that works offline."""
    items = [_item(review, rank, row) for rank, row in enumerate(review.rows, 1)]
    positions, risk_changes = {id(row): at for at, row in enumerate(review.rows)}, review.risk_changes["file"]
    changed = {risk_change.entity: risk_change for risk_change in risk_changes}
    files = [_file(review, file, lines, changed.get(file), positions) for file, lines in review.lines.items()]
    subject = title_of(Path(review.source))
    data = {
        "subject": printable(subject),
        "files": files,
        "items": items,
        "much": _MUCH * review.after.score / max(len(files), 1),
        "legend": list(_LEGEND.items()),
    }
    level = "file" if review.level == "method" else review.level
    sides = {
        title: [risk_change_cells(review, each) for each in own]
        for title, own in rises_and_falls(review, level).items()
    }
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
        sides=sides,
        caption=score_caption(level),
        much=_MUCH,
        notes=review_notes(review),
        data=pack_for_script(data),
    )


def _item(review: Review, rank: int, row: ReviewRow) -> MethodItem:
    cells = RowCells(*map(printable, row_cells(review, row)))
    return MethodItem(
        rank,
        printable(row.entity.file),
        first_changed_line(row.difference),
        cells,
        describe_row_findings(row),
    )


def _file(
    review: Review, file: Entity, lines: int, risk_change: RiskChange | None, positions: dict[int, int]
) -> MapFile:
    result = MapFile(printable(file.file), printable(basename(file.file)), printable(file.module), lines)
    if risk_change:
        cells = risk_change_cells(review, risk_change)
        trend = f": its risk {cells.risk}, which changes the whole project's by {cells.effect}"
        result.rise, result.methods = risk_change.rise, printable(cells.methods)
        result.words = risk_change.change + (trend if risk_change.rise else "")
        result.items = sorted(positions[id(row)] for row in risk_change.rows)
    return result
