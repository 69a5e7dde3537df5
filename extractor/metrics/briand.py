"""Briand, Devanbu and Melo's 18 measures of coupling: kind of interaction, by relationship, by direction."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from extractor.facts import Use, UseKind
from extractor.linking.system import Class, Piece, System
from extractor.metrics.metric import ABOVE_METHODS, Family, Needs, RollUp
from extractor.metrics.scope import Scope, shared
from extractor.metrics.uses import Site, all_sites, every_line

FAMILY = Family("Briand, Devanbu and Melo", "El Emam, Benlarbi, Goel and Rai (1999), section 2.2")


class Relationship(NamedTuple):
    """How the class that is used stands to the class that uses it, as each of the two sees it."""

    import_prefix: str
    server: str
    export_prefix: str
    client: str


class Interaction(NamedTuple):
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
    "MM": "Each call site counts, for the class that declares its target.",
}
_WHO = {
    _ANCESTOR: "Ancestry is transitive, and takes in interfaces.",
    _FRIEND: "It is 0 in Java.",
    _OTHER: "Unrelated means measured, and neither an ancestor, a descendant nor a friend in either direction.",
}

Tally = dict[tuple[str, UseKind], int]  # by the prefix of a metric's name, and the kind of use


def _relationships(client: Class, server: Class) -> list[Relationship]:
    """None, if the server is only a descendant or the client's own friend: the 18 have no column for those."""
    found = [_ANCESTOR] if server in client.ancestors else []
    if client.facts.key in server.facts.friends:
        found.append(_FRIEND)
    if found or client in server.ancestors or server.facts.key in client.facts.friends:
        return found
    return [_OTHER]


def _interactions(client: Class, uses: Iterable[Use]) -> list[tuple[Class, Relationship, UseKind, int]]:
    """With the number of each. Alike uses are added up first, as there are many to each server."""
    own, known = client.facts.key, client.file.known
    counts: dict[tuple[str, UseKind], int] = {}
    for use in uses:
        if use.owner != own and use.kind in _INTERACTIONS:
            key = use.owner, use.kind
            counts[key] = counts.get(key, 0) + len(use.lines)
    return [
        (server, relationship, kind, count)
        for (owner, kind), count in counts.items()
        if (server := known.get(owner))
        for relationship in _relationships(client, server)
    ]


def _tally(pieces: Iterable[Piece], exports: defaultdict[Class, Tally]) -> Tally:
    """What these pieces import. That is also added to the `exports` of the classes that they use."""
    imports: Tally = defaultdict(int)
    for client, own in groupby(pieces, attrgetter("owner")):
        uses = chain.from_iterable([piece.code.uses for piece in own])
        for server, relationship, kind, count in _interactions(client, uses) if client else ():
            imports[relationship.import_prefix, kind] += count
            exports[server][relationship.export_prefix, kind] += count
    return imports


def _no_exports() -> defaultdict[Class, Tally]:
    return defaultdict(lambda: defaultdict(int))


def _survey(system: System) -> tuple[dict[Class, Tally], dict[Class, Tally]]:
    """Every class's imports and exports, from one pass over the system."""
    if _survey not in system.memo:
        exports = _no_exports()
        system.memo[_survey] = {each: _tally(each.pieces, exports) for each in system.classes}, exports
    found: tuple[dict[Class, Tally], dict[Class, Tally]] = system.memo[_survey]
    return found


@shared
def _imports(scope: Scope) -> Tally:
    if scope.classes and scope.pieces is scope.subject.pieces:
        return _survey(scope.system)[0][scope.subject]
    return _tally(scope.pieces, _no_exports())


@shared
def _exports(scope: Scope) -> Tally:
    return _survey(scope.system)[1][scope.subject]


def _sites(scope: Scope, relationship: Relationship, kind: UseKind, is_import: bool) -> list[Site]:
    if is_import:
        sites = [(piece, use) for piece in scope.pieces for use in piece.code.uses]
    else:
        clients = sorted(scope.subject.used_by, key=lambda each: (each.file.source.path, each.facts.line))
        sites = [site for each in clients for site in all_sites(each) if site[1].owner == scope.subject.facts.key]
    return [
        (piece, use)
        for piece, use in sites
        if piece.owner
        and use.kind is kind
        and any(each[1] is relationship for each in _interactions(piece.owner, [use]))
    ]


def _declare(relationship: Relationship, kind: UseKind, is_import: bool) -> None:
    interaction = _INTERACTIONS[kind]
    if is_import:
        prefix, suffix, label = relationship.import_prefix, "IC", interaction.imported.format(relationship.server)
    else:
        prefix, suffix, label = relationship.export_prefix, "EC", interaction.exported.format(relationship.client)
    tally, key = _imports if is_import else _exports, (prefix, kind)
    FAMILY.metric(
        prefix + interaction.letters + suffix,
        label,
        f"{'Import' if is_import else 'Export'} coupling: {label}. {_RULES[interaction.letters]} {_WHO[relationship]}",
        levels=ABOVE_METHODS,
        roll_up=RollUp.WRITTEN if is_import else RollUp.CLASS,
        needs=Needs.LINKS,
        evidence=every_line(lambda scope: _sites(scope, relationship, kind, is_import)),
    )(lambda scope: tally(scope).get(key, 0))


for _relationship in (_ANCESTOR, _FRIEND, _OTHER):
    for _is_import in (True, False):
        for _kind in _INTERACTIONS:
            _declare(_relationship, _kind, _is_import)
