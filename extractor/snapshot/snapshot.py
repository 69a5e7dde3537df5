"""The Snapshot type: one revision of a tree, with its code and its history."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import cast

from extractor.discovery.tree import Settings, Tree
from extractor.entities import Entity, class_entity, files_with_free_functions, members
from extractor.errors import SourceError
from extractor.history.commits import History
from extractor.levels import Level
from extractor.linking.system import System
from extractor.measure import Binding, Extractions, measure, summary_of
from extractor.running.run import Run


@dataclass
class SourceCode:
    """The code of a tree, which is measured when it is first needed. Snapshots of the same tree share it."""

    tree: Tree
    run: Run
    needs_every_file: bool = False  # whether to refuse a tree that lacks the text of some files
    systems: dict[Binding, System] = field(default_factory=dict, init=False)
    _extractions: Extractions = field(default_factory=dict, init=False)

    def measured(self, binding: Binding) -> System:
        """Returns the parsed and linked code. The tree must still be open at the first call."""
        if binding not in self.systems:
            self.systems[binding] = self._reusable(binding) or self._measure(binding)
        return self.systems[binding]

    def _reusable(self, wanted: Binding) -> System | None:
        """Returns a system that has been measured already, and has the same classes and methods and no fewer uses."""
        languages = {file.language for file in self.tree.files}
        for binding, system in self.systems.items():
            suits_cpp = "cpp" not in languages or binding.covers("cpp") == wanted.covers("cpp")
            suits_java = "java" not in languages or binding.covers("java") >= wanted.covers("java")
            if suits_cpp and suits_java:
                return replace(system, notes=summary_of(system, self.tree, wanted))
        return None

    def _measure(self, binding: Binding) -> System:
        self.check_files()
        return measure(self.tree, self.run, binding, self._extractions)

    def check_files(self) -> None:
        """Raises a SourceError if every file is needed and a partial clone lacks some."""
        if self.needs_every_file:
            tree = self.tree
            missing = sum(not (file.path in tree.held or (tree.root / file.path).exists()) for file in tree.files)
            if missing:
                raise SourceError(
                    f"this partial clone lacks the text of {missing:,} of its files; clone without --filter"
                )


@dataclass(frozen=True)
class Snapshot:
    """One revision of a tree: its files, its measured code and, once that is read, its git history."""

    code: SourceCode
    given: Settings  # the caller's settings, without faultrank.toml, which may differ in another revision
    history: History | None = None  # it ends at this revision
    no_history_because: str = ""
    binding: Binding = Binding.ALL  # less makes `system` cheaper, but it then knows nothing of calls and other uses
    # A rough history is quicker to trace. It looks back by only `SHORT_HORIZON_YEARS`, and leaves a fix in its file or
    # class after its method moved away.
    has_rough_history: bool = False
    memo: dict[Hashable, object] = field(default_factory=dict, init=False)  # slow results of the functions beside this

    @property
    def tree(self) -> Tree:
        """The source files of this revision."""
        return self.code.tree

    @property
    def run(self) -> Run:
        """The cache, the number of workers and the progress callback."""
        return self.code.run

    @property
    def system(self) -> System:
        """The parsed and linked code. It is measured at the first use, when the tree must still be open."""
        return self.code.measured(self.binding)

    @property
    def required_history(self) -> History:
        """The git history. If there is none, this raises a SourceError that says why."""
        if self.history is None:
            raise SourceError(self.no_history_because)
        return self.history

    @property
    def paths(self) -> list[str]:
        """The paths of the files to measure."""
        return [file.path for file in self.tree.files]

    @property
    def modules(self) -> set[str]:
        """The names of the modules that those files are in."""
        return {file.module for file in self.tree.files}

    @property
    def settings_to_share(self) -> Settings:
        """The settings that select the same kinds of file in another revision."""
        return replace(self.given, all=self.tree.settings.all, exclude=self.tree.settings.exclude, may_be_empty=False)

    @property
    def history_notes(self) -> list[str]:
        """Sentences that tell the user what is missing from the history."""
        if self.history is None:
            return []
        count = sum(path not in self.history.files for path in self.paths)
        uncommitted = [f"Files with no history here, being uncommitted or in a submodule: {count:,}."] if count else []
        return [*self.history.notes, *uncommitted]

    def with_binding(self, binding: Binding) -> "Snapshot":
        """Returns this snapshot, set to resolve names in other languages when its code is measured."""
        siblings = cast("dict[Binding, Snapshot]", self.memo.setdefault(Snapshot, {self.binding: self}))
        if binding not in siblings:
            siblings[binding] = replace(self, binding=binding)
            siblings[binding].memo[Snapshot] = siblings
        return siblings[binding]

    def entities(self, level: Level, *, free_functions: bool = False) -> list[Entity]:
        """Returns the files, classes or methods, in the order of the rows of `metrics_table`."""
        free = files_with_free_functions(self.system) if free_functions and level == "class" else []
        rows = members(self.system, level, ranked=free_functions)
        return [member.entity for member in rows] + [class_entity(None, file) for file in free]
