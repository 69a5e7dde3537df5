"""The examples that each rule carries. The manual shows them, and one test runs them all."""

from textwrap import dedent
from typing import NamedTuple

from extractor.facts import Language

MARKER = "// reported"  # ends the line on which an example must be reported


class EarlierCommit(NamedTuple):
    """A commit in the history of an example."""

    subject: str
    code: str  # the example's file after this commit
    also_edits: str = ""  # the name of another file that the commit edits
    days_ago: int = 30


class Example(NamedTuple):
    """One source file that a rule must report, or must not report."""

    language: Language
    code: str
    before: str = ""  # for a rule on changes: the file before the change
    history: tuple[EarlierCommit, ...] = ()  # for a rule that needs history; the oldest commit comes first
    also_edits: str = ""  # for a rule on changes: the name of another file that the change edits
    given: str = ""  # a sentence for the manual, on what the code alone does not show


def source_of(code: str) -> str:
    """Returns an example's code without the indentation and the blank lines that it has in the rule's file."""
    return dedent(code).strip("\n") + "\n"
