"""Writes a reading plan as a table, and as a list that is grouped by file."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from extractor.entities import FREE_FUNCTIONS
from extractor.names import counted, simple_name
from faultrank.output.findings import describe_with_line
from faultrank.output.markdown import code, escape_markdown
from faultrank.output.reasons import describe_reasons
from faultrank.output.terminal import printable
from faultrank.output.wording import describe_constructs, summary
from faultrank.planning.budget import LINES_PER_DAY
from faultrank.planning.plan import Plan
from faultrank.reasons.reason import RowReasons
from faultrank.rules.rule import Finding


class PlanEntry(NamedTuple):
    """One method of a plan, as text that is ready to print."""

    file: str
    line: int
    name: str
    facts: str  # its rank, size and tests
    reasons: str
    check: str


def plan_frame(plan: Plan) -> pd.DataFrame:
    """Returns the plan as the table that the API returns and `-o` writes.

    Its `score` is the expected number of faults in the whole method, and not per line.
    """
    rows = plan.rows
    result = plan.ranking.public_columns(rows).assign(
        score=rows["risk"],
        reasons=describe_reasons(plan.ranking, "method", rows["reasons"], with_checking=False),
        check=list(map(describe_checks, rows["check"], rows["reasons"])),
    )
    result = result.reset_index(drop=True).astype({"reasons": str, "check": str, "tests": int})
    result.attrs = {"notes": [*plan_notes(plan), headline(plan)], "share_of_faults": plan.share_of_faults}
    return result


def plan_notes(plan: Plan) -> list[str]:
    """Returns the summary's sentences on what was measured, the model, and the tests."""
    return [*summary(plan.ranking), *plan.notes]


def describe_checks(checks: list[Finding], why: RowReasons) -> str:
    """Returns the text of the `check` column: the findings, then the kinds of testing that suit a Mandelbug there."""
    findings = list(map(describe_with_line, checks))
    techniques = describe_constructs(why.constructs)[1]
    return "; ".join([*findings, *([f"Mandelbugs here are best found by {techniques}"] if techniques else [])])


def headline(plan: Plan) -> str:
    """Returns a sentence on the plan's size, and its share of the code and of the expected faults."""
    rows, budget = plan.rows, plan.budget
    room = budget.lines(plan.tree_lines)
    if rows.empty:
        return f"No method fits in a budget of {counted(int(room), 'line')}: give a larger --budget."
    days = f"{budget.amount:g} day{'s' * (budget.amount != 1)} at {LINES_PER_DAY:,} lines a day: "
    is_whole = len(rows) == len(plan.ranking.tables["method"])
    what = f"{counted(len(rows), 'method')} in {counted(rows['file'].nunique(), 'file')}, {counted(plan.lines, 'line')}"
    if is_whole:
        return f"The budget covers the whole tree: {what}. Those with the most risk per line come first."
    return (
        f"{days if budget.unit == 'days' else ''}{what}. That is {percent(plan.lines / plan.tree_lines)} of the code, "
        f"with {percent(plan.share_of_faults)} of the {plan.ranking.target.faults} that the model expects."
    )


def percent(share: float) -> str:
    """Formats a share as a percentage, with one decimal if it is under 10%."""
    return f"{share:.1%}" if share < 0.095 else f"{share:.0%}"


def entries_by_file(plan: Plan) -> Iterator[tuple[str, str, list[PlanEntry]]]:
    """Yields each file's path, its totals in words, and its planned methods in line order.

    The files come in the order of their best-ranked methods.
    """
    for file, rows in plan_frame(plan).groupby("file", sort=False):
        records = rows.sort_values("line").astype(object).where(rows.notna(), None).to_dict("records")
        entries = [
            PlanEntry(
                str(file),
                row["line"] or 1,
                method_name(row["class"], row["method"]),
                _facts(plan, row),
                row["reasons"],
                row["check"],
            )
            for row in records
        ]
        yield str(file), f"{counted(len(rows), 'method')}, {counted(int(rows['SLOC'].sum()), 'line')}", entries


def as_checklist(plan: Plan) -> str:
    """Returns the plan as Markdown, with a box to tick for each method."""

    def text(words: str) -> str:
        return escape_markdown(printable(words))

    lines = ["# Reading plan", "", text(headline(plan))]
    for file, totals, entries in entries_by_file(plan):
        lines += ["", f"## {code(printable(file))}", "", f"{totals}.", ""]
        for entry in entries:
            place = code(printable(f"{entry.file}:{entry.line}"))
            lines.append(f"- [ ] {place} {code(printable(entry.name))} ({entry.facts})")
            lines.append(f"  - Why: {text(entry.reasons)}")
            if entry.check:
                lines.append(f"  - Check: {text(entry.check)}")
    lines += ["", "## The model, and what was measured", "", *(f"- {text(note)}" for note in plan_notes(plan))]
    return "\n".join(lines) + "\n"


def method_name(owner: str | None, method: str | None) -> str:
    """Returns `Class.method`, a free function's name, or "(not parsed)" for the row of a file that did not parse."""
    owner = None if owner == FREE_FUNCTIONS else owner
    return ".".join(filter(None, [owner and simple_name(owner), method])) or "(not parsed)"


def _facts(plan: Plan, row: Mapping[Any, Any]) -> str:
    size = [counted(row["SLOC"], "line")] if row["SLOC"] is not None else []
    tests = describe_tests(row["tests"], row["coverage"], plan.has_tests, row["class"] not in (None, FREE_FUNCTIONS))
    return ", ".join([f"rank {row['rank']:,}", *size, *tests])


def describe_tests(tests: int, coverage: float | None, has_tests: bool, is_in_class: bool) -> list[str]:
    """Returns a phrase on how well a method is tested: its coverage if known, or else its number of test files.

    The list is empty if the tree has no tests at all, because the summary says that once.
    """
    if coverage is not None and not math.isnan(coverage):
        return [f"{percent(coverage)} covered" if coverage else "UNTESTED: no line covered"]
    if tests:
        return [counted(tests, "test file")]
    return [f"NO TEST mentions {'its class' if is_in_class else 'it'}"] if has_tests else []
