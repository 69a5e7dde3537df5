"""Which commits mend a fault: by their own messages, or by the title of the pull request that brought them."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from extractor.history.batches import batches_of, map_batches
from extractor.history.commits import Change, Commit, Fault, History, Verdict
from extractor.history.fixes.keywords import SETTLED, merge_title, read_message
from extractor.history.fixes.model import model_evidence
from extractor.running.digests import digest

ID_LENGTH = 12


def fix_faults(history: History) -> list[Fault]:
    """A fault for each fix. One that changes only comments or spacing is NOC, for a person to judge."""
    faults: list[Fault] = []
    branches = defaultdict(list)
    judge_commits(history)
    for commit in history.counted:
        if evidence := history.verdicts[commit.id].evidence:
            faults += _fault(commit.id, [commit], evidence, commit.subject)
        if merge := history.merges.get(commit.id):
            branches[merge.id].append(commit)
    mending = {fault.commits[0].id for fault in faults if fault.type != "NOC"}
    for branch in branches.values():
        if not any(commit.id in mending for commit in branch):
            faults += _named_by_merge(history, branch)
    order = {commit.id: place for place, commit in enumerate(history.commits)}
    return sorted(faults, key=lambda fault: order[fault.commits[0].id])


def judge_commits(history: History) -> None:
    """Fill in `History.verdicts`."""

    def judge(batch: Sequence[Commit]) -> list[Verdict]:
        return [_of_commit(each.message, each.changes) if each.changes else _of_merge(each) for each in batch]

    def key(batch: Sequence[Commit]) -> bytes:
        shapes = (f"{bool(c.old_path)} {bool(c.blob)} {c.path}" for commit in batch for c in commit.changes)
        messages = (f"{len(commit.changes)} {commit.message}" for commit in batch)
        return digest("\0".join(messages), "\0".join(shapes))

    wanted = {commit.id for commit in (*history.counted, *history.merges.values())} - history.verdicts.keys()
    batches = batches_of([commit for commit in history.log if commit.id in wanted])
    store = history.run.cache.store("fix commits", list[Verdict])
    alone = dataclasses.replace(history.run, jobs=1)  # more threads would only wait for each other
    for batch, found in zip(batches, map_batches(store, batches, key, judge, alone, "Finding fixes"), strict=True):
        history.verdicts.update(zip((each.id for each in batch), found, strict=True))


def fix_evidence(message: str, changes: Sequence[Change] = ()) -> str | None:
    """What shows this commit to be a fix, if it is one."""
    return _of_commit(message, changes).evidence or None


def _of_commit(message: str, changes: Sequence[Change]) -> Verdict:
    reading = read_message(message)
    if reading.sign == "fix":
        return Verdict(f'message says "{reading.words}"', False)
    if reading.sign in SETTLED:
        # New work may still be part of a pull request that is titled as a fix.
        return Verdict("", reading.sign == "other work")
    return Verdict(model_evidence(reading, changes) or "", False)


def _of_merge(merge: Commit) -> Verdict:
    reading = read_message(merge_title(merge.message))
    return Verdict(f'title of its merge says "{reading.words}"' if reading.sign == "fix" else "", False)


def _named_by_merge(history: History, branch: Sequence[Commit]) -> Iterator[Fault]:
    """A pull request is one fault, in those of its commits that edit code and do not say that they are other work."""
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
