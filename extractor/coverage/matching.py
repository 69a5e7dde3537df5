"""Matching coverage reports to the files, classes and methods of a tree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from extractor.coverage.known_files import KnownFiles
from extractor.coverage.paths import match_paths
from extractor.coverage.reports import Report, ReportedFile
from extractor.coverage.staleness import sign_of_staleness
from extractor.discovery.tree import Tree
from extractor.entities import Entity, class_entity
from extractor.linking.system import Class, File
from extractor.names import first_few
from extractor.snapshot import Snapshot

_NAMES_IN_A_NOTE = 3
_MOST_TO_COMPARE = 8  # among more files of one name, the one whose lines fit may do so by chance


@dataclass
class Coverage:
    """The line coverage of a tree, merged from several reports.

    A line is covered if any report says so. Code that no report mentions is unknown, and does not count as untested.
    """

    notes: list[str] = field(default_factory=list)
    _files: dict[str, File] = field(default_factory=dict)
    _lines: dict[str, dict[int, bool]] = field(default_factory=dict)

    @classmethod
    def of(cls, reports: Sequence[Report], snapshot: Snapshot) -> "Coverage":
        """Builds the coverage of a snapshot from reports. Its `notes` say which reports could not be used, and why."""
        if not reports:
            return cls()
        coverage = cls(_files={file.source.path: file for file in snapshot.system.files if file.facts.lines})
        known = KnownFiles(snapshot)
        for report in reports:
            coverage._add(report, known, snapshot.tree)
        if 0 < len(coverage._lines) < len(coverage._files):
            coverage.notes.append(f"Coverage is known for {len(coverage._lines):,} of {len(coverage._files):,} files.")
        return coverage

    def lines(self, path: str) -> Mapping[int, bool]:
        """Returns whether each executable line of a file was covered. It is empty if no report has the file."""
        return self._lines.get(path, {})

    def share(self, entity: Entity) -> float | None:
        """Returns the fraction of the entity's executable lines that were covered, or None if reports list none."""
        hits = self._hits(entity)
        return sum(hits) / len(hits) if hits else None

    def _hits(self, entity: Entity) -> list[bool]:
        if entity.level == "module":
            return self._hits_by_module.get(entity.name, [])
        if entity.level == "file":
            return list(self.lines(entity.file).values())
        if entity.file not in self._files:
            return []
        file = self._files[entity.file]
        if not entity.name:
            taken = [each.facts for each in file.functions if each.owner or entity.level == "method"]
            inside = {line for each in taken for line in range(each.first_line, each.last_line + 1)}
            return [hit for line, hit in self.lines(entity.file).items() if line not in inside]
        spans = [(entity.file, *entity.span)]
        if entity.level == "class":  # in C++ its methods' bodies may be anywhere
            methods = self._classes[entity].methods if entity in self._classes else []
            spans += [(each.file.source.path, each.facts.first_line, each.facts.last_line) for each in methods]
        places = {(path, line) for path, first, last in spans for line in range(first, last + 1)}
        return [self._lines[path][line] for path, line in places if line in self.lines(path)]

    @cached_property
    def _hits_by_module(self) -> dict[str, list[bool]]:
        hits: dict[str, list[bool]] = {}
        for path, lines in self._lines.items():
            hits.setdefault(self._files[path].source.module, []).extend(lines.values())
        return hits

    @cached_property
    def _classes(self) -> dict[Entity, Class]:
        return {class_entity(each, file): each for file in self._files.values() for each in file.classes}

    def _signs(self, reported: ReportedFile, paths: Collection[str], tree: Tree) -> dict[str, str] | None:
        """Returns each measured file's sign of staleness, or None if the lines cannot tell these files apart."""
        if len(paths) > _MOST_TO_COMPARE:
            return None
        signs = {path: sign_of_staleness(reported, self._files[path], tree) for path in paths if path in self._files}
        fits = sum(not sign for sign in signs.values())
        return None if fits > 1 or (fits and len(signs) < len(paths)) else signs

    def _add(self, report: Report, known: KnownFiles, tree: Tree) -> None:
        fitting, stale, unclear = defaultdict(list), {}, set()
        for reported, paths in match_paths(report, known):
            signs = self._signs(reported, paths, tree)
            if signs is None:
                unclear.add(reported.path)
            elif fits := [path for path, sign in signs.items() if not sign]:
                fitting[fits[0]].append(reported)
            elif len(signs) == len(paths):
                stale[min(paths)] = signs[min(paths)]
        for path in [path for path, records in fitting.items() if len({each.groups for each in records}) > 1]:
            unclear.add(fitting.pop(path)[0].path)  # several modules have such a file, and only one can be this
        subject = f"The coverage report {report.path}"
        named = _listed([f"{path} ({sign})" for path, sign in sorted(stale.items())])
        if unclear:
            self.notes.append(
                f"{subject} is not used where its path could mean several source files: {_listed(sorted(unclear))}. "
                "Pass each module's report from the folder where the build wrote it."
            )
        if len(stale) > len(fitting):
            self.notes.append(
                f"{subject} was made from another revision and is not used: it disagrees with {named}. "
                "Generate it again from this revision."
            )
            return
        if stale:
            self.notes.append(
                f"{subject} was made from another revision of these files and is not used for them: {named}. "
                "Generate it again from this revision."
            )
        elif not fitting and not unclear:
            self.notes.append(f"{subject} {_why_unmatched(report)}.")
        for path, records in fitting.items():
            lines = self._lines.setdefault(path, {})
            for record in records:
                lines.update({line: hit or lines.get(line, False) for line, hit in record.lines.items()})


def _why_unmatched(report: Report) -> str:
    if paths := [file.path for file in report.files.values() if file.lines]:
        return f"matches no measured file and is not used: it has {_listed(paths)}. Pass a report of this tree"
    return (
        "has no data on source lines and is not used. Compile with debug information, run the tests and generate "
        "it again"
    )


def _listed(names: Iterable[str]) -> str:
    return first_few([name if name.isprintable() else repr(name) for name in names], _NAMES_IN_A_NOTE)
