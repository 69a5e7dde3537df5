"""The rule `overwritten-field`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.owned_fields import field_uses, stopping_methods
from extractor.bodies.resources import acquired_kind, describe, is_new_by_name
from extractor.bodies.unit import FieldDeclaration, Method, Unit
from extractor.bodies.value_uses import Effect, is_handover, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class OverwrittenField(HazardRule, frozen=True):
    """A method assigns a new object to a pointer that the class owns, and does not release the old one.

    The destructor releases only the last object. Release the old one first, or use a smart pointer. The pointer is
    taken to hold an object already if a constructor creates one, or if the other branch of an `if` releases it.
    """

    name = "overwritten-field"
    title = "An owning pointer is overwritten"
    confidence = 0.7

    field: str
    source: str

    reported = (
        Example(
            "cpp",
            """
            class Pool {
              int* slots_;
             public:
              Pool() : slots_(new int[8]) {}
              ~Pool() { delete[] slots_; }
              void resize(int size) { slots_ = new int[size]; } // reported
            };
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            class Pool {
              int* slots_;
              void clear() { delete[] slots_; }
             public:
              Pool() : slots_(new int[8]) {}
              ~Pool() { clear(); }
              void resize(int size) { clear(); slots_ = new int[size]; }
            };
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for owner in unit.classes if unit.language == "cpp" else ():
            at_end = field_uses(unit).reached_from(stopping_methods(owner, unit))
            for field in owner.fields if at_end else ():
                if field.is_static or field.type.storage != "pointer":
                    continue
                uses = list(field_uses(unit).uses(field))
                releases = [(method, use.node) for method, use in uses if use.effect is Effect.RELEASED]
                if all(each not in at_end for each, _ in releases) or any(
                    isinstance(use.node, ast.Return) for _, use in uses
                ):
                    continue
                stores = list(_new_objects(field, unit))
                for method, store, value in stores:
                    if method.kind == "method" and method.is_complete:
                        related = _in_constructors(stores, unit) or _in_other_branch(store, releases, unit)
                        if related and _is_first_use(field, method, store, unit):
                            yield cls(field.name, describe(value)).at(method, store.line, related[:1])

    def message(self) -> str:
        return f"`{self.field}` is assigned the result of `{self.source}`, and the object that it held is not released"

    def identity(self) -> str:
        return self.field


def _new_objects(field: FieldDeclaration, unit: Unit) -> Iterator[tuple[Method, ast.Assign, ast.Expression]]:
    """Yields the assignments that give a new object to this object's field."""
    for method, node in field_uses(unit).mentions(field):
        store = uses_in(unit).parents[node]
        if isinstance(store, ast.Assign) and store.target is node and isinstance(node.receiver, ast.This):
            value = store.value
            if value and (is_new_by_name(value) or acquired_kind(value, "cpp")):
                yield method, store, value


def _is_first_use(field: FieldDeclaration, method: Method, store: ast.Assign, unit: Unit) -> bool:
    """Returns whether the old object cannot have been tested or released, here or in a caller."""
    callers = (
        (caller, call)
        for caller, nodes in uses_in(unit).nodes.items()
        for call in nodes.of(ast.Call)
        if call.method == (method.owner, method.member)
    )
    return not any(_may_empty_before(field, *place, unit) for place in [(method, store), *callers])


def _may_empty_before(field: FieldDeclaration, method: Method, point: ast.Node, unit: Unit) -> bool:
    """Returns whether a method names the field before a point, or calls one that may release it or hand it on."""
    uses, fields = uses_in(unit), field_uses(unit)
    nodes = uses.nodes[method]
    earlier = {*nodes[: nodes.positions[point]], *ast.walk(point)} - {point, getattr(point, "target", None)}
    if any(each.node in earlier for each in fields.mentions(field)):
        return True
    callees = [call.method for call in nodes.of(ast.Call) if call in earlier and isinstance(call.receiver, ast.This)]
    if any(each not in uses.methods for each in callees):
        return True
    reached = fields.reached_from(uses.methods[each] for each in callees if each)
    return any(
        each in reached and (use.effect is Effect.RELEASED or is_handover(use)) for each, use in fields.uses(field)
    )


def _in_constructors(stores: list[tuple[Method, ast.Assign, ast.Expression]], unit: Unit) -> list[Place]:
    return [
        Place(method.file, store.line, "the first object")
        for method, store, _ in stores
        if method.kind == "constructor" and uses_in(unit).parents[store] is method.body
    ]


def _in_other_branch(store: ast.Assign, releases: list[tuple[Method, ast.Node]], unit: Unit) -> list[Place]:
    uses = uses_in(unit)
    choice = next((each for each in uses.ancestors(store) if isinstance(each, ast.If)), None)
    if not (choice and choice.otherwise and choice.then in (store, *uses.ancestors(store))):
        return []
    others = set(ast.walk(choice.otherwise))
    return [
        Place(method.file, node.line, "released in the other branch") for method, node in releases if node in others
    ]
