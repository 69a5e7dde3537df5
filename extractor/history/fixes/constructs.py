"""Finds the constructs, such as locks and waits, that a fix changed. grammars/fault_types.toml lists them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import grammars
from extractor.history.commits import Fault, History
from extractor.history.edits.hunks import Hunk, changed_lines
from extractor.lexing.comments import COMMENT_OR_LITERAL

# Changed lines are read one at a time, so a leading star marks a line inside a comment. On one line, the rules of C++
# also fit Java.
_NOT_CODE = re.compile(COMMENT_OR_LITERAL["cpp"].pattern + r"|^\s*(?:\*\s|import\b|#\s*include\b).*")
_LONGEST_LINE = 500


class ConstructChange(NamedTuple):
    """One kind of construct that a fix added or removed."""

    type: str  # the fault type that it suggests
    sign: str  # the name of the kind of construct, for the user
    example: str
    share: float  # how many were added or removed, per changed line


def constructs_changed(history: History, faults: Sequence[Fault]) -> list[list[ConstructChange]]:
    """Returns the constructs that each fault's fix added or removed.

    A construct that is as frequent in the new lines as in the old ones was only near the fix, and does not count.
    """
    changes = [[change for commit in fault.commits for change in commit.changes] for fault in faults]
    diffs = iter(changed_lines(history, list(chain.from_iterable(changes))))
    return [list(_changed([hunk for hunks in islice(diffs, len(own)) for hunk in hunks or ()])) for own in changes]


def _changed(hunks: Sequence[Hunk]) -> Iterator[ConstructChange]:
    added = _code(line for hunk in hunks for line in hunk.added)
    removed = _code(line for hunk in hunks for line in hunk.removed)
    for construct in grammars.load("fault_types")["construct"]:
        new, old = (Counter(re.findall(construct["pattern"], "\n".join(lines))) for lines in (added, removed))
        if changed := (new - old) + (old - new):
            share = changed.total() / (len(added) + len(removed))
            yield ConstructChange(construct["type"], construct["sign"], changed.most_common(1)[0][0], share)


def _code(lines: Iterable[str]) -> list[str]:
    return [code for line in lines if (code := _NOT_CODE.sub("", line[:_LONGEST_LINE]).strip())]
