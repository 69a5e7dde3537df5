"""Parses Java with tree-sitter, and works around the few forms that its grammar lacks.

A repair rewrites such a form as one that the grammar knows, keeping every byte offset. Names are still read from the
real code, so `super(x)` parsed as `$uper(x)` is a call whose name is "super".
"""

import re
import unicodedata
from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Language, Node, Parser

JAVA = Language(tree_sitter_java.language())

_NAME = rb"[\w$\x80-\xff]+"
_ASSERT_AS_NAME = re.compile(rb"(?:\.\s*|\b(?:void|boolean|int)\s+)assert\b")
_ENUM_AS_NAME = re.compile(rb"\benum\b(?!\s+" + _NAME + rb"\s*(?:\{|implements\b))")
_LATER_KEYWORD = re.compile(rb"\b(?:record|sealed|permits|yield|module|open)\b")
_WHEN = re.compile(rb"\bwhen\b")
_CONSTRUCTOR_CALL = re.compile(rb"(?<![\w$>])(?:super|this)(?=\s*\()")
_CONSTRUCTOR_TYPE_ARGUMENTS = re.compile(rb"<[^;{}()]{1,500}?>(?=\s*(?:super|this)\s*\()")
_PLAIN_IMPORTS = re.compile(rb"(?:import (?:static )?+(?!static\b)[A-Za-z]\w*+(?:\.[A-Za-z]\w*+)++;\s*+)++")
_MODULE_IMPORT = re.compile(rb"\bimport\s+module\s(?=\s*\w)")
_ANNOTATION = rb"@[\w.]+\s*(?:\([^()]*\)\s*)?"
_VARARGS_ANNOTATIONS = re.compile(rb"(?:" + _ANNOTATION + rb")+(?=\.\.\.)")
_PATTERN_MODIFIERS = re.compile(rb"\bfinal\b|" + _ANNOTATION)
_CASE_LABEL = re.compile(rb"(?<=\bcase\b)(?:(?!->|\bwhen\b)[^:;{}])*")
_RECORD_TEST = re.compile(rb"\binstanceof\s+(?:final\s+)?[\w$.]+\s*(?:<[^(){};]*>\s*)?\(")
_UNNAMED = re.compile(rb"\b_\b")
_UNDERSCORE_METHOD = re.compile(rb"\b_(?=\s*\()")
_NUMBER = re.compile(rb"\b\d\w*")
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_STRAY_QUOTE = re.compile(rb"""("\d+"|'\d+')|["']""")
_BRACKETS = re.compile(rb"\([^()]*\)|<[^<>()]*>")


def parse(code: bytes) -> Node:
    """Returns the syntax tree of the code. If it has errors, returns the repaired version with the fewest."""
    if b"assert" in code and _ASSERT_AS_NAME.search(code):  # before Java 1.4, `assert(x);` is a call
        code = _without_assertions(code)
    parser, attempts = Parser(JAVA), []
    for spelling in _repair_attempts(code):
        root = parser.parse(spelling).root_node
        if not root.has_error:
            return root
        attempts.append(root)
    return min(attempts, key=lambda tree: sum(1 + node.end_byte - node.start_byte for node in errors(tree)))


def with_short_imports(code: bytes) -> bytes:
    """Respells the name in each import as one word, which the parser reads sooner."""
    head, brace, rest = code.partition(b"{")  # in a class, an import must stay an error
    return _PLAIN_IMPORTS.sub(lambda match: match[0].replace(b".", b"$"), head) + brace + rest


def _repair_attempts(code: bytes) -> Iterator[bytes]:
    yield code
    yield (code := _repair(code))
    if b"assert" in code:  # an inherited method, as JUnit 3 had: `assert("why", x);`
        yield _without_assertions(code)
    if _LATER_KEYWORD.search(code):  # a file in which one of them names a class is older than them all
        yield _LATER_KEYWORD.sub(_as_name, code)
    if (unclosed := code.count(b"{") - code.count(b"}")) > 0:
        yield code + b"}" * unclosed
        yield _completed(code)


def _without_assertions(code: bytes) -> bytes:
    return re.sub(rb"\bassert\b", b"$ssert", code)


def _completed(code: bytes) -> bytes:
    """Repairs a truncated file: drops its unfinished statement and closes its open brackets."""
    end = 1 + max(map(code.rfind, b";{}"))
    closers: list[bytes] = []
    for bracket in re.findall(rb"[(){}]", code[:end]):
        if bracket in b"({":
            closers.append(b"}" if bracket == b"{" else b")")
        elif closers:
            closers.pop()
    ending = b"".join(reversed(closers)).replace(b")}", b");}")
    return code[:end] + re.sub(rb"[^\n]", b" ", code[end:]) + (ending or b"}")


def errors(root: Node) -> Iterator[Node]:
    """Yields the outermost error or missing nodes, in source order."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        elif node.has_error:
            pending += reversed(node.children)


def _blank(match: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", match[0])


def _as_name(match: re.Match[bytes]) -> bytes:
    return b"$" + match[0][1:]


def _plain_number(match: re.Match[bytes]) -> bytes:
    """Rewrites number forms that the grammar lacks: `0_7`, `1__0` and `07f`."""
    return re.sub(rb"^0(?=\d)", b"1", match[0].replace(b"_", b"0"))


def _plain_letters(match: re.Match[bytes]) -> bytes:
    """Replaces currency signs and invisible characters, which Java allows in names, with `$`."""
    letters = match[0].decode()
    return "".join(
        "$" * len(each.encode()) if unicodedata.category(each) in ("Sc", "Cf") else each for each in letters
    ).encode()


def _repair(code: bytes) -> bytes:
    code = _STRAY_QUOTE.sub(lambda match: match[1] or b"#", code)  # still an error, but it swallows no lines
    code = _NUMBER.sub(_plain_number, code)
    code = _NOT_ASCII.sub(_plain_letters, code)
    code = _UNDERSCORE_METHOD.sub(b"$", code)  # gettext's name, until Java 9
    code = _ENUM_AS_NAME.sub(_as_name, code)
    code = _CONSTRUCTOR_TYPE_ARGUMENTS.sub(_blank, code)
    code = _CONSTRUCTOR_CALL.sub(_as_name, code)  # it may follow other statements, or an outer instance
    code = _MODULE_IMPORT.sub(lambda match: match[0][:-1] + b".", code)
    code = _VARARGS_ANNOTATIONS.sub(_blank, code)
    guards = {label.end() for label in _CASE_LABEL.finditer(code)}
    code = _WHEN.sub(lambda match: match[0] if match.start() in guards else _as_name(match), code)
    code = _CASE_LABEL.sub(lambda match: _repair_label(match[0]), code)
    respelled = bytearray(code)
    for test in _RECORD_TEST.finditer(code):
        end, depth = test.end(), 1
        while depth and end < len(code):
            depth += (code[end] == ord("(")) - (code[end] == ord(")"))
            end += 1
        respelled[test.start() : end] = _repair_pattern(code[test.start() : end])
    return bytes(respelled)


def _repair_pattern(pattern: bytes) -> bytes:
    """Blanks the modifiers in a record pattern and joins its qualified names, since the grammar accepts neither."""
    return _PATTERN_MODIFIERS.sub(_blank, pattern).replace(b".", b"$")


def _repair_label(label: bytes) -> bytes:
    flat, count = label, 1
    while count:
        flat, count = _BRACKETS.subn(_blank, flat)
    if b"," in flat and (_UNNAMED.search(label) or b"()" in label):
        return _UNNAMED.sub(b" ", flat)  # `case A _, B(_)` becomes `case A, B`
    return _repair_pattern(label) if re.search(rb"\bfinal\b|@|[\w>]\s*\(", label) else label
