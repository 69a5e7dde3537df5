"""Parses statements and expressions, and records control flow, counts and local variables."""

from collections.abc import Callable
from typing import Protocol

from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.declaration_heads import (
    DeclarationHead,
    lambda_body,
    read_head,
    read_local_head,
)
from extractor.cpp.syntax.regions import ClassRegion, FunctionRegion, ParsedFile, Region, TypeUse
from extractor.cpp.syntax.statement_bounds import AFTER_CONDITION_VARIABLE, AFTER_LOCAL, declares_type, end_of_simple
from extractor.facts import Line, Mark, Step, UseKind

_JUMPS = {
    "return": Step.RETURN,
    "co_return": Step.RETURN,
    "break": Step.BREAK,
    "continue": Step.CONTINUE,
    "goto": Step.GOTO,
}
_LOGICAL = {"&&": Step.AND, "and": Step.AND, "||": Step.OR, "or": Step.OR}
_NOTABLE = frozenset([*_LOGICAL, *keywords.STATEMENTS, "?", ":", ",", "=", "(", "[", "{", "throw"])
_AFTER_REFERENCE_SIGN = frozenset([">", ">>", ")", ",", "..."])


class NestedDeclarationParser(Protocol):
    """Parses the declarations nested in a body that form regions of their own."""

    def local_declaration(self, region: Region, start: int, end: int) -> int:
        """Parses a type or alias declared inside a function, and returns the index after it."""

    def global_lambda(self, outer: Region, variable: list[int], opener: int, body: int) -> int:
        """Parses a lambda that is outside any function, and returns the index after it."""


class BodyParser:
    """Parses the statements and expressions of one function, class or file, and records their flow and variables."""

    def __init__(self, parsed: ParsedFile, region: Region, outside: NestedDeclarationParser) -> None:
        self.parsed, self.region, self.stream, self.text = parsed, region, region.stream, region.stream.text
        self.flow: list[str] = []
        self.first_statement = -1
        self._outside = outside
        self._variable: list[int] = []  # the name of the variable whose initializer is being parsed
        self._in_switch: list[int] = []  # for each open switch, where its latest label ended
        self._depth = self._deepest = 0  # of control constructs

    def block(self, opener: int) -> int:
        """Parses the block whose brace is at `opener`, and returns the index after it."""
        index, end = opener + 1, self.stream.after[opener] - 1
        last, first_local = opener, len(self.region.declared)
        while index < end:
            last, index = index, self.statement(index, end)
        self._end_scope(first_local, end)
        if isinstance(self.region, FunctionRegion) and (self.text[last] in _JUMPS or self.text[last] == "throw"):
            self.region.exits.append(range(opener, end + 1))
        return end + 1

    def _end_scope(self, first_local: int, last: int) -> None:
        for each in self.region.declared[first_local:]:
            each.scope_end = each.scope_end or last

    def _open(self, step: Step, keyword: int) -> None:
        self.flow.append(step)
        self._depth += 1
        if self._depth > self._deepest and isinstance(self.region, FunctionRegion):
            self._deepest, self.region.deepest = self._depth, keyword

    def _close(self) -> None:
        self.flow.append(Step.END)
        self._depth -= 1

    def statement(self, start: int, end: int) -> int:
        """Parses one statement, and returns the index after it."""
        text = self.text
        while text[start] == "[" == text[start + 1]:
            start = self.stream.after[start]
        token = text[start]
        if start >= end or token == ";":
            return start + 1
        if token == "{":
            return self.block(start)
        if token in _READERS:
            first_local = len(self.region.declared)
            stop = _READERS[token](self, start, end)
            self._end_scope(first_local, stop - 1)
            return stop
        if text[start + 1] == ":" and keywords.is_name(token):
            self.parsed.assign_tokens(self.stream, start, start + 1, None)
            return start + 2
        if declares_type(self.stream, start):
            return self._outside.local_declaration(self.region, start, end)
        stop = end_of_simple(self.stream, start, end)
        if not self._local(start, stop, AFTER_LOCAL):
            self._count_statement(start, stop)
            self.expression(start + (token in _JUMPS), stop)
            self.flow += _JUMPS.get(token, "")
        return stop + (text[stop] == ";")

    def _count_statement(self, start: int, end: int) -> None:
        self.region.code.statements += 1
        self.parsed.mark_lines(self.stream, start, end, Line.EXECUTABLE)

    def _local(self, start: int, end: int, followers: frozenset[str]) -> bool:
        head = read_local_head(self.stream, start, followers)
        if head is None or head.end > end:
            return False
        self.variables(head, end, UseKind.TYPE, head.type)
        return True

    def variables(self, head: DeclarationHead, end: int, kind: UseKind, written: range) -> None:
        """Records each declarator of a declaration that ends at `end`, and parses its initializer.

        `kind` says how the type is used, such as for a field, and `written` is the type's token range.
        """
        stream, text, parsed = self.stream, self.text, self.parsed
        self.region.code.declarations += 1
        for number, item in enumerate(stream.items(head.name[0], end, in_expression=True)):
            each = head if not number else read_head(stream, item.start, item.stop, has_type=True)
            if not each.name:
                continue
            value = each.parameters or each.end
            self.declare(kind, each, written)
            parsed.assign_tokens(stream, each.start, value, None)
            parsed.assign_tokens(stream, value, item.stop, self.region)
            parsed.mark_lines(stream, each.start, value, Line.DECLARATIVE)
            if text[value] in ("=", "(", "{"):
                parsed.mark_lines(stream, value, item.stop, Line.EXECUTABLE)
            self._variable = each.name
            self.expression(value, item.stop)

    def declare(self, kind: UseKind, head: DeclarationHead, written: range) -> None:
        """Records one declared variable or parameter. `written` is the token range of its type."""
        text = self.text
        index = head.type.stop
        while (
            text[index - 1] in keywords.INDIRECTIONS
            or text[index - 1] in keywords.SPECIFIERS
            or text[index - 1] == "..."
        ):
            index -= 1
        signs = "".join(token for token in text[index : head.type.stop] if token in keywords.INDIRECTIONS)
        is_static = "static" in text[written.start : written.stop]
        name = head.name[-1] if head.name else None
        is_first = head.start == self.first_statement
        suffix = head.suffix if kind is UseKind.PARAMETER_TYPE or not head.parameters else range(0)
        self.region.declared.append(TypeUse(kind, written, name, signs, is_static, is_first, suffix))

    def parameters(self, opener: int, kind: UseKind) -> list[DeclarationHead]:
        """Parses a parameter list, records each parameter, and returns their heads."""
        stream, inside = self.stream, self.stream.inside(opener)
        self.parsed.assign_tokens(stream, inside.start, inside.stop, None)
        if self.text[inside.start : inside.stop] == ["void"]:
            return []
        heads = []
        for item in stream.items(inside.start, inside.stop):
            heads.append(head := read_head(stream, item.start, item.stop))
            if self.text[head.end] == "=":
                self.parsed.assign_tokens(stream, head.end, item.stop, self.region)
                self.expression(head.end, item.stop)
            self.declare(kind, head, head.type)
        return heads

    def old_style_parameters(self, opener: int, body: int) -> list[DeclarationHead]:
        """Parses K&R parameters, as in `add(a, b) char *b; {`. A parameter with no declaration is an `int`."""
        stream, text = self.stream, self.text
        declared: dict[str, tuple[DeclarationHead, range]] = {}
        start = stream.after[opener]
        while (end := stream.find((";",), start, body)) < body:
            first = read_head(stream, start, end)
            for item in stream.items(start, end):
                head = read_head(stream, item.start, item.stop, has_type=item.start > start or not first.name)
                declared |= {text[name]: (head, first.type) for name in head.name[-1:]}
            start = end + 1
        names = stream.inside(opener)[::2]
        found = [declared.get(text[name], (DeclarationHead(name, name + 1, [name]), range(0))) for name in names]
        for head, written in found:
            self.declare(UseKind.PARAMETER_TYPE, head, written)
        return [head for head, _ in found]

    def expression(self, index: int, end: int) -> None:
        """Parses an expression, and records its logical operators, ternaries, throws and lambdas."""
        text, flow = self.text, self.flow
        run = ""
        ternaries: list[bool] = []  # whether each open one has reached its colon
        while index < end:
            token = text[index]
            if token not in _NOTABLE:
                index += 1
            elif token in _LOGICAL:
                if not self._is_reference_sign(index):
                    flow += (Step.RUN, _LOGICAL[token]) if run != _LOGICAL[token] else _LOGICAL[token]
                    run = _LOGICAL[token]
                index += 1
            elif token in ("?", ":", ",", "="):
                self._punctuate(token, ternaries)
                run = ""
                index += 1
            elif token == "throw":
                stop = self.stream.find((":",), index, end) if ternaries else end
                self.expression(index + 1, stop)
                flow.append(Step.THROW)
                index = stop
            else:
                index = self.statement(index, end) if token in keywords.STATEMENTS else self._group(index)
        flow += Step.END * len(ternaries)

    def _is_reference_sign(self, index: int) -> bool:
        before = self.text[index - 1]
        return self.text[index + 1] in _AFTER_REFERENCE_SIGN or before in ("auto", "operator", "=")

    def _punctuate(self, token: str, ternaries: list[bool]) -> None:
        while token in (":", ",") and ternaries and ternaries[-1]:
            ternaries.pop()
            self.flow.append(Step.END)
        if token == "?":
            ternaries.append(False)
            self.flow.append(Step.TERNARY)
        elif token == ":" and ternaries:
            ternaries[-1] = True
            self.flow.append(Step.ELSE)

    def _group(self, opener: int) -> int:
        inside, token = self.stream.inside(opener), self.text[opener]
        if token == "[" and (body := lambda_body(self.stream, opener)):
            return self._lambda(opener, body)
        if token == "{" and self.stream.find((";",), inside.start, inside.stop) < inside.stop:
            return self.block(opener)
        self.expression(inside.start, inside.stop)
        return self.stream.after[opener]

    def lambda_head(self, opener: int) -> list[DeclarationHead]:
        """Parses a lambda's captures and parameters, and returns the parameters."""
        self.expression(opener + 1, self.stream.after[opener] - 1)
        parameters = self.stream.after_template_arguments(self.stream.after[opener])
        self.parsed.add_contracts(self.stream, parameters, lambda_body(self.stream, opener))
        return self.parameters(parameters, UseKind.TYPE) if self.text[parameters] == "(" else []

    def _lambda(self, opener: int, body: int) -> int:
        if not isinstance(self.region, ClassRegion | FunctionRegion):
            return self._outside.global_lambda(self.region, self._variable, opener, body)
        self.lambda_head(opener)
        self.flow.append(Step.LAMBDA)
        end = self.block(body)
        self.flow.append(Step.END)
        return end

    def _condition(self, keyword: int) -> int:
        """Parses the parenthesized condition after a keyword, and returns the index after it."""
        stream, text = self.stream, self.text
        opener = keyword + 1
        while text[opener] in ("constexpr", "consteval", "!", "not") or keywords.is_name(text[opener]):
            opener += 1
        if text[opener] != "(":
            self._count_statement(keyword, opener)
            return opener
        self._count_statement(keyword, stream.after[opener])
        start, end = opener + 1, stream.after[opener] - 1
        semicolon = stream.find((";",), start, end)
        if semicolon < end:
            start = self.statement(start, end)
        if not self._local(start, end, AFTER_CONDITION_VARIABLE):
            self.expression(start, end)
        return stream.after[opener]

    def _if(self, keyword: int, end: int) -> int:
        index = self._condition(keyword)
        self._open(Step.IF, keyword)
        index = self.statement(index, end)
        while index < end and self.text[index] == "else":
            if self.text[index + 1] != "if":
                self.flow.append(Step.ELSE)
                index = self.statement(index + 1, end)
                break
            self.flow.append(Step.ELSE_IF)
            index = self.statement(self._condition(index + 1), end)
        self._close()
        return index

    def _stray_else(self, index: int, end: int) -> int:
        return index + 1  # its `if` is in an unknown macro

    def _construct(self, step: Step, keyword: int, body: int, end: int) -> int:
        self._open(step, keyword)
        index = self.statement(body, end)
        self._close()
        return index

    def _while(self, index: int, end: int) -> int:
        return self._construct(Step.LOOP, index, self._condition(index), end)

    def _for(self, index: int, end: int) -> int:
        stream = self.stream
        opener = stream.find(("(",), index, min(index + 3, end))
        self._count_statement(index, stream.after[opener])
        start, stop = opener + 1, stream.after[opener] - 1
        part = 0
        while start < stop:
            semicolon = stream.find((";",), start, stop)
            if not self._local(start, semicolon, AFTER_LOCAL if not part else frozenset(["=", ":"])):
                self.region.code.statements += part != 1 and start < semicolon
                self.expression(start, semicolon)
            start, part = semicolon + 1, part + 1
        return self._construct(Step.LOOP, index, stream.after[opener], end)

    def _do(self, index: int, end: int) -> int:
        self._count_statement(index, index + 1)
        self._open(Step.DO_LOOP, index)
        index = self.statement(index + 1, end)
        if index < end and self.text[index] == "while":
            index = self._condition(index)
            self.region.code.statements -= 1
        self._close()
        return index + (self.text[index] == ";")

    def _switch(self, index: int, end: int) -> int:
        body = self._condition(index)
        self._in_switch.append(-1)
        index = self._construct(Step.SWITCH, index, body, end)
        self._in_switch.pop()
        return index

    def _label(self, index: int, end: int) -> int:
        colon = self.stream.find((":",), index, end)
        self.parsed.mark_lines(self.stream, index, colon, Line.EXECUTABLE)
        is_case = self.text[index] == "case"
        if self._in_switch:
            follows_label = self._in_switch[-1] == index
            self.flow.append(Step.DEFAULT if not is_case else Step.ALSO_CASE if follows_label else Step.CASE)
            self._in_switch[-1] = colon + 1
        return colon + 1

    def _try(self, index: int, end: int) -> int:
        self.open_try(index)
        return self.handlers(self.statement(index + 1, end), end)

    def open_try(self, index: int) -> None:
        """Records the start of a `try` statement."""
        self._count_statement(index, index + 1)
        self.parsed.add_mark(self.region, Mark.TRY, index)
        self._open(Step.TRY, index)

    def handlers(self, index: int, end: int) -> int:
        """Parses the `catch` and `__finally` clauses of an open `try`, and returns the index after them."""
        text = self.text
        while index < end and text[index] in ("catch", "__except", "__finally"):
            body = self.stream.after[index + 1] if text[index + 1] == "(" else index + 1
            self.flow.append(Step.FINALLY if text[index] == "__finally" else Step.CATCH)
            self.parsed.mark_lines(self.stream, index, body, Line.EXECUTABLE)
            if text[index] != "__finally":
                self.parsed.add_mark(self.region, Mark.CATCH, index)
                if all(text[each] == ";" for each in self.stream.inside(body)):
                    self.parsed.add_mark(self.region, Mark.EMPTY_CATCH, index)
            if text[index : index + 2] == ["catch", "("]:
                self.parameters(index + 1, UseKind.TYPE)
            index = self.statement(body, end)
        self._close()
        return index

    def _stray_handler(self, index: int, end: int) -> int:
        self._open(Step.TRY, index)  # its `try` is in an unknown macro
        return self.handlers(index, end)


_READERS: dict[str, Callable[[BodyParser, int, int], int]] = {
    "if": BodyParser._if,
    "else": BodyParser._stray_else,
    "while": BodyParser._while,
    "for": BodyParser._for,
    "do": BodyParser._do,
    "switch": BodyParser._switch,
    "case": BodyParser._label,
    "default": BodyParser._label,
    "try": BodyParser._try,
    "__try": BodyParser._try,
    "catch": BodyParser._stray_handler,
}
