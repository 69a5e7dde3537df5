"""Matching coverage reports to the files, classes and methods of a tree."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from extractor.coverage.paths import match_paths
from extractor.coverage.reports import Report
from extractor.coverage.staleness import sign_of_staleness
from extractor.entities import Entity, class_entity
from extractor.linking.system import File
from extractor.names import first_few
from extractor.snapshot import Snapshot

_NAMES_IN_A_NOTE = 3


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
        for report in reports:
            coverage._add(report, snapshot)
        if 0 < len(coverage._lines) < len(coverage._files):
            coverage.notes.append(f"Coverage is known for {len(coverage._lines):,} of {len(coverage._files):,} files.")
        return coverage

    def lines(self, path: str) -> Mapping[int, bool]:
        """Returns whether each executable line of a file was covered. It is empty if no report has the file."""
        return self._lines.get(path, {})

    def share(self, entity: Entity) -> float | None:
        """Returns the fraction of the entity's executable lines that were covered, or None if no report has any."""
        hits = self._hits(entity)
        return sum(hits) / len(hits) if hits else None

    def _hits(self, entity: Entity) -> list[bool]:
        if entity.level == "module":
            paths = [path for path in self._lines if self._files[path].source.module == entity.name]
            return [hit for path in paths for hit in self._lines[path].values()]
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
            methods = [method for each in file.classes if class_entity(each, file) == entity for method in each.methods]
            spans += [(each.file.source.path, each.facts.first_line, each.facts.last_line) for each in methods]
        places = {(path, line) for path, first, last in spans for line in range(first, last + 1)}
        return [self._lines[path][line] for path, line in places if line in self.lines(path)]

    def _add(self, report: Report, snapshot: Snapshot) -> None:
        fitting, stale, unclear = defaultdict(list), {}, []
        for reported, paths in match_paths(report, snapshot.tree):
            signs = {path: sign_of_staleness(reported, self._files[path]) for path in paths if path in self._files}
            fits = [path for path, sign in signs.items() if not sign]
            if len(fits) == 1:
                fitting[fits[0]].append(reported)
            elif fits:
                unclear.append(reported.path)
            elif len(signs) == len(paths):
                stale[paths[0]] = signs[paths[0]]
        subject = f"The coverage report {report.path}"
        named = _listed([f"{path} ({sign})" for path, sign in sorted(stale.items())])
        if unclear:
            self.notes.append(
                f"{subject} is not used for paths that fit several files: {_listed(unclear)}. "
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
    return "has no lines and is not used. Compile with debug information, run the tests and generate it again"


def _listed(names: list[str]) -> str:
    return first_few([name if name.isprintable() else repr(name) for name in names], _NAMES_IN_A_NOTE)
