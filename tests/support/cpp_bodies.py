"""Building the units of small C++ trees, and showing their nodes as short text."""

from extractor.bodies import syntax
from extractor.cpp.bodies import build_unit, unit_inputs
from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.measure import measure
from extractor.running.run import Run
from tests.support import write_tree


def inputs_of(folder, sources):
    write_tree(folder, {"a.cpp": sources} if isinstance(sources, str) else sources)
    with open_tree(folder, None, Settings()) as tree:
        return unit_inputs(tree, measure(tree, Run(jobs=1)), Run(jobs=1))


def unit_of(folder, sources):
    (given,) = inputs_of(folder, sources)
    return build_unit(given)


def show_type(each):
    arguments = f"<{','.join(map(show_type, each.arguments))}>" if each.arguments else ""
    return each.name + arguments + {"value": "", "pointer": "*", "reference": "&", "array": "[]"}[each.storage]


def show(node):
    """A local is `$name`, and a name that is not bound starts with `?`."""
    match node:
        case syntax.Constant():
            return node.text
        case syntax.This():
            return "this"
        case syntax.Local():
            return f"${node.variable.name}"
        case syntax.Field():
            return f"{show(node.receiver) + '.' if node.receiver else ''}{'?' * (not node.is_bound)}{node.name}"
        case syntax.Call():
            head = node.target or f"?{node.name}"
        case syntax.New():
            head = f"{'new' if node.is_on_heap else 'make'} {show_type(node.type)}"
        case syntax.Declare():
            head = f"{show_type(node.variable.type)} {node.variable.name}".strip()
        case syntax.Operation() | syntax.Assign():
            head = node.operator
        case syntax.Jump():
            return f"{node.kind} {node.label}".strip()
        case syntax.Block():
            return "{" + "; ".join(map(show, node.statements)) + "}"
        case _:
            head = type(node).__name__
    return f"{head}({', '.join(map(show, syntax.children(node)))})"
