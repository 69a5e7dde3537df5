import re
import shutil
import textwrap
from types import SimpleNamespace

import pytest

import faultrank
from extractor.entities import Entity
from faultrank.output.destinations import check_destination
from faultrank.output.plan import PlanEntry
from faultrank.output.plan_markdown import as_text, entry_text
from faultrank.planning.plan_file import has_marks, read_plan
from tests.support import ROOT, write_tree
from tests.support.commands import run
from tests.support.repos import Repo, java

STORED = ROOT / "fixtures/stored"
PLAN, OLD_PLAN = STORED / "plan-0.3.0.md", STORED / "plan-0.2.0.md"
UNTICKED = {"Ledger.interest", "Till.clear", "twice"}


@pytest.fixture
def ledger(tmp_path):
    return shutil.copytree(STORED / "ledger", tmp_path / "ledger")


def names(rows):
    last = [[re.split(r"\.|::", each)[-1] for each in rows[column]] for column in ("class", "method")]
    return {f"{owner}.{method}".removeprefix("(free functions).") for owner, method in zip(*last, strict=True)}


def plan(tree, reviewed=PLAN, **options):
    return faultrank.plan(tree, reviewed=reviewed, jobs=1, **options)


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new, 1))


def test_a_stored_plan_of_version_1_still_finds_its_methods_and_not_their_copies(ledger):
    whole, rest = plan(ledger, None), plan(ledger)
    assert names(rest) == UNTICKED and rest["rank"].tolist() == [1, 2, 3]
    assert rest.attrs["share_read"] == pytest.approx(1 - rest["score"].sum() / whole["score"].sum())
    assert any(note.startswith("Read so far: 3 methods") for note in rest.attrs["notes"])


def test_the_budget_goes_to_the_next_methods(ledger):
    assert names(plan(ledger, budget=3)) == UNTICKED


def test_a_ticked_method_stays_out_when_it_moves_and_returns_when_it_is_edited(ledger):
    (ledger / "books").mkdir()
    moved = (ledger / "Ledger.java").rename(ledger / "books/Ledger.java")
    edit(moved, "package bank;", "package books;\n\n")
    edit(moved, "return total +=", "// a comment\n return  total\n +=")
    assert names(plan(ledger)) == UNTICKED
    edit(moved, '"negative"', '"below zero"')
    rows = plan(ledger)
    assert names(rows) == {*UNTICKED, "Ledger.add"} and "1 more" in " ".join(rows.attrs["notes"])


def test_copies_with_one_name_keep_their_own_ticks_in_a_subfolder_and_when_folders_move(tmp_path):
    repo, file = Repo(tmp_path / "repo"), tmp_path / "plan.md"
    copies = {f"src/{name}/A.java": f"package {name}; class A {{ int one() {{ return 1; }} }}" for name in "ab"}
    repo.commit("Start", copies | {f"src/{name}.cc": "static int two() { return 2; }" for name in "ab"})

    def left(tree):
        return sorted(plan(tree, file)["file"])

    run("plan", repo.path / "src/a", "-o", file, "--jobs", 1)
    edit(file, "[ ]", "[x]")
    assert left(repo.path) == ["src/a.cc", "src/b.cc", "src/b/A.java"]
    file.unlink()
    run("plan", repo.path, "-o", file, "--jobs", 1)
    file.write_text(file.read_text().replace("[ ] `src/a", "[x] `src/a"))
    assert left(repo.path / "src") == ["b.cc", "b/A.java"]
    (repo.path / "src").rename(repo.path / "core")
    assert left(repo.path) == ["core/b.cc", "core/b/A.java"]


def test_a_copy_does_not_inherit_the_tick_of_a_deleted_method(ledger):
    edit(ledger / "Ledger.java", "void clear() { total = 0; }", "")
    assert names(plan(ledger)) == UNTICKED


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("[x]", "[X]").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("- [", "*   [").replace("[x]", "[ x]").encode(),
        lambda text: text.replace("- [", "> 1. [").encode(),
        lambda text: text.replace("- [", "- AB [").encode(),
        lambda text: re.sub(r"- (\[.\]) (.*)", r"| \1 | \2 |", text).encode(),
        lambda text: text.replace("<", "&lt;").replace(">", "&gt;").encode(),
        lambda text: text.replace(" <!--id", "\n  - [x] ask why\n  - [ ] add a test <!--id").encode(),
        lambda text: text.replace(" <!--id", "\n\n  It looks right. <!--id").encode(),
        lambda text: text.replace("- [", "- [x] a group\n  - [").encode(),
        lambda text: "\n".join(reversed(text.splitlines())).encode(),
        lambda text: "\n".join(line for line in text.splitlines() if "- [" in line).encode(),
        lambda text: "\n".join(
            textwrap.fill(line, 30, break_long_words=False, break_on_hyphens=False) for line in text.splitlines()
        ).encode(),
        lambda text: text.replace("  - Why", "  - [x] ask about `A.java:3`, café\n  - Why").encode("cp1252"),
    ],
)
def test_a_plan_is_read_as_editors_save_it(tmp_path, saved):
    (tmp_path / "plan.md").write_bytes(saved(PLAN.read_text()))
    found = read_plan(tmp_path / "plan.md", "plan.md")
    codes = ["467f80490071bb7f", "7a48467caf951dd0", "b09b04efc0565e42"]
    assert sorted(each.code for each in found.ticked) == codes and len(found.unticked) == 3
    assert found.ticks_without_id == found.unclear_boxes == 0


def test_a_box_with_another_sign_is_no_tick_and_is_reported(ledger, tmp_path):
    (tmp_path / "plan.md").write_text(PLAN.read_text().replace("[x]", "[?]", 1))
    rows = plan(ledger, tmp_path / "plan.md")
    assert names(rows) == {*UNTICKED, "Ledger.add"} and "neither [x] nor [ ]: 1 in" in " ".join(rows.attrs["notes"])


def test_the_ticks_of_an_earlier_release_are_reported_and_not_used(ledger):
    result = run("plan", ledger, "--reviewed", OLD_PLAN, "-o", "-", "--jobs", 1)
    assert len(result.stdout.splitlines()) == 7 and "Ticks that were not used: 3 in" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot be read"),
        ("", "is not a plan"),
        ("# Jobs\n\n- [x] read `A.java:3`\n", "is not a plan"),
        ("<!--faultrank-plan:v2-->\n", "upgrade faultrank"),
    ],
)
def test_a_file_that_is_no_plan_is_refused_before_the_tree_is_read(tmp_path, text, message):
    if text is not None:
        (tmp_path / "plan.md").write_text(text)
    with pytest.raises(faultrank.InputError, match=message):
        plan("nowhere", tmp_path / "plan.md")


def test_a_plan_of_another_project_is_refused_even_if_its_names_are_the_same(tmp_path):
    one, other, file = Repo(tmp_path / "one"), Repo(tmp_path / "other"), tmp_path / "plan.md"
    one.commit("Start", {"A.java": java("A", [1, 2])})
    other.commit("Start", {"A.java": java("A", [3, 4])})
    run("plan", one.path, "-o", file, "--jobs", 1)
    for stranger in (file, PLAN):
        with pytest.raises(faultrank.InputError, match="another project"):
            plan(other.path, stranger)
    one.commit("Rewrite it", {"A.java": None, "B.java": java("B", [5])})
    assert names(plan(one.path, file)) == {"B.b0"}


def test_the_configuration_names_plans_inside_the_tree(ledger):
    write_tree(ledger, {"faultrank.toml": 'reviewed = ["reviews/*.md", "later/*"]', "reviews/1.md": PLAN.read_text()})
    write_tree(ledger, {"reviews/README.md": "- [x] Agree on the rules\n", "later/old/notes.txt": ""})
    rows = plan(ledger, None)
    assert names(rows) == UNTICKED and "No plan matches `reviewed` in faultrank.toml: later/*." in rows.attrs["notes"]
    for glob, message in (("../*.md", "leads out of the tree"), ("", "is not a glob")):
        write_tree(ledger, {"faultrank.toml": f'reviewed = ["{glob}"]'})
        with pytest.raises(faultrank.InputError, match=message):
            plan(ledger, None)


def test_only_a_plan_that_nobody_edited_is_replaced(ledger, tmp_path):
    file = tmp_path / "plan.md"
    run("plan", ledger, "-o", file, "--jobs", 1)
    text = file.read_text()
    file.write_bytes(text.replace("\n", "\r\n").encode())  # as git checks it out on Windows
    run("plan", ledger, "-o", file, "--jobs", 1)
    assert file.read_bytes() == text.encode()
    first_box = next(line for line in text.splitlines() if line.startswith("- [ ]"))
    for edited in (text.replace("[ ]", "[x]", 1), text + "A note.", text.replace("Why:", "Why: odd,", 1), first_box):
        file.write_text(edited)
        with pytest.raises(faultrank.InputError, match="ticked or written in: write to another name"):
            check_destination(file, [".md"], [])
    with pytest.raises(faultrank.InputError, match="earlier release"):
        check_destination(shutil.copy(OLD_PLAN, file), [".md"], [])


def test_only_a_table_that_nobody_edited_is_replaced(ledger, tmp_path):
    file = tmp_path / "plan.csv"
    for parts in (1, 2):
        run("plan", ledger, "--split", parts, "-o", file, "--jobs", 1)
    text = file.read_text()
    for edited in (
        text.replace("\n", ",read by\n"),
        text.replace("\n", ",\n").replace(",", ";"),
        text.replace("Ledger.java", "Ledger.java (read)", 1),
        f"Week 1\n{text}",
    ):
        file.write_text(edited)
        with pytest.raises(faultrank.InputError, match="someone has edited"):
            check_destination(file, [".csv"], [])
    file.write_bytes(text.replace("\n", "\r\n").encode())
    check_destination(file, [".csv"], [])
    with pytest.raises(faultrank.InputError, match="may hold notes"):
        check_destination(shutil.copy(file, tmp_path / "copy.csv"), [".csv"], [])


def ticked(tree, file, text=""):
    """Writes a plan of the tree, and ticks the methods whose line has this text."""
    run("plan", tree, "-o", file, "--jobs", 1)
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(line.replace("[ ]", "[x]") if text in line else line for line in lines))
    return file


def with_one(name):
    return f"class {name} {{ int one() {{ return 1; }} }}"


def test_a_copy_that_one_of_the_plans_could_not_see_inherits_no_tick(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", {"a --é/A.java": with_one("A"), "b/B.java": with_one("B")})
    file = ticked(repo.path / "a --é", tmp_path / "plan.md")
    assert names(plan(repo.path / "b", file)) == names(plan(repo.path, file, exclude=["A.java"])) == {"B.one"}
    repo.commit("Edit the original", {"a --é/A.java": with_one("A").replace("1", "2")})
    assert names(plan(repo.path, file)) == {"A.one", "B.one"}
    whole = ticked(repo.path, tmp_path / "whole.md", "B.one")
    repo.commit("Copy it", {"c/C.java": with_one("C")})
    assert names(plan(repo.path / "c", whole)) == {"C.one"}


def test_the_ticks_of_a_subfolder_follow_it_to_a_new_name(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", {"a/A.java": with_one("A")})
    file = ticked(repo.path / "a", tmp_path / "plan.md")
    assert plan((repo.path / "a").rename(repo.path / "b"), file).empty


def test_a_method_with_copies_keeps_its_tick_when_its_class_is_renamed(ledger, tmp_path):
    file = ticked(ledger, tmp_path / "plan.md", "Till.clear")
    edit(ledger / "Ledger.java", "class Till", "class Drawer")
    assert {name for name in names(plan(ledger, file)) if "clear" in name} == {"Ledger.clear"}
    edit(ledger / "Ledger.java", "class Drawer {\n    int total;\n\n    void clear() { total = 0; }\n}", "")
    assert "Ledger.clear" in names(plan(ledger, file))


def test_a_cpp_method_keeps_its_tick_when_it_leaves_its_class(tmp_path):
    inside = """namespace n { struct A {
      struct Item {};
      explicit A(int k = f(1, 2)) : k(k) {}
      virtual ~A() { k = 1; }
      [[nodiscard]] virtual Item get(bool all = true) const override { return {}; }
      static int make() { return 2; }
      A& operator=(const A& a) { return *this; }
      bool operator<(const A& a) { return k < a.k; }
      int wide() { return 3; }
      int k;
    };
    template <class T> struct B { template <class U> T as(U u) { return u; } }; }"""
    outside = """namespace n { struct A { struct Item {}; int k; }; template <class T> struct B {};
    A::A(int k) : k(k) {}
    A::~A() { k = 1; }
    A::Item A::get(bool all) const { return {}; }
    A& A::operator=(const A& a) { return *this; }
    bool A::operator<(const A& a) { return k < a.k; }
    long A::wide() { return 3; }
    template <class T> template <class U> T B<T>::as(U u) { return u; } }
    inline int n::A::make() { return 2; }"""
    tree = tmp_path / "tree"
    write_tree(tree, {"a.cpp": inside})
    file = ticked(tree, tmp_path / "plan.md")
    write_tree(tree, {"a.cpp": outside})
    assert names(plan(tree, file)) == {"A.wide"}  # its type changed


@pytest.mark.parametrize("is_shallow", [False, True])
def test_the_configured_plans_count_in_a_subfolder_and_at_an_earlier_revision(tmp_path, is_shallow):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", {"a/A.java": java("A", [1, 2]), "b/B.java": java("B", [3])})
    repo.commit("Describe it", {"README": "Two classes."})
    tree, text = repo.path, ticked(repo.path / "a", tmp_path / "plan.md", "A.a0").read_text()
    if is_shallow:
        repo.git("clone", "--depth", "1", repo.path.as_uri(), str(tree := tmp_path / "clone"))
    write_tree(tree, {"faultrank.toml": 'reviewed = ["reviews/*.md"]', "reviews/1.md": text})
    assert names(plan(tree / "a", None)) == {"A.a1"}
    assert names(plan(tree / "b", None)) == {"B.b0"}
    assert names(plan(tree, None, rev="HEAD")) == {"A.a1", "B.b0"}


def test_a_mark_that_a_commit_quotes_is_not_read():
    entry = PlanEntry(Entity("method", "A.java"), 1, "A.a", [], [f"fixed by <!--id:{'0' * 16}-{'0' * 8}-->"], [])
    text = entry_text(entry, SimpleNamespace(id_of=lambda _: None)) + as_text("<!--faultrank-plan:v2-->")
    assert "0" * 16 in text and not has_marks(text)


def test_a_new_plan_does_not_reveal_the_folder_of_a_reviewed_one(ledger, tmp_path):
    run("plan", ledger, "--reviewed", OLD_PLAN, "-o", tmp_path / "next.md", "--jobs", 1)
    text = (tmp_path / "next.md").read_text()
    assert OLD_PLAN.name in text and str(STORED) not in text
