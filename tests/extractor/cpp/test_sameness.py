"""Results do not depend on precompiled headers, the cache, the order of files, the workers or another file's crash."""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from extractor.cpp import outline_builder
from extractor.cpp.compiler import libcxx_patches, mirror, parsing, unit_compiler
from extractor.cpp.frontend import extract
from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.running.cache import Cache
from extractor.running.run import Run
from tests.support import write_tree
from tests.support.cpp import Measured

SOURCES = {
    "store.h": """#pragma once
        struct Store { void put(long); void flush() { put(0); }
        #ifdef TRACING
            void trace(int); void trace(char);
        #endif
        };
        void report(long);
        """,
    "extra.h": "#pragma once\n#define VERBOSE\nstruct Helper { int a; };\nvoid report(int);\nstruct Lazy {};\n"
    "namespace app { void send(Lazy, Lazy); }\n",
    **{
        f"user{n}.cpp": f'#include "store.h"\n#include "extra.h"\nvoid user{n}(Store s) {{ s.put(1); }}\n'
        for n in range(5)
    },
    # Each of these would mean something else after extra.h, or after a store.h that was read without its macro.
    "macro.cpp": '#include "store.h"\nvoid macro(int n) {\n#ifdef VERBOSE\nif (n) {}\n#endif\n}\n',
    "overload.cpp": '#include "store.h"\nvoid overload() { report(1); }\n',
    "clash.cpp": "#include \"store.h\"\nstruct Helper { void b(int); void b(char); void clash() { b('b'); } };\n",
    "early.cpp": "#define TRACING\n#include \"store.h\"\nvoid early(Store s) { s.trace('a'); }\n",
    "hidden.cpp": '#include "store.h"\nvoid send(int), send(char);\nnamespace app { void hidden() { send(1); } }\n',
    "declared.cpp": '#include "store.h"\nstruct Lazy;\nstruct Holder { Lazy* lazy; };\n',
}


def stages(folder, cache=None, **settings):
    """The measurement, and how many tasks each stage had."""
    tasks = {}

    def count(stage, done, total):
        if done:
            tasks[stage] = tasks.get(stage, 0) + 1

    return Measured(folder, run=Run(jobs=1, cache=Cache(cache), progress=count), **settings), tasks


def test_precompiled_headers_change_nothing(tmp_path, monkeypatch):
    shared, tasks = stages(write_tree(tmp_path, SOURCES))
    monkeypatch.setattr(unit_compiler, "_MIN_UNITS_FOR_HEADERS", 99)
    plain, fewer = stages(tmp_path)
    assert tasks["Precompiling C++ headers"] == fewer["Precompiling C++ headers"] + 1
    assert shared.extraction == plain.extraction
    assert shared.function("macro").flow == ""
    assert shared.uses("overload") == {"report(long)": 1}


def test_headers_that_lack_their_library_are_precompiled_too(tmp_path, monkeypatch, forked):
    channel = """#pragma once
        #include <absent/message.h>
        #define LOCAL 1
        #undef LOCAL
        class LIB_EXPORT Channel { public: absent::Message last; void send(int); void send(char); };
        #ifdef EARLY
        void early(int); void early(char);
        #endif
        """
    users = {f"user{n}.cpp": f'#include "channel.h"\nvoid user{n}(Channel c) {{ c.send(1); }}\n' for n in range(8)}
    users["with_macro.cpp"] = '#define EARLY\n#include "channel.h"\n#undef EARLY\nvoid start() { early(1); }\n'
    tree, log, bind = write_tree(tmp_path / "tree", {"channel.h": channel, **users}), tmp_path / "log", parsing._bind

    def logged(task, definitions, shared):
        bound = bind(task, definitions, shared)
        with log.open("a") as stream:
            print(*(task.unit.measured if shared and bound else ()), file=stream)
        return bound

    monkeypatch.setattr(parsing, "_bind", logged)
    shared, _ = stages(tree)
    assert set(log.read_text().split()) == users.keys() - {"with_macro.cpp"}
    assert (shared.uses("user0"), shared.uses("start")) == ({"Channel::send(int)": 1}, {"early(int)": 1})
    monkeypatch.setattr(unit_compiler, "_MIN_UNITS_FOR_HEADERS", 99)
    assert shared.extraction == stages(tree)[0].extraction


def test_order_and_workers_change_nothing(tmp_path):
    with open_tree(write_tree(tmp_path, SOURCES), None, Settings()) as tree:
        forward = extract(tree, tree.files, Run(jobs=1))
        backward = extract(tree, tree.files[::-1], Run(jobs=3))
    assert (forward.files, forward.notes) == (backward.files[::-1], backward.notes)


def test_the_cache_is_keyed_by_content_flags_and_headers(tmp_path):
    cache, sdk = tmp_path / "cache", write_tree(tmp_path / "sdk", {"sdk.h": "#include <inner.h>\n", "inner.h": "\n"})
    sources = SOURCES | {"outside.cpp": "#include <sdk.h>\nvoid outside() {\n#ifdef LOOP\nfor (;;);\n#endif\n}\n"}
    first, _ = stages(write_tree(tmp_path / "first", sources), cache, include_dirs=(sdk,))
    tree = shutil.copytree(tmp_path / "first", tmp_path / "moved")

    def parsed_after(folder, edits, **settings):
        write_tree(folder, edits)
        cached, tasks = stages(tree, cache, include_dirs=(sdk,), **settings)
        assert cached.extraction == stages(tree, include_dirs=(sdk,), **settings)[0].extraction
        return tasks.get("Parsing C++", 0), cached.extraction != first.extraction

    assert parsed_after(tree, {}) == (0, False)
    assert parsed_after(sdk, {"inner.h": "#define LOOP\n"}) == (1, True)
    assert parsed_after(tree, {"user0.cpp": SOURCES["user0.cpp"] + "void more() {}\n"}) == (1, True)
    # Its five users, and the unit in which the shared headers are measured.
    assert parsed_after(tree, {"extra.h": SOURCES["extra.h"] + "struct More {};\n"}) == (6, True)
    assert parsed_after(tree, {}, defines=("TRACING",)) == (13, True)


@pytest.mark.parametrize("folder", ["sdk", "caf\udce9" if sys.platform == "linux" else "café"])
def test_the_cache_sees_headers_come_and_go(tmp_path, folder):
    source = '#include <sdk.h>\n#include "own.h"\nvoid run() {\nSTEP\n}\n'
    source = source.replace("STEP", "\n".join(f"#ifdef {name}\nif (1) {{}}\n#endif" for name in "ABCD"))
    tree = write_tree(tmp_path / "tree", {"a.cpp": source})
    front = write_tree(tmp_path / "front", {"unused.h": ""})
    sdk = write_tree(tmp_path / folder, {"sdk.h": "#if __has_include(<sub/more.h>)\n#include <sub/more.h>\n#endif\n"})

    def decisions_after(place, edits):
        write_tree(place, edits)
        return stages(tree, tmp_path / "cache", include_dirs=(front, sdk))[0].function("run").flow.count("I")

    assert decisions_after(tree, {}) == 0
    assert decisions_after(sdk, {"sub/more.h": "#define A\n"}) == 1
    assert decisions_after(sdk, {"sub/more.h": "#define A\n#define B\n"}) == 2
    assert decisions_after(front, {"sdk.h": "#define A\n#define B\n#define C\n"}) == 3
    assert decisions_after(tree, {"own.h": "#define D\n"}) == 4
    (tree / "own.h").unlink()
    (front / "sdk.h").unlink()
    assert decisions_after(tree, {}) == 2


def test_a_crash_costs_the_one_file(tmp_path, monkeypatch, forked):
    outline_file = outline_builder.outline_file

    def crash_on_bad_header(path, *rest):
        return os.kill(os.getpid(), signal.SIGKILL) if path == "bad.h" else outline_file(path, *rest)

    monkeypatch.setattr(outline_builder, "outline_file", crash_on_bad_header)
    sources = {
        "bad.h": "struct Bad {};\n",
        "good.h": "struct Good {};\n",
        "a.cpp": '#include "bad.h"\n#include "good.h"\nvoid run(Good) {}\n',
    }
    found = Measured(tmp_path, sources)
    assert {path: file.parse for path, file in found.files.items()} == {
        "a.cpp": "ok",
        "bad.h": "failed",
        "good.h": "ok",
    }
    assert "crashed" in found.files["bad.h"].problem
    assert found.values("bad.h", "SLOC", level="file") == (1,)


def test_workers_that_are_spawned_give_the_same(tmp_path, monkeypatch, forked):
    first = Measured(tmp_path, {name: SOURCES[name] for name in ("store.h", "early.cpp")})
    monkeypatch.setenv("FAULTRANK_SPAWN", "1")
    assert Measured(tmp_path).extraction == first.extraction


def kept_run(tmp_path):
    """How many headers are precompiled after one unit is edited, in a copy of a tree that was measured."""
    cache = tmp_path / "cache"
    stages(write_tree(tmp_path / "first", SOURCES), cache)

    def precompiled():
        tree = write_tree(tmp_path / "second", SOURCES | {"user0.cpp": SOURCES["user0.cpp"] + "void more() {}\n"})
        found, tasks = stages(tree, cache)
        assert found.uses("user0") == {"Store::put(long)": 1}
        assert tasks["Parsing C++"] == 1
        return tasks.get("Precompiling C++ headers", 0)

    return cache, precompiled


@pytest.mark.parametrize("folder", ["a 'b\N{ROCKET}", os.fsdecode(b"caf\xe9") if sys.platform == "linux" else "café"])
def test_headers_are_precompiled_once_for_all_runs(tmp_path, monkeypatch, folder):
    (tmp_path / folder).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / folder))
    assert kept_run(tmp_path)[1]() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it has no modes")
@pytest.mark.parametrize("name", ["cache.sqlite", ".", ".."])
def test_no_header_is_loaded_that_another_user_could_have_written(tmp_path, name):
    cache, precompiled = kept_run(tmp_path)
    (cache / name).chmod(0o777)
    assert precompiled() == 2


def test_a_kept_header_that_libclang_refuses_is_made_again(tmp_path, monkeypatch):
    _, precompiled = kept_run(tmp_path)
    monkeypatch.setattr(mirror, "_MODIFIED", 12345)
    assert precompiled() == 2


@pytest.mark.parametrize("seed", range(2))
def test_kept_headers_follow_any_series_of_edits(tmp_path, seed):
    chance, cache = random.Random(seed), tmp_path / "cache"
    texts = {
        "sdk/sdk.hpp": "#pragma once\n#define LEVEL {}\n",
        "tree/shared.h": "#pragma once\n#include <sdk.hpp>\n#define SHARED {}\n",
        "tree/main.cpp": '#include "shared.h"\n#define OWN {}\nvoid run() {{\n'
        + "".join(f"#if LEVEL + SHARED + OWN > {n}\nif (1) {{{{}}}}\n#endif\n" for n in range(9))
        + "}}\n",
    }
    write_tree(tmp_path, {f"tree/user{n}.cpp": '#include "shared.h"\n' for n in range(7)})
    values = dict.fromkeys(texts, 0)
    for step in range(7):
        values[chance.choice(list(texts))] = chance.randrange(3) if step else 0
        write_tree(tmp_path, {name: texts[name].format(value) for name, value in values.items()})
        os.utime(tmp_path / "sdk/sdk.hpp", (1, 1))  # with the same size, libclang would not see a change
        found, _ = stages(tmp_path / "tree", cache, include_dirs=(tmp_path / "sdk",))
        assert found.function("run").flow.count("I") == sum(values.values())


def test_runs_at_the_same_time_share_kept_headers(tmp_path):
    cache, precompiled = kept_run(tmp_path)
    edited = [write_tree(tmp_path / str(n), SOURCES | {"extra.h": SOURCES["extra.h"] + "\n" * n}) for n in (1, 2)]
    command = [sys.executable, "-c", "from faultrank.cli import main; main()", "metrics", "--level=method"]
    environment = os.environ | {"FAULTRANK_CACHE": str(cache)}
    runs = [subprocess.Popen([*command, tree, "-o", f"{tree}.csv"], env=environment) for tree in edited]
    assert [run.wait() for run in runs] == [0, 0]
    assert (tmp_path / "1.csv").read_text() == (tmp_path / "2.csv").read_text()
    assert precompiled() == 0


PICK = "template <int N> struct Pick { void take(char); };\ntemplate <> struct Pick<2> { void take(long); };\n"


@pytest.mark.parametrize(
    ("place", "size", "units"),
    [
        ("a.cpp", "constexpr int size() { return std::vector<int>(2).size(); }", 4),
        ("pick.h", "constexpr int size() { std::vector<int> two(2); return two.size(); }", 3),
    ],
)
def test_containers_work_at_compile_time(tmp_path, monkeypatch, place, size, units):
    """And only a unit that uses them so is parsed twice."""
    monkeypatch.setattr(unit_compiler, "_MIN_UNITS_FOR_HEADERS", 3)
    sources = dict.fromkeys(("a.cpp", "b.cpp", "c.cpp"), '#include "pick.h"\n')
    sources |= {"pick.h": f"#pragma once\n#include <vector>\n{PICK}", "CMakeLists.txt": "set(CMAKE_CXX_STANDARD 20)"}
    sources["b.cpp"] += "constexpr int two() { return 2; }\nvoid fill(std::vector<Pick<two()>> all) { all.clear(); }\n"
    sources[place] += f"{size}\n"
    sources["a.cpp"] += "void run(Pick<size()> pick) { pick.take(1); }\n"
    found, tasks = stages(write_tree(tmp_path, sources))
    assert [name.rpartition("::")[2] for name in found.uses("run")] == ["take(long)"]
    assert tasks["Parsing C++"] == units + 1  # and one for the header


CONTAINERS = """#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>
struct Item { void use(); void take(long); void take(unsigned long); void take(Item*); void take(const Item*); };
template <unsigned long N> struct Sized { void of(char); };
template <> struct Sized<sizeof(void*)> { void of(long); };
typedef std::allocator_traits<std::allocator<Item> > Traits;
void run(std::vector<Item> all, std::map<int, Item> sorted, std::unordered_map<std::string, Item*> named, Item item) {
    all.rbegin()->use(); sorted.begin()->second.use(); named["a"]->use();
    std::deque<std::list<Item> >().front().back().use();
    item.take(all.size()); item.take(all.end() - all.begin()); item.take(all.data());
    std::allocator<Item> pool;
    item.take(Traits::allocate(pool, 1));
    item.take(Traits::const_pointer());
    Traits::destroy(pool, all.data());
    Sized<sizeof(std::unique_ptr<Item>)>().of(1);
}
struct Odd {};
struct Handle { void open(); };
template <> struct std::allocator<Odd> {
    typedef Odd value_type; typedef Handle pointer, const_pointer, void_pointer, const_void_pointer;
    typedef long difference_type;
};
void odd(std::allocator_traits<std::allocator<Odd> >::pointer handle) { handle.open(); }
"""


@pytest.mark.parametrize("standard", [11, 20])
def test_the_lighter_library_binds_as_the_real_one(tmp_path, monkeypatch, forked, standard):
    write_tree(tmp_path, {"a.cpp": CONTAINERS, "CMakeLists.txt": f"set(CMAKE_CXX_STANDARD {standard})"})
    light, _ = stages(tmp_path)
    monkeypatch.setattr(libcxx_patches, "folders", lambda *_: [])
    assert light.extraction == stages(tmp_path)[0].extraction
    assert all(use.bound for use in light.function("run").code.uses)
    assert sum("take(" in name for name in light.uses("run")) == 4


@pytest.mark.skipif(not Path("/usr/include/time.h").exists(), reason="needs the headers of a C library")
def test_a_clash_with_a_library_that_every_unit_has_is_not_parsed_again(tmp_path, monkeypatch, forked):
    sources = {"store.h": "#pragma once\n#include <ctime>\nstruct Store { void put(); };\n"}
    for number in range(8):
        sources[f"{number}.cpp"] = '#include "store.h"\nstruct timespec { long s; };\nvoid run(Store s) { s.put(); }\n'
    tree, parses, parse_source = write_tree(tmp_path / "tree", sources), tmp_path / "parses", parsing.parse_source

    def counted(*arguments):
        with parses.open("a") as count_tokens:
            count_tokens.write("|")
        return parse_source(*arguments)

    monkeypatch.setattr(parsing, "parse_source", counted)
    shared, _ = stages(tree)
    assert len(parses.read_text()) == 8 + 1  # and one for the header
    monkeypatch.setattr(unit_compiler, "_MIN_UNITS_FOR_HEADERS", 99)
    assert shared.extraction == stages(tree)[0].extraction
