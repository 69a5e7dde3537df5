"""Measuring without binding names gives the same values for every metric that does not need binding."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest

import faultrank
from extractor.cpp.syntax.lexer import Directive
from extractor.cpp.syntax.macros import read_macro
from extractor.cpp.uncompiled.conditions import is_true
from extractor.linking.graph import named_classes
from extractor.measure import Binding
from extractor.metrics import CATALOGUE
from extractor.snapshot.tables import metrics_table
from extractor.snapshot.uses import functions_with_uses
from faultrank.api.options import snapshot_of
from tests.support import FIXTURES, java_system, write_tree

SOURCES = {
    "cpp/config.h": """#ifndef CONFIG_H
#define CONFIG_H
#define LEVEL 2
#define BEGIN namespace shop {
#define TEST(x) if (x)
#define REQUIRE(x) TEST(!(x)) return 0
#if LEVEL > 2
#include "unused.h"
#elif defined(LEVEL) && __cplusplus >= 201103L
#define FAST
#else
#define SLOW
#endif
#endif
""",
    "cpp/unused.h": "#define SLOW\ninline int unused() { return 0; }\n",
    "cpp/till.h": '#pragma once\n#include "config.h"\n#include <mutex>\n'
    "BEGIN struct Till { int add(int); std::mutex m; }; }\n",
    "cpp/till.cc": """#include "till.h"
BEGIN
int Till::add(int n) {
    std::lock_guard<std::mutex> guard(m);
    REQUIRE(n);
#ifdef SLOW
#  if 1
    while (n) { if (n > 1) n--; }
#  endif
#elif defined FAST
    return n ? add(n - 1) : 0;
#endif
}
#undef TEST
#define TEST(x) if (x) {} else if (n)
int twice(int n) { REQUIRE(n); return 2 * n; }
}
""",
    "one/Same.java": "class Same { int f(int n) { return n > 0 ? f(n - 1) : 0; } class Inner { void g() {} } }",
    "two/Same.java": "class Same { void h() {} }",
    "two/Broken.java": "class {",
}


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    root = write_tree(tmp_path_factory.mktemp("mixed"), SOURCES)
    shutil.copytree(FIXTURES / "demo", root / "demo")
    with snapshot_of(root, {"all": True, "jobs": 1}) as opened:
        yield opened


@pytest.mark.parametrize("level", ["method", "class", "file", "module"])
def test_a_metric_that_needs_no_binding_has_the_same_values_without_it(snapshot, level):
    names = [name for name, metric in CATALOGUE.items() if not (metric.needs_binding or metric.needs_history)]
    bound, unbound = (metrics_table(snapshot.with_binding(each), level, names) for each in (Binding.ALL, Binding.NONE))
    pd.testing.assert_frame_equal(unbound, bound)


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("ifdef TWO", True),
        ("ifndef TWO // a comment", False),
        ("elifndef OTHER", True),
        ("if OTHER", False),
        ("if defined TWO && !defined(OTHER)", True),
        ("if 1 + TWO * 3 == 7", True),
        ("if 8 - TWO - 1 == 5", True),
        ("if 1 || 0 && 0", True),
        ("if (1 || 0) and 0", False),
        ("if VERSION(TWO, 1) >= 0x201UL", True),
        ("if 010 == 8 && 0b11 == 3 && 1'000 == 1000 && ~0 == -1", True),
        ("if TWO ? 0 : 1", False),
        ("if __has_feature(thread(x)) || TWO", True),
        ("if 1 +", False),
        ("if " + "(" * 20_000, False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_condition_is_decided_as_in_c(line, holds):
    macros = {macro.name: macro for macro in map(read_macro, ["TWO 2", "VERSION(a, b) ((a) << 8 | (b))"])}
    name, _, rest = line.partition(" ")
    assert is_true(Directive(name, rest, 0, 0, 1), macros.get) is holds


def test_called_names_are_counted_as_they_are_written(snapshot):
    rows = metrics_table(snapshot.with_binding(Binding.NONE), "method", ["CountCalledNames"])
    # Till::add has `guard(` and `REQUIRE(` beside its own name, and twice has `REQUIRE(`.
    assert rows["CountCalledNames"][rows["file"] == "cpp/till.cc"].tolist() == [2, 1]


def test_a_name_means_the_nearest_top_level_class():
    system = java_system(
        {
            "a/User.java": "package a; class User { Store store; Entry entry; /* Other */ }",
            "a/Store.java": "package a; class Store {}",
            "b/Store.java": "package b; class Store {}",
            "b/Other.java": "package b; class Other { class Entry {} }",
        }
    )
    named = {owner.facts.name: classes for (_, owner), classes in named_classes(system).items() if owner}
    assert {each.facts.name for each in named["a.User"]} == {"a.User", "a.Store"}


def test_the_default_ranking_does_not_load_libclang(tmp_path):
    script = (
        "import sys, faultrank; faultrank.rank(sys.argv[1], jobs=1);"
        "sys.exit('extractor.cpp.compiler.libclang' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, write_tree(tmp_path, SOURCES)], check=False).returncode == 0


def stages_of_ranking(path, **options):
    totals = {}
    faultrank.rank(path, jobs=1, progress=lambda stage, _, total: totals.update({stage: total}), **options)
    return totals


def test_only_a_ranking_that_needs_it_binds_names(troubled):
    assert not [stage for stage in stages_of_ranking(troubled.path, cache=False) if stage.startswith("Binding")]
    assert "Binding Java" in stages_of_ranking(troubled.path, cache=False, model="el-emam")


def test_a_plan_binds_only_its_own_files(troubled):
    totals = {}
    rows = faultrank.plan(
        troubled.path, budget=5, jobs=1, cache=False, progress=lambda stage, _, total: totals.update({stage: total})
    )
    assert totals["Binding Java"] == rows["file"].nunique() < 10


def test_a_few_files_get_the_uses_that_the_whole_tree_would(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTRANK_CACHE", str(tmp_path))
    with snapshot_of(FIXTURES / "demo", {"cache": False}) as whole:
        expected = {(f.source.path, each.stable_name): each for f in whole.system.files for each in f.facts.functions}
    java = [path for path in whole.paths if path.endswith(".java")]
    for paths in (java[::2], java[1::3], whole.paths):  # each finds in the cache what the others bound
        with snapshot_of(FIXTURES / "demo", {}) as snapshot:
            found = functions_with_uses(snapshot, paths)
        assert found == {key: facts for key, facts in expected.items() if key[0] in paths}
        assert any(facts.code.uses for facts in found.values())


def test_an_edit_to_a_header_parses_only_the_files_whose_macros_it_changes(tmp_path):
    sources = {path: text + f"// {tmp_path}\n" for path, text in SOURCES.items() if path.startswith("cpp/")}
    assert stages_of_ranking(write_tree(tmp_path, sources))["Parsing C++"] == 4
    header = tmp_path / "cpp/config.h"
    header.write_text(sources["cpp/config.h"] + "int extra();\n")
    assert stages_of_ranking(tmp_path)["Parsing C++"] == 1
    header.write_text(sources["cpp/config.h"].replace("return 0", "return 1"))
    assert stages_of_ranking(tmp_path)["Parsing C++"] == 2
