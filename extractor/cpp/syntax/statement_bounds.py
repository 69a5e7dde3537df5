"""Tells what kind of statement starts at a token, and where it ends."""

from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.declaration_heads import read_class_head
from extractor.cpp.syntax.token_stream import TokenStream

# The tokens that may follow the name of a variable that is being declared.
AFTER_LOCAL = frozenset(["=", ";", "(", "{", ",", "[", ":", "__attribute__"])
AFTER_CONDITION_VARIABLE = frozenset(["=", "{"])

_DECLARATION_STARTS = frozenset(["typedef", "using", "namespace", "static_assert"])


def declares_type(stream: TokenStream, index: int) -> bool:
    """Returns whether the statement at `index` declares a class, enum or alias, or otherwise has no run-time code."""
    text = stream.text
    if text[index] in _DECLARATION_STARTS:
        return text[index + 1] not in ("=", "->", ".")
    if text[index] == "consteval" and text[index + 1] == "{":
        return True
    while text[index] in keywords.SPECIFIERS:
        index += 1
    return text[index] in keywords.TAGS and read_class_head(stream, index) is not None


def end_of_simple(stream: TokenStream, start: int, end: int) -> int:
    """Returns the index of a statement's end. An unknown macro may have no semicolon, or precede a block."""
    text, after = stream.text, stream.after
    if text[start + 1] == "(" and keywords.is_name(text[start]):
        follower = text[after[start + 1]]
        if follower == "{" or follower.isidentifier():
            return min(after[start + 1], end)
    index = after[start]
    while index < end and (token := text[index]) != ";" and token not in keywords.STATEMENTS and token != "else":
        index = after[index]
    return min(index, end)
