"""Lowers classes, interfaces, enums and records."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractor.discovery.text import RefusedFileError
from extractor.facts import ClassFacts, UseKind
from extractor.java.declarations import ClassDecl, FieldDecl, Flag
from extractor.java.lower import implicit, lombok
from extractor.java.lower.annotations import annotations_of, is_stub
from extractor.java.lower.members import (
    FIELD_KINDS,
    METHOD_KINDS,
    add_field,
    first_line,
    lower_field,
    lower_method,
    modifiers_of,
    parameters_of,
    type_parameters_of,
)
from extractor.java.lower.state import (
    STATEMENT,
    LoweringState,
    OpenClass,
    handles,
    line_of,
    mark,
    unique,
    unmark_inside,
)
from extractor.java.operations import DEFERRED, UNKNOWN, Declare, EnterClass, Leave, New
from extractor.java.signatures import simple_type_name

MAX_CLASS_NESTING = 100

_SUPERCLASSES = {"enum_declaration": "java.lang.Enum<{}>", "record_declaration": "java.lang.Record"}
_INTERFACE_KINDS = ("interface_declaration", "annotation_type_declaration")
CLASS_KINDS = ("class_declaration", *_SUPERCLASSES, *_INTERFACE_KINDS)


@handles(*CLASS_KINDS)
def _local_class(state: LoweringState, node: Node, expected: int) -> int:
    declaration = Declare(ClassDecl("", "", 0))
    state.emit(declaration)  # before its body, which may name it
    declaration.declared = lower_class(state, node)
    return UNKNOWN


def lower_class(state: LoweringState, node: Node) -> ClassDecl:
    """Translates a named class and its members into facts and operations in `state`, and returns its declaration."""
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    flags = modifiers_of(node) | (Flag.INTERFACE if node.type in _INTERFACE_KINDS else 0)
    if state.classes and state.classes[-1].declared.flags & Flag.INTERFACE:
        flags |= Flag.PUBLIC
    if node.type == "interface_declaration" and is_stub(state, node):
        flags |= Flag.STUB
    declared = ClassDecl(state.text(name), "", flags, type_parameters_of(state, node))
    declared.superclass = _SUPERCLASSES.get(node.type, "").format(declared.simple_name)
    if node.type == "annotation_type_declaration":
        declared.interfaces.append("java.lang.annotation.Annotation")
    for clause in node.named_children:
        if clause.type == "superclass" and clause.named_children:
            declared.superclass = state.type_text(clause.named_children[-1])
        elif clause.type in ("super_interfaces", "extends_interfaces") and clause.named_children:
            declared.interfaces += [state.type_text(each) for each in clause.named_children[-1].named_children]
    facts = _facts(state, declared.simple_name, line_of(name), first_line(state, node), node)
    with _inside(state, declared, facts, node.start_byte, node.end_byte) as opened:
        state.trace_declaration(node)
        state.code.declarations += 1
        mark(state.declarative, node, (body and body.prev_sibling) or name)
        opened.annotations = annotations_of(state, node)
        opened.components = parameters_of(state, node.child_by_field_name("parameters"))
        for each in opened.components:
            add_field(state, FieldDecl(each.name, Flag.PRIVATE | each.flags, each.type), each.node)
            state.written(each.type, each.node, UseKind.FIELD_TYPE)
        _lower_members(state, body.named_children if body else [])
        if state.may_use_frameworks:
            lombok.add_members(state.classes)
        implicit.add_members(declared, node.type, len(opened.components))
    return declared


def lower_implicit_class(state: LoweringState, name: str, members: list[Node]) -> ClassDecl:
    """Translates methods and fields outside any class into one implicit class called `name`, and returns it."""
    declared = ClassDecl(name, "", Flag.FINAL)
    facts = _facts(state, name, line_of(members[0]), first_line(state, members[0]), members[-1])
    with _inside(state, declared, facts, members[0].start_byte, members[-1].end_byte):
        _lower_members(state, members)
    return declared


def lower_creation(state: LoweringState, creation: New, node: Node, body: Node | None) -> int:
    """Appends the operations of a `new`, with its anonymous class if it has a `body`, and returns the `new`'s index."""
    slot = state.emit(creation, node)
    if body:
        outer = state.classes[-1]
        outer.anonymous_classes += 1
        facts = _facts(state, f"new {simple_type_name(creation.type)}", creation.line, creation.line, body)
        facts.name, facts.is_anonymous = f"{outer.facts.name}${outer.anonymous_classes}", True
        creation.anonymous = ClassDecl("", "", 0)
        if creation.expected == DEFERRED:  # its body comes next, and cannot wait
            creation.expected = UNKNOWN
        unmark_inside(state, body)
        with _inside(
            state,
            creation.anonymous,
            facts,
            body.start_byte,
            body.end_byte,
            not "".join(creation.type.split()).endswith("<>"),
        ):
            _lower_members(state, body.named_children)
    return slot


def _facts(state: LoweringState, simple_name: str, line: int, first: int, last: Node) -> ClassFacts:
    prefix = state.classes[-1].facts.name if state.classes else state.package
    name = f"{prefix}.{simple_name}" if prefix else simple_name
    last_line, stable_name = state.last_line(last), state.stable_name(simple_name)
    return ClassFacts(key="", name=name, line=line, first_line=first, last_line=last_line, stable_name=stable_name)


@contextmanager
def _inside(
    state: LoweringState,
    declared: ClassDecl,
    facts: ClassFacts,
    start: int,
    end: int,
    writes_base_arguments: bool = True,
) -> Iterator[OpenClass]:
    if len(state.classes) >= MAX_CLASS_NESTING:
        raise RefusedFileError(f"classes nested more deeply than the limit of {MAX_CLASS_NESTING} levels")
    declared.key = facts.key = unique(facts.name, state.keys)
    facts.outer = state.classes[-1].facts.key if state.classes else ""
    state.emit(EnterClass(len(state.facts.classes), writes_base_arguments))
    state.facts.classes.append(facts)
    state.classes.append(OpenClass(declared, facts))
    state.enter_region(facts.code, start, end)
    yield state.classes[-1]
    state.leave_region()
    state.classes.pop()
    state.emit(Leave())


def _lower_members(state: LoweringState, members: list[Node]) -> None:
    for member in members:
        kind, state.classes[-1].current_member = member.type, ""
        if kind in METHOD_KINDS:
            lower_method(state, member)
        elif kind in FIELD_KINDS:
            lower_field(state, member)
        elif kind in CLASS_KINDS:
            state.classes[-1].declared.classes.append(lower_class(state, member))
        elif kind == "enum_constant":
            _lower_enum_constant(state, member)
        elif kind in ("enum_body_declarations", "ERROR"):
            _lower_members(state, member.named_children)
        elif kind in ("block", "static_initializer") or kind.endswith("_statement"):
            if kind == "static_initializer":
                mark(state.declarative, member.children[0])
            state.trace_declaration(member)
            state.visit(member, STATEMENT)


def _lower_enum_constant(state: LoweringState, node: Node) -> None:
    enum, name = state.classes[-1].declared, node.child_by_field_name("name")
    arguments = node.child_by_field_name("arguments")
    add_field(state, FieldDecl(state.text(name), Flag.ENUM_CONSTANT, enum.simple_name), node, is_constant=True)
    state.classes[-1].current_member = state.text(name)
    mark(state.declarative, node, arguments or name)
    creation = New(enum.simple_name, state.arguments(arguments), line_of(node), UNKNOWN, is_call=False)
    state.trace_declaration(node)
    lower_creation(state, creation, node, node.child_by_field_name("body"))
