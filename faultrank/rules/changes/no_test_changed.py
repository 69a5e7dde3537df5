from collections.abc import Iterator

from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.changes.behaviour import changes_a_decision
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding

_BEFORE = """
class Pool {
    int half(int size) {
        return size > 1 ? size / 2 : 1;
    }
}
"""
_CODE = _BEFORE.replace("1 ? size / 2 : 1;", "3 ? size / 2 : 1; // reported")
_SAFE = _BEFORE.replace("> 1", "> 3")


class NoTestChanged(ChangeRule, frozen=True):
    """The change adds, removes or alters a condition, loop, case or catch in a method in the riskiest tenth of the
    tree. The tree has tests, but the code of none of them changed. This is reported once, on the first such method.
    Names, types, casts, logging, assertions, `#if` and code that moves to a new method do not count.

    Add a test that fails without the change.
    """

    name = "no-test-changed"
    title = "The branches of risky code changed and no test did"
    priority = 70
    is_omission = True

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        risky = [
            edit
            for edit in change.edits_of_behaviour
            if edit.is_risky and changes_a_decision(edit.difference, change.renamed)
        ]
        if risky and change.has_tests and not change.changed_tests:
            yield cls().at_edit(risky[0])

    def message(self) -> str:
        return "the branches of risky code changed and no test did, so add a test that fails without this change"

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
