"""Parses expressions by precedence climbing. What it cannot read becomes an `Operation` named "?"."""

from abc import ABC, abstractmethod

from extractor.bodies.syntax import (
    Assign,
    Block,
    Constant,
    Delete,
    Embedded,
    Expression,
    Lambda,
    New,
    Operation,
    Throw,
    Type,
)
from extractor.cpp.bodies import standard_library
from extractor.cpp.bodies.binder import Binder
from extractor.cpp.bodies.type_resolver import template_arguments
from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.declaration_heads import lambda_body
from extractor.cpp.syntax.keywords import is_name, is_operand
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.token_stream import TokenStream
from extractor.cpp.syntax.type_spelling import spell_type

_ASSIGNMENTS = "= += -= *= /= %= &= |= ^= <<= >>="
_LEVELS = [
    ",",
    f"? {_ASSIGNMENTS}",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== !=",
    "< > <= >=",
    "<=>",
    "<< >>",
    "+ -",
    "* / %",
    ".* ->*",
]
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS, 1) for operator in operators.split()}
_ASSIGNMENT_LEVEL = _PRECEDENCE["="]
_SYMBOLS = {"and": "&&", "or": "||", "not": "!", "xor": "^"}
_PREFIXES = frozenset(["!", "~", "-", "+", "*", "&", "++", "--", "co_await", "co_yield"])
_CASTS = frozenset(["const_cast", "dynamic_cast", "reinterpret_cast", "static_cast"])
_NOT_EVALUATED = frozenset(
    ["sizeof", "alignof", "typeid", "noexcept", "offsetof", "_Alignof", *keywords.TYPE_OPERATORS]
)
_TYPE_WORDS = keywords.TYPES | keywords.SPECIFIERS | keywords.TAGS
_STARTS_OPERAND = frozenset(["(", "{", "~", "!", "::", "this", "new", "sizeof", *_CASTS])
_NULLS = frozenset(["nullptr", "NULL", "__null"])
_SPECIAL_NAMES = _NULLS | _NOT_EVALUATED


class ExpressionParser(ABC):
    """Parses the expressions in one function. It reads from `_index`, and never past `_end`."""

    def __init__(self, source: Source, stream: TokenStream, binder: Binder) -> None:
        self.source, self.stream, self.text, self.binder = source, stream, stream.text, binder
        self._index = self._end = 0

    @abstractmethod
    def block(self, opener: int) -> Block:
        """Parses the block whose brace is at `opener`."""

    @abstractmethod
    def lambda_at(self, opener: int, body: int) -> Lambda:
        """Parses the lambda whose captures start at `opener`, and whose body starts at `body`."""

    def line(self, index: int) -> int:
        """Returns the line of a token."""
        return self.source.line(self.stream.at[index])

    def expression(self, start: int, end: int) -> Expression:
        """Parses the tokens from `start` to `end` as one expression.

        Code that is not understood gives an Operation "?", and no error.
        """
        items = self.expressions(start, end)
        return items[0] if len(items) == 1 else Operation(self.line(start), "," if items else "?", items)

    def expressions(self, start: int, end: int) -> list[Expression]:
        """Parses a list of expressions that are separated by commas."""
        outside = self._index, self._end
        self._index, self._end = start, min(end, self.stream.size)
        items = []
        while self._index < self._end:
            parts = [self._binary(_ASSIGNMENT_LEVEL)]
            while self._peek() not in (",", ""):
                parts.append(self._binary(_ASSIGNMENT_LEVEL))
            items.append(parts[0] if len(parts) == 1 else Operation(parts[0].line, "?", parts))
            self._index += 1
        self._index, self._end = outside
        return items

    def arguments(self, opener: int) -> list[Expression]:
        """Parses the list between a bracket and its partner."""
        return self.expressions(opener + 1, self.stream.after[opener] - 1)

    def initial_value(self, line: int, its_type: Type, opener: int) -> Expression:
        """Returns the value that `(...)` or `{...}` gives to a variable or a temporary of some type."""
        arguments = self.arguments(opener)
        if its_type.storage == "array":
            return Operation(line, "{}", arguments)
        if self.binder.types.is_scalar(its_type) or (not its_type.name and len(arguments) == 1):
            return arguments[0] if arguments else Constant(line, "null" if its_type.storage == "pointer" else "0")
        return New(line, its_type, arguments, is_on_heap=False)

    def _peek(self, ahead: int = 0) -> str:
        index = self._index + ahead
        return self.text[index] if index < self._end else ""

    def _skip(self) -> int:
        """Steps over one token or one group in brackets, and returns the index at which it starts."""
        start = self._index
        self._index = self.stream.after[start]
        return start

    def _binary(self, lowest: int) -> Expression:
        left = self._unary()
        while (level := _PRECEDENCE.get(operator := _SYMBOLS.get(token := self._peek(), token), 0)) >= lowest:
            self._index += 1
            if operator == "?":
                left = self._conditional(left)
            elif level == _ASSIGNMENT_LEVEL:
                assigned = Assign(left.line, left, self._binary(level), operator)
                left = self.binder.typed(assigned, self.binder.type_of(left))
            else:
                left = Operation(left.line, operator, [left, self._binary(level + 1)])
        return left

    def _conditional(self, condition: Expression) -> Expression:
        chosen = Constant(condition.line, "true") if self._peek() == ":" else self._binary(1)  # GCC allows `a ?: b`
        if self._peek() != ":":
            return Operation(condition.line, "?", [condition, chosen])
        self._index += 1
        both = Operation(condition.line, "?:", [condition, chosen, self._binary(_ASSIGNMENT_LEVEL)])
        return self.binder.typed(both, self.binder.type_of(chosen))

    def _unary(self) -> Expression:
        token, line = self._peek(), self.line(min(self._index, self._end))
        if is_name(token) and token not in _SPECIAL_NAMES and not self._peek(1).endswith('"'):  # the commonest case
            return self._postfix(self._name(line))
        if token == "__extension__" or (token == "::" and self._peek(1) in ("new", "delete")):
            self._index += 1
            return self._unary()
        token = _SYMBOLS.get(token, token)
        if token in _PREFIXES:
            self._index += 1
            return self._prefixed(line, token, self._unary())
        if token == "new" and (self._peek(1) in ("(", "::") or self._peek(1).isidentifier()):  # in C it may be a name
            return self._new(line)
        if token == "delete":
            self._index += 3 if self._peek(1) == "[" else 1
            return Delete(line, self._unary())
        if token == "throw":
            self._index += 1
            return Embedded(line, Throw(line, self._binary(_ASSIGNMENT_LEVEL) if self._peek() else None))
        if token == "(" and self._is_cast():
            its_type = self.binder.resolve(spell_type(self.stream, self.stream.inside(self._skip())))
            return self.binder.typed(self._unary(), its_type)
        return self._postfix(self._primary(line))

    def _prefixed(self, line: int, operator: str, operand: Expression) -> Expression:
        binder = self.binder
        its_type = binder.type_of(operand)
        if operator in ("++", "--"):
            return binder.typed(Assign(line, operand, None, operator), its_type)
        if operator == "-" and isinstance(operand, Constant):
            return Constant(line, f"-{operand.text}")
        if operator == "&" and isinstance(operand, Lambda):
            return operand
        result = Operation(line, operator, [operand])
        if operator == "&":
            return binder.typed(result, standard_library.pointer_to(its_type))
        return binder.typed(result, binder.pointee(its_type)) if operator == "*" else result

    def _is_cast(self) -> bool:
        """Returns whether the parenthesis here holds a type, and stands before an operand."""
        stream, text = self.stream, self.text
        inside = stream.inside(self._index)
        follower = text[inside.stop + 1] if inside.stop + 1 < self._end else ""
        is_before_operand = is_operand(follower) or follower in _STARTS_OPERAND
        if not inside or not (is_before_operand or follower in _PREFIXES):
            return False
        if text[inside.start] in _TYPE_WORDS:
            return text[inside.start + 1] not in ("(", "{") or text[inside.start + 2] == "*"
        parts, end = stream.name(inside.start, in_expression=True)
        signs = text[end : inside.stop]
        if not parts or any(each not in keywords.INDIRECTIONS and each not in _TYPE_WORDS for each in signs):
            return False
        name = stream.qualified(parts)
        if signs or self.binder.is_variable(name):
            return bool(signs)
        return is_before_operand or self.binder.resolve(name).is_bound

    def _type_end(self) -> int:
        """Returns the index after the name or the keywords of the type that starts here."""
        index, has_name = self._index, False
        while index < self._end:
            token = self.text[index]
            if token in _TYPE_WORDS:
                index, has_name = index + 1, has_name or token in keywords.TYPES
            elif not has_name and (token == "::" or is_name(token)):
                index, has_name = self.stream.name(index)[1], True
            else:
                break
        return min(index, self._end)

    def _new(self, line: int) -> Expression:
        self._index += 1
        place = self.stream.inside(self._skip()) if self._peek() == "(" else range(0)
        written = range(self._index, self._type_end())
        if not written:  # as in `new (Node)`
            written, place = place, range(0)
        self._index = max(self._index, written.stop)
        its_type = self.binder.resolve(spell_type(self.stream, written))
        while self._peek() == "*":
            self._index += 1
        arguments = []
        while self._peek() == "[":
            its_type = its_type._replace(storage="array")
            arguments += self.arguments(self._skip())
        if self._peek() in ("(", "{"):
            arguments += self.arguments(self._skip())
        is_placed = bool(place) and self.text[place.stop - 1] != "nothrow"
        made: Expression = New(line, its_type, arguments, is_on_heap=not is_placed)
        if is_placed:  # the result is the place, so whoever owns that owns the object
            made = Operation(line, ",", [made, self.expression(place.start, place.stop)])
        return self.binder.typed(made, standard_library.pointer_to(its_type))

    def _primary(self, line: int) -> Expression:
        token = self._peek()
        if token in _NULLS:
            self._index += 1
            return Constant(line, "null")
        if token in _NOT_EVALUATED:
            self._index += 2 if self._peek(1) == "..." else 1
            self._skip() if self._peek() == "(" else self._unary()
            return Constant(line, token)
        if token.endswith('"') or (is_name(token) and self._peek(1).endswith('"')):
            while self._peek().endswith('"') or is_name(self._peek()):  # strings, and macros such as PRIu64
                self._index += 1
                self._index = self.stream.after[self._index] if self._peek() == "(" else self._index
            return Constant(line, token)
        if token in ("::", "operator"):
            return self._name(line)
        if token == "this" or is_operand(token):
            self._index += 1
            return self.binder.this(line) if token == "this" else Constant(line, token)
        if token in _CASTS or token in _TYPE_WORDS:
            return self._conversion(line)
        return self._group(line) if token not in (",", "") else Operation(line, "?", [])

    def _conversion(self, line: int) -> Expression:
        """Parses `static_cast<long>(x)` or `long(x)`."""
        start = self._index
        if self.text[start] in _CASTS:
            self._index = self.stream.after_template_arguments(start + 1)
            written = range(start + 2, self._index - (self.text[self._index - 1] == ">"))
        else:
            self._index = self._type_end()
            written = range(start, self._index)
        if self._peek() not in ("(", "{"):
            return Operation(line, "?", [])
        value = next(iter(self.arguments(self._skip())), None) or Constant(line, "0")
        return self.binder.typed(value, self.binder.resolve(spell_type(self.stream, written)))

    def _group(self, line: int) -> Expression:
        stream, text, opener = self.stream, self.text, self._skip()
        inside = stream.inside(opener)
        if text[opener] == "[" and (body := lambda_body(stream, opener)):
            self._index = stream.after[body]
            return self.lambda_at(opener, body)
        if text[opener] == "(" and text[opener + 1] == "{" and stream.after[opener + 1] == inside.stop:
            return Embedded(line, self.block(opener + 1))
        if text[opener] == "(":
            return self.expression(inside.start, inside.stop)
        if text[opener] == "{" and stream.find((";",), inside.start, inside.stop) < inside.stop:
            return Operation(line, "?", [Embedded(line, self.block(opener))])  # an argument of an unknown macro
        if text[opener] == "." and text[opener - 1] in ("{", ",") and self._peek(1) == "=":
            self._index += 2  # as in `{.size = 1}`
            return self._binary(_ASSIGNMENT_LEVEL)
        return Operation(line, "{}" if text[opener] == "{" else "?", self.arguments(opener))

    def _qualified_name(self, is_template: bool = True) -> tuple[list[int], str]:
        """Steps over a name with its template arguments. Returns the indices of its parts, and the name."""
        stream, text, start = self.stream, self.text, self._index
        if is_name(text[start]) and text[start + 1] != "::" and (text[start + 1] != "<" or not is_template):
            self._index += 1
            return [start], text[start]
        parts, end = stream.name(start, in_expression=True)
        has_arguments = parts and text[parts[-1] + 1] == "<" and text[parts[-1]] != "operator"
        if has_arguments and (end > self._end or is_operand(text[end])):  # as in `low < a, b > high`
            end = parts[-1] + 1
        self._index = min(end, self._end)
        return parts, "::" * (text[start] == "::") + stream.qualified(parts)

    def _name(self, line: int) -> Expression:
        binder, start = self.binder, self._index
        parts, name = self._qualified_name(self._peek(1) == "<" and not binder.is_variable(self._peek()))
        if self._peek() not in ("(", "{"):
            return binder.name(line, name)
        if not binder.is_variable(name) and (self._peek() == "{" or binder.is_type(name)):
            its_type = binder.resolve(spell_type(self.stream, range(start, self._index)))
            return binder.typed(self.initial_value(line, its_type, self._skip()), its_type)
        return binder.call(line, name, self.arguments(self._skip()), template_arguments(self.stream, parts))

    def _postfix(self, value: Expression) -> Expression:
        binder = self.binder
        while True:
            token = self._peek()
            if token in keywords.MEMBER_ACCESS:
                value = self._member(value)
            elif token == "(":
                value = binder.object_call(self.line(self._index), value, self.arguments(self._skip()))
            elif token == "[":
                its_type = standard_library.indexed(binder.type_of(value))
                value = binder.typed(Operation(value.line, "[]", [value, *self.arguments(self._skip())]), its_type)
            elif token in ("++", "--"):
                self._index += 1
                value = self._prefixed(value.line, token, value)
            elif token == "...":
                self._index += 1
            else:
                return value

    def _member(self, receiver: Expression) -> Expression:
        binder, text = self.binder, self.text
        owner = binder.type_of(receiver)
        owner = binder.pointee(owner) if text[self._skip()] == "->" else owner
        is_template = text[self.stream.after_template_arguments(self._index + 1, in_expression=True)] == "("
        parts, _ = self._qualified_name(is_template)
        if not parts:
            return Operation(receiver.line, "?", [receiver])
        line, name = self.line(parts[-1]), self.stream.word(parts[-1])
        row = self.source.rows[line - 1]
        if self._peek() == "(":
            return binder.method_call(line, receiver, owner, name, self.arguments(self._skip()), row)
        return binder.field(line, receiver, owner, name, row)
