"""Per-function complexity of each construct, from the definitions."""

import pytest

from tests.support import java_rows

COLUMNS = ["Cyclomatic", "CyclomaticModified", "CyclomaticStrict", "Essential", "Cognitive", "MaxNesting", "CountPath"]
BODIES = {
    "": [1, 1, 1, 1, 0, 0, 1],
    "if (a) g();": [2, 2, 2, 1, 1, 1, 2],
    "if (a) g(); if (b) g();": [3, 3, 3, 1, 2, 1, 4],
    "if (a) g(); else if (b) g(); else g();": [3, 3, 3, 1, 3, 1, 3],
    "if (a) g(); else { if (b) g(); }": [3, 3, 3, 1, 4, 2, 3],
    "if (a) return; g();": [2, 2, 2, 1, 1, 1, 2],
    "if (a) return; if (b) return; g();": [3, 3, 3, 3, 2, 1, 3],
    "if (a) throw e; if (b) throw e;": [3, 3, 3, 1, 2, 1, 3],
    "while (a) { if (b) break; }": [3, 3, 3, 3, 3, 2, 3],
    "do { if (b) g(); } while (a);": [3, 3, 3, 1, 3, 2, 3],
    "out: for (;;) { for (int i : c) { if (a) continue out; } }": [4, 4, 4, 4, 7, 3, 4],
    "x = a && b && c || d;": [1, 1, 4, 1, 2, 0, 1],
    "x = a && !(b && c);": [1, 1, 3, 1, 2, 0, 1],
    "x = a ? b ? 1 : 2 : 3;": [3, 3, 3, 1, 3, 0, 1],
    "switch (n) { case 1: g(); break; case 2: case 3: g(); break; default: g(); }": [4, 2, 4, 1, 1, 1, 3],
    "switch (n) { case 1, 2 -> g(); case 3 -> g(); }": [4, 2, 4, 1, 1, 1, 3],
    "x = switch (o) { case A a when a.b() -> 1; case null, default -> 2; };": [4, 3, 4, 1, 2, 1, 2],
    "try { if (a) g(); } catch (A | B e) { if (b) g(); } finally { g(); }": [4, 4, 4, 1, 4, 2, 4],
    "run(() -> { if (a) return; if (b) g(); });": [3, 3, 3, 1, 4, 1, 3],
    "new Object() { void h() { if (a) g(); } };": [1, 1, 1, 1, 0, 0, 1],
    "f();": [1, 1, 1, 1, 1, 0, 1],
    "assert a;": [1, 1, 1, 1, 0, 0, 1],
}


def measured(body):
    row = java_rows(f"class A {{ void f() {{ {body} }} }}", "method")["f"]
    return [row[column] for column in COLUMNS]


@pytest.mark.parametrize("body", BODIES)
def test_construct(body):
    assert measured(body) == BODIES[body]


def test_paths_are_capped():
    assert measured("if (a) g();" * 40)[-1] == 999_999_999


def test_a_chain_of_ten_thousand_else_ifs_is_one_level():
    cyclomatic, *_, nesting, paths = measured(" else ".join(f"if (n == {n}) g();" for n in range(10_000)))
    assert (cyclomatic, nesting, paths) == (10_001, 1, 10_001)


@pytest.mark.parametrize("joint", [" + b.", " && b.", "."])
def test_an_expression_of_ten_thousand_terms_keeps_every_call(joint):
    terms = joint.join(["g()"] * 10_000)
    rows = java_rows(f"class A {{ Object f(B b) {{ return b.{terms}; }} }} class B {{ B g() {{ return this; }} }}")
    assert rows["A"]["OMMIC"] == 10_000
