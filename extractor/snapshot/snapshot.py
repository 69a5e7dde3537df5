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
from extractor.measure import ALL_LANGUAGES, measure
from extractor.running.run import Run


@dataclass
class SourceCode:
    """The code of a tree, which is measured when it is first needed. Snapshots of the same tree share it."""

    tree: Tree
    run: Run
    needs_every_file: bool = False  # whether to refuse a tree that lacks the text of some files
    systems: dict[bool, System] = field(default_factory=dict, init=False)  # by whether their names are bound

    def measured(self, binds_names: bool) -> System:
        """Returns the parsed and linked code. The tree must still be open at the first call."""
        if binds_names not in self.systems and True in self.systems and self._is_all_java:
            self.systems[binds_names] = self.systems[True]  # in Java, binding only adds to the facts
        if binds_names not in self.systems:
            self.check_files()
            self.systems[binds_names] = measure(self.tree, self.run, bound=ALL_LANGUAGES if binds_names else ())
        return self.systems[binds_names]

    @property
    def _is_all_java(self) -> bool:
        return all(file.language == "java" for file in self.tree.files)

    def check_files(self) -> None:
        """Raises a SourceError if every file is needed and a partial clone lacks some."""
        if self.needs_every_file:
            missing = sum(not (self.tree.root / file.path).exists() for file in self.tree.files)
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
    binds_names: bool = True  # False makes `system` cheaper, but it then knows nothing of calls and other uses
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
        return self.code.measured(self.binds_names)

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

    def with_binding(self, binds_names: bool) -> "Snapshot":
        """Returns this snapshot, set to resolve names to their declarations or not when its code is measured.

        In C++ the two settings may give different classes and methods.
        """
        if binds_names == self.binds_names:
            return self
        if Snapshot not in self.memo:
            self.memo[Snapshot] = other = replace(self, binds_names=binds_names)
            other.memo[Snapshot] = self
        return cast("Snapshot", self.memo[Snapshot])

    def entities(self, level: Level, *, free_functions: bool = False) -> list[Entity]:
        """Returns the files, classes or methods, in the order of the rows of `metrics_table`."""
        free = files_with_free_functions(self.system) if free_functions and level == "class" else []
        rows = members(self.system, level, ranked=free_functions)
        return [member.entity for member in rows] + [class_entity(None, file) for file in free]
