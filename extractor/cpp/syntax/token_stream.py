"""Preprocessed tokens with their brackets paired, and ways to step over names and groups."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress, count

from extractor.cpp.syntax.keywords import TYPES, is_name, is_operand
from extractor.cpp.syntax.preprocessor import Branch
from extractor.discovery.text import RefusedFileError

MAX_NESTING = 256  # of brackets: the least that the C++ standard recommends
_MAX_TEMPLATE_TOKENS = 2000
_PAIRS = {")": "(", "]": "[", "}": "{"}
_BRACKETS = frozenset("()[]{}")
_NOT_IN_TEMPLATE_ARGUMENTS = frozenset([";", ")", "]", "}", ""])
_AFTER_TEMPLATE_HEAD = frozenset(["(", "{", ";", "template", ""])
_PADDING = 8


class TokenStream:
    """The preprocessed tokens of a file's compiled text, or of one `#if` branch that was not taken.

    Each bracket is matched to its partner, and those without one are listed in `unpaired`. Raises a RefusedFileError if
    brackets are nested too deeply.
    """

    def __init__(self, branch: Branch) -> None:
        self.branch = branch
        self.size = len(branch.tokens)
        # Padded, so that a look a little ahead of the end, or behind the start, finds "".
        self.text = branch.tokens + [""] * _PADDING
        self.at = branch.offsets + (branch.offsets[-1:] or [0]) * _PADDING
        self.after = list(range(1, len(self.text) + 1))  # what follows each token, or the group that it opens
        self.opener: dict[int, int] = {}
        self.unpaired: list[int] = []
        self.template_parameters: set[int] = set()  # where they are used, as the parser finds out
        self._pair_brackets()

    def _pair_brackets(self) -> None:
        text = self.text
        stack: list[int] = []
        for index in compress(count(), map(_BRACKETS.__contains__, text)):
            token = text[index]
            if token not in _PAIRS:
                stack.append(index)
                if len(stack) > MAX_NESTING:
                    raise RefusedFileError(f"has brackets nested deeper than the limit of {MAX_NESTING}")
            else:
                while token == "}" and stack and text[stack[-1]] != "{":
                    self.unpaired.append(stack.pop())
                if stack and text[stack[-1]] == _PAIRS[token]:
                    self.opener[index] = stack.pop()
                    self.after[self.opener[index]] = index + 1
                else:
                    self.unpaired.append(index)
        self.unpaired += stack
        for index in stack:
            if text[index] == "{":
                self.after[index] = self.size + 1

    def inside(self, opener: int) -> range:
        """Returns the range of the tokens between a bracket and its partner."""
        return range(opener + 1, self.after[opener] - 1)

    def top_level(self, start: int, end: int) -> Iterator[int]:
        """Yields the indices from `start` to `end` that are not inside brackets."""
        while start < end:
            yield start
            start = self.after[start]

    def find(self, tokens: tuple[str, ...], start: int, end: int) -> int:
        """Returns the index of the first of `tokens` that is not inside brackets, or `end`."""
        text, after = self.text, self.after
        while start < end and text[start] not in tokens:
            start = after[start]
        return min(start, end)

    def after_template_arguments(self, start: int, in_expression: bool = False) -> int:
        """Returns the index after the template arguments that open at `start`, or `start` if there are none.

        With `in_expression`, an operator such as `&&` or `?` shows that the `<` is a comparison.
        """
        text = self.text
        if text[start] != "<":
            return start
        depth, index = 1, start + 1
        while depth > 0:
            token = text[index]
            if token in _NOT_IN_TEMPLATE_ARGUMENTS or index - start > _MAX_TEMPLATE_TOKENS:
                return start
            if in_expression and token in ("&&", "||", "?", "and", "or", "=") and text[index + 1] not in (">", ","):
                return start
            if token == "<":
                depth += self._may_be_template(text[index - 1])
            elif token in (">", ">>"):
                depth -= len(token)
            index = self.after[index]
        return index

    def _may_be_template(self, token: str) -> bool:
        if not is_name(token):
            return token == "template" or token.endswith("_cast")
        return not (token[0].isupper() and token in self._value_parameters)

    @cached_property
    def _value_parameters(self) -> set[str]:
        """Returns the names of non-type template parameters, such as `N` in `template <int N>`.

        A `<` after one compares.
        """
        text, found, index = self.text, set(), 0
        for _ in range(text.count("template")):
            index = text.index("template", index) + 1
            while text[index] not in _AFTER_TEMPLATE_HEAD:
                if (text[index] in TYPES or text[index].endswith("_t")) and text[index + 2] in (",", ">", "="):
                    found.add(text[index + 1])
                index += 1
        return found

    def name(self, start: int, in_expression: bool = False) -> tuple[list[int], int]:
        """Parses a name such as `a::b<c>::~d`. Returns the indices of its parts, and the index after it.

        Pass `in_expression` where a `<` may be a comparison.
        """
        text = self.text
        parts: list[int] = []
        index = start + (text[start] == "::")
        while True:
            index += text[index] == "template"
            index += text[index] == "~"
            if text[index] == "operator":
                return [*parts, index], self._after_operator(index)
            if not is_name(text[index]):
                return parts, max(index, start + 1)
            parts.append(index)
            index = self.after_template_arguments(index + 1, in_expression)
            if text[index] != "::":
                return parts, index
            index += 1

    def _after_operator(self, start: int) -> int:
        index = start + 2
        if self.text[start + 1] == "(":
            return index + 1
        while self.text[index] not in ("(", ";", ")", ",", "{", "}", ""):
            index = max(self.after_template_arguments(index), index + 1)
        return index

    def word(self, part: int) -> str:
        """Returns the text of one part of a name, including a destructor's `~` or an operator's symbol."""
        if self.text[part] == "operator":
            return self.join_tokens(part, self._after_operator(part))
        return "~" + self.text[part] if self.text[part - 1] == "~" else self.text[part]

    def qualified(self, parts: list[int]) -> str:
        """Returns the parts of a name joined with `::`."""
        return "::".join(map(self.word, parts))

    def items(self, start: int, end: int, in_expression: bool = False) -> list[range]:
        """Splits a comma-separated list, and returns the token range of each item.

        Commas inside brackets or template arguments do not split. Pass `in_expression` where a `<` may be a comparison.
        """
        found: list[range] = []
        index = start
        while index < end:
            if self.text[index] == ",":
                found.append(range(start, index))
                start = index + 1
            is_template = self.text[index] == "<" and not self.text[index - 1][:1].isdigit()
            index = max(self.after[index], self.after_template_arguments(index, in_expression) if is_template else 0)
        return [*found, range(start, end)] if found or start < end else []

    def join_tokens(self, start: int, end: int) -> str:
        """Returns a range of tokens as text with normalized spacing."""
        return join_tokens(self.text[start:end])


def join_tokens(tokens: list[str]) -> str:
    """Joins tokens into text with normalized spacing."""
    text = ""
    for before, token in zip(["", *tokens], tokens, strict=False):
        is_word = is_operand(token) or token.isidentifier()
        follows_word = before[-1:].isalnum() or before[-1:] in ("_", ">")
        needs_space = before == "," or (follows_word and (is_word or (token in "&&*" and before != "operator")))
        text += " " * needs_space + token
    return text
