"""Flattens a report from a tracker's JSON, so that it has the columns that it would have in a CSV export."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from grammars import load
from predictor.tables.sheets import fold

_GITLAB_ISSUE = re.compile(r"/projects/(?P<project>\d+)/issues/(?P<number>\d+)$")

Record = dict[str, Any]


def flatten(record: Record) -> Record:
    """Returns a report's JSON object with its nested fields, custom fields and links to duplicates at the top level."""
    flat = {**dict(_custom_fields(record)), **record, **record.get("fields", {})}
    for link in _objects(flat.get("issuelinks")):
        for direction in "outward", "inward":
            if isinstance(other := link.get(f"{direction}Issue"), dict):
                flat.setdefault(f"{direction} issue link ({as_cell(link.get('type'))})", []).append(other.get("key"))
    if originals := list(_related_originals(record)):
        flat["related issues"] = [f"Is duplicate of #{number}" for number in originals]
    if address := _field(record, "_links", "closed_as_duplicate_of"):
        flat["resolution"] = "duplicate"
        original = _GITLAB_ISSUE.search(str(address))
        if original and original["project"] == str(record.get("project_id", original["project"])):
            flat["duplicate of"] = original["number"]
    return flat


def as_cell(value: object) -> object:
    """Reduces a nested JSON value to a cell: the name or number of an object, or the words of Jira's rich text.

    A list becomes a line for each item, and any other value is returned unchanged.
    """
    if isinstance(value, list | tuple | np.ndarray):
        return "\n".join(str(as_cell(item)) for item in value)
    if isinstance(value, dict):
        names = ("nameWithOwner", "name", "number", "text", "content")
        return as_cell(next((value[name] for name in names if value.get(name)), ""))
    return value


def _custom_fields(record: Record) -> Iterator[tuple[str, object]]:
    """Yields the name and value of Redmine's and MantisBT's custom fields. None may replace the id or the summary."""
    reserved = {fold(name) for part in ("id", "summary") for name in load("trackers")["columns"][part]}
    for field in _objects(record.get("custom_fields")):
        name = field.get("name") or _field(field, "field", "name")
        if name and fold(str(name)) not in reserved:
            yield str(name), field.get("value")


def _related_originals(record: Record) -> Iterator[object]:
    """Yields the numbers of the reports that this one duplicates, by its relations."""
    for relation in _objects(record.get("relations")):
        # Redmine lists the same relation under both reports.
        if relation.get("relation_type") == "duplicates" and relation.get("issue_id") == record.get("id"):
            yield relation.get("issue_to_id")
        elif relation.get("rel") == "System.LinkTypes.Duplicate-Reverse":  # Azure DevOps' "Duplicate Of"
            yield str(relation.get("url")).rpartition("/")[2]
    for relation in _objects(record.get("relationships")):  # MantisBT
        if _field(relation, "type", "name") == "duplicate-of":
            yield _field(relation, "issue", "id")


def _objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _field(record: Record, outer: str, inner: str) -> object:
    nested = record.get(outer)
    return nested.get(inner) if isinstance(nested, dict) else None
