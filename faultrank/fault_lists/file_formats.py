"""Splits a saved CSV, JSON or Markdown file into cells, and joins the cells again in the same format."""

import csv
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faultrank.output.markdown import unescape_cell
from predictor.tables.sheets import read_grid

Rows = list[list[Any]]  # cells exactly as the file has them, which in JSON need not be text


@dataclass(frozen=True)
class FileFormat:
    """The functions that split a file's text into cells, join the cells again, and read a cell as text."""

    split: Callable[[str], Rows]
    join: Callable[[Rows], str]
    text: Callable[[Any], str] = lambda cell: "" if cell is None else str(cell)


def file_formats(path: Path, text: str) -> tuple[FileFormat, FileFormat]:
    """Returns the format in which the file is saved now, and the format in which faultrank writes such a file.

    `text` is the content of the file. The two differ only for CSV, in its delimiter and line ends.
    """
    if path.suffix.lower() == ".md":
        markdown = FileFormat(_markdown_rows, _markdown_text, unescape_cell)
        return markdown, markdown
    delimiter = read_grid(path).delimiter  # refuses a file that is damaged, and says where
    if delimiter is None:
        return FileFormat(_json_rows, _json_text), FileFormat(_json_rows, _json_text)
    return _csv(delimiter, "\r\n" if "\r\n" in text else "\n"), _csv(",", "\n")


def _csv(delimiter: str, line_end: str) -> FileFormat:
    def split(text: str) -> Rows:
        return list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True))

    def join(rows: Rows) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
        return text.getvalue()

    return FileFormat(split, join)


def _json_rows(text: str) -> Rows:
    records = json.loads(text)
    names = list(dict.fromkeys(name for record in records for name in record))
    return [names, *([record.get(name, "") for name in names] for record in records)]


def _json_text(rows: Rows) -> str:
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]], indent=1) + "\n"


def _markdown_rows(text: str) -> Rows:
    """Splits Markdown into rows of cells. A line outside the table becomes a row of one cell."""
    return [
        [cell.strip() for cell in re.findall(r"\|((?:\\\||[^|])*)", re.sub(r"(?<!\\)\|$", "", line.strip()))]
        if line.lstrip().startswith("|") and line.count("|") > 2
        else [line]
        for line in text.splitlines()
    ]


def _markdown_text(rows: Rows) -> str:
    return "".join(f"| {' | '.join(row)} |\n" if len(row) > 1 else f"{row[0]}\n" for row in rows)
