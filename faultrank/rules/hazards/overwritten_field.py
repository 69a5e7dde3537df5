"""The rule `overwritten-field`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.owned_fields import field_uses, stopping_methods
from extractor.bodies.resources import acquired_kind, describe, is_new_by_name
from extractor.bodies.unit import FieldDeclaration, Method, Unit
from extractor.bodies.value_uses import Effect, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class OverwrittenField(HazardRule, frozen=True):
    """A method gives a new object to a pointer that the class owns, and does not release the old one.

    The destructor releases only the last object. Release the old one first, or use a smart pointer. The pointer is
    taken to hold an object already if a constructor creates one, or if the other branch of an `if` releases it.
    """

    name = "overwritten-field"
    title = "An owning pointer is overwritten"
    confidence = 0.8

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
                    if method.kind == "method" and method.is_complete and _is_first_use(field, method, store, unit):
                        related = _in_constructors(stores, unit) or _in_other_branch(store, releases, unit)
                        if related:
                            yield cls(field.name, describe(value)).at(method, store.line, related[:1])

    def message(self) -> str:
        return f"`{self.field}` is given the result of `{self.source}`, and the object that it held is not released"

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
    """Returns whether the old object cannot have been tested or released, here or in a callee or a caller."""
    uses, mentions = uses_in(unit), field_uses(unit).mentions(field)
    parts = set(ast.walk(store))
    if any(
        each.method is method and each.node is not store.target and _precedes(each.node, store, parts)
        for each in mentions
    ):
        return False
    neighbours = []
    for caller, nodes in uses.nodes.items():
        for call in nodes.of(ast.Call):
            if not call.method:
                continue
            if call.method == (method.owner, method.member):
                return False
            if caller is method and isinstance(call.receiver, ast.This) and _precedes(call, store, parts):
                if call.method not in uses.methods:
                    return False
                neighbours.append(uses.methods[call.method])
    return field_uses(unit).reached_from(neighbours).isdisjoint(each.method for each in mentions)


def _precedes(node: ast.Node, store: ast.Assign, parts: set[ast.Node]) -> bool:
    return node.line <= store.line or node in parts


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
