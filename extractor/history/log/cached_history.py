"""Caches the whole history of a folder. It stays valid until something is committed, or the day ends."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec import Raw, msgpack

from extractor.discovery.git import Objects
from extractor.history.batches import cache_key
from extractor.history.commits import Commit, History, Revision
from extractor.history.log.dates import today
from extractor.running.digests import digest
from extractor.running.run import Run

_Stored = tuple[list[Commit], list[Revision], int]


class HistoryCache:
    """The cache entry for one folder's history.

    The entry is large, so that of a new head replaces the old one. The cached batches of the log still save most of the
    work of reading it again.
    """

    def __init__(
        self, objects: Objects, folder: Path, prefix: str, head: str, years: float, without: Collection[str], run: Run
    ) -> None:
        self._folder, self._prefix, self._run = folder, prefix, run
        # The log stays encoded until it is known to be current, since decoding it is slow.
        self._store = run.cache.store("history", tuple[bytes, Raw])
        self._key = cache_key(objects, str(folder), str(years))
        lists = (sorted(objects.cut_off), objects.fetches, without)
        self._made_from = digest(head, prefix, str(today()), *map("\0".join, lists))

    def get(self) -> History | None:
        """Returns the cached history, or None if there is none or it is out of date."""
        saved = self._store.get(self._key)
        if saved is None or saved[0] != self._made_from:
            return None
        log, revisions, counted_from = msgpack.decode(saved[1], type=_Stored)
        return History(self._folder, self._prefix, log, revisions, counted_from=counted_from, run=self._run)

    def put(self, history: History) -> None:
        """Stores the history, unless a partial clone lacks some file versions or a file's name is not valid UTF-8."""
        if not history.commits_without_text:  # a later run may have fetched them
            with suppress(UnicodeEncodeError):  # a file's name that is not UTF-8
                encoded = Raw(msgpack.encode((history.log, history.revisions, history.counted_from)))
                self._store.put(self._key, (self._made_from, encoded))
