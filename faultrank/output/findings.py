"""Puts any finding into words, with no knowledge of its rule."""

from extractor.places import Place
from faultrank.output.terminal import printable
from faultrank.rules.rule import Finding


def describe_finding(finding: Finding) -> str:
    """Returns a finding's message and its related places, for an output that shows the finding's own line apart."""
    related = ", ".join(_describe_place(place, finding.entity.file) for place in finding.related)
    return printable(finding.details.message() + (f" ({related})" if related else ""))


def describe_with_line(finding: Finding) -> str:
    """Returns the same words after the finding's line number, if it has one."""
    return (f"line {finding.line}: " if finding.line else "") + describe_finding(finding)


def _describe_place(place: Place, own_file: str) -> str:
    return f"{place.what} at " + (f"line {place.line}" if place.file == own_file else f"{place.file}:{place.line}")
