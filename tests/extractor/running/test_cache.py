import random

import pytest

from extractor.running import cache as cache_module
from extractor.running.cache import Cache, DoNotCache
from extractor.running.digests import digest
from extractor.running.failure import Failure
from extractor.running.run import Run
from extractor.running.workers import run_small_tasks


def test_each_value_is_computed_once_and_returned_in_order(tmp_path):
    chance, computed = random.Random(1), []

    def lengths(words):
        computed.extend(words)
        return [(word, len(word)) for word in words]

    for _ in range(30):
        words = ["a" * chance.randrange(40) for _ in range(chance.randrange(10))]
        found = Cache(tmp_path).store("lengths", tuple[str, int]).cached_map(words, digest, lengths)
        assert list(found) == [(word, len(word)) for word in words]
    assert len(computed) == len(set(computed)) > 0


def test_a_task_that_fails_in_a_worker_is_not_cached(tmp_path):
    store, texts = Cache(tmp_path).store("numbers", int), ["1", "x", "0"]
    first, failed, last = store.cached_map(texts, digest, lambda new: run_small_tasks(int, new, Run(jobs=1), ""))
    assert (first, type(failed), last) == (1, Failure, 0)
    assert store.get_many({text: digest(text) for text in texts}) == {"1": 1, "0": 0}


@pytest.mark.parametrize(("result", "value"), [(DoNotCache("partial"), "partial"), ("caf\udce9", "caf\udce9")])
def test_a_value_that_cannot_be_saved_is_still_returned(tmp_path, result, value):
    store = Cache(tmp_path).store("names", str)
    assert list(store.cached_map(["a"], digest, lambda _: [result])) == [value]
    assert store.cached(digest("a"), lambda: result) == value
    assert store.get(digest("a")) is None


def test_an_empty_value_counts_as_found(tmp_path):
    store = Cache(tmp_path).store("lists", list[int])
    store.put(b"key", [])
    assert store.cached(b"key", lambda: [1]) == []


def test_items_with_one_key_do_not_share_an_object():
    first, second = Cache(None).store("lists", list[int]).cached_map(["a", "a"], digest, lambda _: [[1]])
    assert first == second
    assert first is not second


def test_another_store_or_another_version_finds_nothing(tmp_path, monkeypatch):
    Cache(tmp_path).store("a", int).put(b"key", 1)
    assert Cache(tmp_path).store("a", int).get(b"key") == 1
    assert Cache(tmp_path).store("b", int).get(b"key") is None
    monkeypatch.setattr(cache_module, "PROGRAM_VERSION", digest("an upgrade"))
    assert Cache(tmp_path).store("a", int).get(b"key") is None
