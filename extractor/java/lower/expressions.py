"""Lowers expressions into operations."""

from tree_sitter import Node

from extractor.facts import Step
from extractor.java import operations as op
from extractor.java.lower.classes import lower_creation
from extractor.java.lower.members import parameters_of
from extractor.java.lower.state import (
    ANNOTATIONS,
    HANDLERS,
    STATEMENT,
    LoweringState,
    ResultSlots,
    handles,
    line_of,
    unmark_inside,
)
from extractor.java.operations import BOOLEAN, DEFERRED, DOUBLE, INT, NO_RECEIVER, STRING, UNKNOWN, Access

_LOGICAL = {"&&": Step.AND, "||": Step.OR}
_COMPARISONS = frozenset(["==", "!=", "<", ">", "<=", ">="])
_SHIFTS = frozenset(["<<", ">>", ">>>"])
_STATEMENT_EXPRESSIONS = (
    "method_invocation",
    "assignment_expression",
    "update_expression",
    "object_creation_expression",
)
_WRITTEN_TYPES = ("generic_type", "array_type", "type_identifier", "scoped_type_identifier", "annotated_type")


def _always(slot: int, *kinds: str) -> None:
    handles(*kinds)(lambda state, node, expected: slot)


_always(BOOLEAN, "true", "false")
_always(op.CHAR, "character_literal")
_always(STRING, "string_literal")
_always(op.NULL, "null_literal")
_always(UNKNOWN, *ANNOTATIONS)


@handles("decimal_integer_literal", "hex_integer_literal", "octal_integer_literal", "binary_integer_literal")
def _integer(state: LoweringState, node: Node, expected: int) -> int:
    return op.LONG if state.text_bytes[node.end_byte - 1] in b"lL" else INT


@handles("decimal_floating_point_literal", "hex_floating_point_literal")
def _floating(state: LoweringState, node: Node, expected: int) -> int:
    return op.FLOAT if state.text_bytes[node.end_byte - 1] in b"fF" else DOUBLE


@handles("class_literal")
def _class_literal(state: LoweringState, node: Node, expected: int) -> int:
    return state.written(f"java.lang.Class<{state.type_text(node.child(0))}>", node, None)


@handles("parenthesized_expression")
def _parenthesized(state: LoweringState, node: Node, expected: int) -> int:
    slot = UNKNOWN
    for child in node.named_children:
        slot = HANDLERS[child.kind_id](state, child, expected)
    return slot


@handles("this", "super")
def _self(state: LoweringState, node: Node, expected: int) -> int:
    return state.emit(op.Self(node.type == "super"), node)


def _accessed(state: LoweringState, node: Node | None, access: int) -> int:
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind == "identifier":
        return _name(state, node, UNKNOWN, access)
    return (
        _field(state, node, UNKNOWN, access) if kind == "field_access" else HANDLERS[node.kind_id](state, node, UNKNOWN)
    )


def _name(state: LoweringState, node: Node, expected: int, access: int = Access.READ) -> int:
    name = state.text_bytes[node.start_byte : node.end_byte].decode()  # not through `text`: no node is more common
    variable = state.variables.get(name)
    if variable is None:
        return state.emit(op.Name(name, node.start_point[0] + 1, access), node)
    if state.variable_uses is not None:
        state.variable_uses[node.id] = variable
    if access != Access.WRITE:
        variable.is_read = True
    if depth := len(state.classes) - variable.class_depth:
        return state.emit(op.Name(name, line_of(node), access, variable.slot, depth), node)
    return variable.slot


def _receiver(state: LoweringState, node: Node) -> int:
    """Lowers the receiver of a field access or a call, and returns its slot."""
    receiver = node.child_by_field_name("object")
    if receiver is None:
        return NO_RECEIVER
    if node.child_count > 4 and node.children[2].type == "super":  # `Outer.super.name`
        return state.emit(op.Self(True, state.text(receiver)))
    return _accessed(state, receiver, Access.QUALIFIER)


def _field(state: LoweringState, node: Node, expected: int, access: int = Access.READ) -> int:
    field = node.child_by_field_name("field") or node
    name = state.text(field)
    if name == "this":
        return state.emit(op.Self(False, state.text(node.child(0))), node)
    return state.emit(op.Select(_receiver(state, node), name, line_of(field), access), node)


handles("identifier")(_name)
handles("field_access")(_field)


@handles("assignment_expression")
def _assignment(state: LoweringState, node: Node, expected: int) -> int:
    is_plain = state.text(node.child_by_field_name("operator")) == "="
    target = _accessed(state, node.child_by_field_name("left"), Access.WRITE if is_plain else Access.UPDATE)
    state.visit(node.child_by_field_name("right"), target if is_plain else UNKNOWN)
    return target


@handles("update_expression")
def _update(state: LoweringState, node: Node, expected: int) -> int:
    return _accessed(state, node.named_child(0), Access.UPDATE)


@handles("unary_expression")
def _unary(state: LoweringState, node: Node, expected: int) -> int:
    operand = state.visit(node.child_by_field_name("operand"))
    return BOOLEAN if state.text_bytes[node.start_byte] == ord("!") else _arithmetic(state, operand, INT)


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator.type if operator else ""


@handles("binary_expression")
def _binary(state: LoweringState, node: Node, expected: int) -> int:
    # A loop down the left side, as a concatenation can have thousands of terms.
    chain = []
    while (operator := _operator(node)) and operator not in _LOGICAL:
        chain.append((operator, node))
        node = node.child(0)
    slot = _logical(state, node) if operator else state.visit(node) if chain else UNKNOWN
    for operator, link in reversed(chain):
        right = state.visit(link.child_by_field_name("right"))
        if operator in _COMPARISONS:
            slot = BOOLEAN
        elif operator in _SHIFTS:
            if operator != "<<":
                state.shifts.append(link.children[1].byte_range)
            slot = _arithmetic(state, slot, INT)
        else:
            slot = _arithmetic(state, slot, right, operator == "+")
    return slot


def _logical(state: LoweringState, root: Node) -> int:
    """Visits a logical expression in source order, through parentheses, to find the runs of like operators."""
    previous = ""
    pending: list[Node | str | None] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            state.flow.append(item if item == previous else Step.RUN + item)
            previous = item
        elif item and item.type == "parenthesized_expression":
            pending += reversed(item.named_children)
        elif item and (step := _LOGICAL.get(_operator(item))):
            pending += item.child_by_field_name("right"), step, item.child_by_field_name("left")
        else:
            state.visit(item)
    return BOOLEAN


def _arithmetic(state: LoweringState, left: int, right: int, is_plus: bool = False) -> int:
    """Returns the slot of an arithmetic result. No operation is emitted if the type is already known."""
    if is_plus and STRING in (left, right):
        return STRING
    if BOOLEAN < left <= DOUBLE and BOOLEAN < right <= DOUBLE:
        return max(left, right, INT)
    return state.emit(op.Arithmetic(left, right, is_plus))


@handles("ternary_expression")
def _ternary(state: LoweringState, node: Node, expected: int) -> int:
    state.visit(node.child_by_field_name("condition"))
    state.open(Step.TERNARY)
    arms = [state.visit(node.child_by_field_name(arm), expected) for arm in ("consequence", "alternative")]
    state.close()
    return state.either(arms)


@handles("cast_expression")
def _cast(state: LoweringState, node: Node, expected: int) -> int:
    slots = [state.written(state.type_text(each), each) for each in node.children_by_field_name("type")] or [UNKNOWN]
    state.visit(node.child_by_field_name("value"), slots[0])
    return slots[0]


@handles("array_access")
def _array_access(state: LoweringState, node: Node, expected: int) -> int:
    array = state.visit(node.child_by_field_name("array"))
    state.visit(node.child_by_field_name("index"))
    return state.emit(op.Element(array))


@handles("array_creation_expression")
def _array_creation(state: LoweringState, node: Node, expected: int) -> int:
    rank = 0
    for dimension in node.children_by_field_name("dimensions"):
        rank += 1 if dimension.type == "dimensions_expr" else state.text(dimension).count("[")
        state.visit(dimension)
    slot = state.written(state.type_text(node.child_by_field_name("type")) + "[]" * rank, node, None)
    state.visit(node.child_by_field_name("value"), slot)
    return slot


@handles("array_initializer")
def _array_initializer(state: LoweringState, node: Node, expected: int) -> int:
    element = state.emit(op.Element(max(expected, UNKNOWN)))
    for child in node.named_children:
        HANDLERS[child.kind_id](state, child, element)
    return UNKNOWN


@handles("method_invocation")
def _call(state: LoweringState, node: Node, expected: int) -> int:
    receiver, name = _receiver(state, node), node.child_by_field_name("name") or node
    arguments = state.arguments(node.child_by_field_name("arguments"))
    call = op.Call(receiver, state.text(name), arguments, name.start_point[0] + 1, expected)
    if node.child_count > 4 and (given := node.child_by_field_name("type_arguments")):
        call.type_arguments = [state.type_text(each) for each in given.named_children]
    return state.emit(call, node)


@handles("explicit_constructor_invocation")
def _constructor_call(state: LoweringState, node: Node, expected: int) -> int:
    state.count_statement(node)
    state.visit(node.child_by_field_name("object"))
    name, arguments = state.text(node.child_by_field_name("constructor")), node.child_by_field_name("arguments")
    return state.emit(op.Call(NO_RECEIVER, name, state.arguments(arguments), line_of(node), UNKNOWN), node)


@handles("object_creation_expression")
def _creation(state: LoweringState, node: Node, expected: int) -> int:
    first, last = node.children[0], node.children[-1]
    outer = state.visit(first) if first.is_named else NO_RECEIVER
    written, arguments = node.child_by_field_name("type"), state.arguments(node.child_by_field_name("arguments"))
    creation = op.New(state.type_text(written), arguments, line_of(written or node), expected, outer)
    return lower_creation(state, creation, node, last if last.type == "class_body" else None)


@handles("method_reference")
def _method_reference(state: LoweringState, node: Node, expected: int) -> int:
    first, last = node.children[0], node.children[-1]
    on_type = first.type in _WRITTEN_TYPES
    if first.type == "scoped_type_identifier" and state.text(first.children[-1]) == "super":  # `Outer.super::name`
        receiver, on_type = state.emit(op.Self(True, state.text(first.children[0]))), False
    elif on_type:
        receiver = state.written(state.type_text(first), first, None)
    else:
        receiver = _accessed(state, first, Access.QUALIFIER)
    return state.emit(op.MethodReference(receiver, state.text(last), line_of(last), expected, on_type), node)


@handles("lambda_expression")
def _lambda(state: LoweringState, node: Node, expected: int) -> int:
    function, scope, outer_returns = op.Lambda(expected), len(state.hidden), state.returns
    slot = state.emit(function)
    _lambda_parameters(state, function, node.child_by_field_name("parameters") or node)
    state.returns = ResultSlots(DEFERRED, function.results)
    state.open(Step.LAMBDA)
    body = node.child_by_field_name("body")
    if body and body.type == "block":
        unmark_inside(state, body)
        state.visit(body, STATEMENT)
        function.fits_void = not function.results
        ending = body.named_children[-1].type if body.named_child_count else ""
        function.fits_value = bool(function.results) or ending in ("throw_statement", "while_statement")
    elif body:
        function.results.append(state.visit(body, DEFERRED))
        function.fits_void = body.type in _STATEMENT_EXPRESSIONS
    state.close()
    state.end_scope(scope)
    state.returns, function.end = outer_returns, op.FIRST_SLOT + len(state.operations)
    return slot


def _lambda_parameters(state: LoweringState, function: op.Lambda, node: Node) -> None:
    if node.type == "formal_parameters":
        parameters = [(each.name, each.type, each.node) for each in parameters_of(state, node)]
    else:
        parameters = [(state.text(each), "var", each) for each in node.named_children or [node]]
    for name, written, declaration in parameters:
        function.is_typed = written != "var"
        slot = state.written(written, node) if function.is_typed else state.emit(op.Parameter())
        function.parameters.append(state.declare(name, slot, declaration).slot)
