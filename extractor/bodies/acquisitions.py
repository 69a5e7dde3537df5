"""Finds where a method gets a resource that it must release: from a library, or by the evidence of the code itself."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.resources import (
    Kind,
    acquired_kind,
    is_listed,
    is_subtype,
    may_join_parent,
    may_wrap,
    simple_name,
    words,
)
from extractor.bodies.unit import Method
from extractor.bodies.value_uses import Effect, UnitUses, Use, is_clear_release, is_handover

Holder = ast.Node | ast.Variable  # a local that refers to a resource, or the expression that has just got it

_MOST_NESTED_FACTORIES = 3
_FEWEST_OTHER_CALLERS = 3  # that release a method's result, to show that all must


class Evidence(Enum):
    """The reason why a value is considered a resource that must be released."""

    LIBRARY = auto()
    FACTORY = auto()  # a method of the unit returns a new resource
    RELEASED_HERE = auto()  # the same method releases it on another path
    RELEASED_BY_OTHERS = auto()  # the other callers of the same method release its result


class Acquisition(NamedTuple):
    """An expression that acquires a resource, such as opening a file, with all later uses of that resource."""

    node: ast.Call | ast.New
    kind: Kind
    evidence: Evidence
    holder: Holder
    uses: list[tuple[Holder, Use]]
    releases: list[ast.Node]  # those that show that it must be released


class AcquisitionFinder:
    """Finds where methods acquire resources that must be released, in a Java file or a C++ header and its sources."""

    def __init__(self, uses: UnitUses) -> None:
        self._uses = uses
        self._factories = {key: kind for key, method in uses.methods.items() if (kind := self._returned_kind(method))}
        self._callers: Counter[tuple[str, str]] = Counter()
        self._releases: dict[tuple[str, str], list[ast.Node]] = {}
        for nodes in uses.nodes.values():
            for call in nodes.of(ast.Call):
                if self._local_given(call) and self._does_work(call):
                    self._callers[_callee(call)] += 1
                    if releases := _clear_releases(list(uses.follow(call))):
                        self._releases.setdefault(_callee(call), []).append(releases[0])

    def kind_of(self, node: ast.Node | None) -> Kind | None:
        """Returns the kind of resource that an expression gets from a library or a factory in these files, or None."""
        if isinstance(node, ast.Call) and node.method in self._factories:
            return self._factories[node.method]
        match self._uses.parents.get(node) if node else None:
            case ast.Operation(operator="*", operands=[ast.Call(name="release", arguments=[])]):
                return Kind.OBJECT  # which a smart pointer gives up
        return acquired_kind(node, self._uses.language)

    def find(self, method: Method) -> Iterator[Acquisition]:
        """Yields each place where a method, or a lambda in it, acquires a resource that must be released."""
        nodes = self._uses.nodes[method]
        candidates: list[ast.Call | ast.New] = [*nodes.of(ast.New), *nodes.of(ast.Call)]
        for node in sorted(candidates, key=attrgetter("line")):
            if found := self._returned_by(node) or self._set_up_by(node):
                yield found

    def _returned_by(self, node: ast.Call | ast.New) -> Acquisition | None:
        kind = self.kind_of(node)
        if kind in (None, Kind.DESCRIPTOR) and not self._local_given(node):
            return None
        if kind is None and self._is_java_number(node):
            return None
        uses = list(self._uses.follow(node))
        releases = _clear_releases(uses)
        if kind:
            evidence = (
                Evidence.FACTORY if isinstance(node, ast.Call) and node.method in self._factories else Evidence.LIBRARY
            )
            has_parent = self._closes_with_parent(node) or (kind is Kind.OBJECT and self._may_own_itself(node, uses))
            return None if has_parent else Acquisition(node, kind, evidence, node, uses, releases)
        if releases and self._may_create(node, releases):
            return Acquisition(node, Kind.INFERRED, Evidence.RELEASED_HERE, node, uses, releases)
        if isinstance(node, ast.Call) and not self._closes_with_parent(node):
            others = self._releases.get(_callee(node), [])
            if len(others) >= max(_FEWEST_OTHER_CALLERS, 0.75 * self._callers[_callee(node)]):
                return Acquisition(node, Kind.INFERRED, Evidence.RELEASED_BY_OTHERS, node, uses, releases or others)
        return None

    def _set_up_by(self, call: ast.Call | ast.New) -> Acquisition | None:
        """Finds `message.init()` and `message_init(&message)`, where the method also has the call that undoes it."""
        if self._uses.language != "cpp" or isinstance(call, ast.New):
            return None
        if not is_listed("names.initializes_words", call.name):
            return None
        match call:
            case ast.Call(receiver=ast.Local(variable=variable)) if variable.type.name in self._uses.plain_classes:
                pass  # any other class may clean up in its destructor
            case ast.Call(receiver=None, arguments=[ast.Operation(_, "&", [ast.Local(_, variable)]), *_]):
                pass
            case _:
                return None
        is_smart_pointer = call.receiver is not None and call.owner.name != variable.type.name
        if variable.type.storage != "value" or variable.is_parameter or variable.is_static or is_smart_pointer:
            return None
        family = words(call.name).rpartition(" init")[0]
        uses: list[tuple[Holder, Use]] = []
        for mention in self._uses.mentions[variable]:
            parent = self._uses.parents[mention]
            if isinstance(parent, ast.Field):  # `*out = buffer.data` takes out what it holds
                uses += [(variable, use) for use in self._uses.uses(parent) if _leaves_method(use)]
            for use in self._uses.uses(parent if isinstance(parent, ast.Operation) else mention):
                is_own = isinstance(use.node, ast.Call) and family and words(use.node.name).startswith(family)
                is_read = use.effect is Effect.CALLED or (is_own and use.effect is Effect.PASSED)
                uses.append((variable, Use(Effect.BORROWED, use.node) if is_read else use))
        releases = _clear_releases(uses)
        # A release at the end may be only a habit, but one in a branch shows that it is needed.
        if any(isinstance(each, ast.If) for node in releases for each in self._uses.ancestors(node)):
            return Acquisition(call, Kind.IN_PLACE, Evidence.RELEASED_HERE, variable, uses, releases)
        return None

    def _may_own_itself(self, node: ast.Call | ast.New, uses: list[tuple[Holder, Use]]) -> bool:
        """Returns whether a new object is meant to be left alone, as its constructor finds it an owner."""
        is_taken = any(use.effect is Effect.RELEASED or is_handover(use) for _, use in uses)
        # A class that registers its objects as they are built has a destructor, to take them out again.
        is_plain = node.type.name in self._uses.plain_classes or (node.type.is_bound and not node.type.is_in_tree)
        may_register = isinstance(node, ast.New) and node.type.storage != "array" and not is_plain
        return not is_taken and (may_register or may_join_parent(node) or self._uses.is_discarded(node))

    def _does_work(self, call: ast.Call) -> bool:
        """Returns whether a call may do more than a getter does."""
        callee = self._uses.methods.get(call.method) if call.method else None
        if callee and any(self._uses.nodes[callee].of(each) for each in (ast.If, ast.Declare)):
            return True
        return is_listed("names.creates_words", call.name)

    def _local_given(self, node: ast.Node) -> bool:
        parent = self._uses.parents.get(node)
        return isinstance(parent, ast.Declare) or (
            isinstance(parent, ast.Assign) and isinstance(parent.target, ast.Local)
        )

    def _is_java_number(self, node: ast.Node) -> bool:
        """Returns whether a value goes into a Java local of a primitive type, which cannot hold a resource."""
        match self._uses.parents[node]:
            case ast.Declare(variable=variable) | ast.Assign(target=ast.Local(variable=variable)):
                is_value = self._uses.language == "java" and variable.type.storage == "value"
                return is_value and is_listed("java.primitives", variable.type.name)
        return False

    def _may_create(self, node: ast.Call | ast.New, releases: list[ast.Node]) -> bool:
        """Tells a new object from one that is looked up, which only some paths are meant to release."""
        parent = self._uses.parents[node]
        types = [node.type, parent.variable.type] if isinstance(parent, ast.Declare) else [node.type]
        if any(is_listed("java.in_memory", simple_name(each)) for each in types) or self._closes_with_parent(node):
            return False
        is_factory = (
            isinstance(node, ast.Call) and node.method and not is_listed("java.wrappers", simple_name(node.type))
        )
        if self._uses.language == "java" and may_wrap(node) and not is_factory:
            return False
        if isinstance(node, ast.New):
            return self._uses.language == "java"
        if is_listed("names.creates_words", node.name) or self._is_new(node, _MOST_NESTED_FACTORIES):
            return True
        return node.name.endswith("InputStream") or any(self._always_runs(each, node) for each in releases)

    def _is_new(self, value: ast.Node | None, depth: int) -> bool:
        """Returns whether a value is always a new object, also through locals and the methods of this unit."""
        if isinstance(value, ast.New):
            return self._is_only_returned(value)
        sources: list[ast.Expression | None] = []
        if isinstance(value, ast.Local) and not value.variable.is_parameter:
            sources += self._uses.values[value.variable]
        elif isinstance(value, ast.Call) and value.method and (callee := self._uses.methods.get(value.method)):
            sources += [node.value for node in self._uses.nodes[callee] if isinstance(node, ast.Return)]
        sources = [each for each in sources if not isinstance(each, ast.Constant)]
        return depth > 0 and bool(sources) and all(self._is_new(each, depth - 1) for each in sources)

    def _always_runs(self, release: ast.Node, acquisition: ast.Node) -> bool:
        """Returns whether a release is in a `finally`, under no condition of its own but a test for null."""
        shared = set(self._uses.ancestors(acquisition))
        conditions = (
            node.condition for node in self._uses.ancestors(release) if isinstance(node, ast.If) and node not in shared
        )
        return self._uses.is_in_finally(release) and all(map(_is_null_test, conditions))

    def _closes_with_parent(self, node: ast.Call | ast.New) -> bool:
        """Returns whether it is a statement or a stream of a connection that this method closes, or gets for itself."""
        if not (isinstance(node, ast.Call) and isinstance(node.receiver, ast.Local)):
            return False
        parent = node.receiver.variable
        if is_listed("java.closed_with_receiver", node.name):
            return not parent.is_parameter
        if is_listed("java.views", node.name) and is_subtype(node.owner, "java.viewed"):
            return True
        uses = (use for mention in self._uses.mentions[parent] for use in self._uses.uses(mention))
        return is_listed("java.views", node.name) and any(use.effect is Effect.RELEASED for use in uses)

    def _returned_kind(self, method: Method) -> Kind | None:
        """Returns the kind of resource that a method returns, if it is always a new one that nothing else refers to."""
        kinds = set()
        for node in self._uses.nodes[method]:
            if isinstance(node, ast.Lambda):
                return None
            if isinstance(node, ast.Return):
                values = self._uses.values[node.value.variable] if isinstance(node.value, ast.Local) else [node.value]
                for value in values or [None]:
                    if not isinstance(value, ast.Constant):
                        kind = acquired_kind(value, self._uses.language)
                        if not (value and kind and self._is_only_returned(value)):
                            return None
                        kinds.add(kind)
        is_raw = self._uses.language == "java" or method.result.storage == "pointer" or method.result.name == "int"
        return kinds.pop() if len(kinds) == 1 and is_raw and method.is_complete else None

    def _is_only_returned(self, value: ast.Node) -> bool:
        return all(
            use.effect not in (Effect.KEPT, Effect.PASSED) or isinstance(use.node, ast.Return)
            for _, use in self._uses.follow(value)
        )


def _callee(call: ast.Call) -> tuple[str, str]:
    return call.method or (call.owner.name, call.name)


def _clear_releases(uses: list[tuple[Holder, Use]]) -> list[ast.Node]:
    return [use.node for _, use in uses if is_clear_release(use)]


def _leaves_method(use: Use) -> bool:
    is_local = isinstance(use.node, ast.Declare) or isinstance(getattr(use.node, "target", None), ast.Local)
    return use.effect is Effect.KEPT and not is_local


def _is_null_test(condition: ast.Expression) -> bool:
    return (
        isinstance(condition, ast.Operation)
        and condition.operator == "!="
        and any(isinstance(each, ast.Constant) and each.text == "null" for each in condition.operands)
    )
