"""The units that the hazard rules look at."""

import random

import pytest

from extractor.bodies import syntax
from extractor.cpp.bodies import build_unit
from extractor.cpp.syntax.lexer import split
from tests.support.cpp_bodies import inputs_of, show, show_type, unit_of

# No header is found, as in a few files cut from a project.
AROUND = """
#include "missing.h"
#define TWICE(x) do { x; x; } while (0)
using namespace std;
enum Colour { red };
struct Item { int size; Item* next; void use(); };
typedef Item* Handle;
using Table = std::map<int, Handle>;
int total;
class Store {
    Mutex mu_; std::mutex m; Table table_; std::unique_ptr<Item> owned_; int count_; static int made_;
    std::function<void()> done_;
    void run(); void take(int); void take(int, int);
"""
BODIES = {
    "MutexLock l(&mu_);": "MutexLock l(make MutexLock(&(this.mu_)))",
    "std::lock_guard<std::mutex>{m};": "make std::lock_guard<std::mutex>(this.m)",
    "std::unique_lock<std::mutex>(m);": "make std::unique_lock<std::mutex>(this.m)",
    "auto l = unique_lock<mutex>(m); l.unlock();": (
        "std::unique_lock<std::mutex> l(make std::unique_lock<std::mutex>(this.m)); std::unique_lock::unlock($l)"
    ),
    "count_ += other.count_ + made_ + total + red;": "+=(this.count_, +(+(+($other.count_, made_), total), red))",
    "{ int count_(1); count_++; } --count_;": "{int count_(1); ++($count_)}; --(this.count_)",
    "Item *a = NULL, b, c[2];": "Item* a(null); Item b(make Item()); Item[] c()",
    "auto p = new (std::nothrow) Item; delete p;": "Item* p(new Item()); Delete($p)",
    "delete[] new char[n];": "Delete(new char[]($n))",
    "new (raw) Item();": ",(make Item(), $raw)",
    "Handle h = (Handle) malloc(sizeof(Item)); free(h);": "Item* h(malloc(sizeof)); free($h)",
    "static_cast<Item*>(raw)->next->use();": "Item::use($raw.next)",
    "owned_->use(); owned_.reset();": "Item::use(this.owned_); std::unique_ptr::reset(this.owned_)",
    "table_.find(n)->second->size = 0;": "=(std::map::find(this.table_, $n).?second.size, 0)",
    "for (auto& [key, item] : table_) item->use();": "ForEach(this.table_, Item::use($item))",
    "for (int i = 0; i < n; ++i) continue;": "{int i(0); Loop(<($i, $n), continue, ++($i))}",
    "while (Item* i = find()) i->use();": "{Item* i(); Loop(=($i, ?find()), Item::use($i))}",
    "if (int r = close(n); r == -1) return; else run();": (
        "{int r(close($n)); If(==($r, -1), Return(), Store::run(this))}"
    ),
    "switch (int k = n) { case 1: case 2: run(); default: break; }": (
        "{int k($n); Switch($k, {Store::run(this)}, {break})}"
    ),
    "goto out; out: return;": "goto out; Labelled({}); Return()",
    "try { throw n; } catch (const Item& e) { e.size; } catch (...) { throw; }": (
        "Try({Throw($n)}, Catch({$e.size}), Catch({Throw()}))"
    ),
    "post([this, c = count_](int k) { take(k, c); });": (
        "?post(Lambda({Store::take(this, $k, $c)}, int c(this.count_)))"
    ),
    "std::thread(&Store::run, this).detach();": (
        "std::thread::detach(make std::thread(Lambda({Store::run(this)}), this))"
    ),
    "done_();": "?operator()(this.done_)",
    "TWICE(n++); CHECK(n) << unknown_;": "{++($n); ++($n)}; <<(?CHECK($n), ?unknown_)",
    "\n#ifdef NOT_DEFINED\nm.lock();\n#else\nm.unlock();\n#endif\n": "std::mutex::unlock(this.m)",
    "n = n < 1 || count_ > (n) ? (n) - 1 : !n;": "=($n, ?:(||(<($n, 1), >(this.count_, $n)), -($n, 1), !($n)))",
    "take(n @ count_);": "Store::take(this, ?($n, ?(), this.count_))",
    "extern int size_of(Item*); size_of(0);": "size_of(0)",
    "consteval { int k = 0; } run();": "Store::run(this)",
}
SOURCE = (
    AROUND
    + "".join(f"void f{number}(int n, void* raw, Store& other) {{ {body} }}\n" for number, body in enumerate(BODIES))
    + "};"
)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    (given,) = inputs_of(tmp_path_factory.mktemp("store"), SOURCE)
    return given


@pytest.fixture(scope="module")
def methods(store):
    return {each.name: each for each in build_unit(store).methods}


@pytest.mark.parametrize(("number", "body"), list(enumerate(BODIES)))
def test_statements_and_expressions(methods, number, body):
    assert show(methods[f"f{number}"].body) == f"{{{BODIES[body]}}}"
    # A lock in a branch of `#ifdef` that was not taken may be the other half of what the body does.
    assert methods[f"f{number}"].is_complete == ("#ifdef" not in body)


def test_a_header_and_its_source_are_one_unit(tmp_path):
    header = """
        #define GUARDED_BY(x)
        class Queue : public Base {
          public:
            Queue(int limit); ~Queue(); virtual void drain() = 0;
          private:
            Queue(const Queue&);
            void push(Queue* to) EXCLUSIVE_LOCKS_REQUIRED(mu_, to->mu_);
            void peek() ABSL_NO_THREAD_SAFETY_ANALYSIS { ON_EXIT { mu_.Lock(); } }
            Mutex mu_;
            int size_ GUARDED_BY(mu_) = 0;
            long head_ ABSL_GUARDED_BY(mu_);
            long tail_ __attribute__((guarded_by(mu_)));
            const char* name_; char* const data_; volatile bool stop_; static thread_local int depth_;
        };
    """
    source = """#include "queue.h"
        namespace { int made; }
        static void helper() {}
        Queue::Queue(int limit) : Base(limit), size_(limit), data_(new char[limit]) {}
        Queue::~Queue() = default;
        void Queue::push(Queue* target) {}
    """
    unit = unit_of(tmp_path, {"queue.h": header, "other_name.cc": source})
    (queue,) = unit.classes
    fields, methods = ({each.name: each for each in part} for part in (unit.fields, reversed(unit.methods)))
    assert queue.is_complete
    assert queue.has_unknown_base
    guarded = {name: show(each.guarded_by) for name, each in fields.items() if each.guarded_by}
    assert guarded == dict.fromkeys(["size_", "head_", "tail_"], "this.mu_")
    assert show(fields["size_"].value) == "0"
    assert show_type(fields["name_"].type) == "char*"
    for flag, name in {"is_final": "data_", "is_volatile": "stop_", "is_thread_local": "depth_"}.items():
        assert [each.name for each in unit.fields if getattr(each, flag)] == [name]
    assert {each.visibility for each in (fields["made"], fields["mu_"], methods["helper"])} == {"private"}
    assert (
        show(methods["Queue"].body) == "{make Base($limit); =(this.size_, $limit); =(this.data_, new char[]($limit))}"
    )
    assert show(methods["~Queue"].body) == "{}"
    assert list(map(show, methods["push"].requires)) == ["this.mu_", "$target.mu_"]
    assert "NO_THREAD_SAFETY_ANALYSIS" in methods["peek"].annotations
    assert not methods["peek"].is_complete
    assert methods["drain"].is_overridable


def test_a_unit_depends_on_the_declarations_that_it_includes(tmp_path):
    guard = """
        struct Lock { void lock(); void unlock(); };
        struct Hold { Lock& held; Hold(Lock& l) : held(l) { held.lock(); } ~Hold() { held.unlock(); } };
    """

    def user(header):
        source = '#include "guard.h"\nvoid work(Lock& l) { Hold hold(l); }'
        return next(each for each in inputs_of(tmp_path, {"guard.h": header, "a.cc": source}) if "a.cc" in each.files)

    first = user(guard)
    assert build_unit(first).guard_classes == {"Hold"}
    assert user("\n" + guard.replace("held.lock();", "held.lock(); 1;")).key == first.key
    assert user(guard.replace("held.lock();", "")).key != first.key


def test_a_class_that_holds_a_permit_while_it_works_is_no_guard(tmp_path):
    source = """
        struct Limiter { bool Acquire(); void Release(); };
        struct Permit { Limiter* l; Permit() { l->Acquire(); } ~Permit() { l->Release(); } };
        struct BlockFile { Limiter* l; BlockFile() { l->Acquire(); } ~BlockFile() { l->Release(); } int Read(); };
        struct FileLock { Limiter* l; FileLock() { l->Acquire(); } ~FileLock() { l->Release(); } bool Owns(); };
        struct Scope { Limiter* l; Scope() { l->Acquire(); } ~Scope() { Release(); } void Release() { l->Release(); } };
    """
    (given,) = inputs_of(tmp_path, {"a.cc": source})
    assert build_unit(given).guard_classes == {"Permit", "FileLock", "Scope"}


def test_damaged_bodies_never_crash(store):
    chance = random.Random(7)
    words = split(" ".join(body for body in BODIES if "#" not in body))
    rows = SOURCE.split("\n")
    for _ in range(60):
        damaged = []
        for row in rows:
            head, brace, body = row.partition("other) {")
            tokens = split(body)
            for _ in range(chance.randrange(4) if brace and len(tokens) > 1 else 0):
                place = chance.randrange(len(tokens) or 1)
                word = chance.choice(words)
                tokens[place : place + chance.randrange(2)] = [word] * (word not in "{}" or chance.random() < 0.05)
            damaged.append(head + brace + " ".join(tokens))
        for method in build_unit(store._replace(texts=["\n".join(damaged)])).methods:
            nodes = list(syntax.walk(method.body)) if method.body else []
            assert len(set(nodes)) == len(nodes)
            assert all(method.line <= node.line <= len(rows) for node in nodes)


def test_a_member_of_an_unknown_type_is_not_bound_to_its_namesake_on_the_line(tmp_path):
    source = """
        struct Peer { int host; int port(); };
        void copy(Peer& peer, Uri& uri) {
            peer.host = uri.host;
            use(peer.port(), uri.port());
        }
    """
    (copy,) = unit_of(tmp_path, source).functions
    assert show(copy.body) == "{=($peer.host, $uri.?host); ?use(Peer::port($peer), ?port($uri))}"
