"""Walks libclang's syntax tree and collects the bindings of the measured files."""

from collections.abc import Container, Mapping

from msgspec.structs import replace

from extractor.cpp.compiler import libclang as clang
from extractor.cpp.compiler.libclang import CONTINUE, RECURSE, ClangTranslationUnit, Cursor, Kind
from extractor.cpp.compiler.mirror import HEADING_LINES, Mirror
from extractor.cpp.compiler.targets import CLASSES, FUNCTIONS, TargetFactory, base_class, depth
from extractor.cpp.outline import Bindings, DeclarationKind, MacroClass, Target, is_operator, short_name

_REFERENCES = frozenset(
    [Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.MEMBER_REF, Kind.NAME_EXPRESSION, Kind.MEMBER_EXPRESSION]
)
_NOTABLE = _REFERENCES | FUNCTIONS | {Kind.CALL, Kind.OVERLOADS_REF, Kind.BASE}
_KEYWORDS = {Kind.CLASS: "class", Kind.UNION: "union"}
_CONTAINERS = frozenset([Kind.NAMESPACE, Kind.LINKAGE, Kind.UNEXPOSED])


class BindingCollector:
    """Visits a translation unit, and records what each name in the measured files refers to."""

    def __init__(self, mirror: Mirror, measured: Mapping[int, Bindings], reachable: Container[str]) -> None:
        self._mirror, self._measured = mirror, measured
        self._paths: dict[int, str] = {0: ""}
        self._macro_ends: dict[tuple[int, int, int], tuple[int, int, int]] = {}  # of libraries' macros, by their starts
        self.targets = TargetFactory(self._place, reachable)

    def collect(self, unit: ClangTranslationUnit) -> None:
        """Fills in the `Bindings` of each measured file."""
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
            self._macro(cursor, line - HEADING_LINES, bindings)
        elif bindings and not (kind in FUNCTIONS and self.targets.is_instance(cursor)):
            self._visit(cursor)
            clang.visit(cursor, self._visit)
        return CONTINUE

    def _macro(self, use: Cursor, line: int, bindings: Bindings) -> None:
        macro = clang.referenced(use)
        path, defined = self._place(macro)
        bindings.macros.append((line, path, defined))
        if path not in self._mirror.project.flags:
            start, end = clang.extent(use)
            self._macro_ends[start] = end
            if clang.takes_arguments(macro):
                bindings.library_macros.add(clang.spelling(use))

    def _class(self, cursor: Cursor) -> None:
        start, end = clang.extent(cursor)
        after, target = self._macro_ends.get(start), self.targets.of(cursor)
        if not (after and target and target.name and clang.is_definition(cursor)):
            return
        if clang.extent(clang.parent(cursor))[0] == start and clang.parent(cursor).kind in CLASSES:
            return  # a member that the macro adds
        bindings = self._measured[start[0]]
        given = (each for each in clang.children(cursor) if each.kind == Kind.BASE and clang.extent(each)[0] < after)
        bases = [base for each in given if (base := self.targets.of(base_class(each))) and base.name]
        name = clang.position(clang.location(cursor))
        places = [(line - HEADING_LINES, column) for _, line, column in (start, after, name, end)]
        bindings.names |= {(*places[0], base.name): base for base in bases}
        keyword = _KEYWORDS.get(cursor.kind, "struct")
        declared = MacroClass(keyword, target.name, [base.qualified for base in bases], places)
        bindings.macro_classes += [declared] * (declared not in bindings.macro_classes)

    def _visit(self, cursor: Cursor) -> int:
        kind = cursor.kind
        if kind in CLASSES and self._macro_ends:
            self._class(cursor)
        elif kind in _NOTABLE and (target := self._target(cursor, kind)):
            file, line, column = clang.position(clang.location(cursor))
            if (bindings := self._measured.get(file)) is None:
                return RECURSE
            line -= HEADING_LINES
            if kind in FUNCTIONS:
                bindings.functions.setdefault((line, short_name(target.name)), []).append(target)
            elif kind == Kind.BASE:
                bindings.bases[line, column] = target
                bindings.depths[target.qualified] = 0 if target.path else depth(base_class(cursor))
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
            return of(base) if base.kind in CLASSES else None
        if kind == Kind.OVERLOADS_REF:
            # A call that depends on a template's parameter. One into the tree is bound later, by name and arity.
            first = clang.overload(cursor, 0)
            target = of(first) if first.kind in FUNCTIONS and not self._place(first)[0] else None
            if not target or target.kind is not DeclarationKind.FUNCTION:
                return None
            return target if clang.overload_count(cursor) == 1 else replace(target, signature=target.name)
        return of(cursor)
