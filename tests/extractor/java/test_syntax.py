"""Java 1.2 to 25 parses cleanly, and broken code loses as little as it can."""

import pytest

from extractor.discovery.text import RefusedFileError
from tests.support import java_rows

HELPER = "class B { int g() { return 1; } record R(B b, int n) { } }"
# Each class A has this complexity, and calls B this many times.
FORMS = {
    "enum as a name": ("class A { int f(B enum) { if (enum != null) return enum.g(); return 0; } }", 2, 1),
    "assert as a name": (
        "class A { void assert(int n, int m) { } void f(B b) { assert(b.g(), 1); this.assert(1, 2); } }",
        2,
        1,
    ),
    "assert as an inherited method": ('class A extends T { void f(B b) { assert("why", b.g() > 0); } }', 1, 1),
    "underscore as a method": ("class A { int _(B b) { return b.g(); } int f() { return _(null); } }", 2, 1),
    "currency signs in names": ("class A { int f(B €b, B £) { return €b.g() + £.g(); } }", 1, 2),
    "rare numbers": ("class A { float f(B b) { return 0_644 + 1__000 + 0x1__0 + 007f + b.g(); } }", 1, 1),
    "escaped quotes": (r"""class A { String f(B b) { return "\u005c"" + b.g() + '\u005c'' + ""; } }""", 1, 1),
    "conflict markers in a text block": ('class A { String s = """\n<<<<<<< a\n=======\n>>>>>>> b\n"""; }', 0, 0),
    "contextual keywords": (
        "class A { int f(B record, B var, B sealed) { return record.g() + var.g() + sealed.g(); } }",
        1,
        3,
    ),
    "unicode escapes": (r"class A { int f(B caf\u00e9) { return café.\u0067() + '\u0000'; } }", 1, 1),
    "annotated varargs": ("class A { int f(B @Deprecated ... all) { return all[0].g(); } }", 1, 1),
    "qualified record pattern": (
        "class A { int f(Object o) { return o instanceof B.R(var b, int n) ? b.g() : 0; } }",
        2,
        1,
    ),
    "record pattern in a case": (
        "class A { int f(Object o) {"
        "return switch (o) { case B.R(final B b, _) when b.g() > 0 -> b.g(); default -> 0; }; } }",
        3,
        2,
    ),
    "several unnamed patterns": (
        "class A { int f(Object o, B b) {"
        "return switch (o) { case B _, B.R(_, _), String _ -> b.g(); default -> 0; }; } }",
        4,
        1,
    ),
    "unnamed variables": (
        "class A { void f(B[] all) { for (var _ : all) try { all[0].g(); } catch (Error _) { } } }",
        3,
        1,
    ),
    "module import": ("import module java.base; class A { int f(List<B> all) { return all.getFirst().g(); } }", 1, 1),
    "statements before super": ("class A { A(B b) { if (b == null) throw new Error(); b.g(); super(); } }", 2, 1),
    "statements before a generic super": ("class A { A(B b) { b.g(); <java.util.List<B>>super(); } }", 1, 1),
    "qualified super call": (
        "class A extends O.I { A(O o, B b) { o.super(b.g()); } } class O { class I { I(int n) { } } }",
        1,
        1,
    ),
    "compact source file": ("B b = null; void main() { if (List.of(b).getFirst().g() > 0) IO.println(1); }", 2, 1),
    "text block": ('class A { String f(B b) { return """\n  if (x) { \\""" /* \n  """ + b.g(); } }', 1, 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_form(form):
    source, complexity, calls = FORMS[form]
    row = java_rows({"A.java": source, "B.java": HELPER})["A"]
    assert (row["parse"], row["WMC"], row["OMMIC"]) == ("ok", complexity, calls)


@pytest.mark.parametrize(
    "word", ["when", "record", "sealed", "permits", "module", "open", "with", "to", "var", "yield"]
)
def test_a_contextual_keyword_can_be_any_variable(word):
    source = """class A { B WORD; int f(B[] all, int n) {
        for (B WORD : all) WORD.g();
        { B WORD = all[0]; WORD = (B) WORD; }
        run(WORD -> 1);
        return switch (all[0]) { case B b when n > WORD.g() -> this.WORD.g(); default -> 0; };
    } void h(B WORD) { } }"""
    row = java_rows({"A.java": source.replace("WORD", word), "B.java": HELPER})["A"]
    assert (row["parse"], row["WMC"], row["OMMIC"]) == ("ok", 5, 3)


def test_fields_are_static_by_the_modifier_as_written_but_constants_are_never_state():
    row = java_rows("enum A { X, Y; static int n; A f() { return X; } A g() { return Y; } }")["A"]
    assert (row["CountDeclClassVariable"], row["CountDeclInstanceVariable"], row["LCOM"]) == (1, 2, 0)


def test_names_of_nested_local_and_anonymous_classes():
    rows = java_rows("""package p;
        class A {
            Object first = new Object() { Object inner = new Object() { }; };
            enum E { ONE { }, TWO }
            void f() { class Local { } new Thread() { }; }
        }
    """)
    assert set(rows) == {"p.A", "p.A$1", "p.A$1$1", "p.A.E", "p.A.E$1", "p.A.Local", "p.A$2"}


def test_a_class_has_none_of_the_lines_of_those_inside_it():
    rows = java_rows("class A {\n  class B {\n    int n;\n  }\n  Object o = new Object() {\n    int m;\n  };\n}\n")
    assert [rows[name]["SLOC"] for name in ("A", "A.B", "A$1")] == [4, 3, 3]


@pytest.mark.parametrize("name", ["size", "größe", "gro\u0308ße", "कुल", "a$b", "€"])
def test_a_name_is_one_operand_in_any_script(name):
    assert java_rows(f"class A {{ void f(int {name}); }}", "method")["f"]["HalsteadOperands"] == len(["f", name])


def test_a_shift_is_one_operator_and_two_closing_angle_brackets_are_two():
    shift = java_rows("class A { int f() { return a >> b; } }", "method")["f"]
    nested = java_rows("class A { L<L<T>> f(); }", "method")["f"]
    assert shift["HalsteadOperators"] == len(["int", "(", "{", "return", ">>", ";"])
    assert nested["HalsteadOperators"] == len(["<", "<", ">", ">", "(", ";"])


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("class A { void f() { if (a) g(); }\n void h() { int = ; } }", "syntax error at line 2"),
        ("class A { void f() { if (a) g(); }\n import java.util.List;\n void h() {} }", "syntax error at line 2"),
        ("import a.1b;\nclass A { void f() { if (a) g(); } void h() {} }", "syntax error at line 1"),
        ("class A { void f() { if (a) g(); }\n void h() { g();\n", "a closing brace is missing"),
        ("class A { void f() { if (a) g(); } void h() { } }\n/* to be", "the comment at line 2 is never closed"),
        ('class A { void f() { if (a) g(x");\n}\n void h() { g("y"); } }', "syntax error at line 1"),
        ("class A { void f() { if (a) g(); }\n void h() { g(() -> { g(); int n = g(1 +", "a closing brace is missing"),
        *(
            (
                f"class A {{ void f() {{\n<<<<<<< HEAD\nif (a) {{\n{base}=======\nif (b) if (c) {{\n>>>>>>> x\n}} }}"
                "void h() { } }",
                "a merge conflict at line 2; only its first side is measured",
            )
            for base in ("", "||||||| base\nwhile (a) {\n")
        ),
    ],
)
def test_a_broken_file_keeps_its_methods(source, problem):
    row = java_rows(source)["A"]
    assert (row["parse"], row["problem"], row["WMC"]) == ("partial", problem, 3)


def test_text_that_is_no_java_fails_but_has_a_size():
    row = java_rows("Dear reader,\nthis is not a program.\n", "file")["A.java"]
    assert (row["parse"], row["SLOC"]) == ("failed", 2)
    assert row["WMC"] != row["WMC"]  # empty, not 0


@pytest.mark.parametrize("source", ["package a.b;", "module a.b { requires c; }", "// Only a comment.\n"])
def test_a_file_need_not_hold_a_class(source):
    row = java_rows(source, "file")["A.java"]
    assert (row["parse"], row["CountDeclClass"]) == ("ok", 0)


def test_nesting_is_measured_up_to_its_limit_and_refused_far_beyond():
    def nested(depth):
        return "class A { void f() {" + "if (a) {" * depth + "}" * depth + "} }"

    assert java_rows(nested(5_000))["A"]["MaxNesting"] == 5_000
    with pytest.raises(RefusedFileError, match="nested more deeply"):
        java_rows(nested(50_000))
    with pytest.raises(RefusedFileError, match="classes nested more deeply"):
        java_rows("class A {" * 200 + "}" * 200)


@pytest.mark.parametrize(("depth", "parse", "coupled"), [(32, "ok", 1), (33, "partial", 0)])
def test_a_file_is_partial_if_a_type_is_too_deep_to_be_read(depth, parse, coupled):
    row = java_rows("class B {} class A { " + "java.util.List<" * depth + "B" + ">" * depth + " field; }")["A"]
    assert (row["parse"], row["OCAIC"]) == (parse, coupled)


@pytest.mark.parametrize("name", ["record", "sealed", "permits", "yield", "module", "open", "when"])
def test_a_class_may_have_the_name_of_a_later_keyword(name):
    source = "class N { N next; N() { } N copy(N o) { N[] all; N made = new N(); return (N) made.copy(o); } }"
    rows = java_rows(f"{source} class A {{ N f(N n) {{ return n.copy(n); }} }}".replace("N", name))
    assert (rows[name]["parse"], rows[name]["CountDeclMethod"], rows["A"]["OMMIC"]) == ("ok", 2, 1)
