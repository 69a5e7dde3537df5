"""What is cached of the log and of an earlier revision never changes a ranking."""

import random

import pandas as pd
import pytest

import faultrank
from extractor.commit_keys import environment_key, is_cacheable
from extractor.cpp.project import flags
from extractor.history.entity_history import HORIZON_YEARS, SHORT_HORIZON_YEARS
from extractor.snapshot import opening
from extractor.snapshot.opening import open_revision, with_history
from faultrank.api.options import snapshot_of
from faultrank.api.rank import open_ranking
from faultrank.labels.sources import fault_log
from faultrank.learning.samples import Sampler
from faultrank.learning.windows import WINDOW_YEARS
from predictor.models.model import load_model
from predictor.targets import ANY, MANDELBUG
from tests.support.repos import java


def sample_of(path, level, **options):
    with snapshot_of(path, {"jobs": 1, **options}) as snapshot:
        snapshot = with_history(snapshot)
        sampler = Sampler(snapshot, fault_log(snapshot), level, ["SLOC", "RecentFixes", "RecentCommits"])
        window = sampler.windows.before(snapshot.history.head)
        return sampler.sample(window).assign(shares=sampler.shares(window))


def watch_opened_commits(monkeypatch):
    opened, open_tree = [], opening.open_tree
    monkeypatch.setattr(
        opening,
        "open_tree",
        lambda path, rev, *more, **named: opened.append(rev) or open_tree(path, rev, *more, **named),
    )
    return opened


@pytest.mark.parametrize("level", ["file", "class", "method"])
def test_after_an_edit_the_earlier_revision_is_not_opened_again(troubled_copy, level, monkeypatch):
    cold = sample_of(troubled_copy.path, level)
    (troubled_copy.path / "ui/Ui0.java").write_text(java("Ui0", [7]))
    opened = watch_opened_commits(monkeypatch)
    pd.testing.assert_frame_equal(sample_of(troubled_copy.path, level), cold, check_exact=True)
    assert opened == [None]


@pytest.mark.parametrize("seed", range(2))
def test_a_warm_ranking_equals_a_cold_one_whatever_has_changed(troubled_copy, tmp_path, seed):
    repo, chance, options = troubled_copy, random.Random(seed), {"level": ["file", "method"][seed], "jobs": 1}

    def commit(message, files=()):
        name = f"Ui{chance.randrange(28)}"  # on the same day, so that the window starts where it did
        repo.commit(message, {f"ui/{name}.java": java(name, [chance.random()] * 9), **dict(files)}, day=repo.day)

    def relabel():
        listed = faultrank.faults(repo.path, jobs=1)
        options["faults"] = listed.drop(chance.sample(list(listed.index[:-20]), 20))

    changes = [
        lambda: commit("Fix a leak"),
        lambda: repo.git("commit", "--amend", "-qm", "Fix a hang" if chance.random() < 0.5 else "Add a menu"),
        lambda: commit("Ignore", {".git-blame-ignore-revs": repo.git("rev-parse", f"HEAD~{chance.randint(22, 30)}")}),
        lambda: options.update(exclude=[f"ui/Ui{chance.randrange(28)}.java"]),
        relabel,
    ]
    faultrank.rank(repo.path, **options)
    for change in chance.sample(changes, [len(changes), 2][seed]):  # methods take longer
        change()
        warm, cold = (faultrank.rank(repo.path, cache=cache, **options) for cache in (True, False))
        pd.testing.assert_frame_equal(warm, cold, check_exact=True)
        assert warm.attrs["notes"] == cold.attrs["notes"]


def test_a_rough_sample_needs_no_commit_beyond_todays_horizon():
    assert max(WINDOW_YEARS) + SHORT_HORIZON_YEARS <= HORIZON_YEARS


def test_the_key_of_a_cpp_tree_covers_the_machines_headers_and_no_build(repo, tmp_path, monkeypatch):
    repo.commit("Start", {"a.cpp": "#include <thing/thing.h>\n"})
    header = tmp_path / "include/thing/thing.h"
    header.parent.mkdir(parents=True)
    monkeypatch.setattr(flags, "c_library_folders", lambda: [tmp_path / "include"])
    with snapshot_of(repo.path, {}) as snapshot:
        keys = [environment_key(snapshot), environment_key(snapshot)]
        for text in ("struct Thing;", "struct Thing {};"):
            header.write_text(text)
            keys.append(environment_key(snapshot))
        assert keys[0] == keys[1] and len(set(keys)) == 3
        (repo.path / "compile_commands.json").write_text("[]")
        assert environment_key(snapshot) is None


@pytest.mark.parametrize("doubt", ["none", "C++ that is gone", "a crash"])
def test_a_revision_is_not_kept_if_the_key_may_miss_something(repo, doubt):
    repo.commit("Start", {"A.java": java("A", [0]), "a.cpp" if "C++" in doubt else "a.txt": "int a;"})
    repo.commit("Tidy", {"a.cpp" if "C++" in doubt else "a.txt": None})
    with snapshot_of(repo.path, {}) as snapshot:
        head = with_history(snapshot)
        head.run.failures.extend(["the parser crashed"] * (doubt == "a crash"))
        with open_revision(head, head.history.revisions[0]) as then:
            assert is_cacheable(then, head) == (doubt == "none")


def test_a_partial_clone_that_gets_more_texts_is_sampled_again(troubled_copy, tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTRANK_CACHE", str(tmp_path / "cache"))  # the shared one has these texts' differences
    repo, clone = troubled_copy, tmp_path / "partial"
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), clone)
    with snapshot_of(clone, {}) as snapshot:
        snapshot = with_history(snapshot)
        start = Sampler(snapshot, fault_log(snapshot), "file", []).windows.before(snapshot.history.head).start
    for revision in (start.id, "main"):
        repo.git("-C", clone, "checkout", "-q", revision)
    lacking = sample_of(clone, "method")
    listed = repo.git("-C", clone, "rev-list", "--objects", "--missing=print", "HEAD").split()
    missing = [name[1:] for name in listed if name.startswith("?")]
    repo.git(
        "-C", clone, "-c", "fetch.negotiationAlgorithm=noop", "fetch", "-q", "--filter=blob:none", "origin", *missing
    )
    whole = sample_of(clone, "method")
    pd.testing.assert_frame_equal(whole, sample_of(repo.path, "method", cache=False))
    assert not whole.equals(lacking)


def test_a_revision_that_another_process_measures_gives_the_same_model(troubled_copy):
    def models(jobs):
        with open_ranking(troubled_copy.path, jobs=jobs, cache=False) as ranking:
            methods = ranking.details().methods.plan.ranking
        assert ranking.result.choice.is_adapted and methods.choice.hindsight
        return ranking.result.model, methods.model

    assert models(jobs=2) == models(jobs=1)


@pytest.mark.parametrize("target", [ANY, MANDELBUG])
def test_no_default_model_needs_the_lines_of_tests(target):
    names = [name for level in ("file", "method") for name in load_model(target.model_for(level, True)).feature_names]
    assert not {"CoChangedFiles", "RecentCoChanges"} & set(names)


def test_a_shallow_clone_does_not_share_the_key_of_a_full_one(repo):
    repo.commit("Start", {"A.java": java("A", [0])})
    repo.commit("Fix a crash", {"A.java": java("A", [1])})
    with snapshot_of(repo.path, {}) as snapshot:
        full = environment_key(snapshot)
        (repo.path / ".git/shallow").write_text(repo.git("rev-parse", "HEAD").strip() + "\n")
        assert environment_key(snapshot) not in (full, None)
