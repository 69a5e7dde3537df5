"""Classifies tokens: keywords, names, operands and likely macros."""

import re
from functools import lru_cache

import grammars

_WORDS = grammars.load("cpp")["words"]

TYPES = frozenset(_WORDS["types"])
SPECIFIERS = frozenset(_WORDS["specifiers"])
TAGS = frozenset(_WORDS["tags"])
TYPE_OPERATORS = frozenset(_WORDS["type_operators"])
ATTRIBUTES = frozenset(_WORDS["attributes"])
STATEMENTS = frozenset(_WORDS["statements"])
KEYWORDS = frozenset(word for words in _WORDS.values() for word in words)
ACCESS = frozenset(["public", "protected", "private"])
INDIRECTIONS = frozenset(["*", "&", "&&"])
MEMBER_ACCESS = frozenset([".", "->"])
C_NAMES = {word: f"{word}$" for word in grammars.load("cpp")["c"]["names"]}

_MACRO = re.compile(r"_*[A-Z][A-Z0-9_]+|__\w+|_[A-Z]\w*_")
_LITERAL = re.compile(r"""\.?\d|\w*["']|(?:true|false|nullptr)$""")


@lru_cache(maxsize=2**16)
def is_name(token: str) -> bool:
    """Returns whether a token is an identifier and not a keyword."""
    return token not in KEYWORDS and token.replace("$", "_").isidentifier()


@lru_cache(maxsize=2**16)
def is_operand(token: str) -> bool:
    """Returns whether a token is a name or a literal."""
    return is_name(token) or bool(_LITERAL.match(token))


def original_spelling(name: str) -> str:
    """Returns a name's original spelling. In C code, `C_NAMES` renames identifiers that are keywords in C++."""
    return name[:-1] if name.endswith("$") and name[:-1] in C_NAMES else name


def looks_like_macro(token: str) -> bool:
    """Returns whether a name is spelled like a macro: `API_EXPORT`, `__printf`, `_In_`."""
    return bool(_MACRO.fullmatch(token))
