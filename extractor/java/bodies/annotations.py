"""Reads a declaration's annotations, and the locks that their strings name."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from extractor.bodies import syntax as ast
from extractor.java import operations as op
from extractor.java.bodies.builder import MAX_DEPTH, BodyBuilder
from extractor.java.declarations import Annotations
from extractor.java.lower.annotations import elements_of
from extractor.java.signatures import simple_type_name

# Many libraries have a `@GuardedBy`, all with one meaning. The Checker Framework calls that of a method `@Holding`.
_GUARDS = ("GuardedBy", "Holding")
NAMING_A_LOCK = (*_GUARDS, "Synchronized", "Locked")
_STEP = re.compile(r"[\w$]+(\(\))?")


def written_annotations(builder: BodyBuilder, node: Node) -> Annotations:
    """Returns all annotations on a declaration, by their names as written, with their elements."""
    first = node.child(0) if node.child_count else None
    return {
        "".join(builder.text(each.child_by_field_name("name")).split()): elements_of(
            builder.file.state, each.child_by_field_name("arguments")
        )
        for each in (first.named_children if first and first.type == "modifiers" else ())
    }


def simple_names(annotations: Annotations) -> tuple[str, ...]:
    """Returns the annotations' names without their packages."""
    return tuple(map(simple_type_name, annotations))


def guard_texts(annotations: Annotations) -> list[str]:
    """Returns the strings in a declaration's `@GuardedBy`."""
    guards = [elements for name, elements in annotations.items() if simple_type_name(name) in _GUARDS]
    return [text for elements in guards for text in elements.get("value", ())]


def parse_lock(builder: BodyBuilder, text: str, line: int, parameters: Sequence[ast.Variable] = ()) -> ast.Expression:
    """Returns the lock that a string names: `this`, `Outer.this`, `Foo.class`, or a chain of fields and calls.

    Any other text, such as a remark in words, gives a field that is not bound.
    """
    steps = [step.strip() for step in text.replace("<self>", "this").split(".")]
    unbound = ast.Field(line, None, "", text, is_bound=False)
    if len(steps) > MAX_DEPTH or not all(map(_STEP.fullmatch, steps)):
        return unbound
    if steps[-1] == "class" and len(steps) > 1:
        return ast.Constant(line, ".".join(steps[-2:]))
    binder, references, owner = builder.file.binder, builder.references, builder.owner
    lock: ast.Expression | None = None
    slot = op.NO_RECEIVER
    if "this" in steps:
        position = steps.index("this")
        slot = binder.bind_in(owner, op.Self(False, ".".join(steps[:position])))
        lock, steps = references.this(slot, line), steps[position + 1 :]
    elif parameter := next((each for each in parameters if each.name == steps[0]), None):
        slot = binder.bind_in(owner, op.TypeReference(parameter.type.name, line))
        lock, steps = ast.Local(line, parameter), steps[1:]
    for step in steps:
        if step.endswith("()"):
            slot, lock = call_on(builder, slot, lock, step.removesuffix("()"), line)
            continue
        if slot == op.NO_RECEIVER:
            slot = binder.bind_in(owner, op.Name(step, line, op.Access.QUALIFIER))
            lock = references.name(slot, line)
        else:
            slot = binder.bind_in(owner, op.Select(slot, step, line, op.Access.QUALIFIER))
            lock = references.select(slot, lock, line)
        lock = None if references.names_a_class(slot) else lock
    return lock or unbound


def call_on(
    builder: BodyBuilder, slot: int, receiver: ast.Expression | None, name: str, line: int
) -> tuple[int, ast.Expression]:
    """Resolves a call `receiver.name()` that is not in the source, and returns its operation's index and its node.

    `slot` is the index of the receiver's operation.
    """
    slot = builder.file.binder.bind_in(builder.owner, op.Call(slot, name, [], line, op.UNKNOWN))
    return slot, builder.references.call(slot, receiver, [], line)
