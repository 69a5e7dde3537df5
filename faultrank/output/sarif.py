"""A ranking as SARIF 2.1.0, for code scanning. The first rows are notes; every file is an artifact with its rank."""

import json
import os
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

import pandas as pd

from extractor.discovery.git import GitError, git
from faultrank.output.listing import Listing
from faultrank.output.terminal import printable
from faultrank.output.wording import summary
from faultrank.ranking.ranking import Ranking
from predictor.tables.table import PLURAL

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "%SRCROOT%"
_LOGICAL_KINDS = {"method": "function", "class": "type", "module": "module"}
_RULE = {
    "id": "fault-prone",
    "name": "FaultProneCode",
    "shortDescription": {"text": "Fault-prone code"},
    "fullDescription": {"text": "This code ranks high, within its own project, on what has gone with faults before."},
    "help": {
        "text": "No fault has been found here. The rank says where review and tests are most likely to find one. "
        "Run faultrank backtest to see how well the ranking has done on this repository."
    },
    "defaultConfiguration": {"level": "note"},
    "properties": {"tags": ["maintainability"]},
}


def as_sarif(listing: Listing, top: int) -> str:
    ranking = listing.ranking
    prefix = _prefix(ranking.tree.path) if ranking.tree else ""
    places = _places(listing)
    files = Listing.of(ranking, "file").rows if "file" in ranking.tables else listing.rows[:0]
    run = {
        "results": [
            _result(listing, row, place, prefix)
            for row, place in zip(_records(listing.rows[:top]), _records(places[:top]), strict=True)
        ],
        "artifacts": [
            {"location": artifact(prefix, row["name"]), "properties": _figures(row)}
            for row in _records(files.drop_duplicates("name"))
        ],
    }
    return document([_RULE], summary(ranking), run)


def document(rules: list[Json], notes: list[str], contents: Json) -> str:
    notifications = [{"level": "note", "message": message(note)} for note in notes]
    run = {
        "tool": {"driver": {"name": "faultrank", "version": version("faultrank"), "rules": rules}},
        "originalUriBaseIds": {_ROOT: {"description": {"text": "The top of the repository."}}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        **contents,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1, allow_nan=False) + "\n"


def _result(listing: Listing, row: Json, place: Json, prefix: str) -> Json:
    location: Json = {}
    if place["file"]:
        region = {"startLine": max(int(place["line"] or 1), 1)}
        location["physicalLocation"] = {"artifactLocation": artifact(prefix, place["file"]), "region": region}
    if listing.level != "file":
        kind = {"kind": _LOGICAL_KINDS[listing.level]} if listing.level else {}
        location["logicalLocations"] = [{"fullyQualifiedName": printable(place["name"]), **kind}]
    basis = " per line" if listing.ranking.order == "density" else ""
    standing = f"{row['rank']:,} of {len(listing.whole):,} {PLURAL[listing.level]} by risk{basis}"
    return {
        "ruleId": _RULE["id"],
        "ruleIndex": 0,
        "level": "note",
        "message": message(f"{row['name']} ranks {standing}: {row['reasons']}."),
        "locations": [location],
        "properties": _figures(row),
    }


def _places(listing: Listing) -> pd.DataFrame:
    """The `file`, `line` and `name` of each listed row. An alert needs a file, so a module's is on its riskiest."""
    table = listing.ranking.tables[listing.level]
    files = listing.ranking.as_table(listing.level).names("file")
    if listing.level == "module":
        files = listing.rows["name"].map(_riskiest_files(listing.ranking))
    lines = pd.to_numeric(table["line"], errors="coerce") if "line" in table else None
    return pd.DataFrame({"file": files, "line": lines, "name": listing.own_names}, index=listing.rows.index)


def _riskiest_files(ranking: Ranking) -> dict[str, str]:
    if "file" not in ranking.tables or "module" not in ranking.tables["file"]:
        return {}
    files = Listing.of(ranking, "file").rows["name"][::-1]
    return dict(zip(ranking.tables["file"]["module"][files.index], files, strict=True))


def _records(rows: pd.DataFrame) -> list[Any]:
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _figures(row: Json) -> Json:
    return {"rank": row["rank"], "score": row["score"], "SLOC": row["SLOC"], "reasons": printable(row["reasons"])}


def _prefix(folder: Path) -> str:
    """The way to the folder from the top of its repository, or with no repository from the current folder."""
    with suppress(GitError):
        return os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    here = Path.cwd()
    return "".join(f"{part}/" for part in folder.relative_to(here).parts) if folder.is_relative_to(here) else ""


def artifact(prefix: str, file: str) -> Json:
    """Another tool's table may have absolute paths."""
    if PureWindowsPath(file).is_absolute() and not prefix:
        return {"uri": PureWindowsPath(file).as_uri()}
    uri = quote(os.fsencode(prefix + file))
    return {"uri": f"file://{uri}"} if uri.startswith("/") else {"uri": uri, "uriBaseId": _ROOT}


def message(text: str) -> Json:
    """Brackets would make a link, and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))}
