"""The regions of the measured code that the line tracer follows: the methods, or the classes."""

from collections.abc import Iterable
from typing import Literal

from extractor.entities import Entity
from extractor.facts import IS_CODE
from extractor.linking.system import File


class Regions:
    """Ranges of lines, numbered from 1, each of which belongs to a method or a class.

    A method has one region. A C++ class has one more for each method that is defined outside it.
    """

    def __init__(self, level: Literal["class", "method"], files: Iterable[File]) -> None:
        self.level = level
        self.entities: dict[int, Entity] = {}
        self.line_counts = {file.source.path: len(file.facts.lines or b"") for file in files}
        # By path: each region's number, first line and last line.
        self.spans: dict[str, list[tuple[int, int, int]]] = {path: [] for path in self.line_counts}

    def add(self, entity: Entity, file: File, first: int, last: int) -> None:
        """Adds a region for these lines of the file. It starts at the first of them that has code."""
        self.entities[number := len(self.entities) + 1] = entity
        lines = (file.facts.lines or b"")[first - 1 : last]
        first += max(lines.translate(IS_CODE).find(1), 0)
        self.spans[file.source.path].append((number, first, last))

    def method_names(self) -> list[str]:
        """Returns the distinct names of the regions' methods, in order. There are none if the regions are classes."""
        return sorted({entity.name for entity in self.entities.values() if entity.level == "method"})

    def enclosing(self) -> list[int]:
        """Returns, for each region's number, the number of the region that contains it, or 0."""
        enclosing = [0] * (len(self.entities) + 1)
        for spans in self.spans.values():
            around: list[tuple[int, int]] = []
            for number, _, last in sorted(spans, key=lambda span: (span[1], -span[2])):
                while around and around[-1][1] < last:
                    around.pop()
                enclosing[number] = around[-1][0] if around else 0
                around.append((number, last))
        return enclosing
