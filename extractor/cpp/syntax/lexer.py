"""The C++ lexer: splits a file's text into tokens, comments and preprocessor directives."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain, compress, pairwise
from operator import add
from typing import NamedTuple

from extractor.facts import Line
from extractor.lexing.comments import CPP_CHARACTER, CPP_COMMENT, CPP_RAW_STRING, CPP_STRING

# The groups are the space before a token, the token or comment, and a raw string's delimiter.
_TOKEN = re.compile(
    rf"""((?:\s++|\\\n)*+)(
        (?:[^\W\d]|\$)[\w$]*+(?!["'])|[(){{}}\[\],;?~]
      | {CPP_COMMENT}
      | (?:u8|[uUL])?(?:R{CPP_RAW_STRING}|{CPP_STRING}|{CPP_CHARACTER})(?:_\w+|sv?\b)?
      | \.?\d(?:[eEpP][-+]|'\w|[\w.])*+|[\w$]++|::|->\*?|\+\+|--|&&|\|\||<=>|<<=?|>>=?|\.\.\.|\.\*|\#\#
      | [-+*/%&|^!=<>]=?|\S
      | \Z)""",
    re.VERBOSE,
)
_COMMENT_STARTS = ("//", "/*")
_DIRECTIVE = re.compile(
    rf"""\n(?:[ \t\f]|/\*[^*\n]*+\*/)*+(?P<hash>\#)[ \t]*+(?P<name>\w*+)
        (?P<rest>(?:[^\n\\/"']++|{CPP_COMMENT}|{CPP_STRING}|{CPP_CHARACTER}|\\\n|[^\n])*+)
      | {CPP_COMMENT} | {CPP_RAW_STRING} | {CPP_STRING} | '(?<![\da-fA-F]')(?:[^'\\\n]++|\\.)*+'""",
    re.VERBOSE,
)


class Directive(NamedTuple):
    """A preprocessor directive: its name, such as `include`, the text after that, and its position."""

    name: str
    rest: str
    start: int  # offsets in the text
    end: int
    line: int


def directives(text: str) -> Iterator[Directive]:
    """Yields the preprocessor directives of a text, ignoring those in comments and strings."""
    line, counted = 1, 0
    for match in _DIRECTIVE.finditer("\n" + text):
        if match["hash"]:
            start = match.start("hash") - 1
            line += text.count("\n", counted, start)
            counted = start
            yield Directive(match["name"], match["rest"], start, match.end() - 1, line)


def split(text: str) -> list[str]:
    """Returns the tokens of a short text, without comments."""
    return [token for token in _TOKEN.split(text)[2::4] if token and not token.startswith(_COMMENT_STARTS)]


class Source:
    """A source file before preprocessing: its text, its tokens, and the `Line` flags of each line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.rows = text.removesuffix("\n").split("\n") if text else []
        self.line_starts = [0, *accumulate(len(row) + 1 for row in self.rows)]
        self.lines = bytearray(len(self.rows))
        # Whole lists are handled at once, which is much quicker than a loop over the matches.
        parts = _TOKEN.split(text)
        spaces, tokens = parts[1::4], parts[2::4]  # each match gives the empty text before it, and three groups
        offsets = list(accumulate(map(add, map(len, spaces), chain([0], map(len, tokens)))))
        is_code = list(map(bool, tokens))
        for index in [index for index, token in enumerate(tokens) if "/" in token or "\n" in token]:
            token, start = tokens[index], offsets[index]
            is_code[index] = not token.startswith(_COMMENT_STARTS)
            if not is_code[index] or "\n" in token:
                self._mark_text(start, start + len(token), Line.CODE if is_code[index] else Line.COMMENT)
        self.tokens: list[str] = list(compress(tokens, is_code))
        self.offsets: list[int] = list(compress(offsets, is_code))
        for row, (first, following) in enumerate(pairwise(map(partial(bisect_left, self.offsets), self.line_starts))):
            if first != following:
                self.lines[row] |= Line.CODE

    def line(self, offset: int) -> int:
        """Returns the number of the line that contains an offset, counting from 1."""
        return bisect_right(self.line_starts, offset)

    def offset(self, line: int, byte_column: int) -> int:
        """Converts a compiler position (counted from 1, in UTF-8 bytes) to a character offset, or -1."""
        if not 0 < line <= len(self.rows):
            return -1
        row, column = self.rows[line - 1], byte_column - 1
        if not row.isascii():
            column = len(row.encode()[:column].decode(errors="ignore"))
        return self.line_starts[line - 1] + column

    def token_at(self, offset: int) -> int:
        """Returns the index of the first token that starts at `offset` or later."""
        return bisect_left(self.offsets, offset)

    def mark_code(self, start: int, end: int, bit: int) -> None:
        """Sets a `Line` flag on the code lines between two offsets."""
        lines, starts = self.lines, self.line_starts
        for row in range(bisect_right(starts, start) - 1, bisect_right(starts, end)):
            if lines[row] & Line.CODE:
                lines[row] |= bit

    def _mark_text(self, start: int, end: int, bit: int) -> None:
        for row, part in enumerate(self.text[start:end].split("\n"), self.line(start) - 1):
            if part.strip():
                self.lines[row] |= bit
