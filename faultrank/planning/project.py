"""Says which project and which commit a plan was made from."""

from typing import NamedTuple

from extractor.discovery.project_names import title_of
from extractor.history.commits import Revision
from extractor.snapshot import Snapshot


class Project(NamedTuple):
    """The project that a plan is for."""

    name: str
    first_commit: str  # it is the same in every full clone; "" if the history is missing or shallow
    head: Revision | None
    is_commit: bool  # False for a working tree


def project_of(snapshot: Snapshot) -> Project:
    """Returns the name of a tree's project, with its first and its latest commit, by which a plan is identified."""
    history = snapshot.history
    return Project(
        name=title_of(snapshot.tree.path),
        first_commit=history.revisions[0].id[:12] if history and not history.is_shallow else "",
        head=history.head if history else None,
        is_commit=bool(snapshot.tree.commit),
    )
