"""Lowers a whole file: its package, its imports and its top-level classes."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

import grammars
from extractor.discovery.text import RefusedFileError
from extractor.facts import IS_CODE, FileFacts, Import, Line
from extractor.java.declarations import Header
from extractor.java.lower.annotations import record_import
from extractor.java.lower.classes import CLASS_KINDS, lower_class, lower_implicit_class
from extractor.java.lower.parsing import errors, parse, with_short_imports
from extractor.java.lower.source import Source, strip
from extractor.java.lower.state import ANNOTATIONS, LoweringState, line_of, mark
from extractor.java.lower.token_counts import count_tokens
from extractor.java.operations import Body
from extractor.java.signatures import MAX_TYPE_DEPTH

MAX_NESTING = 20_000
_FRAMES_PER_LEVEL = 5
_MANY_ANGLE_BRACKETS = re.compile(rb"<(?:[^<;{}]*+<){%d}" % (MAX_TYPE_DEPTH // 2))  # a wildcard is a level too
# A merge conflict's first marker, or all from the end of its first side. Git may add the common ancestor after `|`.
_CONFLICT = re.compile(r"^<{7} .*|^(?:\|{7} .*|={7})\n(?:(?![<>]{7} |={7}$).*\n)*+(?:>{7} .*)?", re.MULTILINE)


def lower(text: str, stem: str) -> tuple[Header, Body]:
    """Parses a Java file into its declarations (Header), and its facts and unresolved operations (Body).

    `stem`, the file name without `.java`, names an implicit class. A syntax error marks the facts as partial or failed.
    """
    source, root, problem = read(text)
    state = LoweringState(source)
    header = lower_top_level(state, root, stem)
    facts = state.facts
    if problem := problem or _problem(root, source):
        if not facts.classes:
            return Header(), Body(FileFacts(path="", parse="failed", problem=problem, lines=source.lines))
        facts.parse, facts.problem = "partial", problem
    count_tokens(source.code, state.spans, state.shifts)
    facts.lines = _with_kinds(source.lines, state.declarative, state.executable)
    return header, Body(facts, state.operations)


def read(text: str) -> tuple[Source, Node, str]:
    """Returns a file's source and syntax tree, and a description of its merge conflict if it has one.

    Of a conflict, only the first side is parsed.
    """
    indented = strip(text)
    source = indented.unindented()  # which is parsed a sixth sooner
    root, problem = parse(with_short_imports(source.code)), ""
    if root.has_error:  # how the parser recovers depends on how many bytes it must skip
        source, root = indented, parse(indented.code)
    if root.has_error and (conflict := re.search("^<{7} ", text, re.MULTILINE)):
        line = text.count("\n", 0, conflict.start()) + 1
        problem = f"a merge conflict at line {line}; only its first side is measured"
        source = strip(_CONFLICT.sub(lambda match: "\n" * match[0].count("\n"), text))
        root = parse(source.code)
    return source, root, problem


def _with_kinds(lines: bytes, *marks: bytearray) -> bytes:
    """Adds the DECLARATIVE and EXECUTABLE flags to code lines. All lines are processed at once, as one big integer."""
    plain, is_code, declarative, executable = (
        int.from_bytes(each, "little") for each in (lines, lines.translate(IS_CODE), *marks)
    )
    kinds = (declarative & is_code) * Line.DECLARATIVE | (executable & is_code) * Line.EXECUTABLE
    return (plain | kinds).to_bytes(len(lines), "little")


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """Raises the recursion limit for deeply nested code. This is safe, as Python-to-Python calls use no C stack."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(MAX_NESTING * _FRAMES_PER_LEVEL)
    try:
        yield
    except RecursionError:
        raise RefusedFileError(f"code nested more deeply than the limit of {MAX_NESTING:,} levels") from None
    finally:
        sys.setrecursionlimit(before)


def _problem(root: Node, source: Source) -> str:
    if error := next(errors(root), None):
        return f"syntax error at line {min(line_of(error), len(source.lines))}"
    if source.unclosed_comment is not None:
        return f"the comment at line {source.unclosed_comment + 1} is never closed"
    if root.end_byte > len(source.code):
        return "a closing brace is missing"
    stray = next((node for node in root.named_children if node.type.endswith("_statement")), None)
    return f"a statement outside any class at line {line_of(stray)}" if stray else _too_deep_type(root, source)


def _too_deep_type(root: Node, source: Source) -> str:
    pending = [(root, 0)] if _MANY_ANGLE_BRACKETS.search(source.code) else []
    while pending:
        node, depth = pending.pop()
        if depth > MAX_TYPE_DEPTH:
            return f"the type at line {line_of(node)} is nested more deeply than the limit of {MAX_TYPE_DEPTH} levels"
        pending += [(child, depth + (node.type in ("type_arguments", "wildcard"))) for child in node.named_children]
    return ""


@_deep_recursion()
def lower_top_level(state: LoweringState, root: Node, stem: str) -> Header:
    """Translates a whole syntax tree into facts and operations in `state`, and returns the file's declarations.

    `stem` names the implicit class of methods that are outside any class.
    """
    header = Header()
    members = []
    pending = list(reversed(root.named_children))
    while pending:
        node = pending.pop()
        if node.is_error:
            pending += reversed(node.named_children)
        elif node.type in ("package_declaration", "import_declaration", "module_declaration"):
            _lower_directive(state, node, header)
        else:
            members.append(node)
    has_loose_methods = any(node.type in ("method_declaration", "constructor_declaration") for node in members)
    # A compact source file's classes are members of its implicit class. In a broken file they stand beside it.
    if not has_loose_methods or root.has_error:
        header.classes += [lower_class(state, node) for node in members if node.type in CLASS_KINDS]
        members = [node for node in members if node.type not in CLASS_KINDS]
    if has_loose_methods:
        header.imports_modules = True  # such a file implicitly imports java.base
        header.classes.append(lower_implicit_class(state, stem, members))
    return header


def _lower_directive(state: LoweringState, node: Node, header: Header) -> None:
    state.code.declarations += 1
    mark(state.declarative, node)
    words = " ".join(state.text(child) for child in node.named_children if child.type not in ANNOTATIONS)
    name = "".join(words.split()).replace("*", ".*")
    if node.type == "package_declaration":
        state.package = header.package = name
    elif node.type == "import_declaration":
        if words.split()[:1] == ["module"]:
            header.imports_modules = True
            return
        is_static = any(child.type == "static" for child in node.children)
        (header.static_imports if is_static else header.imports).append(name)
        record_import(state, name)
        for kind, package in grammars.load("java")["imports"].items():
            if name.startswith(f"{package}."):
                state.facts.imports.append(Import(kind, name, line_of(node)))
