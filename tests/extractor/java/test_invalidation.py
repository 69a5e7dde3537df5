"""After any change, the facts that are kept are those that binding every file would give."""

import random
from functools import cache
from itertools import pairwise
from pathlib import PurePosixPath

from msgspec import msgpack
from msgspec.structs import replace

from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.java.frontend import extract
from extractor.java.invalidation import changed_names, mentions_any
from extractor.java.lower import lower
from extractor.running.cache import Cache
from extractor.running.run import Run
from tests.support import java_system, write_tree
from tests.support.repos import Repo

# The forms that each file can take; None is no file. The users name as little as they can of what they reach.
FORMS = {
    "a/Base.java": [
        "package a; public class Base { public int size; public void run() {}"
        " public static class Inner { public void go() {} } }",
        "package a; public class Base { public int size; }",
        "package a; public class Base extends Thread { public volatile int size; }",
        "package a; public class Base { public Base(int n) {} public void run(int... n) {} }",
        None,
    ],
    "a/Mid.java": [
        "package a; public class Mid extends Base {}",
        "package a; public class Mid extends Base { public void run() {} public long size; }",
        "package a; public class Mid extends java.util.ArrayList<Item> {}",
        "package a; public class Mid {}",
    ],
    "a/Leaf.java": [
        "package a; public class Leaf extends Mid { public Inner inner() { return null; } }",
        "package a; public class Leaf extends Mid { public Leaf(Item i) {} public Leaf(Object o) {} }",
    ],
    "a/Item.java": [
        "package a; public class Item { public void go() {} }",
        "package a; public class Item extends Base {}",
        None,
    ],
    "b/Item.java": ["package b; public class Item { public void go() {} }", None],
    "copy/a/Item.java": [None, "package a; public class Item { public void go() {} }"],
    "a/Both.java": ["package a; class Twin {} class Lone { static void alone() {} }"],
    "copy/a/Twin.java": [None, "package a; class Twin {}"],
    "a/Wide.java": [f"package a; interface Wide {{ void one({each} x); void two(); }}" for each in ("Item", "Leaf")],
    "a/Narrow.java": ["package a; interface Narrow extends Wide { default void two() {} }"],
    "a/Bound.java": ["package a; class Bound { static <T extends Mid> T some() {} }"],
    "a/Fake.java": [
        f"package a; class Fake extends java.lang.Record {{ {each} }}"
        for each in ("Item x; Leaf y;", "Leaf y; Item x;")
    ],
    "copy/Script.java": [None, "void other() {}"],
    "a/Shop.java": [
        f"package a; {imports} public class Shop {{ public static Leaf leaf; public static Item item() {{}}"
        f" public static void with(Task t) {{}} {more} }}"
        for imports in ("", "import b.Item;", "import b.*;")
        for more in ("", "public static void take(Base b) {} public static void take(Object o) {}")
    ],
    "a/Job.java": [
        "package a; public interface Job { void work(Item i); }",
        "package a; public interface Job { void work(Leaf l); }",
        "package a; public interface Job { void work(Item i); void rest(Leaf l); }",
        "package a; public interface Job { default void work(Item i) {} void rest(Leaf l); }",
    ],
    "a/Task.java": [
        "package a; public interface Task extends Job {}",
        "package a; public interface Task extends Job { default void rest(Leaf l) {} }",
    ],
    "a/Pair.java": [
        "package a; public record Pair(Item x, Leaf y) {}",
        "package a; public record Pair(Leaf y, Item x) {}",
        "package a; public class Pair { Item x; }",
        "package a; public class Pair { Leaf y; Item x; }",
    ],
    "a/Colour.java": ["package a; public enum Colour { RED }", "package a; public enum Colour { BLUE }"],
    "java/lang/String.java": [None, None, None, "package java.lang; public class String {}"],
}
USES = [
    "Shop.leaf.run();",
    "int n = Shop.leaf.size;",
    "Shop.leaf.inner().go();",
    "Shop.item().go();",
    "Bound.some().start();",
    "Narrow n = x -> x.go();",
    "if (this instanceof Fake(var p, var q)) p.go();",
    "Shop.take(Shop.item());",
    "Shop.with(x -> x.go());",
    "Shop.with(x -> x.run());",
    "for (var x : Shop.leaf) x.go();",
    "new Leaf(null);",
    "class Own extends Base { Own() { super(1); } }",
    "if (this instanceof Pair(var p, var q)) p.go();",
    "Colour c; switch (c) { case RED: }",
    "Lone.alone();",
    '"".trim();',
]
USERS = {f"a/User{n}.java": f"package a; class User{n} {{ void use() {{ {use} }} }}" for n, use in enumerate(USES)}
USERS["c/Far.java"] = "package c; import static a.Leaf.*; class Far { void use(Inner i) { i.go(); } }"
USERS["Script.java"] = "void main() { main(); }"


def versions(seed, count):
    """Trees that each differ from the last in a file or two."""
    chance, forms = random.Random(seed), {path: options[0] for path, options in FORMS.items()}
    for _ in range(count):
        yield USERS | {path: text for path, text in forms.items() if text}
        forms |= {path: chance.choice(FORMS[path]) for path in chance.sample(sorted(FORMS), chance.choice([1, 1, 2]))}


@cache
def header_of(path, text):
    return msgpack.encode(lower(text, PurePosixPath(path).stem)[0]), True


def facts_of(sources):
    return {file.source.path: file.facts for file in java_system(sources).files}


def reached(before, after, facts):
    names = changed_names(*({path: header_of(path, text) for path, text in each.items()} for each in (before, after)))
    return {
        path
        for path in before
        if before[path] != after.get(path) or names is None or mentions_any(msgpack.encode(facts[path]), names)
    }


def changes():
    """Each single change to the first tree, both ways, and then a random walk. Each tree comes with its facts."""
    first = next(versions(0, 1))
    start = first, facts_of(first)
    for path, options in FORMS.items():
        for form in dict.fromkeys(options[1:]):
            other = {name: text for name, text in (first | {path: form}).items() if text}
            yield start, (end := (other, facts_of(other)))
            yield end, start
    yield from pairwise((each, facts_of(each)) for each in versions(0, 50))


def test_a_file_that_is_not_reached_binds_as_before():
    moved = set()
    for (before, old), (after, new) in changes():
        differing = {path for path in before if old[path] != new.get(path)}
        assert differing <= reached(before, after, old)
        moved |= differing
    assert moved >= USERS.keys()


def test_a_new_method_reaches_only_the_files_that_have_its_name():
    before = next(versions(0, 1))
    after = before | {"a/Mid.java": "package a; import b.Item; public class Mid extends Base { void take(Item i) {} }"}
    user = f"a/User{USES.index('Shop.take(Shop.item());')}.java"
    assert reached(before, after, facts_of(before)) == {"a/Mid.java", user}


def test_a_new_class_that_nothing_names_reaches_nothing():
    before = next(versions(0, 1))
    assert not reached(before, before | {"a/New.java": "package a; class New extends Base {}"}, facts_of(before))


def test_cached_runs_agree_with_cold_ones_whatever_is_evicted(tmp_path):
    chance = random.Random(0)

    class Forgetful(Cache):
        def get(self, keys):
            return {key: value for key, value in super().get(keys).items() if chance.random() > 0.03}

    trees = list(versions(9, 6))
    for number, sources in enumerate(trees + chance.sample(trees, 2)):
        with open_tree(write_tree(tmp_path / str(number), sources), None, Settings(all=True)) as tree:
            found = extract(tree, tree.files, Run(jobs=1, cache=Forgetful(tmp_path / "cache"))).files
        assert {facts.path: replace(facts, digest=b"") for facts in found} == facts_of(dict(sorted(sources.items())))


def test_an_added_method_binds_one_file_again(tmp_path):
    sources, totals = next(versions(0, 1)), {}
    run = Run(jobs=1, cache=Cache(tmp_path / "cache"), progress=lambda stage, _, total: totals.update({stage: total}))
    for edit in ({}, {"a/Mid.java": "package a; public class Mid extends Base { void unheardOf() {} }"}):
        with open_tree(write_tree(tmp_path / "tree", sources | edit), None, Settings()) as tree:
            extract(tree, tree.files, run)
    assert totals == {"Parsing Java": 1, "Binding Java": 1}


def test_an_edit_is_held_against_the_working_tree_though_an_old_commit_was_measured_last(tmp_path):
    repo, totals = Repo(tmp_path / "tree"), {}
    run = Run(jobs=1, cache=Cache(tmp_path / "cache"), progress=lambda stage, _, total: totals.update({stage: total}))
    users = {f"User{number}.java": f"class User{number} {{ Base base; }}" for number in range(5)}
    old = repo.commit("Start", users | {"Base.java": "interface Base {}"})
    repo.commit("Make it a class", {"Base.java": "class Base {}"})
    for rev, edit in ((None, {}), (old, {}), (None, {"User0.java": "class User0 { Base base; { int n; } }"})):
        with open_tree(write_tree(repo.path, edit), rev, Settings()) as tree:
            extract(tree, tree.files, run)
    assert totals["Binding Java"] == 1
