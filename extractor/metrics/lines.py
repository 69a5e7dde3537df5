"""Counts of lines."""

from extractor.facts import Line
from extractor.linking.system import File
from extractor.metrics.metric import ABOVE_METHODS, UNDERSTAND, Family, at_function
from extractor.metrics.scope import Scope, cached_per_scope, function_lines
from extractor.places import Place

FAMILY = Family("Lines", UNDERSTAND)

_ANY, _BLANK = -1, 0
_MATCHES = {
    bit: bytes(bit == _ANY or bool(flags & bit) or flags == bit for flags in range(256))
    for bit in (_ANY, _BLANK, Line.CODE, Line.COMMENT, Line.DECLARATIVE, Line.EXECUTABLE)
}


def count_lines(lines: bytes, bit: int) -> int:
    """Counts the lines that have a given `Line` flag."""
    return lines.translate(_MATCHES[bit]).count(1)


def code_lines_of(file: File) -> int:
    """Returns the number of code lines in a file."""
    return count_lines(file.facts.lines or b"", Line.CODE)


def _count(name: str, label: str, definition: str, bit: int) -> None:
    FAMILY.metric(name, label, definition, local=True)(lambda scope: count_lines(scope.lines, bit))


def _average(name: str, label: str, bit: int) -> None:
    def evidence(scope: Scope) -> list[Place]:
        return [at_function(each, f"{count_lines(function_lines(each), bit)} {label}") for each in scope.functions]

    definition = f"The mean of `{name.replace('Avg', 'Count')}` over the functions, not rounded; 0 with none."

    @FAMILY.metric(name, f"{label} per method", definition, levels=ABOVE_METHODS, evidence=evidence, local=True)
    def average(scope: Scope) -> float:
        return count_lines(_all_function_lines(scope), bit) / (len(scope.functions) or 1)


@cached_per_scope
def _all_function_lines(scope: Scope) -> bytes:
    return b"".join(map(function_lines, scope.functions))


_count("CountLine", "lines", "All lines. A Java class or method starts at its Javadoc.", _ANY)
_count("CountLineBlank", "blank lines", "Lines with nothing but white space, also inside a block comment.", _BLANK)
_count(
    "CountLineCode",
    "lines of code",
    "Lines that hold code. Lines under `#if 0` are not code; those for another platform are.",
    Line.CODE,
)
_count("CountLineComment", "comment lines", "Lines that hold a comment. A line can be code as well.", Line.COMMENT)


@FAMILY.metric("FileSLOC", "lines of code in its file", levels=("method",), source="faultrank", local=True)
def file_lines(scope: Scope) -> int:
    """The `SLOC` of the file that holds the method."""
    key = file_lines, scope.file
    if key not in scope.system.memo:
        scope.system.memo[key] = code_lines_of(scope.file)
    return int(scope.system.memo[key])


@FAMILY.metric("RatioCommentToCode", "comment lines per line of code", local=True)
def comment_ratio(scope: Scope) -> float:
    """`CountLineComment` divided by `CountLineCode`; 0 with no code."""
    code = count_lines(scope.lines, Line.CODE)
    return count_lines(scope.lines, Line.COMMENT) / code if code else 0


_count(
    "CountLineCodeDecl",
    "declarative lines",
    """Lines of the package, imports, annotations, heads of types and methods, fields and local variables. In Java, as
    in Understand, so are `static {`, an initialiser's last line and all lines of an array's bare `{...}`, but the
    heads of an anonymous class's members are executable.""",
    Line.DECLARATIVE,
)
_count(
    "CountLineCodeExe",
    "executable lines",
    "Lines of executable statements and initialisers. A lone closing brace is neither executable nor declarative.",
    Line.EXECUTABLE,
)
_average("AvgLine", "lines", _ANY)
_average("AvgLineBlank", "blank lines", _BLANK)
_average("AvgLineCode", "lines of code", Line.CODE)
_average("AvgLineComment", "comment lines", Line.COMMENT)
