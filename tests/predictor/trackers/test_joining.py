import os
import subprocess
from pathlib import Path

import pytest

import faultrank
from predictor.trackers.citations import CitationFinder
from predictor.trackers.components import modules_named
from predictor.trackers.report import Report
from tests.support import FIXTURES

EXPORTS = FIXTURES / "exports"
POOL, BILL = "pool/Pool.java", "billing/Bill.java"


def cited(message, *reports):
    known = [Report(each, "") if isinstance(each, str) else each for each in reports]
    return [report.id for report in CitationFinder(known).fixed_by(message)]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("SHOP-12: stop the hang", ["SHOP-12"]),
        ("[shop-1] stop the hang", ["SHOP-1"]),
        ("SHOP 12. Stop the hang", ["SHOP-12"]),
        ("SHOP-1, SHOP-12: stop the hang", ["SHOP-1", "SHOP-12"]),
        ("Stop the hang\n\nhttps://example.org/browse/SHOP-12", ["SHOP-12"]),
        ("Stop the hang, see SHOP-12", ["SHOP-12"]),
        ("SHOP-1: stop the hang\n\nAlso fixes SHOP-12.", ["SHOP-1", "SHOP-12"]),
        ("SHOP-1: stop the hang caused by SHOP-12", ["SHOP-1"]),
        ("SHOP-99: add a pool\n\nThis makes SHOP-12 easier.", []),
        ("SHOP-123 WORKSHOP-12 shop-1.2 shop-1_2 #12", []),
        ('Revert "SHOP-12: stop the hang"', []),
    ],
)
def test_keys(message, expected):
    assert cited(message, "SHOP-1", "SHOP-12") == expected


@pytest.mark.parametrize(
    "message",
    [
        "Fixes #21",
        "Bug 21 - hang",
        "0000021: hang",
        "Hang\n\nPR: 21",
        "Hang (#57)\n\nFor #21",
        "x/view.php?id=21",
        "GH-21",
    ],
)
def test_numbers(message):
    assert cited(message, "0000021", "0000002") == ["0000021"]


@pytest.mark.parametrize(
    "message",
    ["Fixes #210", "Use 21 threads", "Fix 21 warnings", "other/lib#21", "Merge pull request #21", "#21 0x7f in f"],
)
def test_numbers_that_are_not_reports(message):
    assert cited(message, "21") == []


def test_a_pull_request_leads_to_the_report_that_it_closed():
    assert cited("Stop the hang (#57)", Report("21", "", pull_requests=("57",))) == ["21"]


def test_duplicates_of_each_other_end():
    assert cited("A-1", Report("A-1", "", duplicate_of="A-2"), Report("A-2", "", duplicate_of="A-1")) == ["A-2"]


@pytest.mark.parametrize(
    ("component", "expected"),
    [
        ("Pool", ["pool"]),
        ("Java Client", ["src/java-client"]),
        ("Broker", ["shop-broker"]),
        ("util", ["a/util", "b/util"]),
        ("ool", []),
        ("-", []),
    ],
)
def test_components(component, expected):
    modules = ["pool", "test/pool", "src/java-client", "shop-broker", "a/util", "b/util", "."]
    assert modules_named(component, modules) == expected


class Shop:
    """A repository with two classes, whose commits each add a statement."""

    def __init__(self, folder):
        self.folder, self.statements = folder, {POOL: [], BILL: []}
        self.git("init", "-q", "-b", "main")
        self.commit("Start", {POOL: "int a;", BILL: "int a;"})

    def git(self, *arguments):
        when = "2026-01-10T12:00:00Z"
        environment = os.environ | {
            "GIT_AUTHOR_DATE": when,
            "GIT_COMMITTER_DATE": when,
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=self.folder, env=environment, check=True)

    def commit(self, message, added):
        for file, statement in added.items():
            self.statements[file].append(statement)
            (self.folder / file).parent.mkdir(exist_ok=True)
            body = "\n".join(self.statements[file])
            (self.folder / file).write_text(f"class {Path(file).stem} {{ void f() {{\n{body}\n}} }}\n")
        self.git("add", ".")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def faults(self, **options):
        table = faultrank.faults(self.folder, **options)
        return sorted(zip(table["id"], table["file"], table["type"], strict=True))


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return Shop(tmp_path / "shop")


def test_a_report_counts_once_in_each_file_with_its_duplicates(shop):
    shop.commit("SHOP-12 Take the locks in order", {POOL: "a++;"})
    shop.commit("SHOP-12 And in the other place", {POOL: "a++;"})
    shop.commit("SHOP-15 The same on shutdown", {POOL: "a++;", BILL: "a++;"})
    shop.commit("SHOP-13 Round last", {BILL: "a++;"})
    shop.commit("SHOP-14 Fix up PDF export", {BILL: "a++;"})
    shop.commit("Fix something that nobody reported", {BILL: "a++;"})
    assert shop.faults(issues=EXPORTS / "jira.csv") == [
        ("SHOP-12", BILL, "NAM"),
        ("SHOP-12", POOL, "NAM"),
        ("SHOP-13", BILL, "BOH"),
        ("SHOP-14", BILL, "NOC"),
    ]


def test_a_merge_names_the_report_for_its_branch(shop):
    shop.git("switch", "-q", "-c", "SHOP-12-hang")
    shop.commit("Take the locks in order", {POOL: "a++;"})
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "--no-edit", "SHOP-12-hang")
    shop.commit("SHOP-13 Change a setting", {})
    table = faultrank.faults(shop.folder, issues=EXPORTS / "jira.csv")
    assert table[["id", "file"]].to_numpy().tolist() == [["SHOP-12", POOL]]
    notes = "\n".join(table.attrs["notes"])
    assert "Joined 2 of the 2 fixed bugs" in notes
    assert "from 2026-01-03 to 2026-01-05" in notes


def test_a_corrected_classify_file_serves_as_the_export(shop, tmp_path):
    shop.commit("SHOP-13 Round last", {BILL: "a++;"})
    shop.commit("SHOP-15 Take the locks in order", {POOL: "a++;"})
    table = faultrank.classify(EXPORTS / "jira.csv")
    table.loc[table["id"] == "SHOP-13", "type"] = "ARB"
    table.to_csv(tmp_path / "types.csv", index=False)
    expected = [("SHOP-12", POOL, "NAM"), ("SHOP-13", BILL, "ARB")]
    assert shop.faults(issues=tmp_path / "types.csv") == expected
    assert shop.faults(issues=[EXPORTS / "jira.csv", tmp_path / "types.csv"]) == expected


@pytest.mark.parametrize("has_history", [True, False])
def test_components_place_reports_that_commits_do_not_name(shop, has_history):
    if not has_history:
        (shop.folder / ".git").rename(shop.folder.parent / "elsewhere")
    assert shop.faults(issues=EXPORTS / "mantis.csv") == [("0000021", "pool", "ARB"), ("0000022", "billing", "BOH")]
    assert shop.faults(issues=EXPORTS / "mantis.csv", since="2026-01-06") == [("0000021", "pool", "ARB")]


@pytest.mark.parametrize(
    ("message", "statement", "expected", "evidence"),
    [
        ("Fix the borrow count", "synchronized (this) { a++; }", "NAM", "diff changes locks (synchronized)"),
        ("Fix the borrow count", "notifyAll();", "NAM", "diff changes waits (notifyAll)"),
        ("Fix the borrow count", "if (retries++ < 3) f();", "NAM", "diff changes retries"),
        ("Fix the borrow count", "socket.close();", "ARB", "diff changes closing and freeing (close)"),
        ("Fix the borrow count", 'log("synchronized"); // then wait()', "BOH", "no sign"),
        ("Fix the borrow count", "a++;\n" * 40 + "socket.close();", "BOH", "weak signs only"),
        ("Fix a memory leak", "a++;", "ARB", "memory leak"),
        ("Fix bug", "a++;", "UNK", "too few words"),
    ],
)
def test_with_no_export_the_message_and_diff_give_the_type(shop, message, statement, expected, evidence):
    shop.commit(message, {POOL: statement})
    table = faultrank.faults(shop.folder)
    assert list(table["type"]) == [expected]
    assert evidence in table["evidence"][0]
