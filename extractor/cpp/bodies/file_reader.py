"""Parses one file of a unit again, and builds its classes, fields and methods."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from extractor.bodies.library import library
from extractor.bodies.resources import is_listed
from extractor.bodies.syntax import Block, Expression, Node
from extractor.bodies.unit import ClassDeclaration, FieldDeclaration, Method, MethodKind
from extractor.cpp.bodies.annotations import is_annotation, read_annotations
from extractor.cpp.bodies.binder import Binder
from extractor.cpp.bodies.inputs import FirstPass
from extractor.cpp.bodies.statements import StatementParser
from extractor.cpp.bodies.symbol_table import SymbolTable
from extractor.cpp.bodies.type_resolver import TypeResolver, read_spelling
from extractor.cpp.joining.index import parent_scope
from extractor.cpp.outline import Macro, Preprocessing
from extractor.cpp.symbols import ClassSymbol, FileSymbols, VariableSymbol
from extractor.cpp.syntax.declarations import parse, qualify
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.preprocessor import preprocess
from extractor.cpp.syntax.regions import ClassRegion, FunctionRegion, Region, TypeUse
from extractor.cpp.syntax.token_stream import TokenStream
from extractor.cpp.syntax.type_spelling import spell_declared_type, spell_type
from extractor.facts import FunctionFacts, Use, Visibility

_THREAD_LOCAL = frozenset(["thread_local", "_Thread_local", "__thread"])
_ACCESS: dict[str, Visibility] = {"public": "public", "protected": "protected", "private": "private"}


class FileReader:
    """Parses one C++ file again, to build its classes, fields and method bodies for the hazard rules.

    Its classes and functions are matched by line with those that were found when the file was measured.
    """

    def __init__(self, path: str, text: str, first_pass: FirstPass, table: SymbolTable, types: TypeResolver) -> None:
        self._path, self._first_pass, self._table, self._types = path, first_pass, table, types
        self._source = Source(text)
        settings = first_pass.preprocessing
        main = preprocess(self._source, settings, lambda line: partial(_macro_before, settings, line)).main
        self._regions = parse(self._source, main, reads_bodies=False).regions
        self._stream = stream = self._regions[0].stream
        self._hidden = [stream.inside(each + 1) for each in _find(stream, "namespace") if stream.text[each + 1] == "{"]
        self._add_symbols()

    def _add_symbols(self) -> None:
        """Adds what the first pass does not record: `using` declarations, and the globals of another platform."""
        text = self._stream.text
        for index in _find(self._stream, "using"):
            if text[index + 1 : index + 4] == ["namespace", "std", ";"] or text[index + 1 : index + 3] == ["std", "::"]:
                self._table.names_from_std.add(text[index + 3] if text[index + 2] == "::" else "*")
        variables = [
            VariableSymbol(
                qualify(region.scope, region.stream.text[name]),
                spell_declared_type(region.stream, each.type, name),
                True,
            )
            for region in self._global_regions()
            if not region.stream.branch.is_compiled
            for each, name in _variables(region)
        ]
        self._table.add(FileSymbols(variables=variables))

    def _global_regions(self) -> list[Region]:
        return [each for each in self._regions if type(each) is Region and not isinstance(each.outer, ClassRegion)]

    def classes(self) -> Iterator[ClassDeclaration]:
        """Yields the classes that the file defines, with their fields but no methods."""
        by_line = defaultdict(list)
        for facts in self._first_pass.classes:
            by_line[facts.line].append(facts)
        for region in self._regions:
            if not isinstance(region, ClassRegion):
                continue
            stream, name = region.stream, region.name[-1] if region.name else region.keyword
            if not (candidates := by_line[self._line(region, name)]):
                continue
            facts = candidates.pop(0)
            symbol = self._table.by_key[facts.key]
            declared = ClassDeclaration(facts.key, self._types.of_class(symbol), self._path, facts.line, facts.outer)
            declared.is_complete, declared.has_unknown_base = not stream.unpaired, self._table.has_unknown_base(symbol)
            declared.has_friends = any(stream.text[index] == "friend" for index in _members(region))
            declared.annotations = [each for each, _ in read_annotations(stream, region.keyword, name)]
            declared.fields = list(self._fields(region, symbol))
            yield declared

    def variables(self) -> Iterator[FieldDeclaration]:
        """Yields the variables that are outside any class or function."""
        for region in self._global_regions():
            parser = self._parser(region, region.scope, None)
            for each, name in _variables(region):
                declared = self._variable(parser, each, name, "")
                is_hidden = each.is_static or self._is_hidden(region, name)
                declared.visibility, declared.is_static = "private" if is_hidden else "default", True
                yield declared

    def methods(self) -> Iterator[Method]:
        """Yields each definition of a function, and each declaration of a method."""
        by_line = defaultdict(list)
        for facts in self._first_pass.functions:
            by_line[facts.line].append(facts)
        for region in self._regions:
            if isinstance(region, FunctionRegion) and region.name:
                candidates = by_line[self._line(region, region.span[0] if region.is_lambda else region.name[-1])]
                if candidates and (facts := candidates.pop(0)) and not region.is_lambda:
                    yield self._method(region, facts)

    def defaulted(self) -> Iterator[str]:
        """Yields the names of the methods that the file defines as in `Cache::~Cache() = default;`."""
        stream, text = self._stream, self._stream.text
        for index in _find(stream, "default"):
            if text[index - 1] == "=":
                opener = stream.opener.get(index - 2 - (text[index - 2] == "noexcept"), 1)
                yield "operator=" if text[opener - 1] == "=" else stream.word(opener - 1)

    def _line(self, region: Region, index: int) -> int:
        return self._source.line(region.stream.at[index])

    def _is_hidden(self, region: Region, index: int) -> bool:
        """Returns whether a token is in an unnamed namespace."""
        return region.stream is self._stream and any(index in each for each in self._hidden)

    def _parser(
        self, region: Region, scope: str, owner: ClassSymbol | None, uses: Iterable[Use] = ()
    ) -> StatementParser:
        return StatementParser(self._source, region.stream, Binder(self._table, self._types, scope, owner, uses))

    def _fields(self, region: ClassRegion, symbol: ClassSymbol) -> Iterator[FieldDeclaration]:
        text, parser = region.stream.text, self._parser(region, symbol.name, symbol)
        labels = [index for index in _members(region) if text[index] in _ACCESS]
        first: Visibility = "private" if text[region.keyword] == "class" else "public"
        for each, name in _variables(region):
            declared = self._variable(parser, each, name, symbol.key)
            declared.visibility = next((_ACCESS[text[label]] for label in reversed(labels) if label < name), first)
            yield declared

    def _variable(self, parser: StatementParser, written: TypeUse, name: int, owner: str) -> FieldDeclaration:
        stream = parser.stream
        spelling = spell_declared_type(stream, written.type, name)
        specifiers, its_type = read_spelling(spelling).specifiers, parser.binder.resolve(spelling)
        declared = FieldDeclaration(owner, stream.text[name], its_type, self._path, parser.line(name))
        declared.is_static, declared.is_final = written.is_static, not specifiers.isdisjoint(("const", "constexpr"))
        declared.is_volatile, declared.is_thread_local = "volatile" in specifiers, bool(specifiers & _THREAD_LOCAL)
        rest = stream.items(name, stream.find((";",), name, stream.size), in_expression=True)
        end = rest[0].stop
        annotations = dict(read_annotations(stream, written.type.start, written.type.stop))
        annotations |= read_annotations(stream, name + 1, stream.find(("=",), name, end))
        declared.annotations = list(annotations)
        if lock := annotations.get("GUARDED_BY"):
            declared.guarded_by = parser.expression(lock.start, lock.stop)
        try:
            declared.value = parser.value_after(name, its_type, end)
        except RecursionError:
            declared.value = None
        return declared

    def _method(self, region: FunctionRegion, facts: FunctionFacts) -> Method:
        stream, head = region.stream, region.head
        owner = self._table.by_key.get(facts.owner)
        scope = qualify(owner.name, facts.name) if owner else facts.name
        if scope not in self._table.scopes_with_types:  # so that the methods of a class share their resolved types
            scope = parent_scope(scope)
        parser = self._parser(region, scope, owner, facts.code.uses)
        name = stream.word(region.name[-1])
        kind: MethodKind = "destructor" if name[0] == "~" else "constructor" if facts.is_constructor else "method"
        method = Method(facts.owner, facts.member, name, self._path, facts.line, None, kind=kind)
        method.visibility, method.is_static = facts.visibility, facts.is_static
        if not owner and (self._is_hidden(region, head.start) or "static" in stream.text[head.start : head.type.stop]):
            method.visibility = "private"
        method.parameters = parser.parameters(region.parameters)
        method.result = parser.binder.resolve(spell_type(stream, region.result))
        tail_end = region.initializers.start if region.has_body else region.span.stop
        before = [each for each in read_annotations(stream, region.span.start, region.name[0]) if each[0] != "const"]
        annotations = [*before, *read_annotations(stream, head.end, tail_end)]
        method.annotations = [each for each, _ in annotations] + ["pure"] * (stream.text[tail_end - 2] == "0")
        method.requires = [lock for each, span in annotations if each == "REQUIRES" for lock in _locks(parser, span)]
        bases = self._table.lineage(owner)[1:] if owner else []
        is_declared_above = kind == "method" and any(each.name == name for base in bases for each in base.methods)
        method.is_overridable = is_declared_above or not {"virtual", "override", "final"}.isdisjoint(method.annotations)
        if region.has_body:
            try:
                method.body = _body(parser, region)
                method.is_complete = parser.is_complete and not any(each in region.span for each in stream.unpaired)
                method.is_complete &= not _depends_on_skipped_code(region)
            except RecursionError:
                method.body, method.is_complete = Block(facts.line, [], facts.last_line), False
        return method


def _depends_on_skipped_code(region: FunctionRegion) -> bool:
    """Returns whether a body locks or releases only in an `#if` branch that was not taken, as for `#ifdef THREADS`."""
    stream, body = region.stream, region.stream.inside(region.initializers.stop)
    branches = (each for index in range(body.start, body.stop + 1) for each in stream.branch.others.get(index, ()))
    skipped = {token for branch in branches for token in branch.tokens if token.isidentifier()}
    is_lock = partial(library("held_locks", "cpp").has_name, "lock_word")
    is_release = partial(is_listed, "names.may_release_words")
    return any(
        any(map(matches, skipped))
        and not any(map(matches, filter(str.isidentifier, stream.text[body.start : body.stop])))
        for matches in (is_lock, is_release)
    )


def _macro_before(settings: Preprocessing, line: int, name: str) -> Macro | None:
    """Returns the macro that the first pass expanded. Annotations stay as they are written."""
    macro = settings.macro_before(line, name)
    return None if macro and is_annotation(name, macro.body) else macro


def _find(stream: TokenStream, token: str) -> Iterator[int]:
    index = -1
    for _ in range(stream.text.count(token)):
        yield (index := stream.text.index(token, index + 1))


def _members(region: ClassRegion) -> Iterator[int]:
    """Yields the indices of a class's tokens, except for those in the brackets of its members."""
    stream = region.stream
    return stream.top_level(stream.find(("{",), region.keyword, region.span.stop) + 1, region.span.stop)


def _variables(region: Region) -> Iterator[tuple[TypeUse, int]]:
    """Yields the fields or globals of a region, each with the index of its name."""
    for each in region.declared:
        if each.name is not None and region.stream.text[each.name - 1] != "::" and not region.is_local(each):
            yield each, each.name


def _locks(parser: StatementParser, span: range) -> list[Expression]:
    """Returns the locks that an annotation names. `!mutex` says that one is not held."""
    items = parser.stream.items(span.start, span.stop, in_expression=True)
    return [parser.expression(item.start, item.stop) for item in items if parser.text[item.start] != "!"]


def _body(parser: StatementParser, region: FunctionRegion) -> Block:
    brace = region.initializers.stop
    first: list[Node] = parser.initializers(region.initializers)
    body = parser.block(brace)
    body.statements = [*first, *body.statements]
    if parser.text[region.initializers.start - 1] == "try":
        body = Block(body.line, parser.handlers(body, parser.stream.after[brace], region.span.stop)[0], body.last_line)
    return body
