"""From a tree to its linked system."""

from importlib import import_module
from itertools import chain

from extractor.discovery.tree import SourceFile, Tree
from extractor.errors import SourceError
from extractor.facts import Extraction, FileFacts
from extractor.linking.linker import link
from extractor.linking.system import System
from extractor.metrics.summary import summarise
from extractor.running.memory import collector_paused
from extractor.running.run import Run


@collector_paused()
def measure(tree: Tree, run: Run) -> System:
    measured: list[tuple[SourceFile, FileFacts]] = []
    notes: dict[str, list[str]] = {}
    for language in sorted({file.language for file in tree.files}):
        files = [file for file in tree.files if file.language == language]
        run.begin("Reading the source")
        # Imported by name, so that a Java tree does not wait for libclang to load.
        extraction: Extraction = import_module(f"extractor.{language}").extract(tree, files, run)
        measured += zip(files, extraction.files, strict=True)
        notes[language] = extraction.notes
    for _, facts in measured:
        if facts.parse == "ok" and not any(facts.lines or b""):
            facts.parse, facts.problem = "failed", "the file is empty"
    if all(facts.parse == "failed" for _, facts in measured):
        first, others = measured[0][1], f", and {len(measured) - 1:,} more files failed" if measured[1:] else ""
        raise SourceError(
            f"nothing could be measured: {first.path}: {first.problem}{others}; name a tree of source text"
        )
    run.begin("Linking")
    system = link(measured)
    system.notes, system.notes_of = [*summarise(system), *chain(*notes.values()), *tree.notes], notes
    return system
