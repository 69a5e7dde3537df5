"""Mandelbug rankings as people read them: the constructs in each row, and the checking that suits it."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from extractor.linking.system import System
from extractor.metrics import concurrency
from faultrank.jobs.constructs import construct_table
from faultrank.jobs.tables import LABELS
from predictor.models.model import Model
from predictor.models.scoring import phrase, score
from predictor.ranking.ranking import failure_reasons
from predictor.tables.table import Level, Table

_CONSTRUCT_METRICS = [metric.name for metric in concurrency.FAMILY.metrics]
_OTHER_REASONS = 2


def with_constructs(
    tables: Mapping[Level | None, pd.DataFrame], model: Model, measured: Table, system: System
) -> dict[Level | None, pd.DataFrame]:
    """Scored tables, not yet in order, whose reasons begin with their constructs and end with the checking."""
    result = dict(tables)
    for level, rows in tables.items():
        if level and level != "method":
            words = constructs_of(rows, system, level)
            others = _other_reasons(model, measured) if level == measured.level else _leaders(rows["reasons"])
            lines = zip(words["constructs"], others, words["checking"], strict=True)
            result[level] = rows.assign(reasons=[_line(*parts) for parts in lines])
    return result


def constructs_of(rows: pd.DataFrame, system: System, level: Level) -> pd.DataFrame:
    """The `constructs` and `checking` of these rows, in their order."""
    words = construct_table(system, level)
    keys = [name for name in ("module", "file", "class", "line") if name in words]
    joined = rows[keys].merge(words.drop_duplicates(keys), on=keys, how="left")
    return joined[["constructs", "checking"]].fillna("").set_axis(rows.index)


def _other_reasons(model: Model, measured: Table) -> list[str]:
    """Such as size and recent change."""
    scored = score(model, measured)
    values, parts = (each.drop(columns=_CONSTRUCT_METRICS, errors="ignore") for each in (scored.values, scored.parts))
    reasons = replace(scored, values=values, parts=parts).reasons(_OTHER_REASONS)
    return [
        "; ".join(filter(None, [failure, *(phrase(reason, LABELS) for reason in own)]))
        for own, failure in zip(reasons, failure_reasons(measured), strict=True)
    ]


def _leaders(reasons: "pd.Series[str]") -> list[str]:
    """Of a sum's reasons, the members that lead it. The leader's own reasons would repeat the constructs."""
    return [line.partition(": ")[0] if " led by " in line or line.startswith("only ") else "" for line in reasons]


def _line(constructs: str, others: str, checking: str) -> str:
    return "; ".join(filter(None, [constructs, others, checking and f"check by {checking}"])) or "no metric stands out"
