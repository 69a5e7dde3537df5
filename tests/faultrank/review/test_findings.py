"""The hazards that a change brings in and removes, and the findings on locks and on behaviour."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import faultrank
from faultrank.api.diff import review_changes
from faultrank.cli import app
from faultrank.hazard_search import matching
from faultrank.review import reviewing
from faultrank.rules.changes.no_test_changed import NoTestChanged
from tests.support import write_tree
from tests.support.repos import Repo

SAFE = """import java.util.*;
class Pool {
    private final Map<String, Integer> counts = new HashMap<>();
    synchronized void put(String name) { counts.put(name, 1); }
    synchronized Integer get(String name) { return counts.get(name); }
    synchronized void clear() { counts.clear(); }
    synchronized void drop(String name) {
        counts.remove(name);
    }
}
"""
RACY = SAFE.replace("synchronized void drop", "void drop")
UNLOCKED = SAFE.replace("synchronized ", "")
CPP = """#include <mutex>
class Till {
 public:
  void add() { std::lock_guard<std::mutex> held(first); total += 1; }
  void take() {
    std::lock_guard<std::mutex> held(first);
    total -= 1;
  }
 private:
  std::mutex first, second;
  int total;
};
"""
OPTIONS = {"model": "method", "jobs": 1}


@pytest.fixture
def change(tmp_path):
    """Commits `before`, writes `after` in its place, and returns the folder."""

    def make(before, after):
        before, after = (each if isinstance(each, dict) else {"Pool.java": each} for each in (before, after))
        repo = Repo(tmp_path / "repo")
        repo.commit("Start", before)
        for path in before.keys() - after.keys():
            (repo.path / path).unlink()
        return write_tree(repo.path, after)

    return make


def hazards(path):
    attrs = faultrank.diff(path, "HEAD", **OPTIONS).attrs
    return [[(each["rule"], each["method"]) for each in attrs[side]] for side in ("new_hazards", "removed_hazards")]


def command(path, *options, code=0):
    arguments = ["diff", path, "--since", "HEAD", "--model", "method", "--jobs", "1", *options]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_a_new_hazard_in_an_untouched_method_leads_every_output(change, tmp_path):
    path = change(UNLOCKED, RACY)
    rows = faultrank.diff(path, "HEAD", **OPTIONS)
    assert "drop" not in rows["method"].tolist()
    assert rows["new_hazards"].tolist() == [1, 0, 0]
    assert rows["findings"][0].startswith("Pool.drop at Pool.java:8: new hazard unguarded-field: `counts`")
    assert [(each["file"], each["line"]) for each in rows.attrs["new_hazards"]] == [("Pool.java", 8)]
    shown = command(path, "--exit-code", code=1).stdout
    assert shown.index("Pool.java:8: unguarded-field in Pool.drop") < shown.index("To review")
    command(path, "-o", tmp_path / "a.md", "--level", "file")
    comment = (tmp_path / "a.md").read_text()
    assert comment.startswith("**faultrank** This change brings in 1 hazard.") and "`Pool.java:8`" in comment
    assert "`unguarded-field`: `counts` " in comment
    command(path, "-o", tmp_path / "a.sarif", "--exit-code", code=1)
    first = json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"][0]
    assert (first["ruleId"], first["locations"][0]["physicalLocation"]["region"]) == (
        "unguarded-field",
        {"startLine": 8},
    )


def test_a_removed_hazard_is_mentioned_and_does_not_fail_the_gate(change):
    path = change(RACY, SAFE)
    assert hazards(path) == [[], [("unguarded-field", "drop")]]
    shown = command(path, "--exit-code", "-o", "-")
    assert "unguarded-field in Pool.drop at Pool.java:8" in " ".join(shown.stderr.split())
    assert shown.stdout.endswith(",0,1\n")


def test_one_hazard_can_be_fixed_while_a_like_one_is_brought_in(change):
    path = change(RACY, SAFE.replace("synchronized void clear", "void clear"))
    assert hazards(path) == [[("unguarded-field", "clear")], [("unguarded-field", "drop")]]


@pytest.mark.parametrize(
    "after",
    [
        "\n\n" + RACY.replace("name, 1", "name, 2"),
        RACY.replace("drop", "forget"),
        RACY.replace("counts", "totals"),
        RACY.replace("remove(name)", "remove(name.trim())"),
        RACY.replace(
            "counts.remove(name);", "erase(name); }\n private void erase(String name) {\n counts.remove(name);"
        ),
        {"core/Pool.java": "package core;\n" + RACY},
        {"Stock.java": RACY.replace("Pool", "Stock")},
        {"Stock.java": RACY.replace("Pool", "Stock").replace("counts", "totals")},
        RACY.replace("remove(name);", "remove(name.trim()); // faultrank: ignore unguarded-field"),
    ],
    ids=["shifted", "method", "field", "edited", "extracted", "moved", "class", "class and field", "silenced"],
)
def test_an_old_hazard_is_not_repeated(change, after):
    assert hazards(change(RACY, after)) == [[], []]


OPEN = "FileInputStream in = new FileInputStream(name)"
READ = f"int read(String name) throws IOException {{\n{OPEN};\nreturn in.read();\n}}\n"
CLOSED = READ.replace(f"{OPEN};", f"try ({OPEN}) {{") + "}\n"
SIZE = f"long size(File name) throws IOException {{\n{OPEN};\nreturn in.available();\n}}\n"
SEND = "void send(Path to) throws IOException {\nWriter in = new FileWriter(to.toFile());\nin.write(1);\n}\n"
ORDERS = """final Object a = new Object(), b = new Object();
void one() { synchronized (a) { synchronized (b) { } } }
void two() { synchronized (b) { synchronized (a) { } } }
"""


def pool(code):
    return f"import java.io.*;\nimport java.nio.file.Path;\nclass Pool {{\n{code}}}\n"


@pytest.mark.parametrize(("after", "method"), [(CLOSED + SIZE, "size"), (SEND, "send")], ids=["fixed", "deleted"])
def test_a_leak_that_went_away_does_not_hide_a_new_one_with_the_same_variable(change, after, method):
    assert hazards(change(pool(READ), pool(after))) == [[("resource-leak", method)], [("resource-leak", "read")]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (READ, READ.replace(f"{OPEN};\nreturn in", "return new FileInputStream(name)")),
        (ORDERS, ORDERS.replace(" a ", " z ").replace("(a)", "(z)")),
    ],
    ids=["variable inlined", "lock renamed"],
)
def test_an_old_hazard_that_is_now_described_differently_is_not_repeated(change, before, after):
    path = change(pool(before), pool(after))
    assert len(faultrank.hazards(path, jobs=1)) == 1
    assert hazards(path) == [[], []]


BROKEN = RACY.replace("counts.clear(); }", "counts.clear(((; ")


@pytest.mark.parametrize(("before", "after"), [(BROKEN, RACY), (RACY, BROKEN), (RACY, "// @generated\n" + SAFE)])
def test_a_side_that_cannot_be_checked_changes_no_hazard(change, before, after):
    other = "class Other { int one() { return %d; } }"
    path = change({"Pool.java": before, "Other.java": other % 1}, {"Pool.java": after, "Other.java": other % 2})
    assert hazards(path) == [[], []]
    assert review_changes(path, "HEAD", **OPTIONS).hazards.unchecked == ["Pool.java"]


def test_only_the_units_that_differ_are_checked(change, monkeypatch, tmp_path):
    monkeypatch.setenv("FAULTRANK_CACHE", str(tmp_path / "cache"))
    other, checked, match = RACY.replace("Pool", "Other").replace("drop", "lose"), [], matching._match_in_workers
    path = change({"Pool.java": SAFE, "Other.java": other}, {"Pool.java": RACY, "Other.java": other})
    monkeypatch.setattr(matching, "_match_in_workers", lambda *given: checked.extend(given[2]) or match(*given))
    assert len(faultrank.diff(path, "HEAD", **OPTIONS).attrs["new_hazards"]) == 1
    assert [each.files for each in checked] == [("Pool.java",)] * 2


GATE = """import java.util.concurrent.locks.*;
class Pool {
    final Object a = null, b = null;
    ReadWriteLock both;
    int n;
    void put(int x) {
        %s
    }
}
"""
BLOCK = "synchronized (%s) { n += x; }"
HALF = "both.{0}Lock().lock();\n try {{ n += x; }} finally {{\n both.{0}Lock().unlock(); }}"


def own_mutex(body):
    classes = """struct Gate { void Lock(); void Unlock(); };
struct MutexLock { MutexLock(Gate* g) : g(g) { g->Lock(); } ~MutexLock() { g->Unlock(); } Gate* g; };
"""
    return {"till.cpp": f"{classes}struct Till {{\nGate mu;\nint n;\nvoid add() {{\n{body}\n}}\n}};\n"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (GATE % (BLOCK % "a"), GATE % (BLOCK % "b"), ["a lock on `a` was swapped for one on `b`"]),
        (GATE % (BLOCK % "a"), GATE % (BLOCK % "this.a"), []),
        (GATE % (BLOCK % "a"), (GATE % (BLOCK % "c")).replace("a = null", "c = null"), []),
        (GATE % (BLOCK % "this"), (GATE % "n += x;").replace("void", "synchronized void"), []),
        (
            GATE % HALF.format("write"),
            GATE % HALF.format("read"),
            ["a lock on `both.writeLock()` was swapped for one on `both.readLock()`"],
        ),
        (
            {"till.cpp": CPP},
            {"till.cpp": CPP.replace("(first);\n", "(second);\n")},
            ["a lock on `first` was swapped for one on `second`"],
        ),
        ({"till.cpp": CPP}, {"till.cpp": CPP.replace("lock_guard", "unique_lock")}, []),
        (GATE % f"{BLOCK % 'a'}\nx++;", GATE % "x++;", []),
        (
            GATE % "Object[] all = {a, b};\nfor (int i = 0; i < 2; i++)\nsynchronized (all[i]) { n += x; }",
            GATE % "Object[] all = {a, b};\nfor (Object one : all)\nsynchronized (one) { n += x; }",
            [],
        ),
        (
            GATE % "synchronized (a) { put(x, n, 4); }",
            GATE % "send(x, n, 4); }\nvoid send(int x, int y, int z) {\nsynchronized (a) { put(x, y, z); }",
            [],
        ),
        (GATE % "n += x;", GATE % (BLOCK % "a"), ["a lock on `a` was added"]),
        (GATE % (BLOCK % "a"), GATE % f"{BLOCK % 'a'}\n{BLOCK % 'b'}", []),
        ((GATE % "return n;").replace("void", "int"), (GATE % "return n;").replace("void", "synchronized int"), []),
        ({"till.cpp": CPP.replace("    std::lock_guard<std::mutex>", "    ReaderLock")}, {"till.cpp": CPP}, []),
        (GATE % f"{BLOCK % 'a'}\nsynchronized (a) {{ n--; }}", GATE % "synchronized (a) {\nn += x;\nn--; }", []),
        (
            GATE % f"{BLOCK % 'a'}\nsynchronized (a) {{ n--; }}",
            GATE % f"{BLOCK % 'a'}\nn -= 1;\nn--;",
            ["a lock on `a` was removed (from line 8 of the old file)"],
        ),
        (own_mutex("MutexLock held(&mu);\nn++;"), own_mutex("mu.Lock();\nn++;\nmu.Unlock();"), []),
        (
            own_mutex("MutexLock held(&mu);\nn++;"),
            own_mutex("MutexLock held(&mu);\nmu.Unlock();\nmu.Lock();\nn++;"),
            [],
        ),
    ],
)
def test_locks_are_compared_by_name(change, before, after, expected):
    findings = review_changes(change(before, after), "HEAD", **OPTIONS).findings
    assert [each.details.message().split(",")[0] for each in findings if "construct" in each.rule.name] == expected


def lock_messages(change, source, name, edits):
    """Puts each edit in a method of its own, and returns the start of the message on each."""
    sides = (
        {name: source % "".join(f"{each[side].replace('put', f'put{at}')}\n" for at, each in enumerate(edits))}
        for side in (0, 1)
    )
    found = review_changes(change(*sides), "HEAD", **OPTIONS).findings
    messages = {each.entity.name: each.details.message() for each in found if "construct" in each.rule.name}
    return [messages.get(f"put{at}", "").split(",")[0].partition(" (from")[0] or None for at in range(len(edits))]


def in_methods(edits):
    return [(f"void put() {{\n{old}\n}}", f"void put() {{\n{new}\n}}") for old, new, _ in edits]


def test_java_locks_are_followed_however_they_are_written(change):
    edits = [
        ("synchronized (a) { clock++; }", "clock++;", "a lock on `a` was removed"),
        ("synchronized (b) { addUnlocked(); }", "addUnlocked();", "a lock on `b` was removed"),
        ("if (!c.tryLock()) {\nreturn;\n}\nn++;\nc.unlock();", "n++;", "a lock on `c` was removed"),
        ("d.lock();\nn++;\nd.unlock();", "Lock own = this.d;\nown.lock();\nn++;\nown.unlock();", None),
        ("synchronized (this) { n++; }", "synchronized (Pool.this) { n++; }", None),
        ("n++;\nsynchronized (e) { n++; }", "n++;", None),
        ("synchronized (f) { n--; }\nwork();", "synchronized (g) { work(); }", "a lock on `g` was added"),
    ]
    annotated = '@SuppressWarnings({"all"}) %s void put() { n *= 2; }'
    methods = [*in_methods(edits), (annotated % "synchronized", annotated % "")]
    source = "import java.util.concurrent.locks.*;\nclass Pool {\nLock c, d;\nObject a, b, e, f, g;\n%s}"
    expected = [*(each[2] for each in edits), "a lock on `this` was removed"]
    assert lock_messages(change, source, "Pool.java", methods) == expected


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("return get(name);", False),
        ('drop("all"); return null;', False),
        ("return get(last);", True),  # the field is now read without the lock
        ("return get(name) + get(name);", True),  # another thread can come between the calls
        ("drop(name); return get(name);", True),
        ("return peek(name);", True),
    ],
)
def test_a_method_that_only_calls_a_synchronized_one_needs_no_lock(change, body, is_reported):
    more = f"String last;\nInteger peek(String name) {{ return 0; }}\n%s Integer find(String name) {{ {body} }}\n}}"
    before, after = (SAFE.removesuffix("}\n") + more % each for each in ("synchronized", ""))
    findings = review_changes(change(before, after), "HEAD", **OPTIONS).findings
    assert ("construct-removed" in [each.rule.name for each in findings]) == is_reported


def test_cpp_locks_are_followed_however_they_are_written(change):
    guard = "std::lock_guard<std::mutex> held(%s);\n"
    edits = [
        ("std::scoped_lock held(a, b);\nn++;", "std::scoped_lock held(a);\nn++;", "a lock on `b` was removed"),
        ("std::scoped_lock held(a, c);\nn++;", "std::scoped_lock held(c, a);\nn++;", None),
        (guard % "d" + "a.unlock();\nn++;", "a.unlock();\nn++;", "a lock on `d` was removed"),
        ("e.lock();\nn++;\ne.unlock();\nreturn done();", "return done();", None),
        ("if (n) {\nf.lock();\n}\nwork();\nif (n) {\nf.unlock();\n}", "work();", "a lock on `f` was removed"),
        (guard % "g" + "n++;", "std::unique_lock<std::mutex> held(g, std::defer_lock);\nheld.lock();\nn++;", None),
        (guard % "h" + "n++;", "auto held = std::unique_lock<std::mutex>(h);\nn++;", None),
    ]
    source = "#include <mutex>\nstruct Till {\nstd::mutex a, b, c, d, e, f, g, h;\nint n;\n%s};"
    assert lock_messages(change, source, "till.cpp", in_methods(edits)) == [each[2] for each in edits]


@pytest.mark.parametrize(
    ("fix", "now", "expected"),
    [
        ("for (int i = -1; i < x; i++) {\ngo();\n}", "go();", ["removes `for (int i = -1; i < x; i++)`"]),
        ("List<Long> all = new ArrayList<>(~x);", "", ["removes `List<Long> all = new ArrayList<>(~x)`"]),
        ("if (x < -1) return -1;", "", ["removes `if (x < -1) return -1`"]),
        (
            "if (a != b && b != null && on) {\ngo();\n}",
            "if (on) {\ngo();\n}",
            ["alters `if (a != b && b != null && on)`"],
        ),
        ("check_bounds(x);", "", ["removes `check_bounds(x)`"]),
        ("x++;", "x += 1;\ngo();", []),
    ],
)
def test_an_undone_fix_is_quoted_whole_and_as_it_was_written(repo, fix, now, expected):
    for subject, body in {"Start": "n = 0;", "Fix a crash": "n = 2;", "Fix a hang": f"n = 2;\n{fix}"}.items():
        repo.commit(subject, {"Pool.java": GATE % body})
    write_tree(repo.path, {"Pool.java": GATE % f"n = 2;\n{now}"})
    messages = (each.details.message() for each in review_changes(repo.path, "HEAD", **OPTIONS).findings)
    assert [each.partition("this change ")[2].partition(" from the fix")[0] for each in messages] == expected


def test_an_undone_fix_is_found_though_an_equal_statement_follows(repo):
    rest = "n++;\nn *= x;\nreset();"
    for subject, body in {"Start": "n = 0;", "Fix a crash": "n = 2;", "Fix a hang": "reset();\nn = 2;"}.items():
        repo.commit(subject, {"Pool.java": GATE % f"{body}\n{rest}"})
    write_tree(repo.path, {"Pool.java": GATE % f"n = 2;\n{rest}"})
    (found,) = review_changes(repo.path, "HEAD", **OPTIONS).findings
    assert (found.line, found.details.code) == (7, "reset()")


def test_a_lock_that_leaves_several_methods_of_a_file_is_one_finding(change):
    (found,) = review_changes(change(SAFE, UNLOCKED), "HEAD", **OPTIONS).findings
    assert sorted([found.line, *(place.line for place in found.related)]) == [4, 5, 6, 7]


def test_only_the_largest_rise_of_complexity_in_a_file_is_reported(change):
    def pool(*counts):
        bodies = ("".join(f"if (x == {at}) x += {count};" for at in range(count)) for count in counts)
        return "class Pool {" + "".join(f"\nvoid put{at}(int x) {{ {each} }}" for at, each in enumerate(bodies)) + "}"

    (found,) = review_changes(change(pool(0, 0, 0), pool(10, 14, 12)), "HEAD", **OPTIONS).findings
    assert found.details.message().startswith("cyclomatic complexity rose from 1 to 15")


@pytest.mark.parametrize(
    ("fixes", "added", "expected"),
    [(2, "n++;", []), (2, "if (x < 0) return;", ["fixed-before"]), (3, "n++;", ["fixed-before"])],
)
def test_after_two_recent_fixes_a_new_branch_is_reported_and_after_three_any_edit(repo, fixes, added, expected):
    for at in range(fixes + 1):
        repo.commit("Fix a crash" if at else "Start", {"Pool.java": GATE % f"n = {at};"})
    write_tree(repo.path, {"Pool.java": GATE % f"{added}\nn = {fixes};"})
    assert [each.rule.name for each in review_changes(repo.path, "HEAD", **OPTIONS).findings] == expected


def test_a_fix_is_quoted_only_where_what_it_brought_in_is_gone(repo):
    guard, logging, rest = "if (x < 0) return;\n", 'if (DEBUG) LOG.debug("put");\n', "n += x * 4;\n"
    repo.commit("Start", {"Pool.java": GATE % "\nn -= y * 4;\n"})
    repo.commit("Fix a wrong sign", {"Pool.java": GATE % f"\n{rest}"})
    repo.commit("Fix a crash", {"Pool.java": GATE % f"\n{guard}{logging}{rest}"})
    repo.commit("Add a class", {"Late.java": "class Late {}"}, day=repo.day + 31)
    for body, expected in {
        logging + rest: ["removes `if (x < 0) return`"],
        guard.replace("<", "<=") + logging + rest: ["alters `if (x < 0) return`"],
        guard + logging + rest.replace("+=", "-="): ["alters `n += x * 4`"],
        guard + logging + rest.replace("4", "8"): [],  # the 4 is older than the fix
        guard + rest + "n++;": [],
        guard.replace("0", "0 || x > 9") + logging + rest: [],
        guard.replace("x", "size()") + logging + rest: [],
        f"n++;\ncheck(x);\n{logging}{rest}}}\nvoid check(int x) {{\n{guard}": [],
    }.items():
        write_tree(repo.path, {"Pool.java": GATE % f"\n{body}"})
        messages = (each.details.message() for each in review_changes(repo.path, "HEAD", **OPTIONS).findings)
        assert [each.partition("this change ")[2].partition(" from the fix")[0] for each in messages] == expected, body


def test_a_test_is_asked_for_where_branches_are_added_and_none_is_lost(change, monkeypatch):
    old = "if (x > 9) n--;"
    edits = {
        f"if (x < 0 && n > 0) return; {old}": "if (x < 0 && n > 0) return",
        f"if (x < 0) return; while (n > x) n--; {old}": "if (x < 0) return",
        "if (x > 9 && n > 0) n--;": "if (x > 9 && n > 0) n--",
        f"if (x < 0) return; {old}": None,
        f'if (x < 0 && n > 0) {{ LOG.warn("low"); }} {old}': None,
        f'if (x < 0 && n > 0) LOG.warn("low"); {old}': None,
        f"List<?> all = null; Map<?, ?> both = null; {old}": None,
        "switch (x) { case 10: n -= 1; break; case 11: n -= 2; break; case 12: n -= 3; }": None,
    }
    sides = (
        "class Pool {\nint n;\n"
        + "".join(f"void put{at}(int x) {{ {body} }}\n" for at, body in enumerate(bodies))
        + "}"
        for bodies in ([old] * len(edits), edits)
    )
    changes = []
    monkeypatch.setattr(reviewing, "findings_in", lambda change: changes.append(change) or [])
    faultrank.diff(change(*sides), "HEAD", **OPTIONS)
    found = {}
    for edit in changes[0].edits:
        alone = replace(changes[0], edits=[edit._replace(is_risky=True)], has_tests=True)
        found[edit.difference.entity.name] = next((each.details.branch for each in NoTestChanged.match(alone)), None)
        assert not list(NoTestChanged.match(replace(alone, new_files={"Pool.java"})))
    assert found == {f"put{at}": branch for at, branch in enumerate(edits.values())}


@pytest.mark.parametrize(("other_lines", "expected"), [(0, ["fixed-before"]), (60, [])])
def test_an_old_fix_is_named_only_if_it_was_small_and_its_line_is_rewritten(repo, other_lines, expected):
    repo.commit("Start", {"Pool.java": GATE % "\nn = 0;"})
    repo.commit("Fix a crash", {"Pool.java": GATE % "\nn = 1;"})
    fields = "".join(f"int field{at};\n" for at in range(other_lines))
    repo.commit("Fix a wrong count", {"Pool.java": GATE % "\nn = 2;", "Wide.java": f"class Wide {{\n{fields}}}"})
    repo.commit("Add a class", {"Late.java": "class Late {}"}, day=repo.day + 31)
    for body, rules in {"\nn = 3;": expected, "\nif (x > 0) n = 2;": [], "\nif (x < 0) return;\nn = 2;": []}.items():
        write_tree(repo.path, {"Pool.java": GATE % body})
        assert [each.rule.name for each in review_changes(repo.path, "HEAD", **OPTIONS).findings] == rules


def test_a_lock_that_was_only_deleted_reaches_sarif(change, tmp_path):
    path = change({"till.cpp": CPP}, {"till.cpp": CPP.replace("    std::lock_guard<std::mutex> held(first);\n", "")})
    command(path, "-o", tmp_path / "a.sarif")
    results = json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]
    (removed,) = [each for each in results if each["ruleId"] == "construct-removed"]
    assert removed["locations"][0]["physicalLocation"]["region"] == {"startLine": 6}


def test_tidying_is_not_a_change_of_behaviour(change, monkeypatch):
    tidied = [
        ("int a = x; return a;", "final int first = x; return first;"),
        ("return n;", 'LOG.debug("n is {}", n); return this.n;'),
        ("List<String> a = new ArrayList<String>(); return 1;", "var a = new ArrayList<>(); return 1;"),
        ("if (x > 1) return (int) x; return 0;", "if (x > 1) { return x; } return 0;"),
        ("return x << 20;", "return x << 20L;"),
        ('throw new Error("no");', 'throw new Error("bad value " + x);'),
        ("n += 7; n *= x; return n;", "grow(x); return n; } void grow(int x) { n += 7; n *= x;"),
    ]
    changed = [
        ("return x < n ? 1 : 0;", "return x <= n ? 1 : 0;"),
        ("return x;", "return n;"),
        ("n++; n *= 2; return n;", "n *= 2; n++; return n;"),
        ("return (x + 1) * 2;", "return x + 1 * 2;"),
        ("if (x > 0) { n++; } n--; return n;", "if (x > 0) { n++; n--; } return n;"),
        ('return parse("a");', 'return parse("b");'),
    ]
    methods = {f"tidied{at}": each for at, each in enumerate(tidied)}
    methods |= {f"changed{at}": each for at, each in enumerate(changed)}
    sides = (
        "class Pool {\nint n;\n"
        + "".join(f"int {name}(int x) {{ {each[side]} }}\n" for name, each in methods.items())
        + "}"
        for side in (0, 1)
    )
    changes = []
    monkeypatch.setattr(reviewing, "findings_in", lambda change: changes.append(change) or [])
    faultrank.diff(change(*sides), "HEAD", **OPTIONS)
    found = sorted(edit.difference.entity.name for edit in changes[0].edits_of_behaviour)
    assert found == [f"changed{at}" for at in range(len(changed))]
