"""Writes the C++ notes of the run summary."""

from collections import Counter
from collections.abc import Iterator, Sequence

from extractor.cpp.outline import FileOutline
from extractor.cpp.project.sources import Project
from extractor.names import first_few

_HEADERS_NAMED = 8
_FIELDS_NAMED = 3


def summarise(project: Project, files: Sequence[FileOutline], calls: Counter[str]) -> tuple[list[str], list[str]]:
    """Returns the notes for the user on how C++ was measured, and those of them that are warnings.

    The warnings are about unusable compile commands and missing headers. `calls` counts calls by how they were bound.
    """
    headers = list(_missing_header_notes(project, files, calls))
    return [*project.warnings, *project.notes, *headers, *_partly_measured_notes(files)], [
        *project.warnings,
        *headers[:1],
    ]


def _missing_header_notes(project: Project, files: Sequence[FileOutline], calls: Counter[str]) -> Iterator[str]:
    missing = Counter(
        include.name
        for file in files
        if file.includes
        for include in project.files[file.facts.path].includes
        if include.is_missing and include.directive and file.includes.get(include.line)
    )
    if missing:
        names = sorted(missing, key=lambda name: (-missing[name], name))
        yield f"C++: headers not found: {first_few(names, _HEADERS_NAMED)}."
        yield (
            f"C++: complexity is measured without these headers, but {calls['name'] / (calls.total() or 1):.1%} "
            "of calls were matched to their functions by name only. To resolve more, pass each library's include "
            "folder with -I, or pass --compile-commands."
        )


def _partly_measured_notes(files: Sequence[FileOutline]) -> Iterator[str]:
    if fields := [f"{file.facts.path}:{line}" for file in files for line in file.branching_fields]:
        places = first_few(fields, _FIELDS_NAMED)
        yield f"C++: branches in a lambda that initializes a field are left out of every method's complexity: {places}."
    functions = sum(each.facts.has_body and not each.facts.is_linked for file in files for each in file.functions)
    if functions:
        yield (
            f"C++: functions that #if leaves out of this configuration have no coupling metrics: {functions:,}. "
            "To measure them, define their macros with -D."
        )
