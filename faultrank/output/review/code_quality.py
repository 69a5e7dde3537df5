"""Writes a review's findings as a Code Quality report, which GitLab shows in a merge request."""

import json

from faultrank.output.findings import describe_finding
from faultrank.output.review.wording import display_name
from faultrank.output.terminal import printable
from faultrank.review.review import Review
from faultrank.rules.fingerprints import fingerprints
from faultrank.rules.rule import Severity

CODE_QUALITY_NAME = "code-quality-report.json"  # the end of the file's name; GitLab's own examples put "gl-" before it
_SEVERITIES: dict[Severity, str] = {"error": "critical", "warning": "major", "note": "info"}


def as_code_quality(review: Review) -> str:
    """Returns the text of a JSON array with an issue for each finding. Paths start at the top of the repository."""
    issues = [
        {
            "description": f"{printable(display_name(finding.entity))}: {describe_finding(finding)}.",
            "check_name": finding.rule.name,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.rule.severity],
            "location": {"path": review.base.prefix + finding.entity.file, "lines": {"begin": finding.shown_line}},
        }
        for finding, fingerprint in zip(review.findings, fingerprints(review.findings), strict=True)
    ]
    return json.dumps(issues, indent=1) + "\n"
