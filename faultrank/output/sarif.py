"""Writes a ranking as SARIF, for code scanning."""

from typing import Any

import pandas as pd

from extractor.entities import Entity
from faultrank.output.listing import Listing
from faultrank.output.sarif_log import Json, file_location, line_location, path_prefix, sarif_log, sarif_result
from faultrank.output.terminal import printable
from faultrank.output.wording import summary
from faultrank.ranking.ranking import Ranking
from faultrank.rules.fingerprints import fingerprints
from faultrank.rules.ranks.fault_prone import FaultProne
from faultrank.rules.rule import Finding
from predictor.tables.table import PLURAL

_LOGICAL_KINDS = {"method": "function", "class": "type", "module": "module"}


def as_sarif(listing: Listing, top: int) -> str:
    """Returns the text of a SARIF file. The first `top` rows are results, and every file is listed with its rank."""
    ranking = listing.ranking
    prefix = path_prefix(ranking.tree.path) if ranking.tree else ""
    places = _places(listing)
    files = Listing.of(ranking, "file").rows if "file" in ranking.tables else listing.rows[:0]
    rows, places_of_rows = _records(listing.rows[:top]), _records(places[:top])
    findings = [_finding(listing, row, place) for row, place in zip(rows, places_of_rows, strict=True)]
    results = [
        sarif_result(finding, fingerprint, row["name"], _location(listing, place, prefix), prefix)
        | {"properties": _figures(row)}
        for finding, fingerprint, row, place in zip(findings, fingerprints(findings), rows, places_of_rows, strict=True)
    ]
    artifacts = [
        {"location": file_location(prefix, row["name"]), "properties": _figures(row)}
        for row in _records(files.drop_duplicates("name"))
    ]
    return sarif_log([FaultProne], results, summary(ranking), artifacts=artifacts)


def _finding(listing: Listing, row: Json, place: Json) -> Finding:
    is_per_line = listing.ranking.order == "density"
    details = FaultProne(row["rank"], len(listing.whole), PLURAL[listing.level], is_per_line, row["reasons"])
    entity = place["entity"]
    if not isinstance(entity, Entity):  # a row of a table, which is known only by its names
        file = "" if listing.level == "module" else place["file"] or ""
        entity = Entity(listing.level or "file", file, place["name"])
    return Finding(details, entity, int(place["line"] or 0))


def _location(listing: Listing, place: Json, prefix: str) -> Json:
    location = line_location(prefix, place["file"], max(int(place["line"] or 1), 1)) if place["file"] else {}
    if listing.level != "file":
        kind = {"kind": _LOGICAL_KINDS[listing.level]} if listing.level else {}
        location["logicalLocations"] = [{"fullyQualifiedName": printable(place["name"]), **kind}]
    return location


def _places(listing: Listing) -> pd.DataFrame:
    """Returns where each listed row is. An alert needs a file, so a module's alert is put on its riskiest file."""
    table = listing.ranking.tables[listing.level]
    files = listing.ranking.as_table(listing.level).names("file")
    if listing.level == "module":
        files = listing.rows["name"].map(_riskiest_files(listing.ranking))
    lines = pd.to_numeric(table["line"], errors="coerce") if "line" in table else None
    columns = {"file": files, "line": lines, "name": listing.own_names, "entity": table.get("entity")}
    return pd.DataFrame(columns, index=listing.rows.index)


def _riskiest_files(ranking: Ranking) -> dict[str, str]:
    if "file" not in ranking.tables or "module" not in ranking.tables["file"]:
        return {}
    files = Listing.of(ranking, "file").rows["name"][::-1]
    return dict(zip(ranking.tables["file"]["module"][files.index], files, strict=True))


def _records(rows: pd.DataFrame) -> list[Any]:
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _figures(row: Json) -> Json:
    return {"rank": row["rank"], "score": row["score"], "SLOC": row["SLOC"], "reasons": printable(row["reasons"])}
