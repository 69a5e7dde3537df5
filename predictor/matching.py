"""Finding the row that a file, class or module name means, however it is spelled."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile

from predictor.tables import SOURCE_SUFFIX

Parts = tuple[str, ...]


def path_parts(name: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))


def qualified_parts(name: str) -> Parts:
    """The same for `org/x/Pool.java`, `org.x.Pool` and `org::x::Pool`."""
    return tuple(part for part in re.split(r"[/\\.:$]", SOURCE_SUFFIX.sub("", name)) if part)


class NameIndex:
    """Two names match when one is the other with more leading folders or packages. Case matters only to break a tie."""

    def __init__(self, names: Iterable[str], split: Callable[[str], Parts]) -> None:
        self._split = split
        self._parts = {name: split(name) for name in names if name}
        folded = {name: _folded(parts) for name, parts in self._parts.items()}
        self._whole: dict[Parts, list[str]] = defaultdict(list)
        self._endings: dict[Parts, list[str]] = defaultdict(list)
        # The folders above every row are where the tree was checked out, which differs between machines.
        depths = zip(*(parts[:-2] for parts in folded.values()), strict=False)
        root = len(list(takewhile(lambda folders: len(set(folders)) == 1, depths)))
        for name, parts in folded.items():
            for start in range(max(len(parts), 1)):
                self._endings[parts[start:]].append(name)
                if start <= root:
                    self._whole[parts[start:]].append(name)

    def matches(self, name: str) -> list[str]:
        """The names that `name` may mean: one if it is clear."""
        return self._best(self._split(name))

    def containers(self, name: str) -> list[str]:
        """The innermost folder or package that holds `name`."""
        parts = self._split(name)
        for end in range(len(parts) - 1, 0, -1):
            if len(found := self._best(parts[:end])) == 1:
                return found
        return self._whole.get((), []) if len(parts) == 1 else []

    def _best(self, parts: Parts) -> list[str]:
        key = _folded(parts)
        found = self._endings.get(key) or next(
            (self._whole[key[start:]] for start in range(1, len(key)) if key[start:] in self._whole), []
        )
        exact = [name for name in found if self._parts[name] == parts]
        return exact or [name for name in found if _folded(self._parts[name]) == key] or found


def _folded(parts: Parts) -> Parts:
    return tuple(part.casefold() for part in parts)
