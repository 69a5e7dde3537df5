"""Converts libclang declarations to `Target` values that are equal in every translation unit."""

import re
from collections.abc import Callable, Container, Iterator

from extractor.cpp.compiler import libclang as clang
from extractor.cpp.compiler.libclang import Cursor, Kind, Type
from extractor.cpp.outline import FIND_BY_NAME, DeclarationKind, Target, is_operator

CLASSES = frozenset([Kind.STRUCT, Kind.UNION, Kind.CLASS, Kind.CLASS_TEMPLATE, Kind.PARTIAL_SPECIALIZATION])
FUNCTIONS = frozenset(
    [Kind.FUNCTION, Kind.METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.CONVERSION, Kind.FUNCTION_TEMPLATE]
)
_ALIASES = frozenset([Kind.TYPEDEF, Kind.ALIAS, Kind.ALIAS_TEMPLATE])
_REFERENCES = ("", " &", " &&")
_OTHER = Target(DeclarationKind.OTHER, "")
_UNNAMED = re.compile(r"\((?:unnamed|anonymous|lambda)[^()]*\)")  # which would hold the temporary folder's path
_MAX_TYPES = 200  # in one alias
_MAX_DEPTH = 16


class TargetFactory:
    """Creates and caches the `Target` of each declaration in one translation unit."""

    def __init__(self, place: Callable[[Cursor], tuple[str, int]], reachable: Container[str]) -> None:
        """Takes `place`, which returns a declaration's path in the tree (or "") and its line."""
        self._place, self._reachable = place, reachable
        self._known: dict[int, Target | None] = {}
        self._scopes: dict[int, str] = {}
        # True if a name was bound to a precompiled header that the unit does not include.
        self.bound_to_unincluded_header = False

    def of(self, declaration: Cursor) -> Target | None:
        """Returns the target for a declaration, or None for a local variable or a cursor that declares nothing."""
        node = declaration.node
        if node not in self._known:
            self._known[node] = self._describe(declaration)
        return self._known[node]

    def _describe(self, cursor: Cursor) -> Target | None:
        kind = cursor.kind
        if kind == Kind.PARAMETER or not clang.is_declaration(kind):
            return None
        if kind in CLASSES:
            return self._class(cursor)
        if kind in _ALIASES:
            return self._alias(cursor)
        if kind in FUNCTIONS:
            return self._function(cursor)
        if kind in (Kind.FIELD, Kind.VARIABLE):
            return self._variable(cursor)
        if kind == Kind.ENUM_CONSTANT and not self._place(cursor)[0]:
            return Target(DeclarationKind.CONSTANT, _name(cursor), self._scope(clang.parent(cursor)))
        return Target(DeclarationKind.OTHER, _name(cursor)) if kind != Kind.UNEXPOSED else None

    def _declared_at(self, cursor: Cursor) -> tuple[str, int]:
        path, line = self._place(clang.first_declaration(cursor))
        self.bound_to_unincluded_header |= bool(path) and path not in self._reachable
        return path, line

    def _class(self, cursor: Cursor) -> Target:
        defined = clang.definition(cursor)
        path, line = self._place(defined if defined.kind in CLASSES else cursor)
        if path and (defined.kind not in CLASSES or path not in self._reachable):
            path, line = FIND_BY_NAME, 0
        return Target(DeclarationKind.CLASS, _name(cursor), self._scope(clang.parent(cursor)), path, line)

    def _alias(self, cursor: Cursor) -> Target | None:
        path = self._place(cursor)[0]
        if cursor.kind == Kind.ALIAS_TEMPLATE:
            cursor = next((each for each in clang.children(cursor) if each.kind == Kind.ALIAS), cursor)
        if path and clang.is_invalid(cursor):
            return None
        classes = tuple(dict.fromkeys(self._classes_in(clang.type_of(cursor)))) if path else ()
        scope = self._scope(clang.parent(cursor))
        return Target(DeclarationKind.ALIAS, _name(cursor), scope, FIND_BY_NAME if path else "", classes=classes)

    def _classes_in(self, named: Type) -> Iterator[Target]:
        pending = [named]
        for _ in range(_MAX_TYPES):
            if not pending:
                return
            each = clang.canonical_type(pending.pop())
            arguments = [clang.argument_type(each, index) for index in range(clang.argument_count(each))]
            declaration = clang.type_declaration(each)
            if declaration.kind in CLASSES:
                # An instance's specialization is unknown until something needs the complete type.
                template = clang.template_of(declaration)
                target = self._class(template if template.kind in CLASSES else declaration)
                yield (
                    Target(DeclarationKind.CLASS, target.name, target.scope, FIND_BY_NAME)
                    if arguments and target.path
                    else target
                )
            parameters = [clang.parameter_type(each, index) for index in range(clang.parameter_count(each))]
            inner = [clang.pointee(each), clang.element(each), clang.result_type(each), *arguments, *parameters]
            pending += [part for part in reversed(inner) if part.kind]

    def _function(self, cursor: Cursor) -> Target:
        is_constructor = Kind.CONSTRUCTOR in (cursor.kind, clang.templated_kind(cursor))
        owner, is_implicit = self._owner(cursor), _is_implicit(cursor)
        while self.is_instance(cursor):
            cursor = clang.template_of(cursor)
        cursor = clang.first_declaration(cursor)
        path, line = self._declared_at(cursor)
        its_type = clang.type_of(cursor)
        qualifiers = " const" * bool(clang.is_const_method(cursor)) + _REFERENCES[clang.reference_qualifier(its_type)]
        return Target(
            DeclarationKind.CONSTRUCTOR if is_constructor else DeclarationKind.FUNCTION,
            _name(cursor),
            self._scope(clang.parent(cursor)),
            path,
            line,
            owner,
            signature=_UNNAMED.sub("", clang.display_name(cursor)) + qualifiers,
            symbol=clang.symbol(cursor) if path and not owner else "",
            arity=clang.parameter_count(its_type),
            is_implicit=is_implicit,
        )

    def is_instance(self, function: Cursor) -> bool:
        """Returns whether a function is a template instance, and not a specialization written in the tree."""
        template = clang.template_of(function)
        if template.kind not in FUNCTIONS or template.node == function.node:
            return False
        place = self._place(function)
        declarations = template, clang.first_declaration(template), clang.definition(template)
        return not place[0] or any(place == self._place(each) for each in declarations)

    def _variable(self, cursor: Cursor) -> Target | None:
        parent = clang.parent(cursor)
        if parent.kind in FUNCTIONS:
            return None
        if not (name := _name(cursor)):
            return _OTHER  # the hidden field of an anonymous union
        owner = self._owner(cursor)
        path = self._declared_at(cursor)[0] if owner else self._place(cursor)[0] and FIND_BY_NAME
        is_volatile = bool(owner) and bool(clang.is_volatile(clang.canonical_type(clang.type_of(cursor))))
        return Target(DeclarationKind.VARIABLE, name, self._scope(parent), path, owner=owner, is_volatile=is_volatile)

    def _owner(self, member: Cursor) -> Target | None:
        parent = clang.parent(member)
        return self.of(parent) if parent.kind in CLASSES else None

    def _scope(self, cursor: Cursor) -> str:
        if not clang.is_declaration(cursor.kind):
            return ""
        if cursor.node not in self._scopes:
            is_hidden = cursor.kind in (Kind.LINKAGE, Kind.UNEXPOSED) or clang.is_inline_namespace(cursor)
            parts = self._scope(clang.parent(cursor)), "" if is_hidden else _name(cursor)
            self._scopes[cursor.node] = "::".join(filter(None, parts))
        return self._scopes[cursor.node]


def _is_implicit(method: Cursor) -> bool:
    """Returns whether the compiler declared a method itself. It places such methods at their class's name."""
    places = (clang.position(clang.location(each)) for each in (method, clang.parent(method)))
    return bool(clang.is_defaulted(method)) and len(set(places)) == 1


def _name(cursor: Cursor) -> str:
    name = _UNNAMED.sub("", clang.spelling(cursor))
    return name if is_operator(name) else name.partition("<")[0]


def depth(base: Cursor, limit: int = _MAX_DEPTH) -> int:
    """Returns a class's depth of inheritance, ignoring a standard library's private helper classes.

    It counts at most `limit` levels.
    """
    if not limit:
        return 0
    template = clang.template_of(base)
    members = clang.children(clang.definition(template if template.kind in CLASSES else base))
    bases = (base_class(each) for each in members if each.kind == Kind.BASE)
    public = (each for each in bases if each.kind in CLASSES and not clang.spelling(each).startswith("_"))
    return max((1 + depth(each, limit - 1) for each in public if _name(each) != _name(base)), default=0)


def base_class(specifier: Cursor) -> Cursor:
    """Returns the declaration of the class that a base specifier names."""
    cursor: Cursor = clang.type_declaration(clang.canonical_type(clang.type_of(specifier)))
    return cursor
