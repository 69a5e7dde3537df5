"""Chidamber and Kemerer's six metrics, and the size that they are validated against."""

from collections import defaultdict
from collections.abc import Iterator

from extractor.facts import Line
from extractor.linking.coupling import coupling_of
from extractor.metrics.flow import cyclomatic
from extractor.metrics.lines import count_lines
from extractor.metrics.metric import ABOVE_METHODS, Family, Needs, RollUp, at_class, at_function, at_use
from extractor.metrics.scope import Scope
from extractor.metrics.uses import calls, first_of_each_target, first_use, own_fields_by_method
from extractor.places import Place

FAMILY = Family("Chidamber and Kemerer", "El Emam, Benlarbi, Goel and Rai (1999), section 2.1")


@FAMILY.metric("SLOC", "lines of code", roll_up=RollUp.TOTAL, local=True)
def size(scope: Scope) -> int:
    """Lines that hold code. A class has its out-of-line bodies, but not the classes nested in it."""
    return count_lines(scope.lines, Line.CODE)


def _each_complexity(scope: Scope) -> list[Place]:
    return [at_function(each, f"complexity {cyclomatic(each.facts.flow)}") for each in scope.functions]


@FAMILY.metric("WMC", "complexity in its methods", levels=ABOVE_METHODS, evidence=_each_complexity, local=True)
def weighted_methods(scope: Scope) -> int:
    """Weighted methods per class: the sum of `Cyclomatic` over the class's own methods. Initialisers and implicit
    members are not methods. In C++, methods and decisions from the project's macros count, and those from system
    macros such as `assert` do not.
    """
    return sum([cyclomatic(each.facts.flow) for each in scope.functions])


def inheritance_path_evidence(scope: Scope) -> Iterator[Place]:
    """Yields each step of a class's longest inheritance path, as evidence."""
    current = scope.subject
    while current.depth:
        parents = {parent.facts.key: parent for parent in current.parents}
        bases = [base for base in current.facts.bases if base.adds_depth]
        base = max(bases, key=lambda base: parents[base.key].depth if base.key in parents else base.depth)
        if base.key not in parents:
            yield at_class(current, f"{current.facts.name} derives from {base.key}, which has depth {base.depth}")
            return
        yield at_class(current, f"{current.facts.name} derives from {parents[base.key].facts.name}")
        current = parents[base.key]


@FAMILY.metric(
    "DIT", "levels of inheritance", roll_up=RollUp.CLASS, needs=Needs.LINKS, evidence=inheritance_path_evidence
)
def depth(scope: Scope) -> int:
    """Depth of inheritance: the longest path to a root along `extends` or base classes. `Object`, a root interface
    and a C++ class with no base are 0. JDK classes have their true depth; a base that cannot be found adds one level.
    """
    return scope.subject.depth


def subclass_evidence(scope: Scope) -> list[Place]:
    """Returns each direct subclass, as evidence."""
    return [at_class(child, f"{child.facts.name} derives from it") for child in scope.subject.children]


@FAMILY.metric("NOC", "direct subclasses", roll_up=RollUp.CLASS, needs=Needs.LINKS, evidence=subclass_evidence)
def children(scope: Scope) -> int:
    """Number of children: the classes that derive directly from this one, or implement it."""
    return len(scope.subject.children)


def _each_coupling(scope: Scope) -> list[Place]:
    subject, (uses, used_by) = scope.subject, coupling_of(scope.system)
    outgoing = [first_use(scope, subject, server) for server in uses[subject]]
    return outgoing + [first_use(scope, client, subject) for client in used_by[subject].difference(uses[subject])]


@FAMILY.metric("CBO", "classes coupled to it", roll_up=RollUp.CLASS, needs=Needs.LINKS, evidence=_each_coupling)
def coupling(scope: Scope) -> int:
    """Coupling between objects: the other measured classes that this one uses or is used by. A class uses another
    if it derives directly from it, calls a method or constructor declared in it, touches a field declared in it, or
    writes it in a base clause or in the type of a field, return value, parameter, local variable or cast. Imports,
    annotations, `throws`, bare `instanceof` and inferred types do not count.
    """
    uses, used_by = coupling_of(scope.system)
    return len(used_by[scope.subject].union(uses[scope.subject]))


def _each_response(scope: Scope) -> list[Place]:
    own = {(each.facts.owner, each.facts.member): at_function(each, "its own method") for each in scope.functions}
    called = {target: at_use(scope, *site)[0] for target, site in first_of_each_target(calls(scope)).items()}
    return list((called | own).values())


@FAMILY.metric(
    "RFC", "methods owned or called", levels=ABOVE_METHODS, needs=Needs.LINKS, evidence=_each_response, local=True
)
def response(scope: Scope) -> int:
    """Response for a class: the distinct methods among its own and those that it calls directly, libraries'
    included. Overloads are distinct. Calls that could not be bound are told apart by what the source says of them.
    """
    own = {(each.facts.owner, each.facts.member) for each in scope.functions}
    return len(own.union([(use.owner, use.member) for _, use in calls(scope)]))


def field_use_evidence(scope: Scope) -> Iterator[Place]:
    """Yields each method with the instance fields that it uses, as evidence."""
    with_body = (method for method in scope.functions if method.facts.has_body)
    for method, fields in zip(with_body, own_fields_by_method(scope), strict=True):
        yield at_function(method, f"uses {', '.join(sorted(fields)) or 'no field'}")


@FAMILY.metric(
    "LCOM", "lack of cohesion", roll_up=RollUp.CLASS, needs=Needs.LINKS, evidence=field_use_evidence, local=True
)
def lack_of_cohesion(scope: Scope) -> int:
    """Lack of cohesion in methods. Over methods with a body: the pairs that share none of the class's own instance
    fields, less the pairs that share one. It is at least 0, and 0 if no method uses a field.
    """
    methods = own_fields_by_method(scope)
    # Sets of methods are bits of an integer, which keeps a class of 10,000 methods quick.
    earlier_users: defaultdict[str, int] = defaultdict(int)
    sharing = 0
    for index, fields in enumerate(methods):
        partners = 0
        for name in fields:
            partners |= earlier_users[name]
            earlier_users[name] |= 1 << index
        sharing += partners.bit_count()
    pairs = len(methods) * (len(methods) - 1) // 2
    return max(0, pairs - 2 * sharing) if earlier_users else 0
