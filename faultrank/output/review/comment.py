"""A review as a pull-request comment that fits one screen. What does not fit is folded away."""

import math
from pathlib import PurePosixPath

from extractor.entities import Entity
from faultrank.output.comment import LIMIT, collapsed_section, lines_that_fit
from faultrank.output.findings import describe_finding
from faultrank.output.markdown import code, escape_markdown, table_row
from faultrank.output.review.cells import rises_and_falls, risk_change_cells, row_cells
from faultrank.output.review.wording import (
    describe_trend,
    display_name,
    headline,
    review_notes,
    score_caption,
)
from faultrank.output.terminal import printable
from faultrank.review.review import Review, ReviewRow, RiskChange
from faultrank.rules.changes.lines import first_changed_line
from faultrank.rules.rule import Finding

_IN_SIGHT = 5  # findings, and rows of each table
_ROOM = LIMIT // 5  # for each of the parts, of which there are at most four
_ROW_HEADER = "| Method | Where | Change | Risk | Tests |\n| --- | --- | --- | --- | --- |\n"


def as_comment(review: Review) -> str:
    opening = f"**faultrank** {_text(headline(review))}"
    is_quiet = not review.findings and len(review.rows) <= 1 and not any(row.is_risky for row in review.rows)
    if not review.rows or (is_quiet and review.level == "method" and not review.notes):
        return f"{opening}{' No findings.' if review.rows else ''}\n"
    parts = [f"{opening}\n\n"]
    if review.level == "method":
        findings = [_finding(each) for each in sorted(review.findings, key=_urgency)]
        parts.append(_part("To check", "", findings))
        parts.append(_part("Read in this order", _ROW_HEADER, [_row(review, row) for row in review.rows]))
        meaning = (
            "Risk is a method's place among all the methods here. It says where to look, and is not a fault found."
        )
    else:
        parts.append(f"{describe_trend(review)}\n\n")
        header = (
            f"| Change | Before | After | {review.level.capitalize()} | Methods |\n| --: | --: | --: | --- | --- |\n"
        )
        parts += [_part(title, header, list(map(_shift, own))) for title, own in rises_and_falls(review).items()]
        meaning = score_caption(review)
    # These qualify what is above, so they are not folded away.
    *notes, model = review_notes(review)
    parts += [f"{_text(note)}\n\n" for note in lines_that_fit(notes, _ROOM)]
    return (
        "".join([*parts, collapsed_section("How this was scored", _text(f"{meaning} {model}") + "\n")]).rstrip() + "\n"
    )


def _urgency(finding: Finding) -> float:
    """Puts omissions first, because reading the change cannot show them. The rest keep the order of the rows."""
    return finding.rule.priority if finding.rule.is_omission else math.inf


def _part(title: str, header: str, lines: list[str]) -> str:
    if not lines:
        return ""
    kept = lines_that_fit(lines, _ROOM)
    rest = f"{len(lines) - _IN_SIGHT:,} more" + ("" if kept == lines else ", as far as they fit: CSV has them all")
    more = collapsed_section(rest, header + "".join(kept[_IN_SIGHT:])) if lines[_IN_SIGHT:] else ""
    return f"**{title}**\n\n{header}{''.join(kept[:_IN_SIGHT])}\n{more}"


def _finding(finding: Finding) -> str:
    place, name = _place(finding.entity, finding.shown_line), _code(display_name(finding.entity))
    return f"- {place} {name}: {_text(describe_finding(finding))}.\n"


def _row(review: Review, row: ReviewRow) -> str:
    cells = row_cells(review, row)
    tests = f"**{cells.tests}**" if cells.tests[:1].isupper() else cells.tests
    place = _place(row.entity, first_changed_line(row.difference))
    return table_row([_code(cells.name), place, f"{cells.change}, {cells.lines}", cells.risk, tests])


def _shift(shift: RiskChange) -> str:
    cells = risk_change_cells(shift)
    return table_row([cells.change, cells.before, cells.after, _code(cells.name), _text(cells.methods)])


def _place(entity: Entity, line: int) -> str:
    return _code(f"{PurePosixPath(entity.file).name}:{line}")


def _code(words: str) -> str:
    return code(printable(words))


def _text(words: str) -> str:
    return escape_markdown(printable(words))
