"""Briand, Devanbu and Melo's 18 measures of coupling: kind of interaction, by relationship, by direction."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from extractor.facts import UseKind
from extractor.linking.coupling import References, coupling_of, references
from extractor.linking.system import Class, System
from extractor.metrics.metric import ABOVE_METHODS, Family, Needs, RollUp
from extractor.metrics.scope import Scope, cached_per_scope
from extractor.metrics.uses import Site, all_sites, evidence_for_each_use

FAMILY = Family("Briand, Devanbu and Melo", "El Emam, Benlarbi, Goel and Rai (1999), section 2.2")


class Relationship(NamedTuple):
    """How a used class relates to its user, with the metric prefix and wording for each direction."""

    import_prefix: str
    server: str
    export_prefix: str
    client: str


class Interaction(NamedTuple):
    """A kind of interaction between classes, with its letters in metric names and its labels."""

    letters: str
    imported: str
    exported: str


_ANCESTOR = Relationship("A", "its ancestors", "D", "its descendants")
_FRIEND = Relationship("IF", "classes that befriend it", "F", "its friends")
_OTHER = Relationship("O", "unrelated classes", "O", "unrelated classes")
_INTERACTIONS = {
    UseKind.FIELD_TYPE: Interaction("CA", "fields whose types name {}", "fields of its type in {}"),
    UseKind.PARAMETER_TYPE: Interaction("CM", "parameters whose types name {}", "parameters of its type in {}"),
    UseKind.CALL: Interaction("MM", "calls to {}", "calls from {}"),
}
_RULES = {
    "CA": "A field counts once for each class that its type names, type arguments included.",
    "CM": "A parameter counts once for each class that its type names, type arguments included.",
    "MM": "Each call site counts once, for the class that declares the called method.",
}
_WHO = {
    _ANCESTOR: "Ancestry is transitive, and takes in interfaces.",
    _FRIEND: "It is 0 in Java.",
    _OTHER: (
        "An unrelated class is a measured class that is neither an ancestor, a descendant nor a friend in either "
        "direction."
    ),
}

CouplingCounts = dict[
    str, list[int]
]  # by the prefix of a metric's name, a count at the place of each kind of interaction

_NONE = [0] * len(UseKind)
_FIELD, _PARAMETER, _CALL = UseKind.FIELD_TYPE, UseKind.PARAMETER_TYPE, UseKind.CALL  # an enum is slow to ask


def _relationships(client: Class, server: Class) -> list[Relationship]:
    """Returns how `server` relates to `client`. No metric covers a mere descendant or friend of the client."""
    found = [_ANCESTOR] if server in client.ancestors else []
    if client.facts.key in server.facts.friends:
        found.append(_FRIEND)
    if found or client in server.ancestors or server.facts.key in client.facts.friends:
        return found
    return [_OTHER]


def _count_imports(
    clients: Iterable[tuple[Class, References]], exports: defaultdict[Class, CouplingCounts]
) -> CouplingCounts:
    """Returns the import counts of the clients, and adds them to the `exports` of the classes that they use."""
    imports: CouplingCounts = {}
    for client, servers in clients:
        for server, counts in servers.items():
            if counts[_CALL] or counts[_PARAMETER] or counts[_FIELD]:
                for relationship in _relationships(client, server):
                    _add(imports, relationship.import_prefix, counts)
                    _add(exports[server], relationship.export_prefix, counts)
    return imports


def _add(tally: CouplingCounts, prefix: str, counts: list[int]) -> None:
    total = tally.get(prefix) or tally.setdefault(prefix, _NONE.copy())
    total[_FIELD] += counts[_FIELD]
    total[_PARAMETER] += counts[_PARAMETER]
    total[_CALL] += counts[_CALL]


def _all_counts(system: System) -> tuple[dict[Class, CouplingCounts], dict[Class, CouplingCounts]]:
    """Returns the import counts and the export counts of every class."""
    if _all_counts not in system.memo:
        exports, uses = defaultdict[Class, CouplingCounts](dict), coupling_of(system).uses
        system.memo[_all_counts] = {each: _count_imports([(each, uses[each])], exports) for each in uses}, exports
    found: tuple[dict[Class, CouplingCounts], dict[Class, CouplingCounts]] = system.memo[_all_counts]
    return found


@cached_per_scope
def _imports(scope: Scope) -> CouplingCounts:
    if scope.classes and scope.regions is scope.subject.regions:
        return _all_counts(scope.system)[0][scope.subject]
    parts = groupby(scope.regions, attrgetter("owner"))
    return _count_imports(((client, references(client, own)) for client, own in parts if client), defaultdict(dict))


@cached_per_scope
def _exports(scope: Scope) -> CouplingCounts:
    return _all_counts(scope.system)[1][scope.subject]


def _sites(scope: Scope, relationship: Relationship, kind: UseKind, is_import: bool) -> list[Site]:
    if is_import:
        sites = [(region, use) for region in scope.regions for use in region.code.uses]
    else:
        users = coupling_of(scope.system).used_by[scope.subject]
        clients = sorted(users, key=lambda each: (each.file.source.path, each.facts.line))
        sites = [site for each in clients for site in all_sites(each) if site[1].owner == scope.subject.facts.key]
    return [
        (region, use)
        for region, use in sites
        if region.owner and use.kind is kind and use.owner != region.owner.facts.key
        if (server := region.file.known.get(use.owner)) and relationship in _relationships(region.owner, server)
    ]


def _declare(relationship: Relationship, kind: UseKind, is_import: bool) -> None:
    interaction = _INTERACTIONS[kind]
    if is_import:
        prefix, suffix, label = relationship.import_prefix, "IC", interaction.imported.format(relationship.server)
    else:
        prefix, suffix, label = relationship.export_prefix, "EC", interaction.exported.format(relationship.client)
    tally = _imports if is_import else _exports
    FAMILY.metric(
        prefix + interaction.letters + suffix,
        label,
        f"{'Import' if is_import else 'Export'} coupling: {label}. {_RULES[interaction.letters]} {_WHO[relationship]}",
        levels=ABOVE_METHODS,
        roll_up=RollUp.WRITTEN if is_import else RollUp.CLASS,
        needs=Needs.LINKS,
        evidence=evidence_for_each_use(lambda scope: _sites(scope, relationship, kind, is_import)),
    )(lambda scope: tally(scope).get(prefix, _NONE)[kind])


for _relationship in (_ANCESTOR, _FRIEND, _OTHER):
    for _is_import in (True, False):
        for _kind in _INTERACTIONS:
            _declare(_relationship, _kind, _is_import)
