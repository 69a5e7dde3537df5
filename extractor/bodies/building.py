"""Asks the front end of each language for its units."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

from extractor.bodies.unit import Unit
from extractor.discovery.tree import Tree
from extractor.facts import Language
from extractor.linking.system import System
from extractor.running.run import Run


class UnitSource(NamedTuple):
    """All that a worker needs to parse one Java file, or one C++ header with its sources, for the hazard rules."""

    language: Language
    files: Sequence[str]
    key: bytes  # it covers everything that the unit depends on
    details: Any  # only the front end of the language reads them

    def build(self) -> Unit:
        """Parses the files again, and returns their classes, fields and method bodies as a Unit."""
        unit: Unit = _front_end(self.language).build_unit(self.details)
        return unit


def unit_sources(tree: Tree, system: System, run: Run) -> list[UnitSource]:
    """Returns a UnitSource for each Java file, and each C++ header with its sources. The tree must still be open.

    The names in `system` must be bound for C++. A Java unit binds its own as it is built.
    """
    return [
        UnitSource(language, each.files, each.key, each)
        for language in sorted({file.source.language for file in system.files})
        for each in _front_end(language).unit_inputs(tree, system, run)
    ]


def _front_end(language: Language) -> Any:
    # Imported by name, so that a Java tree does not wait for libclang to load.
    return import_module(f"extractor.{language}.bodies")
