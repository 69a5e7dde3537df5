"""The work of the hazard rules grows no faster than a method. It is counted in function calls, which never vary."""

import cProfile
import pstats

import pytest

from extractor.bodies.building import unit_sources
from extractor.discovery.tree import Settings
from extractor.running.run import Run
from extractor.snapshot import open_snapshot
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.hazards.base import HazardRule
from tests.support import write_tree

JAVA = """import java.io.*; import java.util.*; import java.util.concurrent.locks.*;
class NAME {
    final Lock lock = new ReentrantLock(); List<Object> items = new ArrayList<>();
    int n; volatile Object v; static Object one;
    synchronized void add() { items.add(this); n++; v = null; }
    synchronized void clear() { items.clear(); n--; }
    public void large(int x) throws Exception { InputStream in = new FileInputStream(""); BODY in.close(); }
}
"""
IN_LOOP = JAVA.replace("BODY", "for (Object e : items) { BODY }")
CPP = """struct Item { Item(int); ~Item(); };
void NAME(int x) { Item* item = new Item(0); BODY delete item; }
"""
# The template, the text that is repeated with # as its number, what closes each repeat, and how many there are.
SHAPES = {
    "branches": (JAVA, "lock.lock(); if (x == #) { in.close(); return; } if (x < #) lock.unlock();", "", 40),
    "locks": (JAVA, "Lock l# = new ReentrantLock(); if (x > #) l#.lock(); l#.unlock();", "", 40),
    "waits": (JAVA, "synchronized (this) { if (n > #) wait(); } n++;", "", 40),
    "lazy": (JAVA, "if (one == null) synchronized (this) { if (one == null) one = new Object(); }", "", 40),
    "returns": (JAVA, "if (v == null) return; v.toString();", "", 80),
    "changes": (IN_LOOP, "if (x == #) { items.clear(); break; }", "", 40),
    "nested": (JAVA, "lock.lock(); try { if (x == #) return; } finally { lock.unlock();", "}", 20),
    "objects": (CPP, "Item item#(#); if (x == #) return;", "", 300),
}


@pytest.fixture(scope="module")
def units(tmp_path_factory):
    files = {}
    for shape, (template, opening, closing, size) in SHAPES.items():
        for times in (1, 2):
            body = "\n".join(opening.replace("#", str(at)) for at in range(size * times)) + closing * size * times
            name = f"{shape}{times}"
            files[name + (".java" if template is not CPP else ".cpp")] = template.replace("NAME", name).replace(
                "BODY", body
            )
    tree = write_tree(tmp_path_factory.mktemp("growth"), files)
    with open_snapshot(tree, None, Settings(all=True), Run(jobs=1)) as snapshot:
        sources = unit_sources(snapshot.tree, snapshot.system, snapshot.run)
        return {source.files[0].partition(".")[0]: source.build() for source in sources}


def calls_to_check(unit):
    assert all(method.is_complete for method in unit.methods)
    rules, profile = rules_of_kind(HazardRule), cProfile.Profile()
    profile.runcall(lambda: [list(rule.match(unit)) for rule in rules])
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", SHAPES)
def test_a_method_of_twice_the_size_takes_about_twice_the_work(units, shape):
    small, large = units[f"{shape}1"], units[f"{shape}2"]
    calls_to_check(small)  # which loads the grammars
    assert calls_to_check(large) < 2.5 * calls_to_check(small)
