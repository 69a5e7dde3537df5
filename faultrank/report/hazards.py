"""Draws the page of `faultrank hazards`."""

from collections import Counter

from faultrank.hazard_search.result import Hazards
from faultrank.output.findings import describe_finding
from faultrank.output.hazards import headline, place_name
from faultrank.report.page import render


def hazards_page(hazards: Hazards, subject: str) -> str:
    """Returns a page that lists every hazard and explains each rule that found one. `subject` names the tree."""
    return render(
        "hazards",
        ["hazards"],
        subject=subject,
        headline=headline(hazards),
        rows=[(finding, place_name(finding), describe_finding(finding)) for finding in hazards.findings],
        rules=Counter(finding.rule for finding in hazards.findings).most_common(),
        notes=hazards.notes,
    )
