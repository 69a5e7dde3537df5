"""Builds expressions from their syntax nodes.

A node has no slot if the lowering passed over it, which happens only in broken code.
"""

from typing import cast

from tree_sitter import Node

from extractor.bodies import syntax as ast
from extractor.java import operations as op
from extractor.java.bodies.builder import BodyBuilder, builds_expression
from extractor.java.bodies.types import convert
from extractor.java.declarations import Flag
from extractor.java.lower.state import line_of
from extractor.java.signatures import simple_type_name

_CHAINED = frozenset(["+", "*", "&&", "||", "&", "|", "^"])  # `a + b + c` is one operation with three operands


@builds_expression(
    "true",
    "false",
    "null_literal",
    "decimal_integer_literal",
    "hex_integer_literal",
    "octal_integer_literal",
    "binary_integer_literal",
    "decimal_floating_point_literal",
    "hex_floating_point_literal",
)
def _literal(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.Constant(line_of(node), builder.text(node))


@builds_expression("string_literal", "character_literal")
def _quoted(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.Constant(line_of(node), builder.file.state.source.as_written(builder.text(node)))


@builds_expression("class_literal")
def _class_literal(builder: BodyBuilder, node: Node) -> ast.Expression:
    # Without its qualifier, so that every spelling of a class is the same lock.
    return ast.Constant(line_of(node), f"{simple_type_name(builder.text(node.child(0)))}.class")


@builds_expression("parenthesized_expression")
def _parenthesized(builder: BodyBuilder, node: Node) -> ast.Expression:
    return builder.expression(node.named_child(0) if node.named_child_count else None)


@builds_expression("cast_expression")
def _cast(builder: BodyBuilder, node: Node) -> ast.Expression:
    return builder.part(node, "value")


@builds_expression("this", "super")
def _this(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.This(line_of(node), builder.owner.key)


@builds_expression("identifier")
def _name(builder: BodyBuilder, node: Node) -> ast.Expression:
    variable, slot = builder.variables.get(node.id), builder.slots.get(node.id)
    if variable and slot not in builder.file.binder.fields:  # a field of an inner class hides a captured variable
        return ast.Local(node.start_point[0] + 1, variable)
    return builder.references.name(slot, node.start_point[0] + 1) if slot else builder.gap(node)


def _receiver(builder: BodyBuilder, node: Node | None, slot: int) -> ast.Expression | None:
    """Builds what stands before a dot. Returns None if that is nothing, or a class."""
    if node is None or builder.references.names_a_class(slot):
        return None
    if slot >= op.FIRST_SLOT and type(builder.file.binder.operation_at(slot)) is op.Self and _is_plain(builder, node):
        return builder.references.this(slot, line_of(node))
    return builder.expression(node)


def _is_plain(builder: BodyBuilder, node: Node) -> bool:
    """Returns whether a node is `this` or the class in `Outer.super`, and not a `var` or an assignment of `this`."""
    return node.id not in builder.variables and node.type in (
        "this",
        "identifier",
        "field_access",
        "scoped_type_identifier",
    )


@builds_expression("field_access")
def _field(builder: BodyBuilder, node: Node) -> ast.Expression:
    slot = builder.slots.get(node.id)
    if slot is None:
        return builder.gap(node)
    operation, line = builder.file.binder.operation_at(slot), line_of(node.child_by_field_name("field") or node)
    if type(operation) is not op.Select:
        return builder.references.this(slot, line)
    receiver = _receiver(builder, node.child_by_field_name("object"), operation.receiver)
    return builder.references.select(slot, receiver, line)


def _arguments(builder: BodyBuilder, node: Node) -> list[ast.Expression]:
    arguments = node.child_by_field_name("arguments")
    return builder.expressions(arguments.named_children) if arguments else []


@builds_expression("method_invocation", "explicit_constructor_invocation")
def _call(builder: BodyBuilder, node: Node) -> ast.Expression:
    slot = builder.slots.get(node.id)
    if slot is None:
        return builder.gap(node)
    operation, before = cast(op.Call, builder.file.binder.operation_at(slot)), node.child_by_field_name("object")
    line, arguments = line_of(node.child_by_field_name("name") or node), _arguments(builder, node)
    if before and operation.name == "super":  # the outer object is passed to the constructor
        return builder.references.call(slot, None, [builder.expression(before), *arguments], line)
    return builder.references.call(slot, _receiver(builder, before, operation.receiver), arguments, line)


@builds_expression("object_creation_expression", "enum_constant")
def _creation(builder: BodyBuilder, node: Node) -> ast.Expression:
    slot = builder.slots.get(node.id)
    if slot is None:
        return builder.gap(node)
    has_outer = cast(op.New, builder.file.binder.operation_at(slot)).outer != op.NO_RECEIVER
    outer = [builder.expression(node.child(0))] if has_outer else []  # it is passed to the constructor
    line = line_of(node.child_by_field_name("type") or node)
    return builder.references.new(slot, outer + _arguments(builder, node), line)


@builds_expression("array_creation_expression")
def _array_creation(builder: BodyBuilder, node: Node) -> ast.Expression:
    sizes = [each.named_children[-1] for each in node.named_children if each.type == "dimensions_expr"]
    value = node.child_by_field_name("value")
    made = builder.file.binder.type_at(builder.slots.get(node.id, op.UNKNOWN))
    return ast.New(line_of(node), convert(made), builder.expressions([value] if value else sizes))


@builds_expression("array_initializer")
def _array_initializer(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.Operation(line_of(node), "{}", builder.expressions(node.named_children))


@builds_expression("array_access")
def _array_access(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.Operation(line_of(node), "[]", [builder.part(node, "array"), builder.part(node, "index")])


@builds_expression("assignment_expression")
def _assignment(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.Assign(line_of(node), builder.part(node, "left"), builder.part(node, "right"), _operator(node))


@builds_expression("update_expression")
def _update(builder: BodyBuilder, node: Node) -> ast.Expression:
    operator = next((each.type for each in node.children if not each.is_named), "++")
    return ast.Assign(line_of(node), builder.expression(node.named_child(0)), None, operator)


@builds_expression("unary_expression")
def _unary(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.Operation(line_of(node), _operator(node), [builder.part(node, "operand")])


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else "?"


@builds_expression("binary_expression")
def _binary(builder: BodyBuilder, node: Node) -> ast.Expression:
    operator, operands, left = _operator(node), [builder.part(node, "right")], node.child_by_field_name("left")
    # A loop down the left side, as a concatenation can have thousands of terms.
    while operator in _CHAINED and left and left.type == "binary_expression" and _operator(left) == operator:
        operands.append(builder.part(left, "right"))
        left = left.child_by_field_name("left")
    return ast.Operation(line_of(node), operator, [builder.expression(left), *reversed(operands)])


@builds_expression("ternary_expression")
def _ternary(builder: BodyBuilder, node: Node) -> ast.Expression:
    parts = [builder.part(node, name) for name in ("condition", "consequence", "alternative")]
    return ast.Operation(line_of(node), "?:", parts)


@builds_expression("instanceof_expression")
def _instanceof(builder: BodyBuilder, node: Node) -> ast.Expression:
    line, value = line_of(node), builder.part(node, "left")
    if variable := builder.variables.get(node.id):  # the pattern's variable is another name for the value
        value = ast.Assign(line, ast.Local(line, variable), value)
    return ast.Operation(line, "instanceof", [value])


@builds_expression("lambda_expression")
def _lambda(builder: BodyBuilder, node: Node) -> ast.Expression:
    listed, body = node.child_by_field_name("parameters") or node, node.child_by_field_name("body")
    parameters = builder.parameters(listed.named_children or [listed])
    if body and body.type == "block":
        return ast.Lambda(line_of(node), parameters, builder.block(body))
    return _returning(line_of(node), parameters, builder.expression(body))


def _returning(line: int, parameters: list[ast.Variable], value: ast.Expression) -> ast.Lambda:
    return ast.Lambda(line, parameters, ast.Block(line, [ast.Return(value.line, value)], value.line))


@builds_expression("method_reference")
def _method_reference(builder: BodyBuilder, node: Node) -> ast.Expression:
    slot, line = builder.slots.get(node.id), line_of(node.children[-1])
    if slot is None:
        return builder.gap(node)
    binder, references = builder.file.binder, builder.references
    operation, method = cast(op.MethodReference, binder.operation_at(slot)), binder.methods.get(slot)
    types = method.parameters if method else []
    parameters = [ast.Variable(f"${n}", convert(each), line, is_parameter=True) for n, each in enumerate(types, 1)]
    arguments = [ast.Local(line, each) for each in parameters]
    if operation.name == "new":
        return _returning(line, parameters, references.new(slot, arguments, line))
    receiver: ast.Expression | None = None
    if not references.is_on_class(operation):
        receiver = _receiver(builder, node.child(0), operation.receiver)
    elif method and not method.flags & Flag.STATIC:  # the first parameter is the receiver, as in `String::length`
        first = ast.Variable("$0", convert(binder.qualifier_at(operation.receiver)), line, is_parameter=True)
        receiver, parameters = ast.Local(line, first), [first, *parameters]
    return _returning(line, parameters, references.call(slot, receiver, arguments, line))
