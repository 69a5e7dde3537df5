"""Reading coverage reports: JaCoCo XML, lcov tracefiles and Cobertura XML."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import TextIOWrapper
from pathlib import Path
from typing import TextIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from extractor.errors import SourceError

_FORMATS = "JaCoCo XML, an lcov tracefile or Cobertura XML"
_HEAD_BYTES = 4096
_LCOV_START = re.compile(r"^(?:TN|SF):", re.MULTILINE)
_LCOV_FUNCTION = re.compile(r"(\d+),(?:\d+,)?(.*)")


@dataclass
class ReportedFile:
    """The lines and functions that a coverage report lists for one source file."""

    path: str  # as the report has it
    groups: tuple[str, ...] = ()  # the module and those around it, outermost first, in an aggregate JaCoCo report
    lines: dict[int, bool] = field(default_factory=dict)  # for each line that can be covered, whether it was
    functions: list[tuple[str, int]] = field(default_factory=list)  # the tool's name for each, and a line in it
    checksums: set[tuple[int, str]] = field(default_factory=set)  # of the text of lines, if an lcov tracefile has them

    def add(self, line: int, is_covered: bool) -> None:
        """Records an executable line. It stays covered once any record says that it is."""
        if line > 0:  # compilers put code of their own on line 0
            self.lines[line] = is_covered or self.lines.get(line, False)


@dataclass
class Report:
    """The contents of one coverage report, in a form that is the same for all formats."""

    path: Path
    roots: list[str] = field(default_factory=list)  # Cobertura's <sources>
    is_jacoco: bool = False  # JaCoCo names a Java file by its package, and not by its folders
    name: str = ""  # JaCoCo's title, which is often the module's name
    files: dict[tuple[str, tuple[str, ...]], ReportedFile] = field(default_factory=dict)

    def file(self, path: str, groups: tuple[str, ...] = ()) -> ReportedFile:
        """Returns the entry for a source file, and creates it if needed. A report may list a file several times."""
        return self.files.setdefault((path, groups), ReportedFile(path, groups))


def read_coverage(files: Sequence[str | Path]) -> list[Report]:
    """Reads coverage reports, and detects the format of each from its content.

    Raises a SourceError if a file cannot be read, or is in no known format.
    """
    return [_read(path) for path in dict.fromkeys(map(Path, files))]


def _read(path: Path) -> Report:
    report = Report(path)
    try:
        with path.open("rb") as stream:
            head = stream.peek(_HEAD_BYTES)
            ascii_head = head.replace(b"\0", b"").decode("ascii", "ignore").lstrip()
            # PowerShell's `>` writes UTF-16, whatever the XML declares.
            text = TextIOWrapper(stream, "utf-16" if b"\0" in head else "utf-8-sig", "replace")
            if ascii_head.startswith("<"):
                _read_xml(report, text)
            elif _LCOV_START.search(ascii_head):
                _read_lcov(report, text)
            else:
                raise SourceError(_not_a_report(path, head))
    except OSError as error:
        raise SourceError(f"the coverage report {path} cannot be read: {error.strerror}; pass {_FORMATS}") from error
    except DefusedXmlException as error:
        raise SourceError(
            f"{path} declares XML entities, which no coverage tool does; pass the report as the tool wrote it"
        ) from error
    except (ParseError, ValueError, LookupError) as error:
        raise SourceError(
            f"the coverage report {path} is damaged or incomplete ({error}); generate it again"
        ) from error
    return report


def _not_a_report(path: Path, head: bytes) -> str:
    if not head.strip():
        return f"the coverage report {path} is empty; run the tests with coverage and generate it again"
    if head.startswith(b"\x01\xc0\xc0"):
        return f"{path} is JaCoCo's execution data, which has no lines; pass the XML report that JaCoCo makes from it"
    if head.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        return f"{path} is compressed; unpack it and pass the report inside"
    return f"{path} is not a coverage report that can be read; pass {_FORMATS}"


def _read_lcov(report: Report, lines: Iterable[str]) -> None:
    """Reads the records that geninfo(1) describes. Functions are in FN records, or since lcov 2.2 in FNL and FNA."""
    file = None
    starts: dict[str, int] = {}  # the first line of each function, by its index in this file's records
    for line in lines:
        kind, _, value = line.strip().partition(":")
        if kind == "SF":
            file, starts = report.file(value), {}
        elif kind == "end_of_record":
            file = None
        elif file and kind == "DA":
            number, hits, *checksum = value.split(",")
            file.add(int(number), float(hits) > 0)
            if any(checksum) and int(number) > 0:
                file.checksums.add((int(number), checksum[0].rstrip("=")))
        elif file and kind == "FNL":
            index, start = value.split(",")[:2]
            starts[index] = int(start)
        elif file and kind == "FNA":
            index, _, name = value.split(",", 2)
            if index in starts:
                file.functions.append((name, starts[index]))
        elif file and kind == "FN" and (match := _LCOV_FUNCTION.match(value)):
            file.functions.append((match[2], int(match[1])))
    if file:
        raise ValueError("its last record has no end_of_record")


def _read_xml(report: Report, stream: TextIO) -> None:
    events: Iterator[tuple[str, Element]] = iterparse(stream, ("start", "end"))
    _, root = next(events)
    if root.tag == "report":
        report.is_jacoco, report.name = True, root.get("name", "")
        _read_jacoco(report, events)
    elif root.tag == "coverage" and ("line-rate" in root.attrib or not root.attrib):
        _read_cobertura(report, events)
    else:
        raise SourceError(f"{report.path} is another kind of XML or HTML (<{root.tag[:40]}>); pass {_FORMATS}")


def _read_jacoco(report: Report, events: Iterator[tuple[str, Element]]) -> None:
    groups: tuple[str, ...] = ()
    package = ""
    for event, element in events:
        if event == "start":
            if element.tag == "group":
                groups += (element.attrib["name"],)
            elif element.tag == "package":
                package = element.attrib["name"].replace(".", "/")
        elif element.tag == "group":
            groups = groups[:-1]
        elif element.tag == "line" and not element.attrib.keys() & {"ci", "mi"}:
            raise SourceError(
                f"the coverage report {report.path} lists lines but does not say which ran, like that of "
                "gcovr --jacoco; pass the report of gcovr --lcov or gcovr --cobertura"
            )
        elif element.tag == "class":
            if name := element.get("sourcefilename"):
                file = report.file(posixpath.join(package, name), groups)
                methods = element.iterfind("method[@line]")
                file.functions += ((each.attrib["name"], int(each.attrib["line"])) for each in methods)
            element.clear()
        elif element.tag == "sourcefile":
            file = report.file(posixpath.join(package, element.attrib["name"]), groups)
            for line in element.iterfind("line"):
                file.add(int(line.attrib["nr"]), int(line.get("ci", 0)) > 0)
            element.clear()


def _read_cobertura(report: Report, events: Iterator[tuple[str, Element]]) -> None:
    for event, element in events:
        if event == "start":
            continue
        if element.tag == "source" and element.text:
            report.roots.append(element.text.strip())
        elif element.tag == "class":
            file = report.file(element.attrib["filename"])
            for line in element.iterfind("lines/line"):
                file.add(int(line.attrib["number"]), float(line.attrib["hits"]) > 0)
            for method in element.iterfind("methods/method"):
                name = method.get("name", "")
                file.functions += ((name, int(line.attrib["number"])) for line in method.findall("lines/line")[:1])
            element.clear()
