"""Stores precompiled headers in the cache, so that a later run need not build them again."""

from pathlib import Path

from extractor.cpp.compiler.mirror import Mirror
from extractor.cpp.compiler.parsing import PchTask, pch_file_names
from extractor.running.cache import Cache
from extractor.running.cache_file import MAX_BYTES
from extractor.running.digests import digest

_STORE = "precompiled headers"
_BYTES_PER_RUN = MAX_BYTES // 8  # so that they do not push out the results, which cost far more to the byte


class PchCache:
    """Saves and restores precompiled headers. libclang trusts what it loads, so the cache must be private."""

    def __init__(self, mirror: Mirror, cache: Cache) -> None:
        self._mirror, self._cache = mirror, cache
        self._room = _BYTES_PER_RUN

    def keep(self, task: PchTask, key: bytes) -> None:
        """Saves a precompiled header under `key`, which must cover all of its inputs.

        Nothing is saved if there is no private cache, or if it would exceed this run's size limit.
        """
        store, files = self._cache.private_store(_STORE, bytes), self._files(task)
        if store and all(map(Path.exists, files)) and (size := sum(f.stat().st_size for f in files)) <= self._room:
            self._room -= size
            store.put_many(dict(zip(self._keys(task, key), map(Path.read_bytes, files), strict=True)))

    def restore(self, task: PchTask, key: bytes) -> bool:
        """Copies a precompiled header from the cache to libclang's temporary folder.

        Returns False if none is cached, or if the header that it builds on is absent.
        """
        store = self._cache.private_store(_STORE, bytes)
        if not store or not (self._mirror.folder / task.base).exists():
            return False
        keys = dict(zip(pch_file_names(task.name), self._keys(task, key), strict=True))
        found = store.get_many(keys)
        if len(found) < len(keys):
            return False
        for name, content in found.items():
            self._mirror.add(name, content)
        return True

    def _files(self, task: PchTask) -> list[Path]:
        return [self._mirror.folder / name for name in pch_file_names(task.name)]

    def _keys(self, task: PchTask, key: bytes) -> list[bytes]:
        # It points into the very bytes of the header that it continues, which another build need not repeat.
        base = digest((self._mirror.folder / task.base).read_bytes()) if task.base else b""
        return [digest(key, base, name) for name in pch_file_names(task.name)]
