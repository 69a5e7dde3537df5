"""Reads a C++ function's signature from its tokens: parameter types, number of arguments and result."""

from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.declaration_heads import DeclarationHead
from extractor.cpp.syntax.regions import FunctionRegion
from extractor.cpp.syntax.token_stream import TokenStream, join_tokens

ANY_NUMBER = 999  # of arguments

_QUALIFIERS = ("const", "volatile", "&", "&&")


def signature_of(region: FunctionRegion) -> str:
    """Returns a function's parameter types and qualifiers as text, which tells it from its overloads."""
    stream, text = region.stream, region.stream.text
    types = (_plain_type(stream, each) for each in region.parameters)
    end = region.head.end
    while text[end] in _QUALIFIERS:
        end += 1
    return f"({', '.join(types)}) {stream.join_tokens(region.head.end, end)}".rstrip()


def _plain_type(stream: TokenStream, parameter: DeclarationHead) -> str:
    """Returns a parameter's type without the qualifiers, tags and attributes in which an override may differ."""
    text = stream.text
    tokens = []
    index = parameter.start
    while index < parameter.end:
        if text[index] == "[" == text[index + 1]:
            index = stream.after[index]
            continue
        is_qualifier = text[index] == "::" or (text[index + 1] == "::" and keywords.is_name(text[index]))
        if not is_qualifier and text[index] not in keywords.TAGS and index not in parameter.name[-1:]:
            tokens.append(text[index])
        index += 1
    is_by_value = keywords.INDIRECTIONS.isdisjoint(tokens) and "[" not in tokens
    return join_tokens(tokens[1:] if is_by_value and tokens[:1] == ["const"] else tokens)


def arity_of(region: FunctionRegion) -> tuple[int, int]:
    """Returns the fewest and the most arguments that a function takes."""
    text = region.stream.text
    packs = sum("..." in text[each.start : each.end] for each in region.parameters)
    optional = sum(text[each.end] == "=" for each in region.parameters)
    return len(region.parameters) - packs - optional, ANY_NUMBER if packs else len(region.parameters)


def returns_value(region: FunctionRegion, result: list[str]) -> bool:
    """Returns whether a function gives a value. `result` holds the tokens of its declared type."""
    if region.is_lambda or (result == ["auto"] and region.has_body):
        text = region.stream.text
        return any(text[index] == "return" and text[index + 1] != ";" for index in region.span)
    return "void" not in result[-2:] or result[-1] == "*"


def is_out_parameter(stream: TokenStream, parameter: DeclarationHead) -> bool:
    """Returns whether a parameter is a pointer or reference to non-const data."""
    tokens = []
    index = parameter.type.start
    while index < parameter.type.stop:
        tokens.append(stream.text[index])
        index = stream.after_template_arguments(index + 1)
    signs = [index for index, token in enumerate(tokens) if token in ("*", "&")]
    return bool(signs) and "const" not in tokens[signs[-2] if len(signs) > 1 else 0 : signs[-1]]
