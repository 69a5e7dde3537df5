"""Finds C++26's contracts and `consteval` blocks. libclang does not know them, so they are hidden from it."""

import re

from extractor.cpp.outline import Preprocessing
from extractor.cpp.syntax.declarations import parse
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.preprocessor import preprocess
from extractor.discovery.text import RefusedFileError

_CONSTEVAL_BLOCK = re.compile(r"consteval\s*\{")
_CONTRACT = re.compile(r"p(?:re|ost)\s*(?:\(|\[\[)")
_AFTER_PARAMETERS = re.compile(r"\)(?:[^;{}]*\s)?\Z")
_MAX_QUALIFIER_CHARACTERS = 300


def newer_syntax(text: str) -> list[tuple[int, int]]:
    """Returns the offsets at which each C++26 contract (`pre`, `post`) and `consteval` block starts and ends.

    The list is empty if the text cannot be parsed.
    """
    starts = (each.start() for each in _CONTRACT.finditer(text))
    may_have_contract = any(_AFTER_PARAMETERS.search(text, at - _MAX_QUALIFIER_CHARACTERS, at) for at in starts)
    if not may_have_contract and not _CONSTEVAL_BLOCK.search(text):
        return []
    # Only a parser can tell a contract from a call of a function that is named `pre` or `post`.
    source = Source(text)
    try:
        parsed = parse(source, preprocess(source, Preprocessing(), lambda line: lambda name: None).main)
    except (RefusedFileError, RecursionError):
        return []
    return [(stream.at[span[0]], stream.at[span[-1]] + 1) for stream, span in parsed.newer_syntax]
