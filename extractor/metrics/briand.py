"""Briand, Devanbu and Melo's 18 measures of coupling: kind of interaction, by relationship, by direction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractor.facts import UseKind
from extractor.linking.system import Class, Piece
from extractor.metrics.metric import ABOVE_METHODS, Family, Needs, RollUp
from extractor.metrics.scope import Scope, shared
from extractor.metrics.uses import Site, count, every_line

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

Tally = dict[tuple[str, UseKind], list[Site]]


def _relationships(client: Class, server: Class) -> list[Relationship]:
    """None, if the server is only a descendant or the client's own friend: the 18 have no column for those."""
    found = [_ANCESTOR] if server in client.ancestors else []
    if client.facts.key in server.facts.friends:
        found.append(_FRIEND)
    if found or client in server.ancestors or server.facts.key in client.facts.friends:
        return found
    return [_OTHER]


def _interactions(pieces: Iterable[Piece]) -> Iterator[tuple[Site, Class, Relationship]]:
    for piece in pieces:
        if client := piece.owner:
            own, known = client.facts.key, piece.file.known
            for use in piece.code.uses:
                if use.owner != own and use.kind in _INTERACTIONS and (server := known.get(use.owner)):
                    for relationship in _relationships(client, server):
                        yield (piece, use), server, relationship


@shared
def _imports(scope: Scope) -> Tally:
    tally = defaultdict(list)
    for site, _, relationship in _interactions(scope.pieces):
        tally[relationship.import_prefix, site[1].kind].append(site)
    return tally


def _exports(scope: Scope) -> Tally:
    system = scope.system
    if _exports not in system.memo:  # one pass over the system serves every class
        tallies: defaultdict[Class, Tally] = defaultdict(lambda: defaultdict(list))
        pieces = (piece for file in system.files for piece in file.pieces)
        for site, server, relationship in _interactions(pieces):
            tallies[server][relationship.export_prefix, site[1].kind].append(site)
        system.memo[_exports] = tallies
    tally: Tally = system.memo[_exports][scope.subject]
    return tally


def _declare(relationship: Relationship, kind: UseKind, is_import: bool) -> None:
    interaction = _INTERACTIONS[kind]
    if is_import:
        prefix, suffix, label = relationship.import_prefix, "IC", interaction.imported.format(relationship.server)
    else:
        prefix, suffix, label = relationship.export_prefix, "EC", interaction.exported.format(relationship.client)
    tally, key = _imports if is_import else _exports, (prefix, kind)

    def sites(scope: Scope) -> list[Site]:
        return tally(scope).get(key, [])

    FAMILY.metric(
        prefix + interaction.letters + suffix,
        label,
        f"{'Import' if is_import else 'Export'} coupling: {label}. {_RULES[interaction.letters]} {_WHO[relationship]}",
        levels=ABOVE_METHODS,
        roll_up=RollUp.WRITTEN if is_import else RollUp.CLASS,
        needs=Needs.LINKS,
        evidence=every_line(sites),
    )(lambda scope: count(sites(scope)))


for _relationship in (_ANCESTOR, _FRIEND, _OTHER):
    for _is_import in (True, False):
        for _kind in _INTERACTIONS:
            _declare(_relationship, _kind, _is_import)
