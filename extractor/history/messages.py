"""The messages that `History.commits` leaves out: those of merges, and of commits that change no source file."""

from itertools import pairwise

from extractor.discovery.git import objects_of
from extractor.history.commits import History

# A longer branch is a release or a fork, and what its merge says is not true of each of its commits.
_LONGEST_BRANCH = 10


def all_messages(history: History) -> dict[str, str]:
    """By commit id."""
    with objects_of(history.folder) as objects:
        log = objects.read("log", "-z", "--format=%H%n%B", history.head.id, "--").decode(errors="replace")
    return {name: message.strip() for name, _, message in (record.partition("\n") for record in log.split("\0")[:-1])}


def merges(history: History) -> dict[str, str]:
    """For each commit of a short branch, the id of the merge that brought it to the main line."""
    return {
        commit.id: after.id
        for before, after in pairwise(history.revisions)
        if after.commits - before.commits <= _LONGEST_BRANCH
        for commit in history.commits[before.commits : after.commits]
        if commit.id != after.id
    }
