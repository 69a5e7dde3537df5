import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from extractor.running import cache_file
from extractor.running.cache_file import CacheFile
from extractor.running.digests import digest
from faultrank.api.options import run_for


def entries(name, count, size=1000):
    return {digest(name, str(n)): random.Random(f"{name}{n}").randbytes(size) for n in range(count)}


def test_values_outlast_the_run(tmp_path):
    values = entries("a", 3) | {digest("empty"): b""}
    CacheFile(tmp_path / "new").put(values)
    assert CacheFile(tmp_path / "new").get([*values, digest("other")]) == values


@pytest.mark.parametrize("size", [10, 2100, 40_000])
def test_the_file_is_bounded_and_keeps_what_is_in_use(tmp_path, size):
    limit = 400_000
    cache, favourite = CacheFile(tmp_path, limit), entries("favourite", 1)
    cache.put(favourite)
    for batch in range(15):
        latest = entries(str(batch), 80_000 // (size + 100), size)
        cache.put(latest)
        assert cache.get([*favourite, *latest]) == favourite | latest
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= limit
    assert not cache.get(entries("0", 1, size))


def test_a_value_that_cannot_fit_displaces_nothing(tmp_path):
    cache, small = CacheFile(tmp_path, 100_000), entries("small", 5)
    cache.put(small)
    cache.put(entries("huge", 1, 200_000))
    assert cache.get(small) == small


@pytest.mark.parametrize("seed", range(40))
def test_damage_never_gives_a_wrong_value_and_heals(tmp_path, seed):
    values, chance = entries("a", 60, 300), random.Random(seed)
    CacheFile(tmp_path).put(values)
    file = tmp_path / "cache.sqlite"
    data = bytearray(file.read_bytes())
    start = chance.choice([0, chance.randrange(100), chance.randrange(3700, 4096), chance.randrange(len(data))])
    length = chance.choice([1, 50, 5000])
    data[start : start + length] = chance.randbytes(length)
    file.write_bytes(data[: chance.choice([len(data), len(data), len(data) // 2])])
    assert CacheFile(tmp_path).get(values).items() <= values.items()
    CacheFile(tmp_path).put(values)
    assert CacheFile(tmp_path).get(values) == values


def test_another_layout_is_replaced(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as database:
        database.execute("CREATE TABLE entry (other)")
    values = entries("a", 2)
    CacheFile(tmp_path).put(values)
    assert CacheFile(tmp_path).get(values) == values


def test_a_read_only_cache_still_answers(tmp_path, monkeypatch):
    old, new = entries("old", 2), entries("new", 2)
    CacheFile(tmp_path).put(old)
    connect = sqlite3.connect  # file modes would not stop root
    monkeypatch.setattr(sqlite3, "connect", lambda file, timeout: connect(f"{file.as_uri()}?mode=ro", uri=True))
    CacheFile(tmp_path).put(new)
    assert CacheFile(tmp_path).get(old | new) == old


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    cache, values = CacheFile(tmp_path / "file/cache"), entries("a", 1)
    cache.put(values)
    assert cache.get(values) == {}


def test_a_busy_cache_is_read_and_left_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_file, "_SECONDS_TO_WAIT", 0.01)
    old, new = entries("old", 2), entries("new", 2)
    CacheFile(tmp_path).put(old)
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        CacheFile(tmp_path).put(new)
        assert CacheFile(tmp_path).get(old | new) == old


def test_a_cache_that_another_run_is_creating_is_not_taken_for_damaged(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as other:
        other.execute("PRAGMA auto_vacuum = FULL")
        CacheFile(tmp_path).put(entries("a", 3))
        assert other.execute("SELECT COUNT(*) FROM entry").fetchone() == (3,)


def test_runs_that_share_a_new_cache_lose_nothing(tmp_path):
    together = Barrier(4)

    def use(name):
        together.wait()
        for batch in range(5):
            values = entries(f"{name}{batch}", 20)
            CacheFile(tmp_path).put(values)
            assert CacheFile(tmp_path).get(values) == values

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(use, "abcd"))


def test_no_cache_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTRANK_CACHE", str(tmp_path))
    run_for({"cache": False}).cache.store("test", bytes).put_many(entries("a", 1))
    assert not list(tmp_path.iterdir())
