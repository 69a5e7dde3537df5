"""The linked system: the facts of all measured files, joined to each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from extractor.discovery.tree import SourceFile
from extractor.facts import ClassFacts, Code, FileFacts, FunctionFacts, UseKind


@dataclass(eq=False, repr=False, slots=True)
class File:
    """A measured file, linked to its classes and functions."""

    source: SourceFile
    facts: FileFacts
    known: dict[str, Class]  # all measured classes of its language, by key
    classes: list[Class] = field(default_factory=list)  # those that it defines
    functions: list[Function] = field(default_factory=list)  # those whose bodies it holds, or that have none
    regions: list[Region] = field(default_factory=list)


@dataclass(eq=False, repr=False, slots=True)
class Class:
    """A measured class, linked to its methods, nested classes, ancestors and subclasses."""

    facts: ClassFacts
    file: File
    methods: list[Function] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)  # its own text, then its methods', in whichever file
    nested: list[Class] = field(default_factory=list)
    parents: list[Class] = field(default_factory=list)
    children: list[Class] = field(default_factory=list)
    ancestors: set[Class] = field(default_factory=set)
    depth: int = 0


@dataclass(eq=False, repr=False, slots=True)
class Region:
    """A region of code, with the file and the class that it counts for."""

    code: Code
    file: File
    owner: Class | None


@dataclass(eq=False, repr=False, slots=True)
class Function(Region):
    """A method or free function, linked to its file and its class."""

    facts: FunctionFacts


@dataclass(eq=False, repr=False)
class System:
    """All measured files and classes of a tree, linked to each other."""

    files: list[File]
    classes: list[Class]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # those of a language's notes that could make a result wrong
    notes_of: dict[str, list[str]] = field(default_factory=dict)  # those of the notes that concern one language
    details: dict[str, Any] = field(default_factory=dict)  # `Extraction.details`, by language
    memo: dict[Hashable, Any] = field(default_factory=dict)  # for metrics that survey the whole system once

    def break_cycles(self) -> None:
        """Breaks reference cycles, so that memory is freed while the collector is paused. The facts stay intact.

        The links between files, classes and functions are cleared, so the system cannot be used afterwards.
        """
        for file in self.files:
            for links in (file.known, file.classes, file.functions, file.regions):
                links.clear()
        for each in self.classes:
            for part in (each.methods, each.regions, each.nested, each.children):
                part.clear()
        self.memo.clear()

    @cached_property
    def callers(self) -> dict[tuple[str, str, str], list[Function]]:
        """Returns the functions that call each target, keyed by its language, owner and member."""
        callers: defaultdict[tuple[str, str, str], list[Function]] = defaultdict(list)
        call = UseKind.CALL
        for file in self.files:
            language = file.source.language
            for function in file.functions:
                for use in function.code.uses:
                    if use.kind is call:
                        callers[language, use.owner, use.member].append(function)
        callers.default_factory = None
        return callers
