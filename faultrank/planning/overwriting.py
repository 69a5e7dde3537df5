"""Tells whether a saved plan may be replaced: only if a checksum shows that nobody has written in it.

A Markdown plan ends with its checksum. A CSV plan has no place for one, so it is in a hidden file beside the plan.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from extractor.discovery.text import RefusedFileError, decode, read_bytes
from faultrank.planning.plan_file import checksum_mark, has_marks, is_plan, is_unedited

_COLUMNS_OF_A_PLAN = {"rank", "method", "reasons", "check"}
_LINES_TO_SEARCH = 20  # for the header, since people write above it too


def checksum_path(table: Path) -> Path:
    """Returns the path of the file that holds the checksum of a CSV plan."""
    real = Path(os.path.realpath(table))
    return real.with_name(f".{real.name}.checksum")


def table_checksum(table: Path) -> str:
    """Returns the checksum of a CSV plan as it is now. Its line ends, which git may change, do not count."""
    return checksum_mark(_text_of(table))


def why_not_replaceable(path: Path) -> str:
    """Returns why a plan must not be overwritten, and what to do. It is "" for an unedited plan or any other file."""
    text = _text_of(path)
    if path.suffix.lower() == ".csv":
        return _why_not_table(text, checksum_path(path))
    if not is_plan(text):
        return ""
    if not has_marks(text):
        return "is a plan from an earlier release, and may hold notes: write to another name, or delete it first"
    advice = "write to another name, and pass this one to `plan --reviewed` to leave out what was read"
    return "" if is_unedited(text) else f"is a plan that someone has ticked or written in: {advice}"


def _why_not_table(text: str, checksum_file: Path) -> str:
    lines = text.split("\n", _LINES_TO_SEARCH)[:_LINES_TO_SEARCH]
    if not any({cell.strip('" ') for cell in re.split(r"[,;\t]", line)} >= _COLUMNS_OF_A_PLAN for line in lines):
        return ""
    advice = "write to another name, or delete it first"
    try:
        saved = read_bytes(checksum_file).decode(errors="replace")
    except RefusedFileError:
        return (
            f"is a plan that may hold notes, and there is no {checksum_file.name} to tell whether it was edited: "
            f"{advice}"
        )
    return "" if saved.strip() == checksum_mark(text).strip() else f"is a plan that someone has edited: {advice}"


def _text_of(path: Path) -> str:
    with suppress(OSError, RefusedFileError):  # a plan of a whole tree can be over the size limit of `read_bytes`
        return decode(path.read_bytes()) if path.is_file() else ""
    return ""
