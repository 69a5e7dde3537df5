"""Checksums that show which rows a person has edited. A stored format: every release must read every version.

A row's evidence ends in a seal, `[v1:3fa29c]`, a digest of the row as it was written. A row that no longer fits its
seal, or has none, was edited. Version 1 is the first six hex digits of the SHA-256 of the cells of `SEALED` in
UTF-8, joined by line feeds, each in the form that `_normalised` gives it. Version 2, for a row that names a method,
has that cell after the others.
"""

import hashlib
import re
from collections.abc import Mapping

from predictor.fault_types import Classification, parse_fault_type
from predictor.trackers.dates import possible_days
from predictor.trackers.report import id_key

SEALED = ("id", "commit", "date", "file", "class", "type", "evidence", "summary")
ENTERED = "entered by a person"

# Before the seal stands the row's number in the list's record, or in a list of release 0.2.0 its position.
ROW_MARK = re.compile(r"\[r(\d+)/(\d+):([0-9a-f]{6})([0-9a-f]{6})\]")
POSITION_MARK = re.compile(r"\[(\d+)/(\d+):([0-9a-f]{12})([0-9a-f]{4})\]")
_MARK = re.compile(f"{ROW_MARK.pattern}|{POSITION_MARK.pattern}")
_BARE_SEAL = re.compile(r"\[v(\d+):([0-9a-f]+)\]")
_SEAL = re.compile(rf"\s*{_BARE_SEAL.pattern}")
_SUGGESTION = re.compile(r"suggested ([A-Z]{3}): (.*)", re.DOTALL)


def sealed(row: Mapping[str, str], mark: str) -> dict[str, str]:
    """Returns a copy of the row with `mark` and the row's checksum appended to its `evidence` cell."""
    marked = {**row, "evidence": f"{row['evidence']} {mark}"}
    return {**marked, "evidence": f"{marked['evidence']} {_seal(marked)}"}


def with_mark(evidence: str, mark: str, intact_row: Mapping[str, str] | None = None) -> str:
    """Returns an `evidence` cell with its row mark replaced. Given `intact_row`, it also updates the checksum."""
    marked, count = _MARK.subn(mark, evidence, count=1)
    if not count:
        marked = _BARE_SEAL.sub(rf"{mark} \g<0>", evidence, count=1)
    if intact_row is None:
        return marked
    return _BARE_SEAL.sub(_seal({**intact_row, "evidence": with_mark(intact_row["evidence"], mark)}), marked)


def without_seal(evidence: str) -> str:
    """Returns an `evidence` cell without its checksum and row mark."""
    return _MARK.sub("", _SEAL.sub("", evidence)).rstrip()


def seal_of(row: Mapping[str, str]) -> str:
    """Returns the checksum that is stored in a row's `evidence` cell, such as "[v1:3fa29c]", or ""."""
    match = _BARE_SEAL.search(row.get("evidence", ""))
    return match[0] if match else ""


def is_intact(row: Mapping[str, str]) -> bool:
    """Returns whether a row still matches its checksum, which means that nobody has edited it."""
    return seal_of(row) == _seal(row)


def stored_classification(kind: str, evidence: str) -> Classification:
    """Returns the classification that a saved row holds.

    It is a suggestion if the evidence says that this same type was suggested. Otherwise a person entered it.
    """
    suggestion = _SUGGESTION.match(without_seal(evidence).strip())
    if suggestion and suggestion[1] == kind:
        return Classification(kind, suggestion[2])
    return Classification(kind, ENTERED, entered=True)


def has_entered_type(row: Mapping[str, str]) -> bool:
    """Returns whether a person entered or corrected the row's fault type."""
    kind = parse_fault_type(row.get("type", ""))
    return kind is not None and stored_classification(kind, row.get("evidence", "")).entered


def _seal(row: Mapping[str, str]) -> str:
    version, names = (2, (*SEALED, "method")) if row.get("method", "").strip() else (1, SEALED)
    cells = "\n".join(_normalised(name, row.get(name, "")) for name in names)
    return f"[v{version}:{hashlib.sha256(cells.encode(errors='backslashreplace')).hexdigest()[:6]}]"


def _normalised(name: str, cell: str) -> str:
    """Returns a cell without what a spreadsheet changes on saving: spaces, a leading ' or zeros, and date formats."""
    text = " ".join((_SEAL.sub("", cell) if name == "evidence" else cell).split()).lstrip("' ")
    if name == "id":
        return id_key(text)
    if name == "date" and (days := possible_days(text)):
        day = min(days.values())
        return f"{day.year} {min(day.month, day.day)} {max(day.month, day.day)}"
    return text
