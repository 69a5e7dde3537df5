"""Parses the head of a declaration, up to its name, without knowing which names are types or unknown macros."""

from dataclasses import dataclass, field

from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.keywords import is_name, looks_like_macro
from extractor.cpp.syntax.token_stream import TokenStream

_ENDS = frozenset([";", ",", "=", "{", "}", ":", ")", ""])
# These start a declaration, so what stands before them is a macro that needs no semicolon.
_STARTS = keywords.ACCESS | {"namespace", "using", "template"}
_AFTER_PARAMETERS = frozenset(["{", "try", "const", "noexcept", "override", "throw", "->"])
_IN_TYPES = keywords.TYPES | keywords.SPECIFIERS | keywords.TAGS
_IN_LAMBDA_HEAD = keywords.SPECIFIERS | keywords.TYPES | {"->", "::", "*", "&", "&&", "(", "[", "noexcept", "decltype"}
_FINAL = ("final", "sealed", "abstract")


@dataclass(slots=True)
class DeclarationHead:
    """The start of a declaration: its specifiers, type and first declarator, as token indices."""

    start: int
    end: int = 0  # of the declarator; a function's parameters lie before it
    name: list[int] = field(default_factory=list)  # the indices of its parts
    parameters: int = 0  # the index of their parenthesis, for a function
    has_type: bool = False
    suffix: range = range(0)  # the rest of its type, after the name: the `)(Key&)` of `void (*visit)(Key&)`

    @property
    def type(self) -> range:
        """Returns the range of the tokens before the declared name."""
        return range(self.start, self.name[0] if self.name else self.end)


@dataclass(slots=True)
class ClassHead:
    """The head of a class or an enum that is being defined."""

    name: list[int]
    bases: range
    body: int


def read_head(
    stream: TokenStream, start: int, end: int, class_name: str = "", has_type: bool = False
) -> DeclarationHead:
    """Parses a declaration up to its first declarator, or up to a class definition.

    `class_name` names the enclosing class. `has_type` says that the type came before `start`, as for `b` in `int a, b`.
    """
    text = stream.text
    head = DeclarationHead(start, has_type=has_type)
    names: list[list[int]] = []
    index = start
    while index < end and (token := text[index]) not in _ENDS and token not in _STARTS:
        if token in keywords.TAGS and read_class_head(stream, index):
            break
        if token == "(" and (inner := _name_in_parentheses(stream, index)):
            head.name, head.has_type, head.end = [inner], True, stream.after[index]
            head.parameters = inner + 1 if text[inner + 1] == "(" else head.end * (inner == index + 1)
            head.end = stream.after[head.end]
            head.suffix = range(inner + 1, head.end)
            return head
        if is_name(token) or token in ("::", "~", "operator"):
            name, index = stream.name(index)
            if not name or text[index] != "(" or _name_in_parentheses(stream, index):
                names += [name] if name else []
            elif _is_macro_call(stream, name, index, head.has_type + len(names), class_name):
                index = stream.after[index]
                head.start = index if head.start == name[0] else head.start
            else:
                head.name, head.parameters, head.end = name, index, stream.after[index]
                head.suffix = range(index, head.end)
                head.has_type |= bool(names)
                return head
        else:
            head.has_type |= token in keywords.TYPES or token in keywords.TYPE_OPERATORS
            index = _after_word(stream, index)
    head.end = min(index, end)
    _choose_name(text, head, names)
    return head


def _after_word(stream: TokenStream, index: int) -> int:
    token = stream.text[index]
    if stream.text[index + 1] == "(" and (token in keywords.ATTRIBUTES or token in keywords.TYPE_OPERATORS):
        index += 1
    return stream.after[index]


def _choose_name(text: list[str], head: DeclarationHead, names: list[list[int]]) -> None:
    """Picks the variable's name among the names in its head. One other may be its type, and the rest are macros."""
    while head.has_type + len(names) > 2 and looks_like_macro(text[names[0][-1]]):
        del names[0]
    while head.has_type + len(names) > 2 and looks_like_macro(text[names[-1][-1]]):
        del names[-1]
    if head.has_type + len(names) > 1:
        head.name = names[-1]
    head.has_type |= bool(names)


def _name_in_parentheses(stream: TokenStream, opener: int) -> int:
    """Returns the index of the name in `(*name)(int)`, `(&name)[2]`, `(T::*name)()` or `(name)(int)`, or 0."""
    text, inside = stream.text, stream.inside(opener)
    if text[stream.after[opener]] not in ("(", "["):
        return 0
    if len(inside) == 1:
        return inside[0] if is_name(text[inside[0]]) and text[stream.after[opener]] == "(" else 0
    index = stream.find(("*", "&", "&&", "^", ","), inside.start, inside.stop)
    if index > inside.start and text[index - 1] != "::" and not looks_like_macro(text[index - 1]):
        return 0
    return next((each for each in range(index, inside.stop) if is_name(text[each])), 0)


def _is_macro_call(stream: TokenStream, name: list[int], opener: int, names_before: int, class_name: str) -> bool:
    word, follower = stream.word(name[-1]), stream.text[stream.after[opener]]
    if len(name) > 1 or word == class_name or not is_name(word) or follower in ("{", "try"):
        return False
    if not names_before:  # unless its type is a macro's argument, as in `API(int) open(`
        return looks_like_macro(word) or not (stream.text[name[0] - 1] == ")" or old_style_body(stream, opener))
    if not looks_like_macro(word) or follower in _AFTER_PARAMETERS:
        return False
    return follower not in (";", "=", ",") or names_before > 1


def old_style_body(stream: TokenStream, opener: int) -> int:
    """Returns the index of the brace in a K&R definition such as `int add(a, b) int a; int b; {`, or 0."""
    text, inside = stream.text, stream.inside(opener)
    names = set(text[inside.start : inside.stop : 2])
    if not all(map(is_name, names)) or set(text[inside.start + 1 : inside.stop : 2]) - {","}:
        return 0
    start = index = stream.after[opener]
    for _ in names:
        end = stream.find((";", "{", "=", ""), index, stream.size)
        if text[end] != ";" or names.isdisjoint(text[index:end]):
            break
        index = end + 1
    return index if index > start and text[index] == "{" else 0


def lambda_body(stream: TokenStream, opener: int) -> int:
    """Returns the index of the brace of the lambda whose captures start at `opener`, or 0 if it is no lambda."""
    text = stream.text
    if keywords.is_operand(before := text[opener - 1]) or before in ("]", ">", "*") or before in keywords.TYPES:
        return 0
    index = stream.after_template_arguments(stream.after[opener])
    while text[index] in _IN_LAMBDA_HEAD or text[index].isidentifier():
        index = stream.after_template_arguments(stream.after[index])
    return index if text[index] == "{" else 0


def read_class_head(stream: TokenStream, keyword: int) -> ClassHead | None:
    """Parses what follows `class`, `struct`, `union` or `enum`. Returns None unless it is a definition."""
    text = stream.text
    names: list[list[int]] = []
    index = keyword + 1 + (text[keyword + 1] in ("class", "struct"))
    while text[index] not in ("{", ":"):
        token = text[index]
        if text[index + 1] == "(" and (token in keywords.ATTRIBUTES or _is_macro_before_name(stream, index)):
            index = stream.after[index + 1]
        elif token == "[" and text[index + 1] == "[":
            index = stream.after[index]
        elif is_name(token) or token == "::":
            name, index = stream.name(index)
            names += [name] if name and not (names and token in _FINAL) else []
        else:
            return None
    body = _body_after_bases(stream, index)
    plain = [name for name in names if not looks_like_macro(text[name[-1]])] or names
    if text[body] != "{" or (len(plain) > 1 and body == index and not _has_members(stream, body)):
        return None  # as in `struct stat status {};`
    return ClassHead(plain[-1] if plain else [], range(index + 1, body), body)


def _is_macro_before_name(stream: TokenStream, index: int) -> bool:
    return looks_like_macro(stream.text[index]) and is_name(stream.text[stream.after[index + 1]])


def _body_after_bases(stream: TokenStream, index: int) -> int:
    while stream.text[index] not in ("{", ";", ")", "}", "=", ""):
        index = max(stream.after[index], stream.after_template_arguments(index))
    return index


def _has_members(stream: TokenStream, body: int) -> bool:
    inside = stream.inside(body)
    return stream.find((";", "("), inside.start, inside.stop) < inside.stop


def read_local_head(stream: TokenStream, start: int, followers: frozenset[str]) -> DeclarationHead | None:
    """Parses the start of a statement that declares a variable whose name is followed by one of `followers`.

    Returns None for any other statement.
    """
    text = stream.text
    index, has_type, is_certain = start, False, False
    while True:
        token = text[index]
        if token in _IN_TYPES or token in keywords.TYPE_OPERATORS or token.startswith("__attribute"):
            has_type |= token in keywords.TYPES or token in keywords.TYPE_OPERATORS
            is_certain = True
            index = _after_word(stream, index)
        elif not has_type and (token == "::" or is_name(token)):
            has_type, index = True, stream.name(index, in_expression=not is_certain)[1]
        elif has_type and token in keywords.INDIRECTIONS:
            index += 1
        else:
            break
    if not has_type:
        return None
    if token == "[" and "auto" in text[start:index]:  # a structured binding
        return DeclarationHead(start, stream.after[index], [index + 1], has_type=True)
    if token == "(" and text[index + 1] in ("*", "&") and (name := _name_in_parentheses(stream, index)):
        end = stream.after[stream.after[index]]
        if is_certain or (text[end] == "=" and text[end - 1] == ")"):  # and not `choose(*key)(value);`
            return DeclarationHead(start, end, [name], has_type=True, suffix=range(name + 1, end))
    follower = text[index + 1]
    if not is_name(token) or follower not in followers:
        return None
    if not is_certain and text[index - 1] in ("&&", "&") and follower not in ("=", ":", "{"):
        return None  # as in `ready && start();`
    return DeclarationHead(start, index + 1, [index], has_type=True)
