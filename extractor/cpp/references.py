"""Finds what each region of code refers to: every name in the source, with the compiler's binding if there is one.

Only names in the source text count. Implicit calls, and calls inside a library's macros, do not.
"""

from collections import defaultdict

from extractor.cpp.outline import Bindings, CallContext, DeclarationKind, NamePath, Reference, References, Target
from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.keywords import is_name
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.name_paths import ExpressionDescriber, describe_type, name_start, type_names
from extractor.cpp.syntax.regions import FunctionRegion, Region, TypeUse
from extractor.cpp.syntax.token_stream import TokenStream
from extractor.facts import UseKind

_ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"])
_SHIFTS = ("<<", ">>")
_IN_POSTFIX_EXPRESSION = frozenset([".", "->", "::", "this"])
_BEFORE_STREAM = frozenset([";", "{", "}", "(", ",", "=", "?", ":", "&&", "||", "return", "else", ""])
_TYPE_KINDS = (DeclarationKind.CLASS, DeclarationKind.ALIAS)


class BindingsByOffset:
    """The declarations that the compiler resolved a file's names to, indexed by character offset."""

    def __init__(self, source: Source, bindings: Bindings) -> None:
        offset = source.offset
        self.names = {(offset(line, column), name): each for (line, column, name), each in bindings.names.items()}
        self.constructors = {offset(*place): each for place, each in bindings.constructors.items()}
        self.operators = {offset(*place): each for place, each in bindings.operators.items()}
        self.bases = {offset(*place): each for place, each in bindings.bases.items()}
        self.library_macros = bindings.library_macros

    def target(self, stream: TokenStream, index: int) -> Target | None:
        """Returns the declaration that the token at `index` is bound to, if any."""
        return self.names.get((stream.at[index], stream.text[index]))

    def class_named(self, kind: UseKind, stream: TokenStream, last: int) -> Reference:
        """Returns a reference to the class whose name ends at token `last`."""
        target = self.target(stream, last)
        if target is None:
            return Reference(kind, None, NamePath((name_start(stream, last)[1],)))
        return Reference(kind, target.classes[0] if target.classes else target)


class ReferenceCollector:
    """Collects the references in one region of code."""

    def __init__(self, source: Source, bound: BindingsByOffset, region: Region) -> None:
        self.source, self.bound, self.stream, self.text = source, bound, region.stream, region.stream.text
        self.region = region
        self.parameters_read: set[int | None] = set()
        self.lifetimes: dict[int, int] = {}
        self._lines: defaultdict[Reference, list[int]] = defaultdict(list)
        self._seen: set[tuple[int, Reference]] = set()
        self._locals: dict[str, TypeUse] = {}
        self._expressions = ExpressionDescriber(region.stream, self._locals)
        self._streams: dict[int, NamePath] = {}
        self._roles: dict[int, CallContext] = {}
        self._value_end = 0  # the end of the latest name like `traits<Key>::size`, whose type arguments add no coupling
        self._scope_end = 0  # the end of the latest local variable's scope

    def read(self, indices: list[int]) -> References:
        """Returns the references in the region's declarations and in its expression tokens, which are at `indices`."""
        text, at, operators = self.text, self.stream.at, self.bound.operators
        pending = sorted(self.region.declared, key=lambda each: each.name or 0, reverse=True)
        for index in indices:
            while pending and (pending[-1].name or 0) < index:
                self._declaration(pending.pop())
            if is_name(text[index]):
                self._name(index)
            elif at[index] in operators:
                self._operator(index, operators[at[index]])
        for declared in reversed(pending):
            self._declaration(declared)
        return list(self._lines.items())

    def _add(self, index: int, reference: Reference) -> None:
        offset = self.stream.at[index]
        if (offset, reference) not in self._seen:  # a macro may repeat its argument
            self._seen.add((offset, reference))
            self._lines[reference].append(self.source.line(offset))
            if reference.role.is_local:
                self.lifetimes.setdefault(self.source.line(offset), self.source.line(self.stream.at[self._scope_end]))

    def _types(self, kind: UseKind, index: int) -> list[Reference]:
        target = self.bound.target(self.stream, index)
        if target is None:
            return [Reference(kind, None, NamePath((name_start(self.stream, index)[1],)))]
        named = target.classes if target.kind is DeclarationKind.ALIAS and target.path else [target]
        # A library's class matters only where holding it makes a class a thread or a lock.
        wanted = (each for each in named if each.kind in _TYPE_KINDS and (each.path or kind is UseKind.FIELD_TYPE))
        return [Reference(kind, each) for each in wanted]

    def _declaration(self, declared: TypeUse) -> None:
        names = type_names(self.stream, declared.type) + type_names(self.stream, declared.suffix)
        line = self.source.line(self.stream.at[declared.type.start if declared.name is None else declared.name])
        for reference in dict.fromkeys(each for index in names for each in self._types(declared.kind, index)):
            self._lines[reference].append(line)
        if declared.name is None:
            return
        is_local = self.region.is_local(declared)
        if is_local:
            self._locals[self.text[declared.name]] = declared
            self._scope_end = declared.scope_end
        follower = self.text[declared.name + 1]
        role = (
            CallContext.FIRST_STATEMENT
            if declared.is_first_statement
            else CallContext.LOCAL
            if is_local
            else CallContext.PLAIN
        )
        if declared.signs or (follower in (";", ",") and self.text[declared.type.start] == "extern"):
            return
        if follower == "=":
            self._roles[declared.name + 2] = role
        elif names and (follower in ("(", "{") or (follower in (";", ",") and declared.kind is UseKind.TYPE)):
            self._variable_construction(declared, declared.name, names[0], role)

    def _variable_construction(self, declared: TypeUse, name: int, type_name: int, role: CallContext) -> None:
        named = self.bound.target(self.stream, type_name)
        written = (
            describe_type(self.stream, declared.type) if named is None or named.kind is DeclarationKind.CLASS else None
        )
        self._construction(name, name + 1, written, role)

    def _construction(
        self, start: int, opener: int, written: NamePath | None, role: CallContext, name: str = ""
    ) -> None:
        """Records a constructor call. `name` is the class's name, to tell it from a conversion at the same position."""
        arity = max(self._arity(opener), 0) if self._follows_new(start) else self._arity(opener)
        at, constructors = self.stream.at, self.bound.constructors
        places = (start, opener) if self.text[opener] == "{" else (start,)  # a field's is at its brace
        found = (constructors[at[index]] for index in places if at[index] in constructors)
        if target := next((each for each in found if not name or each.scope.endswith(name)), None):
            self._add(start, Reference(UseKind.CALL, target, None, arity, role))
        elif written:
            self._add(start, Reference(UseKind.CALL, None, written, arity, role, self.text[opener] == "{"))

    def _arity(self, opener: int) -> int:
        if self.text[opener] not in ("(", "{"):
            return -1
        inside = self.stream.inside(opener)
        return len(self.stream.items(inside.start, inside.stop, in_expression=True))

    def _name(self, index: int) -> None:
        text = self.text
        target = self.bound.target(self.stream, index)
        if text[index + 1] == "<" and index >= self._value_end:
            self._value_end = self._end_of_value(index)
        if target is None:
            if text[index] in self._locals and text[index - 1] not in _IN_POSTFIX_EXPRESSION:
                if text[index + 1] != "=":
                    self.parameters_read.add(self._locals[text[index]].name)
            elif text[index - 1] not in ("~", "goto", "operator") and text[index] not in self.bound.library_macros:
                self._unbound(index)
        elif target.is_implicit:
            return
        elif target.kind is DeclarationKind.FUNCTION:
            is_on_stream = target.scope.endswith("stream") and text[index - 1] in keywords.MEMBER_ACCESS
            self._add(index, Reference(UseKind.CALL, target, self._receiver(index - 1) if is_on_stream else None))
        elif target.kind is DeclarationKind.VARIABLE and self._is_initializer(index):
            self._add(index, Reference(UseKind.WRITE, target))
            self._construction(index, index + 1, None, CallContext.PLAIN)
        elif target.kind is DeclarationKind.VARIABLE:
            self._accesses(index, target, None)
        elif target.kind is DeclarationKind.CONSTANT:
            self._add(index, Reference(UseKind.READ, target))
        elif target.kind in _TYPE_KINDS:
            self._type_in_expression(index, target)

    def _is_initializer(self, index: int) -> bool:
        region = self.region
        if not isinstance(region, FunctionRegion) or index not in region.initializers:
            return False
        return index in self.stream.top_level(region.initializers.start, index + 1)

    def _type_in_expression(self, index: int, target: Target) -> None:
        stream, text = self.stream, self.text
        after = stream.after_template_arguments(index + 1)
        start, name = name_start(stream, index)
        if text[after] == "::" or text[index - 1] == "~" or text[start - 2] in ("sizeof", "alignof", "typeid"):
            return
        if self._is_called(start, after):
            written = NamePath((name,)) if target.kind is DeclarationKind.CLASS else None
            self._construction(
                start, after, written, self._roles.get(start, CallContext.PLAIN), target.name * bool(written)
            )
        for reference in self._types(UseKind.TYPE, index) if index >= self._value_end else ():
            self._add(index, reference)

    def _end_of_value(self, start: int) -> int:
        """Returns the index after the name at `start` if it names a variable or a constant, and 0 otherwise."""
        parts, end = self.stream.name(start, in_expression=True)
        last = self.bound.target(self.stream, parts[-1])
        is_value = last.kind not in _TYPE_KINDS if last else len(parts) > 1
        return end if is_value and self.text[end] not in ("(", "{", "*", "&", ">") else 0

    def _is_called(self, start: int, after: int) -> bool:
        """Returns whether the name from `start` to `after` is followed by arguments or is constructed by `new`."""
        return self.text[after] in ("(", "{") or (self._follows_new(start) and self.text[after] != "*")

    def _follows_new(self, start: int) -> bool:
        return self.text[self.stream.opener.get(start - 1, start) - 1] == "new"  # perhaps as `new (place) Slot`

    def _unbound(self, index: int) -> None:
        stream, text = self.stream, self.text
        after = stream.after_template_arguments(index + 1, in_expression=True)
        if text[after] == "::":
            return
        written = self._expressions.ending_at(index)
        start = name_start(stream, index)[0]
        if self._is_initializer(index):
            self._add(index, Reference(UseKind.CALL, None, written, self._arity(after), CallContext.INITIALIZER))
        elif self._is_called(start, after):
            role = self._roles.get(start, CallContext.PLAIN)
            self._add(index, Reference(UseKind.CALL, None, written, max(self._arity(after), 0), role))
        elif text[start - 1] == "&" and start < index:  # perhaps `&Panel::show`
            self._add(index, Reference(UseKind.READ, None, written, arity=0))
        else:
            self._accesses(index, None, written)

    def _accesses(self, index: int, target: Target | None, written: NamePath | None) -> None:
        text = self.text
        after = index + 1
        while text[after] == "[":
            after = self.stream.after[after]
        start = index
        while text[start - 1] in _IN_POSTFIX_EXPRESSION or (text[start] != "this" and is_name(text[start - 1])):
            start -= 1
        is_changed = text[after] in _ASSIGNMENTS
        is_changed |= text[start - 1] in ("++", "--") and text[after] not in keywords.MEMBER_ACCESS
        is_changed &= not (text[start - 1] == "*" and text[after] not in ("++", "--"))  # `*p = 0` only reads p
        if is_changed:
            self._add(index, Reference(UseKind.WRITE, target, written))
        if not is_changed or text[after] != "=":
            self._add(index, Reference(UseKind.READ, target, written))

    def _operator(self, index: int, target: Target) -> None:
        token = self.text[index]
        if not target.is_implicit and (token == "operator" or target.name.removeprefix("operator").startswith(token)):
            stream = self._stream_of(index) if token in _SHIFTS and not target.path else None
            self._add(index, Reference(UseKind.CALL, target, stream))

    def _receiver(self, sign: int) -> NamePath:
        return self._expressions.ending_at(sign - 1)

    def _stream_of(self, shift: int) -> NamePath:
        """Returns the expression to the left of the first `<<` in a chain."""
        index = shift - 1
        while index not in self._streams and self.text[index] not in _BEFORE_STREAM:
            index = self.stream.opener.get(index, index) - 1
        self._streams[shift] = self._streams.get(index) or self._receiver(shift)
        return self._streams[shift]
