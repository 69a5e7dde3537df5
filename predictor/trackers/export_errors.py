"""The error messages for a tracker export that faultrank cannot read, with advice on how to export again."""

import re
from collections.abc import Mapping
from pathlib import Path

from grammars import load
from predictor.errors import DataError
from predictor.tables.sheets import Sheet

_OPENING = 4096  # the bytes at the start of a file that show its format


def refuse_unread_format(path: Path, data: bytes) -> None:
    """Raises DataError, with advice, if the file is in a known format that faultrank does not support."""
    opening = data[:_OPENING].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n").decode("latin-1")
    for each in load("trackers")["unread"]:
        if re.match(each["start"], opening, re.DOTALL):
            raise DataError(f"{path} is {each['is']}, which faultrank does not read: {each['advice']}")


def advice_on_json(value: Mapping[str, object]) -> str:
    """Returns why a JSON object is not an export of reports, and what to do. It is "" if it may be a report itself."""
    if value.keys() & {"errorMessages", "errors", "error", "message"}:
        return "holds a tracker's error message, and no reports: check the request and its login, and export again"
    if "workItems" in value:
        return "is a query's result from Azure DevOps, with ids only: open the query and choose Export to CSV"
    if "cards" in value:
        return "is a Trello board, which faultrank does not read: make a CSV file with the columns id and summary"
    if not any(name.lower() in ("id", "iid", "key", "number") for name in value):
        return "is not a list of reports: export CSV from the tracker, or a JSON list with an id and a summary in each"
    return ""


def advice_on_columns(sheet: Sheet, missing: list[str]) -> str:
    """Returns the error message for an export that lacks an id or summary column, with advice on how to add it."""
    if missing == ["id"]:
        remedy = "export it again with the reports' keys or numbers (Issue key, ID, IID, # or number)"
    elif any(not name.isascii() for name in sheet.header):
        remedy = "export it again in UTF-8 and with the tracker's language set to English"
        remedy += ", or rename the columns of the reports' keys and titles to id and summary"
    else:
        remedy = "the export needs an id (Issue key, Id, bug_id or number) and a summary (Summary, short_desc or title)"
        remedy += "; rename those columns if they are in another language"
    lack = f"it has no {' and no '.join(missing)} column"
    return f"{sheet.source} is not a tracker export that faultrank knows: {lack}; {remedy}"
