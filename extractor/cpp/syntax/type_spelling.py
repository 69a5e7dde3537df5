"""Spells out a declared type as its tokens joined by spaces, so that it can be stored and resolved later."""

from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.token_stream import TokenStream

_AFTER_TYPE = keywords.INDIRECTIONS | keywords.SPECIFIERS


def spell_type(stream: TokenStream, span: range) -> str:
    """Returns the spelling of a type. A template's parameter is spelled `auto`, as it may be any type."""
    tokens, parameters = stream.text[span.start : span.stop], stream.template_parameters
    if parameters:
        tokens = ["auto" if index in parameters else token for index, token in enumerate(tokens, span.start)]
    return " ".join(tokens)


def spell_declared_type(stream: TokenStream, span: range, name: int) -> str:
    """Returns the spelling of the type of the name at `name`, in a declaration whose first type is at `span`.

    In `Node *first, all[4]`, that is `Node *` for `first` and `Node [ ]` for `all`.
    """
    text = stream.text
    end, start = span.stop, name
    while end > span.start and text[end - 1] in _AFTER_TYPE:
        end -= 1
    while text[start - 1] in _AFTER_TYPE:
        start -= 1
    if text[name + 1] in (")", "[") and start < name and text[start - 1] in ("(", "::"):
        return "auto *"  # a pointer to a function, an array or a member
    is_array = text[name + 1] == "[" and text[name + 2] != "["
    return " ".join([spell_type(stream, range(span.start, end)), *text[start:name], *["[ ]"] * is_array])
