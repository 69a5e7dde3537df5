"""Assigning each token of a file to its method, its class or the file itself, however the lines are laid out."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from extractor.diffing.inventory import Method, Outline
from extractor.entities import Entity, file_entity
from extractor.facts import Language
from extractor.lexing.code_lines import LINE_END, code_tokens
from extractor.names import simple_name

_WORD = re.compile(r"[\w$]+")
_OPERATOR = re.compile(r"(?:^|::)operator\b")
_ARGUMENTS = re.compile(r"<[^<>]*>|\([^()]*\)")
ACCESS_LABELS = {"public", "protected", "private", "slots", "signals", "Q_SLOTS", "Q_SIGNALS"}
_STATEMENT_ENDS = {";", "{", "}", LINE_END}
_NAME = "\0"  # replaces a part's own name, so that a renamed part can be matched by its text


class Token(NamedTuple):
    """A word, literal or operator of the source, with its line number."""

    text: str
    line: int


Statement = list[Token]  # a statement or a declaration, which is compared whole


def tokens_of(text: str, language: Language) -> list[Token]:
    """Returns the tokens of a source file. Comments and spacing give none."""
    return list(map(Token._make, code_tokens(text, language)))


def join_tokens(tokens: list[Token]) -> str:
    """Returns the text of the tokens, separated by spaces."""
    return " ".join([token.text for token in tokens])


@dataclass(eq=False)
class Part:
    """The tokens of one method, or those that a class or a file has outside the methods and classes in it."""

    entity: Entity
    method: Method | None = None
    tokens: list[Token] = field(default_factory=list)
    written_name: str = ""  # with the class that qualifies it, if it is a C++ method defined outside its class
    holder: "Part | None" = field(default=None, repr=False)  # the file, class or method in whose text it lies
    offset: int = 0  # how many of the holder's tokens come before it
    children: list["Part"] = field(default_factory=list, repr=False)  # the parts that it holds, in source order

    @cached_property
    def text(self) -> str:
        """Returns the code without comments and with uniform spacing."""
        return join_tokens(self.tokens)

    @cached_property
    def statements(self) -> list[Statement]:
        """Returns the tokens, split into statements."""
        return split(self.tokens, _STATEMENT_ENDS)

    @cached_property
    def parameter_types(self) -> str:
        """Returns a method's parameters as they are written, without their names."""
        texts = [token.text for token in self.tokens]
        kept: list[str] = []
        depth = 0
        for text in texts[texts.index(_NAME) + 1 :] if _NAME in texts else []:
            if depth == 1 and text in (",", ")") and _WORD.fullmatch(kept[-1]) and kept[-2] not in ("(", ",", "::"):
                kept.pop()
            kept.append(text)
            depth += (text == "(") - (text == ")")
            if text == ")" and not depth:
                break
        return " ".join(kept)


def share_of_common_words(one: Iterable[Token], other: Iterable[Token]) -> float:
    """Returns how alike two pieces of code are, from 0 to 1, by their distinct names, keywords and literals."""
    first, second = ({token.text for token in side if _WORD.search(token.text)} for side in (one, other))
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def split(tokens: list[Token], ends: set[str]) -> list[Statement]:
    """Splits tokens into groups, each of which ends with one of `ends`, except perhaps the last."""
    cuts = [at for at, token in enumerate(tokens, 1) if token.text in ends]
    return [tokens[start:end] for start, end in zip([0, *cuts], [*cuts, len(tokens)], strict=True) if start < end]


def split_into_parts(outline: Outline, tokens: list[Token], *, whole: bool = False) -> list[Part]:
    """Splits a file's tokens into a Part for the file itself, and then one for each class and method.

    If `whole` is true, the file's part gets all tokens. A method that is not in the text, such as a generated one, has
    no part.
    """
    file = Part(file_entity(outline.source))
    if whole:
        file.tokens = tokens
        return [file]
    code, tokens = _Code(tokens), tokens.copy()
    candidates = [Part(each) for each in outline.classes]
    candidates += [Part(outline.entity(each), each) for each in outline.methods]
    extents = [(found, part) for part in candidates if (found := code.extent(part.entity))]
    owners: list[Part | None] = [file] * len(tokens)
    for (start, name, end), part in sorted(extents, key=lambda each: each[0].start - each[0].end):
        part.holder = owners[name] or file
        owners[start:end] = [part] * (end - start)
        first = name
        while first - 2 >= start and tokens[first - 1].text == "::":
            first -= 2
        owners[first:name] = [None] * (name - first)
        part.written_name = join_tokens(tokens[first : name + 1])
        tokens[name] = tokens[name]._replace(text=_NAME)
    for token, owner in zip(tokens, owners, strict=True):
        if owner:
            if owner.holder and not owner.tokens:
                owner.offset = len(owner.holder.tokens)
                owner.holder.children.append(owner)
            owner.tokens.append(token)
    return [file, *(part for _, part in extents if part.tokens)]


def _bare(name: str) -> str:
    """Returns a name without its template or macro arguments."""
    while (shorter := _ARGUMENTS.sub("", name)) != name:
        name = shorter
    return name


class _Extent(NamedTuple):
    start: int
    name: int
    end: int


class _Code:
    """The tokens of a file, in which a declaration can be located exactly.

    The front ends give only line numbers, and a declaration may share its first and last lines with others.
    """

    def __init__(self, tokens: list[Token]) -> None:
        self._texts = [token.text for token in tokens]
        self._lines = [token.line for token in tokens]
        self._free: defaultdict[tuple[str, int], list[int]] = defaultdict(list)  # by word and line, the last first
        for at in reversed(range(len(tokens))):
            if tokens[at].text.replace("$", "_").isidentifier():
                self._free[tokens[at]].append(at)

    def extent(self, entity: Entity) -> _Extent | None:
        """Returns the indexes of the entity's first token, its name and its end, or None if it is not in the text."""
        first, last = bisect_left(self._lines, entity.span[0]), bisect_right(self._lines, entity.span[1])
        words = ["operator"] if _OPERATOR.search(entity.name) else _WORD.findall(simple_name(_bare(entity.name)))
        alike = self._free[words[0], entity.line] if words else []
        if not alike:
            return None
        defining = (at for at in reversed(range(len(alike))) if entity.level != "method" or self._has_body(alike[at]))
        chosen = next(defining, -1)
        name = alike[chosen]
        if name < first or not any(self._texts[at] == "{" for at in range(name, last)):
            return None
        del alike[chosen]
        end = self._end(name, last)
        ends_a_class = entity.level == "class" and self._texts[end : end + 1] == [";"] and self._texts[end - 1] == "}"
        return _Extent(self._start(first, name), name, end + ends_a_class)

    def _has_body(self, name: int) -> bool:
        """Returns whether the name at this index starts a definition, and not a call or a type of the same name."""
        texts = self._texts
        ahead = (texts[at] for at in range(name, len(texts)) if texts[at] in (";", "{", "}"))
        return texts[name + 1 : name + 2] == ["("] and next(ahead, "") == "{"

    def _start(self, first: int, name: int) -> int:
        texts, depth = self._texts, 0
        for at in range(name - 1, first - 1, -1):
            depth += (texts[at] == ")") - (texts[at] == "(")
            if depth <= 0 and (texts[at] in _STATEMENT_ENDS or (texts[at] == ":" and texts[at - 1] in ACCESS_LABELS)):
                return at + 1
        return first

    def _end(self, name: int, last: int) -> int:
        texts, depth = self._texts, 0
        for at in range(name, last - 1):
            depth += (texts[at] in "{(") - (texts[at] in "})")
            is_closed = texts[at] == "}" and not depth and self._lines[at] == self._lines[last - 1]
            if is_closed and texts[at + 1] not in (",", "{", "catch"):
                return at + 1
        return last
