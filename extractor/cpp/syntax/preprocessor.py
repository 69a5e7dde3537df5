"""The preprocessor: finds which text is compiled, which is for other platforms, and which is under `#if 0`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from extractor.cpp.outline import Macro, Preprocessing
from extractor.cpp.syntax.keywords import C_NAMES
from extractor.cpp.syntax.lexer import Directive, Source, directives, split
from extractor.cpp.syntax.macros import MacroExpander, MacroLookup, read_macro
from extractor.cpp.syntax.token_replacements import apply_replacements, find_replacements
from extractor.facts import Line

OPENERS = frozenset(["if", "ifdef", "ifndef"])
ALTERNATIVES = frozenset(["elif", "elifdef", "elifndef", "else"])
INCLUDES = frozenset(["include", "include_next", "import"])

Skipped = Sequence[tuple[int, int]]  # the lines of the directives between which the compiler skipped text


@dataclass
class Branch:
    """The macro-expanded tokens of a file's compiled text, or of one `#if` branch that was not taken."""

    is_compiled: bool
    tokens: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    # The branches that were not taken, by the index of the token before which they stand.
    others: dict[int, list["Branch"]] = field(default_factory=dict)
    # Macros defined here, if the compiler skipped this branch.
    macros: dict[str, Macro | None] = field(default_factory=dict)


@dataclass
class _Conditional:
    outside: Branch | None  # None stands for text that no platform compiles
    has_taken: bool = False
    is_settled: bool = False  # an earlier branch was `#if 1`


@dataclass
class Preprocessed:
    """The result of preprocessing one file."""

    main: Branch
    includes: list[tuple[Directive, bool]]  # with whether each is compiled
    dead: list[range]  # indices of the source's tokens under `#if 0`
    unexpanded: list[int] = field(default_factory=list)  # the offsets of macros that are too large to expand


def preprocess(source: Source, settings: Preprocessing, macros_before: Callable[[int], MacroLookup]) -> Preprocessed:
    """Splits a file into its `#if` branches and expands their macros.

    `settings` says which lines the compiler skipped, and `macros_before` gives the macros defined before a line.
    """
    skipped, changes = settings.skipped, find_replacements(source, settings.macro_classes)
    result = Preprocessed(Branch(is_compiled=True), [], [])
    current: Branch | None = result.main
    stack: list[_Conditional] = []
    position = 0
    for directive in [
        *directives(source.text),
        Directive("", "", len(source.text), len(source.text), len(source.lines) + 1),
    ]:
        is_conditional = directive.name in OPENERS or directive.name in ALTERNATIVES or directive.name == "endif"
        if current:
            tokens, offsets = apply_replacements(source, position, directive.start, changes)
            result.unexpanded += _append(current, tokens, offsets, macros_before(directive.line))
        else:
            is_border = bool(is_conditional and directive.name not in OPENERS and stack and stack[-1].outside)
            result.dead.append(_mark_inactive(source, position, directive.start if is_border else directive.end))
        position = directive.end
        if directive.name in OPENERS:
            stack.append(_Conditional(current))
        if not is_conditional:
            _apply_directive(directive, current, result)
        elif stack:
            current = stack.pop().outside if directive.name == "endif" else _enter(stack[-1], directive, skipped)
    if not settings.is_cpp:
        result.main.tokens = [C_NAMES.get(token, token) for token in result.main.tokens]
    return result


def _append(branch: Branch, tokens: list[str], offsets: list[int], defined: MacroLookup) -> list[int]:
    """Appends the tokens with their macros expanded, and returns the offsets of macros too large to expand."""
    own = branch.macros
    expander = MacroExpander((lambda name: own[name] if name in own else defined(name)) if own else defined)
    tokens, offsets = expander.expand(tokens, offsets)
    branch.tokens += tokens
    branch.offsets += offsets
    return expander.too_large


def _mark_inactive(source: Source, start: int, end: int) -> range:
    tokens = range(source.token_at(start), source.token_at(end))
    last = source.line(end) - (source.text[end : end + 1] == "#")
    for row in range(source.line(start), min(last, len(source.lines))):
        source.lines[row] = Line.INACTIVE if source.lines[row] else 0
    return tokens


def _apply_directive(directive: Directive, branch: Branch | None, result: Preprocessed) -> None:
    if branch is None:
        return
    if directive.name in INCLUDES:
        result.includes.append((directive, branch.is_compiled))
    elif not branch.is_compiled and directive.name in ("define", "undef") and (macro := read_macro(directive.rest)):
        branch.macros[macro.name] = macro if directive.name == "define" else None


def _enter(conditional: _Conditional, directive: Directive, skipped: Skipped) -> Branch | None:
    """Returns the branch that the text after `directive` belongs to, or None if no platform compiles it."""
    outside = conditional.outside
    condition = [token for token in split(directive.rest) if token not in "()"] if directive.name != "else" else []
    if outside is None or conditional.is_settled or condition == ["false"] or condition[:2] in (["0"], ["0", "&&"]):
        return None
    conditional.is_settled = condition in (["1"], ["true"])
    # Inside skipped text the compiler chose no branch, so the first one is used.
    last_line = directive.line + directive.rest.count("\n")
    is_skipped = outside.is_compiled and any(first <= last_line < last for first, last in skipped)
    if not is_skipped and not conditional.has_taken:
        conditional.has_taken = True
        return outside
    other = Branch(is_compiled=False, macros=dict(outside.macros))
    outside.others.setdefault(len(outside.tokens), []).append(other)
    return other
