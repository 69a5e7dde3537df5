"""Lowers methods and fields."""

from tree_sitter import Node

from extractor.facts import FieldFacts, FunctionFacts, Line, UseKind, Visibility
from extractor.java.declarations import CONSTRUCTOR, FieldDecl, Flag, MethodDecl, TypeParameter
from extractor.java.lower import lombok
from extractor.java.lower.annotations import annotations_of, record_async_annotation
from extractor.java.lower.state import (
    STATEMENT,
    LoweringState,
    Parameter,
    Property,
    line_of,
    mark,
    mark_variable,
    unique,
)
from extractor.java.operations import EnterMethod, Leave
from extractor.java.signatures import member_name

METHOD_KINDS = (
    "method_declaration",
    "constructor_declaration",
    "compact_constructor_declaration",
    "annotation_type_element_declaration",
)
FIELD_KINDS = ("field_declaration", "constant_declaration", "local_variable_declaration")

_MODIFIERS = {
    "public": Flag.PUBLIC,
    "protected": Flag.PROTECTED,
    "private": Flag.PRIVATE,
    "static": Flag.STATIC,
    "abstract": Flag.ABSTRACT,
    "final": Flag.FINAL,
    "volatile": Flag.VOLATILE,
    "synchronized": Flag.SYNCHRONIZED,
}
_VISIBILITIES: dict[int, Visibility] = {Flag.PUBLIC: "public", Flag.PROTECTED: "protected", Flag.PRIVATE: "private"}


def modifiers_of(node: Node) -> int:
    """Returns the `Flag` bits of a declaration's modifiers."""
    first = node.child(0)
    flags = 0
    for modifier in first.children if first and first.type == "modifiers" else ():
        flags |= _MODIFIERS.get(modifier.type, 0)
    return flags


def visibility_of(flags: int) -> Visibility:
    """Returns the visibility that a declaration's `Flag` bits give it."""
    return _VISIBILITIES.get(flags & (Flag.PUBLIC | Flag.PROTECTED | Flag.PRIVATE), "default")


def type_parameters_of(state: LoweringState, node: Node) -> list[TypeParameter]:
    """Returns the type parameters of a generic class or method."""
    found = []
    listed = node.child_by_field_name("type_parameters")
    for parameter in listed.named_children if listed else ():
        parts = {part.type: part for part in parameter.named_children}
        bounds = parts["type_bound"].named_children if "type_bound" in parts else []
        found.append(TypeParameter(state.text(parts.get("type_identifier")), [state.type_text(b) for b in bounds]))
    return found


def parameters_of(state: LoweringState, node: Node | None) -> list[Parameter]:
    """Returns the parameters in a parameter list."""
    found = []
    for each in node.named_children if node else ():
        if each.type == "formal_parameter":
            written = state.type_text(each.child_by_field_name("type"), each.child_by_field_name("dimensions"))
            found.append(Parameter(state.text(each.child_by_field_name("name")), written, 0, each))
        elif each.type == "spread_parameter":
            parts = [part for part in each.named_children if part.type != "modifiers"]
            found.append(Parameter(state.text(parts[-1]), f"{state.type_text(parts[0])}[]", Flag.VARARGS, each))
    return found


def first_line(state: LoweringState, node: Node) -> int:
    """Returns the first line of a declaration, including its Javadoc."""
    row = above = node.start_point[0]
    lines, javadocs = state.source.lines, state.source.javadocs
    while above and above not in javadocs and not lines[above - 1] & Line.CODE:
        above -= 1
    return javadocs.get(above, row) + 1


def lower_method(state: LoweringState, node: Node) -> None:
    """Translates a method or constructor into facts and operations in `state`, and adds it to the current class."""
    owner = state.classes[-1]
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    returns = state.type_text(node.child_by_field_name("type"), node.child_by_field_name("dimensions"))
    is_compact = node.type == "compact_constructor_declaration"
    parameters = owner.components if is_compact else parameters_of(state, node.child_by_field_name("parameters"))
    flags = written_flags = modifiers_of(node)
    if owner.declared.flags & Flag.INTERFACE and not flags & Flag.PRIVATE:
        flags |= Flag.PUBLIC if body else Flag.PUBLIC | Flag.ABSTRACT
    types, word = [each.type for each in parameters], state.text(name)
    signature = member_name(word, types)
    facts = FunctionFacts(
        name=word,
        owner=owner.facts.key,
        member=unique(signature, owner.members),
        line=line_of(name),
        first_line=first_line(state, node),
        last_line=state.last_line(node),
        visibility=visibility_of(written_flags),
        has_body=body is not None,
        is_static=bool(flags & Flag.STATIC),
        is_constructor=not returns,
        is_synchronized=bool(flags & Flag.SYNCHRONIZED),
        returns_value=returns not in ("", "void"),
        stable_name=state.stable_name(signature),
        digest=state.digest(node.start_byte, node.end_byte),
    )
    owner.current_member = signature
    if state.may_use_frameworks:
        _read_annotations(state, node, facts, parameters, returns)
    state.emit(EnterMethod(len(state.facts.functions), len(owner.declared.methods)), node)
    state.facts.functions.append(facts)
    owner.declared.methods.append(
        MethodDecl(
            facts.name if returns else CONSTRUCTOR,
            flags | (parameters[-1].flags if parameters else 0),
            type_parameters_of(state, node),
            types,
            returns or "void",
            facts.member,
            _thrown_types(state, node, body),
        )
    )
    state.enter_region(facts.code, node.start_byte, node.end_byte)
    facts.code.declarations += 1
    mark(state.member_heads, node, body.prev_sibling if body else node)
    state.returns.expected = state.written(returns or "void", name)
    variables = [
        state.declare(p.name, state.written(p.type, p.node, UseKind.PARAMETER_TYPE), p.node) for p in parameters
    ]
    state.visit(body, STATEMENT)
    facts.flow = "".join(state.flow)
    facts.deepest_line, facts.locked = state.locations.deepest_line, state.locations.locked
    if facts.is_synchronized and body:
        facts.locked.insert(0, (facts.line, facts.last_line))
    facts.parameters_read = sum([variable.is_read for variable in variables])
    state.leave_region()
    state.emit(Leave())


def _thrown_types(state: LoweringState, method: Node, body: Node | None) -> list[str]:
    if state.text_bytes.find(b"throws", method.start_byte, body.start_byte if body else method.end_byte) < 0:
        return []
    clauses = [each for each in method.named_children if each.type == "throws"]
    return [state.type_text(each) for clause in clauses for each in clause.named_children]


def _read_annotations(
    state: LoweringState, node: Node, facts: FunctionFacts, parameters: list[Parameter], returns: str
) -> None:
    owner, own = state.classes[-1], annotations_of(state, node)
    record_async_annotation(facts, own, owner.annotations)
    facts.is_synchronized |= lombok.SYNCHRONIZED in own
    if lombok.BUILDER in own:
        collected = [Property(each.name, each.type, annotations_of(state, each.node)) for each in parameters]
        owner.builders.append((own, collected, returns or facts.name, facts.is_static or facts.is_constructor))


def lower_field(state: LoweringState, node: Node) -> None:
    """Translates a field declaration into operations in `state`, and adds its variables to the current class."""
    state.trace_declaration(node)
    flags = modifiers_of(node)
    is_constant = bool(state.classes[-1].declared.flags & Flag.INTERFACE)
    state.code.declarations += 1
    for declarator in node.children_by_field_name("declarator"):
        written = state.type_text(node.child_by_field_name("type"), declarator.child_by_field_name("dimensions"))
        name = state.text(declarator.child_by_field_name("name"))
        add_field(state, FieldDecl(name, flags, written), declarator, is_constant)
        state.classes[-1].current_member = name
        if state.may_use_frameworks:
            state.classes[-1].field_annotations[name] = annotations_of(state, node)
            if declarator.child_by_field_name("value"):
                state.classes[-1].initialised.add(name)
        slot = state.written(written, declarator, UseKind.FIELD_TYPE)
        state.visit(mark_variable(state, state.member_heads, node, declarator), slot)


def add_field(state: LoweringState, declared: FieldDecl, node: Node, is_constant: bool = False) -> None:
    """Adds a field to the current class. A constant of an enum or an interface is implicitly public and static."""
    owner, says_static = state.classes[-1], bool(declared.flags & Flag.STATIC)
    declared.flags |= Flag.PUBLIC | Flag.STATIC if is_constant else 0
    owner.declared.fields.append(declared)
    owner.facts.fields.append(
        FieldFacts(declared.name, line_of(node), says_static or is_constant, is_constant and not says_static)
    )
