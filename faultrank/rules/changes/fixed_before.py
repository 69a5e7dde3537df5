from collections.abc import Iterator

from faultrank.commit_names import fix_name
from faultrank.rules.changes.base import Change, ChangeRule, EarlierFixes
from faultrank.rules.changes.behaviour import changes_a_decision, drops_code, words_gained
from faultrank.rules.examples import EarlierCommit, Example
from faultrank.rules.rule import Finding

_SEVERAL = 2
_MANY = 3
_MOST_LINES_OF_A_FIX = 50
_RECENT_DAYS = 30
_MOST_BLAMED = 20  # methods, in the order of review; each takes a run of `git blame`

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
    """The change alters the behaviour of a method that had two or more fixes in the five years before it, and rewrites
    a line that one of those fixes wrote. An edit can undo a fix whose reason is not obvious from the code. Only fixes
    of up to 50 lines count here, since most lines of a larger commit are not the fix itself. Code that is
    only extended, wrapped or moved is not rewritten.

    If no such line is rewritten, the edited method with the most fixes is reported, provided that its last fix is at
    most 30 days old, and that it had three fixes or its branches changed.

    Read the fixes, and check that they still work.
    """

    name = "fixed-before"
    title = "A method that was fixed several times is edited again"
    priority = 50

    fixes: EarlierFixes
    rewritten: str = ""  # the id of the last fix whose lines the edit rewrites

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        fixed = [
            (each, each.fixes)
            for each in change.edits_of_behaviour
            if each.fixes and len(each.fixes.subjects) >= _SEVERAL
        ]
        if not fixed:
            return
        found: dict[str, Finding] = {}
        gained = words_gained([each.difference for each in change.edits], change.renamed)
        for edit, fixes in fixed[:_MOST_BLAMED]:
            if not drops_code(edit.difference, gained, change.renamed):
                continue
            writers = {each for each, lines in fixes.lines_changed.items() if lines <= _MOST_LINES_OF_A_FIX}
            writers &= edit.earlier_writers()
            if fix := next((each for each in reversed(fixes.subjects) if each in writers), None):
                found.setdefault(fix, cls(fixes, fix).at_edit(edit))
        yield from found.values()
        if not found:
            recent = [(edit, fixes) for edit, fixes in fixed if fixes.days_since_last <= _RECENT_DAYS]
            for edit, fixes in sorted(recent, key=lambda each: -len(each[1].subjects)):
                if len(fixes.subjects) >= _MANY or changes_a_decision(edit.difference, change.renamed):
                    yield cls(fixes).at_edit(edit)
                    break

    def message(self) -> str:
        subjects = self.fixes.subjects
        times = "twice" if len(subjects) == 2 else f"{len(subjects)} times"
        start, fix = f"fixed {times} in {self.fixes.years} years", self.rewritten or next(reversed(subjects))
        name = fix_name(fix, subjects[fix])
        if self.rewritten:
            return f"{start}, and this change rewrites lines of the fix {name}, so check that it still works"
        return f"{start}, last by {name}, so check that those fixes still work"

    def relies_on_commit_messages(self) -> bool:
        return not self.fixes.is_confirmed

    reported = (
        Example(
            "java",
            _CODE,
            before=_BEFORE,
            history=_TWO_FIXES,
            given=(
                "In this example, the edited method had two earlier fixes, and the edit rewrites a line of the second."
            ),
        ),
    )
    safe = (
        Example(
            "java",
            _SAFE,
            before=_BEFORE,
            history=_TWO_FIXES[::2],
            given="In this example, the edited method had only one earlier fix.",
        ),
    )
