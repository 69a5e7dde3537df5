"""The parser's output: regions of code (file, class, function). Positions are indices into a token stream."""

from dataclasses import dataclass, field

from extractor.cpp.syntax.declaration_heads import DeclarationHead
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.token_stream import TokenStream
from extractor.facts import Code, Mark, UseKind, Visibility


@dataclass(slots=True)
class TypeUse:
    """A type named in a declaration, with the variable that it declares, if any."""

    kind: UseKind
    type: range
    name: int | None = None
    signs: str = ""  # the `*` and `&` of its declarator
    is_static: bool = False
    is_first_statement: bool = False
    suffix: range = range(0)  # the part of a function's or an array's type that follows the name
    scope_end: int = 0  # the last token in whose scope a local variable is


@dataclass(eq=False, kw_only=True)
class Region:
    """A region of code: a class, a function, or the part of a file that is outside both."""

    stream: TokenStream
    span: range
    scope: str = ""  # the qualified name of this class, or of the enclosing namespace or class
    name: list[int] = field(default_factory=list)
    qualifier: str = ""  # for the definition of `qualifier::field`
    outer: "Region | None" = None
    code: Code = field(default_factory=Code)
    declared: list[TypeUse] = field(default_factory=list)

    def is_local(self, variable: TypeUse) -> bool:
        """Returns whether a variable declared in this region is a local variable.

        This base class always returns False.
        """
        return False


@dataclass(eq=False, kw_only=True)
class ClassRegion(Region):
    """The region of a class definition."""

    keyword: int
    bases: list[range] = field(default_factory=list)
    friends: list[list[int]] = field(default_factory=list)
    branching_fields: list[int] = field(default_factory=list)  # offsets of fields that hold a lambda with decisions

    def is_local(self, variable: TypeUse) -> bool:
        """Returns whether the variable is a local of a lambda, and not a field."""
        return variable.kind is not UseKind.FIELD_TYPE  # it is a lambda's


@dataclass(eq=False, kw_only=True)
class FunctionRegion(Region):
    """The region of a function declaration or definition."""

    head: DeclarationHead
    owner: ClassRegion | None  # the class whose text declares it as a member
    visibility: Visibility
    has_body: bool = False
    result: range = range(0)
    parameters: list[DeclarationHead] = field(default_factory=list)
    initializers: range = range(0)  # of a constructor
    is_lambda: bool = False  # in the initialiser of a global, whose name it has
    flow: str = ""
    deepest: int | None = None  # the keyword of the first of its most deeply nested constructs
    exits: list[range] = field(default_factory=list)  # the blocks that end in a jump, the inner before the outer

    def is_local(self, variable: TypeUse) -> bool:
        """Returns True: every variable declared in a function is local."""
        return True


@dataclass
class ParsedFile:
    """What the parser found in one C++ file: its regions of code, type aliases, enums and C++20 module imports."""

    source: Source
    reads_bodies: bool = True  # if False, only the bodies that may declare a class are parsed
    # The file-level regions, classes and functions. Each comes before the regions inside it.
    regions: list[Region] = field(default_factory=list)
    aliases: list[tuple[TokenStream, str, int, range]] = field(default_factory=list)  # with scope, name and type
    enums: list[tuple[TokenStream, str, list[int], int]] = field(default_factory=list)  # with scope, name and brace
    newer_syntax: list[tuple[TokenStream, range]] = field(default_factory=list)  # contracts and `consteval` blocks
    imports: list[tuple[TokenStream, int]] = field(default_factory=list)  # of modules
    # For each stream, the region whose expressions hold each token; None for a token that refers to nothing.
    token_regions: dict[TokenStream, list[Region | None]] = field(default_factory=dict)

    def assign_tokens(self, stream: TokenStream, start: int, end: int, reader: Region | None) -> None:
        """Records that the tokens from `start` to `end` are expression code of the class or function `reader`.

        With None, they belong to no region, and their names are not counted as references.
        """
        self.token_regions[stream][start:end] = [reader] * (end - start)

    def mark_lines(self, stream: TokenStream, start: int, end: int, bit: int) -> None:
        """Sets a `Line` flag on the code lines that a range of tokens covers."""
        if start < end:
            self.source.mark_code(stream.at[start], stream.at[end - 1], bit)

    def add_contracts(self, stream: TokenStream, start: int, end: int) -> int:
        """Records each `pre(...)` and `post(...)` after a function's parameters. Returns where they start, or `end`."""
        text, after, first = stream.text, stream.after, end
        for index in stream.top_level(start, end):
            if text[index] in ("pre", "post") and text[index - 1] not in ("->", "::"):
                opener = after[index + 1] if text[index + 1] == "[" else index + 1
                if text[opener] == "(":
                    self.newer_syntax.append((stream, range(index, after[opener])))
                    first = min(first, index)
        return first

    def add_mark(self, region: Region, mark: Mark, index: int) -> None:
        """Records that a construct such as a `try` or a `catch` occurs in a region, at the line of token `index`."""
        region.code.marks.append((mark, self.source.line(region.stream.at[index])))
