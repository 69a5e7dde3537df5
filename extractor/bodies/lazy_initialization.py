"""Finds the code that tests a field and sets it if it is not set yet."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.conditions import nodes_after, tests_of
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses, first_in_each_body, is_null
from extractor.bodies.unit import FieldDeclaration, Unit


class LazyInitialization(NamedTuple):
    """A test of a field, and the assignment that follows if the field is null or false."""

    field: FieldDeclaration
    test: Access
    write: Access
    value: ast.Expression
    branch: list[ast.Node]  # all that runs if it was not set


@lru_cache(maxsize=1)
def lazy_initializations(unit: Unit) -> list[LazyInitialization]:
    """Returns the places in these files, outside constructors, that assign a field if it is still null or false."""
    accesses = field_accesses(unit)
    return [each for declared in accesses.of if not declared.is_thread_local for each in _of_field(accesses, declared)]


def unset_branch(accesses: FieldAccesses, read: Access) -> list[ast.Node]:
    """Returns the nodes that run only if a read finds its field null or false."""
    tests = tests_of(accesses, read.body, read.node) if read.use is Use.READ else ()
    return [node for test in tests for node in nodes_after(accesses, read.body, test, is_set=False)]


def _of_field(accesses: FieldAccesses, declared: FieldDeclaration) -> Iterator[LazyInitialization]:
    uses = accesses.of[declared]
    writes = {each.user: each for each in uses if each.use is Use.WRITE and each.body.method.is_complete}
    bodies = {each.body for each in writes.values() if each.body.method.kind == "method"}
    for read in first_in_each_body(uses):
        branch = unset_branch(accesses, read) if read.body in bodies else []
        for node in branch:
            is_same_field = node in writes and writes[node].holder == read.holder
            if is_same_field and isinstance(node, ast.Assign) and node.value and not is_null(node.value):
                yield LazyInitialization(declared, read, writes[node], node.value, branch)
                break
