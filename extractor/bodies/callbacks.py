"""Recognises the calls of listeners and stored functions, and finds the fields in which a class keeps them."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, Member, access_paths
from extractor.bodies.held_locks import Body
from extractor.bodies.library import library
from extractor.bodies.node_index import node_index
from extractor.bodies.under_locks import is_loop_body
from extractor.bodies.unit import Unit


def called_back(unit: Unit, node: ast.Node) -> AccessPath | None:
    """If a node is a call of a listener or a stored function, returns that object's access path. Otherwise None.

    A call does not count if it returns a value, or if the code that it runs is in these files.
    """
    if not isinstance(node, ast.Call) or not isinstance(node.receiver, ast.Field | ast.Local | ast.Call):
        return None
    if node.type.name not in ("", "void") or not _delivers_event(unit, node):
        return None
    paths = access_paths(unit)
    callee = paths.callee(node)
    is_code_known = callee and callee.body and callee.body.statements
    return None if is_code_known else paths.of(node.receiver)


def fields_behind(unit: Unit, body: Body, call: ast.Call) -> set[Member]:
    """Returns the fields from which a call's receiver was taken, also through locals, loops and iterators."""
    paths, loops = access_paths(unit), body.nodes.of(ast.ForEach)
    origins: dict[ast.Variable, ast.Node] = {variable: loop.collection for loop in loops for variable in loop.variables}
    if body.lambda_ and body.passed_to and is_loop_body(body):
        origins.update(dict.fromkeys(body.lambda_.parameters, body.passed_to))
    found: set[Member] = set()
    seen: set[ast.Variable] = set()
    pending: list[ast.Node | None] = [call.receiver]
    for source in pending:
        for node in ast.walk(source, into_lambdas=False) if source else ():
            if isinstance(node, ast.Local) and node.variable not in seen:
                seen.add(node.variable)
                pending.append(origins.get(node.variable) or paths.value_of(node.variable))
            elif isinstance(node, ast.Field | ast.Call) and (path := paths.of(node)):
                found.update(path.members[-1:])
    return found


def registrations(unit: Unit, callback: ast.Type) -> Iterator[tuple[Member, str]]:
    """Finds methods such as `addListener`, which store a parameter that may have the type `callback` in a field.

    Yields each such field with the method's name. Private methods and constructors do not count.
    """
    paths, lists = access_paths(unit), library("lock_use", unit.language)
    for method, nodes in node_index(unit).nodes.items():
        given = [each for each in method.parameters if _may_be(each.type, callback)]
        if not given or method.kind != "method" or method.visibility == "private":
            continue
        stores: list[tuple[ast.Node | None, ast.Node]] = [(each.target, each) for each in nodes.of(ast.Assign)]
        stores += [(each.receiver, each) for each in nodes.of(ast.Call) if lists.has_name("keeps", each.name)]
        for place, store in stores:
            if (path := paths.of(place)) and _mentions(unit, store, given):
                yield from ((member, method.name) for member in path.members)


def _may_be(given: ast.Type, callback: ast.Type) -> bool:
    return callback.name in (given.name, *given.supertypes) or not (callback.name or given.is_bound)


def _mentions(unit: Unit, store: ast.Node, given: list[ast.Variable]) -> bool:
    """Returns whether a store uses one of the parameters, or a local that was built from one."""
    variables = _variables_in(store)
    built = (inner for each in variables for inner in _variables_in(access_paths(unit).value_of(each)))
    return any(each in given for each in (*variables, *built))


def _variables_in(root: ast.Node | None) -> list[ast.Variable]:
    nodes = ast.walk(root, into_lambdas=False) if root else ()
    return [node.variable for node in nodes if isinstance(node, ast.Local)]


def _delivers_event(unit: Unit, call: ast.Call) -> bool:
    lists = library("lock_use", unit.language)
    if lists.has_call("function", call):
        return True
    if call.owner.name:
        return lists.has_name("listener", call.owner.name) and not lists.has_name("no_event", call.name)
    name = call.receiver.name if isinstance(call.receiver, ast.Field) else ""
    return lists.has_name("listener_field", name) and lists.has_name("event", call.name)
