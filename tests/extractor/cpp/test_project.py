"""Finding headers and flags, with and without a compile database."""

import json
import os
import random
import shlex
import subprocess
import sys
import tempfile

import pytest

from extractor.cpp.project.command_line import split
from extractor.errors import SourceError
from tests.support import write_tree
from tests.support.cpp import Measured

SWITCHED = "int f(int n) {\n#if LEVEL == 2\n if (n) return 1;\n#endif\n return 0; }\n"


def database(folder, *arguments, file="a.cpp"):
    return json.dumps([{"directory": str(folder), "file": file, "arguments": ["c++", *arguments, "-c", file]}])


def test_headers_are_found_with_no_search_path(tmp_path):
    found = Measured(
        tmp_path,
        {
            "api/public/lib/core.h": "struct Core { void a(); };\n",
            "util/Strings.H": "struct Strings { void b(); };\n",
            "compat/string.h": "#define strlen(x) (x ? 1 : 0)\n",
            "builds/win32/config.h": "#define OTHER_SYSTEM\n",
            "src/table.inc": "struct Table { static void c(); };\n",
            "src/main.cpp": """
                #include <string.h>
                #include <lib/core.h>
                #include "..\\util\\strings.h"
                #include "config.h"
                #define TABLE "table.inc"
                #include TABLE
                #ifndef OTHER_SYSTEM
                void run(Core core, Strings strings) { core.a(); strings.b(); Table::c(); strlen(""); }
                #endif
                """,
        },
    )
    assert {"Core::a()", "Strings::b()", "Table::c()"} < found.uses("run").keys()
    assert found.function("run").flow == ""
    assert "headers not found: config.h." in found.notes


def test_headers_that_cannot_stand_alone_or_that_nothing_includes(tmp_path):
    found = Measured(
        tmp_path,
        {
            "stack.h": """#pragma once
                #pragma GCC system_header
                struct Stack { void a(); void b(int); void b(char); };
                #include "stack.inl"
                """,
            "stack.inl": "inline void Stack::a() { b('b'); }\n",
            "never.h": "struct Never { void c(int); void c(char); void d() { c('c'); } };\n",
            "a.cpp": '#ifdef UNSET\n#include "never.h"\n#endif\n',
        },
    )
    assert found.uses("a") == {"Stack::b(char)": 1}
    assert found.uses("d") == {"Never::c(char)": 1}


@pytest.mark.skipif(sys.platform == "win32", reason="the macros name POSIX")
def test_macros_that_the_build_would_define_are_inferred(tmp_path):
    found = Measured(
        tmp_path,
        """
        #ifdef STORE_PLATFORM_POSIX
        void posix() {}
        #endif
        #ifdef STORE_NO_POSIX
        void without() {}
        #endif
        #if defined USE_ABSENT
        #include <absent/library.h>
        #elif defined USE_OWN
        void own() {}
        #else
        #error choose one
        #endif
        """,
    )
    assert {each.name: each.is_linked for each in found.functions} == {"posix": True, "without": False, "own": True}
    assert "-DSTORE_PLATFORM_POSIX -DUSE_OWN" in found.notes


def test_modules_are_read_as_plain_code(tmp_path):
    source = (
        "export module shapes;\nimport std;\nexport { struct A { void a(int); void a(char); void b() { a('a'); } }; }\n"
    )
    found = Measured(tmp_path, {"shapes.cppm": source})
    assert (found.uses("b"), found.files["shapes.cppm"].parse) == ({"A::a(char)": 1}, "ok")


def test_options_add_folders_and_macros(tmp_path):
    write_tree(tmp_path / "sdk", {"level.h": "#define LEVEL 2\n"})
    sources = {"a.cpp": "#include <level.h>\n" + SWITCHED}
    assert Measured(tmp_path / "tree", sources).function("f").flow.count("I") == 0
    assert Measured(tmp_path / "tree", include_dirs=(tmp_path / "sdk",)).function("f").flow.count("I") == 1
    assert Measured(tmp_path / "tree", defines=("LEVEL=2",)).function("f").flow.count("I") == 1


@pytest.mark.parametrize(
    "entry",
    [
        {"directory": "ROOT/build", "file": "../a.cpp", "command": "c++ '-DLEVEL=2' -std=c++98 -c ../a.cpp"},
        {"directory": "ROOT", "file": "a.cpp", "arguments": ["c++", "-include", "one/level.h", "-std=c++99"]},
        {"directory": "ROOT", "file": "a.cpp", "arguments": ["c++", "@build/flags.rsp"]},
        {"directory": "/moved/since/build", "file": "/moved/since/a.cpp", "command": "c++ -I../one -DWANTED"},
        {"directory": "C:\\src\\build", "file": "C:\\src\\a.cpp", "command": "cl.exe /IC:\\src\\one /DWANTED /c a.cpp"},
        {"directory": "ROOT/build", "file": "../a.cpp", "command": "c++ -I../one -include level.h -c ../a.cpp"},
        {"directory": "ROOT", "file": "a.cpp", "command": "c++ -isystem another -I one --imacros=level.h"},
        {"directory": "ROOT", "file": "a.cpp", "command": "c++ -Wp,-MD,a.d,-DLEVEL=2"},
        {"directory": "ROOT", "file": "a.cpp", "command": "c++ @build/outer.rsp"},
        {"directory": "ROOT", "file": "a.cpp", "command": "clang --driver-mode=cl /DLEVEL#2 /link /ULEVEL"},
        {"directory": "ROOT", "file": "a.cpp", "command": "c++ -I/o'brien/a -DLEVEL=2 -I/o'brien/b"},
        {"directory": "..", "file": "a.cpp", "command": "nvcc --options-file build/flags.rsp"},
    ],
)
def test_a_database_in_the_build_folder_gives_the_flags(tmp_path, entry):
    sources = {
        "a.cpp": "#ifdef WANTED\n#include <level.h>\n#endif\n" + SWITCHED,
        "another/level.h": "#define LEVEL 1\n",
        "one/level.h": "#define LEVEL 2\n",
        "build/flags.rsp": "-D LEVEL=2",
        "build/outer.rsp": "@build/outer.rsp\n@build/flags.rsp",
        "build/compile_commands.json": json.dumps([entry]).replace("ROOT", tmp_path.as_posix()),
    }
    found = Measured(tmp_path, sources)
    assert found.function("f").flow.count("I") == 1
    assert "gives compiler flags for 1 " in found.notes


@pytest.mark.parametrize(
    "bad", [7, {"file": "b.cpp"}, {"directory": "\0", "file": "b.cpp", "command": "cc"}, {"command": 'cc "-DA'}]
)
def test_a_bad_entry_costs_only_itself(tmp_path, bad):
    bad = {"directory": str(tmp_path), "file": "b.cpp"} | bad if isinstance(bad, dict) else bad
    entries = json.dumps([bad, *json.loads(database(tmp_path, "-DLEVEL=2"))])
    found = Measured(tmp_path, {"a.cpp": SWITCHED, "b.cpp": "", "compile_commands.json": entries})
    assert found.function("f").flow.count("I") == 1
    assert "entries of compile_commands.json that were not used" in found.notes


def test_quoting_is_undone():
    generator = random.Random(0)
    for _ in range(300):
        words = ["".join(generator.choices("aD-= '\"\\/", k=generator.randint(1, 8))) for _ in range(3)]
        assert split(shlex.join(words), is_windows=False) == words
        assert split(subprocess.list2cmdline(words), is_windows=True) == words


def test_a_database_can_write_and_run_nothing(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    flags = ["-MD", "-MF", f"{out}/a", f"-Wp,-MD,{out}/b", "-MJ", f"{out}/c", "-o", f"{out}/d", f"-fplugin={out}/e"]
    flags += ["-Xclang", "-dependency-file", "-Xclang", f"{out}/f", "--config", f"{out}/g", "-DLEVEL=2"]
    found = Measured(tmp_path, {"a.cpp": SWITCHED, "compile_commands.json": database(tmp_path, *flags)})
    assert found.function("f").flow.count("I") == 1
    assert list(out.iterdir()) == []


@pytest.mark.parametrize("text", ["", "{not json", '{"a": 1}', '[{"directory": ".", "file": "a.cpp"}]'])
def test_a_bad_database_is_an_error_only_if_it_was_named(tmp_path, text):
    found = Measured(tmp_path, {"a.cpp": SWITCHED, "compile_commands.json": text})
    assert "C++: compile_commands.json is not a compilation database" in found.notes
    assert "no compile_commands.json" not in found.notes
    with pytest.raises(SourceError, match="is not a compilation database"):
        Measured(tmp_path, compile_commands=tmp_path / "compile_commands.json")


@pytest.mark.skipif(sys.platform != "linux", reason="needs FIFOs and any bytes in a name")
def test_odd_files_cost_only_themselves(tmp_path, monkeypatch):
    tree, temporary = write_tree(tmp_path / "tree", {"self.h": '#include "self.h"\n'}), tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    os.mkfifo(tree / "pipe.inc")
    name = "caf\udce9.cpp"
    found = Measured(tree, {name: f'#include "pipe.inc"\n#include "{tree}/pipe.inc"\n#include "self.h"\n{SWITCHED}'})
    assert (found.files[name].parse, len(found.functions)) == ("ok", 1)
    assert list(temporary.iterdir()) == []


def test_a_database_of_other_files_is_not_called_missing(tmp_path):
    found = Measured(tmp_path, {"a.cpp": SWITCHED, "compile_commands.json": database(tmp_path, file="other.cpp")})
    assert found.notes == (
        "C++: compile_commands.json gives compiler flags for none of the measured files, so headers were found "
        "by name, "
        "with the flags -std=gnu++17."
    )
