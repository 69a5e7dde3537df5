"""A store of bytes, keyed by content. It is disposable: when it cannot be used, that only costs time."""

import hashlib
import os
import sqlite3
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

MAX_BYTES = 2**30

_PACKAGES = ("extractor", "faultrank", "grammars", "predictor")
_LIBRARIES = ("tree-sitter", "tree-sitter-java", "libclang-ng", "numpy", "pandas", "scipy", "pathspec")
_SUFFIXES = (".py", ".toml", ".json", ".gz", ".h", "")  # a header of the C++ library has none
_BYTES_PER_ROW = 100
_KEYS_PER_STATEMENT = 500
_SECONDS_TO_WAIT = 5
_MILLISECONDS_TO_NOTE_USE = 200
_PASSING_ERRORS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_READONLY,
}
# Usage is apart from the values, so that noting a hit does not rewrite them.
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entry (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS usage (key BLOB PRIMARY KEY, used REAL, size INTEGER) WITHOUT ROWID;
COMMIT;
"""


def digest(*parts: bytes | str) -> bytes:
    """A key that changes with any of its parts."""
    hasher = hashlib.sha256()  # most processors have instructions for it
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.digest()[:16]


def code_version(paths: Iterable[Path], packages: Iterable[str]) -> bytes:
    """A digest of the code, data and libraries that make a cached value, so that no upgrade reads a stale one."""
    top = Path(__file__).parents[1]
    files = sorted([*paths, top / "facts.py", top / "discovery" / "text.py"])
    return digest(*(file.read_bytes() for file in files), *map(version, [*packages, "charset-normalizer"]))


@cache
def product_version() -> bytes:
    """As `code_version`, for a value in which too much of the code has a say to name it file by file."""
    top = Path(__file__).parents[2]
    files = (file for package in _PACKAGES for file in (top / package).rglob("*"))
    return code_version([file for file in files if file.suffix in _SUFFIXES and file.is_file()], _LIBRARIES)


class Cache:
    def __init__(self, folder: Path | None, max_bytes: int = MAX_BYTES) -> None:
        """With no folder, nothing is kept."""
        self._file = folder / "cache.sqlite" if folder else None
        self._max_bytes = max_bytes

    def if_private(self) -> "Cache | None":
        """For values that would do harm if they were forged: this cache, if no other user can have written to it."""
        with suppress(OSError, RuntimeError):
            if self._file and _is_private(file := self._file.resolve(strict=True)) and file.name == self._file.name:
                return Cache(file.parent, self._max_bytes)
        return None

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The values of those keys that are there and undamaged."""
        wanted, found = sorted(keys), dict[bytes, bytes]()

        def read(database: sqlite3.Connection) -> None:
            database.execute("BEGIN")
            for key, checksum, value in _for_keys(database, "SELECT key, checksum, value FROM entry", wanted):
                if isinstance(key, bytes) and isinstance(value, bytes) and checksum == _checksum(key, value):
                    found[key] = value
            database.commit()  # SQLite will not wait for another writer while this run holds a read lock
            database.execute(f"PRAGMA busy_timeout = {_MILLISECONDS_TO_NOTE_USE}")
            _for_keys(database, "UPDATE usage SET used = ?", list(found), time.time())

        if wanted:
            self._use(read)
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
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
        """Give up on a database that is busy, read-only or on a full disk. Start a damaged one afresh."""
        if self._file is None:
            return
        with suppress(sqlite3.Error, OSError):
            try:
                _transact(self._file, action)
            except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _PASSING_ERRORS:
                    self._file.unlink(missing_ok=True)
                    _transact(self._file, action)


def _for_keys(database: sqlite3.Connection, statement: str, keys: list[bytes], *values: object) -> list[Any]:
    rows: list[Any] = []
    for start in range(0, len(keys), _KEYS_PER_STATEMENT):
        some = keys[start : start + _KEYS_PER_STATEMENT]
        rows += database.execute(f"{statement} WHERE key IN ({','.join('?' * len(some))})", [*values, *some])
    return rows


def _is_private(file: Path) -> bool:
    if sys.platform == "win32":  # where a profile is closed to others, and modes say nothing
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
        if not database.execute("SELECT COUNT(*) FROM sqlite_master").fetchone()[0]:  # a new file has pages first
            database.executescript(_SCHEMA)
        action(database)


def _evict(database: sqlite3.Connection, max_bytes: int) -> None:
    """Drop the least recently used entries until the file itself fits."""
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
