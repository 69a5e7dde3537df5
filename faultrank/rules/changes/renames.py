"""Tells a variable or a field that was renamed from one that was replaced by another."""

import re
from collections.abc import Sequence
from itertools import pairwise

from extractor.diffing.difference import Difference
from extractor.diffing.parts import Part

WORD = re.compile(r"[A-Za-z_$][\w$]*|[^\W\d]\w*")
_NOT_TYPES = {"return", "throw", "new", "delete", "else", "case", "assert", "do"}


class Renames:
    """Tells whether a change only renamed a field or variable, from the declarations that it removed and added."""

    def __init__(self, differences: Sequence[Difference]) -> None:
        outside = [each for each in differences if each.entity.level != "method"]
        self._dropped = {word for each in outside for word in _words_on(each.before, each.deleted)}
        self._declared = {word for each in outside for word in _words_on(each.after, each.added)}

    def is_renamed(self, old: str, new: str, before: Part | None, after: Part | None) -> bool:
        """Returns whether the expressions `old` and `new` differ only in fields or variables that the change renamed.

        `before` and `after` are the old and new version of the code that they are in.
        """
        old_words, new_words = WORD.findall(old), WORD.findall(new)
        if len(old_words) != len(new_words):
            return False
        fields, variables = (self._dropped, self._declared), (_declared_in(before), _declared_in(after))
        old_code, new_code = ({token.text for token in part.tokens} if part else set() for part in (before, after))
        return all(
            was not in new_code and now not in old_code and any(was in a and now in b for a, b in (fields, variables))
            for was, now in zip(old_words, new_words, strict=True)
            if was != now
        )


def _words_on(part: Part | None, lines: list[int]) -> set[str]:
    wanted = set(lines)
    return {token.text for token in part.tokens if token.line in wanted} if part else set()


def _declared_in(part: Part | None) -> set[str]:
    """Returns the names that follow a type, which are those of the part's variables and parameters."""
    texts = [token.text for token in part.tokens] if part else []
    return {
        name
        for (earlier, last), name in zip(pairwise(texts), texts[2:], strict=False)
        if _is_type(last) or last in (">", "]") or (last in ("*", "&") and (_is_type(earlier) or earlier == ">"))
    }


def _is_type(text: str) -> bool:
    return bool(WORD.fullmatch(text)) and text not in _NOT_TYPES
