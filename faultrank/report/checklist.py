"""Builds the pieces of Markdown from which the page saves a plan for any budget. checklist.js joins them."""

from collections.abc import Sequence

import pandas as pd
from msgspec import Struct

from faultrank.output.plan import bare_entries, plan_entries
from faultrank.output.plan_markdown import as_text, closing, entry_text, file_heading, opening, part_heading
from faultrank.output.plan_summary import describe_part, part_headline, whole_headline
from faultrank.report_data.data import MethodDetails

_UNEXPLAINED = (
    " Some methods rank too low for this page to hold their reasons: `faultrank plan --budget` gives every reason."
)


class ChecklistTexts(Struct):
    """The pieces of Markdown from which the HTML report's script assembles a review plan for the chosen budget.

    The headlines are templates, with placeholders such as {size} that the script fills in.
    """

    opening: str
    whole: str  # the headline when the budget covers every method; "" if `part` is to be used then too
    part: str
    unexplained: str  # follows the headline if a listed method has no reasons
    part_heading: str
    headings: list[str]  # for each file
    entries: dict[int, str]  # for each method that is left to read, by its position among the page's methods
    closing: str


def checklist_texts(methods: MethodDetails, place: "pd.Series[int]", files: Sequence[str]) -> ChecklistTexts:
    """Returns the pieces of Markdown from which the HTML page can save a plan for any budget.

    `place` gives each method's position in the page, and `files` are the paths that get a heading.
    """
    plan, changed = methods.plan, methods.plan.ranking.changed
    others = methods.rows.loc[methods.sizes.index.difference(plan.rows.index)]
    entries = [
        *plan_entries(plan.ranking, plan.rows, plan.warns_of_no_tests),
        *bare_entries(others, plan.warns_of_no_tests),
    ]
    positions = place[plan.rows.index.append(others.index)].tolist()
    only = f"Only the files changed since {changed.since} are counted. " if changed else ""
    return ChecklistTexts(
        opening=opening(plan.scope.project),
        whole="" if changed else as_text(whole_headline(plan, "{size}")),
        part=as_text(only + part_headline(plan, "{days}{size}", "{code}", "{faults}")),
        unexplained=_UNEXPLAINED,
        part_heading=part_heading("{part}", describe_part("{size}", "{risk}")),
        headings=[file_heading(file, 3 if plan.split else 2) for file in files],
        entries={at: entry_text(entry, plan.scope.index) for at, entry in zip(positions, entries, strict=True)},
        closing=closing(plan),
    )
