"""Writes the sentences that sum up a plan: its size, what has been read already, and its parts."""

from collections.abc import Iterator

import pandas as pd

from extractor.names import counted, first_few
from faultrank.output.wording import summary
from faultrank.planning.budget import LINES_PER_DAY
from faultrank.planning.plan import Plan
from faultrank.planning.scope import Scope
from predictor.targets import MANDELBUG

_FILES_NAMED = 2


def plan_notes(plan: Plan) -> list[str]:
    """Returns the sentences of a plan's whole summary, except for the headline."""
    return [*summary(plan.ranking), *plan.notes, *plan_warnings(plan), *read_so_far(plan)]


def headline(plan: Plan) -> str:
    """Returns a sentence on the plan's size and its share of the code and of expected faults, or why it is empty."""
    rows, budget, scope = plan.rows, plan.budget, plan.scope
    changed = f"added or edited since {scope.since}"
    if not scope.is_included.any():
        return f"No method was {changed}."
    if not scope.is_to_read.any():
        return f"Every method{f' {changed}' if scope.since else ''} has been read."
    if rows.empty:
        room = int(budget.lines(plan.tree_lines))
        return f"No method fits in a budget of {counted(room, 'line')}: give a larger --budget."
    what = f"{counted(len(rows), 'method')} in {counted(rows['file'].nunique(), 'file')}, {counted(plan.lines, 'line')}"
    if len(rows) == scope.is_to_read.sum():
        return whole_headline(plan, what)
    days = f"{budget.amount:g} day{'s' * (budget.amount != 1)} at {LINES_PER_DAY:,} lines a day: "
    size = f"{days if budget.unit == 'days' else ''}{what}"
    return part_headline(plan, size, percent(plan.lines / plan.tree_lines), percent(plan.share_of_faults))


def whole_headline(plan: Plan, size: str) -> str:
    """Returns the headline of a plan whose budget covers every method. `size` is the text for its size."""
    first = "a hazard or the most risk" if plan.ranking.target is MANDELBUG else "the most risk"
    return f"The budget covers {describe_scope(plan.scope)[0]}: {size}. Those with {first} per line come first."


def part_headline(plan: Plan, size: str, share_of_code: str, share_of_faults: str) -> str:
    """Returns the headline of a plan that leaves some methods out."""
    faults = f"{plan.ranking.target.faults} that the model expects{describe_scope(plan.scope)[1]}"
    return f"{size}. That is {share_of_code} of the code, with {share_of_faults} of the {faults}."


def describe_scope(scope: Scope) -> tuple[str, str]:
    """Returns two phrases for a plan's headline, such as "the whole tree" and " in the changes since v2".

    The first names all the code that the plan could choose from. The second is "" without --since.
    """
    whole = f"every method added or edited since {scope.since}" if scope.since else "the whole tree"
    where = f" in the changes since {scope.since}" if scope.since else ""
    return "all that is left to read" if scope.is_read.any() else whole, where


def read_so_far(plan: Plan) -> list[str]:
    """Returns a list with a sentence on how many methods earlier plans have ticked, and their share of the risk.

    The list is empty if there are no earlier plans.
    """
    reviewed = plan.scope.reviewed
    if not (reviewed and reviewed.plans):
        return []
    count, risk = (
        counted(int(plan.scope.is_read.sum()), "method"),
        "the changes' risk" if plan.scope.since else "the risk",
    )
    was, has, it_is = ("was", "has", "is") if reviewed.outdated == 1 else ("were", "have", "are")
    others = f"; {reviewed.outdated:,} more {was} ticked, but {has} changed or {it_is} not in the measured files"
    outdated = others if reviewed.outdated else ""
    return [f"Read so far: {count}, with {percent(plan.share_read)} of {risk}{outdated}."]


def plan_warnings(plan: Plan) -> Iterator[str]:
    """Yields a sentence wherever --split, --since or --reviewed could not do all that was asked."""
    if plan.split and 0 < (files := plan.rows["file"].nunique()) < plan.split:
        yield (
            f"The plan has only {counted(files, 'part')}, because it has fewer files than people and a file is "
            "never split."
        )
    if (changes := plan.scope.changes) and changes.uncertain_files:
        named = first_few(changes.uncertain_files, _FILES_NAMED)
        yield f"Every method counts as edited in the changed files that could not be compared: {named}."
    if not (reviewed := plan.scope.reviewed):
        return
    if old := [each for each in reviewed.plans if each.ticks_without_id]:
        yield (
            f"Ticks that were not used: {sum(each.ticks_without_id for each in old):,} in "
            f"{first_few([each.name for each in old], _FILES_NAMED)}, which have no id to show whether the code has "
            "changed since. Plans from earlier releases have no ids: tick those methods again in a new plan."
        )
    if unclear := [each for each in reviewed.plans if each.unclear_boxes]:
        yield (
            f"Methods that count as unread, because their box is neither [x] nor [ ]: "
            f"{sum(each.unclear_boxes for each in unclear):,} in "
            f"{first_few([each.name for each in unclear], _FILES_NAMED)}."
        )
    if reviewed.idle_globs:
        yield f"No plan matches `reviewed` in faultrank.toml: {first_few(reviewed.idle_globs, _FILES_NAMED)}."


def describe_size(rows: pd.DataFrame) -> str:
    """Returns the size of some of a plan's rows, such as "2 methods, 61 lines"."""
    return f"{counted(len(rows), 'method')}, {counted(int(rows['SLOC'].sum()), 'line')}"


def describe_parts(plan: Plan) -> dict[int, str]:
    """Returns a text for each part of a split plan, by its number: its size and its share of the plan's risk.

    The dict is empty without --split.
    """
    whole = plan.rows["risk"].sum() or 1
    return {
        int(rows["part"].iloc[0]): describe_part(describe_size(rows), percent(rows["risk"].sum() / whole))
        for _, rows in (plan.rows.groupby("part") if plan.split else ())
    }


def describe_part(size: str, share_of_risk: str) -> str:
    """Returns the words for one part of a split plan, such as "2 methods, 61 lines, 30% of the plan's risk"."""
    return f"{size}, {share_of_risk} of the plan's risk"


def percent(share: float) -> str:
    """Formats a share as a percentage, with one decimal if it is under 10%."""
    return f"{share:.1%}" if share < 0.095 else f"{share:.0%}"
