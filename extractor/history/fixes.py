"""Which commits mend a fault: by their own messages, or by the title of the pull request that brought them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace as replace_fields

from msgspec import msgpack
from msgspec.structs import replace

from extractor.history.batches import answers, batches_of
from extractor.history.commits import Change, Commit, Fault, History
from extractor.history.fix_model import model_evidence
from extractor.history.fix_words import merge_title, read_message
from extractor.running.cache import digest, product_version

ID_LENGTH = 12


def fix_faults(history: History) -> list[Fault]:
    """A fault for each fix. One that changes only comments or spacing is NOC, for a person to judge."""
    faults: list[Fault] = []
    branches = defaultdict(list)
    judge_commits(history)
    for commit in history.counted:
        if evidence := history.evidence[commit.id]:
            faults += _fault(commit.id, [commit], evidence, commit.subject)
        if merge := history.merges.get(commit.id):
            branches[merge.id].append(commit)
    mending = {fault.commits[0].id for fault in faults if fault.type != "NOC"}
    for branch in branches.values():
        if not any(commit.id in mending for commit in branch):
            faults += _named_by_merge(history.merges[branch[0].id], branch)
    order = {commit.id: place for place, commit in enumerate(history.commits)}
    return sorted(faults, key=lambda fault: order[fault.commits[0].id])


def judge_commits(history: History) -> None:
    """Fill in `History.evidence`."""

    def judge(batch: Sequence[Commit]) -> tuple[bytes, bool]:
        return msgpack.encode([fix_evidence(commit.message, commit.changes) or "" for commit in batch]), True

    def key(batch: Sequence[Commit]) -> bytes:
        shapes = (f"{bool(c.old_path)} {bool(c.blob)} {c.path}" for commit in batch for c in commit.changes)
        messages = (f"{len(commit.changes)} {commit.message}" for commit in batch)
        return digest(product_version(), "fixes", "\0".join(messages), "\0".join(shapes))

    batches = batches_of([commit for commit in history.counted if commit.id not in history.evidence])
    run = replace_fields(history.run, jobs=1)  # more threads would only wait for each other
    for batch, found in zip(
        batches, answers(batches, list(map(key, batches)), judge, run, "Finding fixes"), strict=True
    ):
        history.evidence.update(zip((commit.id for commit in batch), msgpack.decode(found), strict=True))


def fix_evidence(message: str, changes: Sequence[Change] = ()) -> str | None:
    """What shows this commit to be a fix, if it is one."""
    reading = read_message(message)
    if reading.sign == "fix":
        return f'message says "{reading.words}"'
    return None if reading.sign == "other work" else model_evidence(reading, changes)


def _named_by_merge(merge: Commit, branch: Sequence[Commit]) -> Iterator[Fault]:
    """A pull request is one fault, in those of its commits that edit code and do not say that they are other work."""
    title = merge_title(merge.message)
    reading = read_message(title)
    if reading.sign == "fix":
        commits = [commit for commit in branch if commit.edits and read_message(commit.message).sign != "other work"]
        yield from _fault(merge.id, commits, f'title of its merge says "{reading.words}"', title)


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
