"""Removes comments and the text of literals from a file. Every token stays on its line.

The parser then has half as much to read, no node has a comment among its children, and regular expressions on the code
cannot match inside a comment or a string.
"""

import re
from collections.abc import Iterable, Sized
from dataclasses import dataclass, replace

from extractor.facts import Line
from extractor.identity import code_digest
from extractor.lexing.comments import COMMENT_OR_LITERAL

_COMMENT, _TEXT_BLOCK = "\x01", "\x02"
_UNMARKED = bytes.maketrans((_COMMENT + _TEXT_BLOCK).encode(), b"  ")
_NO_CODE = f" \t\f{_COMMENT}".encode()
_NO_COMMENT = bytes(set(range(256)) - {ord(_COMMENT), ord("\n")})
_UNICODE_ESCAPE = re.compile(r"\\\\|\\u+([0-9a-fA-F]{4})")
_ESCAPED_DELIMITER = re.compile(r"\\u+00(?:5[cC]|2[27])")  # it moves the end of a literal: JavaCC writes "\u005c""

# The spaces that decide where a token ends: `new Foo` is not `newFoo`, and `a + ++b` is not `a++ + b`.
_NEEDED_SPACE = re.compile(rb" (?:(?<=[\w$\x80-\xff] )(?=[\w$\x80-\xff])|(?<=\+ )(?=\+)|(?<=- )(?=-))")
_NUMBERED_LITERAL = re.compile(rb"""["'](\d+)["']""")


@dataclass
class Source:
    """A Java file without its comments and literal text, and what was learned while removing them."""

    code: bytes  # each literal is a number in its quotes; equal literals have equal numbers
    lines: bytes  # the CODE and COMMENT bits of each line
    javadocs: dict[int, int]  # from each Javadoc's last row to its first
    unclosed_comment: int | None  # its row
    literals: list[str]  # as written, by their numbers

    def unindented(self) -> "Source":
        """Returns a copy with the indentation removed from every line."""
        return replace(self, code=b"\n".join([row.lstrip(b" \t") for row in self.code.split(b"\n")]))

    def digest(self, start: int, end: int) -> str:
        """Returns a digest of the tokens between two offsets in `code`, with each literal as it was written."""
        tokens = _NEEDED_SPACE.sub(b"\0", b" ".join(self.code[start:end].split())).translate(None, b" ")
        has_literal = b'"' in tokens or b"'" in tokens  # much quicker than the pattern
        return code_digest(_NUMBERED_LITERAL.sub(self._written_literal, tokens) if has_literal else tokens)

    def _written_literal(self, match: re.Match[bytes]) -> bytes:
        number = int(match[1][:9])  # broken code can have a stray quote before any number
        return self.literals[number].encode() if number < len(self.literals) else match[0]

    def as_written(self, token: str) -> str:
        """Returns a string or character token of `code` as it was written, with its quotes."""
        return _NUMBERED_LITERAL.sub(self._written_literal, token.encode()).decode()

    def literal(self, token: str) -> str:
        """Returns the original text of a string token in `code`. Any other token is returned unchanged."""
        number = token[1:-1]
        is_string = token.startswith('"') and number.isdecimal() and int(number) < len(self.literals)
        return self.literals[int(number)].strip('"') if is_string else token


def strip(text: str) -> Source:
    """Removes the comments from a file's text, and replaces each literal with a number."""
    text = text.removesuffix("\x1a")  # the language allows DOS's end-of-file mark
    source = _strip(text)
    if b"\\u" in source.code or _ESCAPED_DELIMITER.search(text):
        return _strip(_UNICODE_ESCAPE.sub(_unescape, text))
    return source


def _unescape(match: re.Match[str]) -> str:
    character = chr(int(match[1], 16)) if match[1] else ""
    return character if character and character.isprintable() else match[0]


def _strip(text: str) -> Source:
    literals: dict[str, str] = {}
    javadocs: dict[int, int] = {}
    unclosed = None
    row = counted = 0

    def placeholder(match: re.Match[str]) -> str:
        nonlocal row, counted, unclosed
        found = match[0]
        if found[0] != "/":
            number = literals.get(found) or literals.setdefault(found, f"{found[0]}{len(literals)}{found[0]}")
            return number + f"\n{_TEXT_BLOCK}" * found.count("\n")
        if found[1] == "/":
            return _COMMENT
        row += text.count("\n", counted, match.start())
        counted, height = match.start(), found.count("\n")
        if found.startswith("/**"):
            javadocs[row + height] = row
        if not found.endswith("*/", 2):
            unclosed = row
        return _COMMENT + "\n" * height + _COMMENT

    marked = COMMENT_OR_LITERAL["java"].sub(placeholder, text)
    encoded = marked.encode()
    return Source(encoded.translate(_UNMARKED), _describe(text, encoded), javadocs, unclosed, list(literals))


def _describe(text: str, marked: bytes) -> bytes:
    rows = text.removesuffix("\n").split("\n") if text else []
    marked_rows = (marked.translate(None, ignored).split(b"\n")[: len(rows)] for ignored in (_NO_CODE, _NO_COMMENT))
    has_text = _flags(map(str.strip, rows))
    has_code, has_comment = (_flags(each) & has_text for each in marked_rows)
    return (has_code * Line.CODE | (has_comment | has_text ^ has_code) * Line.COMMENT).to_bytes(len(rows), "little")


def _flags(rows: Iterable[Sized]) -> int:
    """Returns an integer with one byte per row, 1 if the row is not empty, so that all rows can be combined at once."""
    return int.from_bytes(bytes([1 if row else 0 for row in rows]), "little")
