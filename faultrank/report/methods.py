"""Builds the data on a tree's methods and on the plan's order, for the report's scripts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from msgspec import Struct

from extractor.entities import FREE_FUNCTIONS
from extractor.levels import Level
from faultrank.output.listing import decimals_for
from faultrank.output.plan import describe_checks, method_name
from faultrank.output.plan_summary import describe_scope
from faultrank.output.reasons import describe_reasons
from faultrank.output.terminal import printable
from faultrank.output.wording import describe_scores
from faultrank.planning.splitting import RISK_DECIMALS
from faultrank.ranking.ranking import Ranking
from faultrank.report_data.data import MethodDetails
from predictor.ranking.order import in_order

Numbers = list[float | None]


class MethodColumns(Struct):
    """A tree's methods, with one list for each column. That is the smallest and fastest form for 150,000 methods."""

    meaning: str
    decimals: int
    name: list[str]
    owners: list[str]  # the classes' full names, and "" for a free function
    owner: list[int]  # its position among the owners
    file: list[int]  # its position among the files
    line: Numbers
    end: Numbers
    lines: Numbers
    risk: list[float]
    fixes: list[int | None]
    tests: list[int] | None  # None if the tree has no tests
    warns_of_no_tests: bool
    coverage: Numbers | None
    words: dict[int, tuple[str, str]]  # by position, its reasons and what to check


class PlanOrder(Struct):
    """The order in which to read rows, and their sizes. The page fills any budget from this."""

    kind: str  # what the rows are, such as "method"
    order: list[int]  # the rows' positions, with the highest risk per line first
    sizes: list[float]  # the lines of each row, in that order
    risk_read: float = 0  # of the methods that are left out of `order` because they have been read
    scope: tuple[str, str] = ("the whole tree", "")  # the phrases of `describe_scope`
    split: int | None = None  # the number of parts that was asked for


def positions_in_page(methods: MethodDetails, by_density: bool) -> "pd.Series[int]":
    """Returns each method's position in the HTML page: by falling risk, or in the plan's order if `by_density`."""
    rows = methods.rows if by_density else methods.rows.sort_values(["risk", "SLOC"], ascending=False, kind="stable")
    return pd.Series(np.arange(len(rows)), rows.index)


def method_columns(methods: MethodDetails, place: "pd.Series[int]", files: Sequence[str]) -> MethodColumns:
    """Returns the data on every method for the HTML page, as a list for each column.

    `place` gives each method's position in the page, and `files` are the paths that the methods refer to by index.
    """
    rows, plan, whys = methods.rows.loc[place.index], methods.plan, methods.plan.rows["reasons"]
    reasons = describe_reasons(plan.ranking, "method", whys, with_checking=False)
    words = zip(map(printable, reasons), map(describe_checks, plan.rows["check"], whys), strict=True)
    classes = rows["class"].fillna("").replace(FREE_FUNCTIONS, "")
    names = map(method_name, classes.tolist(), rows["method"].fillna("").tolist())
    owner, owners = pd.factorize(classes)
    return MethodColumns(
        meaning=describe_scores(plan.ranking, "method", per_line=False),
        decimals=decimals_for(rows["risk"]),
        name=list(map(printable, names)),
        owners=list(map(printable, owners)),
        owner=owner.tolist(),
        file=pd.Index(files).get_indexer(pd.Index(rows["file"])).tolist(),
        line=_numbers(rows["line"]),
        end=_numbers(rows["end_line"]),
        lines=_numbers(rows["SLOC"]),
        risk=rows["risk"].round(RISK_DECIMALS).tolist(),
        fixes=[None if fixes is None else len(fixes) for fixes in rows["fixes"]],
        tests=rows["tests"].tolist() if methods.has_tests else None,
        warns_of_no_tests=plan.warns_of_no_tests,
        coverage=_numbers(rows["coverage"]) if rows["coverage"].notna().any() else None,
        words=dict(zip(place[whys.index].tolist(), words, strict=True)),
    )


def plan_of_methods(methods: MethodDetails, place: "pd.Series[int]") -> PlanOrder:
    """Returns the order in which to read the unread methods, as their positions in the page (`place`), with sizes."""
    scope, is_listed = methods.plan.scope, methods.plan.ranking.is_listed("method")
    read = float(methods.rows["risk"][scope.is_read & is_listed].sum())
    order = place[methods.sizes.index].tolist()
    return PlanOrder("method", order, methods.sizes.tolist(), read, describe_scope(scope), methods.plan.split)


def plan_of_rows(ranking: Ranking, level: Level | None) -> PlanOrder | None:
    """Returns a reading order for the ranking's own rows, for when there are no methods. None if sizes are unknown."""
    rows = ranking.tables[level]
    if not rows["SLOC"].sum():
        return None
    ordered = in_order(rows[["SLOC"]].assign(score=rows["risk"], at=range(len(rows))), "density", level)
    sizes = ordered["SLOC"].astype(float)
    return PlanOrder(level or "row", ordered["at"].tolist(), sizes.fillna(sizes.median()).tolist())


def _numbers(column: "pd.Series[float]") -> Numbers:
    """msgspec writes NaN as null."""
    return list(column.astype(float).tolist())
