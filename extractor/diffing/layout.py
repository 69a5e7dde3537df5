"""Listing what each file and class holds, in order, and under which `#if` and access label each item lies."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from extractor.diffing.parts import ACCESS_LABELS, Part, Statement, Token, join_tokens
from extractor.discovery.roles import language_of
from extractor.lexing.code_lines import LINE_END

_OPENING = {"if", "ifdef", "ifndef"}
_ALTERNATIVE = {"else", "elif", "elifdef", "elifndef"}
_CREATOR_TOKENS = 30  # how much of the code before an anonymous class tells it from the others


@dataclass(eq=False)
class Declaration:
    """A field, initialiser, directive or other piece of a class or file that is not a method or a class."""

    tokens: Statement
    # A boundary, such as `#endif` or `private:`, changes the meaning of what follows it.
    kind: Literal["import", "boundary", "prototype", "other"]

    @cached_property
    def text(self) -> str:
        """Returns the code without comments and with uniform spacing."""
        return join_tokens(self.tokens)


Item = Part | Declaration


class Context(NamedTuple):
    """The surroundings of a declaration that affect its meaning, such as its `#if` conditions and access label."""

    conditions: tuple[str, ...] = ()  # the `#if` branches around it
    access: str | None = None  # the last label, such as `private :`; None outside a class
    creator: str = ""  # inside a statement, as in an anonymous class: the code that opens the block around it
    linkage: tuple[str, ...] = ()  # the unnamed namespaces and `extern "C"` blocks around it
    packing: tuple[str, ...] = ()  # the `#pragma pack` lines in force
    macros: tuple[str, ...] = ()  # the last `#define` or `#undef` of each macro that it uses and its file undefines

    def means_the_same_as(self, other: "Context") -> bool:
        """Returns whether code can move between the two contexts and keep its meaning."""
        has_same_access = self.access == other.access or None in (self.access, other.access)
        return has_same_access and self._replace(access=None) == other._replace(access=None)


class _FileState:
    """Follows the blocks and directives of a C++ file that change the meaning of the declarations after them."""

    def __init__(self, units: Sequence[Statement]) -> None:
        self._blocks: list[str] = []  # "" for a named namespace, which code can leave as it can leave a class
        self._packing: list[str] = []
        self._macros = {unit[2].text: "" for unit in units if _directive(unit) == "undef"}

    def describe(self, context: Context, tokens: Sequence[Token]) -> Context:
        """Returns the context with what is in force for these tokens."""
        used = sorted({token.text for token in tokens if token.text in self._macros}) if self._macros else []
        return context._replace(
            linkage=tuple(filter(None, self._blocks)),
            packing=tuple(self._packing),
            macros=tuple(self._macros[name] for name in used),
        )

    def follow(self, unit: Statement) -> None:
        """Moves on past a declaration or directive."""
        texts = [token.text for token in unit]
        if _is_packing(unit):
            if "push" not in texts:
                del self._packing[-1:]
            if "pop" not in texts and texts[3:5] != ["(", ")"]:
                self._packing.append(join_tokens(unit))
        elif _directive(unit) in ("define", "undef"):
            if (name := texts[2]) in self._macros:
                self._macros[name] = join_tokens(unit)
        elif texts[-1] == "{":
            self._blocks.append(join_tokens(unit) if texts[0] == "extern" or texts == ["namespace", "{"] else "")
        elif texts == ["}"]:
            del self._blocks[-1:]


class Layout:
    """The members of each class and file in source order, with the `#if` conditions and access label of each."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self.items: dict[Part, list[Item]] = {}
        self.contexts: dict[Item, Context] = {}
        for part in parts:
            if part.holder is None:
                self._add(part, ())

    def _add(self, part: Part, conditions: tuple[str, ...]) -> None:
        items = self.items[part] = []
        access = "" if part.entity.level == "class" else None
        children, creators, start = deque(part.children), _creators(part), 0
        units = [part.tokens] if part.method else list(_declarations(part))
        state = _FileState(units)
        for at, unit in enumerate([*units, []]):
            while children and (children[0].offset < start + len(unit) or not unit):
                child = children.popleft()
                is_inside = bool(unit) and child.offset > start
                items.append(child)
                context = Context(conditions, access, creators[child] if is_inside else "")
                self.contexts[child] = state.describe(context, child.tokens)
                self._add(child, conditions)
            start += len(unit)
            closes_the_class = access is not None and at >= len(units) - 2 and join_tokens(unit) in ("}", ";")
            if unit and not part.method and not closes_the_class:
                items.append(declaration := _declaration(part, unit))
                self.contexts[declaration] = state.describe(Context(conditions, access), unit)
                state.follow(unit)
                conditions = _conditions_after(unit, units[at + 1 : at + 2], conditions)
                access = declaration.text if access is not None and _is_label(unit) else access


def _declarations(part: Part) -> Iterator[Statement]:
    """Splits all the tokens of a class or a file into its top-level declarations."""
    unit: Statement = []
    depth = 0
    is_head = part.entity.level == "class"
    for token in part.tokens:
        unit.append(token)
        if unit[0].text == "#":
            if token.text != LINE_END:
                continue
        elif token.text == "{" and not depth and (is_head or _opens_a_scope(unit)):
            is_head = False
        else:
            depth = max(depth + (token.text in ("{", "(")) - (token.text in ("}", ")")), 0)
            if depth or not (_is_label(unit) or token.text in (";", "}", LINE_END)):
                continue
        yield unit
        unit = []
    if unit:
        yield unit


def _opens_a_scope(unit: Statement) -> bool:
    return any(token.text == "namespace" for token in unit) or (unit[0].text == "extern" and len(unit) == 3)


def _is_label(unit: Statement) -> bool:
    return unit[-1].text == ":" and len(unit) > 1 and unit[-2].text in ACCESS_LABELS


def _directive(unit: Statement) -> str:
    return unit[1].text if len(unit) > 2 and unit[0].text == "#" else ""


def _is_packing(unit: Statement) -> bool:
    return _directive(unit) == "pragma" and unit[2].text == "pack"


def _declaration(part: Part, unit: Statement) -> Declaration:
    texts = [token.text for token in unit]
    if texts[0] in ("import", "package") and part.holder is None and language_of(part.entity.file) == "java":
        return Declaration(unit, "import" if texts[-1] == ";" and "{" not in texts else "other")
    switches = _directive(unit) in {*_OPENING, *_ALTERNATIVE, "endif", "undef"} or _is_packing(unit)
    if switches or _is_label(unit) or texts[-1] == "{" or texts == ["}"]:
        return Declaration(unit, "boundary")
    head = texts[: texts.index("(")] if "(" in texts and texts[-1] == ";" else []
    # The order of virtual methods sets the layout of their table, so only other methods move freely.
    is_prototype = part.entity.level == "class" and len(head) > 1 and not {"=", "virtual"} & set(head)
    return Declaration(unit, "prototype" if is_prototype else "other")


def _conditions_after(unit: Statement, following: list[Statement], conditions: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the `#if` branches that are open after this declaration. An include guard is not a condition."""
    directive = _directive(unit)
    if directive in _OPENING:
        defined = [each[2].text for each in following if _directive(each) == "define"]
        is_guard = directive == "ifndef" and defined == [unit[2].text]
        return conditions if is_guard and not conditions else (*conditions, join_tokens(unit))
    if directive in _ALTERNATIVE and conditions:
        return (*conditions[:-1], conditions[-1] + join_tokens(unit))
    return conditions[:-1] if directive == "endif" else conditions


def _creators(part: Part) -> dict[Part, str]:
    """Returns, for each part that this one holds, the code that opens the block around it."""
    found, waiting, start = {}, deque(part.children), 0
    blocks: list[str] = []
    for at, token in enumerate(part.tokens):
        while waiting and waiting[0].offset <= at:
            found[waiting.popleft()] = blocks[-1] if blocks else ""
        if not waiting:
            break
        if token.text == "{":
            blocks.append(join_tokens(part.tokens[max(start, at - _CREATOR_TOKENS) : at + 1]))
        elif token.text == "}" and blocks:
            blocks.pop()
        if token.text in (";", "{", "}"):
            start = at + 1
    return found | dict.fromkeys(waiting, "")
