"""C++ and C as teams write them: with CUDA, modules, annotations, libraries' macros and frameworks."""

import pytest

from extractor.cpp.project import flags
from extractor.facts import Api, UseKind
from tests.support import write_tree
from tests.support.cpp import Measured


def test_a_kernel_launch_is_a_call(tmp_path):
    source = """
        struct Ray { __host__ __device__ float at(int) const; __device__ float at(float) const; };
        template <int N> __global__ void __launch_bounds__(256) trace(Ray ray) { __shared__ int a[N]; ray.at(1.f); }
        int blocks(int);
        void draw(Ray ray, int n) { trace<4><<<blocks(n), n > 1 ? 8 : 1>>>(ray); ray.at(1.f); }
        """
    found = Measured(tmp_path, {"a.cu": source})
    assert found.uses("trace") == {"Ray::at(float) const": 1}
    assert found.uses("draw") == {"trace(Ray)": 1, "blocks": 1, "Ray::at(float) const": 1}
    assert (found.function("draw").flow, found.files["a.cu"].parse) == ("?E}", "ok")


def test_old_style_parameters_have_their_types(tmp_path):
    source = """
        struct node { int key; };
        static
        visit(n, root, each) struct node *root; int (*each)(); { return n ? each(root->key) : 0; }
        char *name(a, b) register a, b; { return visit(a) ? "" : 0; }
        """
    found = Measured(tmp_path, {"a.c": source})
    assert (found.function("visit").parameters_read, found.function("name").parameters_read) == (3, 1)
    assert (found.uses("visit", UseKind.PARAMETER_TYPE), found.files["a.c"].parse) == ({"node": 1}, "ok")


def test_annotations_and_lambdas_in_declarations(tmp_path):
    source = """
        struct Key { void use(int); void use(char); static int usual(); };
        void later(int (*get)() = [] { return 1; });
        static_assert([] { return true; }());
        struct Table {
            _Success_(return != 0) _When_(n > 0 && key, _Ret_notnull_)
            int find(_In_reads_(n) Key* key, _In_ int n) { key->use('a'); return n; }
            void sort(int (*get)() = [] { if (Key::usual()) return 1; return 0; }) {}
        };
        """
    found = Measured(tmp_path, source)
    assert found.uses("find") == {"Key::use(char)": 1}
    assert (found.values("Table", "WMC", "OCMIC", "OMMIC"), found.files["a.cpp"].parse) == ((3, 1, 2), "ok")


def test_imports_are_followed(tmp_path):
    found = Measured(
        tmp_path,
        {
            "part.cppm": "export module geo.shapes:part;\nexport struct A { void a(int); void a(char); void b(); };\n",
            "shapes.cppm": "module;\nexport module geo.shapes;\nexport import :part;\nmodule :private;\n",
            "body.cpp": "module geo.shapes;\nvoid A::b() { a('a'); }\n",
            "main.cpp": "import geo.shapes;\nimport geo.shapes;\nimport <stdio.h>;\nvoid run(A a) { a.a('a'); }\n",
        },
    )
    assert found.uses("run") == found.uses("b") == {"A::a(char)": 1}
    assert [each.kind for each in found.files["main.cpp"].imports] == ["io"]
    assert {file.parse for file in found.files.values()} == {"ok"}
    assert "not found" not in found.notes


def test_a_librarys_macros_declare_classes_and_are_no_calls(tmp_path):
    library = """
        namespace lib { struct Root {}; struct Part : Root {}; }
        #define PART(name) class name : public lib::Part
        #define BEGIN(name, base) struct name : base { int id() { return 1 ? 2 : 3; }
        #define END() };
        #define FAILURE(name) struct name : lib::Root {};
        #define CASE(name) struct name##_Case { void run(); }; void name##_Case::run()
        #define twice(x) ((x) + (x))
        """
    write_tree(tmp_path / "sdk", {"lib.h": library})
    source = """#include <lib.h>
        PART(Pump) { public: int rate(int n) { return n ? twice(n) : 0; } };
        BEGIN(Big, Pump) void start() { rate(1); } END()
        FAILURE(Dry)
        CASE(Starts) { Big().start(); }
        """
    found = Measured(tmp_path / "tree", source, include_dirs=(tmp_path / "sdk",))
    values = {name: found.values(name, "WMC", "DIT", "RFC") for name in found.rows()}
    assert values == {"Pump": (2, 2, 1), "Big": (1, 3, 2), "Dry": (0, 1, 0)}
    assert found.files["a.cpp"].parse == "ok"


def test_calls_in_and_around_declarations(tmp_path):
    found = Measured(
        tmp_path,
        {
            "a.h": """
                struct Slot { Slot(int = 0); static int usual(); }; struct Plain { int x; };
                template <class T> struct Box { Box(T); }; typedef Box<int> Number;
                struct Any { template <class T> Any(T); };
                struct Rack { static Slot spare; void turn(int n = Slot::usual()); void other(Plain); };
                """,
            "a.cpp": """#include "a.h"
                Slot Rack::spare(1);
                void Rack::turn(int n) {}
                #ifdef ANOTHER_SYSTEM
                void Rack::other(Plain) {}
                #endif
                Any fill(Plain& a, void* at) { Plain b; a = b; a.operator=(b); new (at) Slot; Number(1);
                    return Plain{}; }
                void hook() { Slot (*make)(Plain& plain) = nullptr; }
                """,
        },
    )
    assert found.values("Rack", "OMMIC", "OCMIC") == (2, 1)
    assert found.uses("fill") == {"Slot::Slot(int)": 1, "Box::Box(T)": 1}
    assert (found.uses("hook"), found.uses("hook", UseKind.TYPE)) == ({}, {"Slot": 1, "Plain": 1})


FRAMEWORKS = {
    "connect(a, &A::b, this, &A::c, Qt::QueuedConnection); connect(a, &A::b, this, &A::c);": {"ASYNC": 1},
    "qApp->processEvents(); QThreadPool::globalInstance();": {"ASYNC": 1},
    "QFile f(a); f.open(a); f.errorString(); f.fileName(); QFileInfo(a).suffix(); QFileInfo(a).exists();": {"IO": 2},
    "QSqlQuery query; query.bindValue(0, a); query.exec();": {"REMOTE": 1},
    "auto* web = new QNetworkAccessManager; web->get(a); web->setProxy(a);": {"REMOTE": 1, "IO": 1},
    "tcp::socket s(a); s.is_open(); s.async_read_some(a); net::post(s.get_executor(), a);": {"IO": 1, "ASYNC": 2},
    "asio::io_context loop; loop.run(); asio::steady_timer timer(loop); timer.async_wait(a);": {"ASYNC": 2},
    "curl_easy_setopt(a, 0, 0); curl_easy_perform(a);": {"REMOTE": 1},
    "std::unique_ptr<Shop::Stub> stub; stub->Buy(a); stub->AsyncBuy(a); stub.reset();": {"REMOTE": 1, "ASYNC": 1},
}


@pytest.fixture(scope="module")
def frameworks(tmp_path_factory):
    text = "".join(f"struct C{n} : QObject {{ void f{n}(A a) {{ {body} }} }};\n" for n, body in enumerate(FRAMEWORKS))
    return Measured(tmp_path_factory.mktemp("frameworks"), "#include <QObject>\n" + text)


@pytest.mark.parametrize("body", FRAMEWORKS)
def test_frameworks_need_not_be_installed(frameworks, body):
    uses = frameworks.function(f"f{list(FRAMEWORKS).index(body)}").code.uses
    counts = {
        name: sum(len(use.lines) for use in uses if use.api & getattr(Api, name)) for name in ("IO", "ASYNC", "REMOTE")
    }
    assert {name: count for name, count in counts.items() if count} == FRAMEWORKS[body]


def test_the_standard_library_is_bound_for_msvc_with_none_of_its_headers(tmp_path, monkeypatch, forked):
    monkeypatch.setattr(flags, "c_library_folders", list)
    monkeypatch.setattr(flags, "_ALWAYS", (*set(flags._ALWAYS) - {"-fPIC"}, "--target=x86_64-pc-windows-msvc"))
    source = """#include <stdexcept>
        #include <string>
        #ifdef _MSC_VER
        void say(std::runtime_error error, std::string text) { text.append(error.what()); }
        #endif
        """
    assert [use.bound for use in Measured(tmp_path, source).function("say").code.uses if use.member] == [True, True]
