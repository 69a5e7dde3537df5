"""Builds a file's outline from its text and the compiler's bindings."""

from collections import Counter, defaultdict
from collections.abc import Callable

from extractor.cpp.outline import (
    Bindings,
    ClassOutline,
    FileOutline,
    FunctionOutline,
    Reference,
    References,
    Sort,
    Target,
    Variable,
    Written,
    short_name,
)
from extractor.cpp.references import Bound, ReferenceReader
from extractor.cpp.syntax import words
from extractor.cpp.syntax.branches import preprocess
from extractor.cpp.syntax.declarations import parse, within
from extractor.cpp.syntax.heads import Head, lambda_body
from extractor.cpp.syntax.macros import Lookup
from extractor.cpp.syntax.pieces import ClassPiece, Declared, FunctionPiece, Parsed, Piece
from extractor.cpp.syntax.respelling import respellings
from extractor.cpp.syntax.stream import Stream, spell
from extractor.cpp.syntax.tokens import Source
from extractor.cpp.syntax.written import written_type
from extractor.cpp.tallies import tally
from extractor.facts import ClassFacts, FileFacts, FunctionFacts, Line, UseKind
from extractor.identity import StableNames, code_digest

ANY_NUMBER = 999  # of arguments

_QUALIFIERS = ("const", "volatile", "&", "&&")


def outline_file(
    path: str, text: str, bindings: Bindings, macros_before: Callable[[int], Lookup], is_cpp: bool
) -> FileOutline:
    """Preprocesses and parses one file, and returns its outline."""
    source = Source(text)
    preprocessed = preprocess(source, bindings.skipped, macros_before, respellings(source, bindings.macro_classes))
    if not is_cpp:
        preprocessed.main.tokens = [words.C_NAMES.get(token, token) for token in preprocessed.main.tokens]
    parsed = parse(source, preprocessed.main)
    pieces = _without_twins(parsed.pieces)
    tally(source, pieces, preprocessed.dead)
    file = pieces[0]
    outline = FileOutline(FileFacts(path=path, code=file.code))
    for directive, is_compiled in preprocessed.includes:
        file.code.declarations += 1
        source.mark_code(directive.start, directive.start, Line.DECLARATIVE)
        outline.includes[directive.line] = is_compiled
    outline.includes |= {source.line(stream.at[index]): stream.branch.is_compiled for stream, index in parsed.imports}
    outline.facts.lines = bytes(source.lines)
    too_large = (
        f"the macro on line {source.line(offset)} is too large to expand" for offset in preprocessed.unexpanded
    )
    if problem := next(too_large, "") or _syntax_problem(parsed) or bindings.syntax_error:
        outline.facts.parse, outline.facts.problem = "partial", problem
    _Outliner(parsed, bindings, outline).add(pieces)
    return outline


def _syntax_problem(parsed: Parsed) -> str:
    stream = parsed.pieces[0].stream
    if stream.unpaired:
        bracket = stream.unpaired[0]
        return f"the {stream.text[bracket]} on line {parsed.source.line(stream.at[bracket])} has no partner"
    lambda_end = 0  # the end of a lambda inside a declaration, such as a default argument
    for index, (token, reader) in enumerate(zip(stream.text, parsed.readers[stream], strict=True)):
        if reader or index < lambda_end:
            continue
        if token == "[" and (body := lambda_body(stream, index)):
            lambda_end = stream.after[body]
        elif token in words.STATEMENTS:
            line = parsed.source.line(stream.at[index])
            return f"the `{token}` on line {line} is in no function that could be recognised"
    return ""


def _without_twins(pieces: list[Piece]) -> list[Piece]:
    """Drops another platform's version of a class or function that the file already has."""

    def identity(piece: Piece) -> tuple[str, str, bool]:
        if isinstance(piece, FunctionPiece):
            return piece.scope, piece.stream.qualified(piece.name) + _signature(piece), piece.has_body
        return piece.scope, _template_arguments(piece), False

    if all(piece.stream is pieces[0].stream for piece in pieces):
        return pieces
    first: dict[tuple[str, str, bool], Stream] = {}
    for piece in sorted(pieces, key=lambda piece: not piece.stream.branch.is_compiled):
        if piece.name:
            first.setdefault(identity(piece), piece.stream)
    dropped: set[Piece | None] = set()
    for piece in pieces:
        if piece.outer in dropped or (piece.name and first[identity(piece)] is not piece.stream):
            dropped.add(piece)
    return [piece for piece in pieces if piece not in dropped]


class _Outliner:
    def __init__(self, parsed: Parsed, bindings: Bindings, outline: FileOutline) -> None:
        self.parsed, self.source, self.bindings, self.outline = parsed, parsed.source, bindings, outline
        self.bound = Bound(parsed.source, bindings)
        self.classes: dict[Piece, ClassOutline] = {}
        self.names_used: Counter[str] = Counter()
        self.stable_names = StableNames()
        self.tokens: defaultdict[Piece, list[int]] = defaultdict(list)
        for index, reader in enumerate(parsed.readers[parsed.pieces[0].stream]):
            if reader:
                self.tokens[reader].append(index)

    def add(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            if isinstance(piece, ClassPiece):
                self._class(piece)
            elif isinstance(piece, FunctionPiece):
                self._function(piece)
            elif piece.stream.branch.is_compiled:
                self.outline.variables += self._variables(piece, piece.scope)
                self.outline.references.append((piece.scope, piece.qualifier, self._references(piece)[0]))
        for stream, scope, name, written in self.parsed.aliases:
            self.outline.aliases.append((within(scope, stream.text[name]), written_type(stream, written)))

    def _line(self, piece: Piece, index: int) -> int:
        return self.source.line(piece.stream.at[index])

    def _lines(self, piece: Piece, name: int) -> tuple[int, int, int]:
        """Returns the lines of the name, the start and the end. A macro's arguments may put them in any order."""
        lines = [self._line(piece, index) for index in (name, piece.span[0], piece.span[-1])]
        return lines[0], min(lines), max(lines)

    def _digest(self, piece: Piece) -> str:
        """Returns a digest of the piece's tokens as they are written, before macros are expanded."""
        source, offsets = self.source, piece.stream.at[piece.span.start : piece.span.stop]
        tokens = source.tokens[source.token_at(min(offsets)) : source.token_at(max(offsets) + 1)]
        return code_digest("\0".join(tokens).encode(errors="backslashreplace"))

    def _references(self, piece: Piece) -> tuple[References, ReferenceReader]:
        reader = ReferenceReader(self.source, self.bound, piece)
        references = reader.read(self.tokens[piece])
        if not piece.stream.branch.is_compiled:  # it has no couplings, but its scoped locks can be told by name
            references = [each for each in references if each[0].role.is_local]
        return references, reader

    def _variables(self, piece: Piece, scope: str) -> list[Variable]:
        stream = piece.stream
        return [
            Variable(
                within(scope, stream.text[each.name]),
                self._line(piece, each.name),
                written_type(stream, each.type, each.signs),
                each.is_static,
            )
            for each in piece.declared
            if each.name is not None and stream.text[each.name - 1] != "::" and not piece.is_local(each)
        ]

    def _enclosing_class(self, piece: Piece) -> ClassOutline | None:
        outer = piece.outer
        while outer and outer not in self.classes:
            outer = outer.outer
        return self.classes[outer] if outer else None

    def _class(self, piece: ClassPiece) -> None:
        stream, text = piece.stream, piece.stream.text
        name = piece.scope
        if not piece.name:
            self.names_used[piece.scope + "$"] += 1
            name = f"{piece.scope}${self.names_used[piece.scope + '$']}"
        self.names_used[name] += 1
        outer = self._enclosing_class(piece)
        line, first_line, last_line = self._lines(piece, piece.name[-1] if piece.name else piece.keyword)
        facts = ClassFacts(
            key=name if self.names_used[name] == 1 else f"{name}#{self.names_used[name]}",
            name=name,
            line=line,
            first_line=first_line,
            last_line=last_line,
            outer=outer.facts.key if outer else "",
            is_linked=stream.branch.is_compiled,
            code=piece.code,
            stable_name=self.stable_names.take(words.as_written(name + _template_arguments(piece))),
            digest=self._digest(piece),
        )
        word = text[piece.name[-1]] if piece.name else ""
        places = [(line, word), (self._line(piece, piece.keyword), word)]
        bases = [base for span in piece.bases if (base := self._base(piece, span))]
        friends = [self.bound.class_named(UseKind.TYPE, stream, each[-1]) for each in piece.friends if each]
        is_specialization = bool(piece.name) and text[piece.name[-1] + 1] == "<"
        fields, references = self._variables(piece, ""), self._references(piece)[0]
        self.classes[piece] = ClassOutline(facts, is_specialization, places, bases, friends, fields, references)
        self.outline.classes.append(self.classes[piece])
        self.outline.branching_fields += map(self.source.line, piece.branching_fields)

    def _base(self, piece: ClassPiece, span: range) -> tuple[Reference, int] | None:
        stream = piece.stream
        start = next((index for index in span if words.is_name(stream.text[index])), None)
        if not words.TYPE_OPERATORS.isdisjoint(stream.text[span.start : start or span.stop]):
            reference = Reference(UseKind.BASE, written=Written(types=("decltype(...)",)))
        elif start is None:
            return None
        else:
            last = stream.name(start)[0][-1]
            piece.declared += [
                Declared(UseKind.TYPE, range(start, last)),
                Declared(UseKind.TYPE, range(last + 1, span.stop)),
            ]
            reference = self.bound.class_named(UseKind.BASE, stream, last)
        # Only the compiler can tell which class `decltype(make())` or `std::conditional_t<...>` is.
        actual = next(filter(None, (self.bound.bases.get(stream.at[index]) for index in span)), None)
        if actual and (not reference.target or (actual.path and reference.target.sort is Sort.ALIAS)):
            reference = Reference(UseKind.BASE, actual)
        return reference, self.bindings.depths.get(reference.target.qualified, 0) if reference.target else 0

    def _function(self, piece: FunctionPiece) -> None:
        stream, text, head = piece.stream, piece.stream.text, piece.head
        name = stream.word(piece.name[-1])
        qualifier = stream.qualified(piece.name[:-1])
        if piece.is_lambda:
            name, qualifier = within(stream.qualified(piece.name), "<lambda>"), ""
        class_name = (qualifier or piece.scope * bool(piece.owner)).rpartition("::")[2]
        is_constructor = name.removeprefix("~") == class_name and not head.has_type
        result = [token for token in text[piece.result.start : piece.result.stop] if token not in words.SPECIFIERS]
        if not (head.has_type or qualifier or piece.owner) and words.looks_like_macro(name):
            name = stream.spell(piece.name[-1], head.end)  # `TEST(Cache, Evicts) {`, whose arguments are its name
        references, reader = self._references(piece)
        line, first_line, last_line = self._lines(piece, piece.span[0] if piece.is_lambda else piece.name[-1])
        facts = FunctionFacts(
            name=name,
            owner=self.classes[piece.owner].facts.key if piece.owner else "",
            member=name if name.endswith(")") and name != "operator()" else name + _signature(piece),
            line=line,
            first_line=first_line,
            last_line=last_line,
            visibility=piece.visibility,
            has_body=piece.has_body,
            is_static=bool(piece.owner) and "static" in text[head.start : head.type.stop],
            is_constructor=is_constructor,
            returns_value=not is_constructor and _returns_value(piece, result),
            parameters_read=sum(
                bool(each.name) and each.name[-1] in reader.parameters_read for each in piece.parameters
            ),
            out_parameters=sum(_is_out(stream, each) for each in piece.parameters),
            is_linked=stream.branch.is_compiled,
            flow=piece.flow,
            deepest_line=0 if piece.deepest is None else self._line(piece, piece.deepest),
            code=piece.code,
        )
        scope = self.classes[piece.owner].facts.stable_name if piece.owner else piece.scope
        qualified = words.as_written("::".join(filter(None, (scope, qualifier, facts.member))))
        # A declaration must not take the plain name from the definition that follows it.
        facts.stable_name = self.stable_names.take(qualified if piece.has_body else f"{qualified};")
        facts.digest = self._digest(piece)
        declaration = self._declaration(line, name, len(piece.parameters))
        returned = written_type(stream, piece.result)
        exits = [(self._line(piece, each[0]), self._line(piece, each[-1])) for each in piece.exits]
        function = FunctionOutline(
            facts, piece.scope, qualifier, declaration, _arity(piece), returned, references, reader.lifetimes, exits
        )
        self.outline.functions.append(function)

    def _declaration(self, line: int, name: str, arity: int) -> Target | None:
        candidates = self.bindings.functions.get((line, short_name(name)), [])
        index = next((index for index, each in enumerate(candidates) if each.arity == arity), 0)
        return candidates.pop(index) if candidates else None


def _template_arguments(piece: Piece) -> str:
    """Returns the `<...>` after the name of a specialised class, or "" if there is none."""
    start = piece.name[-1] + 1 if piece.name else 0
    return piece.stream.spell(start, piece.stream.after_angles(start))


def _signature(piece: FunctionPiece) -> str:
    stream, text = piece.stream, piece.stream.text
    types = (_plain_type(stream, each) for each in piece.parameters)
    end = piece.head.end
    while text[end] in _QUALIFIERS:
        end += 1
    return f"({', '.join(types)}) {stream.spell(piece.head.end, end)}".rstrip()


def _plain_type(stream: Stream, parameter: Head) -> str:
    """Returns a parameter's type without the qualifiers, tags and attributes in which an override may differ."""
    text = stream.text
    tokens = []
    index = parameter.start
    while index < parameter.end:
        if text[index] == "[" == text[index + 1]:
            index = stream.after[index]
            continue
        is_qualifier = text[index] == "::" or (text[index + 1] == "::" and words.is_name(text[index]))
        if not is_qualifier and text[index] not in words.TAGS and index not in parameter.name[-1:]:
            tokens.append(text[index])
        index += 1
    is_by_value = words.INDIRECTIONS.isdisjoint(tokens) and "[" not in tokens
    return spell(tokens[1:] if is_by_value and tokens[:1] == ["const"] else tokens)


def _arity(piece: FunctionPiece) -> tuple[int, int]:
    text = piece.stream.text
    packs = sum("..." in text[each.start : each.end] for each in piece.parameters)
    optional = sum(text[each.end] == "=" for each in piece.parameters)
    return len(piece.parameters) - packs - optional, ANY_NUMBER if packs else len(piece.parameters)


def _returns_value(piece: FunctionPiece, result: list[str]) -> bool:
    if piece.is_lambda or (result == ["auto"] and piece.has_body):
        text = piece.stream.text
        return any(text[index] == "return" and text[index + 1] != ";" for index in piece.span)
    return "void" not in result[-2:] or result[-1] == "*"


def _is_out(stream: Stream, parameter: Head) -> bool:
    """Returns whether a parameter is a pointer or reference to non-const data."""
    tokens = []
    index = parameter.type.start
    while index < parameter.type.stop:
        tokens.append(stream.text[index])
        index = stream.after_angles(index + 1)
    signs = [index for index, token in enumerate(tokens) if token in ("*", "&")]
    return bool(signs) and "const" not in tokens[signs[-2] if len(signs) > 1 else 0 : signs[-1]]
