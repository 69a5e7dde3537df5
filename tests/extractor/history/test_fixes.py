import pytest

from extractor.history.fixes import fix_evidence


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Fix the reconnect timer", "Fix"),
        ("fix(pool): return the lease", "fix"),
        ("POOL-12: NPE when the pool is closed", "NPE"),
        ("POOL-13. Lease is not returned after a timeout", "is not"),
        ("Problem: close hangs\n\nSolution: wake the reaper", "hangs"),
        ("Wake the reaper on close\n\nFixes #12", "Fixes"),
        ("Fix a typo, and fix the lease count", "fix"),
        ("Fix crash in the comment parser", "crash"),
        ("Fix the lexer when a comment ends the file", "Fix"),
        ("Fix build() returning null", "Fix"),
        ("Remove a race between close and borrow", "race"),
        ("Add a missing unlock", "missing"),
    ],
)
def test_fixes(message, words):
    assert fix_evidence(message) == words


@pytest.mark.parametrize(
    "message",
    [
        "",
        "Fix typo",
        "POOL-14: Fix Javadoc of Pool",
        "Fixed checkstyle violations",
        "Fix formatting",
        "Fix the build on Windows",
        "Fix compilation errors",
        "Fix unused variable warnings",
        "docs: explain the bug tracker",
        "feat: fail when the pool is closed",
        "Add a fixed-size pool",
        "Add a prefix to the debug output",
        "Add deadlock detection",
        "Add a test fixture\n\nTest Plan: checked that it does not crash",
        "Update the pool\n\nSee https://bugs.example.com/fix",
        'Revert "Fix the reconnect timer"',
    ],
)
def test_other_commits(message):
    assert fix_evidence(message) is None
