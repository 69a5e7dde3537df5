"""Lowers statements: their control flow, their counts and the variables that they declare."""

import re

from tree_sitter import Node

from extractor.facts import Mark, Step
from extractor.java.lower.lombok import is_inferred
from extractor.java.lower.state import HANDLERS, STATEMENT, LoweringState, handles, line_of, mark, mark_variable
from extractor.java.operations import UNKNOWN, Element

_NEGATION = re.compile(r"!\s*\(")


@handles("block", "constructor_body", "static_initializer")
def _block(state: LoweringState, node: Node, expected: int) -> int:
    scope = len(state.hidden)
    for child in node.named_children:
        HANDLERS[child.kind_id](state, child, STATEMENT)
    state.end_scope(scope)
    return UNKNOWN


@handles("expression_statement", "assert_statement")
def _simple(state: LoweringState, node: Node, expected: int) -> int:
    state.count_statement(node)
    for child in node.named_children:
        HANDLERS[child.kind_id](state, child, UNKNOWN)
    return UNKNOWN


@handles("throw_statement")
def _throw(state: LoweringState, node: Node, expected: int) -> int:
    _simple(state, node, expected)
    state.flow.append(Step.THROW)
    return UNKNOWN


@handles("return_statement", "yield_statement")
def _leave_with_value(state: LoweringState, node: Node, expected: int) -> int:
    state.count_statement(node)
    exits, step = (state.returns, Step.RETURN) if node.type == "return_statement" else (state.yields, Step.BREAK)
    for child in node.named_children:
        exits.values.append(HANDLERS[child.kind_id](state, child, exits.expected))
    state.flow.append(step)
    return UNKNOWN


@handles("break_statement", "continue_statement")
def _jump(state: LoweringState, node: Node, expected: int) -> int:
    state.count_statement(node)
    label = state.text(node.named_children[0]) if node.named_child_count else ""
    if label and label in state.labels:
        state.flow.append(Step.OUTWARD * state.labels[::-1].index(label) + Step.LABELLED)
    else:
        state.flow.append(Step.BREAK if node.type == "break_statement" else Step.CONTINUE)
    return UNKNOWN


@handles("labeled_statement")
def _labelled(state: LoweringState, node: Node, expected: int) -> int:
    label, *rest = node.named_children
    state.open(Step.BLOCK, state.text(label))
    for child in rest:
        state.visit(child, STATEMENT)
    state.close()
    return UNKNOWN


@handles("local_variable_declaration")
def _locals(state: LoweringState, node: Node, expected: int) -> int:
    state.code.declarations += 1
    for declarator in node.children_by_field_name("declarator"):
        _variable(state, node, declarator, is_own_line=expected == STATEMENT)
    return UNKNOWN


def _variable(state: LoweringState, node: Node, declarator: Node, is_own_line: bool = True) -> None:
    written = state.type_text(node.child_by_field_name("type"), declarator.child_by_field_name("dimensions"))
    takes_type_of_value = is_inferred(state, written)
    slot = UNKNOWN if takes_type_of_value else state.written(written, declarator)
    variable = state.declare(state.text(declarator.child_by_field_name("name")), slot, declarator)
    value = (
        mark_variable(state, state.declarative, node, declarator)
        if is_own_line
        else declarator.child_by_field_name("value")
    )
    inferred = state.visit(value, slot)
    if takes_type_of_value:
        variable.slot = inferred


@handles("if_statement")
def _if(state: LoweringState, node: Node, expected: int) -> int:
    arm: Node | None = node
    while arm and arm.type == "if_statement":  # a loop, as a chain of else-ifs can be thousands long
        condition, scope = arm.child_by_field_name("condition"), len(state.hidden)
        state.count_statement(arm, condition)
        if arm is not node:
            state.flow.append(Step.ELSE_IF)
        state.visit(condition)
        if arm is node:
            state.open_control(Step.IF, node)
        state.visit(arm.child_by_field_name("consequence"), STATEMENT)
        # A pattern's variables end here, unless the test is negated: `if (!(o instanceof T t)) return;`
        if len(state.hidden) > scope and not _NEGATION.search(state.text(condition)):
            state.end_scope(scope)
        alternative = arm.child_by_field_name("alternative")
        if alternative:
            mark(state.executable, arm.children[-2])  # the word `else`
        arm = alternative
    if arm:
        state.flow.append(Step.ELSE)
        state.visit(arm, STATEMENT)
    state.close_control()
    return UNKNOWN


def _loop_body(state: LoweringState, node: Node, step: Step) -> None:
    state.open_control(step, node)
    state.visit(node.child_by_field_name("body"), STATEMENT)
    state.close_control()


@handles("while_statement")
def _while(state: LoweringState, node: Node, expected: int) -> int:
    condition = node.child_by_field_name("condition")
    state.count_statement(node, condition)
    state.visit(condition)
    _loop_body(state, node, Step.LOOP)
    return UNKNOWN


@handles("do_statement")
def _do(state: LoweringState, node: Node, expected: int) -> int:
    condition = node.child_by_field_name("condition")
    state.count_statement(node, node.child(0))
    _loop_body(state, node, Step.DO_LOOP)
    mark(state.executable, condition or node)
    state.visit(condition)
    return UNKNOWN


def _before_body(node: Node) -> Node | None:
    body = node.child_by_field_name("body")
    return body.prev_sibling if body else None


@handles("for_statement")
def _for(state: LoweringState, node: Node, expected: int) -> int:
    scope = len(state.hidden)
    state.count_statement(node, _before_body(node))
    starts, updates = node.children_by_field_name("init"), node.children_by_field_name("update")
    state.code.statements += bool(updates) + any(start.type != "local_variable_declaration" for start in starts)
    for part in (*starts, node.child_by_field_name("condition"), *updates):
        state.visit(part)
    _loop_body(state, node, Step.LOOP)
    state.end_scope(scope)
    return UNKNOWN


@handles("enhanced_for_statement")
def _for_each(state: LoweringState, node: Node, expected: int) -> int:
    scope = len(state.hidden)
    state.count_statement(node, _before_body(node))
    state.code.declarations += 1
    container = state.visit(node.child_by_field_name("value"))
    written = state.type_text(node.child_by_field_name("type"), node.child_by_field_name("dimensions"))
    slot = state.emit(Element(container)) if is_inferred(state, written) else state.written(written, node)
    state.declare(state.text(node.child_by_field_name("name")), slot, node)
    _loop_body(state, node, Step.LOOP)
    state.end_scope(scope)
    return UNKNOWN


@handles("synchronized_statement")
def _synchronized(state: LoweringState, node: Node, expected: int) -> int:
    state.count_statement(node, _before_body(node))
    state.code.marks.append((Mark.SYNCHRONIZED_BLOCK, line_of(node)))
    state.locations.locked.append((line_of(node), state.last_line(node)))
    for child in node.named_children:
        state.visit(child)
    return UNKNOWN


@handles("try_statement", "try_with_resources_statement")
def _try(state: LoweringState, node: Node, expected: int) -> int:
    scope = len(state.hidden)
    state.count_statement(node, _before_body(node))
    state.code.marks.append((Mark.TRY, line_of(node)))
    state.open_control(Step.TRY, node)
    for part in node.named_children:
        if part.type in ("catch_clause", "finally_clause"):
            state.end_scope(scope)
            mark(state.executable, part.children[0], part.children[-2])
            state.flow.append(Step.CATCH if part.type == "catch_clause" else Step.FINALLY)
        state.visit(part)
    state.close_control()
    state.end_scope(scope)
    return UNKNOWN


@handles("resource")
def _resource(state: LoweringState, node: Node, expected: int) -> int:
    if node.child_by_field_name("type"):
        state.code.declarations += 1
        _variable(state, node, node)
    else:
        state.visit(node.child(0))
    return UNKNOWN


@handles("catch_clause")
def _catch(state: LoweringState, node: Node, expected: int) -> int:
    body = node.child_by_field_name("body")
    state.code.marks.append((Mark.CATCH, line_of(node)))
    if body and not body.named_child_count:
        state.code.marks.append((Mark.EMPTY_CATCH, line_of(node)))
    for child in node.named_children:
        state.visit(child)
    return UNKNOWN


@handles("catch_formal_parameter")
def _caught(state: LoweringState, node: Node, expected: int) -> int:
    types = [each for part in node.named_children if part.type == "catch_type" for each in part.named_children]
    slots = [state.written(state.type_text(each), each) for each in types]
    state.declare(state.text(node.child_by_field_name("name")), state.either(slots), node)
    return UNKNOWN
