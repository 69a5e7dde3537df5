"""Recognises fix commits by their own messages, or by the title of the pull request that brought them."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from extractor.history.batches import batches_of
from extractor.history.commits import Change, Commit, Fault, FixVerdict, History
from extractor.history.fixes.keywords import SETTLED, merge_title, read_message
from extractor.history.fixes.model import model_evidence
from extractor.running.digests import digest
from extractor.running.failure import Failure
from extractor.running.run import Run
from extractor.running.workers import run_tasks

ID_LENGTH = 12

_STAGE = "Finding fixes"
_BATCHES_PER_WORKER = 10  # at least, as each worker must first compile the keywords


def fix_faults(history: History) -> list[Fault]:
    """Returns a fault for each fix commit or pull request, oldest first.

    A fix that changes only comments or spacing gets the type NOC, for a person to review.
    """
    faults: list[Fault] = []
    branches = defaultdict(list)
    classify_commits(history)
    for commit in history.possible_fixes:
        if evidence := history.verdicts[commit.id].evidence:
            faults += _fault(commit.id, [commit], evidence, commit.subject)
        if merge := history.merges.get(commit.id):
            branches[merge.id].append(commit)
    fix_ids = {fault.commits[0].id for fault in faults if fault.type != "NOC"}
    for branch in branches.values():
        if not any(commit.id in fix_ids for commit in branch):
            faults += _named_by_merge(history, branch)
    order = {commit.id: place for place, commit in enumerate(history.commits)}
    return sorted(faults, key=lambda fault: order[fault.commits[0].id])


def classify_commits(history: History) -> None:
    """Decides for each commit and merge whether it is a fix, and stores the result in `History.verdicts`.

    Commits that are not among `possible_fixes`, and merges of long branches, get no verdict.
    """

    def key(batch: Sequence[Commit]) -> bytes:
        shapes = (f"{bool(c.old_path)} {bool(c.blob)} {c.path}" for commit in batch for c in commit.changes)
        messages = (f"{len(commit.changes)} {commit.message}" for commit in batch)
        return digest("\0".join(messages), "\0".join(shapes))

    commits = history.possible_fixes
    merges = (history.merges[commit.id] for commit in commits if commit.id in history.merges)
    wanted = {commit.id for commit in (*commits, *merges)} - history.verdicts.keys()
    # The whole log is divided, so that the batches stay the same, and so cached, as the oldest commits drop out.
    batches = [own for batch in batches_of(history.log) if (own := [each for each in batch if each.id in wanted])]
    store = history.run.cache.store("fix commits", list[FixVerdict])
    for batch, found in zip(batches, store.cached_map(batches, key, partial(_judge_all, history.run)), strict=True):
        history.verdicts.update(zip((each.id for each in batch), found, strict=True))


def _judge_all(run: Run, batches: Sequence[Sequence[Commit]]) -> Iterator[list[FixVerdict]]:
    """Yields the verdicts of each batch. A long log is shared among workers."""
    judge, indexes = partial(_judge_batch, batches), range(len(batches))
    jobs = min(run.jobs, len(batches) // _BATCHES_PER_WORKER)
    if jobs < 2:
        return map(judge, run.counting(_STAGE, indexes))
    results = run_tasks(judge, indexes, dataclasses.replace(run, jobs=jobs), _STAGE)
    # Work that failed in a worker is repeated here, so that the error is raised.
    return (judge(index) if isinstance(result, Failure) else result for index, result in enumerate(results))


def _judge_batch(batches: Sequence[Sequence[Commit]], index: int) -> list[FixVerdict]:
    batch = batches[index]
    return [_judge_commit(each.message, each.changes) if each.changes else _judge_merge(each) for each in batch]


def fix_evidence(message: str, changes: Sequence[Change] = ()) -> str | None:
    """Returns the reason why a commit with this message and these changes is a fix, or None if it is not one."""
    return _judge_commit(message, changes).evidence or None


def _judge_commit(message: str, changes: Sequence[Change]) -> FixVerdict:
    keywords = read_message(message)
    if keywords.sign == "fix":
        return FixVerdict(f'message says "{keywords.words}"', False)
    if keywords.sign in SETTLED:
        # New work may still be part of a pull request that is titled as a fix.
        return FixVerdict("", keywords.sign == "other work")
    return FixVerdict(model_evidence(keywords, changes) or "", False)


def _judge_merge(merge: Commit) -> FixVerdict:
    keywords = read_message(merge_title(merge.message))
    return FixVerdict(f'title of its merge says "{keywords.words}"' if keywords.sign == "fix" else "", False)


def _named_by_merge(history: History, branch: Sequence[Commit]) -> Iterator[Fault]:
    """Yields one fault for a pull request that is titled as a fix, in its commits that may be part of the fix."""
    merge = history.merges[branch[0].id]
    if evidence := history.verdicts[merge.id].evidence:
        commits = [commit for commit in branch if commit.edits and not history.verdicts[commit.id].is_other_work]
        yield from _fault(merge.id, commits, evidence, merge_title(merge.message))


def _fault(name: str, commits: Sequence[Commit], evidence: str, summary: str) -> Iterator[Fault]:
    if any(change.changes_code for commit in commits for change in commit.changes):
        kind, parts = "UNK", [replace(commit, changes=commit.edits) for commit in commits]
    else:
        kind, evidence = "NOC", f"{evidence}, but only comments or spacing changed"
        parts = [
            replace(commit, changes=[each for each in commit.changes if each.old_path and each.blob != each.old_blob])
            for commit in commits
        ]
    if any(part.changes for part in parts):
        yield Fault(name[:ID_LENGTH], tuple(parts), evidence, summary, kind)
