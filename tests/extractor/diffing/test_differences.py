import random
import re

import pytest

from extractor.discovery.tree import Settings
from extractor.names import simple_name
from extractor.running.run import Run
from extractor.snapshot import open_snapshot
from extractor.snapshot.comparing import changes_since
from extractor.snapshot.opening import open_revision
from tests.support import write_tree

HEAD = "package p;\nimport java.util.List;\n"
SUM = """    int sum(int[] all) {
        int total = 0;
        for (int each : all) {
            total += each;
        }
        log("a  b");
        return total;
    }
"""
LATER = """    Runnable later() {
        return new Runnable() {
            public void run() { count++; }
        };
    }
"""
LOG = "    void log(String text) { count += text.length(); }\n"
FIELDS = "    int count = 1;\n    enum Kind { X, Y }\n    static { a(); b(); }\n"
A = f"{HEAD}class A {{\n{FIELDS}{SUM}{LATER}{LOG}}}\n"
B = "package p;\nclass B {\n    int one() { return 1; }\n}\n"
JAVA = {"A.java": A, "B.java": B}

HEADER = """#pragma once
namespace n {
class Box {
public:
    Box() : size{0}, room{1} { grow(); }
    bool operator==(const Box& other) const { return size == other.size; }
    int grow();
private:
    int size, room;
};
}
"""
GROW = "int Box::grow() {\n    if (size == room) {\n        room *= 2;\n    }\n    return ++size;\n}\n"
TWICE = "static int twice(int x) {\n    return 2 * x;\n}\n"
CPP = {"box.h": HEADER, "box.cpp": f'#include "box.h"\n#define MOST 4\nnamespace n {{\n{GROW}{TWICE}}}\n'}


@pytest.fixture
def differences(repo):
    """Of each that differs: its change, its name, and its lines that were deleted and added."""

    def compare(before, after):
        commit = repo.commit("Before", before)
        for name in [name for name, text in after.items() if text is None]:
            (repo.path / name).unlink()
        write_tree(repo.path, {name: text for name, text in after.items() if text is not None})
        with open_snapshot(repo.path, None, Settings(), Run(jobs=1)) as now, open_revision(now, commit) as then:
            found = changes_since(now, then).changed
        return sorted((e.kind, simple_name(e.entity.name) or e.entity.file, e.deleted, e.added) for e in found)

    return compare


def in_a(old, new):
    assert old in A
    return {"A.java": A.replace(old, new)}


def laid_out_anew(text, chance):
    """With other spacing, line breaks and comments between its tokens."""
    gaps = [" ", " ", "\n", "\n\n\t", " /* { */ ", " // }\n"]
    tokens = re.findall(r'#.*\n|"[^"]*"|\w+|::|[-+*=]+|\S', text)
    return "".join(f"\n{token}" if token[0] == "#" else token + chance.choice(gaps) for token in tokens)


def kinds(found):
    return [each[:2] for each in found]


@pytest.mark.parametrize("text", ["// Copyright\n" + A.replace("\n", "\r\n"), " ".join(A.split("\n"))])
def test_comments_and_spacing_are_no_change(differences, text):
    assert differences(JAVA, {"A.java": text}) == []


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (in_a(SUM + LATER + LOG, LATER + LOG + SUM), [("moved", "sum")]),
        (in_a("int sum(", "int add("), [("renamed", "add")]),
        (in_a(SUM, "") | {"B.java": B.replace("class B {\n", f"class B {{\n{SUM}")}, [("moved", "sum")]),
        ({"A.java": None, "q/A.java": A.replace("package p", "package q")}, [("moved", "q/A.java")]),
        ({"A.java": None, "C.java": A.replace("class A", "class C")}, [("renamed", "C")]),
    ],
    ids=["method", "renamed", "to another file", "file", "class renamed"],
)
def test_a_pure_move_or_rename_has_one_row(differences, after, expected):
    assert kinds(differences(JAVA, after)) == expected


def handlers(first, second):
    return (
        "class P { void wire() {\n"
        + "".join(
            f'on("{event}", new Runnable() {{ public void run() {{ {body}(); }} }});\n'
            for event, body in (first, second)
        )
        + "} }"
    )


F, G = "int f() { return 1; }\n", "int g() { return 2; }\n"
PUSH, POP = "#pragma pack(push, 1)\n", "#pragma pack(pop)\n"
USES_K, REDEFINE = "int k() { return K; }\n", "#undef K\n#define K 2\n"


@pytest.mark.parametrize(
    ("name", "before", "after", "edited"),
    [
        ("a.cpp", F + G, F.replace("1", "2") + G.replace("2", "1"), ["f", "g"]),
        ("P.java", handlers("sa", "qb"), handlers("sb", "qa"), ["run", "run"]),
        ("P.java", handlers("sa", "sb"), handlers("sb", "sa"), ["run"]),
        ("a.cpp", f"#if T\n{F}#endif\n{G}", f"#if T\n{F}{G}#endif\n", ["g"]),
        (
            "a.cpp",
            "#if T\nint n = 1;\n#else\nint n = 2;\n#endif\n",
            "#if T\nint n = 2;\n#else\nint n = 1;\n#endif\n",
            ["a.cpp"],
        ),
        ("a.h", f"class C {{ public:\n{F}private:\n{G}}};", f"class C {{ public:\nprivate:\n{G}{F}}};", ["f"]),
        ("a.cpp", f'extern "C" {{\n{F}}}\n{G}', f'extern "C" {{\n}}\n{G}{F}', ["f"]),
        ("a.cpp", f"namespace {{\n{F}}}\n{G}", f"namespace {{\n{F}{G}}}\n", ["g"]),
        ("a.h", f"{PUSH}struct S {{ int a; }};\n{POP}{F}", f"{PUSH}{POP}{F}struct S {{ int a; }};\n", ["S"]),
        ("a.cpp", f"#define K 1\n{USES_K}{REDEFINE}{G}", f"#define K 1\n{REDEFINE}{G}{USES_K}", ["k"]),
        ("a.h", f"struct S {{\nvirtual {F}virtual {G}}};", f"struct S {{\nvirtual {G}virtual {F}}};", ["f"]),
        ("S.java", f"class S {{\n@Override {F}}}\nclass T {{ }}", f"class S {{ }}\nclass T {{\n@Override {F}}}", ["f"]),
        ("a.h", "struct S { int a; int b; };", "struct S { int b; int a; };", ["S"]),
        ("S.java", "class S { int a = n++; int b = n++; }", "class S { int b = n++; int a = n++; }", ["S"]),
        (
            "S.java",
            "class S { volatile int a; }\nclass T { int a; }",
            "class S { int a; }\nclass T { volatile int a; }",
            ["S", "T"],
        ),
        (
            "J.java",
            "class J extends Thread { public void run() { } }",
            "class J extends Thread { public void work() { } }",
            ["work"],
        ),
        (
            "J.java",
            "class J { public int hashCode() { return 1; } }",
            "class J { public int hash() { return 1; } }",
            ["hash"],
        ),
        ("a.cpp", "#define A (x)\n", "#define A(x)\n", ["a.cpp"]),
        ("a.cpp", 'auto s = R"(a\nb  c\n)";', 'auto s = R"(a\nb c\n)";', ["a.cpp"]),
        ("S.java", 'class S { String s = """\n a  b\n """; }', 'class S { String s = """\n a b\n """; }', ["S"]),
        ("a.cpp", "int f(int a) { return a+++a; }", "int f(int a) { return a+ ++a; }", ["f"]),
        ("S.java", "package a; class S { }", "package b; class S { }", ["S.java"]),
    ],
)
def test_code_that_may_mean_something_else_is_edited(differences, name, before, after, edited):
    found = kinds(differences({name: before}, {name: after}))
    assert {kind for kind, _ in found} == {"edited"}
    assert [each for _, each in found if each in edited] == edited


@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [
        ("java.util.*", "java.util.List", False),
        ("java.util.List", "java.util.*", False),
        ("java.util.List java.util.Map", "java.util.Set java.util.List", False),
        ("java.util.*", "java.util.* java.io.*", False),
        ("java.util.*", "java.util.* java.awt.List", True),
        ("java.util.* java.awt.List", "java.util.*", True),
        ("java.util.*", "java.awt.*", True),
        ("q.*", "q.* q.B", True),  # it hides the B of the file's own package
        ("", "q.String", True),
    ],
)
def test_an_import_counts_if_a_name_changes_its_meaning(differences, before, after, counts):
    def user(imports):
        lines = "".join(f"import {each};\n" for each in imports.split())
        return {"U.java": f"package p;\n{lines}class U {{ List a; B b; String c; }}"}

    assert kinds(differences(user(before) | {"B.java": B}, user(after))) == [("edited", "U.java")] * counts


def test_an_import_that_follows_a_moved_class_does_not_count(differences):
    user = "package r;\nimport p.B;\nclass U { B b; }"
    after = {"p/B.java": None, "q/B.java": B.replace("package p", "package q"), "r/U.java": user.replace("p.B", "q.B")}
    assert kinds(differences({"p/B.java": B, "r/U.java": user}, after)) == [("moved", "q/B.java")]


def test_a_move_past_directives_that_do_not_apply_is_pure(differences):
    rest = f"#define K 1\n{USES_K}{REDEFINE}{PUSH}struct S {{ int a; }};\n{POP}namespace {{\n{G}}}\n"
    assert kinds(differences({"a.cpp": F + rest}, {"a.cpp": rest + F})) == [("moved", "f")]


@pytest.mark.parametrize(("stays", "kind"), [(True, "edited"), (False, "moved")])
def test_a_file_is_edited_if_its_new_package_has_another_class_of_a_name_that_it_uses(differences, stays, kind):
    user, other = "package %s;\nclass U { B b; }", {"q/B.java": B.replace("package p", "package q")}
    before = {"p/U.java": user % "p", "p/B.java": B} | (other if stays else {})
    after = {"p/U.java": None, "q/U.java": user % "q"} | ({} if stays else {"p/B.java": None} | other)
    assert (kind, "q/U.java") in kinds(differences(before, after))


def test_a_method_is_followed_when_its_class_and_its_field_are_both_renamed(differences):
    old = "class P {\n int total;\n public void add(int n) { total += n; }\n}"
    found = differences({"P.java": old}, {"P.java": None, "Q.java": old.replace("P", "Q").replace("total", "sum")})
    assert kinds(found) == [("edited", "Q"), ("edited", "add")]


def test_overloads_are_matched_by_their_full_types(differences):
    old, new = "long f(java.util.Date d) { return 1; }\n", "long f(java.sql.Date d) { return 1; }\n"
    edited = old.replace("d) { return 1", "day) { return 2")
    found = differences({"D.java": f"class D {{\n{old}}}"}, {"D.java": f"class D {{\n{new}{edited}}}"})
    assert found == [("added", "f", [], [2]), ("edited", "f", [2], [3])]


@pytest.mark.parametrize("is_repaired", [False, True])
def test_a_syntax_error_removes_and_adds_no_method(differences, is_repaired):
    versions = [{"a.cpp": F + G}, {"a.cpp": F.replace("{", "{ if (1) {") + G}]
    assert kinds(differences(*versions[:: -1 if is_repaired else 1])) == [("edited", "a.cpp")]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (in_a("total += each", "total -= each"), [("edited", "sum", [10], [10])]),
        (in_a('"a  b"', '"a b"'), [("edited", "sum", [12], [12])]),
        (in_a("count++", "count--"), [("edited", "run", [17], [17])]),
        (in_a('        log("a  b");\n', ""), [("edited", "sum", [12], [])]),
        (in_a("int sum(int[] all)", "int add(long[] all)"), [("edited", "add", [7], [7])]),
        (in_a(LOG, ""), [("removed", "log", [20], [])]),
        (in_a(LOG, f"{LOG}    void log() {{\n    }}\n"), [("added", "log", [], [21, 22])]),
        (in_a("count = 1", "count = 2"), [("edited", "A", [4], [4])]),
        (in_a("a(); b();", "b(); a();"), [("edited", "A", [6], [6])]),
        (in_a("X, Y", "Y, X"), [("edited", "Kind", [5], [5])]),
        (in_a("java.util.List", "java.awt.List"), [("edited", "A.java", [2], [2])]),
        ({"B.java": None}, [("removed", "B", [2], []), ("removed", "one", [3], [])]),
        (
            {
                "A.java": None,
                "C.java": A.replace("class A", "class C").replace("count = 1", "count = 2").replace("+= e", "-= e"),
            },
            [("edited", "C", [3, 4], [3, 4]), ("edited", "sum", [10], [10])],
        ),
    ],
)
def test_each_change_has_its_place_and_lines(differences, after, expected):
    assert differences(JAVA, after) == expected


def test_a_line_that_is_cut_from_a_chain_of_calls_changes_no_other(differences):
    chain = "class C { int f() {\n return a()\n .b()\n .c(); } }"
    assert differences({"C.java": chain}, {"C.java": chain.replace(" .b()\n", "")}) == [("edited", "f", [3], [])]


def test_an_empty_file_of_another_language_is_no_change(differences):
    assert differences(JAVA, {"native.h": ""}) == []


def test_one_more_anonymous_class_changes_none_of_the_others(differences):
    sooner = LATER.replace("later", "sooner").replace("count++", "count = 0")
    assert [each[:2] for each in differences(JAVA, in_a(SUM, sooner + SUM))] == [("added", "run"), ("added", "sooner")]


def test_cpp_functions_and_what_lies_outside_them(differences):
    moved = CPP["box.cpp"].replace(TWICE, "").replace("*= 2", "*= 3").replace("MOST 4", "MOST 5")
    after = {"box.cpp": moved, "box.h": HEADER.replace("room{1}", "room{2}") + TWICE}
    assert differences(CPP, after) == [
        ("edited", "Box", [5], [5]),
        ("edited", "box.cpp", [2], [2]),
        ("edited", "grow", [6], [6]),
        ("moved", "twice", [10], [12]),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_new_layout_hides_no_edit_and_makes_none(differences, seed):
    before, chance = JAVA | CPP, random.Random(seed)
    edited = {name: text.replace("+= each", "-= each").replace("2 * x", "3 * x") for name, text in before.items()}
    found = differences(before, {name: laid_out_anew(text, chance) for name, text in edited.items()})
    assert [(name, len(deleted), len(added)) for _, name, deleted, added in found] == [("sum", 1, 1), ("twice", 1, 1)]


WORDS = re.compile(r'^#.*\n|"[^"]*"|\w+|::|[-+*=]+|\S', re.MULTILINE)


def edited_at_random(text, chance):
    """Moves, swaps, copies or deletes a token, a line or a block. Many results do not compile."""
    pattern = chance.choice([r"\w+|\W", r".*\n", r"(?s).+?(?:\n    }\n|\n}\n|\Z)"])
    start = len(HEAD) if text.startswith(HEAD) else 0
    pieces = re.findall(pattern, text[start:])
    one, other = chance.randrange(len(pieces)), chance.randrange(len(pieces))
    match chance.choice(["move", "move", "swap", "swap", "copy", "delete"]):
        case "move":
            pieces.insert(other, pieces.pop(one))
        case "swap":
            pieces[one], pieces[other] = pieces[other], pieces[one]
        case "copy":
            pieces.insert(other, pieces[one])
        case "delete":
            del pieces[one]
    return text[:start] + "".join(pieces)


@pytest.mark.parametrize("seed", range(2))
def test_a_file_has_a_row_exactly_if_its_tokens_differ(repo, seed):
    chance = random.Random(seed)
    guarded = f"namespace n {{\n#ifdef A\n{TWICE}int most = 1;\n#else\nint most = 2;\n#endif\n{F}}}\n{G}"
    shapes = [("java", A), ("java", handlers("sa", "qb") + "\n"), ("h", HEADER), ("cpp", guarded)]
    before = {f"F{at}.{suffix}": text for at, (suffix, text) in enumerate(shapes * 20)}
    after = {name: edited_at_random(text, chance) for name, text in before.items()}
    commit = repo.commit("Before", before)
    write_tree(repo.path, after)
    with open_snapshot(repo.path, None, Settings(), Run(jobs=1)) as now, open_revision(now, commit) as then:
        found = changes_since(now, then).changed
    differing = {name for name in before if WORDS.findall(before[name]) != WORDS.findall(after[name])}
    assert {name for each in found for name in each.files} == differing
    assert all(each.added or each.deleted for each in found)
