"""The syntax of comments and literals in Java and C++. All code that skips or strips them takes its patterns from here.

The patterns need no flags, and also work with `re.VERBOSE`, so they can be parts of larger expressions. Each
alternative starts with a fixed character, which lets a search skip all other characters quickly.
"""

import re

from extractor.facts import Language

_BLOCK_COMMENT = r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"  # an unclosed one runs to the end of the text

JAVA_COMMENT = rf"//[^\r\n]*|{_BLOCK_COMMENT}"
_JAVA_TEXT_BLOCK = r'"""[ \t\f]*\r?\n(?:[^"\\]++|\\(?s:.)|"(?!""))*+"""'
_JAVA_STRING = r'"(?:[^"\\\n]++|\\[^\n])*+"'
_JAVA_CHARACTER = r"'(?:[^'\\\n]++|\\[^\n])*+'"

# In C++, a backslash at the end of a line continues a comment or a literal on the next line.
CPP_COMMENT = rf"//(?:[^\r\n\\]++|\\(?:\r?\n)?)*+|{_BLOCK_COMMENT}"
CPP_STRING = r'"(?:[^"\\\n]++|\\(?s:.))*+"'
CPP_CHARACTER = r"'(?:[^'\\\n]++|\\(?s:.))*+'"
# It matches from the quote, and looks back for an R that does not end a longer name.
CPP_RAW_STRING = r'"(?<=R")(?<![^\WuUL8]R")(?P<delimiter>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=delimiter)"|\Z)'
_CPP_DIGIT_SEPARATOR = r"'(?<=[0-9a-fA-F]')(?<!\bu8')(?<!\bcase')(?=[0-9a-fA-F])"  # as in 1'000, which opens no literal

COMMENT: dict[Language, str] = {"java": JAVA_COMMENT, "cpp": CPP_COMMENT}
# A match that starts with "/" is a comment. Any other is a literal, or a C++ digit separator.
COMMENT_OR_LITERAL: dict[Language, re.Pattern[str]] = {
    "java": re.compile("|".join([JAVA_COMMENT, _JAVA_TEXT_BLOCK, _JAVA_STRING, _JAVA_CHARACTER])),
    "cpp": re.compile("|".join([CPP_COMMENT, CPP_RAW_STRING, _CPP_DIGIT_SEPARATOR, CPP_STRING, CPP_CHARACTER])),
}


def strip_comments_and_literals(text: str, language: Language) -> str:
    """Returns the text with a space for each comment, string and character literal. All code stays on its line."""
    return COMMENT_OR_LITERAL[language].sub(lambda match: " " + "\n" * match[0].count("\n"), text)
