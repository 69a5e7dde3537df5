"""Source text without its comments and layout, to tell whether an edit changed the code."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from extractor.facts import Language
from extractor.lexing.comments import COMMENT, COMMENT_OR_LITERAL

# Matches a space or a line break, unless removing it would join two tokens.
_NEEDLESS = r"{0}(?!(?<=[\w$]{0})[\w$]|(?<=\+{0})\+|(?<=-{0})-|(?<=&{0})&)"
_NEEDLESS_SPACE, _NEEDLESS_BREAK = re.compile(_NEEDLESS.format(" ")), re.compile(_NEEDLESS.format(r"\n"))
_DIRECTIVE = re.compile(r"^#(?:[^\n\\]++|\\\n?)*+", re.MULTILINE)
_OBJECT_MACRO = re.compile(r"^(# ?define \w+) (?=\(|\\\n\()")
_CONTINUATION = re.compile(r"\\$", re.MULTILINE)
# `>>` is two tokens, because `List<List<T>>` means the same with a space between the brackets.
_TOKEN = re.compile(r"\.?\d[\w.]*|[\w$]+|::|->|\+\+|--|&&|\|\||##|<<=?|[-+*/%&|^!=<>]=|[^ ]")

_LITERAL, _KEPT_SPACE = "\0", "\1"  # placeholders while the spacing is removed
LINE_END = "\N{PILCROW SIGN}"


def code_lines(text: str, language: Language) -> list[str]:
    """Returns the code of each line, without comments or needless spaces. A line with no code gives "".

    Lines end at line feeds, as in git. Where the end of a line has meaning, in a literal or after a directive, it is
    written as `LINE_END`.
    """
    code, literals = _code_and_literals(text, language)
    pieces = _NEEDLESS_SPACE.sub("", code).replace(_KEPT_SPACE, " ").split(_LITERAL)
    lines = "".join(map(str.__add__, pieces, [*literals, ""])).split("\n")
    return lines[: -1 if text.endswith("\n") or text in ("", "\ufeff") else None]


def code_tokens(text: str, language: Language) -> Iterator[tuple[str, int]]:
    """Yields each token with its line number. A literal of several lines gives a token for each line."""
    code, literals = _code_and_literals(text, language)
    remaining, line = iter(literals), 1
    for token in _TOKEN.findall(code):
        if token == "\n":
            line += 1
        elif token == _LITERAL:
            pieces = next(remaining).split("\n")
            yield from zip(pieces, range(line, line + len(pieces)), strict=True)
            line += len(pieces) - 1
        else:
            yield token, line


def _code_and_literals(text: str, language: Language) -> tuple[str, list[str]]:
    """Returns the code without comments and with a placeholder for each literal, and the literals in order."""
    literals = []

    def set_aside(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "/":
            return " " + ("\\\n" if language == "cpp" else "\n") * token.count("\n")
        literals.append(_multiline_literal(token) if "\n" in token else token)
        return _LITERAL

    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace(_LITERAL, "")
    uncommented = COMMENT_OR_LITERAL[language].sub(set_aside, text)
    code = "\n".join([" ".join(line.split()) for line in uncommented.split("\n")])
    if language == "cpp":
        code = _DIRECTIVE.sub(_directive, code)
        code = _CONTINUATION.sub("", code)
    return code, literals


def has_code(text: str, language: Language) -> bool:
    """Returns whether the text holds anything besides comments and white space."""
    return not re.fullmatch(rf"(?:[\s\ufeff]++|{COMMENT[language]})*+", text)


def unwrapped(lines: Iterable[str]) -> str:
    """Joins lines from `code_lines` into one string, which is the same however the code was wrapped."""
    return _NEEDLESS_BREAK.sub("", "\n".join(filter(None, lines))).replace("\n", " ")


def _multiline_literal(literal: str) -> str:
    """Returns a literal of several lines with its line ends marked."""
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
