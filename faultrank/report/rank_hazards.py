"""Builds the data on a tree's hazards, for the scripts of the page of `rank` and `plan`."""

from msgspec import Struct

from faultrank.output.findings import describe_finding
from faultrank.output.hazards import place_name
from faultrank.output.terminal import printable
from faultrank.ranking.ranking import Ranking


class ListedHazard(Struct):
    """One hazard, in words."""

    rule: str
    file: str
    line: int
    name: str  # `Class.method`, or the one of the two that it has
    message: str


def listed_hazards(ranking: Ranking) -> list[ListedHazard]:
    """Returns the hazards in the files that a ranking lists, the likeliest to matter first. A table has none."""
    return [
        ListedHazard(
            each.rule.name, printable(each.entity.file), each.line, printable(place_name(each)), describe_finding(each)
        )
        for each in (ranking.hazards.findings if ranking.hazards else ())
        if not ranking.changed or each.entity.file in ranking.changed.files
    ]
