"""What code refers to, as the compiler binds it or by name."""

import pytest

from extractor.cpp.project import flags
from extractor.facts import UseKind
from tests.support.cpp import Measured


def test_only_written_calls_count(tmp_path):
    found = Measured(
        tmp_path,
        """
        struct Text {
            Text(const char*); Text(const Text&); ~Text();
            operator bool() const; Text& operator+=(int); int operator[](int);
            int* begin(); int* end(); void show(int); void show(double);
        };
        void take(Text);
        #define TWICE(x) x; x
        void implied(Text& text) { take("converted"); Text copy = text; if (text) {} for (int n : text) {} }
        void written(Text& text) {
            Text a("a"), b{"b"}; new Text("c"); take(Text("d"));
            text += 1; text[0]; TWICE(text.show(1.0)); auto pointer = &Text::begin;
        }
        struct Note : Text { Text title; Note() : Text("a"), title("b") {} };
        """,
    )
    assert found.uses("implied") == {"take(Text)": 1}
    assert found.uses("written") == {
        "Text::Text(const char *)": 4,
        "take(Text)": 1,
        "Text::operator+=(int)": 1,
        "Text::operator[](int)": 1,
        "Text::show(double)": 1,
        "Text::begin()": 1,
    }
    assert found.uses("Note") == {"Text::Text(const char *)": 2}
    assert found.uses("Note", UseKind.WRITE) == {"Note::title": 1}


def test_a_type_names_every_class_in_it(tmp_path):
    found = Measured(
        tmp_path,
        """
        template <class T> struct Pointer {};
        struct Key {}; struct Value { static int limit(); enum Sort { small }; };
        template <class T> struct Size { enum { bits }; };
        using Keys = Pointer<Key*>;
        template <class T> using Own = Pointer<T>;
        struct Table { Keys keys; Own<Key> a, b[2]; void put(const Keys&, Key*) {} };
        struct Bystander { int size() { auto sort = Value::small; return sizeof(Key) + Size<Key>::bits; } };
        """,
    )
    assert found.values("Table", "OCAIC", "OCMIC", "CBO") == (6, 3, 2)
    assert found.values("Bystander", "CBO") == (0,)


def test_templates_are_one_class_and_dependent_calls_are_bound_by_name(tmp_path):
    found = Measured(
        tmp_path,
        """
        struct T { void unrelated(); };
        template <class T> struct Base { void step(); void step(int); template <class U> void put(U) {} };
        template <> struct Base<void> { void special(); };
        template <class T> struct Child : Base<T> {
            void run(T& item) { this->step(1); Base<T>::step(); item.unrelated(); }
        };
        void use(Base<int>& a, Base<char>& b, Base<void>& c) { a.put(1); b.put(""); c.special(); }
        """,
    )
    primary, special = (each.key for each in found.files["a.cpp"].classes if each.name == "Base")
    assert found.uses("run") == {f"{primary}::step(int)": 1, f"{primary}::step()": 1, "unrelated": 1}
    assert found.uses("use") == {f"{primary}::put(U)": 2, f"{special}::special()": 1}
    assert found.values("Child", "DIT", "AMMIC") == (1, 2)


def test_multiple_and_virtual_inheritance(tmp_path):
    source = """
        struct Root {}; struct Left : virtual Root {}; struct Right : virtual Root {};
        struct Both final : public Left, private Right {};
        template <class D> struct Counted {}; struct Self : Counted<Self> {};
        """
    found = Measured(tmp_path, source)
    assert found.values("Both", "DIT", "CountClassBase") == (2, 2)
    assert found.values("Root", "NOC") == (2,)
    assert found.values("Self", "DIT", "CBO") == (1, 1)


def test_a_class_that_is_only_declared_is_the_nearest_of_its_name(tmp_path):
    found = Measured(
        tmp_path,
        {
            "a/engine.h": "struct Engine {};\n",
            "b/engine.h": "struct Engine {};\n",
            "b/car.cpp": "struct Engine;\nstruct Car { Engine* engine; };\n",
            "a/one.cpp": "namespace { struct Part { void a() {} }; }\nvoid one() { Part p; p.a(); }\n",
            "a/two.cpp": "namespace { struct Part { void a() {} }; }\nvoid two() { Part p; p.a(); }\n",
        },
    )
    (use,) = found.files["b/car.cpp"].classes[0].code.uses
    assert use.owner == found.files["b/engine.h"].classes[0].key
    assert found.uses("two") == {f"{found.files['a/two.cpp'].classes[0].key}::a()": 1}


def test_reads_and_writes(tmp_path):
    found = Measured(
        tmp_path,
        """
        int total;
        struct Cell { int a, b, c[2], *d; Cell* next;
            void go() { a = b; ++next->a; c[0] = 1; *d = 1; total += 1; int b = 0; b++; } };
        """,
    )
    assert found.uses("go", UseKind.WRITE) == {"Cell::a": 2, "Cell::c": 1, "total": 1}
    assert found.uses("go", UseKind.READ) == {"Cell::b": 1, "Cell::next": 1, "Cell::a": 1, "Cell::d": 1, "total": 1}


def test_calls_are_bound_through_a_missing_library(tmp_path):
    found = Measured(
        tmp_path,
        {
            "dock.h": """
                #include <QWidget>
                class DOCK_EXPORT Tab : public QWidget { Q_OBJECT
                public: Tab(QWidget* parent); QString title() const; int count(); void a(); void b(); void c();
                signals: void closed(QString why); };
                class Dock : public QWidget {
                    QList<Tab*> tabs; QPointer<Tab> current; QMutex mutex; QFile log;
                public slots: void refresh(QObject* sender); };
                """,
            "dock.cpp": """
                #include "dock.h"
                void Dock::refresh(QObject* sender) {
                    QMutexLocker hold(&mutex);
                    foreach (auto tab, tabs) if (tab->title().isEmpty()) emit tab->closed(tr("empty"));
                    current->a(); tabs.first()->b(); tabs.count();
                    auto cast = qobject_cast<Tab*>(sender); cast->c();
                    connect(new Tab(this), &Tab::closed, this, &QWidget::update);
                    log.write("x"); close();
                }
                """,
        },
    )
    inside = {name: count for name, count in found.uses("refresh").items() if name.startswith("Tab::")}
    names = "title() const", "a()", "b()", "c()", "Tab(QWidget *)"
    assert inside == {"Tab::closed(QString)": 2} | {f"Tab::{name}": 1 for name in names}
    assert found.values("Dock", "WMC", "DIT", "OCAIC") == (3, 1, 2)
    # `connect` and `close` are the widget's, and no calls on a socket.
    assert found.values("Dock", "CountSynchronizedMethods", "LibraryMethodCalls") == (1, 1)
    assert "headers not found: QWidget" in found.notes
    assert "-I" in found.notes


LIBRARY_CALLS = {
    "std::cout << 1 << text; std::ofstream file(text); file.write(0, 0); ::read(0, 0, 0);": {"LibraryMethodCalls": 4},
    "std::ostringstream local; local << 1 << text; buffer << 1; buffer.write(0, 0); text.find('a');": {},
    "std::filesystem::exists(text);": {"LibraryMethodCalls": 1, "CountNioCalls": 1},
    'std::getenv("HOME"); std::chrono::steady_clock::now();': {"StaticLibraryMethodCalls": 2},
    "auto hold = std::unique_lock(mutex); hold.unlock(); std::scoped_lock other{mutex};": {
        "CountSynchronizedBlocks": 2,
        "CountLockCalls": 1,
    },
    "pthread_mutex_lock(0); pthread_cond_signal(0); door.lock();": {"CountLockCalls": 1, "CountWaitNotify": 1},
    "++count; count.load(); flag = 1;": {"CountAtomicUses": 3},
    "std::async([] {}).get(); std::this_thread::sleep_for(std::chrono::seconds(1));": {
        "CountAsyncCalls": 2,
        "CountSleepCalls": 1,
    },
    "std::thread([] {}).detach();": {"ClassThread": 1},
    "try {} catch (int) { /* none */ } catch (...) { throw; }": {"CountEmptyCatchBlocks": 1},
    "EnterCriticalSection(0); CreateFileW(0); Sleep(1);": {
        "CountLockCalls": 1,
        "LibraryMethodCalls": 1,
        "CountSleepCalls": 1,
    },
    "boost::mutex::scoped_lock hold(mutex); boost::this_thread::sleep_for(1);": {
        "CountSynchronizedBlocks": 1,
        "CountSleepCalls": 1,
    },
    "Hold hold(wrapper); Hold* pointer; Generic<Wrapper> other(wrapper);": {"CountSynchronizedBlocks": 2},
    "Visit visit(door); Brief brief(wrapper);": {},
    "vendor::spin(); vendor::rest();": {"CountLockCalls": 1},
}
PREAMBLE = """
    struct Door { void lock() {} void unlock() {} };
    struct Visit { Visit(Door& door) : door(door) { door.lock(); } ~Visit() { door.unlock(); } Door& door; };
    struct Wrapper { void enter() { mutex.lock(); } void leave() { mutex.unlock(); } std::mutex mutex; };
    struct Hold { Hold(Wrapper& w) : w(w) { w.enter(); } ~Hold() { w.leave(); } Wrapper& w; };
    struct Brief { Brief(Wrapper& w) : w(w) { w.enter(); w.leave(); } ~Brief() { w.enter(); w.leave(); } Wrapper& w; };
    template <class M> struct Generic { Generic(M& m) : m(m) { m.lock(); } ~Generic() { m.unlock(); } M& m; };
    std::string text; std::ostringstream buffer; std::mutex mutex; std::atomic<int> count; Door door; Wrapper wrapper;
    struct Failure : std::runtime_error {};
    struct Pool { std::vector<std::thread> workers; };
    """
HEADERS = "atomic cstdlib filesystem fstream future iostream mutex sstream thread vector pthread.h unistd.h"


@pytest.fixture(scope="module")
def library_rows(tmp_path_factory):
    text = "".join(f"#include <{name}>\n" for name in HEADERS.split()) + PREAMBLE
    text += "".join(
        f"struct C{n} {{ volatile int flag; void f() {{ {body} }} }};\n" for n, body in enumerate(LIBRARY_CALLS)
    )
    return Measured(tmp_path_factory.mktemp("calls"), text, libraries={"cpp": {"lock": ["vendor::spin"]}}).rows()


@pytest.mark.parametrize("body", LIBRARY_CALLS)
def test_library_calls(library_rows, body):
    row = library_rows[f"C{list(LIBRARY_CALLS).index(body)}"]
    metrics = {metric for expected in LIBRARY_CALLS.values() for metric in expected}
    assert {metric: row[metric] for metric in metrics if row[metric]} == LIBRARY_CALLS[body]


def test_library_classes(library_rows):
    assert library_rows["Failure"]["DIT"] == 2  # runtime_error, then exception
    assert library_rows["Pool"]["ClassThread"] == 1


def test_the_standard_library_is_bound_with_no_compiler_installed(tmp_path, monkeypatch, forked):
    monkeypatch.setattr(flags, "c_library_folders", list)
    source = """
        #include <atomic>
        #include <iostream>
        #include <unistd.h>
        struct Log { std::atomic<int> count; void add() { std::cout << ++count << "\\n"; ::fsync(1); } };
        """
    found = Measured(tmp_path, source)
    assert found.values("Log", "LibraryMethodCalls", "CountAtomicUses") == (3, 1)
    assert "headers not found: unistd.h." in found.notes


def test_overloads_by_const_are_distinct(tmp_path):
    found = Measured(
        tmp_path,
        """#include <vector>
        struct Box { int get() const; int get(); };
        int Box::get() { return 1; }
        void open(Box& box) { box.get(); }
        struct List { std::vector<int> items; void change() { items.front(); } void look() const { items.front(); } };
        """,
    )
    assert (found.function("get").member, found.uses("open")) == ("get()", {"Box::get()": 1})
    assert found.values("List", "RFC") == (4,)


def test_a_method_that_each_platforms_file_defines_is_one_method(tmp_path):
    body = '#include "pipe.h"\nvoid Pipe::open(int) {}\n'
    found = Measured(
        tmp_path,
        {
            "pipe.h": "class Pipe { public: static void open(int); void open(char); };\n",
            "pipe-posix.cpp": body,
            "pipe-win32.cpp": body,
            "shared.cpp": '#include "pipe.h"\nvoid Pipe::open(char) { open(1); }\n',
        },
    )
    (other,) = found.files["pipe-win32.cpp"].functions
    assert (other.member, other.visibility, other.is_static) == ("open(int)", "public", True)
    assert found.values("Pipe", "RFC", "WMC", "CountDeclMethod", "SLOC") == (2, 2, 2, 4)


def test_a_base_that_is_written_as_decltype_is_found(tmp_path):
    text = "struct A {};\nA make();\nstruct B : decltype(make()) {};\nclass C : public decltype(make()) {};\n"
    found = Measured(tmp_path, {"a.cpp": text})
    assert found.values("B", "DIT", "CountClassBase") == found.values("C", "DIT", "CountClassBase") == (1, 1)
    assert found.values("A", "NOC") == (2,)
