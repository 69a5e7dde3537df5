import math
import re

import pytest

import faultrank
from faultrank.planning.budget import Budget, fit_in_budget
from tests.support import write_tree
from tests.support.commands import odd_tree, run


@pytest.mark.parametrize(
    ("written", "lines"),
    [
        ("2d", 4000),
        ("0.5 days", 1000),
        ("6000", 6000),
        (6000, 6000),
        ("6,000", 6000),
        ("20%", 2000),
        ("100%", math.inf),
    ],
)
def test_a_budget_is_days_lines_or_a_share(written, lines):
    assert Budget.read(written).lines(10_000) == lines


@pytest.mark.parametrize("written", ["", "0", "0d", "-5", "0%", "101%", "two days", "1.5", "nan", "inf", "2w", "1,5d"])
def test_a_bad_budget_gets_the_three_forms_before_the_tree_is_read(written):
    with pytest.raises(faultrank.InputError, match=r"\(2d\).*\(6000\).*\(20%\)"):
        faultrank.plan("nowhere", budget=written)


def test_a_row_that_does_not_fit_is_passed_over():
    assert fit_in_budget([50, 80, 30, 25, 20], 100) == [0, 2, 4]


def test_the_plan_fills_its_budget_and_says_what_it_covers(shop):
    whole, part = (faultrank.plan(shop.path, budget=budget, jobs=1) for budget in ("100%", 30))
    assert len(whole) == 12 and whole.attrs["share_of_faults"] == pytest.approx(1)
    left = whole[~whole["method"].isin(part["method"])]
    assert 0 <= 30 - part["SLOC"].sum() < left["SLOC"].min()
    assert part["rank"].tolist() == list(range(1, len(part) + 1))
    assert part.attrs["share_of_faults"] == pytest.approx(part["score"].sum() / whole["score"].sum())


def test_each_method_has_its_lines_tests_and_checks(shop):
    rows = faultrank.plan(shop.path, budget="100%", jobs=1).set_index("method")
    assert rows.loc["drain", ["line", "end_line", "tests"]].tolist() == [8, 20, 1]
    assert rows.loc["ofUi0", "tests"] == 0 and rows["coverage"].isna().all()
    assert rows.loc["drain", "check"].startswith(f'read the fix {shop.fixes[-1][:9]} "Fix')
    assert rows.loc["pause", "check"].startswith("line 25: a call can block while a lock is held")
    assert rows.loc["close", "check"].startswith("line 32: an exception is caught and ignored")
    assert rows.index[0] != "getSize"


def test_a_plan_for_mandelbugs_has_the_checking_that_suits(shop):
    rows = faultrank.plan(shop.path, budget="100%", target="mandelbug", jobs=1).set_index("method")
    assert "stress tests" in rows.loc["pause", "check"] and "synchronized block" in rows.loc["pause", "reasons"]
    assert rows.loc["ofUi3", "check"] == "" and not rows["reasons"].str.contains("no locks").any()


def test_coverage_marks_what_no_test_runs_and_changes_no_score(shop, tmp_path):
    report = tmp_path / "lcov.info"
    report.write_text("SF:/ci/net/Pool.java\nDA:9,1\nDA:10,1\nDA:14,0\nDA:19,1\nDA:24,0\nDA:25,0\nend_of_record\n")
    plain, covered = (faultrank.plan(shop.path, coverage=each, jobs=1).set_index("method") for each in (None, report))
    assert covered["score"].tolist() == plain["score"].tolist()
    assert covered.loc[["drain", "pause"], "coverage"].tolist() == [0.75, 0]
    line = next(
        line for line in run("plan", shop.path, "--coverage", report).stdout.splitlines() if "Pool.pause" in line
    )
    assert "UNTESTED" in line


def test_a_tree_with_no_history_gets_a_plan_with_a_row_for_a_file_that_did_not_parse(unversioned):
    write_tree(unversioned, {"Binary.java": bytes(range(256)) * 8})
    rows = faultrank.plan(unversioned, jobs=1)
    failed = rows[rows["file"] == "Binary.java"]
    assert len(rows) == 6 and failed["parse"].tolist() == ["failed"]
    assert failed["reasons"].iloc[0].startswith("could not be parsed")
    assert re.search(r"Binary.java:1: .*\n.* \(not parsed\)", run("plan", unversioned).stdout)


def test_the_checklist_keeps_names_as_text(tmp_path):
    from markdown_it import MarkdownIt

    run("plan", odd_tree(tmp_path / "odd"), "-o", tmp_path / "plan.md")
    text = (tmp_path / "plan.md").read_text(encoding="utf-8")
    page = MarkdownIt().render(text)
    assert text.count("- [ ] ") == 28 and "<img" not in page and "<a " not in page and str(tmp_path) not in text


@pytest.mark.parametrize("job", ["plan", "rank", "metrics", "faults"])
def test_a_tree_with_nothing_measured_is_refused(tmp_path, job):
    write_tree(tmp_path, {"Binary.java": bytes(range(256)) * 8, "Empty.java": ""})
    with pytest.raises(faultrank.InputError, match="nothing could be measured"):
        getattr(faultrank, job)(tmp_path, jobs=1)


def test_no_later_commit_changes_a_plan_at_a_revision(troubled_copy):
    repo = troubled_copy
    rev = repo.git("rev-parse", "HEAD")
    before = faultrank.plan(repo.path, rev=rev, budget="100%", jobs=1)
    repo.git("mv", "core/Core0.java", "ui/Moved.java")
    repo.commit("Fix a crash", {"ui/Ui1.java": "class Ui1 { int ui10() { return 7; } }\n"}, day=2000)
    repo.commit("Test it", {"test/Core1Test.java": "class Core1Test { Core1 tested; }\n"})
    after = faultrank.plan(repo.path, rev=rev, budget="100%", jobs=1, cache=False)
    assert after.equals(before) and "fitted to this repository" in " ".join(after.attrs["notes"])


@pytest.mark.parametrize(("job", "options"), [("plan", {}), ("rank", {"level": "method"})])
def test_a_tree_with_only_fields_has_no_methods_to_rank(tmp_path, job, options):
    write_tree(tmp_path, {"A.java": "class A { int x = 1; }"})
    with pytest.raises(faultrank.InputError, match="has a body to read"):
        getattr(faultrank, job)(tmp_path, jobs=1, **options)


def test_console_output_is_no_io_to_check_and_a_started_thread_is_a_thread(tmp_path):
    source = """class A {
        synchronized void say() { System.out.println("a"); }
        void go(Thread worker) { worker.start(); }
    }"""
    checks = faultrank.plan(write_tree(tmp_path, {"A.java": source}), jobs=1).set_index("method")["check"]
    assert "can block" not in checks["say"] and "I/O" not in checks["say"]
    assert checks["go"].startswith("line 3: other threads are used")


def test_a_plain_method_has_no_check(unversioned):
    checks = faultrank.plan(unversioned, jobs=1).set_index("method")["check"]
    assert checks["ofView"] == checks["getSize"] == ""


def test_a_function_for_another_platform_is_partly_measured_in_plain_words(tmp_path):
    source = "int f(int a) { return a; }\n#ifdef _WIN32\nint g(int a) { return f(a) + 1; }\n#endif\n"
    plan = faultrank.plan(write_tree(tmp_path, {"a.cpp": source}), model="method-mandelbug-code", jobs=1)
    reasons = plan.set_index("method")["reasons"]
    assert "only partly measured" in reasons["g"] and "partly" not in reasons["f"]
