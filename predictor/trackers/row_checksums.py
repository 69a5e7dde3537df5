"""Reads the `evidence` cell of a saved fault list, which ends in a row mark and a checksum (its "seal").

These are stored formats, defined in docs/reference/formats.md. `faultrank.fault_lists` writes and checks them.
"""

import re
from collections.abc import Mapping

from predictor.fault_types import Classification

ENTERED = "entered by a person"

# Before the checksum comes the row's number in the list's record, or in a list of release 0.2.0 its position.
ROW_MARK = re.compile(r"\[r(\d+)/(\d+):([0-9a-f]{6})([0-9a-f]{6})\]")
POSITION_MARK = re.compile(r"\[(\d+)/(\d+):([0-9a-f]{12})([0-9a-f]{4})\]")
ANY_MARK = re.compile(f"{ROW_MARK.pattern}|{POSITION_MARK.pattern}")
SEAL = re.compile(r"\[v(\d+):([0-9a-f]+)\]")
SPACED_SEAL = re.compile(rf"\s*{SEAL.pattern}")
_SUGGESTION = re.compile(r"suggested ([A-Z]{3}): (.*)", re.DOTALL)


def without_checksum(evidence: str) -> str:
    """Returns the text of a fault list's `evidence` cell without the row mark and checksum that faultrank appends."""
    return ANY_MARK.sub("", SPACED_SEAL.sub("", evidence)).rstrip()


def stored_checksum(row: Mapping[str, str]) -> str:
    """Returns the checksum that is stored in a row's `evidence` cell, such as "[v1:3fa29c]", or ""."""
    match = SEAL.search(row.get("evidence", ""))
    return match[0] if match else ""


def stored_classification(kind: str, evidence: str) -> Classification:
    """Returns a saved row's fault type, `kind`, as a Classification that says whether a person entered it.

    It is a suggestion if the evidence says that this same type was suggested. Otherwise a person entered it.
    """
    suggestion = _SUGGESTION.match(without_checksum(evidence).strip())
    if suggestion and suggestion[1] == kind:
        return Classification(kind, suggestion[2])
    return Classification(kind, ENTERED, entered=True)
