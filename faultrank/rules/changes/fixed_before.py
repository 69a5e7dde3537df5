from collections.abc import Iterator, Sequence

from faultrank.commit_names import fix_name
from faultrank.rules.changes.base import Change, ChangeRule, EarlierFixes, Edit
from faultrank.rules.changes.lines import place_of_deleted_line
from faultrank.rules.changes.renames import WORD
from faultrank.rules.changes.rewrites import Rewrite
from faultrank.rules.examples import EarlierCommit, Example
from faultrank.rules.rule import Finding

_SEVERAL = 2
_MANY = 3
_MOST_LINES_OF_A_FIX = 50
_RECENT_DAYS = 30
_MOST_BLAMED = 20  # methods, in the order of review; each takes a run of `git blame`
_KEYWORDS = {"if", "while", "throw", "break", "continue", "catch", "finally", "true", "false"}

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
    """A method had two or more fixes in the last five years, and the change takes out what one of them put in: a
    statement, an operator or a value. An edit can undo a fix whose reason is not obvious from the code. Only fixes of
    up to 50 lines outside tests count, since most lines of a larger commit are not the fix itself. Code that is
    extended, moved or given other names is not reported.

    If no fix is undone, it reports a new branch in such a method if the last fix is at most 30 days old, or any edit if
    three are.

    Read the fixes, and check that they still work.
    """

    name = "fixed-before"
    title = "A method that was fixed several times is edited again"
    priority = 50

    fixes: EarlierFixes
    undone: str = ""  # the id of the fix whose code the edit takes out
    code: str = ""  # that fix's statement
    is_removed: bool = False  # or else it is changed

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        fixed = [
            (each, each.fixes)
            for each in change.edits_of_behaviour
            if each.fixes and len(each.fixes.subjects) >= _SEVERAL
        ]
        found: dict[str, Finding] = {}
        for edit, fixes in fixed[:_MOST_BLAMED]:
            for fix, rewrite in _undone(edit, fixes, change.statements[edit.difference.entity].lost):
                details = cls(fixes, fix, rewrite.old.quoted(), is_removed=rewrite.new is None)
                line = place_of_deleted_line(edit.difference, rewrite.old.line)
                found.setdefault(fix, Finding(details, edit.difference.entity, line))
        yield from found.values()
        if found:
            return
        for edit, fixes in sorted(fixed, key=lambda each: -len(each[1].subjects)):
            recent = sum(days <= _RECENT_DAYS for days in fixes.days_ago)
            if recent >= _MANY or (recent and change.statements[edit.difference.entity].decisions_added > 0):
                yield cls(fixes).at_edit(edit)
                break

    def message(self) -> str:
        subjects = self.fixes.subjects
        times = "twice" if len(subjects) == 2 else f"{len(subjects)} times"
        start, fix = f"fixed {times} in {self.fixes.years} years", self.undone or next(reversed(subjects))
        name = fix_name(fix, subjects[fix])
        if not self.undone:
            return f"{start}, last by {name}, so check that those fixes still work"
        verb = "removes" if self.is_removed else "alters"
        return f"{start}, and this change {verb} `{self.code}` from the fix {name}, so check that it still works"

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


def _undone(edit: Edit, fixes: EarlierFixes, lost: Sequence[Rewrite]) -> Iterator[tuple[str, Rewrite]]:
    """Yields each statement that loses something which a small fix brought in, with that fix. Branches come first."""
    losses = [(rewrite, words) for rewrite in lost if rewrite.old.quoted() and (words := _lost_meaning(rewrite))]
    small = {fix for fix, lines in fixes.lines_changed.items() if lines <= _MOST_LINES_OF_A_FIX}
    written = edit.lines_written_by(small) if losses else {}
    for rewrite, words in sorted(losses, key=lambda each: not each[0].old.decisions):
        for token in rewrite.old.tokens:
            if token.text in words and token.line in written and token.text in written[token.line].new_words:
                yield written[token.line].commit, rewrite
                break


def _lost_meaning(rewrite: Rewrite) -> set[str]:
    """Returns the words that a statement lost. If a like one replaces it, names do not count, as they may be new."""
    if rewrite.old.only_logs or rewrite.old.words[0] == "#":
        return set()
    dropped = {word for word in rewrite.vanished.intersection(rewrite.dropped) if word[:1] != '"'}
    return {word for word in dropped if rewrite.new is None or word in _KEYWORDS or not WORD.fullmatch(word)}
