"""The hazards of a tree, as finished data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from extractor.entities import Entity, module_entity
from faultrank.rules.rule import Finding


@dataclass(frozen=True)
class Hazards:
    """What the hazard rules found in one revision of a tree."""

    findings: Sequence[Finding] = ()  # those that are not silenced; the likeliest to matter comes first
    notes: list[str] = field(default_factory=list)  # for the summary: what was silenced, or could not be checked
    unchecked: frozenset[str] = frozenset()  # the files on which a worker failed
    silenced: Sequence[Finding] = ()  # by comments
    warnings: Sequence[str] = ()  # the notes that name the unchecked files

    def within(self, entity: Entity) -> Sequence[Finding]:
        """Returns the findings in a method, class, file or module, in the same order."""
        return self._by_key.get(entity.key, ())

    @cached_property
    def _by_key(self) -> Mapping[str, list[Finding]]:
        found = defaultdict(list)
        for finding in self.findings:
            entity = finding.entity
            owners = [entity.parent] if entity.level == "method" and entity.parent else []
            for each in (entity, *owners, Entity("file", entity.file), module_entity(entity.module)):
                found[each.key].append(finding)
        return found
