"""The rule `unreleased-field`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import access_paths
from extractor.bodies.owned_fields import field_uses, is_managed_or_single, stopping_methods
from extractor.bodies.resources import (
    acquired_kind,
    describe,
    is_listed,
    is_new_by_name,
    is_subtype,
    may_join_parent,
    may_wrap,
    simple_name,
)
from extractor.bodies.unit import ClassDeclaration, FieldDeclaration, Method, Unit
from extractor.bodies.value_uses import Effect, is_handover, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UnreleasedField(HazardRule, frozen=True):
    """A class creates an executor, a stream or an object for a field, and does not release it when closed or destroyed.

    Threads, descriptors or memory are then lost with each object of the class. Release it in `close`, `stop` or the
    destructor, or keep it in a smart pointer.

    A field is left out if its value is returned, stored or passed to unknown code. So is a class with no such method,
    as its objects may be meant to last as long as the process.
    """

    name = "unreleased-field"
    title = "A class does not release what it owns"
    confidence = 0.6

    field: str
    source: str
    stopper: str

    reported = (
        Example(
            "java",
            """
            import java.util.concurrent.*;
            class Pool {
              private final ExecutorService workers = Executors.newFixedThreadPool(4); // reported
              private volatile boolean closed;
              void run(Runnable task) { if (!closed) workers.execute(task); }
              void close() { closed = true; }
            }
            """,
        ),
        Example(
            "cpp",
            """
            class Pool {
             public:
              Pool() : keys_(new int[8]), values_(new int[8]) {} // reported
              ~Pool() { delete[] keys_; }
             private:
              int* keys_;
              int* values_;
            };
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <cstdio>
            class Pipe {
             public:
              ~Pipe() { if (out_) fclose(out_); }
              bool start(const char* path) {
                fd_ = ::open(path, 1);
                out_ = fdopen(fd_, "wb");
                if (!out_) ::close(fd_);
                return out_ != nullptr;
              }
             private:
              int fd_;
              FILE* out_;
            };
            """,
        ),
        Example(
            "java",
            """
            class Pool {
              static class MemoryInput implements java.io.Closeable { public void close() { } }
              private final MemoryInput input = new MemoryInput();
              void close() { }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.concurrent.*;
            class Pool {
              private final ExecutorService workers = Executors.newFixedThreadPool(4);
              void run(Runnable task) { workers.execute(task); }
              void close() { workers.shutdown(); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            class Pool {
             public:
              Pool() : keys_(new int[8]) {}
              ~Pool() { clear(); }
             private:
              void clear() { delete[] keys_; }
              int* keys_;
            };
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for owner in unit.classes:
            stoppers = stopping_methods(owner, unit)
            if not stoppers or not field_uses(unit).is_end_visible(owner) or is_managed_or_single(owner, unit):
                continue
            at_stop = field_uses(unit).reached_from(stoppers)
            for field in owner.fields:
                if not _is_own(field, owner, unit):
                    continue
                created = _creation(field, owner, unit)
                if not created and (release := _forgotten_release(field, stoppers[0], at_stop, unit)):
                    yield cls(field.name, "", stoppers[0].name).at(stoppers[0], 0, [release], 0.6)
                elif created and (confidence := _confidence(field, at_stop, unit)):
                    member, value = created
                    end = Place(stoppers[0].file, stoppers[0].line, f"`{stoppers[0].name}`")
                    yield cls(field.name, describe(value), stoppers[0].name).at(member, value.line, [end], confidence)

    def message(self) -> str:
        if not self.source:
            return f"`{self.stopper}` tests whether `{self.field}` is open, and does not close it"
        return f"`{self.field}` holds the result of `{self.source}`, and `{self.stopper}` does not release it"

    def identity(self) -> str:
        return self.field


def _is_own(field: FieldDeclaration, owner: ClassDeclaration, unit: Unit) -> bool:
    """Returns whether only this unit can release what the field holds."""
    if field.is_static or field_uses(unit).is_used_by_initializer(field):
        return False
    if unit.language == "java":
        return field.visibility == "private" and not any("Getter" in each.annotations for each in (field, owner))
    return field.type.storage == "pointer" or is_listed("cpp.descriptor_types", field.type.name or "?")


def _creation(
    field: FieldDeclaration, owner: ClassDeclaration, unit: Unit
) -> tuple[Method | FieldDeclaration, ast.Expression] | None:
    for member, value in field_uses(unit).values(field):
        if unit.language == "cpp" and isinstance(value, ast.New) and not value.type.is_bound:
            # A widget of a library joins the parent that it is given, or the one that is being built.
            is_part = owner.has_unknown_base and isinstance(member, Method) and member.kind == "constructor"
            if is_part or may_join_parent(value):
                continue
        if acquired_kind(value, unit.language) or (_is_new_closeable(value) and not _ends_with_maker(value, unit)):
            return member, value
        if field.type.storage == "pointer" and is_new_by_name(value):
            # A release later in the same method may only clean up after a failure, before a handover.
            releases = (
                (method, use.node) for method, use in field_uses(unit).uses(field) if use.effect is Effect.RELEASED
            )
            if any(method is not member or node.line < value.line for method, node in releases):
                return member, value
    return None


def _is_new_closeable(value: ast.Expression) -> bool:
    type_ = ast.type_of(value)
    is_closeable = type_.storage != "array" and is_subtype(type_, "java.closeable")
    if not is_closeable or is_listed("java.in_memory", simple_name(type_)):
        return False
    if isinstance(value, ast.New):
        return type_.is_in_tree and not may_wrap(value)
    return type_.is_in_tree and is_new_by_name(value)


def _ends_with_maker(value: ast.Expression, unit: Unit) -> bool:
    """Returns whether a value comes from another field that is released, as a command may come from a session."""
    path = access_paths(unit).of(value.receiver) if isinstance(value, ast.Call) else None
    maker = access_paths(unit).fields.get(path.members[-1]) if path and path.members else None
    return maker is not None and any(use.effect is Effect.RELEASED for _, use in field_uses(unit).uses(maker))


def _confidence(field: FieldDeclaration, at_stop: set[Method], unit: Unit) -> float:
    """Returns how sure it is that the field's value is lost, or 0."""
    uses = list(field_uses(unit).uses(field))
    releasers = {method for method, use in uses if use.effect is Effect.RELEASED}
    if not releasers:
        others = (use for _, use in uses if not _schedules_task(use.node, field))
        return 0 if any(is_handover(use) or _takes_address(use.node) for use in others) else UnreleasedField.confidence
    if any(use.effect is Effect.KEPT and isinstance(use.node, ast.Call | ast.New) for _, use in uses):
        return 0  # another object keeps it too, as a parent keeps a child
    # The destructor may be that of another class, which keeps its own fields in this one.
    if unit.language == "java" or any(
        each.kind == "destructor" or (each in at_stop and use.effect is not Effect.BORROWED) for each, use in uses
    ):
        return 0
    if any(describe(use.node) == "join()" for _, use in uses):
        return 0  # whoever starts a thread is meant to wait for it
    # The class deletes it in the course of its work, so it is lost if the object is destroyed in between.
    return 0 if any(map(_may_be_last_call, releasers)) else UnreleasedField.confidence


def _schedules_task(node: ast.Node, field: FieldDeclaration) -> bool:
    """Returns whether a call gives the field's executor a task, which leaves its owner to stop it."""
    if not isinstance(node, ast.Call) or not isinstance(node.receiver, ast.Field):
        return False
    return node.receiver.name == field.name and node.name.startswith("schedule")


def _takes_address(node: ast.Node) -> bool:
    """Returns whether a call is given `&object->link`, which may put the object in an intrusive list."""
    for argument in node.arguments if isinstance(node, ast.Call) else ():
        match argument:
            case ast.Operation(operator="&", operands=[ast.Field(receiver=ast.Field() | ast.Local())]):
                return True
    return False


def _may_be_last_call(method: Method) -> bool:
    """Returns whether the users of a class may be meant to call a method before they destroy an object."""
    only_acts = not method.parameters and method.result.name == "void"
    return only_acts or method.is_static or is_listed("names.may_release_words", method.name)


def _forgotten_release(field: FieldDeclaration, destructor: Method, at_stop: set[Method], unit: Unit) -> Place | None:
    """Returns where a descriptor is closed, if the destructor tests whether it is open and still does not close it."""
    if unit.language != "cpp" or field.type.storage != "value":
        return None
    uses = list(field_uses(unit).uses(field))
    if any(method in at_stop and (use.effect is Effect.RELEASED or is_handover(use)) for method, use in uses):
        return None
    tests = [node.condition for node in uses_in(unit).nodes[destructor] if isinstance(node, ast.If)]
    if not any(use.node in tests for _, use in uses):
        return None
    closes = (Place(method.file, use.node.line, "closed") for method, use in uses if describe(use.node) == "close()")
    return next(closes, None)
