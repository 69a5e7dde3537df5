from collections.abc import Iterator

from extractor.history.commits import YEAR
from faultrank.commit_names import fix_name
from faultrank.rules.examples import EarlierCommit, Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding

_YEARS = 2

_CODE = """
class Pool {
    int half(int size) {
        return size / 2;
    }
}
"""
_FIRST = EarlierCommit("Add the pool", _CODE.replace("/ 2", "/ 0"), days_ago=60)


class EarlierFix(MethodRule, frozen=True):
    """A fix commit changed the method in the last two years. The same mistake is often made more than once.

    Read the latest fix, and look for its mistake in the paths that it did not change.
    """

    name = "earlier-fix"
    title = "The method was fixed recently"
    priority = 20

    commit: str
    subject: str

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        history = method.history
        if history and history.fixes and history.now - (fix := history.fixes[-1].commit).time < _YEARS * YEAR:
            yield Finding(cls(fix.id, fix.subject), method.entity)

    def message(self) -> str:
        return (
            f"read the fix {fix_name(self.commit, self.subject)}, and look for the same mistake in the method's "
            "other paths"
        )

    reported = (
        Example(
            "java",
            _CODE,
            history=(_FIRST, EarlierCommit("Fix a crash in half", _CODE)),
            given="In this example, a commit fixed the method within the last two years.",
        ),
    )
    safe = (
        Example(
            "java",
            _CODE,
            history=(_FIRST, EarlierCommit("Add smaller pools", _CODE)),
            given="In this example, no commit to the method was a fix, so the rule is silent.",
        ),
    )
