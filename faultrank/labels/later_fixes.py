"""Labels an earlier revision with the faults that were fixed in its code afterwards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from extractor.entities import Entity
from extractor.history.commits import Change, Commit, Fault, History, faults_fixed_by
from extractor.history.entity_history import Fix
from extractor.history.log.renames import file_number_map
from extractor.history.tracing.moved_fixes import with_original_files
from extractor.levels import Level
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import locate_fixes, trace_commits
from faultrank.labels.log import FaultLog
from faultrank.labels.sources import fault_log


def fixes_after(then: Snapshot, today: Snapshot, level: Level, faults: Sequence[Fault]) -> dict[Entity, list[Fix]]:
    """Returns the fixes of each entity of the earlier revision `then`, for faults from today's history.

    Files that were renamed, and methods that were moved, are followed back to where they were.
    """
    history, earlier = today.required_history, then.required_history
    if elsewhere := {c.id for fault in faults for c in fault.commits if any(e.blob == "unknown" for e in c.changes)}:
        commits = [commit for commit in history.commits if commit.id in elsewhere]
        faults = with_original_files(history, faults, trace_commits(today, "method", commits))
    # A file that `then` lacks gets a number that its history does not use.
    unused = sum(len(commit.changes or commit.moves) for commit in earlier.log)
    files = {change.file for commit in history.log for change in commit.changes or commit.moves}
    numbers = {file: unused + file for file in files} | earlier_file_numbers(then, history)
    known = {commit.id for commit in earlier.log}
    later = [_renumbered_commit(commit, numbers) for commit in history.log if commit.id not in known]
    return locate_fixes(then, level, renumbered(faults, numbers), later)


def fixes_known_at(then: Snapshot, history: History, log: FaultLog) -> Sequence[Fault]:
    """Returns the faults that were already fixed at the earlier revision, for its history metrics to count.

    Commit messages fill in for the commits that `log` does not cover, such as those of a git release branch. `history`
    is today's.
    """
    by_message = fault_log(then).real_faults
    if not log.is_confirmed:
        return by_message
    commits, (first, last) = then.required_history.commits, log.covers
    recorded = renumbered(faults_fixed_by(log.real_faults, commits), earlier_file_numbers(then, history))
    covered = {commit.id for commit in history.commits if first <= commit.time <= last}
    covered |= {commit.id for fault in log.faults for commit in fault.commits}
    return [*recorded, *faults_fixed_by(by_message, (commit for commit in commits if commit.id not in covered))]


def fault_counts(fixes: Mapping[Entity, list[Fix]], entities: Sequence[Entity]) -> list[int]:
    """Returns the number of faults of each entity, given the result of `fixes_after`."""
    return [len(fixes.get(each, ())) for each in entities]


def module_counts(fixes: Mapping[Entity, list[Fix]]) -> Counter[str]:
    """Returns the number of faults in each module. A fault counts once, however many files its fix changed."""
    pairs = {(file.module, fix.fault.id) for file, own in fixes.items() for fix in own}
    return Counter(module for module, _ in pairs)


def earlier_file_numbers(then: Snapshot, history: History) -> dict[int, int]:
    """Maps each file's number (`Change.file`) in `history` to its number in the earlier revision `then`.

    Files that `then` lacks are left out. Either history may have commits that the other lacks.
    """
    had = then.required_history.paths(then.paths)
    kept = {ours: theirs for ours, theirs in file_number_map(then.required_history, history).items() if theirs in had}
    # A file that a backport added shares no commit with its original, only the path.
    unmatched = had.keys() - kept.values()
    return {history.files[had[theirs]]: theirs for theirs in unmatched if had[theirs] in history.files} | kept


def renumbered(faults: Sequence[Fault], numbers: Mapping[int, int]) -> list[Fault]:
    """Returns the faults with each `Change.file` mapped through `numbers`, dropping the changes to other files."""
    return [replace(each, commits=tuple(_renumbered_commit(c, numbers) for c in each.commits)) for each in faults]


def _renumbered_commit(commit: Commit, numbers: Mapping[int, int]) -> Commit:
    def part(changes: list[Change]) -> list[Change]:
        return [structs.replace(each, file=numbers[each.file]) for each in changes if each.file in numbers]

    combined = list(map(part, commit.combined))
    return structs.replace(commit, changes=part(commit.changes), moves=part(commit.moves), combined=combined)
