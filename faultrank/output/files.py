"""Writing a table to a file, in the format that its extension names, whole or not at all."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from faultrank.output.markdown import as_markdown
from faultrank.output.terminal import harmless

if TYPE_CHECKING:
    import pandas as pd

STANDARD_OUTPUT = Path("-")
# Text that starts with apostrophes before such a character gets one more, so that a reader can undo the guard.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_csv(table: "pd.DataFrame") -> str:
    """CSV in which no text can become a formula in a spreadsheet."""
    guarded = table.rename(columns=_guard)
    for name in guarded.select_dtypes(exclude=["number", "bool"]).columns:
        guarded[name] = guarded[name].map(_guard)
    for name in guarded.select_dtypes("float").columns:
        column = guarded[name]
        if ((column % 1 == 0) & (column.abs() < 1e10) | column.isna()).all():
            guarded[name] = column.astype("Int64")  # the same text, several times sooner
    return guarded.to_csv(index=False, lineterminator="\n", float_format="%.10g")


def _guard(value: object) -> object:
    if not isinstance(value, str):
        return value
    # Before Python 3.13, `csv` may leave a lone CR unquoted, and what follows it would start a row.
    text = re.sub("\r\n?", "\n", value)
    return f"'{text}" if _FORMULA.match(value) else text


def as_json(table: "pd.DataFrame") -> str:
    encodable = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]).columns:
        encodable[name] = table[name].map(lambda value: _encoded(value).decode() if isinstance(value, str) else value)
    return encodable.to_json(orient="records", indent=1, date_format="iso", double_precision=15) + "\n"


FORMATS: dict[str, Callable[["pd.DataFrame"], str]] = {".csv": as_csv, ".json": as_json, ".md": as_markdown}


def write_table(table: "pd.DataFrame", path: Path) -> None:
    if path == STANDARD_OUTPUT:
        sys.stdout.buffer.write(_encoded(harmless(as_csv(table))))
        sys.stdout.buffer.flush()
    else:
        write_text(FORMATS[path.suffix.lower()](table), path)


def write_text(text: str, path: Path) -> None:
    write_bytes(_encoded(text), path)


def write_bytes(data: bytes, path: Path) -> None:
    """Replace `path`, or the file that it links to, only once all of `data` is on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists() and (target.stat().st_nlink > 1 or not target.is_file()):
            target.write_bytes(data)  # a rename would part it from its hard links, or replace a pipe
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
