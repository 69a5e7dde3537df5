"""Recognises fault lists, which may hold a person's edits and so must not be overwritten like other results."""

import re
from pathlib import Path

from predictor.errors import DataError
from predictor.fault_types import TYPES
from predictor.tables.sheets import CONFLICT_MARKER, decode, read_bytes
from predictor.trackers.row_checksums import stored_checksum

_TYPE_CELL = re.compile(rf"""(?m)(?:^|[,;|\t]|": )[ "]*(?:{"|".join(TYPES)})[ "]*(?:$|[,;|\t}}])""")
# Results have one of these columns. NOC is also a metric, and a labelled table also counts faults.
# Hazards begin with the two columns `rank` and `rule`.
_RESULT_COLUMN = re.compile(r'(?m)(?:^|[,;|\t{])[ "]*(?:SLOC|score|metric|algorithm|rank,rule)[ "]*[,;:|\t\n]')
_OPENING = 4096  # the characters at the start of a file that hold its header


def has_row_checksums(path: Path) -> bool:
    """Returns whether any row of the file has a checksum, which shows that `faults` or `classify` wrote it."""
    return bool(stored_checksum({"evidence": _text(path)}))


def is_fault_list(path: Path) -> bool:
    """Returns whether a file looks like a fault list or classified reports, even if it is damaged or has no header."""
    text = _text(path)
    if stored_checksum({"evidence": text}):
        return True
    if path.suffix.lower() in (".html", ".htm", ".sarif") or _RESULT_COLUMN.search(text, 0, _OPENING):
        return False
    if _TYPE_CELL.search(text) or CONFLICT_MARKER.search(text):
        return True
    from predictor.tables.fault_lists import read_fault_list  # with pandas, which replacing a result does not need

    try:
        faults = read_fault_list(path)
    except DataError:
        return False
    return faults.names_files or len(faults.rows) > 1 or bool(faults.rows[0].class_name)


def _text(path: Path) -> str:
    try:
        return decode(read_bytes(path), path)
    except DataError:
        return ""
