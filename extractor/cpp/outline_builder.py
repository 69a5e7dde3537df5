"""Builds a file's outline from its text and the compiler's bindings."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import compress

from extractor.cpp.member_heads import placeless_head
from extractor.cpp.outline import (
    Bindings,
    ClassOutline,
    DeclarationKind,
    FileOutline,
    FunctionOutline,
    Macro,
    NamePath,
    Preprocessing,
    Reference,
    References,
    Target,
    TypeName,
    Variable,
    short_name,
)
from extractor.cpp.references import BindingsByOffset, ReferenceCollector
from extractor.cpp.signatures import arity_of, is_out_parameter, returns_value, signature_of
from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.declaration_heads import lambda_body
from extractor.cpp.syntax.declarations import parse, qualify
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.macros import MacroLookup
from extractor.cpp.syntax.name_paths import describe_type
from extractor.cpp.syntax.preprocessor import preprocess
from extractor.cpp.syntax.regions import ClassRegion, FunctionRegion, ParsedFile, Region, TypeUse
from extractor.cpp.syntax.token_stream import TokenStream
from extractor.cpp.syntax.type_spelling import spell_declared_type, spell_type
from extractor.cpp.token_counts import count_tokens
from extractor.discovery.text import RefusedFileError
from extractor.facts import ClassFacts, FileFacts, FunctionFacts, Line, UseKind
from extractor.identity import StableNames, code_digest

RECURSION_LIMIT = 10_000  # for a process that builds outlines
_MAY_BE_MISPLACED = keywords.STATEMENTS | {"[", "consteval"}


def outline_or_failure(
    path: str, text: str, bindings: Bindings, macros_before: Callable[[int], MacroLookup], is_cpp: bool
) -> FileOutline:
    """Returns a file's outline, or one that says why the file could not be parsed.

    `macros_before` gives the macros defined before a line.
    """
    try:
        return outline_file(path, text, bindings, macros_before, is_cpp)
    except RefusedFileError as error:
        return failed(path, str(error), text)
    except RecursionError:
        return failed(path, "has statements nested too deeply", text)


def failed(path: str, reason: str, text: str | None) -> FileOutline:
    """Returns the outline of a file that could not be parsed, with its line counts if the text is known."""
    lines = None if text is None else bytes(Source(text).lines)
    return FileOutline(FileFacts(path=path, parse="failed", problem=reason, lines=lines))


def outline_file(
    path: str, text: str, bindings: Bindings, macros_before: Callable[[int], MacroLookup], is_cpp: bool
) -> FileOutline:
    """Preprocesses and parses one file, and returns its outline.

    `macros_before` gives the macros defined before a line. Raises a RefusedFileError or a RecursionError if the code is
    nested too deeply.
    """
    source = Source(text)
    settings = Preprocessing(is_cpp, bindings.skipped, bindings.macro_classes)
    preprocessed = preprocess(
        source, settings, lambda line: partial(_record_macro, settings, macros_before(line), line)
    )
    parsed = parse(source, preprocessed.main)
    regions = _without_platform_duplicates(parsed.regions)
    count_tokens(source, regions, preprocessed.dead)
    file = regions[0]
    outline = FileOutline(FileFacts(path=path, code=file.code), preprocessing=settings)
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
    _Outliner(parsed, bindings, outline).add(regions)
    return outline


def _record_macro(settings: Preprocessing, lookup: MacroLookup, line: int, name: str) -> Macro | None:
    """Looks up a macro, and records its meaning in `settings` if that has changed."""
    macro, meanings = lookup(name), settings.macros.get(name)
    if macro != (meanings[-1][1] if meanings else None):
        settings.macros.setdefault(name, []).append((line, macro))
    return macro


def _syntax_problem(parsed: ParsedFile) -> str:
    stream = parsed.regions[0].stream
    if stream.unpaired:
        bracket = stream.unpaired[0]
        return f"the {stream.text[bracket]} on line {parsed.source.line(stream.at[bracket])} has no matching bracket"
    lambda_end = 0  # the end of a lambda inside a declaration, such as a default argument
    for index, token in compress(enumerate(stream.text), map(_MAY_BE_MISPLACED.__contains__, stream.text)):
        if parsed.token_regions[stream][index] or index < lambda_end:
            continue
        if token == "[" and (body := lambda_body(stream, index)):
            lambda_end = stream.after[body]
        elif token == "consteval":
            lambda_end = stream.after[index + 1]
        elif token in keywords.STATEMENTS:
            line = parsed.source.line(stream.at[index])
            return f"the `{token}` on line {line} is outside any function that could be recognised"
    return ""


def _without_platform_duplicates(regions: list[Region]) -> list[Region]:
    """Drops another platform's version of a class or function that the file already has."""

    def identity(region: Region) -> tuple[str, str, bool]:
        if isinstance(region, FunctionRegion):
            return region.scope, region.stream.qualified(region.name) + signature_of(region), region.has_body
        return region.scope, _template_arguments(region), False

    if all(region.stream is regions[0].stream for region in regions):
        return regions
    first: dict[tuple[str, str, bool], TokenStream] = {}
    for region in sorted(regions, key=lambda region: not region.stream.branch.is_compiled):
        if region.name:
            first.setdefault(identity(region), region.stream)
    dropped: set[Region | None] = set()
    for region in regions:
        if region.outer in dropped or (region.name and first[identity(region)] is not region.stream):
            dropped.add(region)
    return [region for region in regions if region not in dropped]


def _digest_of(tokens: list[str]) -> str:
    return code_digest("\0".join(tokens).encode(errors="backslashreplace"))


class _Outliner:
    def __init__(self, parsed: ParsedFile, bindings: Bindings, outline: FileOutline) -> None:
        self.parsed, self.source, self.bindings, self.outline = parsed, parsed.source, bindings, outline
        self.bound = BindingsByOffset(parsed.source, bindings)
        self.classes: dict[Region, ClassOutline] = {}
        self.names_used: Counter[str] = Counter()
        self.stable_names = StableNames()
        self.tokens: defaultdict[Region, list[int]] = defaultdict(list)
        for index, reader in enumerate(parsed.token_regions[parsed.regions[0].stream] if bindings.is_compiled else ()):
            if reader:
                self.tokens[reader].append(index)

    def add(self, regions: list[Region]) -> None:
        for region in regions:
            if isinstance(region, ClassRegion):
                self._class(region)
            elif isinstance(region, FunctionRegion):
                self._function(region)
            elif region.stream.branch.is_compiled:
                self.outline.variables += self._variables(region, region.scope)
                self.outline.references.append((region.scope, region.qualifier, self._references(region)[0]))
        for stream, scope, name, written in sorted(
            self.parsed.aliases, key=lambda each: not each[0].branch.is_compiled
        ):
            if stream.branch.is_compiled:
                self.outline.aliases.append((qualify(scope, stream.text[name]), describe_type(stream, written)))
            is_typedef = name >= written.stop
            spelling = spell_declared_type(stream, written, name) if is_typedef else spell_type(stream, written)
            self.outline.type_names.append(TypeName(qualify(scope, stream.text[name]), spelling))
        for stream, scope, parts, brace in self.parsed.enums:
            items = stream.items(brace + 1, stream.after[brace] - 1, in_expression=True)
            constants = [stream.text[item.start] for item in items if item]
            qualified = qualify(scope, stream.qualified(parts)) if parts else f"{scope}::"
            self.outline.type_names.append(TypeName(qualified, "", constants))

    def _line(self, region: Region, index: int) -> int:
        return self.source.line(region.stream.at[index])

    def _lines(self, region: Region, name: int) -> tuple[int, int, int]:
        """Returns the lines of the name, the start and the end. A macro's arguments may put them in any order."""
        lines = [self._line(region, index) for index in (name, region.span[0], region.span[-1])]
        return lines[0], min(lines), max(lines)

    def _digest(self, region: Region) -> str:
        return _digest_of(self._written(region, region.span))

    def _placeless_digest(self, region: FunctionRegion) -> str:
        """Returns a digest that is the same inside and outside the method's class, or "" if `_digest` is."""
        if region.is_lambda or not (region.has_body and (region.owner or region.name[1:])):
            return ""
        text = region.stream.text
        head = self._written(region, range(region.span.start, region.initializers.start))
        scopes = {*region.scope.split("::"), *(text[part] for part in region.name[:-1])}
        kept = placeless_head(head, scopes, sum(text[part + 1] == "<" for part in region.name[:-1]))
        return "" if kept == head else _digest_of([*kept, *self._written(region, region.span)[len(head) :]])

    def _written(self, region: Region, span: range) -> list[str]:
        """Returns some of the region's tokens as they are written, before macros are expanded."""
        source, offsets = self.source, region.stream.at[span.start : span.stop]
        return source.tokens[source.token_at(min(offsets)) : source.token_at(max(offsets) + 1)]

    def _references(self, region: Region) -> tuple[References, ReferenceCollector]:
        reader = ReferenceCollector(self.source, self.bound, region)
        references = reader.read(self.tokens[region]) if self.bindings.is_compiled else []
        if not region.stream.branch.is_compiled:  # it has no couplings, but its scoped locks can be told by name
            references = [each for each in references if each[0].role.is_local]
        return references, reader

    def _variables(self, region: Region, scope: str) -> list[Variable]:
        stream = region.stream
        return [
            Variable(
                qualify(scope, stream.text[each.name]),
                self._line(region, each.name),
                describe_type(stream, each.type, each.signs),
                each.is_static,
                spell_declared_type(stream, each.type, each.name),
            )
            for each in region.declared
            if each.name is not None and stream.text[each.name - 1] != "::" and not region.is_local(each)
        ]

    def _enclosing_class(self, region: Region) -> ClassOutline | None:
        outer = region.outer
        while outer and outer not in self.classes:
            outer = outer.outer
        return self.classes[outer] if outer else None

    def _class(self, region: ClassRegion) -> None:
        stream, text = region.stream, region.stream.text
        name = region.scope
        if not region.name:
            self.names_used[region.scope + "$"] += 1
            name = f"{region.scope}${self.names_used[region.scope + '$']}"
        self.names_used[name] += 1
        outer = self._enclosing_class(region)
        line, first_line, last_line = self._lines(region, region.name[-1] if region.name else region.keyword)
        facts = ClassFacts(
            key=name if self.names_used[name] == 1 else f"{name}#{self.names_used[name]}",
            name=name,
            line=line,
            first_line=first_line,
            last_line=last_line,
            outer=outer.facts.key if outer else "",
            is_linked=stream.branch.is_compiled,
            code=region.code,
            stable_name=self.stable_names.take(keywords.original_spelling(name + _template_arguments(region))),
        )
        word = text[region.name[-1]] if region.name else ""
        places = [(line, word), (self._line(region, region.keyword), word)]
        bases = [base for span in region.bases if (base := self._base(region, span))]
        friends = [self.bound.class_named(UseKind.TYPE, stream, each[-1]) for each in region.friends if each]
        is_specialization = bool(region.name) and text[region.name[-1] + 1] == "<"
        fields, references = self._variables(region, ""), self._references(region)[0]
        self.classes[region] = ClassOutline(facts, is_specialization, places, bases, friends, fields, references)
        self.outline.classes.append(self.classes[region])
        self.outline.branching_fields += map(self.source.line, region.branching_fields)

    def _base(self, region: ClassRegion, span: range) -> tuple[Reference, int] | None:
        stream = region.stream
        start = next((index for index in span if keywords.is_name(stream.text[index])), None)
        if not keywords.TYPE_OPERATORS.isdisjoint(stream.text[span.start : start or span.stop]):
            reference = Reference(UseKind.BASE, written=NamePath(types=("decltype(...)",)))
        elif start is None:
            return None
        else:
            last = stream.name(start)[0][-1]
            region.declared += [
                TypeUse(UseKind.TYPE, range(start, last)),
                TypeUse(UseKind.TYPE, range(last + 1, span.stop)),
            ]
            reference = self.bound.class_named(UseKind.BASE, stream, last)
        # Only the compiler can tell which class `decltype(make())` or `std::conditional_t<...>` is.
        actual = next(filter(None, (self.bound.bases.get(stream.at[index]) for index in span)), None)
        if actual and (not reference.target or (actual.path and reference.target.kind is DeclarationKind.ALIAS)):
            reference = Reference(UseKind.BASE, actual)
        return reference, self.bindings.depths.get(reference.target.qualified, 0) if reference.target else 0

    def _function(self, region: FunctionRegion) -> None:
        stream, text, head = region.stream, region.stream.text, region.head
        name = stream.word(region.name[-1])
        qualifier = stream.qualified(region.name[:-1])
        if region.is_lambda:
            name, qualifier = qualify(stream.qualified(region.name), "<lambda>"), ""
        class_name = (qualifier or region.scope * bool(region.owner)).rpartition("::")[2]
        is_constructor = name.removeprefix("~") == class_name and not head.has_type
        result = [token for token in text[region.result.start : region.result.stop] if token not in keywords.SPECIFIERS]
        if not (head.has_type or qualifier or region.owner) and keywords.looks_like_macro(name):
            name = stream.join_tokens(
                region.name[-1], head.end
            )  # `TEST(Cache, Evicts) {`, whose arguments are its name
        references, reader = self._references(region)
        line, first_line, last_line = self._lines(region, region.span[0] if region.is_lambda else region.name[-1])
        facts = FunctionFacts(
            name=name,
            owner=self.classes[region.owner].facts.key if region.owner else "",
            member=name if name.endswith(")") and name != "operator()" else name + signature_of(region),
            line=line,
            first_line=first_line,
            last_line=last_line,
            visibility=region.visibility,
            has_body=region.has_body,
            is_static=bool(region.owner) and "static" in text[head.start : head.type.stop],
            is_constructor=is_constructor,
            returns_value=not is_constructor and returns_value(region, result),
            parameters_read=sum(
                bool(each.name) and each.name[-1] in reader.parameters_read for each in region.parameters
            ),
            out_parameters=sum(is_out_parameter(stream, each) for each in region.parameters),
            is_linked=stream.branch.is_compiled,
            flow=region.flow,
            deepest_line=0 if region.deepest is None else self._line(region, region.deepest),
            code=region.code,
        )
        scope = self.classes[region.owner].facts.stable_name if region.owner else region.scope
        qualified = keywords.original_spelling("::".join(filter(None, (scope, qualifier, facts.member))))
        # A declaration must not take the plain name from the definition that follows it.
        facts.stable_name = self.stable_names.take(qualified if region.has_body else f"{qualified};")
        facts.digest, facts.placeless_digest = self._digest(region), self._placeless_digest(region)
        declaration = self._declaration(line, name, len(region.parameters))
        returned = describe_type(stream, region.result)
        exits = [(self._line(region, each[0]), self._line(region, each[-1])) for each in region.exits]
        function = FunctionOutline(
            facts,
            region.scope,
            qualifier,
            declaration,
            arity_of(region),
            returned,
            references,
            reader.lifetimes,
            exits,
            spell_type(stream, region.result),
        )
        self.outline.functions.append(function)

    def _declaration(self, line: int, name: str, arity: int) -> Target | None:
        candidates = self.bindings.functions.get((line, short_name(name)), [])
        index = next((index for index, each in enumerate(candidates) if each.arity == arity), 0)
        return candidates.pop(index) if candidates else None


def _template_arguments(region: Region) -> str:
    """Returns the `<...>` after the name of a specialised class, or "" if there is none."""
    start = region.name[-1] + 1 if region.name else 0
    return region.stream.join_tokens(start, region.stream.after_template_arguments(start))
