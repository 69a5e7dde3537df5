"""The tokens that one version of some code lost, and those that the next gained."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from extractor.diffing.parts import Token, split, text_of
from extractor.history.tokens import LINE_END

# Finer than statements, so that one new argument or condition of a long one does not change all of its lines.
_PHRASE_ENDS = {";", "{", "}", ",", "&&", LINE_END}


def edited_tokens(before: list[Token], after: list[Token]) -> tuple[list[Token], list[Token]]:
    lost: list[Token] = []
    gained: list[Token] = []
    for old, new in _unequal(before, after):
        start = _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        # A line that only lost tokens is still a changed line, and so is one that only gained some.
        lost += old[start : len(old) - end] or _around(old, start)
        gained += new[start : len(new) - end] or _around(new, start)
    return lost, gained


def _unequal(before: list[Token], after: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    old, new = split(before, _PHRASE_ENDS), split(after, _PHRASE_ENDS)
    matcher = SequenceMatcher(None, list(map(text_of, old)), list(map(text_of, new)))
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield (
                [token for phrase in old[old_start:old_end] for token in phrase],
                [token for phrase in new[new_start:new_end] for token in phrase],
            )


def _shared(one: list[Token], other: list[Token]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a.text != b.text), min(len(one), len(other)))


def _around(tokens: list[Token], gap: int) -> list[Token]:
    return tokens[gap : gap + 1] or tokens[-1:]
