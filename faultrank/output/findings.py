"""Puts any finding into words, with no knowledge of its rule."""

from itertools import groupby

from extractor.places import Place
from faultrank.output.terminal import printable
from faultrank.rules.rule import Finding


def describe_finding(finding: Finding) -> str:
    """Returns a finding's message and its related places as text, without the finding's own line number."""
    groups = groupby(dict.fromkeys(finding.related), lambda place: (place.what, place.file))
    related = ", ".join(_describe_places(list(places), finding.entity.file) for _, places in groups)
    return printable(finding.details.message() + (f" ({related})" if related else ""))


def describe_with_line(finding: Finding) -> str:
    """Returns a finding's line number, if it has one, followed by its message and its related places."""
    return (f"line {finding.line}: " if finding.line else "") + describe_finding(finding)


def _describe_places(places: list[Place], own_file: str) -> str:
    """Returns words for lines of one file that show the same thing, such as "a lock is taken at lines 4, 9"."""
    first, lines = places[0], ", ".join(str(place.line) for place in places)
    start = f"{first.file}:" if first.file != own_file else "lines " if places[1:] else "line "
    return f"{first.what} at {start}{lines}"
