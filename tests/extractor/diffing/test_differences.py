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


@pytest.mark.parametrize(
    "after",
    [
        {"A.java": "// Copyright\n" + A.replace("\n", "\r\n")},
        {"A.java": " ".join(A.split("\n"))},
        in_a(SUM + LATER, LATER + SUM),
        in_a(FIELDS + SUM, SUM + "".join(reversed(FIELDS.splitlines(keepends=True)))),
        in_a("int sum(", "int add("),
        in_a(SUM, "") | {"B.java": B.replace("class B {\n", f"import java.util.List;\nclass B {{\n{SUM}")},
        {"A.java": None, "q/C.java": A.replace("class A", "class C").replace("package p", "package q")},
    ],
    ids=["comment", "one line", "method moved", "fields moved", "renamed", "to another file", "class renamed"],
)
def test_what_is_no_change(differences, after):
    assert differences(JAVA, after) == []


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
            [("edited", "C", [4], [4]), ("edited", "sum", [10], [10])],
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
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_new_layout_hides_no_edit_and_makes_none(differences, seed):
    before, chance = JAVA | CPP, random.Random(seed)
    edited = {name: text.replace("+= each", "-= each").replace("2 * x", "3 * x") for name, text in before.items()}
    found = differences(before, {name: laid_out_anew(text, chance) for name, text in edited.items()})
    assert [(name, len(deleted), len(added)) for _, name, deleted, added in found] == [("sum", 1, 1), ("twice", 1, 1)]
