"""Which files or classes each one uses. Changes to those often call for a fix in their clients."""

from collections import defaultdict

from extractor.history.places import Place, class_place
from extractor.linking.system import System


def used_places(system: System, by_class: bool) -> dict[Place, set[Place]]:
    """For each file, the other files whose classes it uses; or the same for each class."""
    used = defaultdict(set)
    for file in system.files:
        for piece in file.pieces:
            client = class_place(piece.owner, file) if by_class else Place(file.source.path)
            for server in filter(None, {file.known.get(use.owner) for use in piece.code.uses}):
                used[client].add(class_place(server, file) if by_class else Place(server.file.source.path))
    return {client: servers - {client} for client, servers in used.items()}
