"""Writes and checks the checksum ("seal") that shows whether a person has edited a row of a fault list.

This is a stored format, so every release must read every version. A row's evidence ends in a seal, such as
`[v1:3fa29c]`. A row that does not match its seal, or has none, was edited. Version 1 is the first six hex digits of the
SHA-256 of the cells of `_SEALED_COLUMNS` in UTF-8, joined by line feeds, each in the form that `_normalised` gives it.
Version 2, for a row that names a method, has that cell after the others.
"""

import hashlib
from collections.abc import Mapping

from predictor.fault_types import parse_fault_type
from predictor.trackers.dates import possible_days
from predictor.trackers.report import id_key
from predictor.trackers.row_checksums import ANY_MARK, SEAL, SPACED_SEAL, stored_checksum, stored_classification

_SEALED_COLUMNS = ("id", "commit", "date", "file", "class", "type", "evidence", "summary")


def sealed(row: Mapping[str, str], mark: str) -> dict[str, str]:
    """Returns a fault list's row with its row mark (a tag with its number) and a checksum appended to `evidence`."""
    marked = {**row, "evidence": f"{row['evidence']} {mark}"}
    return {**marked, "evidence": f"{marked['evidence']} {_seal(marked)}"}


def with_mark(evidence: str, mark: str, intact_row: Mapping[str, str] | None = None) -> str:
    """Returns the text of an `evidence` cell with its row mark (the tag with the row's number) set to `mark`.

    If `intact_row`, the unedited row, is given, the checksum in the cell is recomputed too. A cell with neither a mark
    nor a checksum is returned unchanged.
    """
    marked, count = ANY_MARK.subn(mark, evidence, count=1)
    if not count:
        marked = SEAL.sub(rf"{mark} \g<0>", evidence, count=1)
    if intact_row is None:
        return marked
    return SEAL.sub(_seal({**intact_row, "evidence": with_mark(intact_row["evidence"], mark)}), marked)


def is_intact(row: Mapping[str, str]) -> bool:
    """Returns whether the row still matches its checksum, which means that nobody has edited it.

    A row with no checksum counts as edited.
    """
    return stored_checksum(row) == _seal(row)


def has_entered_type(row: Mapping[str, str]) -> bool:
    """Returns whether a person entered the row's fault type, as opposed to faultrank suggesting it."""
    kind = parse_fault_type(row.get("type", ""))
    return kind is not None and stored_classification(kind, row.get("evidence", "")).entered


def _seal(row: Mapping[str, str]) -> str:
    version, names = (2, (*_SEALED_COLUMNS, "method")) if row.get("method", "").strip() else (1, _SEALED_COLUMNS)
    cells = "\n".join(_normalised(name, row.get(name, "")) for name in names)
    return f"[v{version}:{hashlib.sha256(cells.encode(errors='backslashreplace')).hexdigest()[:6]}]"


def _normalised(name: str, cell: str) -> str:
    """Returns a cell without what a spreadsheet may change: spacing, a leading apostrophe or zeros, a date's format."""
    text = " ".join((SPACED_SEAL.sub("", cell) if name == "evidence" else cell).split()).lstrip("' ")
    if name == "id":
        return id_key(text)
    if name == "date" and (days := possible_days(text)):
        day = min(days.values())
        return f"{day.year} {min(day.month, day.day)} {max(day.month, day.day)}"
    return text
