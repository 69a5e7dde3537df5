"""The sentences that all of a review's outputs share."""

import math
from collections import Counter
from pathlib import PurePosixPath
from typing import get_args

from extractor.diffing.differences import ChangeKind
from extractor.entities import Entity
from extractor.names import counted, simple_name
from faultrank.commit_names import short_id
from faultrank.labels.log import UNCONFIRMED
from faultrank.output.plan import describe_tests, percent
from faultrank.output.wording import describe_model, predicted_faults
from faultrank.review.review import RISKY, DiffLevel, Review, ReviewRow, RiskChange

_METHODS_NAMED = 3
_LEAST_SHARE = 0.1  # of the first method's part in a shift, for another to be named
_STEADY = 0.00005  # a smaller change of the whole would be shown as 0.00%


def display_name(entity: Entity) -> str:
    """Of a row: `Class.method`, or what stands for the code outside methods."""
    if entity.level == "method":
        return ".".join(filter(None, [simple_name(entity.parent.name) if entity.parent else "", entity.name]))
    if entity.level == "class":
        return f"{simple_name(entity.name)} (outside methods)"
    return f"{PurePosixPath(entity.file).name} (top level)"


def describe_risk(row: ReviewRow) -> str:
    """Where it ranks for risk, if that is high."""
    if row.top_share is None or row.top_share > RISKY:
        return ""
    return f"top {max(math.ceil(round(100 * row.top_share, 6)), 1)}%"


def describe_row_tests(review: Review, row: ReviewRow) -> str:
    """Only risky code is marked in capitals."""
    if row.tests is None or row.entity.level != "method":
        return ""
    words = "".join(describe_tests(row.tests, row.coverage, review.has_tests))
    return words if row.is_risky else words.lower()


def describe_main_methods(shift: RiskChange) -> str:
    """The methods that did the most to move a file or a module."""
    rows = [row for row in shift.rows if row.rise * shift.rise > 0]
    named = [row for row in rows[:_METHODS_NAMED] if abs(row.rise) >= _LEAST_SHARE * abs(rows[0].rise)]
    parts = [f"{display_name(row.entity)} {row.change} ({format_score_change(row.rise)})" for row in named]
    others = sum(bool(row.rise) for row in shift.rows) - len(named)
    rest = shift.rise - math.fsum(row.rise for row in named)
    return ", ".join([*parts, *([f"{others:,} more ({format_score_change(rest)})"] if others else [])])


def format_score(score: float | None) -> str:
    """With two significant digits at least, as a method's score may be very small."""
    if not score:
        return "" if score is None else "0"
    return f"{score:,.{min(max(2, 1 - math.floor(math.log10(abs(score)))), 6)}f}"


def format_score_change(rise: float) -> str:
    return f"{'+' * (rise > 0)}{format_score(rise)}"


def headline(review: Review) -> str:
    """All that is said of a change with no rows."""
    since, rows = review.base.since, review.rows
    if not rows:
        tests = f"; {counted(review.tests_changed, 'test file')} changed" if review.tests_changed else ""
        return f"No measured code has changed since {since}, comments, spacing and moved code aside{tests}."
    kinds = Counter(row.change for row in rows if row.entity.level == "method")
    methods = ", ".join(f"{kinds[kind]:,} {kind}" for kind in get_args(ChangeKind) if kinds[kind])
    files = counted(len(review.risk_changes["file"]), "file")
    what = f"Since {since}, {counted(review.lines_changed, 'line')} of code changed in {files}"
    what += f" (methods: {methods})" if methods else ", outside any method"
    if not (size := review.size):
        return f"{what}."
    share = min(int(100 * size.larger_than), 99)
    among = f"larger than {share}% of" if share else "as small as any of"
    return f"{what}. That is {among} this repository's last {size.among:,} changes."


def describe_trend(review: Review) -> str:
    """Which way the whole went."""
    before, after = review.before, review.after
    return (
        f"Risk {_moved(before.score, after.score)} in total and {_moved(before.density, after.density)} per line of "
        f"code, as the code went from {before.lines:,} to {after.lines:,} lines."
    )


def _moved(before: float, after: float) -> str:
    change = after / before - 1 if before else 0
    if abs(change) < _STEADY:
        return "held steady"
    return f"{'rose' if change > 0 else 'fell'} {f'{abs(change):.2%}' if abs(change) < 0.01 else percent(abs(change))}"


def score_caption(review: Review, level: DiffLevel | None = None) -> str:
    model = review.model
    is_count = review.is_adapted and model.expected_within
    meaning = f"the expected number of {predicted_faults(model)}" if is_count else "relative risk"
    return f"Score: {meaning}{'' if (level or review.level) == 'method' else ', summed over its methods'}."


def review_notes(review: Review) -> list[str]:
    scale = f"It scores both sides, with the history up to {short_id(review.base.commit)}."
    is_unconfirmed = any(finding.details.relies_on_commit_messages() for finding in review.findings)
    return [*review.notes, *([UNCONFIRMED] if is_unconfirmed else []), f"Model: {describe_model(review.model, scale)}"]
