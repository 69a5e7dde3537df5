"""Lists the nodes of a unit once, so that no analysis has to walk its bodies again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from extractor.bodies import syntax as ast
from extractor.bodies.unit import Unit

_Kind = TypeVar("_Kind", bound=ast.Node)


class Nodes(list[ast.Node]):
    """A list of syntax nodes in pre-order (parents first), which can be queried by class. It must not be changed."""

    def __init__(self, nodes: Iterable[ast.Node] = ()) -> None:
        super().__init__(nodes)
        self._by_kind: dict[type, list[Any]] = defaultdict(list)
        for node in self:
            self._by_kind[type(node)].append(node)

    def of(self, kind: type[_Kind]) -> Sequence[_Kind]:
        """Returns the nodes of exactly this class, which is much quicker than testing each node."""
        return self._by_kind.get(kind, ())

    @cached_property
    def mentions(self) -> Mapping[ast.Variable, Sequence[ast.Local]]:
        """The nodes that name each local variable or parameter."""
        found = defaultdict(list)
        for node in self.of(ast.Local):
            found[node.variable].append(node)
        return found

    @cached_property
    def positions(self) -> Mapping[ast.Node, int]:
        """The index of each node."""
        return {node: position for position, node in enumerate(self)}


class NodeIndex:
    """The nodes in each method and in each field's value, with those in lambdas, and the parent of each node."""

    def __init__(self, unit: Unit) -> None:
        self.parents: dict[ast.Node, ast.Node] = {}
        self.nodes = {each: self._add(each.body) for each in unit.methods if each.body}
        self.initializers = {each: self._add(each.value) for each in unit.fields if each.value}

    def of(self, kind: type[_Kind]) -> list[_Kind]:
        """Returns the nodes of exactly this class in all methods. Nodes in the initializers of fields are left out."""
        return [node for nodes in self.nodes.values() for node in nodes.of(kind)]

    def _add(self, root: ast.Node) -> Nodes:
        return Nodes(ast.walk(root, parents=self.parents))


@lru_cache(maxsize=1)
def node_index(unit: Unit) -> NodeIndex:
    """Returns the index of the syntax nodes in these files. Only the result for the latest Unit is cached."""
    return NodeIndex(unit)
