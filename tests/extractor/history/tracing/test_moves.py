"""A fix stays with its method when the method moves to another file, before the fix or after it."""

import pytest

import faultrank


def price(value=0, name="price", modifier=""):
    body = f'int total = compute(first, {value});\n report("the total is", total);\n check(total, first);\n'
    return f"{modifier}int {name}(int first) {{\n {body} return total + surcharge(first);\n}}\n"


def java(name, *methods, note=0):
    fields = "".join(f"int {name.lower()}Field{number} = {number};\n" for number in range(12))
    return {f"{name}.java": f"class {name} {{\nint note = {note};\n{fields}{''.join(methods)}}}\n"}


def faulty(repo, rev, level, **options):
    rows = faultrank.dataset(repo.path, rev=rev, level=level, jobs=1, **options)
    return {name: count for name, count in zip(rows[level], rows["faults"], strict=True) if count}


def fixed(repo, level):
    rows = faultrank.metrics(repo.path, level=level, history=True, jobs=1)
    return {name: count for name, count in zip(rows[level], rows["Fixes"], strict=True) if count}


# Each gives the commits that move a text out of A, and then the class and the text that it has become.
MOVES = {
    "to an existing file": lambda text: ([java("A") | java("B", text)], "B", text),
    "to a new file": lambda text: ([java("A") | java("C", text)], "C", text),
    "from a file that is deleted": lambda text: ([{"A.java": None} | java("B", text)], "B", text),
    "twice": lambda text: ([java("A") | java("C", text), {"C.java": None} | java("B", text)], "B", text),
    "copied, then deleted": lambda text: ([java("B", text), java("A")], "B", text),
    "deleted, then added": lambda text: ([java("A"), java("B", text)], "B", text),
    "copied and deleted twice": lambda text: (
        [java("C", text), java("A"), java("B", text), {"C.java": None}],
        "B",
        text,
    ),
    "renamed and edited": lambda text: (
        [java("A") | java("B", new := text.replace("int price", "static int cost").replace("check", "verify"))],
        "B",
        new,
    ),
}


@pytest.mark.parametrize("move", MOVES)
def test_fixes_before_and_after_a_move_count_at_both_ends(repo, move):
    start = repo.commit("Start", java("A", price()) | java("B"))
    repo.commit("Fix a crash", java("A", price(1)))
    commits, home, text = MOVES[move](price(1))
    for files in commits:
        repo.commit("Move the price", files)
    repo.commit("Fix an overflow", java(home, text.replace("first, 1", "first, 2")))
    assert faulty(repo, start, "method") == {"price": 2}
    assert faulty(repo, start, "file") == {"A.java": 2}
    assert list(fixed(repo, "method").values()) == [2]
    assert fixed(repo, "class") == {home: 2}


@pytest.mark.parametrize("subclass", ["A", "C"])
def test_a_method_that_is_pulled_up_has_the_fixes_of_each_copy_once(repo, subclass):
    other = "C" if subclass == "A" else "A"
    repo.commit("Start", java("A", price()) | java("B") | java("C", price()))
    repo.commit("Fix a crash", java("A", price(1)) | java("C", price(1)))
    repo.commit("Round the price", java(other, price(2)))
    repo.commit("Fix an overflow", java(subclass, price(2)))
    repo.commit("Pull the price up", java("A") | java("B", price(2)) | java("C"))
    assert fixed(repo, "method") == {"price": 2}


def test_a_namesake_with_another_body_gives_no_fixes(repo):
    repo.commit("Start", java("A", price()) | java("B"))
    repo.commit("Fix a crash", java("A", price(1)))
    repo.commit("Add a price", java("B", price(1).replace("total", "amount")))
    repo.commit("Drop the old price", java("A"))
    assert fixed(repo, "method") == {}


def test_a_copy_takes_no_fix_that_the_original_got_later(repo):
    repo.commit("Start", java("A", price()) | java("B"))
    repo.commit("Copy the price", java("B", price()))
    repo.commit("Fix a crash", java("A", price().replace("return", "flush();\n return")))
    repo.commit("Drop the old price", java("A"))
    assert fixed(repo, "method") == {}


@pytest.fixture
def moved(repo):
    start = repo.commit("Start", java("A", price()) | java("B"))
    repo.commit("Fix a crash, SHOP-1", java("A", price(1)))
    repo.commit("Move the price", java("A") | java("B", price(1, "cost")))
    repo.commit("Fix an overflow, SHOP-2", java("B", price(2, "cost")))
    return repo, start


@pytest.mark.parametrize("level", ["file", "class", "method"])
def test_a_list_of_todays_names_labels_the_earlier_tree(moved, level):
    repo, start = moved
    listed = faultrank.faults(repo.path, level=level, jobs=1)
    assert list(listed["file"]) == ["B.java", "B.java"]
    assert list(faulty(repo, start, level, faults=listed).values()) == [2]
    assert faulty(repo, start, "file", faults=listed) == {"A.java": 2}


def test_the_faults_of_an_export_follow_a_move(moved, tmp_path):
    repo, start = moved
    export = tmp_path / "jira.csv"
    rows = "SHOP-1,Crash,Bug,Fixed,2020-01-01\nSHOP-2,Overflow,Bug,Fixed,2020-02-01\n"
    export.write_text("Issue key,Summary,Issue Type,Resolution,Created\n" + rows)
    assert faulty(repo, start, "class", issues=export) == {"A": 2}


def test_a_list_since_a_revision_has_the_names_of_that_revision(moved):
    repo, start = moved
    rows = faultrank.faults(repo.path, since=start, level="method", jobs=1)
    assert rows[["file", "method"]].to_numpy().tolist() == [["A.java", "price"]] * 2


def test_a_fix_that_moves_its_method_to_a_new_file_counts(repo):
    repo.commit("Start", java("A", price()))
    repo.commit("Fix a crash", java("A") | java("C", price(1)))
    assert fixed(repo, "method") == {"price": 1}


@pytest.mark.parametrize("home", ["B", "C"])
def test_a_move_in_a_merge_is_followed(repo, home):
    start = repo.commit("Start", java("A", price()) | java("B") | java("D"))
    repo.git("branch", "side")
    repo.commit("Fix a crash", java("A", price(1)))
    repo.git("checkout", "-q", "side")
    repo.commit("Add a note", java("D", note=1))
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-commit", "side")
    repo.commit("Merge", java("A") | java(home, price(1)))
    repo.commit("Fix an overflow", java(home, price(2)))
    assert faulty(repo, start, "method") == fixed(repo, "method") == {"price": 2}


@pytest.mark.parametrize("home", ["B", "C"])
@pytest.mark.parametrize("mover", ["main", "side"])
def test_a_fix_on_one_branch_meets_a_move_on_the_other(repo, mover, home):
    start = repo.commit("Start", java("A", price()) | java("B"))
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        if branch == mover:
            repo.commit("Move the price", java("A") | java(home, price()))
        else:
            repo.commit("Fix a crash", java("A", price(1)))
    repo.git("merge", "-q", "--no-commit", "-s", "ours", "side")
    repo.commit("Merge", java("A") | java(home, price(1)))
    repo.commit("Fix an overflow", java(home, price(2)))
    assert faulty(repo, start, "method") == fixed(repo, "method") == {"price": 2}


@pytest.mark.parametrize("mover", ["main", "side"])
def test_a_method_moves_into_a_file_that_another_branch_edits(repo, mover):
    start = repo.commit("Start", java("A", price()) | java("B"))
    repo.commit("Fix a crash", java("A", price(1)))
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        repo.commit(f"Add to {branch}", java("A") | java("B", price(1)) if branch == mover else java("B", note=1))
    repo.git("merge", "-q", "--no-edit", "side")
    repo.commit("Fix an overflow", java("B", price(2), note=1))
    assert faulty(repo, start, "method") == fixed(repo, "method") == {"price": 2}


def test_a_move_that_is_not_committed_is_followed(repo):
    repo.commit("Start", java("A", price()) | java("B"))
    repo.commit("Fix a crash", java("A", price(1)))
    repo.commit("Add a note", java("B", note=1))
    for name, text in (java("A") | java("B", price(1), note=1)).items():
        (repo.path / name).write_text(text)
    assert fixed(repo, "method") == {"price": 1}


@pytest.mark.parametrize("layout", ["{} {{ return first * {}; }}\n", "{}\n{{\n  return first * {};\n}}\n"])
def test_a_body_moves_from_a_header_to_its_source_and_back(repo, layout):
    def files(value, is_inline):
        inside = layout.format("static int price(int first)", value) if is_inline else "static int price(int first);\n"
        outside = "" if is_inline else layout.format("int Shop::price(int first)", value)
        return {"shop.h": f"struct Shop {{\n{inside}}};\n", "shop.cc": f'#include "shop.h"\nint count;\n{outside}'}

    start = repo.commit("Start", files(0, True))
    for value, is_inline in enumerate([False, True]):
        repo.commit("Move the price", files(value, is_inline))
        repo.commit(f"Fix crash {value}", files(value + 1, is_inline))
    assert faulty(repo, start, "method") == fixed(repo, "method") == {"price": 2}
