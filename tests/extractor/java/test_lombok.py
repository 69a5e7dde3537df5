"""Each chain reaches `Room.use` only if the members that Lombok generates on the way are known."""

import pytest

from tests.support import java_rows, java_system

HEAD = "import lombok.*; import lombok.experimental.*; import java.util.*; class Room { void use() { } }"


@pytest.mark.parametrize(
    ("classes", "body"),
    [
        ("", "val r = new Room(); r.use();"),
        ("", "for (lombok.val r : new ArrayList<Room>()) r.use();"),
        ("@Data @Accessors(fluent = true) class S { int n; Room room; }", "new S().n(1).room().use();"),
        ('@Getter @Accessors(prefix = {"_", "m"}) class S { Room mRoom; }', "new S().getRoom().use();"),
        ("@Accessors(fluent = true) class S { static class T { @Getter Room r; } }", "new S.T().r().use();"),
        ("@Data class S<T> { T held; }", "new S<Room>().setHeld(null).getHeld().use();"),
        ("@Value @With class S { int n; Room room; }", "new S(1, null).withN(2).getRoom().use();"),
        ('@Value(staticConstructor = "of") class S<T> { T held; }', "S.of(new Room()).getHeld().use();"),
        ('@RequiredArgsConstructor(staticName = "of") class S { final Room r; int n; }', "S.of(null).r.use();"),
        ("@AllArgsConstructor class S { java.util.function.Consumer<Room> c; }", "new S(r -> r.use());"),
        (
            '@Builder(builderMethodName = "a", buildMethodName = "z", setterPrefix = "with") class S { Room r; }',
            "S.a().withR(null).z().r.use();",
        ),
        (
            "@Builder class S { @Singular List<Room> entries; @Singular Map<S, S> boxes; Room r; }",
            "S.builder().entry(null).box(null, null).clearEntries().build().r.use();",
        ),
        ("class S { Room r; @Builder S(int size) { } }", "S.builder().size(1).build().r.use();"),
        ("@Builder class S { Room r; static class SBuilder { } }", "S.builder().r(null).build().r.use();"),
        (
            "@SuperBuilder class P { int n; } @SuperBuilder class S extends P { Room r; }",
            "S.builder().n(1).r(null).n(2).build().r.use();",
        ),
        (
            "class P { Room getR() { return null; } } @Getter class S extends P { @Getter(AccessLevel.NONE) int r; }",
            "new S().getR().use();",
        ),
    ],
)
def test_chain(classes, body):
    rows = java_rows(f"{HEAD} {classes} class A {{ void f() {{ {body} }} }}")
    assert rows["Room"]["OMMEC"] == 1 + body.count("new Room()")


def test_val_is_a_class_unless_it_is_lomboks():
    assert java_rows("class val { void f() { } } class A { void g() { val v = null; v.f(); } }")["A"]["OMMIC"] == 1


def test_a_logger_has_its_type_but_is_no_written_field():
    (subject,) = java_system('@lombok.extern.java.Log class A { void f() { log.info(""); } }').classes
    assert ("java.util.logging.Logger", "info(String)") in {(u.owner, u.member) for u in subject.methods[0].code.uses}
    assert subject.facts.fields == []


@pytest.mark.parametrize(("imported", "expected"), [("lombok.Synchronized", 1), ("kotlin.jvm.Other", 0)])
def test_synchronized(imported, expected):
    rows = java_rows(f"import {imported}; class A {{ @Synchronized void f() {{ }} }}")
    assert rows["A"]["CountSynchronizedMethods"] == expected
