"""Finds the statements of a method that run under one of its locks, from its tokens."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from extractor.diffing.parts import Part, Statement, Token, join_tokens
from faultrank.rules.changes.renames import WORD

_EXITS = {"return", "throw", "break", "continue", "goto"}
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # of a name such as `tryLock` or `MUTEX_LOCK`
_LOCK = re.compile(r"(?i)\w*(?:(?<![bc])lock(?:er|s)?|mutex|guard)")
_UNLOCK = re.compile(r"(?i)\w*unlock(?!ed)\w*(?= \()")
_LOCK_CALL = re.compile(r"(?i)(?:\.|->) (?:try_?)?lock\w* \(|\bpthread_\w+lock \(")


def tokens_under(part: Part, line: int) -> Iterator[Token]:
    """Yields the first token of each statement that runs under the lock which is taken on this line.

    The lock ends where it is released and the method goes on. Unless a call took it, it also ends with the block that
    it opens or is in.
    """
    statements = part.statements
    start = bisect_left(statements, line, key=lambda each: each[-1].line)
    on_line = range(start, bisect_left(statements, line + 1, key=lambda each: each[0].line))
    start = next((at for at in on_line if _takes_a_lock(statements[at])), start)
    first = statements[start]
    yield first[0]
    is_call, names = bool(_LOCK_CALL.search(join_tokens(first))), {token.text for token in first}
    depth, released_at = int(is_call and first[-1].text == "{"), 0
    for at in range(start + 1, len(statements)):
        statement = statements[at]
        if not released_at and _releases(statement, names):
            if depth <= 0:
                return
            released_at = depth
        if not released_at:
            yield statement[0]
        depth += (statement[-1].text == "{") - (statement[-1].text == "}")
        if released_at and depth < released_at:
            if statements[at - 1][0].text not in _EXITS:
                return
            released_at = 0
        if depth < 0 and not is_call:
            return


def _releases(statement: Statement, names: set[str]) -> bool:
    """Returns whether a statement releases the lock that was taken by a statement with these names."""
    rest, calls = _UNLOCK.subn("", join_tokens(statement))
    operands = WORD.findall(rest)
    return bool(calls) and not (operands and names.isdisjoint(operands))


def _takes_a_lock(statement: Statement) -> bool:
    return any(token.text == "synchronized" or names_a_lock(token.text) for token in statement)


def names_a_lock(word: str) -> bool:
    """Returns whether a word of the code sounds like a lock, a guard, or a call that takes or releases one."""
    return any(map(_LOCK.fullmatch, _PIECE.findall(word)))
