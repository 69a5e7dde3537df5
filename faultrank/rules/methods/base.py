"""The base class of the rules for `plan`, and the method that they look at."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal, NamedTuple

from extractor.entities import Entity
from extractor.facts import FunctionFacts, Mark
from extractor.history.entity_history import EntityHistory
from extractor.metrics.wrappers import apis_called
from extractor.places import Place
from faultrank.rules.rule import Finding, Rule

Topic = Literal["timing", "locks and I/O", "exceptions"]


class Method(NamedTuple):
    """A method of a reading plan, with the facts about its code and its history."""

    entity: Entity
    facts: FunctionFacts  # empty if `is_parsed` is False
    history: EntityHistory | None  # None if its file was never committed
    is_parsed: bool = True  # False for the one row of a file that could not be parsed

    def lines_calling(self, apis: int) -> list[int]:
        """Returns the lines that call any of these kinds of library API, in order."""
        return sorted(line for use in self.facts.code.uses if apis_called(use) & apis for line in use.lines)

    def lines_marked(self, mark: Mark) -> list[int]:
        """Returns the lines that have this kind of construct, such as a catch, in order."""
        return sorted(line for each, line in self.facts.code.marks if each is mark)

    def locks_held_at(self, line: int) -> tuple[Place, ...]:
        """Returns the places where the method took the locks that it holds at this line."""
        starts = {first for first, last in self.facts.locked if first <= line <= last}
        return tuple(Place(self.entity.file, start, "a lock is taken") for start in sorted(starts))


class MethodRule(Rule, frozen=True):
    """A rule that says what to check in one method of a reading plan."""

    command = "plan"
    topics: ClassVar[tuple[Topic, ...]] = ()  # a plan shows only the first finding on each topic
    suits_mandelbugs: ClassVar[bool] = True  # False if it is about inputs and branches, and not timing or environment

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        """Yields what the rule finds in the method, from the top down."""
        raise NotImplementedError

    def at_lines(self, method: Method, lines: Iterable[int]) -> Iterator[Finding]:
        """Yields a Finding of this rule, with this object as its details, for each of the lines."""
        return (Finding(self, method.entity, line) for line in lines)

    def at_locked_lines(self, method: Method, lines: Iterable[int]) -> Iterator[Finding]:
        """Yields a finding for each of the lines at which a lock is held. The locks are its related places."""
        return (Finding(self, method.entity, line, locks) for line in lines if (locks := method.locks_held_at(line)))
