"""The lines that reasons point to: a method's deepest construct, and where it holds a lock."""

import pytest

from tests.support import java_system


def facts_of(lines, modifiers=""):
    """The method's head is on line 1, and so its body's lines count from 2."""
    fields = "Lock a, b; Semaphore s; Door door; class Door { void lock() { } }"
    head = f"import java.util.concurrent.*; import java.util.concurrent.locks.*; class A {{ {fields}"
    system = java_system({"A.java": "\n".join([f"{head} {modifiers} void f() {{", *lines, "} }"])})
    return next(each.facts for each in system.files[0].functions if each.facts.name == "f")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["g();", "x = p ? 1 : 2;"], 0),
        (["g();", "if (p) g();", "while (p) g();"], 3),
        (["if (p) g();", "else if (q) g();", "for (;;)", "try { } finally { }", "do if (p) g(); while (q);"], 5),
        (["if (p) g();", "run(() -> { synchronized (a) { out: { if (p) g(); } } });"], 2),
        (["switch (n) { case 1:", "run(() -> {", "if (p) g(); }); }"], 4),
        (["if (p) g();", "new Object() { void h() { if (p) if (q) g(); } };"], 2),
    ],
)
def test_the_deepest_line_is_where_the_first_of_the_deepest_constructs_opens(lines, expected):
    assert facts_of(lines).deepest_line == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["g();", "synchronized (a) {", "g();", "}", "g();"], [(3, 5)]),
        (["a.lock();", "try { g(); }", "finally { a.unlock(); }", "g();"], [(2, 4)]),
        (["a.lock();", "a.unlock();", "g();", "if (b.tryLock())", "b.unlock();"], [(2, 3), (5, 6)]),
        (["a.lock();", "b.lockInterruptibly();", "b.unlock();", "a.unlock();"], [(2, 5), (3, 4)]),
        (["a.lock();", "if (p) { a.unlock(); return; }", "g();", "a.unlock();", "g();"], [(2, 5)]),
        (["if (!a.tryLock())", "a.lock();", "a.unlock();", "g();"], [(2, 4), (3, 4)]),
        (["g();", "a.lock();", "g();"], [(3, 5)]),
        (["a.unlock();", "door.lock();", "s.acquire();", "s.release();"], []),
        (["new Object() { void h() { synchronized (a) { a.lock(); } } };"], []),
    ],
)
def test_locked_stretches(lines, expected):
    assert facts_of(lines).locked == expected


def test_a_synchronized_method_is_locked_throughout():
    assert facts_of(["g();"], "synchronized").locked == [(1, 3)]
