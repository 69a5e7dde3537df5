"""One revision of a tree, with its measurements and its history."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from extractor.diffing.differences import Differences, compare
from extractor.diffing.inventory import Inventory, digests_of, outlines_of
from extractor.discovery.opening import open_tree
from extractor.discovery.roles import role_of
from extractor.discovery.tree import Settings, Tree
from extractor.entities import (
    Entity,
    Level,
    class_entity,
    file_entity,
    files_with_free_functions,
    members,
)
from extractor.errors import SourceError
from extractor.history.commits import YEAR, Commit, Fault, History, Revision, within
from extractor.history.entity_history import HORIZON_YEARS, EntityHistory, Fix, entity_histories, fixes_by_entity
from extractor.history.fixes.recognition import judge_commits
from extractor.history.log.reading import NoHistoryError, read_history
from extractor.history.tracing.entity_changes import EntityChange, in_classes, in_files
from extractor.history.tracing.line_tracer import in_methods
from extractor.history.tracing.moved_fixes import following_moves
from extractor.linking.graph import used_classes
from extractor.linking.system import System
from extractor.measure import measure
from extractor.metrics import Aggregate, Metric, Needs, free_function_table, history_metrics, table
from extractor.metrics.history import history_table
from extractor.metrics.lines import code_lines_of
from extractor.metrics.tables import by_module
from extractor.running.background import in_background
from extractor.running.run import Run

if TYPE_CHECKING:
    import pandas as pd

Histories = dict[Entity, EntityHistory | None]


@dataclass(frozen=True)
class Snapshot:
    """The code is measured when it is first needed. That, and tracing commits to its parts, needs the tree open."""

    tree: Tree
    given: Settings  # the caller's; another revision may have another faultrank.toml
    run: Run
    history: History | None = None  # it ends at this revision
    no_history_because: str = ""
    is_earlier: bool = False  # than the revision that the user asked for
    _histories: dict[Hashable, Histories] = field(default_factory=dict, init=False)
    _narrowed: dict[Hashable, "Snapshot"] = field(default_factory=dict, init=False)

    @cached_property
    def system(self) -> System:
        # A partial clone lacks just the files that have changed since, so having no metrics would give the faulty away.
        if self.is_earlier and self.required_history.is_partial:
            lacking = sum(not (self.tree.root / file.path).exists() for file in self.tree.files)
            if lacking:
                raise SourceError(
                    f"this partial clone lacks the text of {lacking:,} of its files; clone without --filter"
                )
        return measure(self.tree, self.run)

    @property
    def required_history(self) -> History:
        if self.history is None:
            raise SourceError(self.no_history_because)
        return self.history

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.tree.files]

    @property
    def modules(self) -> set[str]:
        return {file.module for file in self.tree.files}

    @property
    def settings_to_share(self) -> Settings:
        """For another revision to have the same kinds of file."""
        return replace(self.given, all=self.tree.settings.all, exclude=self.tree.settings.exclude)

    @property
    def history_notes(self) -> list[str]:
        """What the history lacks."""
        if self.history is None:
            return []
        count = sum(path not in self.history.files for path in self.paths)
        uncommitted = [f"Files with no history here, being uncommitted or in a submodule: {count:,}."] if count else []
        return [*self.history.notes, *uncommitted]

    def with_history(self, years: float = math.inf) -> "Snapshot":
        """With the git log, or with the reason why there is none. Changed lines are counted for the last `years`."""
        return self._with(partial(read_history, self.tree.path, self.tree.commit, self.run, years))

    def measured_with_history(
        self, years: float = math.inf, *, find_fixes: bool = True, count_tests: bool = True
    ) -> "Snapshot":
        """The same, for a job that is sure to need the code: the log is read while that is measured.

        Of the metrics, only those of co-change need the changed lines of tests that are not measured.
        """
        # Its path must show a test for one, or it may have been measured at an earlier revision.
        tests = (file.path for file in self.tree.left_out if file.role == "test" and role_of(file.path) == "test")
        without = [] if count_tests or self.tree.settings.all else list(tests)
        read = partial(_history_to_send, self.tree.path, self.tree.commit, years, without, find_fixes)
        with in_background(read, self.run) as history:
            _ = self.system
            self.run.begin("Reading the log")
            return self._with(lambda: replace(history(), run=self.run))

    def _with(self, read: Callable[[], History]) -> "Snapshot":
        try:
            return self._with_log(read())
        except NoHistoryError as error:
            return self._with_log(None, str(error))

    def _with_log(self, history: History | None, why_none: str = "") -> "Snapshot":
        other = replace(self, history=history, no_history_because=why_none)
        if "system" in vars(self):
            vars(other)["system"] = self.system
        return other

    def if_committed(self) -> "Snapshot":
        """Without a history that has none of the tree's files."""
        if self.history and not self.history.paths(self.paths):
            return self._with_log(None, "no history: none of these files is committed; commit them")
        return self

    @contextmanager
    def at(self, revision: Revision | str, *, count_lines: bool = False) -> Iterator["Snapshot"]:
        """The same folder and kinds of file at a revision of the main line, or at any commit by its id."""
        run, folder = self.run, self.tree.path
        if isinstance(revision, Revision):
            commit, history, day = revision.id, self.required_history.at(revision), revision.date
            run = replace(run, progress=lambda stage, *steps: self.run.progress(f"{stage} at {day}", *steps))
        else:
            commit, history = revision, read_history(folder, revision, run, years=math.inf if count_lines else 0)
        given = self.settings_to_share
        run.begin("Copying the source")
        with open_tree(folder, commit, given) as tree:
            yield Snapshot(tree, given, run, history, is_earlier=True)

    def inventory(self) -> Inventory:
        """What `diff` needs of a commit. Unlike the snapshot, it can be kept."""
        assert self.tree.commit
        return Inventory(self.tree.commit, digests_of(self.tree), outlines_of(self.system))

    def diff(self, other: "Snapshot | Inventory") -> Differences:
        """The methods, and the code outside them, that were added, edited or removed since that commit."""
        earlier = other.inventory() if isinstance(other, Snapshot) else other
        self.run.begin("Comparing")
        return compare(earlier, self.tree, lambda paths: self.in_languages_of(paths).system)

    def in_languages_of(self, paths: Collection[str]) -> "Snapshot":
        """Each language is linked by itself, so one that these files are not in need not be measured."""
        languages = frozenset(file.language for file in self.tree.files if file.path in paths)
        files = [file for file in self.tree.files if file.language in languages]
        if "system" in vars(self) or len(files) in (0, len(self.tree.files)):
            return self
        narrowed = self._narrowed.setdefault(languages, replace(self, tree=replace(self.tree, files=files)))
        try:
            return narrowed if narrowed.system else self
        except SourceError:  # that none of them can be measured is no error in a tree that has others
            return self

    def table(
        self,
        level: Level,
        metrics: Collection[str] | None = None,
        faults: Sequence[Fault] = (),
        aggregate: Aggregate = "mean",
        *,
        free_functions: bool = False,
    ) -> "pd.DataFrame":
        """A row for each entity, with the metrics named or else those of code. Metrics of fixes count `faults`.

        With `free_functions`, each file's are one more class, so that a table of classes covers all the code, and
        methods without bodies are left out. Those are the rows to rank.
        """
        import pandas as pd

        rows = table(self.system, level, aggregate, only=metrics, ranked=free_functions, run=self.run)
        if free_functions and level == "class":
            free = free_function_table(self.system, metrics, self.run)
            rows = pd.concat([rows, free], ignore_index=True)
        wanted = [metric for metric in history_metrics(metrics or ()) if level in metric.levels]
        if not wanted:
            return rows
        names = [metric.name for metric in wanted]
        if level == "module":
            return rows.join(by_module(self.table("file", names, faults), names, aggregate), on="module")
        entities = self.entities(level, free_functions=free_functions)
        borrowed = {each.name: each.of_file for each in wanted if each.of_file and level == "method"}
        added = self._history_table(level, entities, [each for each in wanted if each.name not in borrowed], faults)
        if borrowed:
            files = self.entities("file")
            theirs = self._history_table("file", files, history_metrics(list(borrowed.values())), faults)
            theirs = theirs.set_axis([each.file for each in files]).loc[rows["file"]]
            added = added.assign(**{name: theirs[of_file].to_numpy() for name, of_file in borrowed.items()})
        return pd.concat([rows.drop(columns="problem"), added[names], rows["problem"]], axis=1)

    def _history_table(
        self, level: Level, entities: Sequence[Entity], metrics: Sequence[Metric], faults: Sequence[Fault]
    ) -> "pd.DataFrame":
        known = self.histories_for(level, metrics, faults) if metrics else {}
        self.run.begin("Computing metrics of history")
        histories = [known.get(each) for each in entities]
        used = self.used(level) if any(metric.mean_over == "used" for metric in metrics) else {}
        lines = {file.source.path: code_lines_of(file) for file in self.system.files}
        return history_table(metrics, entities, histories, used, lines)

    def entities(self, level: Level, *, free_functions: bool = False) -> list[Entity]:
        """The files, classes or methods, in the order of the rows of `table`."""
        free = files_with_free_functions(self.system) if free_functions and level == "class" else []
        rows = members(self.system, level, ranked=free_functions)
        return [member.entity for member in rows] + [class_entity(None, file) for file in free]

    def histories_for(self, level: Level, metrics: Sequence[Metric], faults: Sequence[Fault]) -> Histories:
        """Of every entity of the level, as far back as these metrics look. They are kept, as reasons need them too."""
        # Tracing a commit to classes or methods is slow, and most models look only at recent ones.
        years = HORIZON_YEARS if all(metric.needs is Needs.RECENT_HISTORY for metric in metrics) else math.inf
        key = level, years, tuple(fault.id for fault in faults)
        if key not in self._histories:
            entities = list(dict.fromkeys(self.entities(level) + self.entities(level, free_functions=True)))
            self._histories[key] = dict(zip(entities, self.histories(entities, level, faults, years), strict=True))
        return self._histories[key]

    def histories(
        self, entities: Sequence[Entity], level: Level, faults: Sequence[Fault], years: float = math.inf
    ) -> list[EntityHistory | None]:
        history = self.required_history
        commits = [commit for commit in history.commits if commit.time >= history.now - years * YEAR]
        changes = self.trace(level, [commit for commit in commits if not commit.excluded_because])
        known = within(faults, commits)
        # Methods are traced through every commit in turn, so once must do, unless a list has placed the faults itself.
        is_traced = level == "method" and not any(c.method for f in known for each in f.commits for c in each.changes)
        fixes = fixes_by_entity(known, changes) if is_traced else self.fixes(level, known)
        return entity_histories(history, entities, changes, fixes)

    def fixes(self, level: Level, faults: Sequence[Fault], later: Sequence[Commit] = ()) -> dict[Entity, list[Fix]]:
        """Where these faults lie in the tree. If any was fixed after this revision, `later` is the log since."""
        commits = [commit for fault in faults for commit in fault.commits]
        changes = self.trace(level, commits, later)
        if level != "method" and commits and self._can_be_measured():
            files = {file.path: file_entity(file) for file in self.tree.files}

            def holder(method: Entity) -> Entity:
                return method.parent if level == "class" and method.parent else files[method.file]

            changes = following_moves(self.required_history, changes, self.trace("method", commits, later), holder)
        return fixes_by_entity(faults, changes)

    def _can_be_measured(self) -> bool:
        """The fixes of files can be listed even where no code can be read, as at an old revision of a partial clone."""
        try:
            _ = self.system
        except SourceError:
            return False
        return True

    def trace(self, level: Level, commits: list[Commit], later: Sequence[Commit] = ()) -> list[EntityChange]:
        """What these commits changed in each entity of the level."""
        self.run.begin("Tracing commits")
        if level == "method":
            return in_methods(self.required_history, self.system, self.tree.root, commits, self.run.cache, later)
        if level == "class":
            return list(in_classes(self.required_history, self.system, self.tree.root, commits))
        return list(in_files(self.required_history, self.tree.files, commits))

    def used(self, level: Level) -> dict[Entity, set[Entity]]:
        """For each class, the other classes that it uses; or the same for each file."""
        used: defaultdict[Entity, set[Entity]] = defaultdict(set)
        for (file, owner), classes in used_classes(self.system).items():
            if level == "file":
                used[file_entity(file.source)].update(file_entity(each.file.source) for each in classes)
            else:
                used[class_entity(owner, file)].update(class_entity(each, file) for each in classes)
        return {client: servers - {client} for client, servers in used.items()}


def _history_to_send(
    folder: Path, commit: str | None, years: float, without: list[str], find_fixes: bool, run: Run
) -> History:
    """Without the run, whose progress callback cannot pass between processes."""
    history = read_history(folder, commit, run, years, without)
    if find_fixes:
        judge_commits(history)
    return replace(history, run=Run())


@contextmanager
def open_snapshot(path: Path, rev: str | None, settings: Settings, run: Run) -> Iterator[Snapshot]:
    run.begin("Copying the source" if rev else "Finding the source")
    with open_tree(path, rev, settings) as tree:
        yield Snapshot(tree, settings, run)
