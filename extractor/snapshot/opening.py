"""Opens snapshots, and reads their git history."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from extractor.discovery.opening import open_tree
from extractor.discovery.roles import role_of
from extractor.discovery.tree import Settings, Tree
from extractor.errors import SourceError
from extractor.history.commits import History, Revision
from extractor.history.fixes.recognition import classify_commits
from extractor.history.log.reading import NoHistoryError, read_history
from extractor.measure import Binding, measure
from extractor.running.background import in_background
from extractor.running.run import Run
from extractor.snapshot.snapshot import Snapshot, SourceCode


@contextmanager
def open_snapshot(path: Path, rev: str | None, settings: Settings, run: Run) -> Iterator[Snapshot]:
    """Opens the tree at `path`, as it is on disk or as it was at the git revision `rev`. No history is read yet."""
    run.begin("Copying the source" if rev else "Finding the source")
    with open_tree(path, rev, settings) as tree:
        yield Snapshot(SourceCode(tree, run), settings)


@contextmanager
def open_revision(
    snapshot: Snapshot, revision: Revision | str, *, count_lines: bool = False, reads_tests: bool = True
) -> Iterator[Snapshot]:
    """Opens the snapshot's folder at another revision, with the history up to that revision.

    `revision` is on the main line of the snapshot's history, or is the id of any commit.
    `reads_tests` is as in `open_tree`.
    """
    run, folder = snapshot.run, snapshot.tree.path
    if isinstance(revision, Revision):
        commit, history, day = revision.id, snapshot.required_history.at(revision), revision.date
        run = replace(run, progress=lambda stage, *steps: snapshot.run.progress(f"{stage} at {day}", *steps))
    else:
        commit, history = revision, read_history(folder, revision, run, years=math.inf if count_lines else 0)
    settings = snapshot.settings_to_share
    run.begin("Copying the source")
    with open_tree(folder, commit, settings, reads_tests=reads_tests) as tree:
        # A partial clone lacks exactly the files that changed later, so empty metrics would reveal the faulty files.
        yield Snapshot(SourceCode(tree, run, needs_every_file=history.is_partial), settings, history)


def with_history(snapshot: Snapshot, years: float = math.inf, *, count_tests: bool = True) -> Snapshot:
    """Returns the snapshot with its git history, or with the reason why it has none.

    Changed lines are counted only for the last `years`. `count_tests=False` skips those of test files, which only the
    co-change metrics need.
    """
    tree = snapshot.tree
    uncounted = [] if count_tests else _tests_of(tree)
    return _with_history_from(snapshot, partial(read_history, tree.path, tree.commit, snapshot.run, years, uncounted))


def measured_with_history(
    snapshot: Snapshot, years: float = math.inf, *, find_fixes: bool = True, count_tests: bool = True
) -> Snapshot:
    """Measures the code while another process reads the git log, and returns the snapshot with its history.

    Changed lines are counted, and fixes are recognised, only for the last `years`.
    """
    tree, run = snapshot.tree, snapshot.run
    uncounted = [] if count_tests else _tests_of(tree)
    read = partial(_read_in_worker, tree.path, tree.commit, years, uncounted, find_fixes)
    with in_background(read, run) as history:
        snapshot.code.measured(snapshot.binding)
        run.begin("Reading the log")
        return _with_history_from(snapshot, lambda: replace(history(), run=run))


@contextmanager
def caching_cpp_meanwhile(snapshot: Snapshot) -> Iterator[None]:
    """Measures the C++ in other processes during the block, so that this process later finds it in the cache.

    Java is too quick for that to be worth the memory.
    """
    tree = replace(snapshot.tree, files=[file for file in snapshot.tree.files if file.language == "cpp"])
    if snapshot.run.jobs < 2 or not (tree.files and snapshot.run.cache.is_on):
        yield
        return
    with in_background(partial(_fill_cache, tree, snapshot.binding), snapshot.run) as wait:
        yield
        wait()


def _fill_cache(tree: Tree, binding: Binding, run: Run) -> None:
    with suppress(SourceError):  # it is raised again if the code is needed
        measure(tree, run, binding)


def detached(snapshot: Snapshot, run: Run | None = None) -> Snapshot:
    """Returns a copy that has measured nothing yet and uses `run`. Without one, it can be sent to another process."""
    run = run or Run()
    history = snapshot.history and replace(snapshot.history, run=run)
    return replace(snapshot, code=replace(snapshot.code, run=run), history=history)


def without_unrelated_history(snapshot: Snapshot) -> Snapshot:
    """Returns the snapshot without its history if none of the tree's files was ever committed."""
    if snapshot.history and not snapshot.history.paths(snapshot.paths):
        reason = "no history: none of these files is committed; commit them"
        return replace(snapshot, history=None, no_history_because=reason)
    return snapshot


def _tests_of(tree: Tree) -> list[str]:
    """Returns the test files that no revision measures. If its path did not show a file to be a test, one might."""
    tests = (file.path for file in tree.left_out if file.role == "test" and role_of(file.path) == "test")
    return [] if tree.settings.all else list(tests)


def _with_history_from(snapshot: Snapshot, read: Callable[[], History]) -> Snapshot:
    try:
        return replace(snapshot, history=read(), no_history_because="")
    except NoHistoryError as error:
        return replace(snapshot, history=None, no_history_because=str(error))


def _read_in_worker(
    folder: Path, commit: str | None, years: float, uncounted: list[str], find_fixes: bool, run: Run
) -> History:
    """Reads the history and removes its run, because a progress callback cannot be sent between processes."""
    history = read_history(folder, commit, run, years, uncounted)
    history = replace(history, fixes_from=history.counted_from)
    if find_fixes:
        classify_commits(history)
    return replace(history, run=Run())
