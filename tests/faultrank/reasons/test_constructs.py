import pytest

import faultrank
from extractor.discovery.tree import Settings
from extractor.running.run import Run
from extractor.snapshot import open_snapshot
from faultrank.output.wording import describe_constructs
from faultrank.reasons.constructs import constructs_of, main_constructs

JAVA = {
    "Link.java": """import java.net.*;
class Link {
    void send(Socket socket) throws Exception {
        synchronized (this) { while (socket == null) wait(); }
        synchronized (socket) { socket.close(); }
    }
}
""",
    "Name.java": """import java.net.*;
class Name {
    String host(URI uri) {
        String host = uri.getHost();
        return host;
    }
}
""",
}
CPP = {
    "link.cpp": """#include <mutex>
#include <sys/socket.h>
std::mutex guard;
long transmit(int to, int count) {
    if (count < 0) return 0;
    std::lock_guard<std::mutex> held(guard);
    return send(to, "x", 1, 0);
}
""",
    "name.cpp": """int twice(int value) {
    int result = value;
    result += value;
    result += value;
    result -= value;
    return result;
}
""",
}


@pytest.mark.parametrize("level", ["class", "file", "module"])
@pytest.mark.parametrize(
    ("files", "constructs"),
    [(JAVA, "2 synchronized blocks, 1 wait or notify, socket I/O;"), (CPP, "1 scoped lock, socket I/O;")],
    ids=["java", "c++"],
)
def test_a_tree_with_no_history_or_labels(tmp_path, files, constructs, level):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    reasons = faultrank.rank(tmp_path, target="mandelbug", level=level, jobs=1)["reasons"]
    (first,) = [line for line in reasons if "socket" in line]  # a URI is no socket
    assert first.startswith(constructs)
    assert "; check by race and deadlock analysis" in first


def test_of_two_files_of_one_size_the_one_that_locks_comes_first(tmp_path):
    for name, body in (("Alone", "count++;"), ("Shared", "synchronized (this) { count++; }")):
        (tmp_path / f"{name}.java").write_text(f"class {name} {{ int count; void add() {{ {body} }} }}")
    assert faultrank.rank(tmp_path, target="mandelbug", jobs=1)["file"][0] == "Shared.java"


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ({}, ("", "")),
        ({"CountLockCalls": float("nan")}, ("", "")),
        ({"CountCatchBlocks": 1}, ("1 catch block", "")),
        ({"CountCatchBlocks": 16, "CountLockCalls": 1}, ("16 catch blocks, 1 lock call", "a review of error paths")),
        (
            {"CountSynchronizedBlocks": 14, "CountWaitNotify": 6, "SocketCalls": 3, "CountCatchBlocks": 2},
            (
                "14 synchronized blocks, 6 waits and notifies, socket I/O",
                "race and deadlock analysis, then stress tests",
            ),
        ),
        ({"SocketCalls": 30, "CountLockCalls": 2}, ("2 lock calls, socket I/O", "network fault injection")),
    ],
)
def test_the_weightiest_constructs_choose_the_checking(counts, words):
    assert describe_constructs(main_constructs(counts, "java")) == words


def test_each_method_gets_the_advice_that_fits_it(tmp_path):
    (tmp_path / "A.java").write_text("""import java.sql.*; import java.util.concurrent.*;
class A {
    volatile int seen;
    void flag() { seen = 1; }
    void later(Executor pool) { pool.execute(null); }
    void caller() { later(null); }
    void store(Statement statement) throws Exception { statement.execute(""); }
    @javax.ejb.Schedule void sweep() { }
    void spawn() { new Thread().start(); }
    void say() { System.out.println(); }
}
""")
    with open_snapshot(tmp_path, None, Settings(), Run(jobs=1)) as snapshot:
        methods = snapshot.entities("method")
        found = zip(methods, constructs_of(methods, snapshot, "method"), strict=True)
        words = {method.name: describe_constructs(constructs) for method, constructs in found}
    assert words == {
        "flag": ("1 use of a volatile field", "race and deadlock analysis"),
        "later": ("1 asynchronous call", "stress tests"),
        "caller": ("1 call to a wrapper of threads", "stress tests"),
        "store": ("1 remote call", "tests with a slow or failing database or service"),
        "sweep": ("1 listener or background task", "tests of repeated, late and overlapping runs"),
        "spawn": ("1 thread start", "stress tests"),
        "say": ("", ""),
    }
