"""An entity's key survives edits elsewhere, and its digest changes only with its own tokens."""

import pytest

from extractor.entities import members
from tests.support import java_system
from tests.support.cpp import Measured

JAVA = """package p;
class A {
    int put(int a) { return a; }
    int put(java.util.List<String> a) { return "x".length(); }
    void start() {
        new Runnable() { public void run() { put(1); } };
        new Runnable() { public void run() { put(2); } };
        class Local { void go() {} }
    }
    Object field = new Object() { public int hashCode() { return 1; } };
}
"""
CPP = """namespace n {
struct A { int get(int); int get(int) const { return 1; } };
int A::get(int a) { return a; }
template <class T> struct B { void go() {} };
template <> struct B<int> { void go() { go(); } };
}
"""


def digests(system):
    return {each.entity.key: each.entity.digest for each in members(system, "method", ranked=True)}


def test_java_keys_tell_overloads_and_anonymous_classes_apart():
    assert [key.removeprefix("method:A.java:p.A.") for key in digests(java_system(JAVA))] == [
        "put(int)",
        "put(List)",
        "start()",
        "start().new Runnable.run()",
        "start().new Runnable#2.run()",
        "start().Local.go()",
        "field.new Object.hashCode()",
    ]


def test_java_keys_and_digests_survive_edits_elsewhere():
    added = 'class A {\n void first() { "y".trim(); new Runnable() { public void run() {} }; class Local {} }\n'
    edited = JAVA.replace("class A {\n", added).replace("return a;", "// why\n return\ta /* it */ ;")
    assert digests(java_system(JAVA)).items() < digests(java_system(edited)).items()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('f("a b");', 'f("ab");'),
        ("if (a) { f(); } g();", "if (a) { f(); g(); }"),
        ("x = new Foo();", "x = newFoo();"),
        ("x = a + ++b;", "x = a++ + b;"),
    ],
)
def test_a_changed_token_changes_a_java_digest(before, after):
    old, new = (digests(java_system(f"class A {{ void m() {{ {body} }} }}")) for body in (before, after))
    assert old.keys() == new.keys()
    assert old != new


def test_cpp_keys_and_digests_follow_a_method_to_another_file(tmp_path):
    edited = "int other() { return 0; }\n" + CPP.replace("return a;", "/* it */\n return  a ;").replace("1;", "2;")
    found = digests(Measured(tmp_path, {"a.cpp": CPP, "b.cpp": edited}).system)
    names = ["n::A::get(int) const", "n::A::get(int)", "n::B::go()", "n::B<int>::go()"]
    is_same = [found[f"method:a.cpp:{name}"] == found[f"method:b.cpp:{name}"] for name in names]
    assert is_same == [False, True, True, True]
