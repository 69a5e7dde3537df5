"""A reading plan as a table, and grouped by file for a person to work through."""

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
    """One method of a plan, in words."""

    file: str
    line: int
    name: str
    facts: str  # its rank, size and tests
    reasons: str
    check: str


def plan_frame(plan: Plan) -> pd.DataFrame:
    """As the API returns it and `-o` writes it. A score is the method's expected faults, whatever its size."""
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
    return [*summary(plan.ranking), *plan.notes]


def describe_checks(checks: list[Finding], why: RowReasons) -> str:
    particular = list(map(describe_with_line, checks))
    suited = describe_constructs(why.constructs)[1] if why.constructs else ""
    return "; ".join([*particular, *([f"best found by {suited}"] if suited else [])])


def headline(plan: Plan) -> str:
    rows, budget = plan.rows, plan.budget
    room = budget.lines(plan.tree_lines)
    if rows.empty:
        return f"No method fits in {counted(int(room), 'line')}: give a larger --budget."
    days = f"{budget.amount:g} day{'s' * (budget.amount != 1)} at {LINES_PER_DAY:,} lines a day: "
    is_whole = len(rows) == len(plan.ranking.tables["method"])
    what = f"{counted(len(rows), 'method')} in {counted(rows['file'].nunique(), 'file')}, {counted(plan.lines, 'line')}"
    if is_whole:
        return f"The budget covers the whole tree: {what}, the best worth reading first."
    return (
        f"{days if budget.unit == 'days' else ''}{what}. That is {percent(plan.lines / plan.tree_lines)} of the code, "
        f"with {percent(plan.share_of_faults)} of the {plan.ranking.target.faults} that the model expects."
    )


def percent(share: float) -> str:
    return f"{share:.1%}" if share < 0.095 else f"{share:.0%}"


def entries_by_file(plan: Plan) -> Iterator[tuple[str, str, list[PlanEntry]]]:
    """Each file with its totals and its methods from the top down. The file with the best method comes first."""
    for file, rows in plan_frame(plan).groupby("file", sort=False):
        records = rows.sort_values("line").astype(object).where(rows.notna(), None).to_dict("records")
        steps = [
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
        yield str(file), f"{counted(len(rows), 'method')}, {counted(int(rows['SLOC'].sum()), 'line')}", steps


def as_checklist(plan: Plan) -> str:
    def text(words: str) -> str:
        return escape_markdown(printable(words))

    lines = ["# Reading plan", "", text(headline(plan))]
    for file, totals, steps in entries_by_file(plan):
        lines += ["", f"## {code(printable(file))}", "", f"{totals}.", ""]
        for step in steps:
            place = code(printable(f"{step.file}:{step.line}"))
            lines.append(f"- [ ] {place} {code(printable(step.name))} ({step.facts})")
            lines += [f"  - Why: {text(step.reasons)}", f"  - Check: {text(step.check)}"]
    lines += ["", "## The model, and what was measured", "", *(f"- {text(note)}" for note in plan_notes(plan))]
    return "\n".join(lines) + "\n"


def method_name(owner: str | None, method: str | None) -> str:
    owner = None if owner == FREE_FUNCTIONS else owner
    return ".".join(filter(None, [owner and simple_name(owner), method])) or "(not parsed)"


def _facts(plan: Plan, row: Mapping[Any, Any]) -> str:
    size = [counted(row["SLOC"], "line")] if row["SLOC"] is not None else []
    return ", ".join([f"rank {row['rank']:,}", *size, *describe_tests(row["tests"], row["coverage"], plan.has_tests)])


def describe_tests(tests: int, coverage: float | None, has_tests: bool) -> list[str]:
    """Coverage is the better evidence. Where a tree has no tests at all, that is said once and not of each row."""
    if coverage is not None and not math.isnan(coverage):
        return [f"{percent(coverage)} covered" if coverage else "UNTESTED: no line covered"]
    if tests:
        return [counted(tests, "test file")]
    return ["NO TEST names it"] if has_tests else []
