"""Calls are bound by static types, never by name alone."""

from collections import defaultdict

import faultrank
from extractor.facts import UseKind
from tests.support import FIXTURES, java_rows, java_sources, java_system, write_tree


def targets_by_line(system, path):
    found = defaultdict(set)
    for region in next(file for file in system.files if file.source.path == path).regions:
        for use in region.code.uses:
            for line in use.lines if use.kind is UseKind.CALL else ():
                found[line].add(f"{use.owner.rpartition('.')[2]}.{use.member}")
    return found


def test_each_call_has_the_target_written_beside_it():
    sources = java_sources(FIXTURES / "binding")
    lines = enumerate(sources["zoo/Keeper.java"].splitlines(), 1)
    expected = {number: set(line.split("//-> ")[1].split("; ")) for number, line in lines if "//-> " in line}
    assert targets_by_line(java_system(sources), "zoo/Keeper.java") == expected


def test_a_method_that_only_looks_like_a_lock_or_a_wait_is_neither():
    rows = java_rows("""
        class Door { void lock() { } void await() { } }
        class A { void f(Door d, java.util.concurrent.locks.ReentrantLock l) { d.lock(); d.await(); l.lock(); } }
    """)
    assert (rows["A"]["CountLockCalls"], rows["A"]["CountWaitNotify"]) == (1, 0)


def test_a_missing_library_costs_only_its_own_references():
    rows = java_rows("""
        import org.gone.*;
        class Job { void run() { } }
        class A extends Service {
            void f(Job job, Queue queue) { log.info(() -> job.run()); queue.take().run(); queue.lock.notifyAll(); }
        }
    """)
    a = rows["A"]
    assert (a["DIT"], a["OMMIC"], a["CountWaitNotify"], a["RFC"]) == (2, 1, 1, 6)


def test_classes_of_one_name_stay_apart_and_the_nearest_is_meant():
    system = java_system(
        {
            f"{module}/p/{name}.java": text
            for module in ("old", "new")
            for name, text in {
                "Base": "package p; class Base { }",
                "Sub": "package p; class Sub extends Base { }",
            }.items()
        }
    )
    parents = {each.file.source.path: [p.file.source.path for p in each.parents] for each in system.classes}
    assert parents["old/p/Sub.java"] == ["old/p/Base.java"]
    assert parents["new/p/Sub.java"] == ["new/p/Base.java"]


def test_a_private_member_class_hides_an_inherited_one():
    rows = java_rows("""
        interface Top { class Entry { } }
        class Middle implements Top { private class Entry { } }
        class Outer { static class Entry { } static class Low extends Middle { Entry entry; } }
    """)
    assert (rows["Outer.Entry"]["OCAEC"], rows["Top.Entry"]["OCAEC"]) == (1, 0)


def test_an_import_on_demand_brings_only_public_classes():
    rows = java_rows(
        {
            "a/T.java": "package a; class T { }",
            "b/T.java": "package b; public class T { }",
            "U.java": "import a.*; import b.*; class U { T t; }",
        }
    )
    assert (rows["a.T"]["OCAEC"], rows["b.T"]["OCAEC"]) == (0, 1)


def test_an_import_on_demand_leaves_out_inherited_classes():
    declared = "package p; interface I { class T { } } class A implements I { } class B { static class T { } }"
    rows = java_rows({"p/A.java": declared, "p/U.java": "package p; import p.A.*; import p.B.*; class U { T t; }"})
    assert (rows["p.I.T"]["OCAEC"], rows["p.B.T"]["OCAEC"]) == (0, 1)


def test_cyclic_inheritance_costs_only_its_edges():
    rows = java_rows("class A extends B { void f() { g(); } } class B extends A { void g() { } } class C extends A { }")
    assert [rows[name]["NOC"] for name in "ABC"] == [1, 0, 0]
    assert rows["A"]["RFC"] == 2


def test_lomboks_accessors_and_builders_can_be_called_but_are_not_written_methods():
    rows = java_rows("""
        import lombok.*;
        class Street { void sweep() { } }
        @Data @Builder class House { Street street; boolean sold; }
        class A {
            void f(House h) { h.getStreet().sweep(); h.setSold(h.isSold()); }
            void g() { House.builder().sold(true).build().getStreet(); }
        }
    """)
    assert (rows["House"]["WMC"], rows["House"]["OMMEC"], rows["Street"]["OMMEC"]) == (0, 5, 1)


def test_generated_code_is_a_library_for_the_rest(tmp_path):
    write_tree(
        tmp_path,
        {
            "Stub.java": "// Generated. DO NOT EDIT!\nclass Stub extends Thread { Part part() { return null; } }",
            "Part.java": "class Part { void use() { } }",
            "Client.java": "class Client extends Stub { void f() { part().use(); } }",
        },
    )
    rows = faultrank.metrics(tmp_path).set_index("class")
    assert list(rows.index) == ["Client", "Part"]
    assert rows.loc["Client", ["DIT", "ClassThread", "CBO", "OMMIC"]].tolist() == [3, 1, 1, 1]


def test_the_settings_extend_the_lists_of_library_names(tmp_path):
    write_tree(tmp_path, {"A.java": "import io.netty.Channel; class A { void f(Channel c) { c.flush(); } }"})
    assert faultrank.metrics(tmp_path)["LibraryMethodCalls"].tolist() == [0]
    write_tree(tmp_path, {"faultrank.toml": '[libraries.java]\nio = ["io.netty.*"]\n'})
    assert faultrank.metrics(tmp_path)["LibraryMethodCalls"].tolist() == [1]
