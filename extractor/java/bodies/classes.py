"""Builds a file's classes, with their fields and methods."""

from collections.abc import Iterator
from typing import cast

from tree_sitter import Node

from extractor.bodies import syntax as ast
from extractor.bodies.unit import ClassDeclaration, FieldDeclaration, Method
from extractor.facts import ClassFacts
from extractor.java import operations as op
from extractor.java.bind.symbols import ClassSymbol
from extractor.java.bodies import lombok
from extractor.java.bodies.annotations import guard_texts, parse_lock, simple_names, written_annotations
from extractor.java.bodies.builder import BodyBuilder
from extractor.java.bodies.tracing import TracedFile
from extractor.java.bodies.types import class_type, convert
from extractor.java.declarations import CONSTRUCTOR, Annotations, Flag
from extractor.java.lower.classes import CLASS_KINDS
from extractor.java.lower.members import FIELD_KINDS, METHOD_KINDS, visibility_of
from extractor.java.lower.state import line_of


def build_classes(file: TracedFile, is_parsed_in_full: bool) -> list[ClassDeclaration]:
    """Returns a Java file's classes with their fields and method bodies, each before those inside it.

    A class too broken to resolve is left out. Unless `is_parsed_in_full`, all are marked as incomplete.
    """
    classes = []
    for facts in file.state.facts.classes:
        if symbol := file.binder.class_named(facts.key):
            classes.append(built := _ClassBuilder(file, facts, symbol).build())
            built.is_complete &= is_parsed_in_full
    return classes


class _ClassBuilder:
    def __init__(self, file: TracedFile, facts: ClassFacts, symbol: ClassSymbol) -> None:
        self._file, self._symbol, self._builder = file, symbol, BodyBuilder(file, symbol)
        self._annotations: Annotations = {}
        self._components: list[Node] = []  # of a record
        self._class = ClassDeclaration(
            symbol.key,
            class_type(symbol),
            file.path,
            facts.line,
            outer=symbol.enclosing_classes[1].key if facts.outer else "",
            is_anonymous=facts.is_anonymous,
            has_unknown_base=symbol.missing_ancestor is not None,
        )

    def build(self) -> ClassDeclaration:
        built = self._class
        for node in self._file.state.declarations[self._symbol.name]:
            if node.type in CLASS_KINDS:
                self._read_head(node)
            elif node.type in METHOD_KINDS:
                built.methods.append(self._method(node))
            elif node.type in FIELD_KINDS:
                built.fields += self._fields(node, node.children_by_field_name("declarator"))
            elif node.type == "enum_constant":
                built.fields += self._fields(node, [node])
            else:
                built.methods.append(self._initializer(node))
        built.is_complete = not self._builder.gaps
        return built

    def _read_head(self, node: Node) -> None:
        self._annotations = written_annotations(self._builder, node)
        self._class.annotations = simple_names(self._annotations)
        if components := node.child_by_field_name("parameters"):
            self._components = components.named_children
            for each in self._components:
                self._class.fields += self._fields(
                    each, [each.named_children[-1] if each.type == "spread_parameter" else each]
                )

    def _fields(self, node: Node, declarators: list[Node]) -> Iterator[FieldDeclaration]:
        builder, owner = self._builder, self._symbol
        annotations = written_annotations(builder, node)
        for declarator in declarators:
            name, line = builder.text(declarator.child_by_field_name("name")), line_of(declarator)
            if name not in owner.fields:  # only in broken code
                continue
            flags = owner.fields[name].declared.flags
            value = node if node.type == "enum_constant" else declarator.child_by_field_name("value")
            field = FieldDeclaration(
                owner.key,
                name,
                convert(owner.fields[name].type),
                self._file.path,
                line,
                visibility_of(flags),
                is_static=bool(flags & Flag.STATIC),
                is_final=bool(flags & (Flag.FINAL | Flag.ENUM_CONSTANT))
                or owner.is_interface
                or node in self._components,
                is_volatile=bool(flags & Flag.VOLATILE),
                value=builder.expression(value) if value else None,
                annotations=simple_names(annotations),
            )
            for text in guard_texts(annotations)[:1]:
                field.guarded_by = parse_lock(builder, name if text in ("itself", "<self>") else text, line)
            lombok.apply_field_defaults(builder, field, annotations, self._annotations)
            yield field

    def _method(self, node: Node) -> Method:
        builder, owner = self._builder, self._symbol
        entry = cast(op.EnterMethod, self._file.binder.operation_at(builder.slots[node.id]))
        facts, symbol = self._file.state.facts.functions[entry.index], owner.methods[entry.position]
        listed, annotations = node.child_by_field_name("parameters"), written_annotations(builder, node)
        is_compact, is_constructor = node.type == "compact_constructor_declaration", symbol.name == CONSTRUCTOR
        method = Method(
            owner.key,
            facts.member,
            facts.name,
            self._file.path,
            facts.line,
            None,
            builder.parameters(listed.named_children if listed else self._components if is_compact else []),
            convert(symbol.returns),
            "constructor" if is_constructor else "method",
            visibility_of(symbol.flags),
            is_static=bool(symbol.flags & Flag.STATIC),
            is_overridable=not is_constructor and self._is_overridable(facts.name, symbol.flags),
            annotations=simple_names(annotations),
        )
        method.requires = [
            parse_lock(builder, text, facts.line, method.parameters) for text in guard_texts(annotations)
        ]
        self._add_body(method, node, node.child_by_field_name("body"))
        if method.body and symbol.flags & Flag.SYNCHRONIZED:
            line, name = method.line, owner.declared.simple_name or owner.name
            lock = ast.Constant(line, f"{name}.class") if method.is_static else ast.This(line, owner.key)
            method.body = ast.Block(line, [ast.Synchronized(line, lock, method.body)], method.body.last_line)
        lombok.add_locking(builder, self._class, method, annotations)
        return method

    def _is_overridable(self, name: str, flags: int) -> bool:
        """Returns whether a method can be overridden, or may itself override another."""
        owner = self._symbol
        if flags & (Flag.PRIVATE | Flag.STATIC):
            return False
        if not ((flags | owner.declared.flags) & Flag.FINAL or self._class.is_anonymous or owner.declared.is_record):
            return True
        return any(base.is_missing or name in base.methods_by_name for base in owner.supertypes if base is not owner)

    def _initializer(self, node: Node) -> Method:
        is_static = node.type == "static_initializer"
        name = "<static initializer>" if is_static else "<initializer>"
        member = f"{name}#{len(self._class.methods)}"
        method = Method(self._symbol.key, member, name, self._file.path, line_of(node), None, kind="initializer")
        method.visibility, method.is_static = "private", is_static
        self._add_body(method, node, node)
        return method

    def _add_body(self, method: Method, declaration: Node, body: Node | None) -> None:
        gaps = self._builder.gaps
        method.body = self._builder.block(body) if body else None
        is_cut_short = declaration.end_byte > len(self._file.state.text_bytes)  # the parser closed its braces
        method.is_complete = gaps == self._builder.gaps and not declaration.has_error and not is_cut_short
