from collections.abc import Iterator

from extractor.history.commits import YEAR
from faultrank.commit_names import short_id
from faultrank.rules.examples import EarlierCommit, Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding

_FEWEST_LINES = 3  # for a commit to be worth reading by itself

_CODE = """
class Pool {
    int half(int size) {
        return size / 2;
    }
}
"""


class RecentChange(MethodRule, frozen=True):
    """In the last year, a commit that was not a fix changed three or more lines of the method. New code has had the
    least use, so it has more faults than old code.

    Read the largest such commit.
    """

    name = "recent-change"
    title = "The method was changed recently"
    priority = 70
    suits_mandelbugs = False

    commit: str
    lines: int

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        if not (history := method.history):
            return
        fixes = {fix.commit.id for fix in history.fixes}
        recent = (edit for edit in history.edits if history.now - edit.commit.time < YEAR)
        others = (edit for edit in recent if edit.commit.id not in fixes)
        largest = max(others, key=lambda edit: edit.measured_lines, default=None)
        if largest and largest.measured_lines >= _FEWEST_LINES:
            yield Finding(cls(largest.commit.id, largest.measured_lines), method.entity)

    def message(self) -> str:
        return f"read the commit {short_id(self.commit)}, which changed {self.lines} lines of this method"

    reported = (
        Example(
            "java",
            _CODE,
            history=(EarlierCommit("Add the pool", _CODE),),
            given="In this example, the method was written a month ago.",
        ),
    )
    safe = (
        Example(
            "java",
            _CODE,
            history=(EarlierCommit("Add the pool", _CODE, days_ago=400),),
            given="In this example, the method was last changed over a year ago, so the rule is silent.",
        ),
    )
