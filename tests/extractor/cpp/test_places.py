"""Where a function is nested deepest, and where it holds a lock. The comments in each body mark the right lines."""

import pytest

from tests.support.cpp import Measured

PREAMBLE = """#include <pthread.h>
#include <QMutex>
struct Mutex { void Lock() { pthread_mutex_lock(0); } void Unlock() { pthread_mutex_unlock(0); } };
struct Hold { Hold(Mutex* m) : m(m) { m->Lock(); } ~Hold() { m->Unlock(); } Mutex* m; };
Mutex own; QMutex qt; bool a; void work();
void guarded() { Hold hold(&own); }
"""
BODIES = {
    "flat": "work();\na ? work() : work();",
    "first_of_the_deepest": "if (a) {}\nwhile (a)\nif (a && // deepest\na) {}\nfor (;;) do {} while (a);",
    "chain": "if (a) {} // deepest\nelse if (a) {}\nelse {}",
    "handler": "try {}\ncatch (...) {\nswitch (1) {} // deepest\n}",
    "in_lambda": "if (a) {}\nif (a) [] {\nfor (;;) {} // deepest\n}();",
    "guard": "work();\n{\nHold hold(&own); // held\nwork(); // held\n} // held\nwork();",
    "nested": "{\nQMutexLocker one(&qt); // held\n{ Hold two(&own); } // held\n} // held\nwork();",
    "condition": "if (Hold hold(&own); a) // deepest held\nwork(); // held\nwork();",
    "explicit_calls": "work();\nqt.lock(); // held\nwork(); // held\nqt.unlock(); // held\nwork();",
    "early_return": "own.Lock(); // held\nif (a) { // deepest held\nown.Unlock(); // held\nreturn;\n}\n"
    "work(); // held\nown.Unlock(); // held\nwork();",
    "pause": "{\nHold hold(&own); // held\nown.Unlock(); // held\nwork();\nown.Lock(); // held\n} // held",
    "deferred": "{\nboost::unique_lock<QMutex> hold(qt, boost::defer_lock);\nwork();\nhold.lock(); // held\n} // held",
    "calls_one_that_locks": "guarded();\nwork();\nown.Unlock();",
    "never_unlocked": "sem_wait(0);\nwork();",
}
TEXT = PREAMBLE + "".join(f"void {name}() {{\n{body}\n}}\n" for name, body in BODIES.items())


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return Measured(tmp_path_factory.mktemp("places"), TEXT)


def marked(function, word):
    lines = enumerate(TEXT.splitlines()[function.line : function.last_line], function.line + 1)
    return [number for number, line in lines if word in line.partition("//")[2]]


@pytest.mark.parametrize("name", BODIES)
def test_places(found, name):
    function = found.function(name)
    assert [function.deepest_line] == (marked(function, "deepest") or [0])
    assert [line for first, last in function.locked for line in range(first, last + 1)] == marked(function, "held")
