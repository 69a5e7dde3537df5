"""The base class of the rules for `diff`, and the change that they look at."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from extractor.diffing.difference import Difference
from extractor.entities import Entity
from extractor.history.blame import WrittenLine
from extractor.history.co_change import Companion
from extractor.history.entity_history import HORIZON_YEARS
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.changes.behaviour import changes_of_behaviour
from faultrank.rules.changes.lines import first_changed_line
from faultrank.rules.changes.locks import ChangedLocks, changed_locks
from faultrank.rules.changes.rewrites import EditedStatements, edited_statements
from faultrank.rules.rule import Finding, Rule


class EarlierFixes(Struct, frozen=True, array_like=True):
    """The fixes that a method had in the years before a change."""

    subjects: dict[str, str]  # by the id of each fix commit, oldest first
    is_confirmed: bool  # True if a tracker or a list names them; False if only commit messages do
    lines_changed: dict[str, int]  # how many lines each fix commit added and deleted outside tests, by its id
    days_ago: list[int]  # from each of these fixes to the merge base
    years: int = HORIZON_YEARS


class Edit(NamedTuple):
    """The part of a change that is in one method, or in the code of a class or file outside its methods."""

    difference: Difference
    is_risky: bool  # whether the method is in the riskiest tenth
    fixes: EarlierFixes | None
    # Gives those of the deleted lines that one of the given commits wrote, by their numbers. It is slow.
    lines_written_by: Callable[[Collection[str]], Mapping[int, WrittenLine]]


@dataclass(frozen=True)
class Change:
    """Everything that a git branch or a release changed, in the form that the rules of `diff` look at."""

    edits: Sequence[Edit]  # in the order of review
    changed_files: frozenset[str]  # the source files whose text differs at all
    changed_tests: frozenset[str]  # the test files whose code differs, and the changed data files of tests
    has_tests: bool  # whether the tree has any
    companions: Sequence[Companion]  # the files that usually change together
    renamed: frozenset[str]  # the old and new names of the methods and classes that were renamed
    new_files: frozenset[str] = frozenset()  # the source files that were added, and not just renamed

    @cached_property
    def locks(self) -> list[ChangedLocks]:
        """The locks that each edit added and removed."""
        return changed_locks([edit.difference for edit in self.edits])

    @cached_property
    def statements(self) -> dict[Entity, EditedStatements]:
        """The statements that each edited method gained and lost."""
        differences = [edit.difference for edit in self.edits]
        found = edited_statements(differences, self.renamed)
        return {each.entity: own for each, own in zip(differences, found, strict=True)}

    @cached_property
    def edits_of_behaviour(self) -> list[Edit]:
        """The edits that change what a method does, and not only its names, types, logging or layout."""
        matter = changes_of_behaviour([edit.difference for edit in self.edits], self.renamed)
        return [edit for edit, matters in zip(self.edits, matter, strict=True) if matters]


class ChangeRule(Rule, frozen=True):
    """A rule that says what to check in a change."""

    command = "diff"

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        """Yields what the rule finds in the change."""
        raise NotImplementedError

    def at_edit(self, edit: Edit) -> Finding:
        """Returns a Finding of this rule, with this object as its details, on the first line of the edit."""
        return Finding(self, edit.difference.entity, first_changed_line(edit.difference))


def findings_in(change: Change) -> list[Finding]:
    """Returns what all the rules on changes find, in the order of the rules' priority."""
    return [finding for rule in rules_of_kind(ChangeRule) for finding in rule.match(change)]
