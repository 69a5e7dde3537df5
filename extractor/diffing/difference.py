"""The Difference type: what happened to one method, class or file."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from extractor.diffing.parts import Part, Token
from extractor.entities import Entity

ChangeKind = Literal["added", "edited", "removed", "moved", "renamed"]


class Difference(NamedTuple):
    """A change to one method, or to the code that a class or a file has outside its methods."""

    kind: ChangeKind
    before: Part | None
    after: Part | None
    # For a move or a rename, these two only say where the code was and where it is.
    deleted: list[int]  # lines of `before`
    added: list[int]  # lines of `after`

    @property
    def entity(self) -> Entity:
        """Returns the changed method, class or file as it is now, or as it was if it has been removed."""
        part = self.after or self.before
        assert part
        return part.entity

    @property
    def is_same_code(self) -> bool:
        """Returns whether the code was only moved or renamed."""
        return self.kind in ("moved", "renamed")

    @property
    def lines_changed(self) -> int:
        """Returns the number of lines added plus the number deleted, which is 0 for a move or a rename."""
        return 0 if self.is_same_code else len(self.added) + len(self.deleted)

    @property
    def files(self) -> set[str]:
        """Returns the file that held the code and the file that holds it now."""
        return {part.entity.file for part in (self.before, self.after) if part}


def lines_of(tokens: Iterable[Token]) -> list[int]:
    """Returns the lines that these tokens are on, in order."""
    return sorted({token.line for token in tokens})
