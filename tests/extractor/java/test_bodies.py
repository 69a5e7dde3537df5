"""The units that the Java front end builds for the hazard rules."""

import pickle
import random

import pytest

from extractor.bodies import syntax as ast
from extractor.bodies.control_flow import build_graph
from extractor.discovery.opening import open_tree
from extractor.discovery.text import RefusedFileError
from extractor.discovery.tree import Settings
from extractor.facts import UseKind
from extractor.java.bodies import build_unit, unit_inputs
from extractor.measure import measure
from extractor.running.cache import Cache
from extractor.running.run import Run
from tests.support import write_tree

CLASS = """import java.io.*; import java.util.*; import java.util.concurrent.locks.*; import lombok.*;
import org.absent.Client; import static org.absent.Checks.check;
class A extends Base {{
    int n; static int total; A other; List<A> all; Client client; final ReadWriteLock rw = null; enum Kind {{ ON }}
    A(int n) {{}} A next() {{ return other; }} static void reset() {{}} class Inner {{}}
    {}
}}"""
BASE = "class Base { protected int size; void save() throws java.io.IOException, IllegalStateException {} }"

# Statements, and their form as `show` writes it. `$x` is a local variable, `@A` is `this`, and `?` means not bound.
STATEMENTS = {
    "n = other.n + total + size;": "(= @A.n (+ @A.other.n total @A.size))",
    "int n = 1; n++; this.n += n;": "Declare(n 1) (++ $n) (+= @A.n $n)",
    "var self = this; self.n = ((A) null).n;": "Declare(self @A) (= $self.n null.n)",
    "reset(); A.reset(); next().reset(); super.save();": "reset() reset() (, @A.next() reset()) @A.save()",
    'use(Kind.ON, A.Kind.class, "a b", new int[n].length);': '?use(Kind.ON Kind.class "a b" (length new int(@A.n)))',
    "Client.open(); org.absent.Pool.get(); check(n);": "?open() ?get() ?check(@A.n)",
    "LOG.info(); Client.SHARED.send(); lock.lock();": "?LOG.?info() ?SHARED.?send() ?lock.?lock()",
    "all.forEach(each -> each.n++);": "@A.all.forEach(Lambda(each {Return((++ $each.n))}))",
    "all.forEach(A::next);": "@A.all.forEach(Lambda($0 {Return($$0.next())}))",
    "Runnable r = other::next;": "Declare(r Lambda({Return(@A.other.next())}))",
    "other.new Inner();": "new A.Inner(@A.other)",
    "if (other instanceof A a) a.next(); else ;": "If((instanceof (= $a @A.other)) $a.next() {})",
    "up: for (int i = 0; ; i++) continue up;": "{Declare(i 0) Labelled(up Loop({Jump(continue up)} (++ $i)))}",
    "for (var a : all) synchronized (a) { }": "ForEach(a @A.all {Synchronized($a {})})",
    'try (var r = new FileReader(""); client) { } catch (IOException | Error e) { throw e; } finally { n--; }': (
        'Try(Declare(r new java.io.FileReader("")) @A.client {}'
        " Catch(java.io.IOException java.lang.Error e {Throw($e)}) {(-- @A.n)})"
    ),
    "switch (n) { case 1: reset(); case 2: break; }": "Switch(@A.n {reset()} {Jump(break)})",
    "switch (other) { case A a when a.n > 0 -> reset(); default -> { } }": (
        "Switch(@A.other {(> $a.n 0) reset() Jump(break)} {{} Jump(break)})"
    ),
    "n = switch (n) { default -> total; };": (
        "(= @A.n Embedded(Labelled(yield Switch(@A.n {{(? total) Jump(break yield)}}))))"
    ),
    "@Cleanup Reader r = null; r.read();": "Try(Declare(r null) {$r.read()})",
}
GUARDS = {
    "this": "@A",
    "A.this": "@A",
    "itself": "@A.guarded",
    "other": "@A.other",
    "this.other.all": "@A.other.all",
    "A.total": "total",
    "A.class": "A.class",
    "rw.writeLock()": "@A.rw.writeLock()",
    "absent": "?absent",
    "the owner's lock": "?the owner's lock",
}
LOCKING = {
    "synchronized": "Synchronized(@A {})",
    "static synchronized": "Synchronized(A.class {})",
    "@Synchronized": "Synchronized(@A.$lock {})",
    '@Synchronized("other")': "Synchronized(@A.other {})",
    "@Locked static": "$LOCK.lock() Try({} {$LOCK.unlock()})",
    '@Locked.Read("rw")': "@A.rw.readLock().lock() Try({} {@A.rw.readLock().unlock()})",
}
DEEP = {
    "blocks": "{" * 2000 + "}" * 2000,
    "else-ifs": "if (n > 0) reset(); else " * 2000 + ";",
    "calls": "next()" + ".next()" * 2000 + ";",
    "loops": "for (int i = 0; ; ) " * 500 + ";",
    "tries": "try { reset(); } catch (Error e) { " * 500 + "}" * 500,
    "switches": "n = " + "switch (n) { default -> " * 500 + "0;" + "};" * 500,
    "cleanups": "@Cleanup Reader r = null; " * 500,
}
MEMBERS = {
    **{text: f"void m() {{ {text} }}" for text in STATEMENTS},
    **{text: f'@GuardedBy("{text}") int guarded;' for text in GUARDS},
    **{text: f"{text} void m() {{ }}" for text in LOCKING},
    **{name: f"void m() {{ {text} }} void sound() {{ }}" for name, text in DEEP.items()},
    "broken": "void m() { reset(; } void sound() { }",
    "long sum": "void m() { n = n" + " + n" * 2000 + "; }",
    "calls with types": "void m(Map<String, Reader> map) { map.get(null).read(); save(); client.send(); }",
    "inner": "void m(int size, int count) { new Base() { void run() { use(size, count, n, A.this.size, next()); } }; }",
    "case labels": "void m(Kind k) { use(" + "this.n, " * 50 + "0);" + "switch (k) { case ON: }\n" * 50 + "}",
    "requires": '@GuardedBy("a.rw") void m(A a) { }',
    "modifiers": "private volatile int v = 1; interface I { int C = 0; }"
    " record R(int... c) { R { } } @Value class V { int f; }",
}


def show(part):
    """Writes a node on one line."""
    match part:
        case list() | tuple() if not isinstance(part, ast.Type):
            return " ".join(filter(None, map(show, part)))
        case ast.Variable() | ast.Type():
            return part.name
        case ast.Constant():
            return part.text
        case ast.This():
            return f"@{part.owner.partition('@')[0]}"
        case ast.Local():
            return f"${part.variable.name}"
        case ast.Field():
            return ".".join(filter(None, [show(part.receiver), "?" * (not part.is_bound) + part.name]))
        case ast.Call():
            call = f"{'?' * (not part.target)}{part.name}({show(part.arguments)})"
            return ".".join(filter(None, [show(part.receiver), call]))
        case ast.New():
            return f"new {part.type.name}({show(part.arguments)})"
        case ast.Assign() | ast.Operation():
            return f"({part.operator} {show(list(ast.children(part)))})"
        case ast.Block():
            return f"{{{show(part.statements)}}}"
        case ast.Node():
            return f"{type(part).__name__}({show([getattr(part, name) for name in part.__match_args__])})"
    return part if isinstance(part, str) else ""


def measured(path, sources, cache=None):
    run = Run(jobs=1, cache=Cache(cache))
    with open_tree(write_tree(path, sources), None, Settings(all=True)) as tree:
        system = measure(tree, run)
        return system, {each.files[0]: each for each in unit_inputs(tree, system, run)}


@pytest.fixture(scope="module")
def units(tmp_path_factory):
    sources = {f"{number}/A.java": CLASS.format(text) for number, text in enumerate(MEMBERS.values())}
    _, inputs = measured(tmp_path_factory.mktemp("bodies"), sources | {"Base.java": BASE})
    return {name: build_unit(inputs[path]) for name, path in zip(MEMBERS, sources, strict=True)}


def method(unit, name="m"):
    return next(each for each in unit.methods if each.name == name)


@pytest.mark.parametrize("text", STATEMENTS)
def test_a_statement_has_its_form(units, text):
    assert show(method(units[text]).body.statements) == STATEMENTS[text]
    assert method(units[text]).is_complete


@pytest.mark.parametrize("text", GUARDS)
def test_a_guard_is_parsed_and_bound(units, text):
    assert [show(each.guarded_by) for each in units[text].fields if each.guarded_by] == [GUARDS[text]]


def test_a_method_can_require_the_lock_of_its_parameter(units):
    assert show(method(units["requires"]).requires) == "$a.rw"


@pytest.mark.parametrize("text", LOCKING)
def test_a_locked_method_has_its_lock_around_its_body(units, text):
    assert show(method(units[text]).body.statements) == LOCKING[text]


def test_a_call_has_its_target_types_and_checked_exceptions(units):
    read, get, save, send = (n for n in ast.walk(method(units["calls with types"]).body) if isinstance(n, ast.Call))
    assert (read.target, read.type.name, read.throws) == ("java.io.Reader.read", "int", ("java.io.IOException",))
    assert [each.name for each in get.owner.arguments] == ["java.lang.String", "java.io.Reader"]
    assert "java.lang.AutoCloseable" in get.type.supertypes
    assert (save.target, save.method, save.throws) == ("Base.save", ("Base", "save()"), ("java.io.IOException",))
    assert (send.target, send.owner) == ("", ast.Type("org.absent.Client", is_bound=False))


def test_an_inner_class_tells_its_own_fields_from_outer_ones_and_from_captured_variables(units):
    outer, inner = method(units["inner"]), method(units["inner"], "run")
    (call,), (creation,) = inner.body.statements, outer.body.statements
    assert show(call.arguments) == "@A$1.size $count @A.n @A.size @A.next()"
    assert call.arguments[1].variable is outer.parameters[1]
    assert (creation.type.name, creation.anonymous_class) == ("Base", inner.owner)


def test_fields_have_their_written_and_implied_modifiers(units):
    fields = {each.name: each for each in units["modifiers"].fields}
    assert {name for name, each in fields.items() if each.is_final} == {"rw", "ON", "C", "c", "f"}
    assert {name for name, each in fields.items() if each.is_static} == {"total", "ON", "C"}
    assert {name for name, each in fields.items() if each.visibility == "private"} == {"v", "c", "f"}
    assert (fields["v"].is_volatile, show(fields["v"].value)) == (True, "1")


@pytest.mark.parametrize("name", [*DEEP, "broken"])
def test_very_deep_or_broken_code_makes_only_its_method_incomplete(units, name):
    unit = units[name]
    assert (method(unit).is_complete, method(unit, "sound").is_complete) == (False, True)
    assert not unit.classes[0].is_complete
    assert build_graph(method(unit).body).entry


def test_a_case_label_is_not_taken_for_another_use(units):
    call = method(units["case labels"]).body.statements[0]
    assert show(call.arguments) == "@A.n " * 50 + "0"


def test_a_long_sum_is_not_deep(units):
    assert method(units["long sum"]).is_complete


def random_value(rng, depth):
    """Returns an expression of type A. Line breaks give each use a line of its own."""
    forms = ["other", "this", "p", "next()"] + (depth > 0) * [
        "#\n.other", "#\n.next()", "(#)", "((A) #)", "(#\n.n > 0 ? # : #)", "(other = #)", "new A(#\n.size)",
        "(new A[] { # })[0]", "Objects.requireNonNull(#)", "Optional.of(#)\n.map(A::next)\n.get()",
        "Optional.of(#)\n.map(x -> #)\n.get()", "(switch (#\n.n) { case 1 -> #; default -> { yield #; } })",
    ]  # fmt: skip
    first, *rest = rng.choice(forms).split("#")
    return "\n" + first + "".join(random_value(rng, depth - 1) + each for each in rest)


def random_statement(rng, depth):
    forms = ["#\n.n++;", "#\n.save();", "{ var v = #; }", "assert # != #;", "client\n.send(#);"] + (depth > 0) * [
        "if (# == # || # instanceof A) % else %", "for (total = 0; # != null; #\n.next()) %", "do % while (# == #);",
        "for (A a : #\n.all) %", "synchronized (#) { % }", "try (var r = #) { % } catch (Error e) { % } finally { % }",
        "switch (#\n.n) { case 1: % default: % }", "all\n.forEach(y -> { % });", "new Base() { void f() { % } };",
    ]  # fmt: skip
    fill = {"#": lambda: random_value(rng, 2), "%": lambda: random_statement(rng, depth - 1)}
    return "".join(fill[each]() if each in fill else each for each in rng.choice(forms))


def uses_in(body):
    for node in ast.walk(body):
        if isinstance(node, ast.Call) or (isinstance(node, ast.Field) and node.is_bound):
            yield node.line, node.name
        elif isinstance(node, ast.New) and node.type.storage != "array":
            yield node.line, "new" if node.anonymous_class else node.type.name


def test_a_body_has_exactly_the_calls_and_field_uses_of_the_facts(tmp_path):
    rng = random.Random(0)
    methods = [f"void m{n}(A p) {{ {random_statement(rng, 3)} }}" for n in range(60)]
    system, inputs = measured(tmp_path, {"A.java": CLASS.format("\n".join(methods)), "Base.java": BASE})
    bodies = {(each.owner, each.member): each.body for each in build_unit(inputs["A.java"]).methods}
    assert system.files[0].facts.parse == "ok"
    for function in system.files[0].facts.functions:
        uses = [use for use in function.code.uses if use.kind in (UseKind.CALL, UseKind.READ, UseKind.WRITE)]
        names = [(use.lines, use.member.partition("(")[0].partition("/")[0].rpartition(".")[2]) for use in uses]
        assert set(uses_in(bodies[function.owner, function.member])) == {(n, name) for at, name in names for n in at}


def test_damaged_files_still_give_units(tmp_path):
    rng, sources = random.Random(0), {}
    for number in range(50):
        text = CLASS.format(" ".join(MEMBERS[each] for each in rng.sample([*STATEMENTS, *LOCKING, "modifiers"], 8)))
        for _ in range(3):
            start = rng.randrange(len(CLASS), len(text))
            text = text[:start] + text[start + rng.randint(1, 9) :]
        sources[f"{number}/A.java"] = text
    _, inputs = measured(tmp_path, sources)
    assert len(inputs) > 25
    assert all(build_unit(each).classes for each in pickle.loads(pickle.dumps(list(inputs.values()))))


@pytest.mark.parametrize(
    ("edit", "reached"),
    [
        ({"Pool.java": "class Pool { Item take() { int n; } }"}, set()),
        ({"Pool.java": "class Pool { Item take() throws Exception { } }"}, {"User.java", "Guarded.java"}),
        ({"Item.java": "class Item implements AutoCloseable { int n; }"}, {"Pool.java", "User.java", "Guarded.java"}),
    ],
)
def test_a_key_changes_with_what_its_unit_depends_on(tmp_path, edit, reached):
    sources = {
        "Item.java": "class Item { int n; }",
        "Pool.java": "class Pool { Item take() { } }",
        "User.java": "class User { void m(Pool pool) { pool.take(); } }",
        "Guarded.java": 'class Guarded { @GuardedBy("Pool.take()") int n; }',
        "Other.java": "class Other { int n; }",
    }
    before, after = (measured(tmp_path / "tree", each, tmp_path / "cache")[1] for each in (sources, sources | edit))
    assert {path for path in sources if before[path].key != after[path].key} == reached | edit.keys()


def test_a_file_that_is_edited_during_the_run_is_refused(tmp_path):
    _, inputs = measured(tmp_path, {"Base.java": BASE})
    (tmp_path / "Base.java").write_text("class Other { }")
    with pytest.raises(RefusedFileError, match="edited during the run"):
        build_unit(inputs["Base.java"])
