"""The rule `ineffective-removal`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.resources import is_listed, is_subtype, simple_name
from extractor.bodies.unit import Unit
from extractor.bodies.value_uses import uses_in
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class IneffectiveRemoval(HazardRule, frozen=True):
    """`remove` is passed a value whose type the keys of the map or the set cannot have, so it never removes anything.

    The compiler accepts this because `remove` takes any object, and the collection grows without end. Pass the key.
    """

    name = "ineffective-removal"
    title = "A removal has a key of the wrong type"
    confidence = 0.95

    given: str
    expected: str

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            class Pool {
              static class Session { long id; }
              private final Map<Long, Session> sessions = new HashMap<>();
              void end(Session session) { sessions.remove(session); } // reported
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
              static class Session { long id; }
              private final Map<Long, Session> sessions = new HashMap<>();
              void end(Session session) { sessions.remove(session.id); }
              void end(Object id) { sessions.remove(id); }
              void end(int id) { sessions.remove((long) id); }
            }
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for method, nodes in uses_in(unit).nodes.items() if unit.language == "java" else ():
            for node in nodes.of(ast.Call):
                if node.name == "remove" and len(node.arguments) == 1:
                    collection, given = ast.type_of(node.receiver), ast.type_of(node.arguments[0])
                    is_keyed = is_subtype(collection, "java.keyed") and not collection.is_in_tree
                    if is_keyed and collection.arguments and _excludes(collection.arguments[0], given):
                        yield cls(simple_name(given), simple_name(collection.arguments[0])).at(method, node.line)

    def message(self) -> str:
        return (
            f"`remove` is passed a value of type `{self.given}`, and the keys are `{self.expected}`, so it does nothing"
        )

    def identity(self) -> str:
        return self.given


def _excludes(key: ast.Type, given: ast.Type) -> bool:
    """The keys' class is final and in the library, so no class of the tree is above or below it."""
    return is_listed("java.final_keys", key.name) and given.is_in_tree and given.is_bound
