"""Writes a review as the table that the API returns and `-o` writes."""

from collections.abc import Sequence

import pandas as pd

from extractor.entities import FREE_FUNCTIONS
from faultrank.output.hazards import hazard_records
from faultrank.output.review.findings import describe_row_findings
from faultrank.output.review.wording import (
    describe_main_methods,
    describe_trend,
    display_name,
    format_rise,
    headline,
    review_notes,
)
from faultrank.review.review import Review, ReviewRow, RiskChange, is_hazard

_IDENTITY = {
    "method": ["language", "module", "file", "class", "method", "line", "end_line"],
    "file": ["language", "module", "file"],
    "module": ["language", "module"],
}
_FIGURES = ["change", "lines_changed", "score", "score_before", "findings", "tests", "coverage"]
_HAZARDS = ["new_hazards", "removed_hazards"]
_TYPES = dict.fromkeys(["rank", "lines_changed", *_HAZARDS], "int64")
_TYPES |= dict.fromkeys(["line", "end_line", "tests"], "Int64")
_TYPES |= dict.fromkeys(["score", "score_before", "coverage"], "float64")


def review_frame(review: Review) -> pd.DataFrame:
    """Returns a row for each changed method, file or module. The notes and the tree's totals are in `attrs`."""
    if review.level == "method":
        records = list(map(_row_record, review.rows))
    else:
        records = list(map(_risk_change_record, review.risk_changes[review.level]))
    columns = ["rank", *_IDENTITY[review.level], *_FIGURES, *(["methods"] if review.level != "method" else [])]
    columns += _HAZARDS
    frame = pd.DataFrame([{"rank": rank, **each} for rank, each in enumerate(records, 1)], columns=columns)
    frame = frame.astype({name: _TYPES.get(name, "str") for name in columns})
    frame.attrs = {
        "notes": [*review_notes(review), headline(review), *([describe_trend(review)] if review.rows else [])],
        "score": review.after.score,
        "score_before": review.before.score,
        "SLOC": review.after.lines,
        "SLOC_before": review.before.lines,
        "new_hazards": hazard_records(review.hazards.new),
        "removed_hazards": hazard_records(review.hazards.removed),
    }
    return frame


def _row_record(row: ReviewRow) -> dict[str, object]:
    entity, is_method = row.entity, row.entity.level == "method"
    owner = entity.parent if is_method and entity.parent else entity
    lines = row.difference.added or row.difference.deleted
    return (
        _figures(row)
        | _hazard_counts([row])
        | {
            "language": row.language,
            "module": row.file.module,
            "file": entity.file,
            "class": owner.name or (FREE_FUNCTIONS if is_method and entity.name else None),
            "method": entity.name if is_method else None,
            "line": entity.line or lines[0],
            "end_line": entity.span[1] or lines[-1],
            "findings": "; ".join(describe_row_findings(row)),
        }
    )


def _risk_change_record(risk_change: RiskChange) -> dict[str, object]:
    return (
        _figures(risk_change)
        | _hazard_counts(risk_change.rows)
        | {
            "language": "+".join(sorted({row.language for row in risk_change.rows})),
            "module": risk_change.entity.module,
            "file": risk_change.entity.file,
            "findings": "; ".join(
                f"{display_name(row.entity)}, {each}" for row in risk_change.rows for each in describe_row_findings(row)
            ),
            "methods": describe_main_methods(risk_change, format_rise),
        }
    )


def _hazard_counts(rows: Sequence[ReviewRow]) -> dict[str, object]:
    return {
        "new_hazards": sum(is_hazard(finding) for row in rows for finding in row.findings),
        "removed_hazards": sum(len(row.removed_hazards) for row in rows),
    }


def _figures(each: ReviewRow | RiskChange) -> dict[str, object]:
    return {name: getattr(each, name) for name in _FIGURES if name != "findings"}
