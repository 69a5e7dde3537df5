from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, access_paths
from extractor.bodies.control_flow import Action, Step, analyse_forward, build_graph
from extractor.bodies.library import library
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

_MOST_CHANGES = 8  # that are followed in one loop, so that the work stays linear


class ChangedWhileIterated(HazardRule, frozen=True):
    """A for-each loop adds to or removes from the collection that it goes through, and then takes the next element.
    Java throws a `ConcurrentModificationException` or skips an element. In C++ the loop uses an iterator that is no
    longer valid, as does a `for` loop that calls `erase(it)` and then `++it`.

    Remove through the iterator or with `removeIf` or `erase_if`, or loop over a copy.
    """

    name = "changed-while-iterated"
    title = "A collection is changed in a loop over it"
    confidence = 0.9
    collection: str
    call: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        paths = access_paths(unit)
        for method, nodes in paths.nodes.items():
            loops: list[ast.ForEach | ast.Loop] = [*nodes.of(ast.ForEach), *nodes.of(ast.Loop)]
            for loop in loops if method.is_complete else ():
                if call := _change_in(unit, loop) if isinstance(loop, ast.ForEach) else _erasure_in(unit, loop):
                    details = cls(str(paths.of(call.receiver)), call.name)
                    yield details.at(method, call.line, [Place(method.file, loop.line, "the loop")])

    def message(self) -> str:
        return f"`{self.call}` changes `{self.collection}` in a loop over it, which breaks the loop's iterator"

    def identity(self) -> str:
        return self.collection

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            class Pool {
                private final Map<String, Integer> ages = new HashMap<>();
                void expire() {
                    for (String name : ages.keySet()) {
                        if (ages.get(name) > 9) ages.remove(name); // reported
                    }
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <set>
            void expire(std::set<int>& ages) {
                for (int age : ages) {
                    if (age > 9) ages.erase(age); // reported
                }
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.*;
            class Pool {
                private final Set<String> shared = java.util.concurrent.ConcurrentHashMap.newKeySet();
                private final List<String> names = new ArrayList<>();
                void expire() {
                    for (String name : shared) shared.remove(name);
                    for (String name : names) if (name.isEmpty()) { names.remove(name); break; }
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <set>
            void expire(std::set<int>& ages) {
                std::set<int> copy = ages;
                for (int age : copy) ages.erase(age);
            }
            """,
        ),
    )


def _change_in(unit: Unit, loop: ast.ForEach) -> ast.Call | None:
    """Returns a call that changes a loop's collection, after which the loop can go on."""
    paths, lists, collection = access_paths(unit), library("lock_use", unit.language), loop.collection
    if isinstance(collection, ast.Call) and collection.receiver and lists.has_name("views", collection.name):
        collection = collection.receiver
    path = paths.of(collection)
    type_ = _class_of(unit, collection, path) if path and path.is_exact else ""
    if not lists.has_name("fail_fast", type_):
        return None
    can_grow = not lists.has_name("moves_elements", type_)
    changes = [
        node
        for node in ast.walk(loop.body, into_lambdas=False)
        if isinstance(node, ast.Call)
        and (lists.has_name("resizes", node.name) or (not can_grow and lists.has_name("grows", node.name)))
        and paths.of(node.receiver) == path
    ]
    return next((call for call in changes[:_MOST_CHANGES] if _goes_on(loop, call)), None)


def _erasure_in(unit: Unit, loop: ast.Loop) -> ast.Call | None:
    """Returns a C++ call that erases the element at a `for` loop's iterator, which the loop then increments."""
    match loop.updates:
        case [ast.Assign(target=ast.Local(variable=iterator), operator="++")] if unit.language == "cpp":
            nodes = ast.walk(loop.body, into_lambdas=False)
        case _:
            return None
    erasures = []
    for node in nodes:
        match node:
            case ast.Assign(target=ast.Local(variable=variable)) if variable is iterator:
                return None
            case ast.Call(name="erase", arguments=[ast.Local(variable=variable)]) if variable is iterator:
                erasures.append(node)
    # Only a variable that is compared with `end()` is surely an iterator, and not a key.
    tested = ast.walk(loop.condition) if loop.condition else []
    ends = [each for each in tested if isinstance(each, ast.Call) and each.name.endswith("end")]
    paths, lists = access_paths(unit), library("lock_use", "cpp")
    for call in erasures[:_MOST_CHANGES]:
        is_iterated = (path := paths.of(call.receiver)) and any(paths.of(each.receiver) == path for each in ends)
        if is_iterated and lists.has_name("fail_fast", call.owner.name) and _goes_on(loop, call):
            return call
    return None


def _class_of(unit: Unit, collection: ast.Expression, path: AccessPath) -> str:
    """Returns the class of a collection. For a Java interface, that is the class of the value that it is given."""
    paths, lists, declared = access_paths(unit), library("lock_use", unit.language), ast.type_of(collection).name
    if unit.language != "java" or lists.has_name("fail_fast", declared):
        return declared
    if path.members:
        value = field.value if (field := paths.fields.get(path.members[-1])) else None
    else:
        value = paths.value_of(path.root) if isinstance(path.root, ast.Variable) else None
    if isinstance(value, ast.Call) and value.arguments and lists.has_call("wrappers", value):
        value = value.arguments[0]
    return ast.type_of(value).name


def _goes_on(loop: ast.ForEach | ast.Loop, call: ast.Call) -> bool:
    """Returns whether the loop can take another element after a call, without passing a flag that may stop it."""
    graph = build_graph(ast.Block(loop.line, [loop], loop.line))

    def after(step: Step, is_changed: bool) -> bool:
        is_flag = step.action is Action.ASSUME_FALSE and isinstance(step.node, ast.Local)
        return step.node is call or (is_changed and not is_flag)

    states = analyse_forward(graph, False, after, max, lambda step, state: None)
    advance = loop if isinstance(loop, ast.ForEach) else loop.updates[0]
    return any(is_changed for step, is_changed in states.items() if step.node is advance)
