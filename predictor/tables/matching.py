"""Matches file, class and module names that are spelled in different ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import takewhile
from unicodedata import normalize

from predictor.tables.table import SOURCE_SUFFIX

Parts = tuple[str, ...]

_USUAL_SHARE = 0.8


def path_parts(name: str) -> Parts:
    """Splits a path into its folders and file name, at forward or backward slashes."""
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))


def qualified_parts(name: str) -> Parts:
    """Splits a path or qualified name into parts, the same for `org/x/Pool.java`, `org.x.Pool` and `org::x::Pool`."""
    return tuple(part for part in re.split(r"[/\\.:$]", SOURCE_SUFFIX.sub("", name)) if part)


class NameIndex:
    """An index for looking up paths or qualified names by their endings.

    Two names match if one is the other with more leading folders or packages. Case only breaks a tie.
    """

    def __init__(self, names: Iterable[str], split: Callable[[str], Parts], any_root: bool = False) -> None:
        """Indexes `names`. With `any_root`, both sides may have different leading folders, as in two checkouts."""
        self._split, self._any_root = split, any_root
        self._parts = {name: split(name) for name in names if name}
        folded = {name: _folded(parts) for name, parts in self._parts.items()}
        self._by_full_name: dict[Parts, list[str]] = defaultdict(list)
        self._by_suffix: dict[Parts, list[str]] = defaultdict(list)
        depths = zip(*(parts[:-1] for parts in folded.values()), strict=False)
        root = len(list(takewhile(lambda folders: len(set(folders)) == 1, depths))) if any_root else 0
        for name, parts in folded.items():
            for start in range(max(len(parts), 1)):
                self._by_suffix[parts[start:]].append(name)
                if start <= root:
                    self._by_full_name[parts[start:]].append(name)

    def matches(self, name: str) -> list[str]:
        """Returns the indexed names that `name` may mean. More than one means that it is ambiguous."""
        return self._best(self._split(name))

    def containers(self, name: str) -> list[str]:
        """Returns the innermost indexed folder, package or class that contains `name`, as a list of at most one."""
        parts = self._split(name)
        for end in range(len(parts) - 1, 0, -1):
            # Only the direct parent may match by its ending. Further out, `src` would match any folder named `src`.
            if len(found := self._best(parts[:end], may_be_shorter=end == len(parts) - 1)) == 1:
                return found
        return self._by_full_name.get((), []) if len(parts) == 1 else []

    def _best(self, parts: Parts, may_be_shorter: bool = True) -> list[str]:
        key = _folded(parts)
        found: list[str] = []
        for start in range(len(key)):
            match_suffix = may_be_shorter and (start == 0 or (self._any_root and start < len(key) - 1))
            if found := (self._by_suffix if match_suffix else self._by_full_name).get(key[start:], []):
                break
        exact = [name for name in found if self._parts[name] == parts]
        return exact or [name for name in found if _folded(self._parts[name]) == key] or found


def false_matches(found: Mapping[str, list[str]]) -> list[str]:
    """Returns the paths that seem to have matched a row by accident, as their leading folders are unusual.

    `found` maps each path to the rows that it matched. An example is `test/a/Util.java` matching `a/Util.java`, when
    the other paths start with `src`.
    """
    prefixes = {
        path: _folded(path_parts(path)[: -len(path_parts(rows[0]))]) for path, rows in found.items() if len(rows) == 1
    }
    if not prefixes:
        return []
    usual, count = Counter(prefixes.values()).most_common(1)[0]
    if count < _USUAL_SHARE * len(prefixes):
        return []
    return [path for path, prefix in prefixes.items() if not all(map(str.__eq__, prefix[::-1], usual[::-1]))]


def _folded(parts: Parts) -> Parts:
    return tuple(normalize("NFKC", part).casefold() for part in parts)  # macOS stores accents as separate characters
