"""Collecting the bindings of the files that a translation unit measures."""

from collections.abc import Container, Mapping

from msgspec.structs import replace

from extractor.cpp.compiler import libclang as clang
from extractor.cpp.compiler.libclang import CONTINUE, RECURSE, Cursor, Kind, TranslationUnit
from extractor.cpp.compiler.mirror import HEADING_LINES, Mirror
from extractor.cpp.compiler.targets import CLASSES, FUNCTIONS, Targets, base_class, depth
from extractor.cpp.outline import Bindings, Sort, Target, is_operator, short_name

_REFERENCES = frozenset(
    [Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.MEMBER_REF, Kind.NAME_EXPRESSION, Kind.MEMBER_EXPRESSION]
)
_NOTABLE = _REFERENCES | FUNCTIONS | {Kind.CALL, Kind.OVERLOADS_REF, Kind.BASE}
_CONTAINERS = frozenset([Kind.NAMESPACE, Kind.LINKAGE, Kind.UNEXPOSED])


class Walk:
    def __init__(self, mirror: Mirror, measured: Mapping[int, Bindings], reachable: Container[str]) -> None:
        self._mirror, self._measured = mirror, measured
        self._paths: dict[int, str] = {0: ""}
        self.targets = Targets(self._place, reachable)

    def collect(self, unit: TranslationUnit) -> None:
        clang.visit(unit.root, self._visit_declaration)

    def _place(self, cursor: Cursor) -> tuple[str, int]:
        file, line, _ = clang.position(clang.location(cursor))
        if file not in self._paths:
            self._paths[file] = self._mirror.path_of(clang.file_name(file))
        path = self._paths[file]
        return path, line - HEADING_LINES if path else 0

    def _visit_declaration(self, cursor: Cursor) -> int:
        kind = cursor.kind
        if kind in _CONTAINERS:  # a header may be included inside one
            return RECURSE
        if kind in Kind.PREPROCESSING and kind != Kind.MACRO_USE:
            return CONTINUE
        file, line, _ = clang.position(clang.location(cursor))
        bindings = self._measured.get(file)
        if bindings and kind == Kind.MACRO_USE:
            bindings.macros.append((line - HEADING_LINES, *self._place(clang.referenced(cursor))))
        elif bindings and not (kind in FUNCTIONS and self.targets.is_instance(cursor)):
            self._visit(cursor)
            clang.visit(cursor, self._visit)
        return CONTINUE

    def _visit(self, cursor: Cursor) -> int:
        kind = cursor.kind
        if kind in _NOTABLE and (target := self._target(cursor, kind)):
            file, line, column = clang.position(clang.location(cursor))
            if (bindings := self._measured.get(file)) is None:
                return RECURSE
            line -= HEADING_LINES
            if kind in FUNCTIONS:
                bindings.functions.setdefault((line, short_name(target.name)), []).append(target)
            elif kind == Kind.BASE:
                bindings.depths[target.qualified] = depth(base_class(cursor))
            elif kind == Kind.CALL:  # an inner construction replaces a conversion that starts where it does
                bindings.constructors[line, column] = target
            elif is_operator(target.name) or target.name.startswith("~"):
                bindings.operators[line, column] = target
            else:
                bindings.names[line, column, target.name] = target
        return RECURSE

    def _target(self, cursor: Cursor, kind: int) -> Target | None:
        of = self.targets.of
        if kind in _REFERENCES:
            return of(clang.referenced(cursor))
        if kind == Kind.CALL:
            callee = clang.referenced(cursor)
            return of(callee) if callee.kind == Kind.CONSTRUCTOR else None
        if kind == Kind.BASE:
            base = base_class(cursor)
            return target if base.kind in CLASSES and (target := of(base)) and not target.path else None
        if kind == Kind.OVERLOADS_REF:
            # A call that depends on a template's parameter. One into the tree is bound later, by name and arity.
            first = clang.overload(cursor, 0)
            target = of(first) if first.kind in FUNCTIONS and not self._place(first)[0] else None
            return replace(target, signature=target.name) if target and target.sort is Sort.FUNCTION else None
        return of(cursor)
