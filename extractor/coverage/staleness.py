"""Whether a report was made from the text that a file has now. No format says which revision it is of."""

import re
from collections import defaultdict

from extractor.coverage.reports import ReportedFile
from extractor.facts import Line
from extractor.linking.system import File
from extractor.names import simple_name

_MANGLED_START = re.compile(r"_?_Z(N[KVRO]*)?")
_MANGLED_LENGTH = re.compile(r"L?(\d{1,4})")


def sign_of_staleness(reported: ReportedFile, file: File) -> str:
    """The first sign that the report is of another revision, or "" if there is none."""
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
        # One is enough, as compilers add namesakes of their own, such as bridge methods.
        if not any(line in span for line in lines[name] for span in spans[name]):
            return f"{name} is not at line {lines[name][0]}"
    return ""


def _plain_name(name: str) -> str:
    """A function's own name, or "" for a mangled one that is more than a list of names."""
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
