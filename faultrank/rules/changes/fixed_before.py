from collections.abc import Iterator

from faultrank.commit_names import fix_name
from faultrank.rules.changes.base import Change, ChangeRule, EarlierFixes
from faultrank.rules.examples import EarlierCommit, Example
from faultrank.rules.rule import Finding

_SEVERAL = 2

_BEFORE = """
class Pool {
    int half(int size) {
        return size / 2;
    }
}
"""
_CODE = _BEFORE.replace("2;", "3; // reported")
_SAFE = _BEFORE.replace("2;", "3;")
_TWO_FIXES = (
    EarlierCommit("Add the pool", _BEFORE.replace("2", "0"), days_ago=90),
    EarlierCommit("Fix a crash in half", _BEFORE.replace("2", "1"), days_ago=60),
    EarlierCommit("Fix a wrong result of half", _BEFORE),
)


class FixedBefore(ChangeRule, frozen=True):
    """The change alters the behaviour of a method that had two or more fixes in the five years before it. An edit can
    undo a fix whose reason is not obvious from the code.

    Read the fixes, and check that they still work.
    """

    name = "fixed-before"
    title = "A method that was fixed several times is edited again"
    priority = 50

    fixes: EarlierFixes

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        for edit in change.edits_of_behaviour:
            if edit.fixes and edit.fixes.count >= _SEVERAL:
                yield cls(edit.fixes).at_edit(edit)

    def message(self) -> str:
        times = "twice" if self.fixes.count == 2 else f"{self.fixes.count} times"
        latest = fix_name(self.fixes.latest, self.fixes.subject)
        return f"fixed {times} in {self.fixes.years} years, last by {latest}, so check that those fixes still work"

    def relies_on_commit_messages(self) -> bool:
        return not self.fixes.is_confirmed

    reported = (
        Example(
            "java", _CODE, before=_BEFORE, history=_TWO_FIXES, given="Two earlier commits to the method were fixes."
        ),
    )
    safe = (
        Example("java", _SAFE, before=_BEFORE, history=_TWO_FIXES[::2], given="Only one earlier commit was a fix."),
    )
