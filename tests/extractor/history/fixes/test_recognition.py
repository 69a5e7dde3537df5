import re
from dataclasses import replace

import pytest

from extractor.history.commits import Change
from extractor.history.fixes import recognition
from extractor.history.fixes.model import bundled_model
from extractor.history.fixes.recognition import fix_evidence, fix_faults
from extractor.running.run import Run
from tests.support.repos import java

ONE_FILE = [Change("Pool.java", "Pool.java", "new", "old")]
A_NEW_PACKAGE = [*ONE_FILE, *(Change(f"Part{number}.java", "", "new", "") for number in range(9))]


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Fix the reconnect timer", "Fix"),
        ("fix(pool): return the lease", "fix"),
        ("[fix][pool] Add a lock to the lease count", "[fix]"),
        ("fix: add a lock to the lease count", "fix"),
        ("POOL-12: NPE when the pool is closed", "NPE"),
        ("POOL-13. Lease is not returned after a timeout", "is not"),
        ("Problem: close hangs\n\nSolution: wake the reaper", "hangs"),
        ("Wake the reaper on close\n\nFixes #12", "Fixes"),
        ("Fix a typo, and fix the lease count", "fix"),
        ("Add a counter and fix the timer", "fix"),
        ("Fix crash in the comment parser", "Fix"),
        ("Fix the lexer when a comment ends the file", "Fix"),
        ("Fix build() returning null", "Fix"),
        ("Remove a race between close and borrow", "race"),
        ("Add a lock to fix the count", "to fix"),
        ("Upgrade leaks memory", "leaks"),
        ("Add a missing unlock", "missing"),
        ("Whitespace cleanup, and fix the lease count", "fix"),
    ],
)
def test_fixes(message, words):
    assert fix_evidence(message, ONE_FILE) == f'message says "{words}"'


@pytest.mark.parametrize(
    "message",
    [
        "",
        "wip",
        "Update Pool.java",
        "Rework the pool",
        "POOL-12",
        "Fix typo",
        "Fix a typo that broke the build",
        "fix: typo",
        "POOL-14: Fix Javadoc of Pool",
        "Fixed checkstyle violations",
        "Fix formatting",
        "IWYU fixes in pool.cc",
        "Formatting changes for the earlier lease fix",
        "Fix some more formatting issues",
        "Fix a misleading comment",
        "Fix license headers",
        "Fix a link in the docs",
        "Fix the build on Windows",
        "Fix the Windows build",
        "Fix compilation errors",
        "Fix unused variable warnings",
        "docs: explain the bug tracker",
        "feat: fail when the pool is closed",
        "Add a fixed-size pool",
        "Add a prefix to the debug output",
        "Add deadlock detection",
        "Add a test fixture\n\nTest Plan: checked that it does not crash",
        "Add a reaper\n\nFixes #12",
        "Update the pool\n\nSee https://bugs.example.com/fix",
    ],
)
def test_other_commits(message):
    assert fix_evidence(message, ONE_FILE) is None


@pytest.mark.parametrize(
    "message",
    [
        "Fix SQL injection in comment form",
        "Fix comment count on the front page",
        "Fix license expiry off by a day",
        "Fix query builder dropping build id",
        "Fix wrong total in invoice formatting",
        "Fix date formatting",
        "Fix low stock warning",
        "Fixed rate limiter",
        "Fix warning dialog closing at once",
        "Fix documentation search returning nothing",
        "Fix import of empty sheets",
        "Fix the spelling checker skipping words",
        "Fix unused coupons expiring early",
        "Fix the bug report dialog",
    ],
)
def test_a_word_of_the_product_does_not_hide_a_fix(message):
    assert fix_evidence(message, ONE_FILE)


@pytest.mark.parametrize(
    "message",
    [
        "Add bug report dialog",
        "Add a bug counter",
        "Add FIX 4.4 gateway support",
        "Update the FIX gateway",
        "Translate the crash reporter",
        "Redesign the bug report dialog",
        "Show defect list by owner",
        "Use a fixed seed",
        "Display failed payments",
        "Plot a linear regression",
        "Dark mode for settings (#13)\n\n* first cut\n* fix tests\n* address review",
        "Export as PDF (#14)\n\n- first cut\n- fix tests\n- fix review comments",
    ],
)
def test_a_word_of_the_product_or_of_a_squashed_commit_makes_no_fix(message):
    assert fix_evidence(message, ONE_FILE) is None


@pytest.mark.parametrize("key", ["", "POOL-41: "])
@pytest.mark.parametrize(
    "subject",
    [
        # Rewrites
        "Modernize the exporter with a new server",
        "Rewrite the scheduler when idle",
        "Migrate from the old logger",
        "Port unification for the exporter",
        "fix(queue): refactor the sharded queue",
        "Convert pool-common to slog\n\nPulls in the fix for the context",
        "Replace the old parser with a generated one",
        "Complete rewrite of the deadlock recovery",
        "Drop the workaround for a compiler bug",
        "fix: rename a local variable",
        "fix: bump the parser to 2.1",
        "Fix parameter names",
        "Prepare the bugfix release",
        # Features
        "Make the overflow threshold configurable",
        "Buffer overflow policy: support dropping the oldest",
        "Add a dark theme (fixes #12)",
        "Add a reaper (fix typo)",
        "[hotfix] Add a getter to Lease",
        "fix: add support for streams",
        "Allow to set the ciphers",
        "Log all the errors in the reaper",
        "Make the close timeout configurable",
        "Honor the proxy header optionally",
        "Add a retry when the connection fails",
        "[improve][pool] Close idle leases",
        # Tunings
        "Reduce the GC overhead of exception handling",
        "Optimize the default max queue size",
        "Increase the close timeout",
        "Tune the size of the buffer",
        "fix: reduce allocations in the parser",
        "Default pool.maxIdle to 5 minutes",
        "[fix] Change log level to debug when checking parameters",
        "fix(perf): keep the compiled pattern",
        "Performance fix: keep the compiled pattern",
        "Fix lookup performance",
        # Tests
        "Fix testIdleEviction",
        "Fix flaky `Pool` shutdown test",
        "fix(ci,tests): wait for the reaper",
        "Correction des tests unitaires",
        "Fix the ASAN job",
        "Suppress a static analysis warning about an NPE",
        "Fix tests",
        "Fixes for tests",
        "Fix failure of PoolTest",
        "Fix PoolTest hanging on close",
        "Fix test to wait for close",
        "Fix the unit tests on Windows",
        "Fix flaky tests in PoolConfigTest",
        "Fix flaky `PoolTest::testClose`",
        "Fix flaky testDuringClose",
        "Flaky test: PoolTest.testClose hangs",
        "Fix some unstable UTs",
        "Fix a race in PoolTest",
        "Fix memory leak in pool_test.cc",
        "Fix test failures after the merge",
        "Fix flakiness in the pool tests",
        "PoolTest.testClose fails intermittently",
        "Deflake the pool suite",
        "test: fix the deadlock",
        "fix(test): wait for the reaper",
        "fix: flaky test",
        "[fix][test] Wait for the reaper",
        "修复单元测试",
        # CI, the build, lint and documents
        "Fix ci: codespell",
        "Fix CI failure on macOS",
        "Fix the CI pipeline",
        "Fix GitHub Actions",
        "Fix the nightly pipeline",
        "GH CI fails with an implicit declaration",
        "Fix build: the header moved",
        "bazel: fix the tracer setting",
        "Add missing #include <cstdint>",
        "Fix cpplint errors",
        "fix: use spaces instead of tabs",
        "Tell LeakSanitizer to ignore known memory leaks",
        "Fix warnings found by FindBugs",
        "Fix SpotBugs warning",
        "Clarify why entries aren't deleted",
    ],
)
def test_a_rewrite_a_feature_a_tuning_or_a_repair_of_tests_is_no_fix(key, subject):
    assert fix_evidence(key + subject, ONE_FILE) is None


@pytest.mark.parametrize(
    "subject",
    [
        "Rewrite the shutdown to avoid a deadlock",
        "Refactor the pool and fix the lease count",
        "Increase the buffer to prevent a possible overflow",
        "Rework the fix for the lease count",
        "fix: refactor the close path, which leaks sockets",
        "fix: allow an empty header",
        "Fix the lease count and add a test",
        "Fix the lease count, add tests",
        "fix: close the lease and update tests",
        "Fix the lease count and fix its test",
        "Fix a race found by PoolTest",
        "Fix a race in Pool that makes PoolTest flaky",
        "Fix a race in Pool causing test failures",
        "Fix flaky reconnects",
        "Fix NPE in testOnBorrow",
        "Fix the hit test",
        "Fix crash in hit test",
        "Fix the test connection button",
        "Fix the latest offset",
        "Fix the optimizer dropping joins",
        "Fix crash in Travis importer",
        "Optimization pass crashes on empty input",
        "Rewrite rule crashes on an empty path",
        "Upgrade fails on an empty store",
        "Unified diff parser crashes on empty hunks",
        "Optimize command throws NPE",
        "Support bundle leaks passwords",
        "AB-1: Rewrite rules are not applied",
        "AB-1: Allow list is not honored",
        "AB-1: Migrate command loses data",
        "Fix Bazel importer crash",
        "Fix crash recovery",
        "Add a guard to the lease count (fixes #12)",
        "Simplify the loop (fixes a wrong count)",
        "Add a flag & fix the timer",
        "Allow empty names again (regression in 2.1)",
        "Improve the parser so that it no longer hangs",
        "Remove obsolete cast that caused ArrayStoreException",
        "fix: upgrade fails on an empty store",
        "fix(core,tests): return the lease",
        "[hotfix] Add a missing unlock",
        "Fix shader compilation",
        "Fix a typo that disabled the check",
        "Fix testOnBorrow ignoring the timeout",
        "AB-1: New leases leak sockets",
        "AB-1: Cleanup task is never started",
    ],
)
def test_a_fix_is_not_hidden_by_a_word_for_other_work(subject):
    assert fix_evidence(subject, ONE_FILE)


def test_a_small_change_for_a_report_needs_a_word_with_meaning():
    assert fix_evidence("POOL-9: Histograms for JMX", ONE_FILE) is None


@pytest.mark.parametrize(
    "subject",
    [
        'Revert "Fix the timer"',
        "revert: fix: restart the timer",
        "revert(timer): fix the pause",
        "Revert 'fix crash'",
        "POOL-3: Reverted the fix for the timer",
        "⏪️ Fix the timer",
    ],
)
def test_a_revert_is_no_fix(subject):
    assert fix_evidence(subject, ONE_FILE) is None


@pytest.mark.parametrize(
    ("subject", "is_fix"),
    [
        ("🐛 Keep the cart", True),
        ("🚑️ Let customers sign in again", True),
        (":bug: Add the tax to the total", True),
        ("SHOP-4 :ambulance: Restore the menu", True),
        ("🩹 (cart): keep the currency", True),
        ("✨ Show a report of failed payments", False),
        (":sparkles: Count crashes", False),
        ("♻️ Split the menu in two", False),
        ("🚨 Fix what the analyser found", False),
        ("🐛 Fix a typo", False),
    ],
)
def test_gitmoji_gives_the_kind(subject, is_fix):
    assert bool(fix_evidence(subject, ONE_FILE)) == is_fix


@pytest.mark.parametrize(
    ("fix", "other"),
    [
        ("修复订单金额计算错误", "添加商品搜索接口"),
        ("修正分页越界问题", "升级依赖版本"),
        ("解决登录时的NPE", "修复错别字"),
        ("订单bug修改", "新增bug反馈页面"),
        ("修复文档上传失败", "修正注释"),
        ("修復登入問題", "新增缺陷统计"),
        ("ログインの不具合を修正", "誤字を修正"),
        ("로그인 오류 수정", "오타 수정"),
        ("Исправлена ошибка в расчёте суммы", "Исправлена опечатка"),
        ("Corrige el cálculo del total", "Añade la búsqueda"),
        ("Correção do cálculo do frete", "Adiciona a busca"),
        ("Correction du calcul de la TVA", "Ajout de la recherche"),
        ("Fehler beim Speichern behoben", "Tippfehler korrigiert"),
        ("Corretto il calcolo del totale", "Aggiunta la ricerca"),
    ],
)
def test_other_languages(fix, other):
    assert fix_evidence(fix, ONE_FILE)
    assert fix_evidence(other, ONE_FILE) is None


def test_the_model_weighs_wording_and_shape_and_says_why():
    message = "POOL-7: Close the lease"
    assert re.fullmatch(r"worded like a fix \(.*close.*\), and a small change.*", fix_evidence(message, ONE_FILE))
    assert fix_evidence(message, A_NEW_PACKAGE) is None


def test_the_model_holds_single_words_only():
    names = [name for name in bundled_model().weights if not name.startswith(("sign:", "shape:"))]
    assert names
    assert all(re.fullmatch(r"(first|subject|body):[a-z']+", name) for name in names)


def merged(repo, subjects, merge):
    repo.commit("Import", {"A.java": java("A", [0])})
    repo.git("checkout", "-qb", "topic")
    commits = [repo.commit(each, {"A.java": java("A", [number])}) for number, each in enumerate(subjects, 1)]
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "topic", "-m", merge)
    return commits, fix_faults(repo.history())


@pytest.mark.parametrize(
    "merge",
    [
        "Merge pull request #7 from dev/topic\n\nFix the pool",
        "Merge branch 'topic' into 'main'\n\nFix the pool\n\nSee merge request shop/pool!7",
        "Merged in topic (pull request #7)\n\nFix the pool",
        "Merged PR 7: Fix the pool",
        "Merge pull request 'Fix the pool' (#7) from topic into main",
        "Fix the pool (#7)",
        "Merge branch 'hotfix/pool'",
    ],
)
def test_a_pull_request_titled_as_a_fix_is_one_fault(repo, merge):
    commits, [fault] = merged(repo, ["Start at one", "style: wrap lines", "Start at three"], merge)
    assert [commit.id for commit in fault.commits] == [commits[0], commits[2]]
    assert fault.evidence.startswith("title of its merge says")


def test_a_long_log_is_judged_in_workers(repo, monkeypatch):
    monkeypatch.setattr(recognition, "batches_of", lambda commits: [[each] for each in commits])
    monkeypatch.setattr(recognition, "_BATCHES_PER_WORKER", 1)
    subjects = ["Add a pool", "Fix the lease count", "Add a timer", "Fix the timer"]
    for number, subject in enumerate(subjects):
        repo.commit(subject, {"A.java": java("A", [number])})
    assert [fault.summary for fault in fix_faults(replace(repo.history(), run=Run(jobs=2)))] == subjects[1::2]


def test_a_fix_that_its_own_message_names_is_not_counted_again(repo):
    commits, [fault] = merged(repo, ["Prepare", "Fix the pool"], "Merge pull request #7 from dev/a\n\nFix the pool")
    assert [commit.id for commit in fault.commits] == commits[1:]


@pytest.mark.parametrize(
    "merge",
    [
        "Merge pull request #7 from dev/fix-it\n\nAdd a reaper",
        "Merge branch 'main' of example.org:bug/pool",
        "Merge branch 'topic' into bugfix/pool\n\nConflicts:\n\tBug.java",
    ],
)
def test_other_merges_name_no_fix(repo, merge):
    assert merged(repo, ["Start at one"], merge)[1] == []
