"""Finds the statements of a method that run under one of its locks, from its tokens."""

import re
from collections.abc import Iterator
from itertools import pairwise

from extractor.diffing.parts import Part, Statement, Token

_UNLOCK = re.compile(r"(?i)unlock")
_EXITS = {"return", "throw", "break", "continue", "goto"}


def tokens_under(part: Part, line: int) -> Iterator[Token]:
    """Yields the first token of each statement that runs under the lock which is taken on this line.

    The lock ends with the block that it opens or is in, or where it is released and the method goes on.
    """
    statements = [each for each in part.statements if each[-1].line >= line]
    takers = [at for at, each in enumerate(statements) if each[0].line <= line and _takes_a_lock(each)]
    first, *rest = statements[takers[0] if takers else 0 :]
    yield first[0]
    depth = 0
    for statement, following in pairwise([*rest, first]):
        if any(_UNLOCK.search(token.text) for token in statement) and following[0].text not in _EXITS:
            return
        yield statement[0]
        depth += (statement[-1].text == "{") - (statement[-1].text == "}")
        if depth < 0:
            return


def _takes_a_lock(statement: Statement) -> bool:
    return any(token.text == "synchronized" or names_a_lock(token.text) for token in statement)


def names_a_lock(word: str) -> bool:
    """Returns whether a word of the code sounds like a lock, a guard, or a call that takes or releases one."""
    return bool(re.search("(?i)(?<!b)lock|mutex|guard", word))
