import pytest

from predictor.trackers.report import Report
from predictor.trackers.suggest import classify_fix, classify_report


@pytest.mark.parametrize(
    ("summary", "description", "expected", "words"),
    [
        ("Dead-lock between flush and close", "", "NAM", "dead-lock"),
        ("ConcurrentModificationException in the cart", "", "NAM", "concurrentmodificationexception"),
        ("Checkout fails", "It happens intermittently.", "NAM", "intermittently"),
        ("Orders are sent twice after a restart", "", "NAM", "after a restart"),
        ("Journal is corrupt when the disk is full", "", "NAM", "disk is full"),
        ("Importer leaks file descriptors", "Seen with two threads, which then hang.", "ARB", "leaks file"),
        ("Cache grows without bound", "", "ARB", "grows without bound"),
        ("Crash", "java.lang.OutOfMemoryError: Java heap space", "ARB", "outofmemoryerror"),
        ("Date parser drops the century", "", "BOH", "parser"),
        ("Total omits the tax", "This is not a race condition.", "BOH", "no sign"),
        ("Log leaks passwords in clear", "", "BOH", "no sign"),
        ("Stack trace printed on grace period expiry", "", "BOH", "no sign"),
        ("Empty cart cannot be saved", 'Exception in thread "main"\n at a.Deadlock.run(A.java:1)', "BOH", "no sign"),
        ("Total omits the tax", "<!-- Is it a deadlock or a memory leak? -->", "BOH", "no sign"),
        ("Broken link on the download page", "", "NOC", "broken link"),
        ("Invoice font looks too small", "", "NOC", "looks"),
        ("Feature request: export as PDF", "", "NOC", "feature request"),
        ("Deadlock in the example from the docs", "", "NAM", "deadlock"),
        ("It does not work", "", "UNK", "too few words"),
    ],
)
def test_words(summary, description, expected, words):
    verdict = classify_report(Report("1", summary, description))
    assert verdict.type == expected
    assert verdict.evidence.startswith(f"suggested {expected}: ")
    assert words in verdict.evidence


@pytest.mark.parametrize(
    ("summary", "reproducibility", "expected"),
    [
        ("Total omits the tax", "always", "BOH"),
        ("Total omits the tax", "sometimes", "NAM"),
        ("Total omits the tax", "random", "NAM"),
        ("Total omits the tax", "have not tried", "BOH"),
        ("Deadlock on exit", "always", "NAM"),
        ("Memory leak", "random", "ARB"),
    ],
)
def test_reproducibility(summary, reproducibility, expected):
    assert classify_report(Report("1", summary, reproducibility=reproducibility)).type == expected


def test_a_report_that_was_not_reproduced_is_still_a_fault():
    marks = {"not_reproduced": "Resolution is Cannot Reproduce"}
    assert classify_report(Report("1", "Total omits the tax", marks=marks)).type == "UNK"
    assert classify_report(Report("1", "Deadlock on exit", marks=marks)).type == "NAM"


def test_a_request_that_is_filed_as_a_bug_is_a_bug():
    assert classify_report(Report("1", "Implement equals for Money")).type == "NOC"
    assert classify_report(Report("1", "Implement equals for Money", marks={"bug": "Issue Type is Bug"})).type == "BOH"


def test_a_fix_is_never_set_aside_for_its_words():
    assert classify_fix("Fix the tax rate and update the docs").type == "BOH"
    assert classify_fix("Fix SHOP-12\n\nSigned-off-by: Race Team <team@example.org>").type == "UNK"


@pytest.mark.parametrize(
    "subject",
    [
        "Fix locking the database when the lid is closed",
        "Fix the tray icon after locking",
        "Fix account locking after three wrong passwords",
        "Fix synchronization of contacts with the phone",
        "Fix freeze panes in exported sheets",
        "Fix the order of race results",
        "Fix pay for overtime in the accumulated total",
        "Fix the water leak alarm",
    ],
)
def test_a_word_of_the_domain_is_no_mandelbug(subject):
    assert classify_fix(subject).type == "BOH"


@pytest.mark.parametrize("subject", ["Add missing synchronization to the pool", "Fix locking between two threads"])
def test_the_same_words_count_in_their_technical_sense(subject):
    assert classify_fix(subject).type == "NAM"
