"""The SQLite file that holds the cache. It is disposable: when it cannot be used, that only costs time."""

import os
import sqlite3
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

MAX_BYTES = 2**30

_BYTES_PER_ROW = 100
_KEYS_PER_STATEMENT = 500
_SECONDS_TO_WAIT = 5
_MILLISECONDS_TO_RECORD_USE = 200
_TEMPORARY_ERRORS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_READONLY,
}
# The time of last use has its own table, so that recording a hit does not rewrite the value.
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entry (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS usage (key BLOB PRIMARY KEY, used REAL, size INTEGER) WITHOUT ROWID;
COMMIT;
"""


class CacheFile:
    """A file of bytes by key, limited in size, that several runs can share. Other code uses it through `Cache`."""

    def __init__(self, folder: Path | None, max_bytes: int = MAX_BYTES) -> None:
        """If the folder is None, nothing is saved."""
        self._file = folder / "cache.sqlite" if folder else None
        self._max_bytes = max_bytes

    def if_private(self) -> "CacheFile | None":
        """Returns this file if no other user can have written to it, and otherwise None."""
        with suppress(OSError, RuntimeError):
            if self._file and _is_private(file := self._file.resolve(strict=True)) and file.name == self._file.name:
                return CacheFile(file.parent, self._max_bytes)
        return None

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Returns the values of the keys that are present and undamaged."""
        wanted, found = sorted(keys), dict[bytes, bytes]()

        def read(database: sqlite3.Connection) -> None:
            database.execute("BEGIN")
            for key, checksum, value in _for_keys(database, "SELECT key, checksum, value FROM entry", wanted):
                if isinstance(key, bytes) and isinstance(value, bytes) and checksum == _checksum(key, value):
                    found[key] = value
            database.commit()  # SQLite will not wait for another writer while this run holds a read lock
            database.execute(f"PRAGMA busy_timeout = {_MILLISECONDS_TO_RECORD_USE}")
            _for_keys(database, "UPDATE usage SET used = ?", list(found), time.time())

        if wanted:
            self._use(read)
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """Saves the values that fit, and evicts the least recently used entries to make room."""

        def write(database: sqlite3.Connection) -> None:
            room, now, fitting = self._max_bytes // 2, time.time(), []
            for key, value in values.items():
                if len(value) <= room:
                    room -= len(value)
                    fitting.append((key, value))
            fitting.sort()  # so that each page of an index is visited once
            entries = ((key, _checksum(key, value), value) for key, value in fitting)
            database.executemany("REPLACE INTO entry VALUES (?, ?, ?)", entries)
            database.executemany("REPLACE INTO usage VALUES (?, ?, ?)", ((k, now, len(v)) for k, v in fitting))
            _evict(database, self._max_bytes)

        if values:
            self._use(write)

    def _use(self, action: Callable[[sqlite3.Connection], None]) -> None:
        """Runs a transaction. Gives up if the database is busy, read-only or full, and replaces it if damaged."""
        if self._file is None:
            return
        with suppress(sqlite3.Error, OSError):
            try:
                _transact(self._file, action)
            except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _TEMPORARY_ERRORS:
                    self._file.unlink(missing_ok=True)
                    _transact(self._file, action)


def _for_keys(database: sqlite3.Connection, statement: str, keys: list[bytes], *values: object) -> list[Any]:
    rows: list[Any] = []
    for start in range(0, len(keys), _KEYS_PER_STATEMENT):
        some = keys[start : start + _KEYS_PER_STATEMENT]
        rows += database.execute(f"{statement} WHERE key IN ({','.join('?' * len(some))})", [*values, *some])
    return rows


def _is_private(file: Path) -> bool:
    if sys.platform == "win32":  # there, a user's profile is private, and file modes say nothing
        return file.is_relative_to(Path.home().resolve())
    for path in (file, *file.parents):
        status = path.stat()
        # In a sticky folder, others can add files, such as a journal beside the database, but cannot replace ours.
        is_guarded = status.st_mode & stat.S_ISVTX and path not in (file, file.parent)
        is_open = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not is_guarded
        if is_open or status.st_uid not in (0, os.geteuid()):
            return False
    return True


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _transact(file: Path, action: Callable[[sqlite3.Connection], None]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with closing(sqlite3.connect(file, timeout=_SECONDS_TO_WAIT)) as database, database:
        database.execute("PRAGMA synchronous = OFF")  # a power cut may damage it, and that only costs time
        if not database.execute("SELECT COUNT(*) FROM sqlite_master").fetchone()[0]:  # another run may be creating it
            database.executescript(_SCHEMA)
        action(database)


def _evict(database: sqlite3.Connection, max_bytes: int) -> None:
    """Deletes the least recently used entries until the file itself fits."""
    pages = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    used = f"SELECT (page_count - freelist_count) * page_size FROM {pages}"
    cost = f"(size + {_BYTES_PER_ROW})"
    older = f"SELECT key, SUM({cost}) OVER (ORDER BY used, key) - {cost} AS ahead FROM usage"
    while (excess := database.execute(used).fetchone()[0] - max_bytes) > 0:
        stale = database.execute(f"SELECT key FROM ({older}) WHERE ahead < ?", [excess + max_bytes // 20]).fetchall()
        if not stale:
            raise sqlite3.DatabaseError("the cache holds more than its entries")
        database.executemany("DELETE FROM entry WHERE key = ?", stale)
        database.executemany("DELETE FROM usage WHERE key = ?", stale)
