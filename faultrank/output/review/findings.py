"""Puts the findings of a review into words, with the hazards that the change brought in and removed."""

from extractor.names import counted, first_few
from faultrank.output.findings import describe_finding, describe_with_line
from faultrank.output.hazards import place_name
from faultrank.output.terminal import printable
from faultrank.review.hazard_changes import HazardChanges
from faultrank.review.review import ReviewRow, is_hazard
from faultrank.rules.rule import Finding

_NAMES_IN_A_NOTE = 3


def describe_row_findings(row: ReviewRow) -> list[str]:
    """Returns a text for each finding of a review's row. A hazard that lies in other code also names that place."""
    return [_describe_hazard(each, row) if is_hazard(each) else describe_with_line(each) for each in row.findings]


def _describe_hazard(finding: Finding, row: ReviewRow) -> str:
    place = f"line {finding.line}" if finding.entity.key == row.entity.key else printable(_place(finding))
    return f"{place}: new hazard {finding.rule.name}: {describe_finding(finding)}"


def _place(finding: Finding) -> str:
    return " at ".join(filter(None, [place_name(finding), f"{finding.entity.file}:{finding.line}"]))


def hazard_headline(hazards: HazardChanges) -> str:
    """Returns a sentence that counts the hazards that a change brought in and removed, or "" if there are none."""
    sides = {"brings in": hazards.new, "removes": hazards.removed}
    counts = [f"{verb} {counted(len(findings), 'hazard')}" for verb, findings in sides.items() if findings]
    return f"This change {' and '.join(counts)}." if counts else ""


def hazard_notes(hazards: HazardChanges) -> list[str]:
    """Returns sentences that name the first removed hazards, and the files whose hazards could not be compared."""
    lists = {
        "Hazards removed, with their old lines": [f"{each.rule.name} in {_place(each)}" for each in hazards.removed],
        "Hazards were not compared in these files, as one side could not be checked": list(hazards.unchecked),
    }
    return [printable(f"{title}: {first_few(names, _NAMES_IN_A_NOTE)}.") for title, names in lists.items() if names]
