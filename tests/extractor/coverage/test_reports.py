"""Expected counts are the tools' own: fixtures/coverage/make-reports.sh made the reports."""

import csv
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractor.coverage.matching import Coverage
from extractor.coverage.reports import read_coverage
from extractor.discovery.tree import Settings
from extractor.entities import Entity
from extractor.errors import SourceError
from extractor.running.run import Run
from extractor.snapshot import open_snapshot

FIXTURES = Path(__file__).parents[3] / "fixtures" / "coverage"
REPORTS = FIXTURES / "reports"
CHECKOUT = "/home/runner/work/store/store"
CART = "shop/src/main/java/com/example/Cart.java"


def opened(folder):
    with open_snapshot(folder, None, Settings(), Run(jobs=1)) as snapshot:
        return snapshot


@pytest.fixture(scope="module")
def java():
    return opened(FIXTURES / "java")


@pytest.fixture(scope="module")
def cpp():
    return opened(FIXTURES / "cpp")


def cover(snapshot, *reports):
    return Coverage.of(read_coverage([REPORTS / each for each in reports]), snapshot)


def counts(coverage, path):
    return sum(coverage.lines(path).values()), len(coverage.lines(path))


def written(folder, text):
    (folder / "report").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / "report"


def line_counter(element):
    counter = element.find("counter[@type='LINE']")
    return int(counter.get("covered")), int(counter.get("covered")) + int(counter.get("missed"))


@pytest.mark.parametrize("reports", [["jacoco-shop.xml", "jacoco-bank.xml"], ["jacoco-aggregate.xml"]])
def test_counts_equal_jacocos_for_each_file_and_method(java, reports):
    coverage = cover(java, *reports)
    expected, shares = {}, {}
    for module in ("shop", "bank"):
        root, folder = ElementTree.parse(REPORTS / f"jacoco-{module}.xml"), f"{module}/src/main/java/com/example/"
        expected |= {folder + each.get("name"): line_counter(each) for each in root.iter("sourcefile")}
        for owner in root.iter("class"):
            for method in owner.iter("method"):
                covered, total = line_counter(method)
                # The first of a name is the written one, and a later one a bridge.
                shares.setdefault((folder + owner.get("sourcefilename"), method.get("name")), covered / total)
    assert {path: counts(coverage, path) for path in java.paths} == expected
    methods = java.entities("method")
    assert len(methods) == 6
    assert [coverage.share(each) for each in methods] == [shares[each.file, each.name] for each in methods]
    assert coverage.notes == []


def test_counts_equal_lcovs(cpp):
    coverage = cover(cpp, "lcov.info")
    listed = re.findall(rf"{CHECKOUT}/(\S+?) *\| *([\d.]+)% +(\d+)", (REPORTS / "lcov.txt").read_text())
    expected = {path: (round(float(rate) * int(total) / 100), int(total)) for path, rate, total in listed}
    assert [counts(coverage, path) for path in cpp.paths] == [expected["include/stack.h"], expected["src/stack.cpp"]]
    assert coverage.notes == []


@pytest.mark.parametrize("report", ["gcovr.xml", "gcovr.info"])
def test_counts_equal_gcovrs(cpp, report):
    coverage = cover(cpp, report)
    rows = csv.DictReader((REPORTS / "gcovr.csv").read_text().splitlines())
    expected = {row["filename"]: (int(row["line_covered"]), int(row["line_total"])) for row in rows}
    assert [counts(coverage, path) for path in cpp.paths] == [expected["include/stack.h"], expected["src/stack.cpp"]]
    assert coverage.notes == []


def test_shares_at_each_level(cpp):
    coverage = cover(cpp, "lcov.info")
    methods = {each.name: coverage.share(each) for each in cpp.entities("method")}
    assert methods == {"push": 1, "pop": 0, "empty": 1, "store::twice": 1, "store::clamp": 3 / 4}
    classes = {(each.file, each.name): coverage.share(each) for each in cpp.entities("class", free_functions=True)}
    assert classes == {
        ("include/stack.h", "store::Stack"): 4 / 10,
        ("include/stack.h", ""): 1,
        ("src/stack.cpp", ""): 3 / 4,
    }
    assert coverage.share(cpp.entities("file")[1]) == 6 / 13
    assert coverage.share(Entity("module", "", cpp.tree.files[1].module)) == 6 / 13


def test_a_line_is_covered_if_any_report_says_so(cpp, tmp_path):
    other = written(tmp_path, "SF:src/stack.cpp\nDA:5,0\nDA:10,3\nend_of_record\n")
    assert counts(cover(cpp, "gcovr.xml", other), "src/stack.cpp") == (7, 13)


def test_one_modules_report_says_nothing_of_anothers_namesake(java):
    coverage = cover(java, "jacoco-bank.xml")
    assert [coverage.share(each) for each in java.entities("file")] == [4 / 5, 1 / 2, None, None]
    assert coverage.notes == ["Coverage is known for 2 of 4 files."]


def test_namesakes_are_told_apart_by_where_the_report_lies_or_not_at_all(tmp_path):
    tree = opened(shutil.copytree(FIXTURES / "java", tmp_path / "java"))
    text = "SF:com/example/Util.java\nDA:5,1\nend_of_record\n"
    inside, outside = cover(tree, written(tree.tree.path / "shop", text)), cover(tree, written(tmp_path, text))
    assert [path for path in tree.paths if inside.lines(path)] == ["shop/src/main/java/com/example/Util.java"]
    assert not any(map(outside.lines, tree.paths))
    assert "could mean several source files: com/example/Util.java" in outside.notes[0]


@pytest.mark.parametrize(
    "path",
    [
        "src/stack.cpp",
        "./src/stack.cpp",
        "../src/stack.cpp",
        "stack.cpp",
        r"D:\a\Store\SRC\Stack.cpp",
        "/ci/build/../src/stack.cpp",
    ],
)
def test_paths_as_builds_write_them(cpp, tmp_path, path):
    assert cover(cpp, written(tmp_path, f"SF:{path}\nDA:5,1\nend_of_record\n")).lines("src/stack.cpp") == {5: True}


@pytest.mark.parametrize("path", ["/usr/include/stack.h", "/opt/lib/stack.h", f"{CHECKOUT}/deps/x/include/stack.h"])
def test_a_librarys_namesake_is_not_ours(cpp, tmp_path, path):
    text = f"SF:{CHECKOUT}/src/stack.cpp\nDA:5,1\nend_of_record\nSF:{path}\nDA:10,0\nend_of_record\n"
    coverage = cover(cpp, written(tmp_path, text))
    assert (coverage.lines("src/stack.cpp"), coverage.lines("include/stack.h")) == ({5: True}, {})


def test_sources_tell_namesakes_apart(java, tmp_path):
    text = r"""<coverage line-rate="1"><sources><source>C:\ci\bank\src\main\java</source></sources>
        <class filename="com/example/Util.java"><lines><line number="5" hits="2"/></lines></class></coverage>"""
    coverage = cover(java, written(tmp_path, text))
    assert [path for path in java.paths if coverage.lines(path)] == ["bank/src/main/java/com/example/Util.java"]


def test_a_report_of_another_tree_is_named(java):
    coverage = cover(java, "lcov.info")
    assert "lcov.info matches no measured file" in coverage.notes[0]
    assert {coverage.share(each) for each in java.entities("method")} == {None}


@pytest.mark.parametrize(
    ("old", "new", "sign"),
    [
        ("    @Override\n", "\n\n\n\n", "line 25 is blank"),
        ("    // Large orders get a tenth off.\n", "\n\n// Moved.\n", "line 19 is a comment"),
        ("void add(", "void total(", None),
        ("import java.util.List;\n\n/** Prices, in cents. */\n", "", "it has no line 26"),
    ],
)
def test_a_file_that_has_changed_is_named_and_not_read(tmp_path, old, new, sign):
    folder = shutil.copytree(FIXTURES / "java", tmp_path / "java")
    text = (folder / CART).read_text().replace(old, new)
    (folder / CART).write_text(text if sign else text.replace("int total(", "int add("))
    tree = opened(folder)
    coverage = cover(tree, "jacoco-aggregate.xml")
    assert (
        f"another revision of these files and is not used for them: {CART} ({sign or 'add is not'}" in coverage.notes[0]
    )
    assert [path for path in tree.paths if not coverage.lines(path)] == [CART]


def test_a_report_that_most_files_disagree_with_is_not_used(tmp_path):
    folder = shutil.copytree(FIXTURES / "java", tmp_path / "java")
    for file in sorted(folder.glob("*/src/main/**/*.java"))[1:]:
        file.write_text("// A licence\n" * 4 + file.read_text())
    tree = opened(folder)
    coverage = cover(tree, "jacoco-aggregate.xml")
    assert "was made from another revision and is not used" in coverage.notes[0]
    assert not any(map(coverage.lines, tree.paths))


def test_a_mangled_function_at_another_line_is_a_sign(cpp, tmp_path):
    text = (REPORTS / "lcov.info").read_text().replace("FN:10,_ZN5store5Stack3popEv", "FN:5,_ZN5store5Stack3popEv")
    assert "src/stack.cpp (pop is not at line 5)" in cover(cpp, written(tmp_path, text)).notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("report", ["lcov.info", "gcovr.xml"])
def test_a_report_saved_on_windows(cpp, tmp_path, report, encoding):
    text = (REPORTS / report).read_text().replace("\n", "\r\n")
    assert counts(cover(cpp, written(tmp_path, text.encode(encoding))), "src/stack.cpp") == (6, 13)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (b"\x01\xc0\xc0\x10\x07", "execution data"),
        (b"\x1f\x8b\x08", "compressed"),
        ("<html></html>", "another kind"),
        ('<coverage generated="1"><project/></coverage>', "another kind"),
        ("GROUP,PACKAGE,CLASS\n", "not a coverage report"),
        ('<report><package name="a">', "incomplete"),
        ("SF:a.c\nDA:1,1\n", "incomplete"),
        ("SF:a.c\nDA:x\nend_of_record\n", "damaged"),
        ('<!DOCTYPE report [<!ENTITY a "b">]><report name="&a;"/>', "entities"),
        ('<!DOCTYPE report [<!ENTITY a SYSTEM "other.txt">]><report>&a;</report>', "entities"),
    ],
)
def test_bad_reports_name_the_cause(tmp_path, text, cause):
    with pytest.raises(SourceError, match=cause):
        read_coverage([written(tmp_path, text)])


def test_a_missing_report(tmp_path):
    with pytest.raises(SourceError, match="cannot be read"):
        read_coverage([tmp_path / "none.xml"])


def test_the_dtd_is_not_read(java, tmp_path):
    (tmp_path / "report.dtd").write_text("<!not a DTD")
    assert counts(cover(java, shutil.copy(REPORTS / "jacoco-shop.xml", tmp_path)), CART) == (7, 10)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["lcov.info", "gcovr.xml", "jacoco-bank.xml"]), st.integers(0, 3000), st.binary(max_size=4))
def test_damage_gives_a_message_or_shares(cpp, tmp_path_factory, name, at, junk):
    data = (REPORTS / name).read_bytes()
    try:
        coverage = cover(cpp, written(tmp_path_factory.getbasetemp(), data[:at] + junk + data[at + 3 :]))
    except SourceError as error:
        assert ";" in str(error)
    else:
        assert all(0 <= (coverage.share(each) or 0) <= 1 for each in cpp.entities("method"))
