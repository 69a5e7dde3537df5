from collections.abc import Iterator

from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.changes.behaviour import decisions_added
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding

_BEFORE = """
class Pool {
    int half(int size) {
        return size > 1 ? size / 2 : 1;
    }
}
"""
_SAFE = _BEFORE.replace("> 1", "> 1 && size < 64")
_CODE = _SAFE.replace(": 1;", ": 1; // reported")


class NoTestChanged(ChangeRule, frozen=True):
    """The change adds a condition, loop, case or catch to a method in the riskiest tenth of the tree, so there is a
    path that no test was written for. The tree has tests, but the code of none of them changed. This is reported once,
    on the first such method. Logging, assertions, `#if` and branches that only move to another method do not count.

    Add a test that fails without the change.
    """

    name = "no-test-changed"
    title = "Risky code has a new branch and no test changed"
    priority = 70
    is_omission = True

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        if change.changed_tests or not change.has_tests:
            return
        risky = [edit for edit in change.edits_of_behaviour if edit.is_risky and decisions_added(edit.difference) > 0]
        if risky and sum(decisions_added(edit.difference) for edit in change.edits) > 0:
            yield cls().at_edit(risky[0])

    def message(self) -> str:
        return "risky code changed, with a new branch, and no test did, so add a test that fails without this change"

    reported = (
        Example(
            "java",
            _CODE,
            before=_BEFORE,
            given="In this example, the edited method is risky, and the tree has tests but the change edits none.",
        ),
    )
    safe = (
        Example(
            "java",
            _SAFE,
            before=_BEFORE,
            also_edits="test/PoolTest.java",
            given="In this example, the change edits a test too.",
        ),
    )
