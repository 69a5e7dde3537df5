"""What to look for in one method, from what it does and what has gone wrong in it."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from extractor.facts import Api, FunctionFacts, Mark, Step
from extractor.history.commits import YEAR
from extractor.history.entity_history import EntityHistory
from extractor.metrics import flow
from extractor.metrics.wrappers import apis_called

CheckKind = Literal[
    "wait under lock",
    "blocking under lock",
    "second lock",
    "earlier fix",
    "empty catch",
    "sleep",
    "thread",
    "deep nesting",
    "lock",
    "remote call",
    "I/O",
    "recent change",
    "catch",
    "many paths",
    "loop",
    "inputs",
    "state",
    "unparsed",
]

_MOST_CHECKS = 2
_DEEP = 4
_MANY_PATHS = 6
_FIX_YEARS = 2
_CHANGE_YEARS = 1
_FEWEST_LINES = 3  # for a change to be worth reading by itself
# Mandelbugs depend on timing, ordering and the environment, and not on which branch an input takes.
_OF_INPUTS: tuple[CheckKind, ...] = ("deep nesting", "recent change", "many paths", "loop", "inputs")


class Check(NamedTuple):
    kind: CheckKind
    line: int = 0
    amount: int = 0
    commit: str = ""
    subject: str = ""  # of that commit, if it is a fix


def checks_for(facts: FunctionFacts | None, history: EntityHistory | None, for_mandelbugs: bool) -> list[Check]:
    """The most particular first. With no facts, the row is a file that did not parse."""
    if facts is None:
        return [Check("unparsed")]
    found = (each for each in _candidates(facts, history) if not (for_mandelbugs and each.kind in _OF_INPUTS))
    general = [] if for_mandelbugs else [Check("inputs" if facts.parameters_read else "state")]
    return list(islice(found, _MOST_CHECKS)) or general


def _candidates(facts: FunctionFacts, history: EntityHistory | None) -> Iterator[Check]:
    def calls(api: int) -> list[int]:
        return sorted(line for use in facts.code.uses if apis_called(use) & api for line in use.lines)

    def marks(mark: Mark) -> list[int]:
        return sorted(line for each, line in facts.code.marks if each is mark)

    def locked(lines: list[int]) -> list[int]:
        return [line for line in lines if any(first <= line <= last for first, last in facts.locked)]

    def first(*choices: tuple[CheckKind, list[int]]) -> list[Check]:
        """One check of a group whose members would say much the same."""
        return [Check(kind, lines[0], len(lines)) for kind, lines in choices if lines][:1]

    inner = sorted(start for start, end in facts.locked if any(a < start and end <= b for a, b in facts.locked))
    hazards = first(
        ("blocking under lock", locked(calls(Api.SLEEP | Api.REMOTE | Api.IO | Api.NIO))),
        ("wait under lock", locked(calls(Api.WAIT))),
        ("second lock", inner),
    )
    yield from hazards
    if history and history.fixes and history.now - (fix := history.fixes[-1].commit).time < _FIX_YEARS * YEAR:
        yield Check("earlier fix", commit=fix.id, subject=fix.subject)
    yield from first(("empty catch", marks(Mark.EMPTY_CATCH)))
    if not hazards:
        yield from first(("sleep", calls(Api.SLEEP)), ("thread", calls(Api.THREAD | Api.ASYNC)))
    if (depth := flow.nesting(facts.flow).deepest) >= _DEEP and facts.deepest_line:
        yield Check("deep nesting", facts.deepest_line, depth)
    if not hazards:
        starts = sorted(start for start, _ in facts.locked)
        yield from first(("lock", starts), ("remote call", calls(Api.REMOTE)), ("I/O", calls(Api.IO | Api.NIO)))
    if history:
        fixes = {fix.commit.id for fix in history.fixes}
        recent = (each for each in history.edits if history.now - each.commit.time < _CHANGE_YEARS * YEAR)
        largest = max(
            (each for each in recent if each.commit.id not in fixes), key=lambda each: each.measured_lines, default=None
        )
        if largest and largest.measured_lines >= _FEWEST_LINES:
            yield Check("recent change", amount=largest.measured_lines, commit=largest.commit.id)
    if not marks(Mark.EMPTY_CATCH):
        yield from first(("catch", marks(Mark.CATCH)))
    if (paths := flow.cyclomatic(facts.flow)) >= _MANY_PATHS:
        yield Check("many paths", amount=paths)
    elif Step.LOOP in facts.flow or Step.DO_LOOP in facts.flow:
        yield Check("loop")
