"""Which commits mend a fault: by their own messages, or by the title of the pull request that brought them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from extractor.history.commits import Change, Commit, Fault, History
from extractor.history.fix_model import model_evidence
from extractor.history.fix_words import merge_title, read_message

ID_LENGTH = 12


def fix_faults(history: History) -> list[Fault]:
    """A fault for each fix. One that changes only comments or spacing is NOC, for a person to judge."""
    faults: list[Fault] = []
    branches = defaultdict(list)
    for commit in history.counted:
        if evidence := fix_evidence(commit.message, commit.changes):
            faults += _fault(commit.id, [commit], evidence, commit.subject)
        if merge := history.merges.get(commit.id):
            branches[merge.id].append(commit)
    mending = {fault.commits[0].id for fault in faults if fault.type != "NOC"}
    for branch in branches.values():
        if not any(commit.id in mending for commit in branch):
            faults += _named_by_merge(history.merges[branch[0].id], branch)
    order = {commit.id: place for place, commit in enumerate(history.commits)}
    return sorted(faults, key=lambda fault: order[fault.commits[0].id])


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
