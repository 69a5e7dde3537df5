"""Classes, functions and decisions, which come from the text."""

import math

import pytest

from extractor.cpp.syntax.lexer import split
from extractor.cpp.syntax.macros import MacroExpander, read_macro
from extractor.facts import Step, UseKind
from tests.support.cpp import Measured

FLOWS = {
    "if (a && b) return; else for (;;) break;": "RUN AND IF RETURN ELSE LOOP BREAK END END",
    "if (a) {} else if (b || c) {} else {}": "IF ELSE_IF RUN OR ELSE END",
    "a = a && b && c || !(a and b);": "RUN AND AND RUN OR RUN AND",
    "a = a ? b ? 1 : 2 : c ? 3 : 4;": "TERNARY TERNARY ELSE END ELSE TERNARY ELSE END END",
    "switch (a) { case 1: case 2: break; default: goto out; } out:;": "SWITCH CASE ALSO_CASE BREAK DEFAULT GOTO END",
    "do continue; while (a || b);": "DO_LOOP CONTINUE RUN OR END",
    "try { throw 1; } catch (int&& e) {} catch (...) {}": "TRY THROW CATCH CATCH END",
    "int&& r = static_cast<int&&>(a); for (auto&& x : all) {}": "LOOP END",
    "if (int n = a ? 1 : 0; n < b && c > 1) {}": "TERNARY ELSE END RUN AND IF END",
    "if constexpr (sizeof(int) > 2) {}": "IF END",
    "run([&](int&& x) -> bool { while (x) {} return all[0]; });": "LAMBDA LOOP END RETURN END",
    "a && run(0);": "RUN AND",
    "a = ({ if (b) c = 1; c; });": "IF END",
    "UNKNOWN_MACRO(a) if (b) {} UNKNOWN_LOOP(c) { if (c) {} }": "IF END IF END",
    "struct Local { void inner() { if (1) {} } }; while (a) {}": "LOOP END",
}


@pytest.fixture(scope="module")
def flows(tmp_path_factory):
    bodies = (f"void f{n}(int a, int b, int c) {{ {body} }}\n" for n, body in enumerate(FLOWS))
    return Measured(tmp_path_factory.mktemp("flows"), "int all[2];\n" + "".join(bodies))


@pytest.mark.parametrize("body", FLOWS)
def test_control_flow(flows, body):
    flow = flows.function(f"f{list(FLOWS).index(body)}").flow
    assert " ".join(Step(step).name for step in flow) == FLOWS[body]


def test_every_form_of_function_is_found(tmp_path):
    found = Measured(
        tmp_path,
        """
        template <class T> concept Small = requires(T t) { t.size; };
        template <class T, int N = (3 > 2)> struct Box {
            Box() : held{1}, other(2) {}
            ~Box();
            explicit operator bool() const { return true; }
            int operator()(int) &&;
            template <class U> void put(U u);
            Box& operator=(const Box&) = delete;
            friend bool operator<(Box, Box) { return true; }
            void (*callback)(int);
            int held, other : 3;
        };
        template <class T, int N> Box<T, N>::~Box() = default;
        template <class T, int N> template <class U> void Box<T, N>::put(U u) {}
        template <class T> requires Small<T> && (sizeof(T) > 1) T twice(T t) requires requires { t + t; } { return t; }
        void (*handler(int signal))(int) { return nullptr; }
        auto late() -> Box<int> { return {}; }
        int declared_only(int);
        Box<int> global{};
        extern "C" { int plain(void) { return 0; } }
        """,
    )
    assert {(each.owner, each.member) for each in found.functions} == {
        ("Box", "Box()"),
        ("Box", "~Box()"),
        ("Box", "operator bool() const"),
        ("Box", "operator()(int) &&"),
        ("Box", "put(U)"),
        ("Box", "operator=(const Box &)"),
        ("", "operator<(Box, Box)"),
        ("", "twice(T)"),
        ("", "handler(int)"),
        ("", "late()"),
        ("", "plain()"),
    }
    assert found.values("Box", "CountDeclMethod", "CountDeclInstanceVariable") == (6, 3)


def test_names_of_classes(tmp_path):
    found = Measured(
        tmp_path,
        """
        namespace geo::flat { inline namespace v2 { namespace {
        struct Outer { class Inner; union { int i; float f; }; };
        class Outer::Inner final {};
        typedef struct { int a; } Plain;
        template <class T> struct Box {};
        template <class T> struct Box<T*> {};
        template struct Box<int>;
        enum class Colour : char { red };
        void run() { struct Local {} local; struct Outer outer {}; }
        }}}
        """,
    )
    names = [each.name.removeprefix("geo::flat::") for each in found.files["a.cpp"].classes]
    assert names == ["Outer", "Outer$1", "Outer::Inner", "Plain", "Box", "Box", "run::Local"]


def test_unknown_macros_hide_nothing(tmp_path):
    found = Measured(
        tmp_path,
        """
        #include <absent/library.h>
        LIB_BEGIN_NAMESPACE
        #ifdef SOME_OTHER_SYSTEM
        void other() {}
        #endif
        class LIB_EXPORT LIB_DEPRECATED("old") Account : public lib::Object {
            DECLARE_DYNAMIC(Account)
            int balance GUARDED_BY(mutex) = 0;
            static const Limit MAX;
        public:
            LIB_API(int) close(_In_ HANDLE handle) LOCKS_EXCLUDED(mutex) { return handle ? 1 : 0; }
            Account();
            DISALLOW_COPY(Account);
        };
        LIB_ENUM(Colour) { red, green }
        TEST(Account, Closes) { if (true) {} }
        """,
    )
    assert [field.member for field in found.files["a.cpp"].classes[0].fields] == ["balance", "MAX"]
    assert [each.name for each in found.functions] == ["other", "close", "Account", "TEST(Account, Closes)"]
    assert found.values("Account", "WMC", "DIT") == (3, 1)


def test_c_may_use_the_keywords_of_cpp_and_old_definitions(tmp_path):
    source = """
        struct node { struct node *new; int class; };
        static int pick(a, b) int a; char *b; { return a ? 1 : 2; }
        int try(struct node *this) { if (this->new) return pick(this->class, ""); return 0; }
        """
    found = Measured(tmp_path, {"a.c": source})
    assert found.values("a.c", "CountDeclFunction", "SumCyclomatic", level="file") == (2, 4)
    assert found.values("node", "CountDeclInstanceVariable") == (2,)


def test_code_for_another_platform_has_size_and_decisions_but_no_couplings(tmp_path):
    found = Measured(
        tmp_path,
        """struct Clock { void tick(); };
        #ifdef SOME_OTHER_SYSTEM
        class Timer { Clock clock; int wait(int n) { std::lock_guard<std::mutex> hold(mutex);
        #ifdef FINE
            if (n) clock.tick();
        #else
            while (n) {} while (n) {}
        #endif
            return n; } };
        int both() { return 1; }
        #else
        int both() { return both() ? 1 : 2; }
        #endif
        #if 0
        it's not code {
        #endif
        """.rstrip(" "),
    )
    assert found.values("Timer", "WMC", "SLOC", "CountSynchronizedMethods") == (2, 7, 1)
    assert math.isnan(found.values("Timer", "CBO")[0])
    assert found.values("Clock", "CBO") == (0,)
    assert found.function("both").line == 12
    assert found.values("a.cpp", "CountLine", "CountLineCode", level="file") == (16, 15)


def test_macros_count_if_they_are_the_trees_and_defined_at_that_line(tmp_path):
    found = Measured(
        tmp_path,
        {
            "open.h": "#define CHECK(x) if (!(x)) return\n",
            "close.h": "#undef CHECK\n",
            "third_party/lib.h": "#define LIB_CHECK(x) if (!(x)) return\n",
            "a.cpp": """
                #include <assert.h>
                #include "third_party/lib.h"
                #include "open.h"
                void first(int n) { CHECK(n); assert(n); LIB_CHECK(n); }
                #include "close.h"
                void CHECK(int);
                void second(int n) { CHECK(n); }
                """,
        },
    )
    assert found.function("first").flow == Step.IF + Step.RETURN + Step.END
    assert found.function("second").flow == ""
    assert found.uses("first") == {}


@pytest.mark.parametrize(
    ("definitions", "text", "expected"),
    [
        (["A B", "B A"], "A", "A"),
        (["CAT(a, b) a##b", "AB 1"], "CAT(A, B) CAT(, x)", "1 x"),
        (["LOG(f, ...) log(f, ##__VA_ARGS__)"], "LOG(a) LOG(a, b, c)", "log(a) log(a, b, c)"),
        (["F(...) f(0 __VA_OPT__(,) __VA_ARGS__)"], "F() F(1)", "f(0) f(0, 1)"),
        (["CALL TWICE", "TWICE(x) x x"], "CALL(TWICE(1)) TWICE", "1 1 1 1 TWICE"),
        (["f(a) a*g", "g(a) f(a)"], "f(2)(9)", "2*f(9)"),  # the standard allows this reading, and 2*9*g
        ([f"M{n} M{n + 1} M{n + 1}" for n in range(40)], "M0;", "M0;"),  # too large, and so left alone
    ],
)
def test_expansion(definitions, text, expected):
    macros = {macro.name: macro for macro in map(read_macro, definitions)}
    tokens = split(text)
    assert MacroExpander(macros.get).expand(tokens, list(range(len(tokens))))[0] == split(expected)


def test_statements_tokens_and_parameters(tmp_path):
    found = Measured(
        tmp_path,
        """int sum(const int* in, int& out, int unused) {
            int total = 0, more;
            for (int i = 0; i < 1'0; ++i)
                total += in[i];
            out = total;
            return total;
        }
        """,
    )
    function = found.function("sum")
    # The function and two declarations; `for` with its update, two assignments and `return`.
    assert (function.code.declarations, function.code.statements, function.code.semicolons) == (3, 5, 6)
    assert (function.parameters_read, function.out_parameters, function.returns_value) == (1, 1, True)
    operands = [
        "sum",
        "in",
        "out",
        "unused",
        "total",
        "0",
        "more",
        "i",
        "0",
        "i",
        "1'0",
        "i",
        "total",
        "in",
        "i",
        "out",
        "total",
        "total",
    ]
    assert (function.code.operand_count, set(function.code.operands.split("\0"))) == (len(operands), set(operands))


def test_broken_and_extreme_files_say_so(tmp_path):
    found = Measured(
        tmp_path,
        {
            "open.cpp": "void done() { if (1) {} }\nvoid cut() { while (1) {\n",
            "stray.cpp": "BEGIN_FUNCTION\nif (1) return;\nEND_FUNCTION\n",
            "deep.cpp": "int f() { return " + "(" * 300 + "1" + ")" * 300 + "; }\n",
            "macro.cpp": "".join(f"#define M{n} M{n + 1}\n" for n in range(250)) + "int M0;\n",
            "long.cpp": "int g(int n) { " + "if (n) return 1; else " * 3000 + "return n" + " + n" * 10_000 + "; }\n",
        },
    )
    states = {path: (file.parse, file.problem) for path, file in found.files.items()}
    assert states == {
        "open.cpp": ("partial", "the { on line 2 has no matching bracket"),
        "stray.cpp": ("partial", "the `if` on line 2 is outside any function that could be recognised"),
        "deep.cpp": ("failed", "has brackets nested deeper than the limit of 256"),
        "macro.cpp": ("partial", "the macro on line 251 is too large to expand"),
        "long.cpp": ("ok", ""),
    }
    assert found.values("open.cpp", "SumCyclomatic", level="file") == (4,)
    assert found.values("long.cpp", "SumCyclomatic", level="file") == (3001,)


def test_a_lambda_outside_any_function_is_a_function(tmp_path):
    found = Measured(
        tmp_path,
        """struct Hook { template <class F> Hook(int, F); static Hook first; };
        int id;
        auto sign = [](int n) { if (n < 0) return -1; return [n] { return n ? 1 : 0; }(); };
        Hook Hook::first{1, [] { int local = 1; while (local) {} }};
        static Hook second(id, [] { for (;;) {} });
        """,
    )
    rows = found.rows("method")
    names = "sign::<lambda>", "Hook::first::<lambda>", "second::<lambda>"
    assert [(rows[name]["line"], rows[name]["Cyclomatic"]) for name in names] == [(3, 3), (4, 2), (5, 2)]
    assert found.uses("Hook::first::<lambda>", UseKind.READ) == {}
    assert (found.values("Hook", "WMC"), found.files["a.cpp"].parse) == ((1,), "ok")


def test_a_fields_lambda_is_no_method_and_its_variables_are_no_fields(tmp_path):
    found = Measured(
        tmp_path,
        """#include <mutex>
        struct Log { static void add(int); };
        struct Button { std::mutex mutex;
            void (*plain)() = [] {};
            int clicks = [this](int n) { std::lock_guard<std::mutex> hold(mutex); if (n) Log::add(n); return n; }(1);
        };
        """,
    )
    assert found.values("Button", "WMC", "CountDeclInstanceVariable", "OMMIC", "CountSynchronizedBlocks") == (
        0,
        3,
        1,
        1,
    )
    assert "are left out of every method's complexity: a.cpp:5." in found.notes


def test_a_value_parameter_may_be_compared_in_template_arguments(tmp_path):
    found = Measured(
        tmp_path,
        """#include <type_traits>
        struct Tuple {
            template <int N, std::enable_if_t<N < 4>* = nullptr> void small(int n) { if (n) {} }
            template <std::size_t I> typename std::enable_if<I < 4, int>::type at(int n) { return n ? 1 : 0; }
            bool operator>>(int) { return true; }
        };
        """,
    )
    assert {name: row["Cyclomatic"] for name, row in found.rows("method").items()} == {
        "small": 2,
        "at": 2,
        "operator>>": 1,
    }


def test_c_keeps_names_that_are_keywords_of_cpp(tmp_path):
    source = "struct class { int a; };\nint xor(int not) { return not ? 0 : _Generic(not, int: 1); }\n"
    found = Measured(tmp_path, {"a.c": source})
    assert (found.values("xor", "Cyclomatic", level="method"), found.uses("xor")) == ((2,), {})
    assert "class" in found.rows()
    assert "with the flags -std=gnu17." in found.notes


def test_contracts_and_consteval_blocks_are_no_syntax_errors(tmp_path):
    found = Measured(
        tmp_path,
        """
        void pre(int); void post(int);
        int half(int n) pre(n > 0);
        consteval { if (true) {} }
        struct Ring {
            consteval { int count = 0; }
            auto at(int i) const noexcept -> int pre(i >= 0 && i < 9)
                post(r : r >= 0) { if (i) pre(i); else (void) post(i); return first; }
            void each() { auto f = [](int k) pre(k > 0) { return k; }; }
            int first;
        };
        """,
    )
    assert found.files["a.cpp"].parse == "ok"
    assert found.uses("at") == {"pre(int)": 1, "post(int)": 1}
    assert found.values("Ring", "CountDeclInstanceVariable", "CountDeclMethod") == (1, 2)
