from datetime import date

import pytest

import faultrank
from tests.support.repos import Repo, java


def listed(path, *columns, **options):
    return faultrank.faults(path, jobs=1, **options)[list(columns)].to_numpy().tolist()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("faults"))
    test = "src/test/java/ATest.java"
    repo.commit("Start", {"A.java": java("A", range(9)), "B.java": java("B", [0]), test: java("ATest", [0])}, day=0)
    repo.commit("Fix first", {"A.java": java("A", range(10)), test: java("ATest", [1]), "N.java": java("N", [0])})
    repo.git("tag", "v1")
    repo.commit("Fix typo", {"B.java": java("B", [1])}, day=2)
    repo.commit("Fix second", {"A.java": java("A", range(11)), "B.java": java("B", [2])}, day=3)
    repo.git("tag", "v2")
    repo.commit("Rename", {"A.java": None, "C.java": java("A", range(11))}, day=4)
    repo.commit("Fix third", {"B.java": "// Why.\n" + java("B", [2])}, day=5)
    return repo


def test_a_row_for_each_fix_and_existing_production_file(project):
    table = faultrank.faults(project.path)
    assert list(table.columns) == ["id", "commit", "date", "file", "type", "evidence", "summary"]
    assert table[["date", "file", "summary"]].to_numpy().tolist() == [
        ["2020-01-06", "B.java", "Fix third"],
        ["2020-01-04", "B.java", "Fix second"],
        ["2020-01-04", "C.java", "Fix second"],
        ["2020-01-02", "C.java", "Fix first"],
    ]
    assert table["commit"].iloc[-1] == project.git("rev-parse", "v1")
    assert (table["type"] == "NOC").tolist() == [True, False, False, False]  # the last changed only a comment


def test_all_adds_tests(project):
    assert ["src/test/java/ATest.java"] in listed(project.path, "file", all=True)


def test_since_a_revision_names_files_as_it_did(project):
    assert sorted(listed(project.path, "file", since="v1", until="v2")) == [["A.java"], ["B.java"]]


def test_since_a_release_branch_names_files_as_that_branch_did(repo):
    repo.commit("Start", {"a/A.java": java("A", range(9))})
    repo.git("switch", "-qc", "release")
    repo.commit("Move", {"a/A.java": None, "b/A.java": java("A", range(9))})
    repo.git("switch", "-q", "main")
    repo.commit("Move elsewhere", {"a/A.java": None, "c/A.java": java("A", range(9))})
    repo.commit("Fix it", {"c/A.java": java("A", range(10))})
    assert listed(repo.path, "file", since="release") == [["b/A.java"]]


@pytest.mark.parametrize(("level", "names"), [("file", ["Gone.java", "New.java"]), ("class", ["Gone", "New"])])
def test_since_a_revision_lists_what_was_fixed_and_later_deleted(repo, level, names):
    start = repo.commit("Start", {"Gone.java": java("Gone", [0]), "Kept.java": java("Kept", [0])})
    repo.commit("Add one", {"New.java": java("New", [0])})
    repo.commit("Fix both", {"Gone.java": java("Gone", [1]), "New.java": java("New", [1])})
    repo.commit("Drop one", {"Gone.java": None})
    assert listed(repo.path, level, level=level, since=start) == [[name] for name in names]


def test_since_a_revision_names_classes_as_it_did(repo):
    start = repo.commit("Start", {"a/A.java": "package a;\n" + java("A", range(9))})
    repo.commit("Move", {"a/A.java": None, "b/A.java": "package b;\n" + java("A", range(9))})
    repo.commit("Fix it", {"b/A.java": "package b;\n" + java("A", range(10))})
    assert listed(repo.path, "file", "class", level="class", since=start) == [["a/A.java", "a.A"]]


def test_since_a_revision_that_had_no_source(repo):
    start = repo.commit("Start", {"README": ""})
    repo.commit("Add one", {"A.java": java("A", [0])})
    repo.commit("Fix it", {"A.java": java("A", [1])})
    assert listed(repo.path, "file", since=start) == [["A.java"]]


@pytest.mark.parametrize("day", ["2020-01-04", "2020/1/4", date(2020, 1, 4)])
def test_days_are_included(project, day):
    assert listed(project.path, "file", since=day, until=day) == [["B.java"], ["C.java"]]


@pytest.mark.parametrize(
    ("since", "complaint"),
    [("01/02/2020", "neither a commit here nor a date"), ("2020-13-01", "not a date"), ("2030-01-01", "history runs")],
)
def test_a_bad_start_is_named(project, since, complaint):
    with pytest.raises(faultrank.InputError, match=complaint):
        faultrank.faults(project.path, since=since)


def nested(outer, inner, second, above=""):
    return f"""{above}class Outer {{
    int a() {{ return {outer}; }}
    class Inner {{
        int b() {{
            {inner}
            return 0;
        }}
    }}
}}
class Second {{
    int c() {{ return {second}; }}
}}
"""


def test_a_fix_counts_for_the_classes_whose_lines_it_changed(repo):
    repo.commit("Start", {"Outer.java": nested(0, "a();", 0)})
    repo.commit("Fix inner", {"Outer.java": nested(0, "a(); a();", 0)})
    repo.commit("Fix both", {"Outer.java": nested(1, "a(); a();", 1)})
    repo.commit("Fix by deleting", {"Outer.java": nested(1, "", 1).replace("            \n", "")})
    # Every line then moves, in a commit and again in the working tree, which also has other line ends.
    repo.commit("Add a class", {"Outer.java": nested(1, "", 1, java("Above", range(5)))})
    (repo.path / "Outer.java").write_text(nested(1, "", 1, "\n" * 7 + java("Above", range(5))), newline="\r\n")
    assert listed(repo.path, "summary", "class", level="class") == [
        ["Fix by deleting", "Outer.Inner"],
        ["Fix both", "Outer"],
        ["Fix both", "Second"],
        ["Fix inner", "Outer.Inner"],
    ]
    table = faultrank.metrics(repo.path, history=True, jobs=1).set_index("class")
    assert table["Fixes"].to_dict() == {"Above": 0, "Outer": 1, "Outer.Inner": 2, "Second": 1}


def test_a_fix_in_a_source_file_counts_for_the_class_in_its_header(repo):
    def source(a, free):
        bodies = {"A::f": a, "B::g": 0, "h": free}
        return '#include "two.h"\n' + "".join(f"int {name}() {{ return {n}; }}\n" for name, n in bodies.items())

    repo.commit("Start", {"two.h": "struct A { int f(); };\nstruct B { int g(); };\n", "two.cc": source(0, 0)})
    repo.commit("Fix f", {"two.cc": source(1, 0)})
    repo.commit("Fix h", {"two.cc": source(1, 1)})
    assert listed(repo.path, "file", "class", level="class") == [["two.cc", "(free functions)"], ["two.h", "A"]]
