"""The rule `undeleted-elements`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.owned_fields import Mention, field_uses, is_managed_or_single, stopping_methods
from extractor.bodies.resources import acquired_kind, is_listed
from extractor.bodies.unit import FieldDeclaration, Method, Unit
from extractor.bodies.value_uses import is_clear_release, is_handover, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UndeletedElements(HazardRule, frozen=True):
    """A class creates or deletes the objects in a container of pointers, but its destructor leaves them there.

    A container does not delete what its pointers point to, so whatever is still in it is lost. Delete them in the
    destructor, or use a container of smart pointers. A class that has a method such as `close` or `clear` for this is
    left out.
    """

    name = "undeleted-elements"
    title = "A destructor leaves the objects in a container of pointers"
    confidence = 0.5

    field: str

    reported = (
        Example(
            "cpp",
            """
            #include <queue>
            struct Job { void run(); };
            class Pool {
              std::queue<Job*> jobs_;
             public:
              void add(Job* job) { jobs_.push(job); }
              void next() { Job* job = jobs_.front(); jobs_.pop(); job->run(); delete job; } // reported
            };
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <queue>
            struct Job { void release(); };
            class Pool {
              std::queue<Job*> jobs_;
             public:
              void add(Job* job) { jobs_.push(job); }
              void next() { Job* job = jobs_.front(); jobs_.pop(); job->release(); }
            };
            """,
        ),
        Example(
            "cpp",
            """
            #include <queue>
            struct Job { void run(); };
            class Pool {
              std::queue<Job*> jobs_;
             public:
              ~Pool() { for (; !jobs_.empty(); jobs_.pop()) delete jobs_.front(); }
              void add(Job* job) { jobs_.push(job); }
              void next() { Job* job = jobs_.front(); jobs_.pop(); job->run(); delete job; }
            };
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for owner in unit.classes if unit.language == "cpp" else ():
            if not field_uses(unit).is_end_visible(owner) or is_managed_or_single(owner, unit):
                continue
            for field in filter(_holds_pointers, owner.fields):
                closers = [each for each in owner.methods if is_listed("names.empties_owner_words", each.name)]
                at_end = field_uses(unit).reached_from([*stopping_methods(owner, unit), *closers])
                mentions = field_uses(unit).mentions(field)
                if any(each.method.owner != owner.key for each in mentions):
                    continue  # it is a record, which other code fills and empties
                # Another container with the same type of element may hold the same objects.
                alike = [each for each in owner.fields if each.type.arguments[-1:] == field.type.arguments[-1:]]
                if any(each.method in at_end for other in alike for each in field_uses(unit).mentions(other)):
                    continue
                if evidence := _deletion(field, mentions, unit) or _creation(mentions, unit):
                    method, line = evidence
                    yield cls(field.name).at(method, line, [Place(field.file, field.line, "declared")])

    def message(self) -> str:
        return f"the class owns the objects in `{self.field}`, and its destructor does not release them"

    def identity(self) -> str:
        return self.field


def _holds_pointers(field: FieldDeclaration) -> bool:
    type_ = field.type
    is_container = type_.storage == "value" and is_listed("cpp.containers", type_.name) and not field.is_static
    return is_container and any(each.storage == "pointer" for each in type_.arguments[-1:])


def _deletion(field: FieldDeclaration, mentions: list[Mention], unit: Unit) -> tuple[Method, int] | None:
    """Returns where a method that takes an element out deletes an object of the elements' type."""
    uses, element = uses_in(unit), field.type.arguments[-1].name
    takers = {
        method: None
        for method, node in mentions
        if isinstance(call := uses.parents[node], ast.Call) and is_listed("names.removes_words", call.name)
    }
    for method in takers:
        for node in uses.nodes[method]:
            if isinstance(node, ast.Local) and element and node.variable.type.name == element:
                for use in uses.uses(node):
                    # An object's own `release()` may only unlink it, or give it back to a pool.
                    is_own_method = isinstance(use.node, ast.Call) and use.node.receiver is node
                    if is_clear_release(use) and not is_own_method:
                        return method, node.line
    return None


def _creation(mentions: list[Mention], unit: Unit) -> tuple[Method, int] | None:
    """Returns where a new object goes straight into the container, if the class never releases or returns any."""
    uses, found = uses_in(unit), None
    for method, node in mentions:
        parent = uses.parents[node]
        is_lent = any(map(is_handover, uses.uses(node))) or method.result.storage != "value"
        if is_lent or any(map(_may_release, uses.nodes[method])):
            return None
        store = uses.parents[parent] if isinstance(parent, ast.Operation) else parent
        value = _stored_value(store)
        if isinstance(value, ast.New) and acquired_kind(value, "cpp"):
            if any(isinstance(each, ast.This) for each in value.arguments):
                return None  # it may be deleted as a child of this object
            found = found or (method, value.line)
    return found


def _may_release(node: ast.Node) -> bool:
    is_named_so = isinstance(node, ast.Call) and is_listed("names.may_release_words", node.name)
    return is_named_so or isinstance(node, ast.Delete)


def _stored_value(node: ast.Node | None) -> ast.Node | None:
    """Returns the value in `items[key] = value`, `items.push(value)` or `items.insert(make_pair(key, value))`."""
    match node:
        case ast.Assign(value=value):
            return value
        case ast.Call(arguments=[*_, last]) | ast.Operation(operator="{}", operands=[*_, last]):
            is_pair = isinstance(last, ast.Operation) or (isinstance(last, ast.Call) and last.name == "make_pair")
            return _stored_value(last) if is_pair else last
    return None
