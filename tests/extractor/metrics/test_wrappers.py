"""Code that reaches threads or I/O through the project's own thin functions."""

import pytest

import faultrank
from tests.support import java_rows, write_tree

POOL = "java.util.concurrent.Executor e;"


@pytest.mark.parametrize(
    ("library", "expected"),
    [
        (f"class W {{ {POOL} void go() {{ e.execute(null); }} }}", 2),
        ("class W { void go() { new Thread().start(); } }", 2),
        ("class W { java.net.Socket s; void go() { s.close(); } }", 2),
        (f"class W {{ {POOL} void go() {{ a(); }} void a() {{ e.execute(null); }} }}", 2),
        (f"class W {{ {POOL} void go() {{ a(); }} void a() {{ b(); }} void b() {{ e.execute(null); }} }}", 0),
        (f"class W {{ {POOL} void go() {{ {'e.execute(null);' * 6} }} }}", 0),
        (f"class W {{ @javax.ejb.Asynchronous void go() {{ {'work();' * 6} }} }}", 2),
        (f"interface W {{ void go(); }} class V implements W {{ {POOL} public void go() {{ e.execute(null); }} }}", 2),
        ("class W { void go() { System.out.println(); go(); } }", 0),
        ("@org.apache.ibatis.annotations.Mapper interface M { void f(); } class W { M m; void go() { m.f(); } }", 0),
    ],
)
def test_what_is_a_wrapper(library, expected):
    rows = java_rows(f"{library} class A {{ void f(W w) {{ w.go(); w.go(); }} }}")
    assert (rows["A"]["CountWrappedCalls"], rows["W"]["CountWrappedCalls"]) == (expected, 0)


def test_a_method_gets_credit_for_a_wrapper_in_its_own_class():
    rows = java_rows(f"class W {{ {POOL} void go() {{ a(); }} void a() {{ e.execute(null); }} }}", "method")
    assert (rows["go"]["CountWrappedCalls"], rows["a"]["CountWrappedCalls"]) == (1, 0)


def test_cpp(tmp_path):
    files = {
        "tools.h": "void rest(int n);\nvoid say();\n",
        "tools.cpp": '#include <unistd.h>\n#include <cstdio>\nvoid rest(int n) { usleep(n); } void say() { puts(""); }',
        "guard.h": "#include <mutex>\nstruct Guard { Guard() { m.lock(); } ~Guard() { m.unlock(); } std::mutex m; };",
        "job.cpp": '#include "tools.h"\n#include "guard.h"\nvoid job() { Guard held{}; rest(1); say(); }\n',
    }
    rows = faultrank.metrics(write_tree(tmp_path, files), level="file", jobs=1).set_index("file")
    assert rows["CountWrappedCalls"].to_dict() == {"guard.h": 0, "job.cpp": 1, "tools.cpp": 0, "tools.h": 0}
