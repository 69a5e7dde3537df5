"""Gives Lombok's annotations their meaning for locks, resources and the modifiers of fields."""

from tree_sitter import Node

from extractor.bodies import syntax as ast
from extractor.bodies.unit import ClassDeclaration, FieldDeclaration, Method
from extractor.java import operations as op
from extractor.java.bodies.annotations import call_on, parse_lock, written_annotations
from extractor.java.bodies.builder import BodyBuilder
from extractor.java.bodies.types import convert
from extractor.java.declarations import Annotations
from extractor.java.lower.annotations import known_name
from extractor.java.lower.lombok import SYNCHRONIZED

_LOCKS = "java.util.concurrent.locks"
# For each annotation, the class of the lock that it generates, and the method that gives the half to lock.
_LOCKING = {
    SYNCHRONIZED: ("java.lang.Object", ""),
    "lombok.Locked": (f"{_LOCKS}.ReentrantLock", ""),
    "lombok.Locked.Read": (f"{_LOCKS}.ReentrantReadWriteLock", "readLock"),
    "lombok.Locked.Write": (f"{_LOCKS}.ReentrantReadWriteLock", "writeLock"),
}


def _by_full_name(builder: BodyBuilder, annotations: Annotations) -> Annotations:
    found = {}
    for written, elements in annotations.items():
        first, dot, rest = written.partition(".")
        found[(known_name(builder.file.state, first) or first) + dot + rest] = elements
    return found


def is_cleaned_up(builder: BodyBuilder, declaration: Node) -> bool:
    """Returns whether a local variable has `@Cleanup`, which closes it at the end of its scope."""
    if not builder.file.state.may_use_frameworks:
        return False
    return "lombok.Cleanup" in _by_full_name(builder, written_annotations(builder, declaration))


def apply_field_defaults(
    builder: BodyBuilder, field: FieldDeclaration, own: Annotations, of_class: Annotations
) -> None:
    """Makes a field private or final where `@Value` or `@FieldDefaults` on its class does.

    Static fields are left alone. `own` and `of_class` are the annotations of the field and of its class.
    """
    if field.is_static:
        return
    of_class = _by_full_name(builder, of_class)
    is_value, defaults = "lombok.Value" in of_class, of_class.get("lombok.experimental.FieldDefaults", {})
    if is_value or defaults.get("makeFinal") == ["true"]:
        field.is_final |= "lombok.experimental.NonFinal" not in _by_full_name(builder, own)
    if field.visibility == "default" and (is_value or "".join(defaults.get("level", ())).endswith("PRIVATE")):
        field.visibility = "private"


def add_locking(builder: BodyBuilder, owner: ClassDeclaration, method: Method, annotations: Annotations) -> None:
    """Wraps a method's body in the locking that `@Synchronized` or `@Locked` asks for."""
    for name, elements in _by_full_name(builder, annotations).items():
        if name not in _LOCKING or method.body is None:
            continue
        body, line, (lock_class, half) = method.body, method.line, _LOCKING[name]
        slot = builder.file.binder.bind_in(builder.owner, op.TypeReference(lock_class, line))
        text = "".join(elements.get("value", ()))
        locks = [
            parse_lock(builder, text, line) if text else _generated_lock(builder, owner, method, slot) for _ in range(2)
        ]
        if name == SYNCHRONIZED:
            method.body = ast.Block(line, [ast.Synchronized(line, locks[0], body)], body.last_line)
            continue
        calls = []
        for lock, action in zip(locks, ("lock", "unlock"), strict=True):
            receiver = call_on(builder, slot, lock, half, line) if half else (slot, lock)
            calls.append(call_on(builder, *receiver, action, line)[1])
        guarded = ast.Try(line, (), body, final=ast.Block(line, calls[1:], body.last_line))
        method.body = ast.Block(line, [calls[0], guarded], body.last_line)


def _generated_lock(builder: BodyBuilder, owner: ClassDeclaration, method: Method, type_slot: int) -> ast.Field:
    name, line = "$LOCK" if method.is_static else "$lock", method.line
    lock_type = convert(builder.file.binder.type_at(type_slot))
    if all(each.name != name for each in owner.fields):
        field = FieldDeclaration(owner.key, name, lock_type, owner.file, owner.line, "private", method.is_static)
        field.is_final, field.value = True, ast.New(owner.line, lock_type)
        owner.fields.append(field)
    return ast.Field(line, None if method.is_static else ast.This(line, owner.key), owner.key, name, lock_type)
