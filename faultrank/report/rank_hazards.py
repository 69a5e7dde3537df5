"""Builds the data on a tree's hazards, for the scripts of the page of `rank` and `plan`."""

from collections.abc import Sequence

from msgspec import Struct

from extractor.entities import Entity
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
    method: int | None  # its position among the page's methods; None if it is in no method, as at a field


def listed_hazards(ranking: Ranking, methods: Sequence[Entity]) -> list[ListedHazard]:
    """Returns the hazards in the files that a ranking lists, the likeliest to matter first.

    A table has none. `methods` are the page's methods in order, so that a hazard can give its method's position.
    """
    positions = {method: at for at, method in enumerate(methods)}
    return [
        ListedHazard(
            each.rule.name,
            printable(each.entity.file),
            each.line,
            printable(place_name(each)),
            describe_finding(each),
            positions.get(each.entity),
        )
        for each in (ranking.hazards.findings if ranking.hazards else ())
        if not ranking.changed or each.entity.file in ranking.changed.files
    ]
