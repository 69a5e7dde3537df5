"""Writes a table to a file, in the format that the file's extension names. A failed write leaves the old file whole."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from faultrank.output.markdown import as_markdown
from faultrank.output.progress import clear_progress, show_progress
from faultrank.output.terminal import escape_controls

if TYPE_CHECKING:
    import pandas as pd

STANDARD_OUTPUT = Path("-")
# Text that starts with apostrophes before such a character gets one more, so that a reader can undo the guard.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile('[,"\n]')


def as_csv(table: "pd.DataFrame") -> str:
    """Returns a table as CSV text. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    cells = [_cells(table.iloc[:, place]) for place in range(table.shape[1])]
    return _csv(list(table.columns), cells, [kind.kind == "f" for kind in table.dtypes])


def _cells(column: "pd.Series") -> list[object]:
    shown = column.astype(str) if column.dtype.kind in "mM" else column
    return [None if is_empty else value for value, is_empty in zip(shown.tolist(), column.isna().tolist(), strict=True)]


def columns_as_csv(columns: Mapping[str, Sequence[Any]], measures: Collection[str]) -> str:
    """Returns plain lists as CSV text, without pandas. The columns named in `measures` are written as floats."""
    return _csv(list(columns), list(columns.values()), [name in measures for name in columns])


def _csv(names: list[str], columns: Sequence[Sequence[Any]], are_floats: list[bool]) -> str:
    """Returns CSV in which no text can become a spreadsheet formula. Values repeat often, so each is formatted once."""
    number = lru_cache(maxsize=None)(lambda value: "" if value is None else f"{value + 0.0:.10g}")
    other = lru_cache(maxsize=None, typed=True)(_field)
    spelled = [map(number if is_float else other, column) for column, is_float in zip(columns, are_floats, strict=True)]
    rows = [",".join(map(_field, names)), *map(",".join, zip(*spelled, strict=True))]
    return "".join([f"{row}\n" if row else '""\n' for row in rows])


def _field(value: object) -> str:
    if value is None:
        return ""
    text = _guard(value) if isinstance(value, str) else str(value)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _guard(value: str) -> str:
    text = value.replace("\r\n", "\n").replace("\r", "\n")  # many readers would start a row at a lone CR
    return f"'{text}" if _FORMULA.match(value) else text


def as_json(table: "pd.DataFrame") -> str:
    """Returns a table as a JSON array, with an object for each row."""
    encodable = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]).columns:
        encodable[name] = table[name].map(lambda value: _encoded(value).decode() if isinstance(value, str) else value)
    return encodable.to_json(orient="records", indent=1, date_format="iso", double_precision=15) + "\n"


FORMATS: dict[str, Callable[["pd.DataFrame"], str]] = {".csv": as_csv, ".json": as_json, ".md": as_markdown}


def write_table(table: "pd.DataFrame", path: Path) -> None:
    """Writes a table as CSV, JSON or Markdown, by the path's extension. The path "-" prints CSV."""
    show_progress("Writing")
    if wants_csv(path):
        write_csv(as_csv(table), path)
    else:
        write_text(FORMATS[path.suffix.lower()](table), path)


def wants_csv(path: Path) -> bool:
    """Tells whether output to this path is CSV."""
    return path == STANDARD_OUTPUT or path.suffix.lower() == ".csv"


def write_csv(text: str, path: Path) -> None:
    """Writes CSV text to a file, or to standard output if the path is "-"."""
    if path == STANDARD_OUTPUT:
        clear_progress()
        sys.stdout.buffer.write(_encoded(escape_controls(text)))
        sys.stdout.buffer.flush()
    else:
        write_text(text, path)


def write_text(text: str, path: Path) -> None:
    """Replaces a file with this text in UTF-8. The old file stays whole until the new text is on the disk."""
    write_bytes(_encoded(text), path)


def write_bytes(data: bytes, path: Path) -> None:
    """Replaces `path`, or the file that it links to, but only after all of `data` is on the disk.

    The replacement is atomic, except that a pipe or a file with several hard links is written in place.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists() and (target.stat().st_nlink > 1 or not target.is_file()):
            draft.unlink()  # the draft proved that there is space; free it for the target
            target.write_bytes(data)  # a rename would break its hard links, or replace a pipe
            return
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
