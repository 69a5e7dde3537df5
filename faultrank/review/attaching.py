"""Puts each finding on a row of the review. A hazard in code that did not change goes to the likeliest cause."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from extractor.diffing.parts import Part
from faultrank.review.hazard_changes import HazardChanges
from faultrank.review.review import ReviewRow
from faultrank.rules.rule import Finding


def attach_hazards(hazards: HazardChanges, rows: Sequence[ReviewRow]) -> None:
    """Stores each hazard that a change added or removed on the row of the changed code that it belongs to.

    A hazard in unchanged code goes to its likeliest cause. The rows must be in the order of review.
    """
    for row, finding in _with_rows(hazards.new, [(row, row.difference.after) for row in rows]):
        row.findings.append(finding)
    for row, finding in _with_rows(hazards.removed, [(row, row.difference.before) for row in rows]):
        row.removed_hazards.append(finding)


def attach_findings(findings: Sequence[Finding], rows: Sequence[ReviewRow]) -> list[Finding]:
    """Adds each finding to its entity's row, and returns the findings in row order. Those with no row come last."""
    positions = {row.entity: position for position, row in enumerate(rows)}
    for finding in findings:
        if finding.entity in positions:
            rows[positions[finding.entity]].findings.append(finding)
    return sorted(findings, key=lambda finding: positions.get(finding.entity, len(rows)))


def _with_rows(
    hazards: Sequence[Finding], rows: Sequence[tuple[ReviewRow, Part | None]]
) -> Iterator[tuple[ReviewRow, Finding]]:
    """Yields each hazard with its own row, or the row of a related place, or the first of its file or of all."""
    in_file = defaultdict(list)
    for row, part in rows:
        in_file[(part or row).entity.file].append((row, (part or row).entity))
    for finding in hazards:
        neighbours = in_file[finding.entity.file]
        choices = [row for row, entity in neighbours if entity.key == finding.entity.key]
        choices += [
            row
            for place in finding.related
            for row, entity in in_file[place.file]
            if entity.level == "method" and entity.span[0] <= place.line <= entity.span[1]
        ]
        choices += [row for row, _ in neighbours]
        yield (choices[0] if choices else rows[0][0]), finding
