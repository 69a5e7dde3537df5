"""The tokens that one version of some code lost, and those that the next gained."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from extractor.diffing.parts import Token, join_tokens, split
from extractor.lexing.code_lines import LINE_END

# Finer than statements, so that one new argument or condition of a long one does not change all of its lines.
_PHRASE_ENDS = {";", "{", "}", ",", "&&", LINE_END}


def edited_tokens(before: list[Token], after: list[Token]) -> tuple[list[Token], list[Token]]:
    lost: list[Token] = []
    gained: list[Token] = []
    for old, new in _unequal(before, after):
        start = _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        if start + end == min(len(old), len(new)):
            start, end = _slid(max(old, new, key=len), start, end)
        lost += old[start : len(old) - end] or _beside(old, new, start, end)
        gained += new[start : len(new) - end] or _beside(new, old, start, end)
    return lost, gained


def _unequal(before: list[Token], after: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    old, new = split(before, _PHRASE_ENDS), split(after, _PHRASE_ENDS)
    matcher = SequenceMatcher(None, list(map(join_tokens, old)), list(map(join_tokens, new)))
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield (
                [token for phrase in old[old_start:old_end] for token in phrase],
                [token for phrase in new[new_start:new_end] for token in phrase],
            )


def _shared(one: list[Token], other: list[Token]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a.text != b.text), min(len(one), len(other)))


def _slid(tokens: list[Token], start: int, end: int) -> tuple[int, int]:
    """Tokens that only one side has may be cut out in several places. The start of a line is the likeliest."""
    while 0 < start < len(tokens) - end and tokens[start - 1] == (tokens[-end - 1].text, tokens[start].line):
        start, end = start - 1, end + 1
    return start, end


def _beside(short: list[Token], long: list[Token], start: int, end: int) -> list[Token]:
    """A line that lacks only some of its tokens on the shorter side has changed on that side too."""
    if start and long[start - 1].line == long[start].line:
        return [short[start - 1]]
    return [short[start]] if end and long[-end - 1].line == long[-end].line else []
