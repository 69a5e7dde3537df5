"""Writes a review's findings as SARIF."""

from collections import defaultdict

from faultrank.output.review.wording import display_name, headline, review_notes
from faultrank.output.sarif_log import line_location, sarif_log, sarif_result
from faultrank.review.review import Review, is_hazard
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.changes.base import ChangeRule
from faultrank.rules.fingerprints import fingerprints
from faultrank.rules.hazards.base import HazardRule


def as_sarif(review: Review) -> str:
    """Returns the text of a SARIF file with a result for each finding.

    A hazard stays on its own line. Another finding goes to the nearest line that the change wrote in its file, if there
    is one, because a pull request shows no others.
    """
    edits = [row for row in review.rows if not row.difference.is_same_code]
    written_in_entity = {row.entity: row.difference.added for row in edits if row.difference.added}
    written_in_file: defaultdict[str, list[int]] = defaultdict(list)
    for row in edits:
        written_in_file[row.entity.file] += row.difference.added
    results, prefix = [], review.base.prefix
    for finding, fingerprint in zip(review.findings, fingerprints(review.findings), strict=True):
        entity, own_line = finding.entity, finding.shown_line
        written = [] if is_hazard(finding) else written_in_entity.get(entity) or written_in_file[entity.file]
        line = min(written, key=lambda each: abs(each - own_line), default=own_line)
        subject = display_name(entity) + (":" if line == own_line else f", line {own_line}:")
        results.append(sarif_result(finding, fingerprint, subject, line_location(prefix, entity.file, line), prefix))
    rules = [*rules_of_kind(HazardRule), *rules_of_kind(ChangeRule)]
    return sarif_log(rules, results, [headline(review), *review_notes(review)])
