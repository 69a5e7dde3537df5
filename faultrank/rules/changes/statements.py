"""Reduces a method to its statements, and each statement to the words and operators that decide what it does."""

import re
from collections.abc import Collection
from typing import NamedTuple

from extractor.diffing.parts import Part, Token, join_tokens
from extractor.lexing.code_lines import LINE_END

_NAME = r"[A-Za-z_$][\w$]*"
_TYPE = rf"{_NAME}(?: (?:::|\.) {_NAME})*(?: \[ \]| [*&])*"
_BUILT_IN = r"(?:(?:unsigned|signed|long|short|char|int|float|double|byte|void|bool|\w+_t) )+(?:\* )*"
_STRING = r'"(?:[^"\\]|\\.)*"'
_REPORTS = re.compile(
    r"(?i)(?:\w*(?:log|logger)\w* (?:\( \) )?(?:\.|->|::) "
    r"(?:trace|debug|info|warn|warning|error|fatal|fine\w*|severe|log)"
    r"|(?:\w+_)?[dvp]?log(?:_\w+)?|system \. (?:out|err) \. \w+|(?:std :: )?(?:cout|cerr|clog)|(?:\w+_)?assert\w*"
    r"|(?-i:D?CHECK_\w+)|\w*_unused|(?:std :: )?fprintf \( stderr|using|typedef) (?!=)"
    r"|# pragma |if \( \w+ \. is(?:trace|debug|info|warn)enabled \( \) \) \{"
)
_TYPE_ARGUMENTS = re.compile(r"(?<=[\w.]) <(?: (?:[\w$]+|::|[,.?*&\[\]]))* >")
_NOT_BEHAVIOUR = [
    re.compile(each)
    for each in (
        rf"@ {_NAME}(?: \( [^()]*\))? ",
        r"\b(?:final|const|constexpr|static_cast|reinterpret_cast|const_cast|std :: move|std ::|this \.|this ->) ",
        rf"(?<![\w$] )\( (?:{_BUILT_IN}|[A-Z]\w*[a-z]\w* (?:\. \w+ |\[ \] )*|{_TYPE} \* )\) (?=[\w$(&])",
        rf"(?<=return )\( (?:{_BUILT_IN}|[A-Z]\w*[a-z]\w* )\) (?=[\w$(&])",
        # The type in the declaration of a variable.
        rf"(?:^|(?<=for \( )|(?<=try \( ))(?!(?:return|throw|else|delete|case|goto|new|do) )(?:{_BUILT_IN}|{_TYPE} )"
        rf"(?={_NAME} [=;:] )",
    )
]
_SAME_MEANING = {"NULL": "0", "nullptr": "0"}
_PUNCTUATION = {"{", "}", ";", LINE_END}
_DECISIONS = {"if", "while", "for", "case", "catch", "?", "&&", "||"}
_IF = re.compile(r"(?:else )?if \( ")
_NEEDLESS_SPACE = re.compile(
    r" (?=[,.;)\[\]]|->|::|\+\+|--)|(?<=[(\[.!~#]) |(?<=->) |(?<=::) |(?<=[(,=&|<>?:+*/] [*&-]) "
    r"|(?<=\w)(?<!\bif)(?<!\bfor)(?<!\bwhile)(?<!\bcatch)(?<!\breturn) (?=\()|(?<=\breturn [*&-]) "
    r"|(?<=[^ ]>) (?=\()"
)
_STEP = re.compile(rf"^(?:({_NAME}) ([+-])= 1|([+-])\3 ({_NAME})) ; $")
_NUMBER_SUFFIX = re.compile(r"(?<![^ ])(\d+|0[xX][\da-fA-F]+)[uUlL]+(?= )")
_QUOTES = ('"', "'")
_LONGEST_QUOTE = 70  # characters

Words = tuple[str, ...]
BLOCK_END: Words = ("}",)


class Statement(NamedTuple):
    """A statement, or the head of a block."""

    words: Words  # without types, casts and other words that do not change what it does
    tokens: list[Token]  # as it is written
    decisions: int = 0  # its conditions, loops, cases and catches, without those of an `#if`
    only_logs: bool = False  # whether it is an `if` around nothing but logging, whose decisions do not count

    @property
    def line(self) -> int:
        """The line on which it starts."""
        return self.tokens[0].line

    def quoted(self) -> str:
        """Returns its code for a message: on one line, with the usual spacing, and cut if it is long."""
        texts = [token.text for token in self.tokens]
        literals = [text for text in texts if text.endswith(_QUOTES)]
        code = " ".join("\0" if text.endswith(_QUOTES) else text for text in texts)
        code = _TYPE_ARGUMENTS.sub(lambda found: f"<{found[0][2:-1].strip()}>", code)
        pieces = _NEEDLESS_SPACE.sub("", code.rstrip(f"{{}}; {LINE_END}")).split("\0")
        text = "".join(map(str.__add__, pieces, [*literals, ""])).replace("`", r"\u0060")
        return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1].rstrip()}…"


def statements_of(part: Part | None, renamed: Collection[str] = ()) -> list[Statement]:
    """Returns the statements of a method's body, without its logging and assertions.

    The names in `renamed` are replaced by "", so that the old and the new name are equal.
    """
    if not (part and part.method):
        return []
    statements = _with_whole_loop_heads(part.statements)
    head, *body = (join_tokens(each) + " " for each in statements)
    # A C++ constructor's initializers are code, and so is Java's `synchronized`.
    texts = [head.partition(") : ")[2] or "synchronized " * (" synchronized " in f" {head}") + "{ ", *body]
    found: list[Statement] = []
    starts = []  # of the open blocks, as positions in `found`
    for text, tokens in zip(texts, statements, strict=True):
        if not _REPORTS.match(text) and (words := _reduced(text)):
            words = tuple("" if word in renamed else word for word in words)
            code = re.sub(_STRING, '""', text)
            only_logs = bool(_IF.match(code) and _REPORTS.match(_after_condition(code)))
            found.append(Statement(words, tokens, 0 if only_logs else _decisions(code), only_logs))
        if text.endswith("{ "):
            starts.append((len(found), bool(found and found[-1].tokens is tokens and _IF.match(text))))
        elif text.endswith("} ") and starts:
            start, is_if = starts.pop()
            if is_if and len(found) == start:
                found[-1] = found[-1]._replace(decisions=0, only_logs=True)
            # The braces around one statement mean nothing. The end of a longer block does.
            elif len(found) - start > 1 and starts:
                found.append(Statement(BLOCK_END, tokens))
    return found


def _with_whole_loop_heads(statements: list[list[Token]]) -> list[list[Token]]:
    """Joins the three clauses of each `for`, which its semicolons have split."""
    found: list[list[Token]] = []
    for statement in statements:
        last = [token.text for token in found[-1]] if found else []
        if "for" in last and last[-1] == ";" and last.count(";") <= 2 and last.count("(") > last.count(")"):
            found[-1] = found[-1] + statement
        else:
            found.append(statement)
    return found


def _decisions(code: str) -> int:
    if code.startswith(("#", "while ( 0 ) ", "while ( false ) ")):  # the last two end a macro's block
        return 0
    return sum(word in _DECISIONS for word in _without_type_arguments(code).split())


def _after_condition(code: str) -> str:
    depth = 0
    for bracket in re.finditer(r"(?<= )[()] ", code):
        depth += 1 if bracket[0] == "( " else -1
        if not depth:
            return code[bracket.end() :]
    return ""


def _without_type_arguments(text: str) -> str:
    while (shorter := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    return text


def _reduced(text: str) -> Words:
    if text.startswith("throw "):
        text = re.sub(_STRING, '""', text).partition('""')[0]
    text = re.sub(rf"\b(?:static|reinterpret|const)_cast \( ({_NAME}) \)", r"\1", _without_type_arguments(text))
    for pattern in _NOT_BEHAVIOUR:
        text = pattern.sub("", text)
    text = _STEP.sub(r"\1\4 \2\2\3\3", text)  # `n += 1` and `++n` are `n++`
    text = _NUMBER_SUFFIX.sub(r"\1", text)
    return tuple(_SAME_MEANING.get(word, word) for word in text.split() if word not in _PUNCTUATION)
