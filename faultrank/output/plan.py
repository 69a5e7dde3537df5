"""Writes a reading plan as a table, and puts each of its methods into words for the other formats."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from extractor.entities import FREE_FUNCTIONS, Entity
from extractor.names import counted, simple_name
from faultrank.output.findings import describe_with_line
from faultrank.output.plan_summary import headline, plan_notes
from faultrank.output.reasons import describe_reasons, reason_phrases
from faultrank.output.testing import describe_tests
from faultrank.output.wording import describe_constructs
from faultrank.planning.plan import Plan
from faultrank.ranking.ranking import Ranking
from faultrank.reasons.reason import RowReasons
from faultrank.rules.rule import Finding


class PlanEntry(NamedTuple):
    """The texts that are shown for one method of a reading plan, such as its name, reasons and checks."""

    entity: Entity
    rank: int
    name: str
    facts: list[str]  # its size and its tests
    reasons: list[str]
    checks: list[str]

    @property
    def line(self) -> int:
        """The line that an editor should open."""
        return self.entity.line or 1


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
    result.attrs = {
        "notes": [*plan_notes(plan), headline(plan)],
        "share_of_faults": plan.share_of_faults,
        "share_read": plan.share_read,
    }
    return result


def plan_entries(ranking: Ranking, rows: pd.DataFrame, warns_of_no_tests: bool) -> Iterator[PlanEntry]:
    """Yields a PlanEntry, the texts to show, for each method in `rows`, which has the columns of `Plan.rows`.

    With `warns_of_no_tests`, a method that no test uses is said to have none.
    """
    reasons = reason_phrases(ranking, "method", rows["reasons"], with_checking=False)
    checks = map(_check_phrases, rows["check"], rows["reasons"])
    for entry, why, check in zip(bare_entries(rows, warns_of_no_tests), reasons, checks, strict=True):
        yield entry._replace(reasons=why, checks=check)


def bare_entries(rows: pd.DataFrame, warns_of_no_tests: bool) -> Iterator[PlanEntry]:
    """Yields a PlanEntry with each method's name, size and tests, but with no reasons or checks.

    With `warns_of_no_tests`, a method that no test uses is said to have none.
    """
    rows = rows[["entity", "rank", "class", "method", "SLOC", "tests", "coverage"]]
    for entity, rank, owner, method, lines, tests, coverage in rows.astype(object).where(rows.notna(), None).to_numpy():
        size = [counted(lines, "line")] if lines is not None else []
        tested = describe_tests(tests, coverage, warns_of_no_tests, owner not in (None, FREE_FUNCTIONS))
        yield PlanEntry(entity, rank, method_name(owner, method), [*size, *tested], [], [])


def by_file(entries: Iterable[PlanEntry]) -> dict[str, list[PlanEntry]]:
    """Groups entries by file, and keeps their order. So the file of the first entry comes first."""
    groups: dict[str, list[PlanEntry]] = {}
    for entry in entries:
        groups.setdefault(entry.entity.file, []).append(entry)
    return groups


def describe_checks(checks: list[Finding], why: RowReasons) -> str:
    """Returns the text of the `check` column: the findings, then the kinds of testing that suit a Mandelbug there."""
    return "; ".join(_check_phrases(checks, why))


def _check_phrases(checks: list[Finding], why: RowReasons) -> list[str]:
    techniques = describe_constructs(why.constructs)[1]
    return [
        *map(describe_with_line, checks),
        *([f"Mandelbugs here are best found by {techniques}"] if techniques else []),
    ]


def method_name(owner: str | None, method: str | None) -> str:
    """Returns `Class.method`, a free function's name, or "(not parsed)" for the row of a file that did not parse."""
    owner = None if owner == FREE_FUNCTIONS else owner
    return ".".join(filter(None, [owner and simple_name(owner), method])) or "(not parsed)"
