"""Assigning each token of a file to its method, its class or the file itself, however the lines are laid out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from extractor.diffing.inventory import Method, Outline, Site
from extractor.entities import Entity, file_entity
from extractor.lexing.code_lines import LINE_END, code_lines
from extractor.names import simple_name

_TOKEN = re.compile(r"""[\w$]+|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.){1,8}'|::|\+\+|--|&&|\S""")
_WORD = re.compile(r"[\w$]+")
_OPERATOR = re.compile(r"(?:^|::)operator\b")
_ARGUMENTS = re.compile(r"<[^<>]*>|\([^()]*\)")
_LABELS = {"public", "protected", "private", "slots", "signals", "Q_SLOTS", "Q_SIGNALS"}
_STATEMENT_ENDS = {";", "{", "}", LINE_END}
_NAME = "\0"  # replaces a part's own name, so that a rename does not count as an edit


class Token(NamedTuple):
    """A word, literal or operator of the source, with its line number."""

    text: str
    line: int


Statement = list[Token]  # a statement or a declaration, which is compared whole


def join_tokens(tokens: list[Token]) -> str:
    """Returns the text of the tokens, separated by spaces."""
    return " ".join([token.text for token in tokens])


@dataclass(eq=False)
class Part:
    """The tokens of one method, or those that a class or a file has outside the methods and classes in it."""

    entity: Entity
    method: Method | None = None
    sites: list[Site] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """Returns the code without comments and with uniform spacing."""
        return join_tokens(self.tokens)

    @cached_property
    def statements(self) -> list[Statement]:
        """Returns the tokens, split into statements."""
        return split(self.tokens, _STATEMENT_ENDS)

    def declarations(self) -> Iterator[Statement]:
        """Yields the tokens of each top-level declaration of a class or a file, so that they can be compared in any
        order.
        """
        unit: Statement = []
        depth = 0
        is_head = self.entity.level == "class"
        for token in self.tokens:
            unit.append(token)
            if token.text == "{" and not depth and (is_head or _opens_a_scope(unit)):
                is_head = False
            else:
                depth = max(depth + (token.text in "{(") - (token.text in "})"), 0)
                is_label = token.text == ":" and len(unit) > 1 and unit[-2].text in _LABELS
                if depth or not (is_label or token.text in (";", "}", LINE_END)):
                    continue
            if len(unit) > 1:  # a lone brace or semicolon is not a declaration
                yield unit
            unit = []
        if unit:
            yield unit


def _opens_a_scope(unit: Statement) -> bool:
    return any(token.text == "namespace" for token in unit) or (unit[0].text == "extern" and len(unit) == 3)


def split(tokens: list[Token], ends: set[str]) -> list[Statement]:
    """Splits tokens into groups, each of which ends with one of `ends`, except perhaps the last."""
    cuts = [at for at, token in enumerate(tokens, 1) if token.text in ends]
    return [tokens[start:end] for start, end in zip([0, *cuts], [*cuts, len(tokens)], strict=True) if start < end]


def split_into_parts(outline: Outline, text: str, *, whole: bool = False) -> list[Part]:
    """Splits a file's tokens into a Part for the file itself, and then one for each class and method.

    If `whole` is true, the file's part gets all tokens. A method that is not in the text, such as a generated one, has
    no part.
    """
    code = _Code(code_lines(text, outline.source.language))
    file = Part(file_entity(outline.source), sites=outline.sites)
    candidates = [Part(each, sites=outline.sites) for each in outline.classes]
    candidates += [Part(outline.entity(each), each, each.sites) for each in outline.methods]
    extents = [] if whole else [(found, part) for part in candidates if (found := code.extent(part.entity))]
    owners: list[Part | None] = [file] * len(code.tokens)
    for (start, name, end), part in sorted(extents, key=lambda each: each[0].start - each[0].end):
        owners[start:end] = [part] * (end - start)
        code.tokens[name] = code.tokens[name]._replace(text=_NAME)
        while (
            name - 2 >= start and code.tokens[name - 1].text == "::"
        ):  # skip the class that qualifies a C++ method's name
            owners[name - 2 : name] = None, None
            name -= 2
    for token, owner in zip(code.tokens, owners, strict=True):
        if owner:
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

    def __init__(self, lines: list[str]) -> None:
        self.tokens = [Token(text, line) for line, code in enumerate(lines, 1) for text in _TOKEN.findall(code)]
        self._texts = [token.text for token in self.tokens]
        self._lines = [token.line for token in self.tokens]
        self._taken: set[int] = set()

    def extent(self, entity: Entity) -> _Extent | None:
        """Returns the indexes of the entity's first token, its name and its end, or None if it is not in the text."""
        first, last = bisect_left(self._lines, entity.span[0]), bisect_right(self._lines, entity.span[1])
        name = self._name(entity)
        if name is None or not first <= name < last or "{" not in self._texts[name:last]:
            return None
        self._taken.add(name)
        return _Extent(self._start(first, name), name, self._end(name, last))

    def _name(self, entity: Entity) -> int | None:
        texts, is_method = self._texts, entity.level == "method"
        words = ["operator"] if _OPERATOR.search(entity.name) else _WORD.findall(simple_name(_bare(entity.name)))
        on_line = range(bisect_left(self._lines, entity.line), bisect_right(self._lines, entity.line))
        alike = [at for at in on_line if texts[at] in words[:1] and at not in self._taken]
        defining = (at for at in alike if not is_method or self._has_body(at))
        return next(defining, alike[0] if alike else None)

    def _has_body(self, name: int) -> bool:
        """Returns whether the name at this index starts a definition, and not a call or a type of the same name."""
        texts = self._texts
        ahead = (texts[at] for at in range(name, len(texts)) if texts[at] in (";", "{", "}"))
        return texts[name + 1 : name + 2] == ["("] and next(ahead, "") == "{"

    def _start(self, first: int, name: int) -> int:
        texts, depth = self._texts, 0
        for at in range(name - 1, first - 1, -1):
            depth += (texts[at] == ")") - (texts[at] == "(")
            if depth <= 0 and (texts[at] in _STATEMENT_ENDS or (texts[at] == ":" and texts[at - 1] in _LABELS)):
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
