"""Parses the declarations of local variables and parameters, and the lambdas that capture them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from extractor.bodies.syntax import UNKNOWN, Constant, Declare, Expression, Lambda, New, Operation, Type, Variable
from extractor.cpp.bodies.binder import Binder
from extractor.cpp.bodies.expressions import ExpressionParser
from extractor.cpp.bodies.type_resolver import read_spelling
from extractor.cpp.syntax.declaration_heads import DeclarationHead, read_head
from extractor.cpp.syntax.keywords import is_name
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.token_stream import TokenStream
from extractor.cpp.syntax.type_spelling import spell_declared_type, spell_type


class VariableParser(ExpressionParser):
    """Parses declarations, and keeps track of the variables that are in scope."""

    def __init__(self, source: Source, stream: TokenStream, binder: Binder) -> None:
        super().__init__(source, stream, binder)
        self._hidden: dict[str, Variable | None] = {}  # what each name of the innermost scope means outside it

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Opens a block scope, as a context manager. Variables declared inside it go out of scope when it exits."""
        outside = self._hidden
        self._hidden = {}
        yield
        for name, variable in self._hidden.items():
            if variable:
                self.binder.locals[name] = variable
            else:
                del self.binder.locals[name]
        self._hidden = outside

    def declare(self, name: int, its_type: Type) -> Variable:
        """Brings the variable whose name is the token at index `name` into scope."""
        self._hidden.setdefault(self.text[name], self.binder.locals.get(self.text[name]))
        variable = self.binder.locals[self.text[name]] = Variable(self.text[name], its_type, self.line(name))
        return variable

    def parameter_list(self, opener: int) -> list[Variable]:
        """Declares the parameters between a parenthesis and its partner."""
        items = self.stream.items(opener + 1, self.stream.after[opener] - 1)
        heads = [read_head(self.stream, item.start, item.stop) for item in items]
        return self.parameters([head for head in heads if self.text[head.start : head.end] not in (["void"], ["..."])])

    def parameters(self, heads: Sequence[DeclarationHead]) -> list[Variable]:
        """Declares parameters. One that has no name is named ""."""
        found = []
        for head in heads:
            if head.name:
                spelling = spell_declared_type(self.stream, head.type, head.name[-1])
                found.append(self.declare(head.name[-1], self.binder.resolve(spelling)))
            else:
                its_type = self.binder.resolve(spell_type(self.stream, head.type))
                found.append(Variable("", its_type, self.line(head.start)))
            found[-1].is_parameter = True
        return found

    def declarations(self, head: DeclarationHead, end: int) -> list[Declare]:
        """Parses each declarator of a declaration that ends at `end`."""
        stream = self.stream
        if self.text[head.name[0] - 1] == "[":  # a structured binding
            value = self.expression(head.end + (self.text[head.end] == "="), end)
            first, *others = self.loop_variables(head, UNKNOWN)
            parts = [Declare(each.line, each) for each in others]
            return [Declare(first.line, first, Operation(first.line, "[]", [value, Constant(first.line, "0")])), *parts]
        found = []
        for number, item in enumerate(stream.items(head.name[0] if not head.suffix else head.start, end, True)):
            each = read_head(stream, item.start, item.stop, has_type=True) if number else head
            if each.name:
                found.append(self._declarator(head.type, each.name[-1], item.stop))
        return found

    def loop_variables(self, head: DeclarationHead, element: Type) -> list[Variable]:
        """Declares the variable of a range-based `for`, or the names of a structured binding.

        `element` is the collection's element type, from which `auto` is deduced.
        """
        name = head.name[0]
        if self.text[name - 1] != "[":
            return [self.declare(name, self._deduced(spell_declared_type(self.stream, head.type, name), element))]
        types = iter(element.arguments if element.name == "std::pair" else ())
        return [self.declare(each, next(types, UNKNOWN)) for each in range(name, max(head.end - 1, name + 1), 2)]

    def value_after(self, name: int, its_type: Type, end: int) -> Expression | None:
        """Parses the initializer, if there is one, of the variable whose name is at `name`."""
        stream, text = self.stream, self.text
        start = name + 1
        if text[start] == ")":  # as in `void (*visit)(int) = show`
            start = stream.after[start + 1]
        while start < end and text[start] not in ("=", "(", "{"):  # array bounds, attributes and macros
            start = stream.after[start + (text[start].isidentifier() and text[start + 1] == "(")]
        if start >= end:
            return None
        if text[start] == "=":
            return self.expression(start + 1, end)
        return self.initial_value(self.line(name), its_type, start)

    def _declarator(self, written: range, name: int, end: int) -> Declare:
        spelling = spell_declared_type(self.stream, written, name)
        variable = self.declare(name, self.binder.resolve(spelling))
        variable.is_static = not read_spelling(spelling).specifiers.isdisjoint(("static", "thread_local", "extern"))
        value = self.value_after(name, variable.type, end)
        if value is None and self.binder.types.is_class(variable.type):
            value = New(variable.line, variable.type, is_on_heap=False)
        if "decltype" in spelling and not variable.type.name and self.text[name + 1] == "(":  # it may be a guard
            return Declare(variable.line, variable, New(variable.line, UNKNOWN, self.arguments(name + 1), False))
        variable.type = self._deduced(spelling, self.binder.type_of(value))
        return Declare(variable.line, variable, value)

    def _deduced(self, spelling: str, value: Type) -> Type:
        """Returns a variable's type, which for `auto` is that of its value."""
        written = self.binder.resolve(spelling)
        if written.name or "::" in spelling:
            return written
        if written.storage == "value" or (written.storage == "reference" and value.storage == "pointer"):
            return value._replace(storage="pointer" if value.storage in ("pointer", "array") else "value")
        return value._replace(storage=written.storage)

    def lambda_at(self, opener: int, body: int) -> Lambda:
        """Parses the lambda whose captures start at `opener`, and whose body starts at `body`."""
        stream, text = self.stream, self.text
        values = {}
        for item in stream.items(opener + 1, stream.after[opener] - 1, in_expression=True):
            name = item.start + (text[item.start] == "&")
            if is_name(text[name]) and (value := self.value_after(name, UNKNOWN, item.stop)):
                values[name] = value
        with self.scope():
            variables = {name: self.declare(name, self.binder.type_of(value)) for name, value in values.items()}
            captures = [Declare(each.line, each, values[name]) for name, each in variables.items()]
            parenthesis = stream.after_template_arguments(stream.after[opener])
            parameters = self.parameter_list(parenthesis) if text[parenthesis] == "(" else []
            return Lambda(self.line(opener), parameters, self.block(body), captures)
