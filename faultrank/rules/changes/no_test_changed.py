from collections.abc import Iterator

from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.examples import Example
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


class NoTestChanged(ChangeRule, frozen=True):
    """The change alters the behaviour of a method in the riskiest tenth of the tree, or adds such a method. The tree
    has tests, but the code of none of them changed. This is reported once, on the first such method. Names, types,
    casts, modifiers, logging, assertions, the text of errors and code that moves to a new method are not behaviour.

    Add a test that fails without the change.
    """

    name = "no-test-changed"
    title = "The behaviour of risky code changed and no test did"
    priority = 70
    is_omission = True

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        risky = [edit for edit in change.edits_of_behaviour if edit.is_risky]
        if risky and change.has_tests and not change.changed_tests:
            yield cls().at_edit(risky[0])

    def message(self) -> str:
        return "the behaviour of risky code changed and no test did, so add a test that fails without this change"

    reported = (Example("java", _CODE, before=_BEFORE, given="The method is risky, and the tree has tests."),)
    safe = (
        Example("java", _SAFE, before=_BEFORE, also_edits="test/PoolTest.java", given="The change edits a test too."),
    )
