"""The hazards of a tree, as finished data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from extractor.entities import Entity
from faultrank.rules.rule import Finding


@dataclass(frozen=True)
class Hazards:
    """What the hazard rules found in one revision of a tree."""

    findings: Sequence[Finding] = ()  # those that are not silenced; the likeliest to matter comes first
    notes: list[str] = field(default_factory=list)  # for the summary: what was silenced, or could not be checked
    unchecked: frozenset[str] = frozenset()  # the files on which a worker failed

    @cached_property
    def by_entity(self) -> Mapping[Entity, list[Finding]]:
        """The findings of each method or class that has any, in the same order."""
        found = defaultdict(list)
        for finding in self.findings:
            found[finding.entity].append(finding)
        return dict(found)
