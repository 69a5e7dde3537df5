"""The base class of the rules for `hazards`."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from extractor.bodies.unit import FieldDeclaration, Method, Unit
from extractor.entities import Entity
from extractor.places import Place
from faultrank.rules.rule import Finding, Rule


class HazardRule(Rule, frozen=True):
    """A rule that points at a likely race, deadlock or leak. It is written once, for both languages."""

    command = "hazards"
    severity = "warning"
    priority = 5
    confidence: ClassVar[float] = 0.7  # the share of its findings that are expected to be real defects

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        """Yields the rule's findings in one Java file, or C++ header with its sources. It must not change `unit`."""
        raise NotImplementedError

    def at(
        self,
        member: Method | FieldDeclaration,
        line: int = 0,
        related: Iterable[Place] = (),
        confidence: float | None = None,
    ) -> Finding:
        """Returns a Finding of this rule at a line of a method, or at the declaration of a method or a field.

        Its entity has only a file and a class's key, and for a method its name, line and `member`. The rest is filled
        in after the cache, because it depends on other files.
        """
        entity = Entity("class", member.file, stable_name=member.owner)
        if isinstance(member, Method):
            entity = Entity("method", member.file, member.name, member.line, parent=entity, stable_name=member.member)
        sureness = self.confidence if confidence is None else confidence
        return Finding(self, entity, line or member.line, tuple(related), sureness)
