from collections.abc import Iterator
from pathlib import PurePosixPath

from extractor.history.co_change import Companion, missing_companions
from faultrank.rules.changes.base import Change, ChangeRule, Edit
from faultrank.rules.examples import EarlierCommit, Example
from faultrank.rules.rule import Finding

_BEFORE = """
class Pool {
    int half(int size) {
        return size / 2;
    }
}
"""
_CODE = _BEFORE.replace("2;", "3; // reported")
_SAFE = _BEFORE.replace("2;", "3;")
_HISTORY = tuple(EarlierCommit("Resize", _BEFORE.replace("2", str(n)), "Table.java") for n in range(10, 1, -1))


class FileLeftOut(ChangeRule, frozen=True):
    """The change edits a file but not its usual companion: a file that changed in at least 90% of the last 20 commits
    to it. The edited file must have had at least eight commits in five years, and be in 60% of the companion's last 20.
    Edits that only tidy, reorder or delete declarations do not count.

    Check whether the other file needs a matching change.
    """

    name = "file-left-out"
    title = "A file that nearly always changes with this one was left out"
    priority = 10
    is_omission = True

    companion: Companion

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        edits = [*change.edits_of_behaviour, *filter(_declares_something, change.edits)]
        first_edits = {edit.difference.entity.file: edit for edit in reversed(edits)}
        for companion in missing_companions(change.companions, first_edits, change.changed_files):
            yield cls(companion).at_edit(first_edits[companion.of])

    def message(self) -> str:
        other, edited = self.companion, PurePosixPath(self.companion.of).name
        return (
            f"{other.path} was left out, though it changed in {other.together} of the last {other.commits} commits to "
            f"{edited}, so check whether it must change too"
        )

    def identity(self) -> str:
        return self.companion.path

    reported = (
        Example(
            "java",
            _CODE,
            before=_BEFORE,
            history=_HISTORY,
            given=(
                "In this example, Table.java changed in each of the last commits to this file, but this change "
                "leaves it out."
            ),
        ),
    )
    safe = (
        Example(
            "java",
            _SAFE,
            before=_BEFORE,
            history=_HISTORY,
            also_edits="Table.java",
            given="In this example, the change edits Table.java too.",
        ),
    )


def _declares_something(edit: Edit) -> bool:
    """Returns whether the code of a class or a file, outside its methods, has gained a new word or value."""
    before, after = edit.difference.before, edit.difference.after
    if after is None or after.method:
        return False
    return bool({token.text for token in after.tokens} - {token.text for token in (before.tokens if before else ())})
