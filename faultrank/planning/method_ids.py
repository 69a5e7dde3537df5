"""Gives each method the id that a saved plan stores, and finds the method again from that id in a later tree."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256
from posixpath import basename
from typing import NamedTuple

from msgspec.structs import replace

from extractor.entities import Entity
from extractor.names import simple_name


class MethodId(NamedTuple):
    """What a plan stores about a method. Saved plans hold these values, so the way to compute them must not change."""

    code: str  # the digest of its tokens
    key: str  # a hash of its path in the repository and its full name
    # "" if no other method had the same code. Otherwise a hash of the shortest name that told it from those copies.
    copy: str = ""

    def __str__(self) -> str:
        return "-".join(filter(None, self))


class MethodIndex:
    """The methods of one tree, by the digests of their code.

    `prefix` is the tree's folder in its repository. With it, a plan of a subfolder has the whole tree's keys.
    """

    def __init__(self, methods: Iterable[Entity], prefix: str) -> None:
        self._prefix = prefix
        self._by_code: dict[str, list[Entity]] = defaultdict(list)
        for method in methods:
            self._by_code[method.digest].append(method)
        self._by_name: dict[str, dict[str, list[Entity]]] = {}

    def id_of(self, method: Entity) -> MethodId | None:
        """Returns a method's id, or None for the row of a file that was not parsed, which has no digest."""
        if not method.digest:
            return None
        key = self._key(method)
        if len(self._by_code[method.digest]) == 1:
            return MethodId(method.digest, key)
        named = self._named(method.digest)
        return MethodId(method.digest, key, next((name for name in _names(method) if len(named[name]) == 1), key))

    def find(self, saved: MethodId) -> Entity | None:
        """Returns the method that a saved id stands for, or None if its code changed or it cannot be told from a copy.

        A method that moved is known by its code alone. If it had copies, it must keep the name that told them apart.
        """
        same_code = self._by_code.get(saved.code)
        if not same_code:
            return None
        named = self._named(saved.code)
        found = named.get(saved.key) or (named.get(saved.copy, []) if saved.copy else same_code)
        return found[0] if len(found) == 1 else None

    def has_code(self, saved: MethodId) -> bool:
        """Tells whether any method has the code of a saved id."""
        return saved.code in self._by_code

    def has_name(self, saved: MethodId) -> bool:
        """Tells whether any method has the file and the name of a saved id, whatever its code is now."""
        return saved.key in self._keys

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


def _names(method: Entity) -> list[str]:
    """Returns the hashes of a method's names that stay the same when its folder moves, the shortest name first."""
    owner = method.parent.name if method.parent else ""
    names = f"{simple_name(owner)}.{method.name}", method.stable_name, f"{basename(method.file)}:{method.stable_name}"
    return list(map(_hash, names))


def _hash(name: str) -> str:
    return sha256(name.encode(errors="surrogatepass")).hexdigest()[:8]
