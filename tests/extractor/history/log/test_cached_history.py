"""A history from the cache is the one that git would give."""

import random

import pytest

from extractor.history.log import reading as log
from extractor.history.log.reading import read_history
from extractor.running.cache import Cache
from extractor.running.run import Run
from tests.support.repos import Repo, java


@pytest.mark.parametrize("seed", range(2))
def test_whatever_happens_to_the_repository_or_is_asked_of_it(tmp_path, seed):
    source, chance = Repo(tmp_path / "source"), random.Random(seed)
    for day in range(5):
        source.commit("Edit", {f"{name}.java": java(name, [day]) for name in "AB"}, day=400 * day)
    source.git("clone", "-q", "--depth=2", source.path.as_uri(), tmp_path / "clone")
    repo, asked = Repo(tmp_path / "clone"), {"commit": None}
    changes = [
        lambda: repo.commit("Fix", {"A.java": java("A", [9]), "B.java": java("B", [9])}, day=2000),
        lambda: repo.git("fetch", "-q", "--deepen=1"),
        lambda: asked.update(years=-1),
        lambda: asked.update(without=["B.java"]),
        lambda: asked.update(commit="HEAD~"),
    ]
    for change in [lambda: None, *chance.sample(changes, len(changes))]:
        change()
        cold = read_history(repo.path, run=Run(jobs=1), **asked)
        for _ in range(2):
            assert read_history(repo.path, run=Run(jobs=1, cache=Cache(tmp_path / "cache")), **asked) == cold


def test_the_same_head_is_not_read_again(tmp_path, monkeypatch):
    repo, run = Repo(tmp_path / "repo"), Run(jobs=1, cache=Cache(tmp_path / "cache"))
    repo.commit("Start", {"A.java": java("A", [1])})
    cold = read_history(repo.path, None, run)
    monkeypatch.delattr(log, "_commits")
    assert read_history(repo.path, None, run) == cold


def test_a_date_of_any_length(tmp_path):
    repo, run = Repo(tmp_path / "repo"), Run(jobs=1, cache=Cache(tmp_path / "cache"))
    repo.commit("Start", {"A.java": java("A", [1])})
    (tmp_path / "commit").write_text(repo.git("cat-file", "commit", "HEAD").replace("> 1", f"> {10**20}", 1))
    odd = repo.git("hash-object", "-w", "-t", "commit", "--literally", tmp_path / "commit")
    assert [read_history(repo.path, odd, run).head.id for _ in range(2)] == [odd, odd]
