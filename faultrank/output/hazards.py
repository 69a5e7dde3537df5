"""Writes hazards as a table, and as SARIF. Only the DataFrame needs pandas, which is slow to load."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from extractor.entities import FREE_FUNCTIONS, Entity
from extractor.names import counted, simple_name
from faultrank.hazard_search.result import Hazards
from faultrank.output.files import columns_as_csv
from faultrank.output.findings import describe_finding
from faultrank.output.sarif_log import line_location, path_prefix, sarif_log, sarif_result
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.fingerprints import fingerprints
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("rank", "rule", "file", "class", "method", "line", "message", "related")


class HazardRow(NamedTuple):
    """The cells of one hazard, in the order of the columns."""

    rank: int
    rule: str
    file: str
    class_name: str
    method: str  # "" for a hazard at a field, or in a Java initializer block
    line: int
    message: str
    related: str


def hazard_rows(hazards: Hazards) -> list[HazardRow]:
    """Returns the row of each hazard, in order."""
    return [_row(rank, finding) for rank, finding in enumerate(hazards.findings, 1)]


def hazard_records(findings: Sequence[Finding]) -> list[dict[str, object]]:
    """Returns a dictionary for each finding, from the column names of the hazards table to its cells."""
    return [dict(zip(_COLUMNS, _row(rank, finding), strict=True)) for rank, finding in enumerate(findings, 1)]


def _row(rank: int, finding: Finding) -> HazardRow:
    owner, method = _names(finding.entity)
    related = "; ".join(dict.fromkeys(f"{place.file}:{place.line}" for place in finding.related))
    place = finding.entity.file, owner or FREE_FUNCTIONS, method, finding.line
    return HazardRow(rank, finding.rule.name, *place, describe_finding(finding), related)


def _names(entity: Entity) -> tuple[str, str]:
    return (entity.parent.name, entity.name) if entity.level == "method" and entity.parent else (entity.name, "")


def place_name(finding: Finding) -> str:
    """Returns `Class.method`, or the one of the two that a hazard has. It is "" for a global variable."""
    owner, method = _names(finding.entity)
    return ".".join(filter(None, [owner and simple_name(owner), method]))


def hazards_frame(hazards: Hazards) -> "pd.DataFrame":
    """Returns the table that the API returns and `-o` writes, with the summary in `attrs["notes"]`."""
    import pandas as pd

    types = {name: int if name in ("rank", "line") else str for name in _COLUMNS}
    table = pd.DataFrame(hazard_rows(hazards), columns=_COLUMNS, dtype=object).astype(types)
    table.attrs["notes"] = [*hazards.notes, headline(hazards)]
    return table


def as_csv(hazards: Hazards) -> str:
    """Returns the table of hazards, with a row for each, as CSV text."""
    rows = hazard_rows(hazards)
    return columns_as_csv({name: [row[place] for row in rows] for place, name in enumerate(_COLUMNS)}, ())


def as_sarif(hazards: Hazards, folder: Path) -> str:
    """Returns the text of a SARIF file with a result for each hazard of the tree in `folder`."""
    prefix, results = path_prefix(folder), []
    for finding, fingerprint in zip(hazards.findings, fingerprints(hazards.findings), strict=True):
        subject = f"{place_name(finding) or Path(finding.entity.file).name}:"
        location = line_location(prefix, finding.entity.file, finding.line)
        results.append(sarif_result(finding, fingerprint, subject, location, prefix))
    return sarif_log(rules_of_kind(HazardRule), results, [*hazards.notes, headline(hazards)])


def headline(hazards: Hazards) -> str:
    """Returns a sentence on how many hazards were found, and in how many files."""
    unchecked = f" {counted(len(hazards.unchecked), 'file')} could not be checked." if hazards.unchecked else ""
    if not hazards.findings:
        return f"No hazards were found.{unchecked}"
    files = {finding.entity.file for finding in hazards.findings}
    return f"{counted(len(hazards.findings), 'hazard')} in {counted(len(files), 'file')}.{unchecked}"
