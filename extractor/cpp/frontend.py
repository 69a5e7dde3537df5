"""Reads the C and C++ files of a tree, with or without the compiler, and returns their facts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from extractor.cpp.joining.facts import OutlineJoiner
from extractor.cpp.joining.libraries import Libraries
from extractor.cpp.outline import FileOutline
from extractor.cpp.outline_builder import failed
from extractor.cpp.project import sources
from extractor.cpp.project.headers import portable
from extractor.cpp.summary import summarise
from extractor.cpp.symbols import FileDetails
from extractor.cpp.uncompiled.outlines import outline_project
from extractor.discovery.scratch import scratch_folder
from extractor.discovery.tree import SourceFile, Tree
from extractor.errors import SourceError
from extractor.facts import Extraction, Import
from extractor.running.run import Run

_IMPORT_KINDS: tuple[Literal["io", "net", "concurrent"], ...] = ("io", "net", "concurrent")


def extract(tree: Tree, files: list[SourceFile], run: Run, *, binds_names: bool = True) -> Extraction:
    """Returns the facts of the given C and C++ files. Without `binds_names` they have no uses."""
    libraries = Libraries(tree.settings.libraries.get("cpp", {}))
    paths = sorted(portable(file.path) for file in files)
    project = sources.load(tree, paths, run.cache)
    found = _compile(project, run) if binds_names else outline_project(project, run)
    for path in set(paths) - found.keys():
        found[path] = failed(path, project.refused.get(path, "libclang did not read it"), None)
    outlines = [found[path] for path in paths]
    run.begin("Binding C++" if binds_names else "Linking")
    joiner = OutlineJoiner(outlines, libraries)
    joiner.complete()
    for outline in outlines:
        outline.facts.imports = list(_imports(project, outline, libraries))
    facts = [replace(found[portable(file.path)].facts, path=file.path) for file in files]
    if not binds_names:
        return Extraction(facts, [*project.warnings, *project.notes], warnings=project.warnings)
    notes, warnings = summarise(project, outlines, joiner.calls)
    return Extraction(facts, notes, warnings=warnings, details=_details(project, files, found, joiner))


def _compile(project: sources.Project, run: Run) -> dict[str, FileOutline]:
    # Imported here, so that libclang is loaded only to bind names.
    from extractor.cpp.compiler.mirror import Mirror
    from extractor.cpp.compiler.schedule import Scheduler

    try:
        with scratch_folder() as folder:
            return Scheduler(Mirror(project, Path(folder).resolve()), run).outlines()
    except OSError as error:
        raise SourceError(f"cannot write temporary files: {error.strerror}; free some space or set TMPDIR") from error


def _details(
    project: sources.Project, files: list[SourceFile], outlines: dict[str, FileOutline], joiner: OutlineJoiner
) -> dict[str, FileDetails]:
    """Returns what `bodies` needs to know of each file that could be parsed, by its path."""
    symbols = joiner.symbols()
    paths = {path: file.path for file in files if outlines[path := portable(file.path)].facts.parse != "failed"}
    details = {}
    for path, original in paths.items():
        source = project.files[path]
        included = [*project.forced.get(path, ()), *(each.path for each in source.includes)]
        includes = [paths[each] for each in included if each in paths]
        details[original] = FileDetails(source.text, outlines[path].preprocessing, includes, symbols[path])
    return details


def _imports(project: sources.Project, outline: FileOutline, libraries: Libraries) -> Iterator[Import]:
    for include in project.files[outline.facts.path].includes if outline.includes else ():
        if include.line in outline.includes and include.path not in project.flags:
            kinds = (kind for kind in _IMPORT_KINDS if libraries.is_in(f"{kind}_headers", include.name))
            yield from (Import(kind, include.name, include.line) for kind in kinds)
