from collections.abc import Iterator

from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.changes.rewrites import EditedStatements
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding

_FEWEST_DECISIONS = 2  # reviewers seldom want a test for one simple guard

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
    """The change adds a compound condition, or two or more branches, to a method in the riskiest tenth of the tree, so
    there are paths that no test was written for. The tree has tests, but neither their code nor their data changed.
    This is reported once, on the first such method. A method that lost or rewrote a branch is not reported, because its
    new branches may do the same job. Nor is a new file, where the lack of tests is plain to see. Assertions, `#if`, and
    branches that only log or only move do not count.

    Add a test that fails without the change.
    """

    name = "no-test-changed"
    title = "Risky code has a new branch and no test changed"
    priority = 70
    is_omission = True

    branch: str

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        if change.changed_tests or not change.has_tests:
            return
        if sum(each.decisions_added for each in change.statements.values()) <= 0:
            return
        is_restructured = any(map(_loses_a_branch, change.statements.values()))
        rewrites = [each for own in change.statements.values() for each in own.lost]
        same = {id(each.new) for each in rewrites if each.new and each.new.decisions <= each.old.decisions}
        for edit in (each for each in change.edits_of_behaviour if each.is_risky):
            if edit.difference.entity.file in change.new_files:
                continue
            own = change.statements[edit.difference.entity]
            # A new method may take over the branches of any other.
            if own.decisions_added <= 0 or (_loses_a_branch(own) if edit.difference.before else is_restructured):
                continue
            branches = [each for each in own.gained if each.decisions and id(each) not in same]
            branch = max(branches, key=lambda each: each.decisions, default=None)
            if branch and max(branch.decisions, own.decisions_added) >= _FEWEST_DECISIONS:
                yield Finding(cls(branch.quoted()), edit.difference.entity, branch.line)
                return

    def message(self) -> str:
        return f"risky code changed, and no test did, so add a test that takes the new branch `{self.branch}`"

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


def _loses_a_branch(statements: EditedStatements) -> bool:
    return any(each.old.decisions and each.dropped for each in statements.lost)
