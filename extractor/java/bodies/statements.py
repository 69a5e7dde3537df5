"""Builds statements from their syntax nodes."""

from collections.abc import Sequence

from tree_sitter import Node

from extractor.bodies import syntax as ast
from extractor.java.bodies.builder import MAX_DEPTH, BodyBuilder, builds_expression, builds_statement
from extractor.java.bodies.lombok import is_cleaned_up
from extractor.java.bodies.types import convert
from extractor.java.lower.classes import CLASS_KINDS
from extractor.java.lower.state import line_of
from extractor.java.operations import UNKNOWN

_YIELD = "yield"  # the label of a `switch` expression, which `yield` leaves even from inside a loop


@builds_statement("block", "constructor_body", "static_initializer")
def _block(builder: BodyBuilder, node: Node) -> ast.Node:
    last_line = node.end_point[0] + 1
    nodes = node.named_children[0].named_children if node.type == "static_initializer" else node.named_children
    return ast.Block(line_of(node), _in_one_scope(builder, nodes, last_line), last_line)


def _in_one_scope(builder: BodyBuilder, nodes: Sequence[Node], last_line: int) -> list[ast.Node]:
    statements: list[ast.Node] = []
    rest, depth = statements, builder.depth
    for node in nodes:
        kind = node.type
        if kind == "local_variable_declaration":
            declared = _declarations(builder, node)
            if not is_cleaned_up(builder, node):
                rest += declared
            elif builder.depth >= MAX_DEPTH:
                rest.append(builder.gap(node))
            else:  # the rest of the scope is the body of a try-with-resources
                outer, rest = rest, []
                outer.append(ast.Try(line_of(node), declared, ast.Block(line_of(node), rest, last_line)))
                builder.depth += 2
        elif kind not in CLASS_KINDS:
            rest.append(builder.statement(node))
    builder.depth = depth
    return statements


def _declarations(builder: BodyBuilder, node: Node) -> list[ast.Declare | ast.Expression]:
    return [_declaration(builder, each) for each in node.children_by_field_name("declarator")]


def _declaration(builder: BodyBuilder, node: Node) -> ast.Declare | ast.Expression:
    variable, value = builder.variables.get(node.id), node.child_by_field_name("value")
    if variable is None:
        return builder.gap(node)
    return ast.Declare(variable.line, variable, builder.expression(value) if value else None)


def _only_child(builder: BodyBuilder, node: Node) -> ast.Expression | None:
    return builder.expression(node.named_child(0)) if node.named_child_count else None


@builds_statement("expression_statement")
def _expression_statement(builder: BodyBuilder, node: Node) -> ast.Node:
    return builder.statement(node.child(0))


@builds_statement("assert_statement")
def _assert(builder: BodyBuilder, node: Node) -> ast.Node:
    return ast.Operation(line_of(node), "assert", builder.expressions(node.named_children))


@builds_statement("return_statement")
def _return(builder: BodyBuilder, node: Node) -> ast.Node:
    return ast.Return(line_of(node), _only_child(builder, node))


@builds_statement("throw_statement")
def _throw(builder: BodyBuilder, node: Node) -> ast.Node:
    return ast.Throw(line_of(node), _only_child(builder, node))


@builds_statement("break_statement", "continue_statement")
def _jump(builder: BodyBuilder, node: Node) -> ast.Node:
    label = builder.text(node.named_child(0)) if node.named_child_count else ""
    return ast.Jump(line_of(node), "break" if node.type == "break_statement" else "continue", label)


@builds_statement("labeled_statement")
def _labelled(builder: BodyBuilder, node: Node) -> ast.Node:
    line, label, inner = line_of(node), builder.text(node.child(0)), node.children[-1]
    built = builder.statement(inner)
    if inner.type == "for_statement" and isinstance(built, ast.Block):  # `continue` needs the label on the loop itself
        built.statements = [*built.statements[:-1], ast.Labelled(line, label, built.statements[-1])]
        return built
    return ast.Labelled(line, label, built)


@builds_statement("if_statement")
def _if(builder: BodyBuilder, node: Node) -> ast.Node:
    then, otherwise = (
        builder.statement(node.child_by_field_name("consequence")),
        node.child_by_field_name("alternative"),
    )
    return ast.If(
        line_of(node), builder.part(node, "condition"), then, builder.statement(otherwise) if otherwise else None
    )


def _body(builder: BodyBuilder, node: Node) -> ast.Block:
    return builder.block(node.child_by_field_name("body"))


@builds_statement("while_statement", "do_statement")
def _while(builder: BodyBuilder, node: Node) -> ast.Node:
    tests_first = node.type == "while_statement"
    return ast.Loop(line_of(node), builder.part(node, "condition"), _body(builder, node), tests_first=tests_first)


@builds_statement("for_statement")
def _for(builder: BodyBuilder, node: Node) -> ast.Node:
    line, last_line, test = line_of(node), node.end_point[0] + 1, node.child_by_field_name("condition")
    starts = _in_one_scope(builder, node.children_by_field_name("init"), last_line)
    updates = builder.expressions(node.children_by_field_name("update"))
    loop = ast.Loop(line, builder.expression(test) if test else None, _body(builder, node), updates)
    return ast.Block(line, [*starts, loop], last_line) if starts else loop


@builds_statement("enhanced_for_statement")
def _for_each(builder: BodyBuilder, node: Node) -> ast.Node:
    variable = builder.variables.get(node.id)
    return ast.ForEach(line_of(node), [variable] if variable else [], builder.part(node, "value"), _body(builder, node))


@builds_statement("synchronized_statement")
def _synchronized(builder: BodyBuilder, node: Node) -> ast.Node:
    return ast.Synchronized(line_of(node), builder.expression(node.named_child(0)), _body(builder, node))


@builds_statement("try_statement", "try_with_resources_statement")
def _try(builder: BodyBuilder, node: Node) -> ast.Node:
    listed, parts = node.child_by_field_name("resources"), node.named_children
    resources = [
        _declaration(builder, each) if each.child_by_field_name("type") else builder.expression(each.child(0))
        for each in (listed.named_children if listed else ())
    ]
    catches = [_catch(builder, each) for each in parts if each.type == "catch_clause"]
    final = builder.block(parts[-1].children[-1]) if parts[-1].type == "finally_clause" else None
    return ast.Try(line_of(node), resources, _body(builder, node), catches, final)


def _catch(builder: BodyBuilder, node: Node) -> ast.Catch:
    parameter = node.named_children[0]
    written = [each for part in parameter.named_children if part.type == "catch_type" for each in part.named_children]
    types = [convert(builder.file.binder.type_at(builder.slots.get(each.id, UNKNOWN))) for each in written]
    return ast.Catch(line_of(node), types, builder.variables.get(parameter.id), _body(builder, node))


@builds_statement("yield_statement")
def _yield(builder: BodyBuilder, node: Node) -> ast.Node:
    # No node says where the value goes, and "?" keeps a rule from taking it as dropped.
    line = line_of(node)
    value = ast.Operation(line, "?", builder.expressions(node.named_children))
    return ast.Block(line, [value, ast.Jump(line, "break", _YIELD)], node.end_point[0] + 1)


@builds_expression("switch_expression")
def _switch_expression(builder: BodyBuilder, node: Node) -> ast.Expression:
    return ast.Embedded(line_of(node), ast.Labelled(line_of(node), _YIELD, _switch(builder, node, has_value=True)))


@builds_statement("switch_expression")
def _switch_statement(builder: BodyBuilder, node: Node) -> ast.Node:
    return _switch(builder, node, has_value=False)


def _switch(builder: BodyBuilder, node: Node, has_value: bool) -> ast.Node:
    body, arms = node.child_by_field_name("body"), []
    is_exhaustive = has_value  # the compiler demands it, as it does of a switch with patterns or `case null`
    builder.depth += 1
    for group in body.named_children if body else ():
        last_line, statements = group.end_point[0] + 1, list[ast.Node]()
        labels = [each for each in group.named_children if each.type == "switch_label"]
        rest = [each for each in group.named_children if each.type != "switch_label"]
        for label in labels:
            parts = label.named_children
            is_exhaustive |= not parts or any(each.type in ("pattern", "null_literal") for each in parts)
            statements += [builder.expression(each.named_children[-1]) for each in parts if each.type == "guard"]
        is_rule = group.type == "switch_rule"
        if is_rule and has_value and rest and rest[-1].type == "expression_statement":
            statements.append(_yield(builder, rest[-1]))
        else:
            statements += _in_one_scope(builder, rest, last_line)
            statements += [ast.Jump(last_line, "break")] if is_rule else []
        arms.append(ast.Block(line_of(group), statements, last_line))
    builder.depth -= 1
    return ast.Switch(line_of(node), builder.part(node, "condition"), arms, is_exhaustive)
