"""Builds the phrases and sentences that all outputs of a review share."""

import math
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import get_args

from extractor.diffing.difference import ChangeKind
from extractor.entities import Entity
from extractor.names import counted, simple_name
from faultrank.commit_names import short_id
from faultrank.labels.log import UNCONFIRMED
from faultrank.output.plan_summary import percent
from faultrank.output.review.findings import hazard_headline, hazard_notes
from faultrank.output.testing import describe_tests
from faultrank.output.wording import describe_model
from faultrank.review.review import RISKY, DiffLevel, Review, ReviewRow, RiskChange

_METHODS_NAMED = 3
_LEAST_SHARE = 0.1  # a method is named if it moved the score by at least this share of what the first one did
_SMALLEST_MOVEMENT = 0.00005  # a smaller change of the total would be shown as 0.00%


def display_name(entity: Entity) -> str:
    """Returns `Class.method`, or a name for the code that a class or file has outside its methods."""
    if entity.level == "method":
        return ".".join(filter(None, [simple_name(entity.parent.name) if entity.parent else "", entity.name]))
    if entity.level == "class":
        return f"{simple_name(entity.name)} (outside methods)"
    return f"{PurePosixPath(entity.file).name} (top level)"


def row_name(row: ReviewRow) -> str:
    """Returns the name of what a row is about. A class or a file that was moved or renamed is named as a whole.

    Overloads get their parameter types.
    """
    before, entity = row.difference.before, row.entity
    if before and row.difference.is_same_code and entity.level != "method" and before.entity.key != entity.key:
        return simple_name(entity.name) or PurePosixPath(entity.file).name
    return display_name(entity) + (_parameters(entity) if row.is_overloaded else "")


def _parameters(method: Entity) -> str:
    """Returns the end of a method's full name, such as "(int, List)" or "(int) const"."""
    _, name, rest = method.stable_name.rpartition(f"{method.name}(")
    return "(" + ", ".join(part.strip() for part in rest.split(",")) if name else ""


def describe_change(row: ReviewRow) -> str:
    """Returns what happened to the code, such as "edited", "moved from Pool.java" or "renamed from take"."""
    before = row.difference.before
    if not (before and row.difference.is_same_code):
        return row.change
    was, now = PurePosixPath(before.entity.file), PurePosixPath(row.entity.file)
    if row.change == "renamed" and before.written_name:
        return f"renamed from {before.written_name.replace(' ', '')}"
    if was == now:
        return f"moved from line {row.difference.deleted[0]}"
    return f"{row.change} from {was if was.name == now.name else was.name}"


def describe_risk(row: ReviewRow) -> str:
    """Returns a phrase such as "top 3%" for a method in the riskiest tenth, and "" for any other."""
    if row.top_share is None or row.top_share > RISKY:
        return ""
    return f"top {max(math.ceil(round(100 * row.top_share, 6)), 1)}%"


def describe_row_tests(review: Review, row: ReviewRow) -> str:
    """Returns a phrase on how well a changed method is tested.

    A warning is in capitals only for a risky method. Removed or moved code, and code outside methods, gives "".
    """
    if row.tests is None or row.entity.level != "method" or row.difference.is_same_code:
        return ""
    is_in_class = bool(row.entity.parent and row.entity.parent.name)
    words = "".join(describe_tests(row.tests, row.coverage, review.warns_of_no_tests, is_in_class))
    return words if row.is_risky else words.lower()


def describe_main_methods(risk_change: RiskChange, format_rise: Callable[[float], str]) -> str:
    """Names up to three methods that did the most to move a file's or module's score, and counts the rest.

    `format_rise` formats each amount.
    """
    rows = [row for row in risk_change.rows if row.rise * risk_change.rise > 0]
    named = [row for row in rows[:_METHODS_NAMED] if abs(row.rise) >= _LEAST_SHARE * abs(rows[0].rise)]
    parts = [f"{row_name(row)} {row.change} ({format_rise(row.rise)})" for row in named]
    others = sum(bool(row.rise) for row in risk_change.rows) - len(named)
    rest = risk_change.rise - math.fsum(row.rise for row in named)
    return ", ".join([*parts, *([f"{others:,} more ({format_rise(rest)})"] if others else [])])


def format_rise(rise: float) -> str:
    """Formats a rise or fall with its sign and two significant digits, because it can be very small."""
    return f"{rise:+,.{min(max(0, 1 - math.floor(math.log10(abs(rise)))), 6)}f}" if rise else "0"


def describe_effect(review: Review, rise: float) -> str:
    """Returns a rise or fall in score as a share of the whole project's risk, such as "+0.35%"."""
    share = rise / (review.before.score or review.after.score) if rise else 0
    if abs(share) < _SMALLEST_MOVEMENT:
        return "under 0.01%" if share else "0%"
    return f"{share:+,.2%}"


def describe_movement(before: float, after: float) -> str:
    """Returns a phrase on how a score changed, such as "fell 12%" or "rose 6.6 times"."""
    if not before:
        return "is new" if after else "did not change"
    if not after:
        return "is gone"
    change = after / before - 1
    if abs(change) < _SMALLEST_MOVEMENT:
        return "did not change"
    if change >= 1:
        return f"rose {after / before:,.1f} times"
    return f"{'rose' if change > 0 else 'fell'} {f'{abs(change):.2%}' if abs(change) < 0.01 else percent(abs(change))}"


def headline(review: Review) -> str:
    """Returns the sentences that say what the change did to the hazards, if anything, and how large it is."""
    return f"{hazard_headline(review.hazards)} {_describe_size(review)}".lstrip()


def _describe_size(review: Review) -> str:
    """Returns the sentences that say how much code changed, and how that compares with earlier changes."""
    since, rows = review.base.since, review.rows
    if not rows:
        if review.omissions.not_compared:
            return f"Code has changed since {since}, but only in files that cannot be compared."
        return f"No measured code has changed since {since} (comments and spacing are ignored)."
    kinds = Counter(row.change for row in rows if row.entity.level == "method")
    counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in get_args(ChangeKind) if kinds[kind])
    methods, files = f" (methods: {counts})" if counts else "", counted(len(review.risk_changes["file"]), "file")
    if not review.lines_changed:
        return f"Since {since}, code was only moved or renamed, in {files}{methods}."
    what = f"Since {since}, {counted(review.lines_changed, 'line')} of code changed in {files}"
    what += methods if methods or review.omissions.compared_whole else ", outside any method"
    if not (size := review.size):
        return f"{what}."
    share = min(int(100 * size.larger_than), 99)
    among = f"larger than {share}% of" if share else "as small as any of"
    return f"{what}. That is {among} this repository's last {size.among:,} changes."


def describe_trend(review: Review) -> str:
    """Returns a sentence on whether the risk of the whole tree rose or fell."""
    before, after = review.before, review.after
    if after.score and not before.score:
        return (
            "The risk score was zero before this change, so all of the risk is new. The code went from "
            f"{before.lines:,} to {after.lines:,} lines."
        )
    total, per_line = describe_movement(before.score, after.score), describe_movement(before.density, after.density)
    return (
        f"Risk {total} in total and {per_line} per line of code, "
        f"while the code went from {before.lines:,} to {after.lines:,} lines."
    )


def score_caption(level: DiffLevel) -> str:
    """Returns the caption that says what the figures on risk in a table mean."""
    if level == "method":
        return "Risk is a method's rank among all methods here. It says where to look, not that a fault was found."
    return (
        f"A {level}'s risk is the sum over its methods. Its effect is what it added to the risk of the whole project, "
        "or took from it. The figure after each method is that method's part of the effect."
    )


def review_notes(review: Review) -> list[str]:
    """Returns the summary's sentences. The last one describes the model."""
    scale = f"It scores the code before and after the change, with the history up to {short_id(review.base.commit)}."
    is_unconfirmed = any(finding.details.relies_on_commit_messages() for finding in review.findings)
    notes = [*hazard_notes(review.hazards), *review.omissions.notes(), *review.notes]
    notes += [UNCONFIRMED] if is_unconfirmed else []
    return [*notes, f"Model: {describe_model(review.model, scale)}"]
