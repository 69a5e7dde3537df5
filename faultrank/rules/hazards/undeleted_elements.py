"""The rule `undeleted-elements`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.owned_fields import Mention, field_uses, is_managed_or_single, stopping_methods
from extractor.bodies.resources import is_listed
from extractor.bodies.unit import FieldDeclaration, Unit
from extractor.bodies.value_uses import is_clear_release, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UndeletedElements(HazardRule, frozen=True):
    """A class deletes the objects that it takes out of a container of pointers, but its destructor leaves the rest.

    A container does not delete what its pointers point to, so whatever is still in it is lost. Delete them in the
    destructor, or use a container of smart pointers. A class that has a method such as `close` or `clear` for this is
    left out.
    """

    name = "undeleted-elements"
    title = "A destructor leaves the objects in a container of pointers"
    confidence = 0.6

    field: str

    reported = (
        Example(
            "cpp",
            """
            #include <queue>
            struct Job { void run(); };
            class Pool {
              std::queue<Job*> jobs_; // reported
             public:
              void add(Job* job) { jobs_.push(job); }
              void next() { Job* job = jobs_.front(); jobs_.pop(); job->run(); delete job; }
            };
            """,
        ),
    )
    safe = (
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
            if not field_uses(unit).is_end_visible(owner) or is_managed_or_single(owner):
                continue
            for field in filter(_holds_pointers, owner.fields):
                closers = [each for each in owner.methods if is_listed("names.empties_owner_words", each.name)]
                at_end = field_uses(unit).reached_from([*stopping_methods(owner, unit), *closers])
                mentions = field_uses(unit).mentions(field)
                if not any(each.method in at_end for each in mentions) and (place := _deletion(field, mentions, unit)):
                    yield cls(field.name).at(field, 0, [place])

    def message(self) -> str:
        return f"the class deletes objects that it takes from `{self.field}`, but its destructor leaves the rest"

    def identity(self) -> str:
        return self.field


def _holds_pointers(field: FieldDeclaration) -> bool:
    type_ = field.type
    is_container = type_.storage == "value" and is_listed("cpp.containers", type_.name) and not field.is_static
    return is_container and any(each.storage == "pointer" for each in type_.arguments[-1:])


def _deletion(field: FieldDeclaration, mentions: list[Mention], unit: Unit) -> Place | None:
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
                    if is_clear_release(use):
                        return Place(method.file, node.line, "deleted")
    return None
