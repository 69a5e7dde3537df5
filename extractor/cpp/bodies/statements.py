"""Parses the statements of a function's body."""

from collections.abc import Callable

from extractor.bodies import syntax
from extractor.bodies.library import library
from extractor.bodies.syntax import Block, Declare, Expression, Local, Node
from extractor.cpp.bodies import standard_library
from extractor.cpp.bodies.variables import VariableParser
from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.declaration_heads import DeclarationHead, read_class_head, read_head, read_local_head
from extractor.cpp.syntax.statement_bounds import AFTER_CONDITION_VARIABLE, AFTER_LOCAL, declares_type, end_of_simple

Parsed = tuple[list[Node], int]  # some statements, and the index after them

_ASSEMBLY = frozenset(["asm", "__asm", "__asm__"])


class StatementParser(VariableParser):
    """Parses statements. Each method takes the token indices that bound it."""

    is_complete = True  # False once it has met control flow that it could not follow

    def block(self, opener: int) -> Block:
        """Parses the block whose brace is at `opener`."""
        end = min(self.stream.after[opener] - 1, self.stream.size)
        with self.scope():
            return Block(self.line(opener), self._statements(opener + 1, end), self.line(end))

    def initializers(self, span: range) -> list[Node]:
        """Parses a constructor's initializers: an assignment for each field, and a construction for each base."""
        stream, binder = self.stream, self.binder
        found: list[Node] = []
        for item in stream.items(span.start + 1, span.stop):
            parts, opener = stream.name(item.start)
            if not parts or self.text[opener] not in ("(", "{"):
                self.is_complete = False
                continue
            line, name = self.line(item.start), stream.qualified(parts)
            this = binder.this(line)
            field, base = binder.field(line, this, binder.type_of(this), name), binder.resolve(name)
            is_base = base.is_bound or opener > item.start + 1 or binder.type_of(this).supertypes
            if field.is_bound or not is_base:
                found.append(syntax.Assign(line, field, self.initial_value(line, field.type, opener)))
            else:
                found.append(syntax.New(line, base, self.arguments(opener), is_on_heap=False))
        return found

    def handlers(self, body: Block, index: int, end: int) -> Parsed:
        """Parses the clauses after a `try`'s `body`, and returns a list with the whole Try, and the index after it."""
        text, after = self.text, self.stream.after
        catches, final = [], None
        while index < end and text[index] in ("catch", "__except", "__finally"):
            keyword = index
            with self.scope():
                caught = self.parameter_list(index + 1) if text[index : index + 2] == ["catch", "("] else []
                block, index = self._as_block(after[index + 1] if text[index + 1] == "(" else index + 1, end)
            if text[keyword] == "__finally":
                final = block
            else:
                variable = next((each for each in caught if each.name), None)
                catches.append(syntax.Catch(self.line(keyword), [each.type for each in caught], variable, block))
        return [syntax.Try(body.line, (), body, catches, final)], index

    def _statements(self, index: int, end: int) -> list[Node]:
        found = []
        while index < end:
            nodes, after = self._statement(index, end)
            found += nodes
            index = max(after, index + 1)
        return found

    def _statement(self, start: int, end: int) -> Parsed:
        stream, text = self.stream, self.text
        while start < end and text[start] == "[" == text[start + 1]:
            start = stream.after[start]
        if start >= end or (token := text[start]) == ";":
            return [], min(start + 1, end)
        if token == "{":
            return [self.block(start)], stream.after[start]
        if token in _READERS:
            with self.scope():
                return _READERS[token](self, start, end)
        if text[start + 1] == ":" and keywords.is_name(token):
            line = self.line(start)
            return [syntax.Labelled(line, token, Block(line, [], line))], start + 2
        if token == "consteval" and text[start + 1] == "{":
            return [], stream.after[start + 1]
        if token in _ASSEMBLY or declares_type(stream, start):
            stop = stream.find((";",), start, end)
            return self._variables_after_class(start, stop), stop + 1
        stop = start + 1 if self._is_macro_before_block(start) else end_of_simple(stream, start, end)
        if text[stop] == "{" and stop < end:  # an unknown macro, which may loop, test a condition or take a lock
            self.is_complete = False
            return [syntax.Loop(self.line(start), self.expression(start, stop), self.block(stop))], stream.after[stop]
        return self._simple(start, stop), stop + (text[stop] == ";")

    def _is_macro_before_block(self, start: int) -> bool:
        """Returns whether a statement is like `ON_EXIT { close(fd); }`, and not like `Point{1, 2};`."""
        if self.text[start + 1] != "{":
            return False
        inside = self.stream.inside(start + 1)
        return self.stream.find((";", *keywords.STATEMENTS), inside.start, inside.stop) < inside.stop

    def _variables_after_class(self, start: int, end: int) -> list[Node]:
        """Declares the variable in a statement such as `struct { int a; } pair;`."""
        keyword = self.stream.find(tuple(keywords.TAGS), start, end)
        tag = read_class_head(self.stream, keyword) if keyword < end and self.text[start] != "typedef" else None
        head = read_head(self.stream, self.stream.after[tag.body], end, has_type=True) if tag else None
        if not tag or not head or not head.name:
            return []
        variable = self.declare(head.name[-1], self.binder.resolve(self.stream.qualified(tag.name)))
        return [Declare(variable.line, variable, self.value_after(head.name[-1], variable.type, end))]

    def _local_head(self, start: int, end: int, followers: frozenset[str]) -> DeclarationHead | None:
        head = read_local_head(self.stream, start, followers)
        return head if head and head.end <= end else None

    def _simple(self, start: int, end: int) -> list[Node]:
        """Parses a declaration or an expression."""
        if head := self._local_head(start, end, AFTER_LOCAL):
            is_prototype = self.text[start] == "extern" and self.text[head.end] == "("
            return [] if is_prototype else [*self.declarations(head, end)]
        if self.text[start + 1] == "(" and library("held_locks", "cpp").has_name("guard_macro", self.text[start]):
            guard = syntax.Variable("guard", syntax.Type(self.text[start]), self.line(start))
            return [Declare(guard.line, guard, syntax.New(guard.line, guard.type, self.arguments(start + 1), False))]
        return [self.expression(start, end)] if start < end else []

    def _body(self, start: int, end: int) -> tuple[Node, int]:
        """Parses the statement that an `if` or a loop controls."""
        with self.scope():
            nodes, after = self._statement(start, end)
            while nodes and isinstance(nodes[-1], syntax.Labelled) and after < end:
                more, after = self._statement(after, end)
                nodes += more or [Block(nodes[-1].line, [], nodes[-1].line)]
        if len(nodes) == 1 and not isinstance(nodes[0], Declare):
            return nodes[0], after
        return self._block_of(nodes, start, after), after

    def _as_block(self, start: int, end: int) -> tuple[Block, int]:
        node, after = self._body(start, end)
        return node if isinstance(node, Block) else self._block_of([node], start, after), after

    def _block_of(self, nodes: list[Node], start: int, after: int) -> Block:
        size = self.stream.size
        return Block(self.line(min(start, size)), nodes, self.line(min(max(start, after - 1), size)))

    def _in_scope_of(self, before: list[Node], statement: Node, start: int, after: int) -> Parsed:
        """Puts a statement in a block with the declarations of its head, if it has any."""
        return [self._block_of([*before, statement], start, after) if before else statement], after

    def _head(self, keyword: int) -> tuple[list[Node], Expression, int]:
        """Parses the head of an `if`, `while` or `switch`: its declarations, its condition and the index after it."""
        stream, text = self.stream, self.text
        opener = keyword + 1
        while text[opener] in ("constexpr", "consteval", "!", "not") or keywords.is_name(text[opener]):
            opener += 1
        if text[opener] != "(":
            return [], syntax.Operation(self.line(keyword), "?", []), opener
        start, end = opener + 1, stream.after[opener] - 1
        before: list[Node] = []
        if (semicolon := stream.find((";",), start, end)) < end:
            before, start = self._simple(start, semicolon), semicolon + 1
        if (head := self._local_head(start, end, AFTER_CONDITION_VARIABLE)) and (found := self.declarations(head, end)):
            return [*before, *found], Local(found[0].line, found[0].variable), end + 1
        return before, self.expression(start, end), end + 1

    def _if(self, keyword: int, end: int) -> Parsed:
        before, condition, index = self._head(keyword)
        then, index = self._body(index, end)
        otherwise = None
        if index < end and self.text[index] == "else":
            otherwise, index = self._body(index + 1, end)
        return self._in_scope_of(before, syntax.If(self.line(keyword), condition, then, otherwise), keyword, index)

    def _while(self, keyword: int, end: int) -> Parsed:
        before, condition, index = self._head(keyword)
        if before and isinstance(declared := before[-1], Declare):  # it gets a new value in each round
            condition, declared.value = syntax.Assign(condition.line, condition, declared.value), None
        body, index = self._body(index, end)
        return self._in_scope_of(before, syntax.Loop(self.line(keyword), condition, body), keyword, index)

    def _do(self, keyword: int, end: int) -> Parsed:
        body, index = self._body(keyword + 1, end)
        if index >= end or self.text[index] != "while":
            self.is_complete = False
            return [body], index
        _, condition, after = self._head(index)
        after += self.text[after] == ";"
        runs_once = isinstance(condition, syntax.Constant) and condition.text in ("0", "false")
        if runs_once and {"break", "continue"}.isdisjoint(self.text[keyword:index]):
            return [body], after
        return [syntax.Loop(self.line(keyword), condition, body, tests_first=False)], after

    def _for(self, keyword: int, end: int) -> Parsed:
        stream, line = self.stream, self.line(keyword)
        opener = stream.find(("(",), keyword, min(keyword + 3, end))
        start, stop = opener + 1, min(stream.after[opener] - 1, end)
        before: list[Node] = []
        if (first := stream.find((";",), start, stop)) < stop:
            before, start = self._simple(start, first), first + 1
        if (second := stream.find((";",), start, stop)) < stop:
            condition = self.expression(start, second) if start < second else None
            updates = self.expressions(second + 1, stop)
            body, index = self._body(stop + 1, end)
            return self._in_scope_of(before, syntax.Loop(line, condition, body, updates), keyword, index)
        collection = self.expression(stream.find((":",), start, stop) + 1, stop)
        head = read_local_head(stream, start, AFTER_LOCAL)
        element = standard_library.element(self.binder.type_of(collection))
        variables = self.loop_variables(head, element) if head else []
        body, index = self._body(stop + 1, end)
        return self._in_scope_of(before, syntax.ForEach(line, variables, collection, body), keyword, index)

    def _switch(self, keyword: int, end: int) -> Parsed:
        stream, text = self.stream, self.text
        before, value, opener = self._head(keyword)
        if opener >= end or text[opener] != "{":
            return self._unexpected(opener - 1, end)
        index, stop = opener + 1, min(stream.after[opener] - 1, end)
        arms: list[Block] = []
        has_default = False
        while index < stop:
            start, nodes = index, []
            while index < stop and text[index] in ("case", "default"):
                has_default |= text[index] == "default"
                index = stream.find((":",), index, stop) + 1
            while index < stop and text[index] not in ("case", "default"):
                more, after = self._statement(index, stop)
                nodes += more
                index = max(after, index + 1)
            arms.append(self._block_of(nodes, start, index))
        return self._in_scope_of(before, syntax.Switch(self.line(keyword), value, arms, has_default), keyword, stop + 1)

    def _try(self, keyword: int, end: int) -> Parsed:
        return self.handlers(*self._as_block(keyword + 1, end), end)

    def _jump(self, keyword: int, end: int) -> Parsed:
        stop, line, token = self.stream.find((";",), keyword, end), self.line(keyword), self.text[keyword]
        node: Node
        if token == "goto":
            self.is_complete &= keywords.is_name(self.text[keyword + 1])
            node = syntax.Jump(line, "goto", self.text[keyword + 1])
        elif token in ("break", "continue"):
            node = syntax.Jump(line, "break" if token == "break" else "continue")
        else:
            value = self.expression(keyword + 1, stop) if keyword + 1 < stop else None
            node = syntax.Throw(line, value) if token == "throw" else syntax.Return(line, value)
        return [node], stop + 1

    def _unexpected(self, keyword: int, end: int) -> Parsed:
        """Skips a keyword whose construct starts in an unknown macro, or a `case` inside another statement."""
        self.is_complete = False
        is_label = self.text[keyword] in ("case", "default")
        return [], (self.stream.find((":",), keyword, end) if is_label else keyword) + 1


_READERS: dict[str, Callable[[StatementParser, int, int], Parsed]] = {
    "if": StatementParser._if,
    "while": StatementParser._while,
    "do": StatementParser._do,
    "for": StatementParser._for,
    "switch": StatementParser._switch,
    **dict.fromkeys(["try", "__try"], StatementParser._try),
    **dict.fromkeys(["return", "co_return", "throw", "break", "continue", "goto"], StatementParser._jump),
    **dict.fromkeys(["else", "case", "default", "catch"], StatementParser._unexpected),
}
