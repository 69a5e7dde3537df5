"""Writes a review's findings as SARIF. Each is put on a line that the change wrote: a pull request shows no others."""

from collections import defaultdict

from faultrank.output.review.wording import display_name, headline, review_notes
from faultrank.output.sarif_log import line_location, sarif_log, sarif_result
from faultrank.review.review import Review
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.changes.base import ChangeRule
from faultrank.rules.fingerprints import fingerprints


def as_sarif(review: Review) -> str:
    """Returns the text of a SARIF file with a result for each finding."""
    edits = [row for row in review.rows if not row.difference.is_same_code]
    written_in_entity = {row.entity: row.difference.added for row in edits if row.difference.added}
    written_in_file: defaultdict[str, list[int]] = defaultdict(list)
    for row in edits:
        written_in_file[row.entity.file] += row.difference.added
    results, prefix = [], review.base.prefix
    for finding, fingerprint in zip(review.findings, fingerprints(review.findings), strict=True):
        entity, own_line = finding.entity, finding.shown_line
        if written := written_in_entity.get(entity) or written_in_file[entity.file]:
            line = min(written, key=lambda each: abs(each - own_line))
            subject = display_name(entity) + (":" if line == own_line else f", line {own_line}:")
            location = line_location(prefix, entity.file, line)
            results.append(sarif_result(finding, fingerprint, subject, location, prefix))
    notes = [headline(review), *review_notes(review)]
    if missing := len(review.findings) - len(results):
        notes.append(f"Findings that are not listed, because the change wrote no line in their files: {missing:,}.")
    return sarif_log(rules_of_kind(ChangeRule), results, notes)
