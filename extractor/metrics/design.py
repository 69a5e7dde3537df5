"""Understand's metrics of a class's place in the design."""

from extractor.linking.coupling import coupling_of
from extractor.linking.system import Class
from extractor.metrics import ck
from extractor.metrics.metric import UNDERSTAND, Family, Needs, RollUp, at_class
from extractor.metrics.scope import Scope
from extractor.metrics.uses import first_use, own_fields_by_method
from extractor.places import Place

FAMILY = Family("Design", UNDERSTAND)


def _each_base(scope: Scope) -> list[Place]:
    names = {parent.facts.key: parent.facts.name for parent in scope.subject.parents}
    return [at_class(scope.subject, f"derives from {names.get(b.key, b.key)}") for b in scope.subject.facts.bases]


@FAMILY.metric(
    "CountClassBase", "direct bases", roll_up=RollUp.CLASS, needs=Needs.LINKS, evidence=_each_base, local=True
)
def bases(scope: Scope) -> int:
    """Direct bases. In Java: the superclass, `Object` too, and the interfaces."""
    return len(scope.subject.facts.bases)


FAMILY.metric(
    "CountClassDerived",
    "direct subclasses",
    "The same as `NOC`.",
    roll_up=RollUp.CLASS,
    needs=Needs.LINKS,
    evidence=ck.subclass_evidence,
)(ck.children)
FAMILY.metric(
    "MaxInheritanceTree",
    "levels of inheritance",
    "The same as `DIT`.",
    roll_up=RollUp.CLASS,
    needs=Needs.LINKS,
    evidence=ck.inheritance_path_evidence,
)(ck.depth)


def _used(scope: Scope) -> set[Class]:
    return set(coupling_of(scope.system).uses[scope.subject]) - scope.subject.ancestors


def _each_used(scope: Scope) -> list[Place]:
    return [first_use(scope, scope.subject, server) for server in _used(scope)]


@FAMILY.metric(
    "CountClassCoupled", "classes that it uses", roll_up=RollUp.CLASS, needs=Needs.LINKS, evidence=_each_used
)
def coupled(scope: Scope) -> int:
    """The measured classes that this one uses, as for `CBO`, with its ancestors left out."""
    return len(_used(scope))


@FAMILY.metric(
    "PercentLackOfCohesion",
    "percent lack of cohesion",
    roll_up=RollUp.CLASS,
    needs=Needs.LINKS,
    evidence=ck.field_use_evidence,
    local=True,
)
def percent_lack_of_cohesion(scope: Scope) -> float:
    """100, less the mean percentage of the methods with a body that use each instance field. It is 0 with no such
    field or no such method.
    """
    methods = own_fields_by_method(scope)
    possible = len(methods) * sum([not each.is_static for each in scope.subject.facts.fields])
    return 100 * (possible - sum(map(len, methods))) / possible if possible else 0
