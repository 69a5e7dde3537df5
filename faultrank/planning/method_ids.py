"""Gives each method the id that a saved plan stores, and finds the method again from that id in a later tree."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from posixpath import basename
from typing import NamedTuple

from msgspec.structs import replace

from extractor.entities import Entity
from extractor.names import simple_name
from faultrank.planning.repository import Repository


class MethodId(NamedTuple):
    """What a plan stores about a method. Saved plans hold these values, so the way to compute them must not change."""

    code: str  # the digest of its tokens
    key: str  # a hash of its path in the repository and its full name
    # These two are "" if no other method had the same code.
    copy: str = ""  # a hash of the shortest name that told it from those copies
    others: str = ""  # the sum of the hashes of those copies' shortest names
    folder: str = ""  # the folder of the repository that was planned, such as "core/"
    file: str = ""  # its path in that folder. It is read from the plan's text, so it may be missing


class MethodIndex:
    """The methods of one tree, by the digests of their code.

    `placeless` has the digests that differ from `Entity.digest`: see `FunctionFacts.placeless_digest`.
    """

    def __init__(self, methods: list[Entity], placeless: Mapping[Entity, str], repository: Repository) -> None:
        self._placeless, self._repository, self._prefix = placeless, repository, repository.prefix
        self._by_code: dict[str, list[Entity]] = defaultdict(list)
        for method in methods:
            self._by_code[method.digest].append(method)  # the first plans have only this digest
            if method in placeless:
                self._by_code[placeless[method]].append(method)
        self._by_name: dict[str, dict[str, list[Entity]]] = {}
        self._by_others: dict[str, dict[str, list[Entity]]] = {}
        self._sums: dict[str, int] = {}

    def id_of(self, method: Entity) -> MethodId | None:
        """Returns a method's id, or None for the row of a file that was not parsed, which has no digest."""
        if not method.digest:
            return None
        code, key = self._placeless.get(method, method.digest), self._key(method)
        if len(self._by_code[code]) == 1:
            return MethodId(code, key, folder=self._prefix)
        named = self._named(code)
        copy = next((name for name in _names(method) if len(named[name]) == 1), key)
        return MethodId(code, key, copy, self._others(code, method), self._prefix)

    def find(self, saved: MethodId) -> Entity | None:
        """Returns the method that a saved id stands for, or None if its code changed or it cannot be told from a copy.

        A method that moved is known by its code alone. If it had copies, it must keep the name that told them apart,
        or they must all keep theirs.
        """
        found = self._by_code.get(saved.code)
        if not found:
            return None
        named = self._named(saved.code)
        if in_place := named.get(saved.key):
            return in_place[0]
        if saved.copy:
            found = named.get(saved.copy) or self._with_others(saved.code).get(saved.others, [])
        return found[0] if len(found) == 1 and self._has_moved(saved, found[0]) else None

    def has_code(self, saved: MethodId) -> bool:
        """Tells whether any method has the code of a saved id."""
        return saved.code in self._by_code

    def has_name(self, saved: MethodId) -> bool:
        """Tells whether any method has the file and the name of a saved id, whatever its code is now."""
        return saved.key in self._keys

    def is_unmeasured(self, saved: MethodId) -> bool:
        """Tells whether the file of a saved id is still in the repository, but is not among the measured files."""
        return bool(saved.file) and self._repository.has_unmeasured(saved.folder + saved.file)

    def _has_moved(self, saved: MethodId, method: Entity) -> bool:
        """Tells a move from a copy, which is impossible unless both plans could see both places."""
        was_unseen = not (self._prefix + method.file).startswith(saved.folder) and self._repository.has(saved.folder)
        return not (was_unseen or self.is_unmeasured(saved))

    @cached_property
    def _keys(self) -> set[str]:
        return {self._key(method) for methods in self._by_code.values() for method in methods}

    def _key(self, method: Entity) -> str:
        return _hash((replace(method, file=self._prefix + method.file) if self._prefix else method).key)

    def _named(self, code: str) -> dict[str, list[Entity]]:
        """Returns the methods with this code, by the hashes of their keys and of their shorter names."""
        if code not in self._by_name:
            named = self._by_name[code] = defaultdict(list)
            for method in self._by_code[code]:
                for name in {self._key(method), *_names(method)}:
                    named[name].append(method)
        return self._by_name[code]

    def _others(self, code: str, method: Entity) -> str:
        """Returns a hash of the names of a method's copies. It is a sum, so that thousands of copies are no burden."""
        if code not in self._sums:
            self._sums[code] = sum(int(_names(each)[0], 16) for each in self._by_code[code])
        return f"{(self._sums[code] - int(_names(method)[0], 16)) % 16**8:08x}"

    def _with_others(self, code: str) -> dict[str, list[Entity]]:
        """Returns the methods with this code, by the hash of their copies' names."""
        if code not in self._by_others:
            found = self._by_others[code] = defaultdict(list)
            for method in self._by_code[code]:
                found[self._others(code, method)].append(method)
        return self._by_others[code]


def _names(method: Entity) -> list[str]:
    """Returns the hashes of a method's names that stay the same when its folder moves, the shortest name first."""
    owner = method.parent.name if method.parent else ""
    names = f"{simple_name(owner)}.{method.name}", method.stable_name, f"{basename(method.file)}:{method.stable_name}"
    return list(map(_hash, names))


def _hash(name: str) -> str:
    return sha256(name.encode(errors="surrogatepass")).hexdigest()[:8]
