"""A metric that is declared local must not need the rest of the system."""

import random
import shutil
from dataclasses import replace
from typing import get_args

import pytest

from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.linking.file_groups import file_groups
from extractor.linking.linker import link
from extractor.measure import measure
from extractor.metrics import CATALOGUE, local
from extractor.metrics.values import Subject, compute_values
from extractor.running.cache import Cache
from extractor.running.run import Run
from tests.support import FIXTURES, java_system, write_tree

SPLIT_CPP = {
    "split/a.h": "struct A { int x; int f(); int g(); struct In; }; int loose(int); int never();",
    "split/f.cc": '#include "a.h"\nint A::f() { if (x) return 1; return g(); }',
    "split/g.cc": '#include "a.h"\nint A::g() { return x; }\nstruct A::In { int h() { return 1; } };',
    "split/loose.cc": '#include "a.h"\nint loose(int n) { return n ? 1 : 2; }',
    "split/user.cc": '#include "a.h"\nstruct B : A { int h() { return f() + loose(x); } };',
}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    root = write_tree(tmp_path_factory.mktemp("mixed"), SPLIT_CPP)
    shutil.copytree(FIXTURES / "demo", root / "demo")
    with open_tree(root, None, Settings(all=True)) as tree:
        return [(file.source, file.facts) for file in measure(tree, Run()).files]


def metrics_of(subject, *, is_local=True):
    level = "class" if subject == "free functions" else subject
    return [m for m in CATALOGUE.values() if m.is_local == is_local and level in m.levels and not m.needs_history]


def without_links(measured):
    """Any look beyond a row's own class raises AttributeError."""
    system = link(measured)
    files = system.files
    for each in system.classes:
        del each.parents, each.children, each.ancestors, each.depth
    for file in files:
        del file.known
    del system.files, system.classes
    return system, files


@pytest.mark.parametrize("subject", get_args(Subject))
def test_local_metrics_follow_no_link(measured, subject):
    assert any(compute_values(*without_links(measured), subject, metrics_of(subject)))


def test_any_other_metric_would_be_caught(measured):
    for metric in metrics_of("class", is_local=False):
        with pytest.raises(AttributeError):
            list(compute_values(*without_links(measured), "class", [replace(metric, is_local=True)]))


@pytest.mark.parametrize("subject", get_args(Subject))
@pytest.mark.parametrize("in_workers", [False, True])
def test_cached_values_are_those_of_the_whole_system(measured, subject, in_workers, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_MIN_WORK_FOR_WORKERS", 0 if in_workers else 10**9)
    run, chance, metrics = Run(jobs=2, cache=Cache(tmp_path)), random.Random(subject), metrics_of(subject)
    for share in (1, 0.9, 0.7, 0.7, 0.5, 1):  # files come and go, as between revisions
        system = link(each for each in measured if chance.random() < share)
        whole = dict(zip(system.files, compute_values(system, system.files, subject, metrics), strict=True))
        assert local.local_values(system, subject, metrics, run) == whole


def test_a_header_is_one_unit_with_its_definitions_but_not_with_its_users(measured):
    found = [sorted(file.source.path for file in unit) for unit in file_groups(link(measured).files)]
    assert ["split/a.h", "split/f.cc", "split/g.cc"] in found
    assert ["split/user.cc"] in found


def test_only_the_edited_file_is_computed_again(tmp_path, monkeypatch):
    run, metrics = Run(jobs=1, cache=Cache(tmp_path)), metrics_of("class")
    sources = {"A.java": "class A { void f() {} }", "B.java": "class B extends A { void g() { f(); } }"}
    local.local_values(java_system(sources), "class", metrics, run)
    linked = []
    monkeypatch.setattr(local, "link", lambda unit: linked.extend(source.path for source, _ in unit) or link(unit))
    local.local_values(java_system(sources | {"A.java": "class A { void f() { f(); } }"}), "class", metrics, run)
    assert linked == ["A.java"]
