"""A diff of two versions of some code, token by token."""

from collections.abc import Iterator
from itertools import chain, pairwise

from extractor.diffing.alignment import align
from extractor.diffing.parts import Token, join_tokens, split
from extractor.lexing.code_lines import LINE_END

# Phrases are smaller than statements, so one new argument or condition does not mark a whole long statement as changed.
_PHRASE_ENDS = {";", "{", "}", ",", "&&", LINE_END}


def edited_tokens(before: list[Token], after: list[Token]) -> tuple[list[Token], list[Token]]:
    """Returns the tokens that were deleted from the old version, and those that were added in the new one.

    For a pure insertion or deletion within a line, a neighbouring token marks the place on the other side.
    """
    lost: list[Token] = []
    gained: list[Token] = []
    for old, new in _changed_phrases(before, after):
        start = _common_prefix(old, new)
        end = _common_prefix(old[start:][::-1], new[start:][::-1])
        if start == len(old) == len(new):
            continue
        if start + end == min(len(old), len(new)):
            start, end = _slide_left(max(old, new, key=len), start, end)
        lost += old[start : len(old) - end] or _adjacent_token(old, new, start, end)
        gained += new[start : len(new) - end] or _adjacent_token(new, old, start, end)
    return lost, gained


def _changed_phrases(before: list[Token], after: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    old, new = split(before, _PHRASE_ENDS), split(after, _PHRASE_ENDS)
    same = align(list(map(join_tokens, old)), list(map(join_tokens, new)))
    for (old_last, new_last), (old_next, new_next) in pairwise([(-1, -1), *same, (len(old), len(new))]):
        if old_last + 1 < old_next or new_last + 1 < new_next:
            yield list(chain(*old[old_last + 1 : old_next])), list(chain(*new[new_last + 1 : new_next]))


def _common_prefix(one: list[Token], other: list[Token]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a.text != b.text), min(len(one), len(other)))


def _slide_left(tokens: list[Token], start: int, end: int) -> tuple[int, int]:
    """Moves an insertion or deletion towards the start of its line, where several positions give the same text."""
    while 0 < start < len(tokens) - end and tokens[start - 1] == (tokens[-end - 1].text, tokens[start].line):
        start, end = start - 1, end + 1
    return start, end


def _adjacent_token(short: list[Token], long: list[Token], start: int, end: int) -> list[Token]:
    """Returns a token next to an insertion or deletion inside a line, so that the line changes on both sides."""
    if start and long[start - 1].line == long[start].line:
        return [short[start - 1]]
    return [short[start]] if end and long[-end - 1].line == long[-end].line else []
