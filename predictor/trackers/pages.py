"""Reads a tracker export (CSV, xlsx, JSON or a DataFrame) as one sheet for each of its pages."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from predictor.errors import DataError
from predictor.tables.sheets import Row, Sheet, decode, fold, read_bytes, read_grid, sheet_from_grid, sheet_from_records
from predictor.tables.table import TableSource
from predictor.trackers.export_errors import advice_on_json, refuse_unread_format
from predictor.trackers.json_records import as_cell, flatten
from predictor.trackers.vocabulary import all_column_names

_STARTS_AS_JSON = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*(\[[\s\0]*[][{]|\{)")
# A row with an id is a report and not a header, even if other cells say "Bug" and "Summary".
_ID = re.compile(r"(?:[\w./-]*#)?(?:\w+-)?\d+")
_BETWEEN_PAGES = re.compile(r"[\s\ufeff]*")
# The keys under which the APIs of Jira, Redmine, MantisBT, Bugzilla and Azure DevOps list their reports.
_LISTS = ("issues", "bugs", "value")
# Azure DevOps writes System.Title and Microsoft.VSTS.Common.ClosedDate; pandas, Labels.1 for a second Labels.
_COLUMN_PREFIX_OR_SUFFIX = re.compile(r"^(?:System|Microsoft\.VSTS\.\w+|fields)\.|\.\d+$")


def read_pages(source: TableSource) -> list[Sheet]:
    """Reads a tracker export, and returns a Sheet for each page that was concatenated into it."""
    if isinstance(source, pd.DataFrame):
        frame = source.reset_index() if any(source.index.names) else source
        return [_sheet("the DataFrame", frame.columns, frame.astype(object).where(frame.notna(), None).to_numpy())]
    path = Path(source)
    data = read_bytes(path)
    refuse_unread_format(path, data)
    return [_json_sheet(path, decode(data, path))] if _STARTS_AS_JSON.match(data) else _table_pages(path)


def _table_pages(path: Path) -> list[Sheet]:
    """Splits a file at each repeated header. Jira repeats a column for each value, so pages differ in width."""
    grid, names = read_grid(path), all_column_names()
    ids, summaries = ({fold(name) for name in names[part]} for part in ("id", "summary"))
    rows: list[Row] = []
    starts: list[int] = []
    for row in grid.rows:
        words = {fold(cell) for cell in row.cells if len(cell) < 40}
        header = rows[starts[-1]].cells if starts else []
        if header and (parts := _split_row_from_header(row, header)):
            rows.append(parts[0])
            starts.append(len(rows))
            row = parts[1]
        elif words & summaries and (words & ids or "#" in row.cells) and not any(map(_ID.fullmatch, row.cells)):
            starts.append(len(rows))
        rows.append(row)
    known = [name for each in names.values() for name in each]
    pages = [replace(grid, rows=rows[start:end]) for start, end in pairwise([0, *starts[1:], len(rows)])]
    return [sheet_from_grid(page, str(path), known) for page in pages]


def _split_row_from_header(row: Row, header: list[str]) -> tuple[Row, Row] | None:
    """Splits a line that holds both a page's last row and the next page's header, or returns None."""
    last = len(header) - 1
    if last < 1 or len(row.cells) <= len(header) or row.cells[last + 1] != header[1]:
        return None
    cell = re.sub(rf'\ufeff?"?{re.escape(header[0])}"?$', "", row.cells[last])
    return Row(row.line, [*row.cells[:last], cell]), Row(row.line, [header[0], *row.cells[last + 1 :]])


def _json_sheet(path: Path, text: str) -> Sheet:
    records = [record for page in _json_values(path, text) for record in _records(path, page)]
    # GitHub's REST API lists pull requests among the issues.
    flat = [flatten(record) for record in records if not record.get("pull_request")]
    names = list(dict.fromkeys(name for record in flat for name in record)) or ["number", "title"]
    return _sheet(str(path), names, ([record.get(name) for name in names] for record in flat))


def _json_values(path: Path, text: str) -> Iterator[Any]:
    """Yields each JSON document in the text. `gh --paginate` and `>>` write several, one after another."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while (gap := _BETWEEN_PAGES.match(text, at)) and gap.end() < len(text):
        try:
            value, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise DataError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}); save it again") from error
        yield value


def _records(path: Path, value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [record for item in value for record in _records(path, item)]
    if isinstance(value, dict):
        if lists := [value[name] for name in _LISTS if isinstance(value.get(name), list)]:
            return _records(path, lists[0])
        if value.keys() & {"title", "summary", "subject", "fields"} and isinstance(value.get("fields", {}), dict):
            return [value]
        if not (advice := advice_on_json(value)):
            return [{name: cell for name, cell in value.items() if name != "fields"}]
        raise DataError(f"{path} {advice}")
    raise DataError(f"{path} is not a list of reports: expected an object for each, with an id and a summary")


def _sheet(source: str, header: Iterable[object], records: Iterable[Iterable[object]]) -> Sheet:
    names = [_COLUMN_PREFIX_OR_SUFFIX.sub("", str(name)) for name in header]
    return sheet_from_records(source, names, (map(as_cell, record) for record in records))
