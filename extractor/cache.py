"""A store of bytes, keyed by content. It is disposable: when it cannot be used, that only costs time."""

import hashlib
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

MAX_BYTES = 2**30


def digest(*parts: bytes | str) -> bytes:
    """A key that changes with any of its parts."""
    hasher = hashlib.blake2b(digest_size=16)
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.digest()


def code_version(paths: Iterable[Path], packages: Iterable[str]) -> bytes:
    """A digest of the code, data and libraries that make a cached value, so that no upgrade reads a stale one."""
    here = Path(__file__).parent
    files = sorted([*paths, here / "facts.py", here / "text.py"])
    return digest(*(file.read_bytes() for file in files), *map(version, packages))


class Cache:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing is kept."""
        self._file = folder / "cache.sqlite" if folder else None

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The values of those keys that are there and undamaged."""
        found = {}
        if self._file:
            with suppress(sqlite3.Error, OSError), _connect(self._file) as database:
                for key in keys:
                    row = database.execute("SELECT checksum, value FROM entry WHERE key = ?", [key]).fetchone()
                    if row and zlib.crc32(row[1]) == row[0]:
                        found[key] = row[1]
                database.executemany("UPDATE usage SET used = ? WHERE key = ?", [(time.time(), key) for key in found])
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        if self._file and values:
            with suppress(sqlite3.Error, OSError), _connect(self._file) as database:
                for key, value in values.items():
                    database.execute("REPLACE INTO entry VALUES (?, ?, ?)", [key, zlib.crc32(value), value])
                    database.execute("REPLACE INTO usage VALUES (?, ?, ?)", [key, time.time(), len(value)])
                _evict(database)


@contextmanager
def _connect(file: Path) -> Iterator[sqlite3.Connection]:
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with closing(sqlite3.connect(file, timeout=10)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS entry (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB)")
        # Apart from the values, so that noting a hit does not rewrite them.
        database.execute("CREATE TABLE IF NOT EXISTS usage (key BLOB PRIMARY KEY, used REAL, size INTEGER)")
        yield database


def _evict(database: sqlite3.Connection) -> None:
    """Drop the least recently used entries that do not fit."""
    totals = "SELECT key, SUM(size) OVER (ORDER BY used DESC, key) AS total FROM usage"
    stale = database.execute(f"SELECT key FROM ({totals}) WHERE total > ?", [MAX_BYTES]).fetchall()
    database.executemany("DELETE FROM entry WHERE key = ?", stale)
    database.executemany("DELETE FROM usage WHERE key = ?", stale)
