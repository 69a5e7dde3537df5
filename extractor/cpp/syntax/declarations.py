"""Parses declarations: namespaces, classes, functions and variables."""

from dataclasses import dataclass, replace
from typing import cast

from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.declaration_heads import (
    ClassHead,
    DeclarationHead,
    old_style_body,
    read_class_head,
    read_head,
)
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.preprocessor import Branch
from extractor.cpp.syntax.regions import ClassRegion, FunctionRegion, ParsedFile, Region, TypeUse
from extractor.cpp.syntax.statements import BodyParser
from extractor.cpp.syntax.token_stream import TokenStream
from extractor.facts import Line, Step, UseKind, Visibility

_AFTER_FUNCTION_HEAD = keywords.ACCESS | {"{", "}", ";", "=", ":", ",", "try", "template", "namespace", "class", ""}
_BEFORE_MEMBERS = keywords.ACCESS | {"signals", "slots", "Q_SIGNALS", "Q_SLOTS"}
_BRANCHES = frozenset([Step.IF, Step.LOOP, Step.DO_LOOP, Step.CASE, Step.CATCH, Step.TERNARY])
_TYPE_PARAMETER = [[before, after] for before in ("class", "typename", "...") for after in (",", ">", "=")]


@dataclass
class _Place:
    """The region, scope and visibility that enclose a declaration."""

    region: Region
    scope: str
    visibility: Visibility = "default"


def parse(source: Source, main: Branch, *, reads_bodies: bool = True) -> ParsedFile:
    """Parses a file's preprocessed tokens into regions: the file itself, its classes and its functions.

    Without `reads_bodies`, only the function bodies that may declare a class are parsed.
    """
    parsed = ParsedFile(source, reads_bodies)
    stream = TokenStream(main)
    file = Region(stream=stream, span=range(0))
    parsed.regions.append(file)
    _DeclarationParser(parsed, stream).declarations(_Place(file, ""), 0, stream.size)
    return parsed


def qualify(scope: str, name: str) -> str:
    """Returns `scope::name`, or just one of the two if the other is empty."""
    return f"{scope}::{name}" if scope and name else scope or name


class _DeclarationParser:
    """Parses declarations. Each method takes the token indices that bound it, and returns the index that it reached."""

    def __init__(self, parsed: ParsedFile, stream: TokenStream) -> None:
        self.parsed, self.stream, self.text = parsed, stream, stream.text
        parsed.token_regions[stream] = [None] * len(stream.text)

    def declarations(self, place: _Place, index: int, end: int) -> None:
        """Parses all declarations from `index` to `end`."""
        while True:
            self._other_branches(place, index)
            if index >= end:
                return
            index = max(self._declaration(place, index, end), index + 1)

    def _other_branches(self, place: _Place, index: int) -> None:
        """Parses the untaken `#if` branches that start at a declaration, or after unknown macros before it."""
        while self.stream.branch.others:
            for other in self.stream.branch.others.pop(index, ()):
                stream = TokenStream(other)
                _DeclarationParser(self.parsed, stream).declarations(replace(place), 0, stream.size)
            if not keywords.looks_like_macro(self.text[index]):
                return
            index = self.stream.after[index + 1] if self.text[index + 1] == "(" else index + 1

    def _declaration(self, place: _Place, start: int, end: int) -> int:
        text, stream = self.text, self.stream
        token, follower = text[start], text[start + 1]
        if token in _BEFORE_MEMBERS and (follower == ":" or token in keywords.ACCESS):
            place.visibility = cast(Visibility, token) if token in keywords.ACCESS else place.visibility
            return start + 2
        if token == "namespace":
            return self._namespace(place, start, end)
        if self._is_module_line(keyword := start + (token == "export")):
            self.parsed.imports += [(stream, keyword)] * (text[keyword] == "import")
            return self._using(place, start, end)
        if token == "consteval" and follower == "{":  # it runs in the compiler, and declares nothing
            stop = min(stream.after[start + 1], stream.size)
            self.parsed.newer_syntax.append((stream, range(start, stop)))
            self.parsed.assign_tokens(stream, start, stop, None)
            return stop
        if token == "{":  # of `extern "C"`, `export`, or an unknown macro
            self.declarations(place, start + 1, stream.after[start] - 1)
            return stream.after[start]
        index = self._after_template_heads(start)
        stop = self._entity(place, start, index, end)
        if names := {text[each + 1] for each in range(start, index) if text[each : each + 3 : 2] in _TYPE_PARAMETER}:
            uses = (each for each in range(index, stop) if text[each] in names and text[each - 1] != "::")
            stream.template_parameters.update(uses)
        return stop

    def _is_module_line(self, keyword: int) -> bool:
        """Returns whether this is a C++20 `module` or `import` line. Older code may use those words as type names."""
        if self.text[keyword] not in ("import", "module"):
            return False
        rest = self.text[keyword + 1 : self.stream.find((";",), keyword, self.stream.size)]
        return {"(", "{", "=", "*", "&", "::", ",", "["}.isdisjoint(rest)

    def _entity(self, place: _Place, start: int, index: int, end: int) -> int:
        """Parses the declaration at `index`, whose template heads, if any, begin at `start`."""
        text, stream = self.text, self.stream
        if text[index] in ("using", "concept") or (text[index] == "template" and text[index + 1] != "<"):
            return self._using(place, index, end)
        is_member = isinstance(place.region, ClassRegion)
        head = read_head(stream, index, end, place.scope.rpartition("::")[2] if is_member else "")
        first = start if index > start else head.start
        if text[head.end] in keywords.TAGS and not head.parameters and (tag := read_class_head(stream, head.end)):
            return self._tag(place, first, head, tag, end)
        specifiers = text[head.start : head.type.stop]
        if head.parameters and "typedef" not in specifiers and not self._has_arguments(head, is_member):
            return self._function(place, first, head, end)
        if head.name or "friend" in specifiers:
            return self._variables(place, head, end, head.type)
        return stream.after[head.end] if text[head.end] == "{" and text[head.end - 1] == "=" else head.end

    def _after_template_heads(self, index: int) -> int:
        text, stream = self.text, self.stream
        while text[index] == "template" and (after := stream.after_template_arguments(index + 1)) > index + 1:
            index = after
            while text[index] in ("requires", "&&", "||", "and", "or"):
                index += 1 + (text[index + 1] == "!")
                if text[index] == "requires":
                    index = stream.find(("{",), index, stream.size)
                index = stream.after[index] if text[index] in ("(", "{") else stream.name(index)[1]
        return min(index, stream.size)

    def _has_arguments(self, head: DeclarationHead, is_member: bool) -> bool:
        """Returns whether this is a variable such as `Colour red(255, 0, 0);` and not a function declaration."""
        first = self.text[head.parameters + 1]
        is_value = (keywords.is_operand(first) and not keywords.is_name(first)) or first in ("&", "-", "new", "(", "{")
        if not is_member and "{" in self.text[head.parameters : head.end]:  # a lambda, unless it is a default
            is_value |= self.stream.find(("=",), head.parameters + 1, head.end) == head.end
        return is_value and head.has_type and self.text[head.end] in (";", ",")

    def _count_declaration(self, place: _Place, start: int, end: int) -> None:
        place.region.code.declarations += 1
        self.parsed.mark_lines(self.stream, start, end, Line.DECLARATIVE)

    def _namespace(self, place: _Place, start: int, end: int) -> int:
        stream, text = self.stream, self.text
        body = stream.find(("{", ";"), start, end)
        self._count_declaration(place, start, body)
        if text[body] != "{":
            self.parsed.assign_tokens(stream, start, body, None)
            return body + 1
        scope = place.scope
        for index in stream.top_level(start + 1, body):
            before = text[index - 2] if text[index - 1] == "namespace" else text[index - 1]
            if keywords.is_name(text[index]) and text[index - 1] in ("namespace", "::", "]") and before != "inline":
                scope = qualify(scope, text[index])
        self.declarations(_Place(place.region, scope), body + 1, stream.after[body] - 1)
        return stream.after[body]

    def _using(self, place: _Place, start: int, end: int) -> int:
        stop = self.stream.find((";",), start, end)
        self._count_declaration(place, start, stop)
        self.parsed.assign_tokens(self.stream, start, stop, None)
        if self.text[start] == "using" and self.text[start + 2] == "=":
            self._alias(place, start + 1, range(start + 3, stop))
        return stop + 1

    def _alias(self, place: _Place, name: int, written: range) -> None:
        self.parsed.aliases.append((self.stream, place.scope, name, written))

    def _variables(self, place: _Place, head: DeclarationHead, end: int, written: range) -> int:
        stream, region = self.stream, place.region
        stop = stream.find((";", *keywords.ACCESS), head.end, end)
        specifiers = self.text[head.start : head.type.stop]
        if "typedef" in specifiers or "friend" in specifiers:
            self._count_declaration(place, head.start, stop)
            self.parsed.assign_tokens(stream, head.start, stop, None)
            if "typedef" in specifiers and head.name:
                self._alias(place, head.name[-1], head.type)
            elif isinstance(region, ClassRegion) and region.stream is stream:
                name = head.start + specifiers.index("friend") + 1
                region.friends.append(stream.name(name + (self.text[name] in keywords.TAGS))[0])
        else:
            kind = UseKind.FIELD_TYPE if isinstance(region, ClassRegion) else UseKind.TYPE
            owner = stream.qualified(head.name[:-1]) if kind is UseKind.TYPE else ""
            reader = BodyParser(self.parsed, self._variable_region(place, owner), self)
            reader.variables(head, stop, kind, written)
            if isinstance(region, ClassRegion) and Step.LAMBDA in reader.flow and _BRANCHES.intersection(reader.flow):
                region.branching_fields.append(stream.at[head.name[-1]])
        return stop + (self.text[stop] == ";")

    def _variable_region(self, place: _Place, qualifier: str) -> Region:
        """Returns the region that holds the variables of `place`. A file has one per namespace, class and branch."""
        region = place.region
        is_same_scope = region.scope == place.scope and not qualifier
        if region.stream is self.stream and (is_same_scope or isinstance(region, FunctionRegion)):
            return region
        part = Region(stream=self.stream, span=range(0), scope=place.scope, outer=region, code=region.code)
        part.qualifier = qualifier
        self.parsed.regions.append(part)
        return part

    def local_declaration(self, region: Region, start: int, end: int) -> int:
        """Parses a type or alias declared inside a function, and returns the index after it."""
        name = self.stream.qualified(region.name) if isinstance(region, FunctionRegion) else ""
        return max(self._declaration(_Place(region, qualify(region.scope, name)), start, end), start + 1)

    def global_lambda(self, outer: Region, variable: list[int], opener: int, body: int) -> int:
        """Parses a lambda that is outside any function as a function of its own, and returns the index after it."""
        stream = self.stream
        region = FunctionRegion(
            stream=stream,
            span=range(opener, min(stream.after[body], stream.size)),
            scope=outer.scope,
            name=variable,
            outer=outer,
            head=DeclarationHead(opener, body, has_type=True),
            owner=None,
            visibility="default",
            has_body=True,
            is_lambda=True,
        )
        self.parsed.regions.append(region)
        self.parsed.assign_tokens(stream, opener, region.span.stop, region)
        reader = BodyParser(self.parsed, region, self)
        region.parameters, reader.first_statement = reader.lambda_head(opener), body + 1
        end = reader.block(body)
        region.flow = "".join(reader.flow)
        return end

    def _tag(self, place: _Place, first: int, head: DeclarationHead, tag: ClassHead, end: int) -> int:
        """Parses a class or an enum, and the declarators after it."""
        stream, text, keyword = self.stream, self.text, head.end
        after = min(stream.after[tag.body], stream.size)
        self.parsed.assign_tokens(stream, first, after, None)
        declarator = read_head(stream, after, end, has_type=True)
        has_declarator = bool(declarator.name) and text[declarator.end] in (";", ",", "=", "{")
        has_declarator &= text[after] not in keywords.TYPES and not declarator.parameters
        is_typedef = "typedef" in text[head.start : keyword]
        name = tag.name or (declarator.name if is_typedef and has_declarator else [])
        if text[keyword] == "enum":
            self._count_declaration(place, first, after - 1)
            self.parsed.enums.append((stream, place.scope, name, tag.body))
        elif stream.branch.is_compiled or after - 1 in stream.opener:
            self._class(place, range(first, after + (text[after] == ";")), keyword, name, tag)
        if not has_declarator:
            return after + (text[after] == ";")
        stop = stream.find((";",), after, end)
        written = range(tag.name[0], tag.name[-1] + 1) if tag.name else range(0)
        if not is_typedef:
            self._variables(place, declarator, end, written)
        elif tag.name:
            self._alias(place, declarator.name[-1], written)
        return stop + 1

    def _class(self, place: _Place, span: range, keyword: int, name: list[int], tag: ClassHead) -> None:
        stream = self.stream
        scope = qualify(place.scope, stream.qualified(name)) if name else place.scope
        region = ClassRegion(stream=stream, span=span, scope=scope, name=name, outer=place.region, keyword=keyword)
        region.bases = [base for base in stream.items(tag.bases.start, tag.bases.stop) if base]
        self.parsed.regions.append(region)
        inside = _Place(region, scope, "private" if self.text[keyword] == "class" else "public")
        self._count_declaration(inside, span.start, tag.body)
        self.declarations(inside, tag.body + 1, stream.after[tag.body] - 1)

    def _function(self, place: _Place, first: int, head: DeclarationHead, end: int) -> int:
        stream, text = self.stream, self.text
        tail, result = self._function_tail(head, end)
        initializers = tail + (text[tail] == "try")
        body = self._after_initializers(initializers, end) if text[initializers] == ":" else initializers
        has_body = text[body] == "{"
        stop = stream.after[body] if has_body else stream.find((";",), tail, end) + 1 if text[tail] in "=;," else tail
        stop = min(stop, stream.size)
        is_friend = "friend" in text[head.start : head.type.stop]
        owner = place.region if isinstance(place.region, ClassRegion) and not is_friend else None
        is_list = has_body and not head.has_type and not head.name[1:] and self._is_list(body)
        if is_list or not (has_body or owner):
            self._count_declaration(place, first, tail)
            return stop
        if has_body and stop - 1 not in stream.opener and not stream.branch.is_compiled:
            return stop  # another head for a body that follows the `#endif`
        scope = place.scope.rpartition("::")[0] if is_friend else place.scope
        region = FunctionRegion(
            stream=stream,
            span=range(first, stop),
            scope=scope,
            name=head.name,
            outer=place.region,
            head=head,
            owner=owner,
            visibility=place.visibility if owner else "default",
            has_body=has_body,
            result=result,
            initializers=range(initializers, body),
        )
        self.parsed.regions.append(region)
        self._count_declaration(_Place(region, scope), first, tail)
        reader = BodyParser(self.parsed, region, self)
        region.declared.append(TypeUse(UseKind.TYPE, result))
        if has_body and text[body - 1] == ";":
            region.parameters = reader.old_style_parameters(head.parameters, body)
        else:
            region.parameters = reader.parameters(head.parameters, UseKind.PARAMETER_TYPE)
        if has_body:
            self._function_body(region, reader, tail, end)
        return region.span.stop

    def _is_list(self, brace: int) -> bool:
        """Returns whether the braces hold a list and not a body, as in `ENUM(Colour) { red, green }`."""
        inside = self.stream.inside(brace)
        return self.stream.find((";", "(", "{"), inside.start, inside.stop) == inside.stop > inside.start + 1

    def _function_body(self, region: FunctionRegion, reader: BodyParser, tail: int, end: int) -> None:
        stream, body, stop = self.stream, region.initializers.stop, region.span.stop
        while self.text[tail] == "try" and self.text[stop] == "catch":
            stop = min(stream.after[stream.after[stop + 1]], stream.size)
        region.span = range(region.span.start, stop)
        if not self.parsed.reads_bodies and keywords.TAGS.isdisjoint(self.text[body:stop]):
            return
        self.parsed.assign_tokens(stream, tail, stop, region)
        self.parsed.mark_lines(stream, tail, body, Line.EXECUTABLE)
        reader.first_statement = body + 1
        if self.text[tail] == "try":
            reader.open_try(tail)
        reader.expression(region.initializers.start, body)
        after = reader.block(body)
        if self.text[tail] == "try":
            reader.handlers(after, end)
        region.flow = "".join(reader.flow)

    def _function_tail(self, head: DeclarationHead, end: int) -> tuple[int, range]:
        """Returns the index after a function's trailing qualifiers, and the range of its return type."""
        stream, text = self.stream, self.text
        index, arrow = head.end, 0
        while index < end and text[index] not in _AFTER_FUNCTION_HEAD:
            arrow = arrow or (index + 1) * (text[index] == "->")
            if text[index] == "requires" and text[index - 1] in ("requires", "&&", "||"):
                index = stream.find(("{",), index, end)
            index = max(stream.after[index], stream.after_template_arguments(index))
        index = min(index, end)
        if text[index] in (";", ",") and index > head.end and (body := old_style_body(stream, head.parameters)):
            index = body
        contracts = self.parsed.add_contracts(stream, head.end, index)
        if not arrow:
            return index, head.type
        return index, range(arrow, stream.find(("override", "final", "requires"), arrow, contracts))

    def _after_initializers(self, index: int, end: int) -> int:
        stream, text = self.stream, self.text
        while (index := stream.find(("{", ";"), index, end)) < end and text[index] == "{":
            if text[index - 1] in (")", "}", "...") or text[stream.after[index]] not in (",", "{", "..."):
                break
            index = stream.after[index]
        return index
