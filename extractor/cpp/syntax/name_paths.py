"""Describes types and expressions by the names in them, for binding by name."""

from extractor.cpp.outline import NamePath
from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.keywords import is_name
from extractor.cpp.syntax.regions import TypeUse
from extractor.cpp.syntax.token_stream import TokenStream

ELEMENT, RESULT = ".[]", ".()"  # steps of a path
UNKNOWN = NamePath(("",))

_MAX_STEPS = 10
_MAX_TEMPLATE_TOKENS = 200


def type_names(stream: TokenStream, span: range) -> list[int]:
    """Returns the indices of the names in a type, without their qualifiers."""
    text = stream.text
    found = []
    index = span.start
    while index < span.stop:
        token = text[index]
        if text[index + 1] == "(" and (token in keywords.ATTRIBUTES or token in keywords.TYPE_OPERATORS):
            index = stream.after[index + 1]
        elif token == "[":
            index = stream.after[index]
        else:
            is_parameter = text[index - 1] in keywords.INDIRECTIONS and text[index + 1] in (
                ",",
                ")",
            )  # of a function type
            if is_name(token) and not is_parameter and text[stream.after_template_arguments(index + 1)] != "::":
                found.append(index)
            index += 1
    return found


def name_start(stream: TokenStream, last: int) -> tuple[int, str]:
    """Returns the start of the qualified name that ends at `last`, and that name without template arguments."""
    text = stream.text
    name = text[last]
    while text[last - 1] == "::" and is_name(text[before := _before_angles(stream, last - 2)]):
        last, name = before, f"{text[before]}::{name}"
    if last in stream.template_parameters:  # which is no class of the tree, whatever its name
        return last, name.replace(text[last], f"<{text[last]}>", 1)
    return (last - 1, f"::{name}") if text[last - 1] == "::" else (last, name)


def _before_angles(stream: TokenStream, last: int) -> int:
    text = stream.text
    depth = 0
    for index in range(last, max(last - _MAX_TEMPLATE_TOKENS, 0), -1):
        depth += len(text[index]) if text[index] in (">", ">>") else -(text[index] == "<")
        if depth <= 0:
            return index - (index < last)
    return last


def describe_type(stream: TokenStream, span: range, signs: str = "") -> NamePath:
    """Returns a NamePath with the names in a type's tokens, the outermost first, and whether it is a pointer.

    For `map<K, V>::iterator` the first name is the container. `signs` holds the declarator's `*` and `&`.
    """
    text = stream.text
    names = type_names(stream, span)
    while len(names) > 1 and keywords.looks_like_macro(text[names[0]]) and text[names[0] + 1] != "<":
        del names[0]
    names.sort(key=lambda index: name_start(stream, index)[0])
    types = tuple(name_start(stream, index)[1] for index in names)
    return NamePath(types or ("",), "*" in signs or text[span.stop - 1] == "*")


class ExpressionDescriber:
    """Describes the expressions of one region by their names, given its local variables."""

    def __init__(self, stream: TokenStream, local_variables: dict[str, TypeUse]) -> None:
        self.stream, self.locals = stream, local_variables

    def ending_at(self, last: int, steps: int = _MAX_STEPS) -> NamePath:
        """Describes the postfix expression that ends at token `last`, following at most `steps` member accesses."""
        stream, text = self.stream, self.stream.text
        token = text[last]
        if not steps:
            return UNKNOWN
        if token == "]" and last in stream.opener:
            return _extended(self.ending_at(stream.opener[last] - 1, steps - 1), ELEMENT)
        if token == ")" and last in stream.opener:
            return self._parenthesis(stream.opener[last], last, steps - 1)
        if not is_name(token):
            return NamePath(path=("this",)) if token == "this" else UNKNOWN
        sign = last - 1 - (text[last - 1] == "template")
        if text[sign] in keywords.MEMBER_ACCESS:
            return _extended(self.ending_at(sign - 1, steps - 1), text[sign] + token)
        if token in self.locals and text[last - 1] != "::":
            return self._local(self.locals[token], steps - 1)
        return NamePath(path=(name_start(stream, last)[1],))

    def _parenthesis(self, opener: int, closer: int, steps: int) -> NamePath:
        stream, text = self.stream, self.stream.text
        callee = _before_angles(stream, opener - 1)
        if callee < opener - 1:  # a cast, or a template whose arguments are the best guess at what it returns
            return NamePath(describe_type(stream, range(callee, opener)).types, path=(RESULT,))
        if is_name(text[callee]):
            return self.ending_at(callee, steps)
        if text[opener + 1] == "(" and text[stream.after[opener + 1] - 2] == "*":  # `((Panel*)widget)`
            return describe_type(stream, stream.inside(opener + 1))
        inner = self.ending_at(closer - 1, steps)
        return _extended(inner, ELEMENT) if text[opener + 1] == "*" else inner

    def _local(self, variable: TypeUse, steps: int) -> NamePath:
        stream, text = self.stream, self.stream.text
        if variable.name is None or "auto" not in text[variable.type.start : variable.type.stop]:
            return describe_type(stream, variable.type, variable.signs)
        value = self.ending_at(stream.find((";", ",", ")", ""), variable.name, stream.size) - 1, steps)
        if text[variable.name + 2] == "new" and value is UNKNOWN:
            return describe_type(stream, range(variable.name + 3, stream.name(variable.name + 3)[1]), "*")
        return _extended(value, ELEMENT) if text[variable.name + 1] == ":" else value


def _extended(written: NamePath, step: str) -> NamePath:
    return NamePath(written.types, written.is_pointer, (*written.path, step))
