"""Seeded properties of the Java metrics, and javalang as a second parser."""

import random
import re

import javalang
import pandas as pd
import pytest
from javalang import tree as syntax

import faultrank
from extractor.metrics import CATALOGUE, table
from tests.support import FIXTURES, java_rows, java_sources, java_system, write_tree

SEEDS = range(5)
DEMO = java_sources(FIXTURES / "demo")
STRUCTURAL = [name for name, metric in CATALOGUE.items() if metric.family != "Lines" and name != "SLOC"]
TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\w+|\.\.\.|[-+*/%&|^!=<>:]+|\S"""
)


def random_system(seed):
    """Classes that extend, hold, take and call each other at random."""
    rng = random.Random(seed)
    count, sources = 25, {}
    for n in range(count):
        base = f"extends C{rng.randrange(n)}" if n and rng.random() < 0.7 else ""
        a, b, c = (rng.randrange(count) for _ in range(3))
        sources[f"C{n}.java"] = f"""class C{n} {base} {{
            java.util.List<C{a}> held;
            void m{n}(C{b} given, C{c}[] more) {{
                held.get(0).m{a}(null, null); given.m{b}(null, null); new C{c}() {{ }};
            }}
        }}"""
    return sources


def structure(sources, level="class"):
    rows = table(java_system(sources), level)
    return rows[[name for name in STRUCTURAL if name in rows]]


@pytest.mark.parametrize("seed", SEEDS)
def test_briands_paired_totals_agree(seed):
    totals = structure(random_system(seed)).sum()
    for kind in ("CA", "CM", "MM"):
        assert totals[f"A{kind}IC"] == totals[f"D{kind}EC"]
        assert totals[f"O{kind}IC"] == totals[f"O{kind}EC"] > 0
    assert totals[["ACAIC", "ACMIC", "AMMIC"]].sum() > 0


@pytest.mark.parametrize("seed", SEEDS)
def test_file_order_changes_nothing(seed):
    sources = DEMO | random_system(seed) | java_sources(FIXTURES / "binding")
    shuffled = dict(random.Random(seed).sample(list(sources.items()), len(sources)))
    pd.testing.assert_frame_equal(table(java_system(shuffled)), table(java_system(sources)))


def test_worker_count_changes_nothing(tmp_path):
    write_tree(tmp_path, DEMO | random_system(0))
    one, three = (faultrank.metrics(tmp_path, jobs=jobs, cache=False) for jobs in (1, 3))
    pd.testing.assert_frame_equal(one, three)


@pytest.mark.parametrize("seed", SEEDS)
def test_reformatting_changes_no_structural_metric(seed):
    rng = random.Random(seed)
    gaps = [" ", "\n", "\t", "\n\n", " /* if (a) { */ ", ' // while (b) "\n']
    reformatted = {
        path: "".join(token + rng.choice(gaps) for token in TOKEN.findall(text) if not token.startswith(("//", "/*")))
        for path, text in DEMO.items()
    }
    for level in ("class", "method", "file"):
        pd.testing.assert_frame_equal(structure(reformatted, level), structure(DEMO, level))


@pytest.mark.parametrize("seed", SEEDS)
def test_renaming_changes_no_structural_metric(seed):
    """Classes, fields, parameters and locals get new names, unless a method or a package shares the name."""
    rng, everything = random.Random(seed), "\n".join(DEMO.values())
    kinds = (syntax.TypeDeclaration, syntax.VariableDeclarator, syntax.FormalParameter)
    names = {node.name for text in DEMO.values() for _, node in javalang.parse.parse(text) if isinstance(node, kinds)}
    kept = set(re.findall(r"(?:\.|::)([a-z]\w*)|\b([a-z]\w*)\(", everything))
    renamed = {name: f"n{rng.randrange(10**9)}" for name in sorted(names - {each for pair in kept for each in pair})}
    assert len(renamed) > 30
    sources = {path: TOKEN.sub(lambda match: renamed.get(match[0], match[0]), text) for path, text in DEMO.items()}
    pd.testing.assert_frame_equal(structure(sources), structure(DEMO))


NEWER_THAN_JAVA_8 = ("java-arrow-switch", "java-calls-through-types", "java-records-sealed", "java-type-annotations")
JAVA_8 = {
    path: text
    for path, text in java_sources(FIXTURES).items()
    if path.startswith(("demo/", "worked/", "cases/")) and not any(name in path for name in NEWER_THAN_JAVA_8)
}
DECISIONS = (
    syntax.IfStatement,
    syntax.ForStatement,
    syntax.WhileStatement,
    syntax.DoStatement,
    syntax.CatchClause,
    syntax.TernaryExpression,
)


@pytest.mark.parametrize("path", JAVA_8)
def test_javalang_finds_the_same_classes_methods_and_decisions(path):
    functions = (syntax.MethodDeclaration, syntax.ConstructorDeclaration, syntax.AnnotationMethod)
    classes = methods = decisions = 0
    for above, node in javalang.parse.parse(JAVA_8[path]):
        is_anonymous = isinstance(node, (syntax.ClassCreator, syntax.EnumConstantDeclaration)) and node.body is not None
        classes += isinstance(node, syntax.TypeDeclaration) or is_anonymous
        methods += isinstance(node, functions)
        if any(isinstance(each, functions) for each in above):
            decisions += len(node.case) if isinstance(node, syntax.SwitchStatementCase) else isinstance(node, DECISIONS)
    row = java_rows(JAVA_8[path], "file")["A.java"]
    assert (row["CountDeclClass"], row["CountDeclFunction"], row["SumCyclomatic"]) == (
        classes,
        methods,
        methods + decisions,
    )
