"""Detecting a coverage report that was made from another version of a file. No format records the revision."""

import re
from base64 import b64encode
from collections import defaultdict
from functools import cached_property
from hashlib import md5
from itertools import pairwise

from extractor.coverage.reports import ReportedFile
from extractor.coverage.scanning import read_source
from extractor.discovery.tree import Tree
from extractor.facts import Line
from extractor.lexing.comments import COMMENT_OR_LITERAL, strip_comments_and_literals
from extractor.linking.system import File
from extractor.names import simple_name

_MANGLED_START = re.compile(r"_?_Z(N[KVRO]*)?")
_MANGLED_LENGTH = re.compile(r"L?(\d{1,4})")
_LAMBDA = re.compile(r"[{'<]lambda|\$_\d")
_STATIC_INITIALIZER = re.compile(r"_GLOBAL__|__static_initialization")
_RENUMBERING = re.compile(r"^\s*#\s*(?:line\b|\d)", re.MULTILINE)
_MAKES_FUNCTIONS = re.compile(r"\s*[A-Z][A-Z\d_]+\b|.*\b(?:class|struct|union)\b")  # a macro, or implicit members
_LONGEST_HEADING = 30  # lines from a function's name to its opening brace


def sign_of_staleness(reported: ReportedFile, file: File, tree: Tree) -> str:
    """Describes the first sign that the report was made from another version of the file, or returns ""."""
    comparison = _Comparison(reported, file, tree)
    by_checksums = comparison.by_checksums()
    sign = comparison.by_lines() or comparison.by_functions() if by_checksums is None else by_checksums
    return "" if sign and comparison.is_renumbered() else sign


class _Comparison:
    """Compares a file with its record. The text is read only when there are checksums, or something looks wrong."""

    def __init__(self, reported: ReportedFile, file: File, tree: Tree) -> None:
        self._reported, self._path = reported, tree.location(file.source.path)
        self._kinds, self._is_cpp = file.facts.lines or b"", file.source.language == "cpp"
        self._functions = [each for each in file.facts.functions if each.has_body]

    def is_renumbered(self) -> bool:
        """Returns whether `#line` directives make the compiler's line numbers differ from the file's."""
        return self._is_cpp and bool(_RENUMBERING.search("\n".join(self._code)))

    def by_checksums(self) -> str | None:
        """Names the first line that differs from its checksum. Returns None if there are none of a known kind."""
        if not self._reported.checksums:
            return None
        lines = self._text.split("\n")
        spellings = [_checksums(line) for line in lines]
        if set().union(*spellings).isdisjoint(checksum for _, checksum in self._reported.checksums):
            return None
        for line, checksum in sorted(self._reported.checksums):
            if line > len(lines):
                return f"it has no line {line}"
            # The checksum of other text depends on the encoding in which the tool read it.
            if lines[line - 1].isascii() and checksum not in spellings[line - 1]:
                return f"line {line} has changed"
        return ""

    def by_lines(self) -> str:
        """Names the first listed line that cannot run."""
        # GCC puts the code that initialises globals at the end of the file, whatever is there.
        made_up = {line for name, line in self._reported.functions if _STATIC_INITIALIZER.search(name)}
        listed = sorted(self._reported.lines.keys() - made_up)
        if listed and listed[-1] > len(self._kinds):
            return f"it has no line {listed[-1]}"
        for line in listed:
            if self._is_empty(line) and not (self._is_cpp and line in self._in_regions):
                return f"line {line} is {'a comment' if self._kinds[line - 1] else 'blank'}"
        return ""

    def by_functions(self) -> str:
        """Names the first function that is not where the report has it."""
        spans, lines = defaultdict(list), defaultdict(list)
        for function in self._functions:
            if not function.is_constructor:  # a constructor also runs the fields' initialisers
                name = simple_name(function.name.partition("(")[0])
                spans[name].append(range(function.first_line, function.last_line + 1))
        for name, line in self._reported.functions:
            lines[_plain_name(name)].append(line)
        for name in sorted(spans.keys() & lines.keys() - {""}):
            # One is enough, because compilers add functions of the same name, such as bridge methods.
            is_there = any(line in span for line in lines[name] for span in spans[name])
            if not is_there and not (self._is_cpp and any(self._may_define(name, line) for line in lines[name])):
                return f"{name} is not at line {lines[name][0]}"
        return ""

    def _may_define(self, name: str, line: int) -> bool:
        """Returns whether a line may define a C++ function that is not measured.

        Such a function is defaulted, implicit, made by a macro, or in another arm of an `#ifdef`.
        """
        if not 0 < line <= len(self._code) or line in self._in_bodies:
            return False
        # gcov gives the line of the name, and llvm-cov that of the opening brace.
        before = re.split("[;}]", " ".join(self._code[max(line - _LONGEST_HEADING, 0) : line - 1]))[-1]
        heading = "".join((before + self._code[line - 1]).split())
        return name.replace(" ", "") in heading or bool(_MAKES_FUNCTIONS.match(self._code[line - 1]))

    def _is_empty(self, line: int) -> bool:
        return self._kinds[line - 1] in (0, Line.COMMENT)

    @cached_property
    def _text(self) -> str:
        return read_source(self._path)

    @cached_property
    def _code(self) -> list[str]:
        return strip_comments_and_literals(self._text, "cpp").split("\n")

    @cached_property
    def _in_bodies(self) -> set[int]:
        return {line for each in self._functions for line in range(each.line + 1, each.last_line + 1)}

    @cached_property
    def _in_regions(self) -> set[int]:
        """The lines that llvm-cov may list though they have no code, because it lists every line of a region.

        They are in a string or a macro, or between two listed lines. In a function, all code after them is listed too.
        """
        listed = self._reported.lines
        unbroken = COMMENT_OR_LITERAL["cpp"].sub(
            lambda m: m[0].replace("\n", "\\\n" if m[0][0] == '"' else "\n"), self._text
        )
        found = {at for at, text in enumerate(unbroken.split("\n"), 2) if text.endswith("\\")}
        # The build may have skipped any line between two directives.
        directives = {at for at, text in enumerate(self._code, 1) if text.lstrip().startswith("#")}
        ends = {each.last_line for each in self._functions} - self._in_outer_bodies()
        partly_listed: set[int] = set()
        for each in self._functions:
            span = range(each.line, min(each.last_line, len(self._kinds)) + 1)
            body = range(next((line for line in span if line in listed), span.stop), span.stop)
            if directives.isdisjoint(body) and not all(line in listed or self._is_empty(line) for line in body):
                partly_listed.update(body)
        code = [line for line in range(1, len(self._kinds) + 1) if not self._is_empty(line)]
        for above, below in pairwise(code):
            are_listed = all(line in listed or line in directives for line in (above, below))
            if are_listed and above not in ends and above not in partly_listed:
                found.update(range(above + 1, below))
        return found

    def _in_outer_bodies(self) -> set[int]:
        """Returns the lines after which a function goes on, though one of a local class may end there."""
        return {line for each in self._functions for line in range(each.line, each.last_line)}


def _checksums(line: str) -> set[str]:
    """Returns the MD5 of a line in hex, as gcovr writes it, and in base64, as lcov does. lcov keeps a CR."""
    digests = [md5((line + end).encode(errors="replace"), usedforsecurity=False).digest() for end in ("", "\r")]
    return {text for digest in digests for text in (digest.hex(), b64encode(digest).decode().rstrip("="))}


def _plain_name(name: str) -> str:
    """Returns a function's unqualified name, or "" for a lambda or a mangled name that is too complex to read."""
    start = _MANGLED_START.match(name)
    if not start:
        return "" if _LAMBDA.search(name) else simple_name(name.replace("(anonymous namespace)", "").partition("(")[0])
    plain, at = "", start.end()
    while length := _MANGLED_LENGTH.match(name, at):
        at = length.end() + int(length[1])
        plain = name[length.end() : at]
        if not start[1]:
            return plain
    return plain if name[at : at + 1] == "E" else ""
