"""Gets every file's outline with the least parsing. Shared headers are measured in translation units of their own."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import msgspec

from extractor.cpp import outline_builder
from extractor.cpp.compiler.mirror import Mirror
from extractor.cpp.compiler.parsing import ParseResult
from extractor.cpp.compiler.unit_compiler import Compiler
from extractor.cpp.outline import FileOutline
from extractor.cpp.project import units
from extractor.cpp.project.units import TranslationUnit
from extractor.running.failure import Failure
from extractor.running.run import Run

_TEXT_PER_UNIT = 2_500_000  # of shared headers: well within the time limit, though each such unit skims them all
_decode_outlines = msgspec.msgpack.Decoder(list[FileOutline]).decode


class Scheduler:
    """Decides which translation units to parse, and retries the files that they missed."""

    def __init__(self, mirror: Mirror, run: Run) -> None:
        self._mirror, self._project, self._run = mirror, mirror.project, run
        self._roots = units.choose_roots(self._project, self._project.flags)
        self._outlines: dict[str, FileOutline] = {}

    @cached_property
    def _first(self) -> Compiler:
        quick = Compiler(self._mirror, self._run, self._roots, with_constexpr=False)
        return self._exact if quick.needs_constexpr else quick

    @cached_property
    def _exact(self) -> Compiler:
        return Compiler(self._mirror, self._run, self._roots, with_constexpr=True)

    def outlines(self) -> dict[str, FileOutline]:
        """Parses the project, and returns each measured file's outline by its path.

        A file that libclang never reached has no entry. A file that failed to parse has an outline that says why.
        """
        project = self._project
        shared = self._shared_units()
        rest = project.flags.keys() - {path for unit in shared for path in unit.measured}
        failed = self._measure([*shared, *units.plan(project, self._roots, rest)])
        # A condition may have kept a header out of its unit.
        rest = project.flags.keys() - self._outlines.keys() - failed
        self._measure(units.plan(project, units.choose_roots(project, rest), rest))
        # Parse the rest one by one. Bodies in included headers are skipped, so a failure is then the file's own.
        rest = project.flags.keys() - self._outlines.keys()
        self._measure([units.alone(project, path) for path in sorted(rest)])
        return self._outlines

    def _shared_units(self) -> list[TranslationUnit]:
        unclaimed = set(self._project.flags)
        found: list[TranslationUnit] = []
        for flags, group in self._first.groups.items():
            parts: defaultdict[tuple[int, bool], list[str]] = defaultdict(list)
            size = 0
            for path in sorted(unclaimed.intersection(group.held)):
                size += len(self._project.files[path].text)
                # An error in a function's body can spoil its class for the other headers, so those bodies stay apart.
                parts[size // _TEXT_PER_UNIT, path in group.with_errors].append(path)
            found += (
                TranslationUnit(flags, group.headers.headers, tuple(part)) for part in parts.values() if group.headers
            )
            unclaimed.difference_update(group.held)
        return found

    def _measure(self, planned: Sequence[TranslationUnit]) -> set[str]:
        """Parses the `planned` units, stores their outlines, and returns the files of the units that failed."""
        files = self._project.files
        planned = sorted(planned, key=lambda unit: -sum(len(files[path].text) for path in unit.measured))
        results = self._first.results(planned)
        if again := [unit for unit, each in results.items() if isinstance(each, ParseResult) and each.needs_constexpr]:
            results |= self._exact.results(again)
        failed: set[str] = set()
        for unit, result in results.items():
            if not isinstance(result, Failure):
                self._outlines |= {each.facts.path: each for each in _decode_outlines(result.files)}
                continue
            failed.update(unit.measured)
            if unit.measured == unit.roots[-1:]:
                path = unit.measured[0]
                self._outlines[path] = outline_builder.failed(path, result.reason, files[path].text)
        return failed
