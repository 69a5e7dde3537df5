"""Lowers `switch`, `instanceof` and their patterns."""

from tree_sitter import Node

from extractor.facts import Step
from extractor.java.lower.state import STATEMENT, LoweringState, ResultSlots, handles, line_of, mark
from extractor.java.operations import BOOLEAN, UNKNOWN, CaseLabel, Component


@handles("switch_expression")
def _switch(state: LoweringState, node: Node, expected: int) -> int:
    condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
    is_statement = expected == STATEMENT
    selector = state.visit(condition)
    scope, outer_yields = len(state.hidden), state.yields
    if is_statement:
        state.count_statement(node, condition)
    else:
        state.yields = ResultSlots(expected)
    state.open_control(Step.SWITCH, node)
    labels: list[str] = []  # those of one arm: the grammar makes a group of each `case 1:`
    for group in body.named_children if body else ():
        for part in group.named_children:
            if part.type == "switch_label":
                labels += _lower_label(state, part, selector)
                continue
            _start_arm(state, labels)
            if group.type == "switch_rule" and part.type == "expression_statement" and not is_statement:
                state.count_statement(part)
                state.yields.values.append(state.visit(part.child(0), expected))
            else:
                state.visit(part, STATEMENT)
        if group.type == "switch_rule":
            state.flow.append(Step.BREAK)
            state.end_scope(scope)
    _start_arm(state, labels)
    state.close_control()
    state.end_scope(scope)
    yields, state.yields = state.yields, outer_yields
    return UNKNOWN if is_statement else state.either(yields.values)


def _lower_label(state: LoweringState, label: Node, selector: int) -> list[str]:
    """Lowers a `case` label and returns its steps, with ALSO_CASE for each constant or pattern."""
    mark(state.executable, label)
    outer_flow = state.flow
    steps = state.flow = [] if label.named_child_count else [Step.DEFAULT]
    for part in label.named_children:
        if part.type == "guard":
            steps.append(Step.GUARD)
            state.visit(part)
        elif state.text(part) == "default":
            steps.append(Step.DEFAULT)
        else:
            steps.append(Step.ALSO_CASE)
            if part.type == "identifier":
                state.emit(CaseLabel(selector, state.text(part), line_of(part)))
            else:
                state.visit(part)
    state.flow = outer_flow
    return steps


def _start_arm(state: LoweringState, labels: list[str]) -> None:
    if labels:
        opener = Step.DEFAULT if Step.DEFAULT in labels else Step.CASE
        labels.remove(Step.DEFAULT if opener is Step.DEFAULT else Step.ALSO_CASE)
        state.flow += [opener, *labels]
        labels.clear()


@handles("instanceof_expression")
def _instanceof(state: LoweringState, node: Node, expected: int) -> int:
    state.visit(node.child_by_field_name("left"))
    state.visit(node.child_by_field_name("pattern"))
    if name := node.child_by_field_name("name"):
        state.declare(state.text(name), state.written(state.type_text(node.child_by_field_name("right")), name), node)
    return BOOLEAN


@handles("type_pattern", "record_pattern_component")
def _variable_pattern(state: LoweringState, node: Node, expected: int) -> int:
    """Declares a pattern's variable. For a record component, `expected` is the type that `var` stands for."""
    if node.named_child_count >= 2:
        written = state.type_text(node.named_children[0])
        slot = expected if written == "var" else state.written(written, node)
        state.declare(state.text(node.named_children[-1]), slot, node)
    return UNKNOWN


@handles("record_pattern")
def _record_pattern(state: LoweringState, node: Node, expected: int) -> int:
    record = state.written(state.type_text(node.named_children[0]), node)
    for position, component in enumerate(node.named_children[-1].named_children):
        state.visit(component, state.emit(Component(record, position)))
    return UNKNOWN
