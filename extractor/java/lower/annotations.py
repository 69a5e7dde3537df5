"""Reads framework annotations. Each is recognised through the file's imports, never by its simple name alone."""

import re

from tree_sitter import Node

from extractor.facts import Api, FunctionFacts, Use, UseKind
from extractor.java import frameworks
from extractor.java.declarations import Annotations
from extractor.java.lower.state import LoweringState

_WRITTEN = re.compile(r"@([\w.]+)")


def record_import(state: LoweringState, name: str) -> None:
    """Records the annotations that an import brings into scope. A single import takes priority over a `*` import."""
    known = frameworks.annotations_by_import().get(name, {})
    if name.endswith("*"):
        state.imported = known | state.imported
    else:
        state.imported[name.rpartition(".")[2]] = name
    state.may_use_frameworks |= bool(known)


def known_name(state: LoweringState, written: str) -> str:
    """Returns the full name of an annotation as written, if it is a known framework's annotation, or else ""."""
    name = state.imported.get(written, written)
    return name if name in frameworks.annotations_by_import() else ""


def annotations_of(state: LoweringState, node: Node) -> Annotations:
    """Returns the known annotations on a declaration, with their elements."""
    found: Annotations = {}
    first = node.child(0) if state.may_use_frameworks else None
    for each in first.named_children if first and first.type == "modifiers" else ():
        if name := known_name(state, state.text(each.child_by_field_name("name"))):
            found[name] = elements_of(state, each.child_by_field_name("arguments"))
    return found


def elements_of(state: LoweringState, arguments: Node | None) -> dict[str, list[str]]:
    """Returns the elements in an annotation's argument list."""
    found = {}
    for each in arguments.named_children if arguments else ():
        value = each.child_by_field_name("value") or each
        values = value.named_children if value.type == "element_value_array_initializer" else [value]
        key = state.text(each.child_by_field_name("key")) or "value"
        found[key] = [state.source.literal(state.text(part)) for part in values]
    return found


def is_stub(state: LoweringState, interface: Node) -> bool:
    """Returns whether a framework implements an interface's methods by remote calls."""
    written = _WRITTEN.findall(state.text(interface)) if state.may_use_frameworks else []
    return any(known_name(state, each) in frameworks.annotations("stub") for each in written)


def record_async_annotation(facts: FunctionFacts, own: Annotations, of_class: Annotations) -> None:
    """Records the annotation that makes a framework run this method on another thread, if there is one."""
    names = own.keys() & frameworks.annotations("async")
    if facts.visibility == "public" and not (facts.is_static or facts.is_constructor):
        names |= of_class.keys() & frameworks.annotations("async_classes")
    if facts.name == "onMessage":
        names |= of_class.keys() & frameworks.annotations("listener_classes")
    if names:  # with its `@` it is no class's key, and so it couples to nothing
        facts.code.uses.append(Use(UseKind.TYPE, f"@{min(names)}", "", [facts.line], Api.ASYNC | Api.TASK))
