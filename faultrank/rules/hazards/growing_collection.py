"""The rule `growing-collection`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.owned_fields import field_uses, stopping_methods
from extractor.bodies.resources import is_listed, simple_name
from extractor.bodies.unit import FieldDeclaration, Method, Unit
from extractor.bodies.value_uses import Effect, is_clear_release, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class GrowingCollection(HazardRule, frozen=True):
    """A class remembers each object that it hands out, so as to close them all at its end, and never forgets one.

    Objects that their users have already closed stay in the collection, which grows for as long as its owner lives.
    Remove each object when it is closed, and clear the collection in `close`.
    """

    name = "growing-collection"
    title = "A collection of objects to close only grows"
    confidence = 0.65

    field: str

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            class Pool {
              static class Session { void close() { } }
              private final List<Session> sessions = new ArrayList<>(); // reported
              Session lend() { Session session = new Session(); sessions.add(session); return session; }
              void close() { for (Session session : sessions) session.close(); }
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
              static class Session { void close() { } }
              private final List<Session> sessions = new ArrayList<>();
              Session lend() { Session session = new Session(); sessions.add(session); return session; }
              void giveBack(Session session) { sessions.remove(session); }
              void close() { for (Session session : sessions) session.close(); }
            }
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for owner in unit.classes if unit.language == "java" else ():
            stoppers = stopping_methods(owner, unit)
            for field in owner.fields if stoppers and owner.is_complete else ():
                if field.visibility == "private" and is_listed("java.collections", simple_name(field.type)):
                    added = _additions(field, stoppers, unit)
                    if added and any(_closes_in_loop(method, unit) for method in stoppers):
                        yield cls(field.name).at(field, 0, added[:3])

    def message(self) -> str:
        return f"`{self.field}` keeps every object that the class hands out, and nothing removes any"

    def identity(self) -> str:
        return self.field


def _additions(field: FieldDeclaration, stoppers: list[Method], unit: Unit) -> list[Place]:
    """Returns where an object is added and also returned, if the field has no other use but a loop at the end."""
    uses, places, is_read_at_end = uses_in(unit), [], False
    for method, node in field_uses(unit).mentions(field):
        match parent := uses.parents[node]:
            case ast.Call(name="add", arguments=[ast.Local(variable=element)]) if parent.receiver is node:
                if any(isinstance(uses.parents[each], ast.Return) for each in uses.mentions[element]):
                    places.append(Place(method.file, node.line, "added"))
            case ast.ForEach() | ast.Call(name="iterator") if method in stoppers:
                if any(use.effect is Effect.CALLED and _removes(use.node) for _, use in uses.follow(parent)):
                    return []
                is_read_at_end = True
            case ast.Assign() if method.kind == "constructor" and parent.target is node:
                pass
            case _:
                return []
    return places if is_read_at_end else []


def _removes(node: ast.Node) -> bool:
    return isinstance(node, ast.Call) and is_listed("names.removes_words", node.name)


def _closes_in_loop(method: Method, unit: Unit) -> bool:
    uses = uses_in(unit)
    in_loops = (
        node
        for node in uses.nodes[method]
        if isinstance(node, ast.Local)
        and any(isinstance(each, ast.Loop | ast.ForEach) for each in uses.ancestors(node))
    )
    return any(is_clear_release(use) for node in in_loops for use in uses.uses(node))
