"""What the code around an expression does with its value: borrows it, copies it to a local, releases it or keeps it."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.node_index import node_index
from extractor.bodies.resources import acquired_kind, is_listed, is_subtype, simple_name
from extractor.bodies.unit import Unit

_MOST_NESTED_CALLS = 3  # how far a value is followed into the unit's own methods


class Effect(Enum):
    """What happens to a value."""

    BORROWED = auto()  # it is read, and its owner stays the same
    COPIED = auto()  # to a local variable, perhaps inside a wrapper
    CALLED = auto()  # one of its methods is called, or other code is given a part of it
    PASSED = auto()  # to code that may or may not keep it
    KEPT = auto()  # it is stored, returned or captured, so something else may release it
    RELEASED = auto()


class Use(NamedTuple):
    """One use of a value."""

    effect: Effect
    node: ast.Node  # whose evaluation has the effect
    copy: ast.Variable | None = None  # the variable that it is copied to
    is_doubtful: bool = False  # whether a release may be of something else, as `session.close(reason)` is


class UnitUses:
    """Finds what methods do with each value (copy, release, store or pass it), in the files being checked."""

    def __init__(self, unit: Unit) -> None:
        self.language, self.plain_classes = unit.language, unit.plain_classes
        index = node_index(unit)
        self.parents, self.nodes, self.initializers = index.parents, index.nodes, index.initializers
        self.mentions: dict[ast.Variable, list[ast.Local]] = defaultdict(list)
        self.values: dict[ast.Variable, list[ast.Expression]] = defaultdict(list)  # all that it is given
        self.methods = {(method.owner, method.member): method for method in unit.methods if method.body}
        self._parameter_effects: dict[ast.Variable, Effect] = {}
        self._returning_strings = {method.body for method in unit.methods if _is_string(method.result)}
        self._depth = 0
        for nodes in (*self.nodes.values(), *self.initializers.values()):
            for local in nodes.of(ast.Local):
                self.mentions[local.variable].append(local)
            for declaration in nodes.of(ast.Declare):
                if declaration.value:
                    self.values[declaration.variable].append(declaration.value)
            for assignment in nodes.of(ast.Assign):
                if isinstance(assignment.target, ast.Local) and assignment.value:
                    self.values[assignment.target.variable].append(assignment.value)

    def ancestors(self, node: ast.Node) -> Iterator[ast.Node]:
        """Yields what is around a node, from the inside out."""
        while parent := self.parents.get(node):
            yield (node := parent)

    def is_in_finally(self, node: ast.Node) -> bool:
        """Returns whether a node is inside a `finally`."""
        around = list(self.ancestors(node))
        return any(isinstance(each, ast.Try) and each.final in around for each in around)

    def is_discarded(self, node: ast.Node) -> bool:
        """Returns whether an expression stands as a statement in a block or an `if`, so that its value is unused."""
        parent = self.parents.get(node)
        return isinstance(parent, ast.Block) or (isinstance(parent, ast.If) and node is not parent.condition)

    def follow(self, value: ast.Node) -> Iterator[tuple[ast.Node | ast.Variable, Use]]:
        """Yields the uses of a value and of every local that it may be copied to, each with what it is a use of."""
        seen: set[ast.Variable] = set()
        pending: list[tuple[ast.Node | ast.Variable, ast.Node]] = [(value, value)]
        for source, node in pending:
            holder = source
            for use in self.uses(node):
                yield holder, use
                holder = use.copy or holder  # in `kept = copy = value`, it is the copy that is kept
                if use.copy and use.copy not in seen:
                    seen.add(use.copy)
                    pending += [(use.copy, mention) for mention in self.mentions[use.copy]]

    def uses(self, value: ast.Node) -> Iterator[Use]:
        """Returns the uses of one expression's value. There are several in `keep(copy = value)`."""
        parent = self.parents.get(value)
        if self.language == "cpp" and parent and self._becomes_string(value, parent):
            return iter([Use(Effect.BORROWED, parent)])
        return self._uses_by(parent, value)

    def _becomes_string(self, value: ast.Node, parent: ast.Node) -> bool:
        """Returns whether a value goes into a C++ string, which copies its text and does not keep the pointer."""
        match parent:
            case ast.Declare():
                return _is_string(parent.variable.type)
            case ast.Assign():
                # The class of another object's field may be a guess.
                is_known = not isinstance(parent.target, ast.Field) or isinstance(parent.target.receiver, ast.This)
                return value is parent.value and is_known and _is_string(ast.type_of(parent.target))
            case ast.Call():
                return value is not parent.receiver and _is_string(parent.owner)
            case ast.New():
                return _is_string(parent.type)
            case ast.Return():
                around = list(self.ancestors(parent))
                return around[-1] in self._returning_strings and not any(
                    isinstance(each, ast.Lambda) for each in around
                )
        return False

    def _uses_by(self, parent: ast.Node | None, value: ast.Node) -> Iterator[Use]:
        match parent:
            case ast.Declare():
                is_resource = isinstance(self.parents.get(parent), ast.Try)
                yield Use(Effect.RELEASED, parent) if is_resource else self._copy(parent, parent.variable)
            case ast.Assign() if value is parent.value and parent.operator == "=":
                target = parent.target
                yield self._copy(parent, target.variable) if isinstance(target, ast.Local) else Use(Effect.KEPT, parent)
                yield from (use for use in self.uses(parent) if use.effect is not Effect.BORROWED)
            case ast.Assign() if value is parent.value and self.language == "cpp":
                yield Use(Effect.PASSED, parent)  # to an overloaded `+=`
            case ast.Try() | ast.Delete():
                yield Use(Effect.RELEASED, parent if isinstance(parent, ast.Delete) else value)
            case ast.Return() | ast.Throw():
                yield Use(Effect.KEPT, parent)
            case ast.Call() if value is parent.receiver:
                yield from self._as_receiver(parent)
            case ast.Call():
                yield self._as_argument(value, parent)
                if self.language == "cpp" and is_listed("cpp.returns_argument", parent.name):
                    yield from (use for use in self._as_interior(parent) if value is parent.arguments[0])
            case ast.New():
                yield from self._as_part(value, parent)
            case ast.Operation():
                yield from self._as_operand(value, parent)
            case ast.Field() if _is_operation(address := self.parents.get(parent), "&"):
                yield from self._as_interior(address)
            case ast.Block() if embedded := self._embedded_around(parent):
                yield from self._as_result(value, parent, embedded)
            case None:
                yield Use(Effect.KEPT, value)  # by the field that it initializes
            case _:
                yield Use(Effect.BORROWED, parent)

    def _as_result(self, value: ast.Node, block: ast.Block, embedded: ast.Node) -> Iterator[Use]:
        if self.language == "java":
            yield Use(Effect.KEPT, value)  # it may be the result of a `switch`
        elif value is block.statements[-1]:
            yield from self.uses(embedded)

    def _embedded_around(self, node: ast.Node) -> ast.Node | None:
        outer = next((each for each in self.ancestors(node) if isinstance(each, ast.Expression)), None)
        return outer if isinstance(outer, ast.Embedded) else None

    def _copy(self, node: ast.Node, variable: ast.Variable) -> Use:
        """In C++, a variable of a class type may be a smart pointer, and a reference is another name for something."""
        type_ = variable.type
        is_plain = type_.storage == "pointer" or (
            type_.storage == "value" and is_listed("cpp.descriptor_types", type_.name)
        )
        if self.language == "cpp" and (variable.is_static or not is_plain or self._is_loop_variable(node, variable)):
            return Use(Effect.KEPT, node)
        return Use(Effect.COPIED, node, variable)

    def _is_loop_variable(self, node: ast.Node, variable: ast.Variable) -> bool:
        """Code assigns to the variable of a range loop only if that is a reference to the element."""
        return any(isinstance(each, ast.ForEach) and variable in each.variables for each in self.ancestors(node))

    def _as_receiver(self, call: ast.Call) -> Iterator[Use]:
        if is_listed("names.may_release_words", call.name) and not self._releases_argument(call):
            yield Use(Effect.RELEASED, call)
        elif self.language == "java" and is_listed("java.views", call.name) and is_subtype(call.owner, "java.viewed"):
            yield from self.uses(call)
        elif self.language == "java" and is_listed("java.registers_receiver", call.name):
            yield Use(Effect.PASSED, call)
        elif self.language == "cpp" and call.arguments and is_listed("names.joins_owner_words", call.name):
            yield Use(Effect.KEPT, call)
        else:
            yield Use(Effect.CALLED, call)
            if is_listed("java.chained", call.type.name) and is_listed("java.chained", call.owner.name):
                yield from self.uses(call)
            if self.language == "java" and is_listed("java.dependents", call.name):
                yield from (use for _, use in self.follow(call) if use.effect is Effect.KEPT)

    @staticmethod
    def _releases_argument(call: ast.Call) -> bool:
        """Tells `store.deleteEntry(key)` from `store.close(true)`."""
        return bool(call.arguments) and not is_listed("names.stops_owner_words", call.name)

    def _as_argument(self, value: ast.Node, call: ast.Call) -> Use:
        if is_listed("names.may_release_words", call.name):
            is_method = self.language == "java" and not isinstance(call.receiver, ast.This | None)
            is_context = self.language == "java" and value is not call.arguments[0]  # as in `close(stream, url)`
            is_other = is_context and not is_subtype(ast.type_of(value), "java.closeable")
            is_file = is_listed("java.files", ast.type_of(value).name)  # which is deleted from the disk
            return Use(Effect.RELEASED, call, is_doubtful=is_method or is_other or is_file)
        if is_listed("names.stores_words", call.name) and not is_listed("cpp.borrowers", call.name):
            return Use(Effect.KEPT, call)
        if self.language == "cpp" and is_listed("cpp.adopts_descriptor", call.name) and value is call.arguments[0]:
            return Use(Effect.KEPT, call)
        is_c_style = self.language == "cpp" and call.receiver is None and value is not call.arguments[0]
        if is_c_style and is_listed("names.stores_in_first_words", call.name):
            return Use(Effect.KEPT, call)
        callee = self.methods.get(call.method) if call.method else None
        if callee and callee.is_complete and len(callee.parameters) == len(call.arguments):
            position = next(index for index, each in enumerate(call.arguments) if each is value)
            effect = self._effect_on(callee.parameters[position])
            return Use(Effect.PASSED if callee.is_overridable and self.language == "cpp" else effect, call)
        if call.receiver is None and is_listed("cpp.descriptor_borrowers", call.name):
            is_number = isinstance(value, ast.Local) and value.variable.type.storage == "value"
            return Use(Effect.BORROWED if is_number and self.language == "cpp" else Effect.PASSED, call)
        is_library = self.language == "java" or call.receiver is None or call.name.startswith("Set")
        if (is_library and is_listed(f"{self.language}.borrowers", call.name)) or (
            is_listed("names.inspects_words", call.name) and self.is_discarded(call)
        ):
            return Use(Effect.BORROWED, call)
        return Use(Effect.BORROWED if is_listed("names.branch_hint_words", call.name) else Effect.PASSED, call)

    def _effect_on(self, parameter: ast.Variable) -> Effect:
        """Returns what a method of this unit does with a parameter."""
        if parameter not in self._parameter_effects:
            if self._depth >= _MOST_NESTED_CALLS:
                return Effect.PASSED
            self._parameter_effects[parameter] = Effect.PASSED  # for a recursive call
            self._depth += 1
            effects = {use.effect for mention in self.mentions[parameter] for _, use in self.follow(mention)}
            self._depth -= 1
            if effects & {Effect.KEPT, Effect.RELEASED}:
                self._parameter_effects[parameter] = Effect.KEPT
            elif effects and Effect.PASSED not in effects and (self.language == "java" or Effect.CALLED not in effects):
                self._parameter_effects[parameter] = Effect.BORROWED
        return self._parameter_effects[parameter]

    def _as_part(self, value: ast.Node, new: ast.New) -> Iterator[Use]:
        if self.is_wrapper(new) and value is new.arguments[0]:
            yield from self.uses(new)
        else:
            yield Use(Effect.PASSED if self.language == "java" else Effect.KEPT, new)

    def is_wrapper(self, new: ast.New) -> bool:
        """Returns whether a Java construction makes a stream around another one, which closing it closes too."""
        if not new.arguments:
            return False
        inner = ast.type_of(new.arguments[0])
        return (
            self.language == "java"
            and (not inner.is_bound or is_subtype(inner, "java.closeable"))
            and is_listed("java.wrappers", simple_name(new.type))
            and (new.type.name.startswith("java.") or simple_name(new.type).endswith("Stream"))
            and not acquired_kind(new, "java")
        )

    def _as_operand(self, value: ast.Node, operation: ast.Operation) -> Iterator[Use]:
        is_first = value is operation.operands[0]
        if operation.operator == "?:" and not is_first:
            yield from self.uses(operation)
        elif operation.operator in ("{}", "?") or _is_operation(operation, "&"):
            yield Use(Effect.KEPT, operation)
        elif self.language == "cpp" and operation.operator == "<<" and not is_first:
            yield Use(Effect.PASSED, operation)  # Qt's lists take their elements this way
        elif self.language == "cpp" and operation.operator in ("+", "-", ","):
            yield from self._as_interior(operation)
        elif _is_operation(operation, "*"):
            yield from (use for use in self._as_interior(operation) if not isinstance(use.node, ast.Assign))
        elif operation.operator == "[]" and _is_operation(address := self.parents.get(operation), "&"):
            yield from self._as_interior(address)
        else:
            yield Use(Effect.BORROWED, operation)

    def _as_interior(self, pointer: ast.Node | None) -> Iterator[Use]:
        """A pointer into an object may be enough to find the object and free it."""
        for use in self.uses(pointer) if pointer else ():
            yield Use(Effect.CALLED, use.node) if use.effect in (Effect.RELEASED, Effect.PASSED) else use


def is_handover(use: Use) -> bool:
    """Returns whether a use may transfer ownership of a value: it is stored or returned, or passed to other code."""
    return use.effect in (Effect.KEPT, Effect.PASSED)


def is_clear_release(use: Use) -> bool:
    """Returns whether a use is a release that leaves no doubt, unlike `file.delete()` or `session.close(reason)`."""
    is_named_so = not isinstance(use.node, ast.Call) or is_listed("names.releases_words", use.node.name)
    return use.effect is Effect.RELEASED and is_named_so and not use.is_doubtful


def _is_string(type_: ast.Type) -> bool:
    return type_.storage == "value" and is_listed("cpp.strings", type_.name)


def _is_operation(node: ast.Node | None, unary_operator: str) -> bool:
    return isinstance(node, ast.Operation) and node.operator == unary_operator and len(node.operands) == 1


@lru_cache(maxsize=1)
def uses_in(unit: Unit) -> UnitUses:
    """Returns the analysis of what these files do with each value. Only the result for the latest Unit is cached."""
    return UnitUses(unit)
