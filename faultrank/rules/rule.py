"""The base class of every rule, and the one type of finding."""

import inspect
from collections.abc import Sequence
from typing import ClassVar, Literal

from msgspec import Struct

from extractor.entities import Entity
from extractor.places import Place
from faultrank.rules.examples import Example

Severity = Literal["error", "warning", "note"]  # SARIF's levels, from the most serious to the least


class Rule(Struct, frozen=True, tag=True):
    """The base class of every rule.

    A subclass describes the rule, and its docstring is the explanation that users read. Its fields are the typed
    details of one finding, such as a depth or a commit, and `message` turns them into words. Each kind of rule, such as
    MethodRule or ChangeRule, adds a `match` method for the kind of thing that it looks at.
    """

    command: ClassVar[str]  # the command that reports it; each kind of rule sets this
    name: ClassVar[str]  # its id in SARIF and for `explain`; it must not change once it is released
    title: ClassVar[str]  # one sentence, with no full stop
    severity: ClassVar[Severity] = "note"
    priority: ClassVar[int] = 50  # where several rules report the same code, the lowest number comes first
    is_omission: ClassVar[bool] = False  # whether it reports something missing, which reading the code cannot show
    reported: ClassVar[Sequence[Example]] = ()  # code that it must report
    safe: ClassVar[Sequence[Example]] = ()  # similar code that it must not report

    @classmethod
    def explanation(cls) -> str:
        """Returns what the rule reports, why that matters and what to do, as paragraphs of Markdown."""
        return inspect.cleandoc(cls.__doc__ or "")

    def message(self) -> str:
        """Returns what was found and what to check, in lower case and without the finding's line or a full stop."""
        raise NotImplementedError

    def identity(self) -> str:
        """Returns text that distinguishes this finding from others of its rule in the same entity, such as a field
        name.

        It is part of the fingerprint, so it must hold no line number and no count.
        """
        return ""

    def relies_on_commit_messages(self) -> bool:
        """Returns whether it cites fixes that no tracker or list confirms. The output then says so once."""
        return False


class Finding(Struct, frozen=True):
    """One thing that a rule found in one method, class or file."""

    details: Rule  # an instance of the rule that found it
    entity: Entity
    line: int = 0  # in the entity's file; 0 if the finding is about the whole entity
    related: tuple[Place, ...] = ()  # other lines that show it
    confidence: float = 1.0  # how sure the rule is, from 0 to 1

    @property
    def rule(self) -> type[Rule]:
        """The rule that found it."""
        return type(self.details)

    @property
    def shown_line(self) -> int:
        """The line that an editor should open: its own line, or else its entity's."""
        return self.line or self.entity.line or 1
