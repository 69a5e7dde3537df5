"""A review's findings as SARIF. Each lies on a line that the change wrote, as a pull request shows no others."""

from collections import defaultdict
from collections.abc import Sequence

from faultrank.output.review.wording import display_name, finding_words, headline, review_notes
from faultrank.output.sarif import Json, artifact, document, message
from faultrank.review.findings import Finding, FindingKind
from faultrank.review.review import Review, ReviewRow

_RULES: dict[FindingKind, tuple[str, str]] = {
    "left out": ("file-left-out", "A file that nearly always changes with this one was left out"),
    "went": ("construct-removed", "A lock, wait, thread, catch or I/O call was removed"),
    "came": ("construct-added", "A lock, wait, thread, catch or I/O call was added"),
    "fixed before": ("fixed-before", "A method that was fixed several times is edited again"),
    "complexity": ("complexity-rose", "A method became much more complex"),
    "no test changed": ("no-test-changed", "Risky code changed and no test did"),
}
_HELP = "No fault has been found here. The message says what a reviewer should check."


def as_sarif(review: Review) -> str:
    written: defaultdict[str, list[int]] = defaultdict(list)
    for row in review.rows:
        written[row.entity.file] += row.difference.added
    places = ((row, each, row.difference.added or written[row.entity.file]) for row, each in review.findings)
    results = [_result(review, row, finding, lines) for row, finding, lines in places if lines]
    notes = [headline(review), *review_notes(review)]
    if lacking := len(review.findings) - len(results):
        notes.append(f"Findings in files that only lost lines, and so have none to show them on: {lacking:,}.")
    return document([_rule(*each) for each in _RULES.values()], notes, {"results": results})


def _rule(name: str, description: str) -> Json:
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": description},
        "fullDescription": {"text": f"{description}."},
        "help": {"text": _HELP},
        "defaultConfiguration": {"level": "note"},
        "properties": {"tags": ["maintainability"]},
    }


def _result(review: Review, row: ReviewRow, finding: Finding, lines: Sequence[int]) -> Json:
    line = min(lines, key=lambda each: abs(each - finding.line))
    subject = display_name(row.entity) + ("" if line == finding.line else f", line {finding.line}")
    place = {"artifactLocation": artifact(review.base.prefix, row.entity.file), "region": {"startLine": line}}
    return {
        "ruleId": _RULES[finding.kind][0],
        "ruleIndex": list(_RULES).index(finding.kind),
        "level": "note",
        "message": message(f"{subject}: {finding_words(finding)}."),
        "locations": [{"physicalLocation": place}],
    }
