"""Selects and groups a scope's uses, for several families of metrics."""

from collections.abc import Callable, Iterable, Iterator

from extractor.facts import Use, UseKind
from extractor.linking.system import Class, Region
from extractor.metrics.metric import EvidenceFunction, at_use
from extractor.metrics.scope import Scope, cached_per_scope
from extractor.places import Place

Site = tuple[Region, Use]
Sites = Callable[[Scope], Iterable[Site]]


@cached_per_scope
def calls(scope: Scope) -> list[Site]:
    """Returns the calls in a scope, each with the region that contains it."""
    call = UseKind.CALL
    return [(region, use) for region in scope.regions for use in region.code.uses if use.kind is call]


def count(sites: Iterable[Site]) -> int:
    """Returns the total number of occurrences of the given uses."""
    return sum([len(use.lines) for _, use in sites])


def first_of_each_target(sites: Iterable[Site]) -> dict[tuple[str, str], Site]:
    """Returns the first use of each distinct target, keyed by its owner and member."""
    found: dict[tuple[str, str], Site] = {}
    for site in sites:
        found.setdefault((site[1].owner, site[1].member), site)
    return found


def evidence_for_each_use(sites: Sites) -> EvidenceFunction:
    """Returns an evidence function that lists every line of the selected uses."""
    return lambda scope: [row for region, use in sites(scope) for row in at_use(scope, region, use)]


def evidence_for_each_target(sites: Sites) -> EvidenceFunction:
    """Returns an evidence function that lists the first use of each target."""
    return lambda scope: [at_use(scope, *site)[0] for site in first_of_each_target(sites(scope)).values()]


def first_use(scope: Scope, client: Class, server: Class) -> Place:
    """Returns the place where `client` first uses `server`."""
    sites = (site for site in all_sites(client) if site[1].owner == server.facts.key)
    return min(at_use(scope, region, use)[0] for region, use in sites)


def all_sites(client: Class) -> Iterator[Site]:
    """Yields every use in a class, with the region that contains it."""
    return ((region, use) for region in client.regions for use in region.code.uses)


@cached_per_scope
def own_fields_by_method(scope: Scope) -> list[frozenset[str]]:
    """Returns, for each method with a body, the instance fields of its own class that it reads or writes."""
    facts = scope.subject.facts
    fields = {each.member for each in facts.fields if not each.is_static}
    return [
        frozenset([u.member for u in method.code.uses if u.member in fields and u.owner == facts.key])
        for method in scope.functions
        if method.facts.has_body
    ]
