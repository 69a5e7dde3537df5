"""Source text without its comments and layout, to tell whether an edit changed the code."""

import re
import textwrap
from collections.abc import Iterable

from extractor.facts import Language

# Every alternative starts with a fixed character, which lets the search skip all others quickly.
_BLOCK_COMMENT = r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_QUOTED = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_TEXT_BLOCK = r'"""[ \t]*\n(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
_RAW_STRING = r'"(?<=R")(?<![^\WuUL8]R")(?P<end>[^\s()\\"]{0,16})\(.*?(?:\)(?P=end)"|\Z)'
_DIGIT_SEPARATOR = r"'(?<=[0-9a-fA-F]')(?<!\bu8')(?<!\bcase')(?=[0-9a-fA-F])"
_COMMENT = {"java": rf"//[^\r\n]*|{_BLOCK_COMMENT}", "cpp": rf"//(?:[^\r\n\\]++|\\.?)*+|{_BLOCK_COMMENT}"}
_COMMENT_OR_LITERAL = {
    "java": re.compile("|".join([_COMMENT["java"], _TEXT_BLOCK, _QUOTED]), re.DOTALL),
    "cpp": re.compile("|".join([_COMMENT["cpp"], _RAW_STRING, _DIGIT_SEPARATOR, _QUOTED]), re.DOTALL),
}
# A gap, unless two tokens would be one without it.
_IDLE = r"{0}(?!(?<=[\w$]{0})[\w$]|(?<=\+{0})\+|(?<=-{0})-|(?<=&{0})&)"
_IDLE_SPACE, _IDLE_BREAK = re.compile(_IDLE.format(" ")), re.compile(_IDLE.format(r"\n"))
_DIRECTIVE = re.compile(r"^#(?:[^\n\\]++|\\\n?)*+", re.MULTILINE)
_OBJECT_MACRO = re.compile(r"^(# ?define \w+) (?=\(|\\\n\()")
_CONTINUATION = re.compile(r"\\$", re.MULTILINE)

_LITERAL, _KEPT_SPACE = "\0", "\1"  # stand-ins while the spacing is removed
LINE_END = "\N{PILCROW SIGN}"


def code_lines(text: str, language: Language) -> list[str]:
    """Each line's code, with no comment and only the spaces that matter: "" for a line with none.

    Lines end at line feeds, as in git. Where the end of a line has meaning, in a literal or after a directive, it is
    written as a pilcrow.
    """
    literals = []

    def set_aside(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "/":
            return " " + ("\\\n" if language == "cpp" else "\n") * token.count("\n")
        literals.append(_spelled(token) if "\n" in token else token)
        return _LITERAL

    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace(_LITERAL, "")
    uncommented = _COMMENT_OR_LITERAL[language].sub(set_aside, text)
    code = "\n".join([" ".join(line.split()) for line in uncommented.split("\n")])
    if language == "cpp":
        code = _DIRECTIVE.sub(_directive, code)
        code = _CONTINUATION.sub("", code)
    pieces = _IDLE_SPACE.sub("", code).replace(_KEPT_SPACE, " ").split(_LITERAL)
    lines = "".join(map(str.__add__, pieces, [*literals, ""])).split("\n")
    return lines[: -1 if text.endswith("\n") or not text else None]


def has_code(text: str, language: Language) -> bool:
    return not re.fullmatch(rf"(?:[\s\ufeff]++|{_COMMENT[language]})*+", text, re.DOTALL)


def unwrapped(lines: Iterable[str]) -> str:
    """Some of `code_lines` as one line. Two wrappings of the same code give the same."""
    return _IDLE_BREAK.sub("", "\n".join(filter(None, lines))).replace("\n", " ")


def _spelled(literal: str) -> str:
    """A literal of several lines."""
    if literal.startswith('"""'):
        # Java strips a text block's common indentation, and the spaces that end its lines.
        body = textwrap.dedent(literal.partition("\n")[2])
        literal = '"""\n' + "\n".join(line.rstrip() for line in body.split("\n"))
    return literal.replace("\n", LINE_END + "\n")


def _directive(match: re.Match[str]) -> str:
    # `#define A (x)` takes no argument, and `#define A(x)` takes one.
    text = _OBJECT_MACRO.sub(rf"\1{_KEPT_SPACE}", match[0])
    code = text.rstrip("\\\n ")
    return code + LINE_END + text[len(code) :]
