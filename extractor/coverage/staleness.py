"""Detecting a coverage report that was made from another version of a file. No format records the revision."""

import re
from collections import defaultdict

from extractor.coverage.reports import ReportedFile
from extractor.facts import Line
from extractor.linking.system import File
from extractor.names import simple_name

_MANGLED_START = re.compile(r"_?_Z(N[KVRO]*)?")
_MANGLED_LENGTH = re.compile(r"L?(\d{1,4})")


def sign_of_staleness(reported: ReportedFile, file: File) -> str:
    """Describes the first sign that the report was made from another version of the file, or returns ""."""
    kinds = file.facts.lines or b""
    if (last := max(reported.lines)) > len(kinds):
        return f"it has no line {last}"
    for line in sorted(reported.lines):
        if kinds[line - 1] in (0, Line.COMMENT):
            return f"line {line} is {'a comment' if kinds[line - 1] else 'blank'}"
    spans, lines = defaultdict(list), defaultdict(list)
    for function in file.facts.functions:
        if function.has_body and not function.is_constructor:  # a constructor also runs the fields' initialisers
            name = simple_name(function.name.partition("(")[0])
            spans[name].append(range(function.first_line, function.last_line + 1))
    for name, line in reported.functions:
        lines[_plain_name(name)].append(line)
    for name in sorted(spans.keys() & lines.keys() - {""}):
        # One is enough, because compilers add functions of the same name, such as bridge methods.
        if not any(line in span for line in lines[name] for span in spans[name]):
            return f"{name} is not at line {lines[name][0]}"
    return ""


def _plain_name(name: str) -> str:
    """Returns a function's unqualified name, or "" for a lambda or a mangled name that is too complex to read."""
    start = _MANGLED_START.match(name)
    if not start:
        return "" if "{lambda" in name else simple_name(name.partition("(")[0])
    plain, at = "", start.end()
    while length := _MANGLED_LENGTH.match(name, at):
        at = length.end() + int(length[1])
        plain = name[length.end() : at]
        if not start[1]:
            return plain
    return plain if name[at : at + 1] == "E" else ""
