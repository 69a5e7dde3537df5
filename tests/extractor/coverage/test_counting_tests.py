from functools import partial
from pathlib import PurePosixPath

import pytest

from extractor.coverage.counting_tests import (
    are_most_named_by_tests,
    count_tests,
    find_tests,
    find_tests_using,
    sample_test_counts,
)
from extractor.discovery.tree import Settings
from extractor.running.run import Run
from extractor.snapshot import open_snapshot

JAVA = {
    "src/main/java/a/Pool.java": """package a;
        public class Pool {
            public static void take() { new Runnable() { public void run() {} }; }
            private static class Slot { void fill() {} }
            public static class Options { void set() {} }
        }""",
    "src/main/java/b/Pool.java": "package b; public class Pool { void drain() {} }",
    "src/test/java/a/Same.java": "package a; class Same { Pool pool; }",
    "src/test/java/a/Imports.java": "package a; import b.Pool; class Imports { Pool pool; }",
    "src/test/java/a/Hides.java": "package a; class Hides { class Pool {} Pool pool; }",
    "src/test/java/a/Prose.java": '''package a; /* Pool */ class Prose { char c = '"'; String s = "\\" Pool", t = """
        Pool"""; } // Pool''',
    "src/test/java/c/Star.java": "package c; import b.*; class Star { Pool pool; }",
    "src/test/java/c/Full.java": "package c; class Full { a.Pool.Options options; }",
    "src/test/java/c/Static.java": "package c; import static a.Pool.take; class Static { { take(); } }",
    "src/test/java/c/Nested.java": "package c; import a.Pool.Options; class Nested { Options options; }",
    "src/test/java/c/Unused.java": "package c; import a.Pool; /** {@link Pool} */ class Unused {}",
    "examples/Show.java": "class Show { a.Pool pool; }",
}
CPP = {
    "a/pool.h": """namespace a {
        class Pool {
            struct Slot { void fill() {} };
        public:
            struct Options { void set() {} };
            void take();
        private:
            struct Impl;
        };
        inline bool operator==(const Pool&, const Pool&) { return true; }
        int sort(int);
        }""",
    "a/pool.cc": """#include "a/pool.h"
        namespace a {
        struct Pool::Impl { void work() {} };
        void Pool::take() {}
        int sort(int) {
            struct Order { void less() {} };
            return 0;
        }
        static int helper() { return 0; }
        int hidden() { return 0; }
        }""",
    "b/pool.h": "namespace b { struct Pool { void drain() {} }; }",
    "all.h": '#include "a/pool.h"\n#include "b/pool.h"\n',
    "test/direct.cc": '#include "a/pool.h"\nusing namespace a; Pool pool; int n = 1\'000 + sort(helper());',
    "test/both.cc": "#include <all.h>\nb::Pool pool; void f() { std::sort(); list.sort(); }",
    "test/options.cc": '#include "../a/pool.h"\na::Pool::Options options;',
    "test/prose.cc": '#include "a/pool.h"\n// Pool\nauto s = R"x(")\nPool)x";',
    "test/own.cc": "struct Pool {}; int hidden() { return hidden(); }",
    "test/declares.cc": "namespace a { int hidden(); }\nint n = a::hidden();",
    "benchmarks/speed.cc": '#include "a/pool.h"\na::Pool pool;',
}


def opened(folder, files, **settings):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    with open_snapshot(folder, None, Settings(**settings), Run(jobs=1)) as snapshot:
        return snapshot


def users(snapshot):
    methods = [each for each in snapshot.entities("method") if "test/" not in each.file]
    found = zip(methods, find_tests_using(snapshot, methods), strict=True)
    return {each.name: " ".join(sorted(PurePosixPath(path).stem for path in paths)) for each, paths in found}


@pytest.mark.parametrize("every_role", [False, True])
def test_java_names_follow_packages_and_imports(tmp_path, every_role):
    assert users(opened(tmp_path, JAVA, all=every_role)) == {
        "take": "Full Nested Same Static",
        "run": "Full Nested Same Static",
        "fill": "Full Nested Same Static",
        "set": "Full Nested Same Static",
        "drain": "Imports Star",
    }


def test_a_file_has_the_tests_of_all_its_classes(tmp_path):
    snapshot = opened(tmp_path, JAVA)
    assert count_tests(snapshot, snapshot.entities("file")) == [4, 2]


def test_a_class_that_two_modules_have_goes_to_the_nearer(tmp_path):
    files = {f"{module}/src/main/java/a/Pool.java": "package a; class Pool {}" for module in ("one", "two")}
    snapshot = opened(tmp_path, files | {"two/src/test/java/a/T.java": "package a; class T { Pool pool; }"})
    assert count_tests(snapshot, snapshot.entities("class")) == [0, 1]


def test_cpp_names_follow_includes_and_scopes(tmp_path):
    assert users(opened(tmp_path, CPP)) == {
        "take": "direct options",
        "fill": "direct options",
        "work": "direct options",
        "a::operator==": "direct options",
        "set": "direct options",
        "drain": "both",
        "a::sort": "direct",
        "less": "direct",
        "a::helper": "",
        "a::hidden": "declares",
    }


def test_a_java_test_counts_for_the_class_that_it_is_named_after(tmp_path):
    files = {
        "src/main/java/a/Pool.java": "package a; class Pool { void take() {} class Slot { void fill() {} } }",
        "src/main/java/b/Pool.java": "package b; class Pool { void drain() {} }",
        "src/main/java/b/List.java": "package b; class List { void add() {} }",
        "src/main/java/b/Cart.java": "package b; class Cart { void pay() {} }",
        "src/test/java/a/PoolTest.java": "package a; class PoolTest {}",
        "src/test/java/c/PoolIT.java": "package c; class PoolIT {}",
        "src/test/java/c/ListTest.java": "package c; import java.util.List; class ListTest {}",
        "src/test/java/c/TestCart.java": "package c; class TestCart {}",
    }
    expected = {"take": "PoolTest", "fill": "PoolTest", "drain": "", "add": "", "pay": "TestCart"}
    assert users(opened(tmp_path, files)) == expected


def test_a_cpp_test_counts_for_the_class_that_it_is_named_after(tmp_path):
    files = {
        "src/a.cc": "struct WriteBatch { void put() {} }; struct proxy_t { void run() {} }; struct W { void no() {} };",
        "test/write_batch_test.cc": "int main() {}",
        "test/test_proxy.cc": "int main() {}",
    }
    assert users(opened(tmp_path, files)) == {"put": "write_batch_test", "run": "test_proxy", "no": ""}


@pytest.mark.parametrize(("named", "is_most"), [("A a;", False), ("A a; B b;", True)])
def test_for_a_few_methods_the_whole_tree_says_whether_no_test_is_news(tmp_path, named, is_most):
    files = {f"src/{name}.java": f"class {name} {{ void f() {{}} }}" for name in "ABC"}
    snapshot = opened(tmp_path, files | {"test/All.java": f"class All {{ {named} }}"})
    sample = partial(sample_test_counts, snapshot)
    assert are_most_named_by_tests([0], sample) is is_most
    assert not are_most_named_by_tests([0] * 11 + [3] * 10, sample)
    assert are_most_named_by_tests([0] * 10 + [3] * 11, sample)


def test_examples_are_no_tests(tmp_path):
    files = {path: text for path, text in JAVA.items() if "/test/" not in path}
    assert find_tests(opened(tmp_path, files).tree) == []
