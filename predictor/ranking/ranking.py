"""Rankings: scored rows, added up from classes to files to modules, and put in order."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

import numpy as np
import pandas as pd

from predictor.errors import DataError
from predictor.evaluation.accuracy import roc_area
from predictor.models.model import Model
from predictor.models.scoring import score
from predictor.tables.fault_lists import Faults, join
from predictor.tables.table import PLURAL, Level, Table

RankLevel = Literal["file", "class", "module"]
Order = Literal["risk", "density"]

_EMPTY = "has no code"
_LEADERS_NAMED = 3
_REPLACED_COLUMNS = ("rank", "score", "sloc", "reasons", "problem")


@dataclass(frozen=True)
class Ranking:
    """Each table has `rank`, the identity columns, `score`, `SLOC` and `reasons`, the riskiest row first."""

    source: str
    level: Level | None  # the one that was asked for; None for a table that does not say what its rows are
    tables: Mapping[Level | None, pd.DataFrame]  # that level, and the others that the model's scores reach
    model: Model
    order: Order
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        result = self.tables[self.level].copy()
        result.attrs["notes"] = self.notes
        return result


def scored_rows(model: Model, table: Table, labels: Mapping[str, str]) -> pd.DataFrame:
    """The table's identity columns with `score`, `SLOC` and `reasons`, in the table's order."""
    scored = score(model, table)
    size = table.size_column()
    reasons, failures = scored.in_words(labels), failure_reasons(table)
    measured = reasons.str.replace(r"(no metric stands out)?(; )?(estimated: [^;]*)?$", "", regex=True)
    reasons = reasons.mask(failures != "", (failures + "; " + measured).str.removesuffix("; "))
    is_empty = failures == _EMPTY
    scores, reasons = scored.scores.mask(is_empty, 0.0), reasons.mask(is_empty, _EMPTY)
    replaced = [name for name in table.identity.columns if name.casefold() in _REPLACED_COLUMNS]
    return table.identity.drop(columns=replaced).assign(
        score=scores, SLOC=table.numbers[size] if size else np.nan, reasons=reasons
    )


def failure_reasons(table: Table) -> "pd.Series[str]":
    """For each row whose file failed to parse, what became of it; "" for the others."""
    rows, size = table.identity.reindex(columns=["parse", "problem"]).astype("str").fillna(""), table.size_column()
    causes = (" (" + rows["problem"] + ")").replace(" ()", "")
    reasons = "could not be parsed" + causes + ", so its missing metrics are estimated"
    if size:
        reasons = reasons.mask(table.numbers[size] == 0, _EMPTY)
    return reasons.where(rows["parse"] == "failed", "")


def added_up(rows: pd.DataFrame, level: Level, groups: "pd.Series[str]", names: "pd.Series[str]") -> pd.DataFrame:
    """Sum scored rows of `level` by group. The result has `score`, `SLOC` and `reasons`, indexed by group."""
    members = rows[["score", "SLOC", "reasons"]].assign(group=groups, name=names)
    grouped = members.sort_values(["score", "name"], ascending=[False, True]).groupby("group", sort=False)
    totals = grouped[["score", "SLOC"]].sum(min_count=1)
    leaders: dict[str, list[tuple[str, float, str]]] = {}
    for group, *leader in grouped.head(_LEADERS_NAMED)[["group", "name", "score", "reasons"]].to_numpy():
        leaders.setdefault(group, []).append(tuple(leader))
    reasons = [
        _group_reasons(level, count, total, leaders[group])
        for group, total, count in zip(totals.index, totals["score"], grouped.size(), strict=True)
    ]
    return totals.assign(reasons=reasons)


def _group_reasons(level: Level, count: int, total: float, leaders: list[tuple[str, float, str]]) -> str:
    name, _, reasons = leaders[0]
    if level == "file":
        shares = ", ".join(f"{PurePosixPath(file).name} ({part / (total or 1):.0%})" for file, part, _ in leaders)
        return f"{count:,} files, led by {shares}" if count > 1 else f"only {PurePosixPath(name).name}: {reasons}"
    short = name.replace("::", ".").rpartition(".")[2]
    return f"{count:,} {PLURAL[level]}, led by {short}: {reasons}" if count > 1 else reasons


def in_order(rows: pd.DataFrame, order: Order) -> pd.DataFrame:
    """Number scored rows from the riskiest. By `density`, a score becomes the risk per line of code."""
    if order == "density":
        if rows["SLOC"].isna().all():
            raise DataError("--order density needs a column of lines of code, such as SLOC or LOC")
        lines = rows["SLOC"].fillna(rows["SLOC"].median())
        rows = rows.assign(score=(rows["score"] / lines).where(lines > 0, 0.0))
    elif order != "risk":
        raise DataError(f"unknown order {order!r}: choose risk or density")
    ordered = rows.sort_values(["score", "SLOC"], ascending=False, kind="stable", ignore_index=True)
    if (ordered["SLOC"].dropna() % 1 == 0).all():
        ordered["SLOC"] = ordered["SLOC"].astype("Int64")
    ordered.insert(0, "rank", np.arange(1, len(ordered) + 1))
    return ordered


def track_record(rows: pd.DataFrame, table: Table, faults: Faults) -> list[str]:
    """Notes on how well the scores of a table's rows agree with known faults, beside ranking by size."""
    joined = join(faults, table)
    known = rows.assign(faults=joined.counts).dropna(subset="faults")
    areas = [
        f"{roc_area(known['faults'], known[column].fillna(0)):.3f} for {name}"
        for column, name in (("score", "the model"), ("SLOC", "size alone"))
        if known[column].notna().any()
    ]
    return [*joined.notes, *([] if known["faults"].all() else [f"ROC area on those faults: {', '.join(areas)}."])]
