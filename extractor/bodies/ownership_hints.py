"""What the shape of a method says about who owns a resource, where following its paths is not enough."""

from itertools import pairwise

from extractor.bodies import syntax as ast
from extractor.bodies.acquisitions import Acquisition
from extractor.bodies.path_facts import Term, term_of
from extractor.bodies.resources import Kind, is_listed, simple_name
from extractor.bodies.value_uses import Effect, UnitUses, Use


def deciding_nodes(use: Use, found: Acquisition, uses: UnitUses) -> list[ast.Node]:
    """Returns the nodes of a condition around a resource's release or storing that is trusted to be right, or [].

    That is the head of a loop that stores the resource, the test in `if (owned) delete p;`, or a second test of what
    decided that the resource was needed.
    """
    is_appended = use.effect is Effect.PASSED and isinstance(use.node, ast.Operation)  # as in `list << item`
    is_stored = is_appended or use.effect is Effect.KEPT
    if not is_stored and use.effect is not Effect.RELEASED:
        return []
    head = _loop_head(use.node, found, uses) if is_stored else _test_of_ownership(use.node, uses)
    head = head or _related_test(use.node, found, uses)
    return ast.walk(head) if head else []


def _related_test(node: ast.Node, found: Acquisition, uses: UnitUses) -> ast.Node | None:
    """Finds the second condition in `if (mesh.hasNormals()) p = new T; ... if (mesh.normals) keep(p);`."""
    first, second = (
        next((each for each in uses.ancestors(inner) if isinstance(each, ast.If)), None) for inner in (found.node, node)
    )
    if not (first and second) or first is second or uses.parents.get(first) is not uses.parents.get(second):
        return None
    return second.condition if _names_in(first.condition) & _names_in(second.condition) else None


def _names_in(condition: ast.Node) -> set[Term]:
    return {term_of(each) for each in ast.walk(condition) if isinstance(each, ast.Local | ast.Field)}


def _loop_head(store: ast.Node, found: Acquisition, uses: UnitUses) -> ast.Node | None:
    for around in uses.ancestors(store):
        if isinstance(around, ast.Return) or around in uses.ancestors(found.node):
            break
        if isinstance(around, ast.Loop | ast.ForEach):
            return around.condition if isinstance(around, ast.Loop) else around.collection
    return None


def _test_of_ownership(release: ast.Node, uses: UnitUses) -> ast.Node | None:
    """Returns the condition of an `if` that does nothing but release, and perhaps clear a variable."""
    branch, choice = release, uses.parents.get(release)
    if isinstance(choice, ast.Block):
        if not all(each is release or isinstance(each, ast.Assign) for each in choice.statements):
            return None
        branch, choice = choice, uses.parents.get(choice)
    return choice.condition if isinstance(choice, ast.If) and choice.then is branch and not choice.otherwise else None


def status_variables(found: Acquisition, uses: UnitUses) -> set[ast.Variable]:
    """Returns the locals that may say whether acquiring worked: `open(&status)`, or `ok = file != nullptr`."""
    variables = set()
    for argument in found.node.arguments if uses.language == "cpp" and found.kind is Kind.INFERRED else ():
        match argument:
            case ast.Operation(operator="&", operands=[ast.Local(variable=variable)]):
                variables.add(variable)
            case ast.Local(variable=variable) if is_listed("names.status_words", variable.name):
                variables.add(variable)
    for _, use in found.uses:
        if isinstance(use.node, ast.Operation) and use.node.operator in ("==", "!=", "!", "<", ">=", "?:"):
            around = next((each for each in uses.ancestors(use.node) if not isinstance(each, ast.Operation)), None)
            match around:
                case ast.Declare(variable=variable) | ast.Assign(target=ast.Local(variable=variable)):
                    variables.add(variable)
    return variables


def cleans_up_failure(release: ast.Node, uses: UnitUses) -> bool:
    """Returns whether a resource's release is on an error path.

    That is an `if` block that ends in a failure or a `goto`, or code that only a `goto` leads to.
    """
    around = [release, *uses.ancestors(release)]
    blocks = [(inner, block) for inner, block in pairwise(around) if isinstance(block, ast.Block)]
    for inner, block in blocks:
        earlier = block.statements[: block.statements.index(inner) + 1]
        if any(isinstance(a, ast.Return) and isinstance(b, ast.Labelled) for a, b in pairwise(earlier)):
            return True
    if not (blocks and isinstance(uses.parents.get(nearest := blocks[0][1]), ast.If)):
        return False
    last = nearest.statements[-1]
    if isinstance(last, ast.Jump):
        return last.kind == "goto"
    return isinstance(last, ast.Return | ast.Throw) and is_failure(last)


def is_failure(node: ast.Return | ast.Throw) -> bool:
    """Returns whether a statement throws, or returns a negative number, null, false or a value named like an error."""
    value = node.value
    if isinstance(node, ast.Throw) or (isinstance(number := term_of(value), int) and number < 0):
        return True
    if isinstance(value, ast.Constant):
        return value.text in ("null", "false") or is_listed("names.failure_words", value.text)
    if isinstance(value, ast.Call) and is_listed("names.failure_words", simple_name(value.owner)):
        return True
    return isinstance(value, ast.Call | ast.Field) and is_listed("names.failure_words", value.name)
