"""Listing the names in a source file without a parser. Names in comments and strings do not count."""

import re
import string
from collections import defaultdict
from functools import cached_property

from extractor.discovery.text import Location, RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Tree
from extractor.facts import Language
from extractor.lexing.comments import COMMENT_OR_LITERAL

_CPP_NOT_CODE = re.compile(COMMENT_OR_LITERAL["cpp"].pattern + r'|#[ \t]*(?:include|import)[ \t]*["<]([^">\n]+)[">]')
_JAVA_HEADING = re.compile(r"(package|import)\s+(static\s+)?([\w$.*\s]+);")
_MEMBER = re.compile(r"(?:\.|->)\s*\w+")
_PUNCTUATION = string.punctuation.replace("_", "").replace("$", "")
_TO_WORDS = str.maketrans(dict.fromkeys(_PUNCTUATION, " "))


def read_source(path: Location) -> str:
    """Returns the text of a file, or "" if it cannot be read as text."""
    try:
        return decode(read_bytes(path))
    except RefusedFileError:
        return ""


class JavaScan:
    """The package, the imports and the words of a Java file."""

    def __init__(self, path: Location) -> None:
        self.code = COMMENT_OR_LITERAL["java"].sub(" ", read_source(path))
        self.package = ""
        self.imports: set[str] = set()
        self.static_imports: set[str] = set()
        end = 0
        for match in _JAVA_HEADING.finditer(self.code.partition("{")[0]):
            name, end = "".join(match[3].split()), match.end()
            if match[1] == "package":
                self.package = name
            else:
                (self.static_imports if match[2] else self.imports).add(name)
        # A class may be imported only for a Javadoc link, so only the names after the imports count.
        self.code = " ".join([*self.static_imports, self.code[end:]])
        self.words = set(self.code.translate(_TO_WORDS).split())

    @cached_property
    def imported(self) -> dict[str, str]:
        """Maps each imported simple name to its qualified name."""
        return {name.rpartition(".")[2]: name for name in self.imports}


class CppScan:
    """The includes and the names of a C++ file."""

    def __init__(self, path: Location) -> None:
        pieces = _CPP_NOT_CODE.split(read_source(path))  # code, a raw string's delimiter, a header, code, and so on
        self.code = " ".join(pieces[::3])
        self.includes = [name.replace("\\", "/") for name in pieces[2::3] if name]

    @cached_property
    def names(self) -> dict[str, set[str]]:
        """Maps each name to the scopes written before it with `::`, or to "" where it has none.

        Names after `.` or `->` are left out.
        """
        names = defaultdict(set)
        for chain in set(_MEMBER.sub(" ", self.code).replace("::", "\0").translate(_TO_WORDS).split()):
            parts = chain.split("\0")
            for qualifier, name in zip(["", *parts], parts, strict=False):
                names[name].add(qualifier)
        return dict(names)


class SourceScanner:
    """Scans the files of a tree for names on request, and remembers each result."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._java: dict[str, JavaScan] = {}
        self._cpp: dict[str, CppScan] = {}

    def java(self, path: str) -> JavaScan:
        """Returns the package, imports and words of a Java file."""
        return self._java.get(path) or self._java.setdefault(path, JavaScan(self.tree.location(path)))

    def cpp(self, path: str) -> CppScan:
        """Returns the includes and names of a C++ file."""
        return self._cpp.get(path) or self._cpp.setdefault(path, CppScan(self.tree.location(path)))

    def prepare(self, path: str, language: Language) -> None:
        """Scans a file in advance, so that later requests for it are quick."""
        _ = self.java(path) if language == "java" else self.cpp(path).names
