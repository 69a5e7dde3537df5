"""Writes a review as a pull-request comment that fits on one screen, with the rest in collapsed sections."""

import math
from pathlib import PurePosixPath

from extractor.entities import Entity
from faultrank.output.comment import LIMIT, collapsed_section, lines_that_fit
from faultrank.output.findings import describe_finding
from faultrank.output.markdown import code, escape_message, table_row
from faultrank.output.review.cells import rises_and_falls, risk_change_cells, row_cells
from faultrank.output.review.wording import (
    describe_trend,
    display_name,
    headline,
    review_notes,
    score_caption,
)
from faultrank.output.terminal import printable
from faultrank.review.review import Review, ReviewRow, RiskChange, is_hazard
from faultrank.rules.changes.lines import first_changed_line
from faultrank.rules.rule import Finding

_VISIBLE = 5  # how many findings, and rows of each table, are shown before the rest are collapsed
_ROOM = LIMIT // 6  # the size allowed for each section; there are at most five
_ROW_HEADER = "| Method | Where | Change | Risk | Tests |\n| --- | --- | --- | --- | --- |\n"


def as_comment(review: Review) -> str:
    """Returns the review as Markdown for a pull request. A small change with no findings gets a single line."""
    opening = f"**faultrank** {_text(headline(review))}"
    is_quiet = len(review.rows) <= 1 and not (
        review.findings or any(review.hazards) or any(row.is_risky for row in review.rows)
    )
    if not review.rows or (is_quiet and review.lines_changed and review.level == "method" and not review.notes):
        omitted = "".join(f" {_text(note)}" for note in review.omissions.notes())
        return f"{opening}{' No findings.' if review.rows else ''}{omitted}\n"
    parts = [f"{opening}\n\n", _section("New hazards", "", list(map(_finding, review.hazards.new)))]
    if review.level == "method":
        findings = [_finding(each) for each in sorted(review.findings, key=_urgency) if not is_hazard(each)]
        parts.append(_section("To check", "", findings))
        parts.append(_section("Read in this order", _ROW_HEADER, [_row(review, row) for row in review.rows]))
    else:
        parts.append(f"{describe_trend(review)}\n\n")
        header = f"| Effect | Its risk | {review.level.capitalize()} | Methods |\n| --: | --- | --- | --- |\n"
        parts += [
            _section(title, header, [_risk_change_row(review, each) for each in own])
            for title, own in rises_and_falls(review).items()
        ]
    meaning = score_caption(review.level)
    # The notes say how far the results above can be trusted, so they are not collapsed.
    *notes, model = review_notes(review)
    parts += [f"{_text(note)}\n\n" for note in lines_that_fit(notes, _ROOM)]
    return (
        "".join([*parts, collapsed_section("How this was scored", _text(f"{meaning} {model}") + "\n")]).rstrip() + "\n"
    )


def _urgency(finding: Finding) -> float:
    """Puts omissions first, because reading the change cannot show them. The rest keep the order of the rows."""
    return finding.rule.priority if finding.rule.is_omission else math.inf


def _section(title: str, header: str, lines: list[str]) -> str:
    if not lines:
        return ""
    kept = lines_that_fit(lines, _ROOM)
    rest = f"{len(lines) - _VISIBLE:,} more" + (
        "" if kept == lines else " (not all fit here; the CSV output has them all)"
    )
    more = collapsed_section(rest, header + "".join(kept[_VISIBLE:])) if lines[_VISIBLE:] else ""
    return f"**{title}**\n\n{header}{''.join(kept[:_VISIBLE])}\n{more}"


def _finding(finding: Finding) -> str:
    place, name = _place(finding.entity, finding.shown_line), _code(display_name(finding.entity))
    rule = f", {_code(finding.rule.name)}" if is_hazard(finding) else ""
    return f"- {place} {name}{rule}: {_text(describe_finding(finding))}.\n"


def _row(review: Review, row: ReviewRow) -> str:
    cells = row_cells(review, row)
    tests = f"**{cells.tests}**" if cells.tests[:1].isupper() else cells.tests
    place = _place(row.entity, first_changed_line(row.difference))
    change = ", ".join(filter(None, [_text(cells.change), cells.lines]))
    return table_row([_code(cells.name), place, change, cells.risk, tests])


def _risk_change_row(review: Review, risk_change: RiskChange) -> str:
    cells = risk_change_cells(review, risk_change)
    return table_row([cells.effect, cells.risk, _code(cells.name), _text(cells.methods)])


def _place(entity: Entity, line: int) -> str:
    return _code(f"{PurePosixPath(entity.file).name}:{line}")


def _code(words: str) -> str:
    return code(printable(words))


def _text(words: str) -> str:
    return escape_message(printable(words))
