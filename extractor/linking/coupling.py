"""Counts how often each class uses each other class, by kind of use."""

from collections.abc import Iterable
from typing import NamedTuple

from extractor.facts import UseKind
from extractor.linking.system import Class, Region, System

References = dict[Class, list[int]]  # by the class that is used, a count for each UseKind

_KINDS = len(UseKind)


class Coupling(NamedTuple):
    """The dependencies between classes, in both directions."""

    uses: dict[Class, References]
    used_by: dict[Class, set[Class]]


def coupling_of(system: System) -> Coupling:
    """Returns the dependencies between a system's classes. They are computed on first use, as that reads every use."""
    if coupling_of not in system.memo:
        uses = {each: references(each, each.regions) for each in system.classes}
        used_by: dict[Class, set[Class]] = {each: set() for each in uses}
        for client, servers in uses.items():
            for server in servers:
                used_by[server].add(client)
        system.memo[coupling_of] = Coupling(uses, used_by)
    found: Coupling = system.memo[coupling_of]
    return found


def references(client: Class, regions: Iterable[Region]) -> References:
    """Counts the references from some code of the class `client` to each other measured class, by `UseKind`."""
    own, known = client.facts.key, client.file.known
    counts: dict[str, list[int]] = {}
    for region in regions:
        for use in region.code.uses:
            if (key := use.owner) != own:
                if key not in counts:
                    counts[key] = [0] * _KINDS
                counts[key][use.kind] += len(use.lines)
    return {known[key]: each for key, each in counts.items() if key in known}
