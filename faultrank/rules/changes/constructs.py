"""Finds the locks, waits, threads, catches and I/O calls that a change added or removed, and did not just move."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, get_args

from extractor.diffing.difference import Difference
from extractor.diffing.inventory import Construct
from extractor.diffing.parts import Part
from extractor.places import Place

_NOUNS: dict[Construct, tuple[str, str]] = {
    "lock": ("a lock operation", "lock operations"),
    "wait": ("a wait or signal", "waits or signals"),
    "thread": ("a use of a thread or executor", "uses of threads or executors"),
    "catch": ("a catch block", "catch blocks"),
    "I/O": ("an I/O call", "I/O calls"),
}


class ChangedConstructs(NamedTuple):
    """The lines on which one edit added and removed one kind of construct."""

    difference: Difference
    construct: Construct
    added: list[int]  # lines of today's file
    removed: list[int]  # lines of the earlier file


def count_in_words(construct: Construct, count: int) -> str:
    """Returns the start of a sentence, such as "a catch block was" or "2 catch blocks were"."""
    one, several = _NOUNS[construct]
    return f"{one} was" if count == 1 else f"{count} {several} were"


def changed_constructs(differences: Sequence[Difference]) -> list[ChangedConstructs]:
    """Returns the constructs that were added to or removed from the code that still exists."""
    found: dict[int, list[ChangedConstructs]] = {}
    for construct in get_args(Construct):
        added = [_surplus(construct, each.after, each.added, each.before) for each in differences]
        removed = [_surplus(construct, each.before, each.deleted, each.after) for each in differences]
        # A line that left one method and entered another was only moved, as when a method is split.
        added_code, removed_code = (Counter(place.what for own in side for place in own) for side in (added, removed))
        for position, difference in enumerate(differences):
            lines = _not_moved(added[position], removed_code), _not_moved(removed[position], added_code)
            if difference.after and any(lines):
                found.setdefault(position, []).append(ChangedConstructs(difference, construct, *lines))
    return [each for position in sorted(found) for each in found[position]]


def _surplus(construct: Construct, part: Part | None, changed: list[int], other: Part | None) -> list[Place]:
    """Returns as many of the changed lines with this construct as `part` has more of it than its other version."""
    own = _places(construct, part)
    if not own:
        return []
    others, changed_lines = _places(construct, other), set(changed)
    familiar = {place.what for place in others}
    # A line whose code the other version has too is the least likely to be the extra one.
    candidates = sorted((each for each in own if each.line in changed_lines), key=lambda each: each.what in familiar)
    return sorted(candidates[: max(len(own) - len(others), 0)])


def _places(construct: Construct, part: Part | None) -> list[Place]:
    """Returns each line of the part that has this construct, with the line's code as `what`."""
    if part is None or not (lines := sorted(line for kind, line in part.sites if kind == construct)):
        return []
    code = dict.fromkeys(lines, "")
    for token in part.tokens:
        if token.line in code and token.text not in "{}":
            code[token.line] += token.text
    return [Place(part.entity.file, line, code[line]) for line in lines if code[line]]


def _not_moved(places: list[Place], other_side: Counter[str]) -> list[int]:
    """Returns the lines whose code is not on the other side of the change. Each match is used up."""
    lines = []
    for place in places:
        if other_side[place.what]:
            other_side[place.what] -= 1
        else:
            lines.append(place.line)
    return lines
