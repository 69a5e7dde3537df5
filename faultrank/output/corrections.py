"""Writing typed reports or faults over an earlier list, which a person may have corrected and a spreadsheet saved."""

import csv
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
from charset_normalizer import from_bytes

from faultrank.errors import InputError, input_errors
from faultrank.output.files import FORMATS, STANDARD_OUTPUT, write_bytes, write_table
from faultrank.output.markdown import plain
from predictor.fault_types import read_type
from predictor.tables.sheets import fold, read_grid
from predictor.trackers.recognition import is_fault_list
from predictor.trackers.rerun import SavedRow, update
from predictor.trackers.seals import seal_of

Rows = list[list[Any]]  # cells exactly as the file has them, which in JSON need not be text


@dataclass(frozen=True)
class _Layout:
    split: Callable[[str], Rows]
    join: Callable[[Rows], str]
    text: Callable[[Any], str] = lambda cell: "" if cell is None else str(cell)


@input_errors()
def write_around_corrections(table: pd.DataFrame, path: Path) -> None:
    """Write `table`, keeping every row, column and edit that a person has made in `path`. Adds to the table's notes."""
    if path == STANDARD_OUTPUT or not path.is_file() or not path.stat().st_size:
        return write_table(table, path)
    data = path.read_bytes()
    # The file goes back in its own encoding, so that text in a code page that we do not know survives.
    found = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=100).best()
    if found is None or data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is not a text file, and may hold corrections: give -o another name")
    text = str(found)
    saved_as, written_as = _layouts(path, text)
    rows = saved_as.split(text)
    needed = {"id", "type", "file", "class"} & set(table.columns)
    start = next((at for at, row in enumerate(rows) if needed <= {fold(str(cell)) for cell in row}), None)
    if start is None:
        if is_fault_list(path):
            raise InputError(
                f"{path} may hold corrections, but has no header with {', '.join(sorted(needed))}: restore those "
                "names, or give -o another file"
            )
        return write_table(table, path)
    # The last rows of any layout are the table's, each cell escaped as that layout needs.
    spelled = written_as.split(FORMATS[path.suffix.lower()](table))[::-1][: len(table)][::-1]
    rows[start:], note = _updated(rows[start:], saved_as, table, spelled)
    encoding = "utf_8_sig" if found.encoding == "utf_8" and found.bom else found.encoding
    write_bytes(saved_as.join(rows).encode(encoding, errors="replace"), path)
    table.attrs["notes"] = [*table.attrs.get("notes", []), f"Updated {path}: {note}."]
    return None


def _updated(rows: Rows, layout: _Layout, table: pd.DataFrame, spelled: Rows) -> tuple[Rows, str]:
    """`rows` starts at the header."""
    header, *body = rows
    names = [fold(layout.text(cell)) for cell in header]
    places = {name: names.index(name) for name in table.columns if name in names}

    def read(row: list[Any]) -> SavedRow:
        cells = [layout.text(cell) for cell in row]
        ours = {name: cells[at] for name, at in places.items() if at < len(cells)}
        return SavedRow(ours, any(cell.strip() for at, cell in enumerate(cells) if at not in places.values()))

    saved = [read(row) for row in body]
    # Remarks and totals under the last typed row stay at the bottom.
    typed = [at for at, row in enumerate(saved) if seal_of(row.cells) or read_type(row.cells.get("type", ""))]
    end = typed[-1] + 1 if typed else len(saved)
    fresh = [{str(name): str(cell) for name, cell in row.items()} for row in table.to_dict("records")]
    steps = update(saved[:end], fresh)

    result = []
    for step in steps:
        row = [] if step.saved is None else body[step.saved]
        if step.fresh is not None:
            row = [cell for cell, _ in zip_longest(row, header, fillvalue="")]
            for name, cell in zip(table.columns, spelled[step.fresh], strict=True):
                if name in places:
                    row[places[name]] = cell
        result.append(row)
    kept = len({step.saved for step in steps if step.fresh is None}.intersection(typed))
    added = sum(step.saved is None for step in steps)
    removed = end - (len(steps) - added)
    note = f"edited rows kept: {kept:,}; rows added: {added:,}; unedited rows removed: {removed:,}"
    return [header, *result, *body[end:]], note


def _layouts(path: Path, text: str) -> tuple[_Layout, _Layout]:
    """How the file is saved now, and how `FORMATS` writes one of its kind."""
    if path.suffix.lower() == ".md":
        markdown = _Layout(_markdown_rows, _markdown_text, plain)
        return markdown, markdown
    delimiter = read_grid(path).delimiter  # refuses a file that is damaged, and says where
    if delimiter is None:
        return _Layout(_json_rows, _json_text), _Layout(_json_rows, _json_text)
    return _csv(delimiter, "\r\n" if "\r\n" in text else "\n"), _csv(",", "\n")


def _csv(delimiter: str, line_end: str) -> _Layout:
    def split(text: str) -> Rows:
        return list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True))

    def join(rows: Rows) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
        return text.getvalue()

    return _Layout(split, join)


def _json_rows(text: str) -> Rows:
    records = json.loads(text)
    names = list(dict.fromkeys(name for record in records for name in record))
    return [names, *([record.get(name, "") for name in names] for record in records)]


def _json_text(rows: Rows) -> str:
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]], indent=1) + "\n"


def _markdown_rows(text: str) -> Rows:
    """A line outside the table is a row of one cell."""
    return [
        [cell.strip() for cell in re.findall(r"\|((?:\\\||[^|])*)", re.sub(r"(?<!\\)\|$", "", line.strip()))]
        if line.lstrip().startswith("|") and line.count("|") > 2
        else [line]
        for line in text.splitlines()
    ]


def _markdown_text(rows: Rows) -> str:
    return "".join(f"| {' | '.join(row)} |\n" if len(row) > 1 else f"{row[0]}\n" for row in rows)
