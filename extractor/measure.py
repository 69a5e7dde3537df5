"""Parsing the files of a tree and linking them into one system."""

from contextlib import ExitStack
from enum import Enum
from functools import partial
from importlib import import_module
from itertools import chain

from extractor.discovery.tree import SourceFile, Tree
from extractor.errors import SourceError
from extractor.facts import Extraction, Language
from extractor.linking.linker import link
from extractor.linking.system import System
from extractor.metrics.summary import summarise
from extractor.running.background import in_background
from extractor.running.memory import collector_paused
from extractor.running.run import Run

Extractions = dict[tuple[Language, bool], Extraction]  # by the language, and whether its names are bound


class Binding(Enum):
    """The languages in which names are resolved to their declarations, which is slower than parsing alone."""

    NONE = ()
    # In C++ the compiler also decides which classes and methods exist. In Java, binding only adds their uses.
    CPP = ("cpp",)
    ALL = ("cpp", "java")

    def covers(self, language: Language) -> bool:
        """Returns whether names are resolved in this language."""
        return language in self.value


@collector_paused()
def measure(tree: Tree, run: Run, binding: Binding = Binding.ALL, done: Extractions | None = None) -> System:
    """Parses every file that is to be measured, and returns the linked system with notes for the summary.

    The languages in `done` are not parsed again, and the others are added to it. Raises a SourceError if no file can be
    measured, unless the settings allow that.
    """
    languages = sorted({file.language for file in tree.files})
    files = {each: [file for file in tree.files if file.language == each] for each in languages}
    done = {} if done is None else done
    if missing := {each: files[each] for each in languages if (each, binding.covers(each)) not in done}:
        done |= {(each, binding.covers(each)): own for each, own in _extract_all(tree, missing, binding, run).items()}
    found = {each: done[each, binding.covers(each)] for each in languages}
    measured = [pair for each in languages for pair in zip(files[each], found[each].files, strict=True)]
    for _, facts in measured:
        if facts.parse == "ok" and not any(facts.lines or b""):
            facts.parse, facts.problem = "failed", "the file is empty"
    if all(facts.parse == "failed" for _, facts in measured) and not tree.settings.may_be_empty:
        first, others = measured[0][1], f", and {len(measured) - 1:,} more files failed" if measured[1:] else ""
        raise SourceError(
            f"nothing could be measured: {first.path}: {first.problem}{others}; pass readable source files"
        )
    run.begin("Linking")
    system = link(measured)
    system.notes_of = {each: found[each].notes for each in languages}
    system.notes = summary_of(system, tree, binding)
    system.warnings = [note for each in languages for note in found[each].warnings]
    system.details = {each: found[each].details for each in languages}
    return system


def summary_of(system: System, tree: Tree, binding: Binding) -> list[str]:
    """Returns the notes on a tree that is measured with this binding. `system` may have Java's names bound anyway."""
    is_bound = all(binding.covers(file.language) for file in tree.files)
    own = (notes for language, notes in system.notes_of.items() if language != "java" or binding.covers("java"))
    return [*summarise(system, is_bound=is_bound), *chain(*own), *tree.notes]


def _extract_all(
    tree: Tree, files: dict[Language, list[SourceFile]], binding: Binding, run: Run
) -> dict[Language, Extraction]:
    """Runs the front end of each language.

    They run at the same time, because each has steps that keep only one core busy.
    """
    run.begin("Reading the source")
    *others, main = sorted(files, key=lambda each: len(files[each]))
    with ExitStack() as stack:
        waits = {
            each: stack.enter_context(in_background(partial(_extract, tree, files[each], binding.covers(each)), run))
            for each in others
        }
        found = {main: _extract(tree, files[main], binding.covers(main), run)}
        for language, wait in waits.items():
            run.begin("Reading the source")
            found[language] = wait()
        return found


def _extract(tree: Tree, files: list[SourceFile], binds_names: bool, run: Run) -> Extraction:
    # Imported by name, so that a Java tree does not wait for libclang to load.
    front_end = import_module(f"extractor.{files[0].language}.frontend")
    extraction: Extraction = front_end.extract(tree, files, run, binds_names=binds_names)
    return extraction
